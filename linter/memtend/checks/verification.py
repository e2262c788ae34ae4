"""The full answer, for `verify` and lint: what failed, where it went, and what to do."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from memtend.checks import drift, items
from memtend.checks.code import Code, DiskCode, GitCode, is_source
from memtend.checks.drift import Failure
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.text import count
from memtend.store.workspace import Workspace

HOLDS, DRIFTED, UNCHECKED = "holds", "drifted", "unchecked"
# Past this many changed files, running every check is quicker than working out which to run.
_MANY_FILES = 200


class Drift(NamedTuple):
    """A fact with checks that fail, or cannot be read. `problems` has a sentence for each."""

    fact: Fact
    problems: list[str]
    cure: str


def on_disk(workspace: Workspace, facts: Sequence[Fact]) -> list[Drift]:
    code = DiskCode(workspace.root)
    return _explained(facts, drift.failures(facts, code, cache=workspace.cache is not None), code)


def in_change(
    workspace: Workspace, before: Memory, after: Memory, paths: Collection[str], base: str, head: str | None
) -> list[Drift]:
    """What a change makes false. `base` is a commit, or "" for none; `head` is one, or None for the index."""
    facts = _with_checks(after)
    if not facts:
        return []
    code, old_code = GitCode(workspace.objects, head), GitCode(workspace.objects, base)
    old = {fact.id: fact for fact in _with_checks(before)}
    edited = {fact for fact in facts if _has_new_checks(fact, old.get(fact.id))}
    at_risk = _paths_at_risk(paths, facts, edited, old_code) if base else None
    is_cached = workspace.cache is not None
    failed = _newly_failed(drift.failures(facts, code, at_risk, is_cached), old, old_code)
    return _explained([fact for fact in facts if failed.get(fact.id) or fact in edited], failed, code, head or "")


def verify(workspace: Workspace, fact_ids: Sequence[str] = ()) -> dict[str, Any]:
    """What `verify --json` prints. With no id, it tells of every current fact, and of threads that have checks."""
    memory = workspace.memory
    facts = [memory.find(fact_id) for fact_id in dict.fromkeys(fact_ids)]
    facts = facts or [fact for fact in memory.current if not fact.is_thread or items.FIELD in fact.fields]
    drifted = {each.fact: each for each in on_disk(workspace, facts)}
    rows = []
    for fact in facts:
        if found := drifted.get(fact):
            rows.append({"id": fact.id, "state": DRIFTED, "failed": found.problems, "help": found.cure})
        else:
            rows.append(
                {"id": fact.id, "state": HOLDS if items.checks_of(fact) else UNCHECKED, "failed": [], "help": ""}
            )
    return {"facts": rows}


def _with_checks(memory: Memory) -> list[Fact]:
    return [fact for fact in memory.current if items.FIELD in fact.fields]


def _has_new_checks(fact: Fact, earlier: Fact | None) -> bool:
    return earlier is None or earlier.fields[items.FIELD] != fact.fields[items.FIELD]


def _paths_at_risk(changed: Collection[str], facts: list[Fact], edited: set[Fact], old_code: Code) -> set[str] | None:
    """The paths whose checks must be run again, or None for all."""
    if len(changed) > _MANY_FILES:
        return None
    newly_checked = {check.path for fact in edited for check in items.checks_of(fact)}
    return {*changed, *newly_checked, *_homes_of_names_in(old_code, changed, facts)}


def _homes_of_names_in(code: Code, paths: Collection[str], facts: Iterable[Fact]) -> set[str]:
    """A name that may move can be lost from a file that no check names, since it moved there earlier."""
    texts = [text for path in paths if is_source(path) and (text := code.text(path))]
    if not texts:
        return set()
    homes = set()
    for fact in facts:
        if "~" not in fact.fields[items.FIELD]:  # the mark of a name that may move
            continue
        for check in items.checks_of(fact):
            last_part = check.name.rpartition(".")[2]
            if check.may_move and any(last_part in text for text in texts):
                homes.add(check.path)
    return homes


def _newly_failed(failed: dict[str, list[Failure]], old: dict[str, Fact], old_code: Code) -> dict[str, list[Failure]]:
    """`failed` without the checks that already failed before the change."""
    paths = {failure.check.path for failures in failed.values() for failure in failures}
    old_facts = [old[fact_id] for fact_id in failed if fact_id in old]
    new = dict(failed)
    for fact_id, earlier in drift.failures(old_facts, old_code, paths, cache=False).items():
        already = {failure.check for failure in earlier}
        new[fact_id] = [failure for failure in failed[fact_id] if failure.check not in already]
    return new


def _explained(facts: Sequence[Fact], failed: dict[str, list[Failure]], code: Code, head: str = "") -> list[Drift]:
    leads = {}
    if failures := [failure for own in failed.values() for failure in own]:
        from memtend.checks import whereabouts  # a run that finds nothing has a speed limit

        leads = whereabouts.leads(failures, code, head)
    found = []
    for fact in facts:
        problems, is_renamed = [], False
        for failure in failed.get(fact.id, []):
            lead = leads.get(failure)
            problems.append(f"{failure.message} ({lead.message})" if lead and lead.message else failure.message)
            if lead and lead.is_rename:
                is_renamed = True
        cure = _ways_out(fact.id, is_renamed)
        if items.FIELD in fact.fields and (unread := items.malformed(fact)):
            problems.append(f"{count(len(unread), 'check')} in its footer cannot be read")
            cure = f"write each check as {items.SHAPES}; or drop it with: memtend confirm {fact.id}"
        if problems:
            found.append(Drift(fact, problems, cure))
    return found


def _ways_out(fact_id: str, is_renamed: bool) -> str:
    ways = f"if the fact is out of date: memtend supersede {fact_id} 'TEXT'"
    ways += f"; if it is still true: memtend confirm {fact_id}"
    return f"to follow the rename: memtend lint --fix; {ways}" if is_renamed else f"{ways}; or else mend the code"
