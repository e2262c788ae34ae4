"""Which facts bear on a prompt, or on the files being changed. Silence is better than a poor guess."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from math import log, sqrt

from memtend.model import wording
from memtend.model.facts import Fact
from memtend.model.memory import Memory
from memtend.model.terms import terms
from memtend.recall import query
from memtend.recall.common_words import COMMON
from memtend.recall.words import folded

_IDENTIFIER = r"[a-z][A-Z]|\w_\w|\w\w\.\w\w"
_LONGEST_IDENTIFIER = 200
# Evidence is counted in words that are in a fact's title and in no other fact.
_COMMON_WORD = 0.3
_IN_BODY = 0.5
_NAMED = 3.0
_ENOUGH = 0.65
# A weaker match is shown only beside one that is not much stronger.
_NEAR_BEST = 0.6


def for_prompt(facts: Sequence[Fact], prompt: str) -> list[Fact]:
    """The facts that share enough rare words with a prompt, or that it names; the closest first."""
    prompt = prompt[: query.LIMIT]
    asked = {term for term in terms(folded(prompt)) if len(term) > 1}
    names, identifiers = set(query.names(prompt)), _identifiers(prompt)
    telling = asked - COMMON
    if not (telling or identifiers or any(fact.id.lower() in names for fact in facts)):
        return []
    shared = {fact: _shared(f"{fact.id} {fact.text}", asked) for fact in facts}
    spread = Counter(term for found in shared.values() for term in found)
    # Among few facts every word is rare, so a small memory counts as one of twenty facts.
    total = max(20, len(facts))
    weight = {t: (1 if t in telling else _COMMON_WORD) * log(1 + total / (spread[t] or 1), 1 + total) for t in asked}
    # The longer the prompt, the more it shares with any fact by chance.
    needed = _ENOUGH * sqrt(max(1, sum(weight.values())))
    scores = {}
    for fact, found in shared.items():
        score = _NAMED * needed * (fact.id.lower() in names)
        if found:
            title = found & terms(folded(f"{fact.id} {wording.headline(fact.text)}"))
            cited = any(_holds(fact.text, identifier) for identifier in identifiers)
            # One shared word is enough only when it is all that the prompt is about.
            if cited or (found & telling and (len(found) > 1 or len(asked) == 1 or found == telling == title)):
                score += cited + sum(weight[term] * (1 if term in title else _IN_BODY) for term in sorted(found))
        scores[fact] = score
    floor = max(needed, _NEAR_BEST * max(scores.values(), default=0))
    return sorted((fact for fact in facts if scores[fact] >= floor), key=lambda fact: -scores[fact])


def _shared(text: str, asked: set[str]) -> set[str]:
    """Looking for the stems as they are is far quicker than stemming, and rules most texts out."""
    lower = folded(text)
    return asked & terms(lower) if any(term.removesuffix("y") in lower for term in asked) else set()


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
