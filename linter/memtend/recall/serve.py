"""Serving a memory to an agent: the brief, search, and the facts that bear on a prompt.

The prompt hook comes here and must not load SQLite or read logs, so the brief and search are imported where used.
"""

import os
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from memtend.core import layout
from memtend.core.errors import Unreadable, UsageError
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.recall import drift_marks, elsewhere, entries, semantic
from memtend.recall.drift_marks import drift_of
from memtend.recall.entries import HEADLINE, WHOLE, Brief, Gone, Sheet, lines, size
from memtend.recall.fence import fenced
from memtend.recall.query import LIMIT, parse
from memtend.recall.relevant import changed_paths, for_changes, for_prompt
from memtend.secrets.screening import SafeFiles
from memtend.sources.seen import seen
from memtend.store import personal
from memtend.store.workspace import Workspace

__all__ = [
    "BUDGET",
    "Brief",
    "brief",
    "recall",
    "relevant",
    "results_as_text",
    "subagent_brief",
    "unsearched",
    "where_else",
]

BUDGET = 8000
SUBAGENT_BUDGET = 2500
RESULTS = 10
_STEERED = 5
_CANDIDATES = 20
_WARNINGS = 10


def brief(workspace: Workspace, budget: int = BUDGET, task: str = "", agent: str = "", proposals: int = 0) -> Brief:
    """What an agent needs at the start.

    `agent` is the reader, whose hand-off notes are given in full. `proposals` counts the lessons that wait.
    """
    return _brief(workspace, budget, task, agent, proposals)


def subagent_brief(workspace: Workspace, budget: int = SUBAGENT_BUDGET, task: str = "") -> Brief:
    """What holds for any piece of work: the project, its rules, and the facts for the task or the most used."""
    return _brief(workspace, budget, task[:LIMIT], is_subagent=True)


def _brief(
    workspace: Workspace, budget: int, task: str, agent: str = "", proposals: int = 0, is_subagent: bool = False
) -> Brief:
    from memtend.sources import below

    collect, collect_packages = changed_paths(workspace.root), below.start_finding(workspace.root)
    try:
        from memtend.core.decay import Decay
        from memtend.recall import brief_elsewhere
        from memtend.recall.brief import Request, compose
        from memtend.recall.first_day import harvest_request

        memory, whole = workspace.memory, seen(workspace)
        screens, decay = SafeFiles(memory), Decay(memory)
    finally:
        changed, packages = collect(), collect_packages()
    drift = drift_of(workspace)
    steered: list[Fact] = []
    foreign: list[Fact] = []
    if task.strip():
        from memtend.recall import search
        from memtend.recall.index import SearchIndex

        asked = parse(task)
        with SearchIndex(_cache_root(workspace), whole) as index:
            hits = search.search(SafeFiles(whole), Decay(whole), index, asked, ["facts"], _CANDIDATES)
        good = search.for_task(whole, hits)
        steered += [fact for fact in good if not whole.other_at(fact.path)][:_STEERED]
        foreign = [fact for fact in good[:_STEERED] if whole.other_at(fact.path)]
    if changed:
        steered += [fact for fact in for_changes(memory, changed) if fact not in steered][:_STEERED]
    steered.sort(key=lambda fact: fact.id in drift)
    preferences, gone = _preferences(workspace), _gone(workspace, screens)
    request = Request(budget, agent, steered, preferences, gone, proposals, is_subagent, drift)
    request = request._replace(elsewhere=brief_elsewhere.gather(whole, foreign, packages))
    return compose(screens, decay, request._replace(harvest=harvest_request(workspace.root, memory)))


def recall(
    workspace: Workspace, query: str, kinds: Sequence[str] = (), limit: int = RESULTS, path: str | None = None
) -> list[dict[str, Any]]:
    """The best matches among these kinds, or among all of them but the built-in skills.

    With `path`, the facts about that file instead: all of them, or those that match the query.
    """
    from memtend.core.decay import Decay
    from memtend.recall import results, search
    from memtend.recall.index import SearchIndex
    from memtend.recall.passages import FACTS, KINDS

    if not query.strip() and path is None:
        raise UsageError("the query is empty", "give some words, such as: memtend recall retry backoff")
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise UsageError(f'"{unknown[0]}" is not something to search in', f"choose from {', '.join(KINDS)}")
    if limit < 1:
        raise UsageError("the limit must be at least 1")
    if path is not None:
        return _about(workspace, path, query, kinds, limit)
    memory = seen(workspace)
    asked, screens, cache_root = parse(query), SafeFiles(memory), _cache_root(workspace)
    # The index comes first: a new one parses every file, on several cores, and the rest then finds that done.
    with SearchIndex(cache_root, memory) as index:
        decay, drift = Decay(memory), drift_of(workspace)
        by_meaning = FACTS in (kinds or KINDS) and not asked.is_literal
        closeness = semantic.closeness(cache_root, screens, query, semantic.IN_A_SEARCH) if by_meaning else {}
        hits = search.search(screens, decay, index, asked, kinds, limit, search.Signals(closeness, drift))
    return results.describe(workspace.root, screens, decay, hits, asked.words, _gone(workspace, screens), drift)


