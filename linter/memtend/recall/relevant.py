"""Which facts bear on a prompt, or on the files being changed. Silence is better than a poor guess."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from math import sqrt

from memtend.core import layout
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.statements import terms
from memtend.core.text import Source
from memtend.recall import query, ranking
from memtend.recall.query import Term
from memtend.store import git

# Words of small talk and of any request to a coding agent. Sharing one with a fact says little about the topic.
_COMMON_WORDS = """
    able above actually add afternoon again agent ahead already alright always amazing another answer anything app
    application ask available awesome back bad begin below best better between big bit break bring broken bug build
    bye call carry case change check cheers class clean clear close code come command comment commit complete continue
    cool correct create current data day default delete detail different doc document doing don done down easy edit
    else end enough error even evening ever every everything example excellent explain fail fast feature feel few file
    find fine finish first fix folder follow found full function get give go going gone good got great guess happen
    hard hello help hey hi high hmm hold hope idea implement improve instead issue item job keep kind know large last
    late later leave left less let lgtm like line list little ll long look lot love low made main make many maybe mean
    memory message method mind minute miss more morning most move much name need never new next nice night nope note
    nothing now number off ok okay old once one open other out own page part path people perfect place plan please
    point possible problem proceed project push put question quick re read ready real really reason refactor remove
    rename repo repository request result return review right rule run same say second see seem send session set short
    show side simple small something soon sorry sound start state status step still stop stuff summary support sure
    system take talk task team tell test text thank thing think thought three through time today tomorrow top try turn
    two type under understand until up update use used user using value ve version wait want way weather week welcome
    well whole without word work world wrong write yeah year yep yes yesterday yet
"""
_COMMON = frozenset(terms(_COMMON_WORDS))

# The bar for speaking at all. A score of 1 is one mention of a word that no other fact has.
_ENOUGH = 1.15
# How much an everyday word counts towards it.
_COMMON_WORD = 0.3
# The bar when meaning counts too. A closeness of 0.34 clears it alone.
_ENOUGH_WITH_MEANING = 2.05
_NEAR_BEST_WITH_MEANING = 0.8
# A weaker match is shown only beside one that is not much stronger.
_NEAR_BEST = 0.6
# The archived facts that are scored for one prompt. They are chosen by this many letters of each of its words.
_MOST_ARCHIVED = 500
_BEGINNING = 5
_MOST_REMEMBERED = 400  # facts

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")


def for_prompt(
    load: Callable[[], Memory], prompt: str, closeness: Callable[[], Mapping[Fact, float]] = dict
) -> list[Fact]:
    """The facts that a prompt names, then those that search would rank first and that clear a bar.

    Small talk calls neither `load` nor `closeness`, and so costs no reading.
    """
    asked = query.parse(prompt[: query.LIMIT])
    names = set(asked.names) - _COMMON
    wanted = asked.attempts[0].terms if asked.attempts else []
    common = set(filter(_is_common, wanted))
    is_small_talk = common.issuperset(wanted)
    if is_small_talk and not names:
        return []
    memory = load()
    close = {} if is_small_talk or asked.is_literal else closeness()
    facts = _candidates(memory, with_closed=bool(close))
    named = [fact for fact in facts if fact.id.lower() in names]
    if is_small_talk:
        return named
    facts = _shortlist(facts, set(wanted) - common, close)
    words = ranking.match_words(asked.attempts[0], _searchable(memory, facts))
    close = {fact: close[fact] for fact in facts if fact in close}
    current = set(memory.current)
    scores = ranking.rank(words, close, current)
    passed = {*_above_the_bar(words, common), *_close_in_meaning(words, close, current)}
    return named + [fact for fact in _current_first(passed, scores, current) if fact not in named]


def _candidates(memory: Memory, with_closed: bool) -> list[Fact]:
    """Current facts, and archived ones that nothing replaced. Finished threads are too many for words alone to sift."""
    facts = dict.fromkeys(memory.current)
    for fact in memory.by_id.values():
        if fact.is_archived and layout.is_seen(fact.path):
            continue  # what has faded in another memory is for a search, and not worth every prompt's time
        if fact.id not in memory.successors and fact.path != layout.VISION and (with_closed or not fact.is_closed):
            facts[fact] = None
    return list(facts)


def _searchable(memory: Memory, facts: list[Fact]) -> dict[Fact, str]:
    """Remembered, since this is most of a prompt's work; but not for so many that the cache would be slow to load."""

    def words(fact: Fact, _: Source | None = None) -> str:
        return query.searchable(f"{fact.id} {fact.text}")

    if len(facts) > _MOST_REMEMBERED:
        return {fact: words(fact) for fact in facts}
    return {fact: memory.derive(f"words {fact.footer_start}", fact.path, partial(words, fact)) for fact in facts}


