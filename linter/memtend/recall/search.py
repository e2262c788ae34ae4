"""One ranked list over facts, threads, the archive, logs, skills and notes, as data and as text."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from heapq import merge
from typing import Any, NamedTuple

from memtend.core import footer, layout, statements
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.text import count, one_line
from memtend.recall import headlines, ranking
from memtend.recall.entries import Gone
from memtend.recall.fence import defused, fenced
from memtend.recall.index import (
    CUT,
    FACTS,
    KINDS,
    LOGS,
    NOTES,
    SKILLS,
    Match,
    SearchIndex,
    expression,
    passages,
    role_of,
)
from memtend.recall.query import Attempt, Query
from memtend.secrets.screening import REDACTED, WITHHELD, SafeFiles

_REPLACED_NAMED = 5
# For a brief: the share of the best score that a match needs, and how many of them may be history.
_GOOD = 0.4
_PAST_FACTS = 2
# The score of a fact that the query names by its id.
NAMED = float("inf")

Result = dict[str, Any]


class Hit(NamedTuple):
    """`text` is whole and screened. `replaces` names the superseded facts that led here."""

    score: float
    kind: str
    path: str
    line: int
    text: str
    fact: Fact | None = None
    replaces: tuple[Fact, ...] = ()


class _Prose(NamedTuple):
    """A match in a log, a skill or a note."""

    score: float
    path: str
    match: Match


def search(
    screens: SafeFiles, decay: Decay, cache_root: str | None, query: Query, kinds: Collection[str], limit: int
) -> list[Hit]:
    """With no `kinds`, all that the team wrote. The built-in skills would crowd out a young memory."""
    memory = screens.memory
    left_out = set() if kinds else {skill.path for skill in memory.skills if skill.is_built_in}
    kinds = kinds or KINDS
    paths = _paths_by_key(memory)
    with closing(SearchIndex(cache_root, paths, lambda key: passages(memory, paths[key]))) as index:
        texts = _fact_texts(memory, index, paths) if FACTS in kinds else {}
        facts: dict[Fact, float] = {}
        prose: list[_Prose] = []
        for attempt in query.attempts:
            prose = _matching_prose(index, paths, attempt, left_out)
            facts = _matching_facts(decay, texts, attempt, prose, len(query.words))
            prose = [each for each in prose if each.match.kind in kinds]
            if facts or prose:
                break
        fact_hits = _fact_hits(screens, facts, _named(memory, query, kinds))
        return _distinct(merge(fact_hits, _prose_hits(index, prose), key=lambda hit: -hit.score), limit)


def for_task(memory: Memory, hits: list[Hit]) -> list[Fact]:
    """The good matches, for a brief. What is closed or archived is history, so only the best of it is taken."""
    bar = _GOOD * _best_score(hits)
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


def describe(screens: SafeFiles, decay: Decay, hits: Sequence[Hit], asked: list[str], gone: Gone) -> list[Result]:
    """Hits as JSON. Scores are shares of the best text match, and a fact that was asked for by id scores 2."""
    best = _best_score(hits) or 1
    results = []
    for hit in hits:
        result: Result = {
            "id": None,
            "kind": _result_kind(hit),
            "path": screens[hit.path].name,
            "line": hit.line,
            "text": defused(headlines.snippet(hit.text, asked, titled=hit.kind == FACTS)),
            "score": round(min(2, hit.score / best), 3),
            "withheld": hit.text == WITHHELD,
            "archived": hit.path.startswith(layout.ARCHIVE),
            "checkbox": None,
            "date": None,
            "age": None,
            "origin": None,
            "agent": None,
            "superseded": False,
            "replaces": [screens.id(old) for old in hit.replaces],
            "gone": gone(hit.fact) if hit.fact and hit.text != WITHHELD else [],
        }
        if hit.fact:
            result.update(_fact_details(screens, decay, hit.fact, result["text"]))
        else:
            result.update(_prose_details(screens, hit.path))
        results.append(result)
    return results


def as_text(results: Sequence[Result]) -> str:
    """Results as the text that an agent reads."""
    return fenced("\n".join(f"- {_label(result)}\n  {result['text']}\n  {_place(result)}" for result in results))


def _best_score(hits: Sequence[Hit]) -> float:
    return max((hit.score for hit in hits if hit.score < NAMED), default=0)


def _paths_by_key(memory: Memory) -> dict[str, str]:
    """A key holds no name, since a name can be a secret. Of identical files, the last stands."""
    paths = {}
    for path in memory.paths:
        if (role := role_of(path)) and (digest := memory.digest(path)):
            paths[f"{role} {digest}"] = path
    return paths


def _fact_texts(memory: Memory, index: SearchIndex, paths: dict[str, str]) -> dict[Fact, str]:
    """In the memory's order, which settles ties. An older copy of a fact gives way to the one that stands."""
    indexed = {memory.file(paths[each.key]).facts[each.place]: each.text for each in index.facts()}
    texts = {}
    for fact_id, standing in memory.by_id.items():
        for fact in memory.find_all(fact_id) if memory.is_ambiguous(fact_id) else [standing]:
            if fact in indexed:
                texts[fact] = indexed[fact]
    return texts