def results_as_text(results: Sequence[dict[str, Any]]) -> str:
    """What `recall` returned, as the text that an agent reads."""
    from memtend.recall.results import as_text

    return as_text(results)


def unsearched(workspace: Workspace) -> list[str]:
    """The files and other memories that a search could not read, so that finding nothing is not taken for proof."""
    from memtend.recall.passages import role_of

    screens = SafeFiles(workspace.memory)
    faults = [fault for fault in workspace.memory.faults if role_of(fault.path)]
    warnings = [f"{screens[each.path].name}:{each.line} {each.message}; {each.help}" for each in faults]
    return [*warnings, *(f"{each.message}; {each.help}" for each in seen(workspace).problems)][:_WARNINGS]


def where_else(workspace: Workspace) -> list[str]:
    """What to add when a search finds nothing, since it does not reach into packages."""
    from memtend.sources import below

    found = below.find(workspace.root)
    return [below.advice(found, "recall WORDS")] if found else []


def relevant(
    workspace: Workspace, prompt: str, exclude: Collection[str] = (), limit: int = 5, budget: int = 2000
) -> Brief:
    """The facts that clearly bear on a prompt; the text is empty when none does. It reads no log."""

    @cache
    def closeness() -> dict[Fact, float]:
        return semantic.closeness(_cache_root(workspace), SafeFiles(seen(workspace)), prompt, semantic.IN_A_HOOK)

    # This memory is asked by itself first, so that another's facts can neither raise the bar nor make a word common.
    facts = for_prompt(lambda: seen(workspace).own, prompt, closeness)
    if workspace.with_others and seen(workspace).foreign:
        facts += [fact for fact in for_prompt(lambda: seen(workspace), prompt, closeness) if layout.is_seen(fact.path)]
    # Excluded facts still set the bar, so that weaker ones do not take their place.
    facts = [fact for fact in facts if fact.id not in exclude]
    if not facts:
        return Brief.of("", [])
    memory = seen(workspace)
    screens, drift = SafeFiles(memory), {**drift_of(workspace), **elsewhere.drift_above(memory, facts)}
    gone = _gone(workspace, screens)
    page = []
    for fact in sorted(facts, key=lambda fact: fact.id in drift)[:limit]:
        marks = [f"{fact.checkbox} thread"] if fact.is_thread else []
        marks += [*memory.marks(fact), *drift_marks.marks(drift.get(fact.id, ()))]
        page.append(entries.of_block(screens, fact, "", "fact", gone, marks))
    hint = "These facts may bear on the prompt. `memtend show ID` gives a whole one."
    sheet = Sheet(budget - size(fenced("")) - size(hint))
    sheet.grow(page, HEADLINE)
    sheet.grow(page, WHOLE)
    body = "\n".join(lines(page))
    return Brief.of(f"{fenced(body)}\n{hint}" if body else "", page)


def _about(workspace: Workspace, path: str, query: str, kinds: Sequence[str], limit: int) -> list[dict[str, Any]]:
    from memtend.recall import about_path

    if kinds and "facts" not in kinds:
        raise UsageError("only facts are looked up by path", "leave out the kinds, or search for the path as words")
    found = about_path.matches(workspace.root, path)
    if query.strip():
        matching = {root: _matching_ids(root, query) for root in {match.root for match in found}}
        found = [match for match in found if match.card.id in matching[match.root]]
    return about_path.describe(workspace, found[:limit], _as_results)


def _matching_ids(root: str, query: str) -> set[str]:
    with Workspace(root) as workspace:
        return {result["id"] for result in recall(workspace, query, ["facts"], len(seen(workspace).by_id))}


def _as_results(workspace: Workspace, screens: SafeFiles, facts: list[Fact]) -> list[dict[str, Any]]:
    from memtend.core.decay import Decay
    from memtend.recall import results, search

    hits = [search.Hit(1, "facts", fact.path, fact.line, screens[fact.path].wording(fact), fact) for fact in facts]
    gone, drift = _gone(workspace, screens), drift_of(workspace)
    return results.describe(workspace.root, screens, Decay(screens.memory), hits, [], gone, drift)


def _cache_root(workspace: Workspace) -> str | None:
    return workspace.root if workspace.cache else None


def _gone(workspace: Workspace, screens: SafeFiles) -> Gone:
    """Git is asked only once a fact that is being shown cites something that is not on disk."""
    memory = workspace.memory
    known = cache(lambda: workspace.gone(memory))

    def gone(fact: Fact) -> list[str]:
        cited = memory.mentions(fact).paths if not (fact.is_archived or layout.is_seen(fact.path)) else []
        absent = [path for path in cited if not os.path.lexists(os.path.join(workspace.root, path))]
        return [screens[fact.path].clean(path) for path in absent if path in known()]

    return gone


def _preferences(workspace: Workspace) -> list[str]:
    """A person's own preferences, screened as a memory of one file."""

    if not os.path.exists(personal.location()):
        return []
    try:
        data = personal.read().source.text.encode(errors="replace")
    except Unreadable as error:
        return [f"(not shown: the preferences file {error.message})"]
    path = layout.PREFERENCES
    screens = SafeFiles(Memory(Overlay({path: data}), workspace.memory.memo))
    return [screens[path].wording(bullet) for bullet in screens.memory.file(path).bullets]
