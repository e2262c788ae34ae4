"""One ranked list over facts, threads, the archive, logs, skills and notes."""

from collections.abc import Collection, Iterator
from contextlib import closing
from heapq import merge
from typing import NamedTuple

from memtend.core import layout, statements
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.recall import headlines, ranking
from memtend.recall.index import Match, SearchIndex
from memtend.recall.passages import CUT, FACTS, KINDS, LOGS, NOTES, passages, role_of
from memtend.recall.query import Query
from memtend.secrets.screening import REDACTED, WITHHELD, Screens

_REPLACED_NAMED = 5
# For a brief: the share of the best score that a match needs, and how many of them may be history.
_GOOD = 0.4
_PAST_FACTS = 2
# The score of a fact that the query names by its id.
NAMED = float("inf")


class Hit(NamedTuple):
    """`text` is whole and screened. `replaces` names the superseded facts that led here."""

    score: float
    kind: str
    path: str
    line: int
    text: str
    fact: Fact | None = None
    replaces: tuple[Fact, ...] = ()


def search(
    screens: Screens, decay: Decay, cache_root: str | None, query: Query, kinds: Collection[str], limit: int
) -> list[Hit]:
    """With no `kinds`, all that the team wrote. The built-in skills would crowd out a young memory."""
    memory = screens.memory
    left_out = set() if kinds else {skill.path for skill in memory.skills if skill.is_built_in}
    kinds = kinds or KINDS
    paths = _searched(memory)
    with closing(SearchIndex(cache_root, paths, lambda key: passages(memory, paths[key]))) as index:
        matches: list[Match] = []
        for expression in query.attempts:
            matches = [each for each in index.search(expression, ranking.TITLE) if paths[each.key] not in left_out]
            if any(match.kind in kinds for match in matches):
                break
        facts, prose = _facts_and_prose(memory, paths, matches)
        if facts and FACTS in kinds:
            logs = {path: match.score for path, match in prose if match.kind == LOGS}
            facts = ranking.blend(facts, logs, ranking.Usage(decay), len(query.words))
        ranked = _fact_hits(screens, facts if FACTS in kinds else {}, _named(memory, query, kinds))
        others = _prose_hits(index, [(path, match) for path, match in prose if match.kind in kinds])
        return _distinct(merge(ranked, others, key=lambda hit: -hit.score), limit)


def for_task(memory: Memory, hits: list[Hit]) -> list[Fact]:
    """The good matches, for a brief. What is closed or archived is history, so only the best of it is taken."""
    best = max((hit.score for hit in hits if hit.score < NAMED), default=0)
    facts = [
        hit.fact for hit in hits if hit.fact and hit.score >= _GOOD * best and hit.fact.id not in memory.successors
    ]
    past = [fact for fact in facts if fact.is_archived or fact.is_closed]
    return [fact for fact in facts if fact not in past[_PAST_FACTS:]]


def _searched(memory: Memory) -> dict[str, str]:
    """The path of each key. A key holds no name, since a name can be a secret; of identical files the last stands."""
    keyed = ((role, memory.digest(path), path) for path in memory.paths if (role := role_of(path)))
    return {f"{role} {digest}": path for role, digest, path in keyed if digest}


def _facts_and_prose(
    memory: Memory, paths: dict[str, str], matches: list[Match]
) -> tuple[dict[Fact, float], list[tuple[str, Match]]]:
    """Their order settles ties, whatever the index's history: live facts first, and newer logs first."""
    scores: dict[Fact, float] = {}
    for match in matches:
        if match.kind == FACTS:
            fact = memory.file(paths[match.key]).facts[match.place]
            fact = fact if memory.is_ambiguous(fact.id) else memory.by_id[fact.id]
            scores[fact] = max(match.score, scores.get(fact, 0))
    in_order = (fact for fact_id in memory.by_id for fact in memory.find_all(fact_id))
    facts = {fact: scores[fact] for fact in in_order if fact in scores}
    prose = [(paths[match.key], match) for match in matches if match.kind != FACTS]
    return facts, sorted(prose, key=lambda each: (each[0], -each[1].place), reverse=True)