def _matching_prose(index: SearchIndex, paths: dict[str, str], attempt: Attempt, left_out: set[str]) -> list[_Prose]:
    """The best first. Of equals the newer log comes first, whatever order they were indexed in."""
    facts, everything = index.sizes()
    found = []
    for match in index.search(expression(attempt), ranking.TITLE):
        if paths[match.key] not in left_out:
            weight = ranking.prose_weight(match.kind == LOGS, facts, everything)
            found.append(_Prose(match.score * weight, paths[match.key], match))
    return sorted(found, key=lambda each: (each.score, each.path, -each.match.place), reverse=True)


def _matching_facts(
    decay: Decay, texts: dict[Fact, str], attempt: Attempt, prose: list[_Prose], words: int
) -> dict[Fact, float]:
    logs = {each.path: each.match.score for each in prose if each.match.kind == LOGS}
    scores = ranking.score_facts(attempt, texts, ranking.History(decay, logs, words))
    return {fact: score.total for fact, score in scores.facts.items()}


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


def _prose_hits(index: SearchIndex, prose: list[_Prose]) -> Iterator[Hit]:
    for each in prose:
        text = WITHHELD if each.match.withheld else index.text(each.match)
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
    return earlier.fact.checkbox == hit.fact.checkbox


def _result_kind(hit: Hit) -> str:
    if hit.kind == FACTS:
        return "thread" if hit.fact and hit.fact.is_thread else "fact"
    return {LOGS: "log", SKILLS: "skill"}.get(hit.kind, "vision" if hit.path == layout.VISION else "note")


def _fact_details(screens: SafeFiles, decay: Decay, fact: Fact, text: str) -> Result:
    screen = screens[fact.path]
    # `origin` is a part of its field, in which a secret could only be recognised whole.
    field = fact.fields.get("origin", "")
    has_origin = footer.is_id(fact.origin) and screen.clean(field) == field and not screen.is_suspect(*fact.span)
    found: Result = {
        "id": screens.id(fact),
        "checkbox": fact.checkbox or None,
        "age": decay.standing(fact).age,
        "date": fact.created if footer.looks_like_date(fact.created) else None,
        "origin": fact.origin if has_origin else None,
    }
    if fact.id in screens.memory.successors:
        # In the text too, for a reader that looks at nothing else.
        found.update(superseded=True, text=f"(superseded, no longer true) {text}")
    return found


def _prose_details(screens: SafeFiles, path: str) -> Result:
    if layout.is_log(path):
        log = screens.memory.log(path)
        return {"date": log.date, "origin": layout.stem(screens[path].name), "agent": screens.agent(log) or None}
    day = layout.stem(path)[:10]
    return {"date": day} if path.startswith(layout.IMPORTED) and footer.looks_like_date(day) else {}


def _label(result: Result) -> str:
    kind = ["archived" if result["archived"] else "", result["checkbox"], result["kind"]]
    marks = [" ".join(filter(None, kind)), result["date"]]
    if result["age"]:
        marks.append(f"{count(result['age'], 'session')} ago")
    if result["agent"]:
        marks.append(f"by {result['agent']}")
    marks += [f"replaces {old}" for old in result["replaces"]]
    marks += [f"cited file gone: {path}" for path in result["gone"]]
    marks += [result.get("why"), "drifted: the code has changed" if result.get("drifted") else ""]
    details = one_line(", ".join(filter(None, marks)))
    return f"{result['id']} ({details})" if result["id"] else details


def _place(result: Result) -> str:
    origin = f", from session {result['origin']}" if result["id"] and result["origin"] else ""
    return f"{result['path']}:{result['line']}{origin}"
