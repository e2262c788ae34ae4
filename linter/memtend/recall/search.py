"""One ranked list over facts, threads, the archive, logs, skills and notes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import merge, nlargest
from types import MappingProxyType
from typing import NamedTuple

from memtend.core import layout, statements
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.recall import headlines, ranking
from memtend.recall.elsewhere import nearer_first
from memtend.recall.index import SearchIndex
from memtend.recall.passages import CUT, FACTS, KINDS, LOGS, NOTES
from memtend.recall.query import Attempt, Query
from memtend.recall.volume import Match
from memtend.secrets.screening import REDACTED, WITHHELD, SafeFiles

_REPLACED_NAMED = 5
# Prose waits until this many facts have been given, but for a few passages that match better than any fact.
_FACTS_FIRST = 5
_LEADING_PROSE = 2
# A drifted fact gives its place to any that holds among this many results, however few were asked for.
_LEAST_SORTED = 10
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


class Signals(NamedTuple):
    """What the caller knows beyond the memory's text: how close each fact is in meaning, and the drifted ids."""

    closeness: Mapping[Fact, float] = MappingProxyType({})
    drifted: Collection[str] = ()


class _Prose(NamedTuple):
    """A match in a log, a skill or a note."""

    score: float
    path: str
    match: Match


def search(
    screens: SafeFiles,
    decay: Decay,
    index: SearchIndex,
    query: Query,
    kinds: Collection[str],
    limit: int,
    signals: Signals | None = None,
) -> list[Hit]:
    """With no `kinds`, all that the team wrote. The built-in skills would crowd out a young memory."""
    memory, (closeness, drifted) = screens.memory, signals or Signals()
    left_out = set() if kinds else _built_in_skills(memory)
    kinds = kinds or KINDS
    words, prose = _first_matches(memory, index, query, kinds, left_out)
    logs = {each.path: each.match.score for each in prose if each.match.kind == LOGS}
    holding = {fact for fact in memory.current if fact.id not in drifted}
    facts = ranking.rank(words, closeness, holding, ranking.History(decay, logs, len(query.words)))
    facts = nearer_first(memory, facts, limit)
    fact_hits = _fact_hits(screens, facts, _named(memory, query, kinds))
    prose_hits = _prose_hits(screens, _behind_facts([each for each in prose if each.match.kind in kinds], words, facts))
    hits = _distinct(merge(fact_hits, prose_hits, key=lambda hit: -hit.score), max(limit, _LEAST_SORTED))
    return _drifted_last(hits, drifted)[:limit]


def for_task(memory: Memory, hits: list[Hit]) -> list[Fact]:
    """The good matches, for a brief. What is closed or archived is history, so only the best of it is taken."""
    bar = _GOOD * best_score(hits)
    facts, past = [], 0
    for hit in hits:
        if not hit.fact or hit.score < bar or hit.fact.id in memory.successors:
            continue
        if hit.fact.is_archived or hit.fact.is_closed:
            past += 1
            if past > _PAST_FACTS:
                continue
        facts.append(hit.fact)
    return facts


def best_score(hits: Sequence[Hit]) -> float:
    return max((hit.score for hit in hits if hit.score < NAMED), default=0)


def _built_in_skills(memory: Memory) -> set[str]:
    return {skill.path for skill in memory.skills if skill.is_built_in}


def _first_matches(
    memory: Memory, index: SearchIndex, query: Query, kinds: Collection[str], left_out: set[str]
) -> tuple[ranking.WordMatches, list[_Prose]]:
    """The matches of the first attempt that finds something of these kinds, or else of the last."""
    texts = _fact_texts(memory, index) if FACTS in kinds else {}
    words = ranking.match_words(Attempt([]), {})
    prose: list[_Prose] = []
    for attempt in query.attempts:
        prose = _matching_prose(index, attempt, left_out)
        words = ranking.match_words(attempt, texts)
        if words.facts or any(each.match.kind in kinds for each in prose):
            break
    return words, prose


def _fact_texts(memory: Memory, index: SearchIndex) -> dict[Fact, str]:
    """In the memory's order, which settles ties. An older copy of a fact gives way to the one that stands."""
    indexed = {memory.file(index.paths[each.key]).facts[each.place]: each.text for each in index.facts()}
    texts = {}
    for fact_id, standing in memory.by_id.items():
        for fact in memory.find_all(fact_id) if memory.is_ambiguous(fact_id) else [standing]:
            if fact in indexed:
                texts[fact] = indexed[fact]
    return texts


def _matching_prose(index: SearchIndex, attempt: Attempt, left_out: set[str]) -> list[_Prose]:
    """The best first. Of equals the newer log comes first, whatever order they were indexed in."""
    facts, found = index.count_facts(), []
    for passages, matches in index.search(attempt, ranking.TITLE):
        weights = {kind: ranking.prose_weight(kind == LOGS, facts, passages) for kind in KINDS}
        for match in matches:
            if (path := index.paths[match.key]) not in left_out:
                found.append(_Prose(match.score * weights[match.kind], path, match))
    return sorted(found, key=lambda each: (each.score, each.path, -each.match.place), reverse=True)