def _named(memory: Memory, query: Query, kinds: Collection[str]) -> list[Fact]:
    by_name = {fact_id.lower(): fact for fact_id, fact in memory.by_id.items()}
    facts = [by_name[name] for name in dict.fromkeys(query.names) if name in by_name]
    facts += [other for fact in facts if memory.is_ambiguous(fact.id) for other in memory.find_all(fact.id)[1:]]
    return [fact for fact in facts if _kind(fact) in kinds]


def _kind(fact: Fact) -> str:
    return NOTES if fact.path == layout.VISION else FACTS


def _fact_hits(screens: Screens, scores: dict[Fact, float], named: list[Fact]) -> Iterator[Hit]:
    """Named facts come first. Any other superseded fact gives its place to what replaced it."""
    memory = screens.memory
    places: dict[Fact, float] = {}
    replaced: dict[Fact, dict[Fact, None]] = {}
    heirs = _heirs(memory)
    for fact in (*named, *sorted(scores, key=lambda fact: -scores[fact])):
        score = NAMED if fact in named else scores[fact]
        if fact in named or fact.id not in heirs:
            places.setdefault(fact, score)
        for heir in heirs.get(fact.id, ()):
            places.setdefault(heir, score)
            replaced.setdefault(heir, {})[fact] = None
    for fact, score in places.items():
        text = headlines.vision(screens) if _kind(fact) == NOTES else screens[fact.path].wording(fact)
        yield Hit(score, _kind(fact), fact.path, fact.line, text, fact, tuple(replaced.get(fact, ()))[:_REPLACED_NAMED])


def _heirs(memory: Memory) -> dict[str, list[Fact]]:
    """For each superseded id, the facts at the end of its chain. A chain may fork, loop or lead nowhere."""
    older: dict[str, list[str]] = {}
    for old, successors in memory.successors.items():
        for new in successors:
            older.setdefault(new, []).append(old)
    heirs: dict[str, list[Fact]] = {}
    for end in (memory.by_id[new] for new in older if new in memory.by_id and new not in memory.successors):
        waiting = list(older[end.id])
        while waiting:
            if end not in heirs.setdefault(old := waiting.pop(), []):
                heirs[old].append(end)
                waiting += older.get(old, ())
    return heirs


def _prose_hits(index: SearchIndex, prose: list[tuple[str, Match]]) -> Iterator[Hit]:
    def score(match: Match) -> float:
        return match.score * (ranking.LOG if match.kind == LOGS else 1)

    for path, match in sorted(prose, key=lambda each: -score(each[1])):
        yield Hit(score(match), match.kind, path, match.line, WITHHELD if match.withheld else index.text(match))


def _distinct(hits: Iterator[Hit], limit: int) -> list[Hit]:
    kept: list[Hit] = []
    said: dict[str, list[Hit]] = {}
    for hit in hits:
        twins = said.setdefault(statements.essence(hit.text.removeprefix("- ")), [])
        if not any(_repeats(hit, earlier) for earlier in twins[-1:]):
            twins.append(hit)
            kept.append(hit)
            if len(kept) == limit:
                break
    return kept


def _repeats(hit: Hit, earlier: Hit) -> bool:
    """Whether a hit adds nothing to an earlier one that reads the same."""
    if hit.text == WITHHELD or REDACTED in hit.text or hit.score == NAMED:
        return False
    if not hit.fact:
        return not hit.text.endswith(CUT)
    # A lesser copy never hides a live one.
    if not earlier.fact or hit.replaces or (earlier.fact.is_archived and not hit.fact.is_archived):
        return False
    return earlier.fact.checkbox == hit.fact.checkbox
