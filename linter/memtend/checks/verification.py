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
    facts = [fact for fact in after.current if items.FIELD in fact.fields]
    if not facts:
        return []
    code, old_code = GitCode(workspace.objects, head), GitCode(workspace.objects, base)
    old = {fact.id: fact for fact in before.current if items.FIELD in fact.fields}
    edited = {
        fact for fact in facts if fact.id not in old or old[fact.id].fields[items.FIELD] != fact.fields[items.FIELD]
    }
    at_risk = None
    if base and len(paths) <= _MANY_FILES:
        at_risk = {*paths, *(check.path for fact in edited for check in items.checks_of(fact))}
        at_risk.update(_homes_of_names_in(old_code, paths, facts))
    is_cached = workspace.cache is not None
    failed = drift.failures(facts, code, at_risk, is_cached)
    failed_paths = {failure.check.path for own in failed.values() for failure in own}
    known = drift.failures([old[each] for each in failed if each in old], old_code, failed_paths, cache=False)
    for fact_id, earlier in known.items():
        already = {failure.check for failure in earlier}
        failed[fact_id] = [failure for failure in failed[fact_id] if failure.check not in already]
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


def _homes_of_names_in(code: Code, paths: Collection[str], facts: Iterable[Fact]) -> set[str]:
    """A name that may move can be lost from a file that no check names, since it moved there earlier."""
    texts = [text for path in paths if is_source(path) and (text := code.text(path))]
    checks = [check for fact in facts if texts and "~" in fact.fields[items.FIELD] for check in items.checks_of(fact)]
    return {
        check.path
        for check in checks
        if check.may_move and any(check.name.rpartition(".")[2] in text for text in texts)
    }


def _explained(facts: Sequence[Fact], failed: dict[str, list[Failure]], code: Code, head: str = "") -> list[Drift]:
    leads = {}
    if failures := [failure for own in failed.values() for failure in own]:
        from memtend.checks import whereabouts  # a run that finds nothing has a speed limit

        leads = whereabouts.leads(failures, code, head)
    found = []
    for fact in facts:
        own = [(failure, leads.get(failure)) for failure in failed.get(fact.id, [])]
        problems = [f"{each.message} ({lead.message})" if lead and lead.message else each.message for each, lead in own]
        cure = _ways_out(fact.id, any(lead and lead.is_rename for _, lead in own))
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