def _behind_facts(prose: list[_Prose], words: ranking.WordMatches, facts: dict[Fact, float]) -> list[_Prose]:
    """Prose on the scale of the facts' scores. Among hundreds of logs some match by chance, and would fill the list."""
    if not facts:
        return prose
    first = nlargest(_FACTS_FIRST, facts.values())
    to_lead = (max(words.scores().values(), default=0) + ranking.CURRENT) * words.scale
    placed = []
    for position, each in enumerate(prose):
        score = first[0] * each.score / to_lead
        leads = position < _LEADING_PROSE and each.score > to_lead
        placed.append(each._replace(score=score if leads else min(score, first[-1])))
    return placed


def _drifted_last(hits: list[Hit], drifted: Collection[str]) -> list[Hit]:
    """A drifted fact goes below those that hold, but stays in the list: its reader may have to mend it."""
    late = [hit for hit in hits if hit.fact and hit.fact.id in drifted and hit.score < NAMED]
    rest = [hit for hit in hits if hit not in late]
    lowest = rest[-1].score if rest else NAMED
    return rest + [hit._replace(score=min(hit.score, lowest)) for hit in late]


def _named(memory: Memory, query: Query, kinds: Collection[str]) -> list[Fact]:
    by_name = {fact_id.lower(): fact for fact_id, fact in memory.by_id.items()}
    facts = [by_name[name] for name in dict.fromkeys(query.names) if name in by_name]
    for fact in list(facts):
        if memory.is_ambiguous(fact.id):
            facts += memory.find_all(fact.id)[1:]
    return [fact for fact in facts if _kind(fact) in kinds]


def _kind(fact: Fact) -> str:
    return NOTES if fact.path == layout.VISION else FACTS


def _fact_hits(screens: SafeFiles, scores: dict[Fact, float], named: list[Fact]) -> Iterator[Hit]:
    """Named facts come first. Any other superseded fact gives its place to what replaced it."""
    memory = screens.memory
    places: dict[Fact, float] = {}
    replaced: dict[Fact, dict[Fact, None]] = {}
    replacements = _replacements(memory)
    for fact in (*named, *sorted(scores, key=lambda fact: -scores[fact])):
        score = NAMED if fact in named else scores[fact]
        if fact in named or fact.id not in replacements:
            places.setdefault(fact, score)
        for new in replacements.get(fact.id, ()):
            places.setdefault(new, score)
            replaced.setdefault(new, {})[fact] = None
    for fact, score in places.items():
        text = headlines.vision(screens) if _kind(fact) == NOTES else screens[fact.path].wording(fact)
        yield Hit(score, _kind(fact), fact.path, fact.line, text, fact, tuple(replaced.get(fact, ()))[:_REPLACED_NAMED])


def _replacements(memory: Memory) -> dict[str, list[Fact]]:
    """For each superseded id, the facts at the end of its chain. A chain may fork, loop or lead nowhere."""
    older: dict[str, list[str]] = {}
    for old, successors in memory.successors.items():
        for new in successors:
            older.setdefault(new, []).append(old)
    replacements: dict[str, list[Fact]] = {}
    ends = [memory.by_id[new] for new in older if new in memory.by_id and new not in memory.successors]
    for end in ends:
        waiting = list(older[end.id])
        while waiting:
            old = waiting.pop()
            if end not in replacements.setdefault(old, []):
                replacements[old].append(end)
                waiting += older.get(old, ())
    return replacements


def _prose_hits(screens: SafeFiles, prose: list[_Prose]) -> Iterator[Hit]:
    for each in prose:
        text = WITHHELD if screens[each.path].is_suspect(*each.match.span) else each.match.volume.text(each.match)
        yield Hit(each.score, each.match.kind, each.path, each.match.line, text)


def _distinct(hits: Iterator[Hit], limit: int) -> list[Hit]:
    kept: list[Hit] = []
    by_letters: dict[str, list[Hit]] = {}
    for hit in hits:
        # Only texts with the same letters can read the same, and that is far quicker to tell.
        alike = by_letters.setdefault("".join(filter(str.isalpha, hit.text.casefold())), [])
        twins = [each for each in alike if statements.same(each.text.removeprefix("- "), hit.text.removeprefix("- "))]
        if twins and _repeats(hit, twins[-1]):
            continue
        alike.append(hit)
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
    is_own_after_foreign = layout.is_seen(earlier.path) and not layout.is_seen(hit.path)
    return earlier.fact.checkbox == hit.fact.checkbox and not is_own_after_foreign
