"""Proving that the wiring works, by running it wherever that is safe."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memtend.errors import MemtendError
from memtend.install import adapters, ci_jobs, guard_probe, harnesses, hook_managers, merge_driver, pointers
from memtend.install.changes import Changes
from memtend.install.hook_chain import EVENTS, FOLDER
from memtend.install.hook_managers import Places
from memtend.lint.finding import ERROR
from memtend.redaction.scanner import redact
from memtend.store import git
from memtend.text import count, one_line, shorten
from memtend.workspace import checking, enabling
from memtend.workspace.enabling import Options, Wiring
from memtend.workspace.reading import Workspace

_INIT = "run: memtend init"


class Check(NamedTuple):
    """`detail` is what was shown to work, or what is wrong and its cure."""

    name: str
    ok: bool
    detail: str


def examine(root: str) -> list[Check]:
    git.require_repository(root)
    checks = [_attempt("memory", lambda: _memory(root)), _attempt("secret guard", lambda: _guard(root))]
    checks.append(_check("merge driver", merge_driver.probe(root), "git merged two facts added at one line"))
    try:
        checks += _wiring(enabling.plan(root, Options()))
    except MemtendError as error:
        checks.append(_failure("wiring", error))
    return checks + [_check(label, problem, "ran and answered") for label, problem in harnesses.probe(root)]


def _check(name: str, problem: str, success: str) -> Check:
    return Check(name, not problem, problem or success)


def _failure(name: str, error: MemtendError) -> Check:
    return Check(name, False, "; ".join(filter(None, [error.message, error.help])))


def _attempt(name: str, probe: Callable[[], tuple[str, str]]) -> Check:
    try:
        return _check(name, *probe())
    except MemtendError as error:
        return _failure(name, error)


def _memory(root: str) -> tuple[str, str]:
    with Workspace(root) as workspace:
        outcome = checking.lint_work_tree(workspace)
    return f"{outcome.summary}; run: memtend lint" if outcome.tally(ERROR) else "", outcome.summary


def _guard(root: str) -> tuple[str, str]:
    if not enabling.is_top(root):
        return "memtend's git hooks need memory/ at the top of the repository; run memtend init there", ""
    status, output = guard_probe.run(root)
    found = f"{guard_probe.PATH}:1:" in output and "[secret-material]" in output
    if status is None:
        problem = (
            f"the pre-commit hook was still running after {guard_probe.SECONDS} seconds; try: git hook run pre-commit"
        )
    elif found and "set to advisory" in output:
        problem = "it only advises; unset AGENT_MEMORY_SECRET_GUARD, and: git config --unset agent-memory.secretguard"
    elif found:
        problem = "" if status else "it found a fake secret, but the hook exited 0; make the hook pass on its status"
    elif "the tool cannot run" in output:
        problem = f"the hook cannot start memtend; put it on PATH, or {_INIT}"
    else:
        problem = f"git's pre-commit hook did not look at a staged fake secret; {_cure(root, status, output)}"
    return problem, "git's pre-commit hook blocked a fake secret"


def _cure(root: str, status: int, output: str) -> str:
    places = Places.of(root)
    if places.live != places.own and not places.inside:
        advice = hook_managers.outside_advice(places, "pre-commit", f"{FOLDER}/pre-commit")
        return f"core.hooksPath leads outside the repository, so {advice}"
    if places.inside.endswith("/_") and not os.path.isdir(places.live):
        return "husky is not installed in this work tree; run: npx husky"
    for name in ("HUSKY", "LEFTHOOK"):
        if os.environ.get(name) == "0":
            return f"unset {name}"
    if edited := [path for path in enabling.plan(root, Options()).managed.edited if path.startswith(FOLDER)]:
        return f"{', '.join(edited)} was edited; to take memtend's, run: memtend init --force"
    last = shorten(one_line(redact(output.strip().rpartition("\n")[2])[0]), 160)
    said = f' (it stopped with "{last}")' if status and last and "cannot find a hook" not in last else ""
    return _INIT + said


def _wiring(wiring: Wiring) -> Iterator[Check]:
    """The other hooks are not run, as the team's own may push or deploy. What `init` would mend is not active."""
    managed, changes = wiring.managed, wiring.managed.changes
    on_disk = Changes(changes.root)
    pending = [*changes.paths, *wiring.hook_paths]
    later = [event for event in EVENTS if event != "pre-commit"]
    broken = [path for path in pending if any(event in path for event in later) or "lefthook" in path]
    stuck = [task for task in changes.todo if any(event in task for event in later) or "lefthook" in task]
    yield _check("other hooks", _stale(broken) or "; ".join(stuck), f"{', '.join(later)} lead to memtend")

    missing = pointers.missing(on_disk)
    problem = missing and f"{', '.join(missing)} would not send an agent to the memory; {_INIT}"
    yield _check("instructions", problem or "", "agents are told to start with memtend brief")

    adapters.sync(on_disk)
    problem = on_disk.paths and f"{count(len(on_disk.paths), 'file')} missing or stale; run: memtend skills sync"
    yield _check("skill adapters", problem or "; ".join(on_disk.todo), "in step with agent-skills/")

    jobs = [forge.job for name, forge in ci_jobs.FORGES.items() if name in (managed.forges or ())]
    broken += (unwired := [path for path in pending if path in (*jobs, ci_jobs.GITLAB_ROOT)])
    stuck = [task for task in changes.todo if task.startswith(ci_jobs.GITLAB_ROOT)]
    needs = (
        " (it needs the CI variable MEMTEND_SOURCE)" if not managed.source and set(jobs) & set(managed.files) else ""
    )
    yield _check("CI job", _stale(unwired) or "; ".join(stuck), ", ".join(jobs) + needs or "none is set up")

    rest = [path for path in changes.paths if path in managed.files and path not in (*broken, *missing)]
    edited = f"; edited: {', '.join(managed.edited)}" if managed.edited else ""
    yield _check("managed files", _stale(rest), f"up to date{edited}")


def _stale(paths: list[str]) -> str:
    more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
    return f"missing or out of date: {', '.join(paths[:3])}{more}; {_INIT}" if paths else ""