def _shortlist(facts: list[Fact], wanted: set[Term], closeness: Mapping[Fact, float]) -> list[Fact]:
    """All but the least likely of a large archive, by a test that is far quicker than scoring."""
    archived = [fact for fact in facts if fact.is_archived]
    if len(archived) <= _MOST_ARCHIVED:
        return facts
    beginnings = {term.words[0][:_BEGINNING] for term in wanted}

    def promise(fact: Fact) -> float:
        return sum(map(fact.block.lower().__contains__, beginnings)) + ranking.MEANING * closeness.get(fact, 0)

    unlikely = set(sorted(archived, key=promise)[:-_MOST_ARCHIVED])
    return [fact for fact in facts if fact not in unlikely]


def _current_first(passed: set[Fact], scores: dict[Fact, float], current: set[Fact]) -> list[Fact]:
    """The best first. A fact from the past stays only if it ranks above every current one that passed."""
    kept: list[Fact] = []
    has_current = False
    for fact in sorted(scores, key=lambda fact: -scores[fact]):
        if fact in passed and (fact in current or not has_current):
            kept.append(fact)
            has_current = has_current or fact in current
    return sorted(kept, key=lambda fact: fact not in current)


def _close_in_meaning(words: ranking.WordMatches, closeness: Mapping[Fact, float], current: set[Fact]) -> list[Fact]:
    by_words = words.scores()
    evidence = {}
    for fact, close in closeness.items():
        evidence[fact] = by_words.get(fact, 0) + ranking.MEANING * close - (0 if fact in current else ranking.CURRENT)
    bar = max(_ENOUGH_WITH_MEANING, _NEAR_BEST_WITH_MEANING * max(evidence.values(), default=0))
    return [fact for fact in evidence if evidence[fact] >= bar]


def _above_the_bar(words: ranking.WordMatches, common: set[Term]) -> list[Fact]:
    """The facts that share more words with the prompt than chance or small talk would."""

    def worth(by_term: dict[Term, float]) -> float:
        return sum(value * (_COMMON_WORD if term in common else 1) for term, value in by_term.items()) / words.unit

    evidence = {}
    for fact, earned in words.facts.items():
        if common.issuperset(earned):
            continue
        if len(words.weights) == 1 or _shares_more_than_a_word(fact, list(earned)):
            evidence[fact] = worth(earned) - (ranking.CURRENT if fact.is_archived else 0)
    # The longer the prompt, the more it shares with any fact by chance.
    needed = _ENOUGH * sqrt(max(1, worth(words.weights)))
    bar = max(needed, _NEAR_BEST * max(evidence.values(), default=0))
    return [fact for fact in evidence if evidence[fact] >= bar]


def _shares_more_than_a_word(fact: Fact, shared: list[Term]) -> bool:
    """One word is more than a word if the fact is named after it, or has it as an identifier in code."""
    # "GitHub" matches both as one word and as two.
    different = {"".join(term.words) for term in shared}
    if len(different) > 1 or terms(different.pop()) <= terms(query.folded(fact.id)):
        return True
    phrases = [" ".join(term.words) for term in shared if len(term.words) > 1]
    return any(phrase in query.searchable(" ".join(fact.text.split("`")[1::2])) for phrase in phrases)


def _is_common(term: Term) -> bool:
    """Whether it holds only everyday words and single letters."""
    return all(len(stem) == 1 and stem.isascii() for stem in terms(" ".join(term.words)) - _COMMON)


def changed_paths(root: str) -> Callable[[], list[str]]:
    """Uncommitted files, and those of the latest commits that are on no trunk; none where git cannot say.

    Git runs in the background until the result is called. Memory's own files are left out.
    """
    committed = git.start(
        root, "log", *git.NAMES, "--max-count=50", "--ignore-missing", "HEAD", "--not", *_TRUNKS, "--"
    )
    uncommitted = git.start_status(root, with_memory=False)

    def collect() -> list[str]:
        paths = {*git.split(git.tolerating(committed)), *uncommitted()}
        return sorted(path for path in paths if not layout.in_memory(path))

    return collect


def for_changes(memory: Memory, changed: Collection[str]) -> list[Fact]:
    """Current facts that cite a changed file: by its path, its name, a folder above it or the class that it holds."""
    files, folders, classes = _ways_to_cite(changed)
    scores = {}
    for fact in memory.current:
        cited = set(memory.mentions(fact).paths)
        direct = len(cited & files)
        if classes:
            direct += len(classes.intersection(re.findall(r"\w+", fact.text)))
        if direct or cited & folders:
            scores[fact] = (direct, len(cited & folders))
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _ways_to_cite(paths: Collection[str]) -> tuple[set[str], set[str], set[str]]:
    """The endings of the paths, the folders above them, and their CamelCase names."""
    files: set[str] = set()
    folders: set[str] = set()
    classes = set()
    for path in paths:
        parts = path.split("/")
        files.update("/".join(parts[at:]) for at in range(len(parts)))
        folders.update("/".join(parts[:at]) for at in range(1, len(parts)))
        name = parts[-1].partition(".")[0]
        if re.search("[a-z][A-Z]", name):
            classes.add(name)
    return files, folders, classes
