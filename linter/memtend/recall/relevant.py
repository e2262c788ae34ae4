"""Which facts bear on a prompt, or on the files being changed. Silence is better than a poor guess."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from math import log, sqrt

from memtend.core import wording
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.terms import UNSPACED, terms
from memtend.recall import query
from memtend.recall.common_words import COMMON
from memtend.recall.words import WORD, folded

_IDENTIFIER = r"[a-z][A-Z]|\w_\w|\w\w\.\w\w"
_LONGEST_IDENTIFIER = 200
# Evidence is counted in words that are in a fact's headline and in no other fact.
_COMMON_WORD = 0.3
_IN_BODY = 0.5
_IN_ID = 1.25
_ENOUGH = 0.65
# A weaker match is shown only beside one that is not much stronger.
_NEAR_BEST = 0.6


def for_prompt(facts: Sequence[Fact], prompt: str) -> list[Fact]:
    """The facts that share enough rare words with a prompt, or that it names; the closest first."""
    prompt = prompt[: query.LIMIT]
    asked = sorted(term for term in terms(folded(prompt)) if len(term) > 1)
    names, identifiers = set(query.names(prompt)) - COMMON, _identifiers(prompt)
    named = [fact for fact in facts if fact.id.lower() in names]
    if COMMON.issuperset(asked) and not identifiers:
        return named
    shared = {fact: _shared(f"{fact.id} {fact.text}", asked) for fact in facts}
    spread = Counter(term for found in shared.values() for term in found)
    # Among few facts every word is rare, so a small memory counts as one of twenty facts.
    total = max(20, len(facts))
    rarity = {term: log(1 + total / (spread[term] or 1), 1 + total) for term in asked}
    weight = {term: rarity[term] * (_COMMON_WORD if term in COMMON else 1) for term in asked}
    scores = {fact: _evidence(fact, found, weight, identifiers) for fact, found in shared.items() if found}
    # The longer the prompt, the more it shares with any fact by chance.
    needed = _ENOUGH * sqrt(max(1, sum(weight.values())))
    floor = max(needed, _NEAR_BEST * max(scores.values(), default=0))
    close = [fact for fact in scores if scores[fact] >= floor and fact not in named]
    return named + sorted(close, key=lambda fact: -scores[fact])


def _evidence(fact: Fact, found: list[str], weight: dict[str, float], identifiers: set[str]) -> float:
    cited = any(_holds(fact.text, identifier) for identifier in identifiers)
    if COMMON.issuperset(found) and not cited:
        return 0
    in_id = _shared(fact.id, found)
    # A lone word counts only if the fact is named after it, or if the prompt has no other.
    if len(found) == 1 and not (cited or in_id or len(weight) == 1):
        return 0
    in_title = _shared(wording.headline(fact.text), found)
    places = (_IN_ID if term in in_id else 1 if term in in_title else _IN_BODY for term in found)
    return cited + sum(weight[term] * place for term, place in zip(found, places, strict=True))


def _shared(text: str, asked: list[str]) -> list[str]:
    lower = folded(text)
    return [term for term in asked if _has_term(lower, term)]


def _has_term(text: str, term: str) -> bool:
    """Stems only the words that start like the term, which is far quicker than stemming them all."""
    start = term.removesuffix("y")
    at = text.find(start)
    if term[0] >= UNSPACED[0]:
        return at >= 0
    while at >= 0:
        if not text[at - 1 : at].isalnum() and (word := WORD.match(text, at)) and term in terms(word[0]):
            return True
        at = text.find(start, at + 1)
    return False


def _identifiers(prompt: str) -> set[str]:
    """Words that are spelt like code. Of a path, the file's name."""
    words = (word.strip("./-") for word in re.findall(r"[\w./-]+", prompt) if len(word) <= _LONGEST_IDENTIFIER)
    found = {word.rpartition("/")[2] if "." in word else word for word in words if re.search(_IDENTIFIER, word)}
    return {word for word in found if terms(word) - COMMON or "." in word}


def _holds(text: str, identifier: str) -> bool:
    """Whether a fact has it in code. In prose it is more often a product's name, such as GitHub."""
    return identifier in text and any(
        identifier in re.split(r"[^\w.-]+", code) or identifier in re.split(r"\W+", code)
        for code in text.split("`")[1::2]
    )


def for_changes(memory: Memory, changed: Collection[str]) -> list[Fact]:
    """Current facts that cite a changed file: by its path, its name, a folder above it or the class that it holds."""
    exact, folders = set(), set()
    for path in changed:
        parts = path.split("/")
        exact |= {"/".join(parts[at:]) for at in range(len(parts))}
        folders |= {"/".join(parts[:at]) for at in range(1, len(parts))}
    classes = {stem for path in changed if re.search("[a-z][A-Z]", stem := path.rpartition("/")[2].partition(".")[0])}
    scores = {}
    for fact in memory.current if changed else ():
        cited = set(memory.mentions(fact).paths)
        named = classes and classes.intersection(re.findall(r"\w+", fact.text))
        scores[fact] = (len(cited & exact) + len(named), len(cited & folders))
    return sorted((fact for fact in scores if any(scores[fact])), key=scores.__getitem__, reverse=True)
