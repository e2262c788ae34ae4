"""Proving that the wiring works, by running it wherever that is safe."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memtend.core.errors import MemtendError
from memtend.core.text import count, one_line, printable, shorten
from memtend.lint import run
from memtend.lint.outcome import describe
from memtend.secrets.scanner import redact
from memtend.setup import adapters, ci_jobs, guard_probe, harness_wiring, hook_managers, init, merge_driver, pointers
from memtend.setup.changes import Changes
from memtend.setup.hook_chain import EVENTS, FOLDER, GUARDS, Entry
from memtend.setup.hook_managers import Places
from memtend.setup.init import Options, Wiring
from memtend.setup.managed import Managed
from memtend.store import git
from memtend.store.workspace import Workspace

_INIT = "run: memtend init"
# Lint rules for memory that git or memtend cannot see. A count alone would let them pass unnoticed.
_UNSEEN = ("memory-ignored", "unread-memory", "future-log")
_SHOWN = 3
# The problem with its cure, or ""; and what to say if there is none.
Result = tuple[str, str]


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
        checks += _wiring(init.plan(root, Options()))
    except MemtendError as error:
        checks.append(_failure("wiring", error))
    return checks + [_check(label, problem, "ran and answered") for label, problem in harness_wiring.probe(root)]


def _check(name: str, problem: str, success: str) -> Check:
    return Check(name, not problem, problem or success)


def _failure(name: str, error: MemtendError) -> Check:
    return Check(name, False, "; ".join(filter(None, [error.message, error.help])))


def _attempt(name: str, probe: Callable[[], Result]) -> Check:
    try:
        return _check(name, *probe())
    except MemtendError as error:
        return _failure(name, error)


def _memory(root: str) -> Result:
    with Workspace(root) as workspace:
        outcome = run.lint_work_tree(workspace)
    summary = f"{outcome.summary}; run: memtend lint" if outcome.fails(strict=True) else outcome.summary
    lines = [summary]
    for rule in _UNSEEN:
        found = [finding for finding in outcome.findings if finding.rule == rule]
        lines += describe(found[:_SHOWN])
        if len(found) > _SHOWN:
            lines.append(f"and {len(found) - _SHOWN} more [{rule}]")
    detail = "\n    ".join(map(printable, lines))
    return detail if outcome.fails() else "", detail


def _guard(root: str) -> Result:
    if not init.is_top(root):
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
        advice = hook_managers.outside_advice(places, "pre-commit", Entry(f"{FOLDER}/pre-commit"))
        return f"core.hooksPath leads outside the repository, so add {advice}"
    if places.inside.endswith("/_") and not os.path.isdir(places.live):
        return "husky is not installed in this work tree; run: npx husky"
    for name in ("HUSKY", "LEFTHOOK"):
        if os.environ.get(name) == "0":
            return f"unset {name}"
    if edited := [path for path in init.plan(root, Options()).managed.edited if path.startswith(FOLDER)]:
        return f"{', '.join(edited)} was edited; to take memtend's, run: memtend init --force"
    last = shorten(one_line(redact(output.strip().rpartition("\n")[2])[0]), 160)
    said = f' (it stopped with "{last}")' if status and last and "cannot find a hook" not in last else ""
    return _INIT + said


def _wiring(wiring: Wiring) -> Iterator[Check]:
    """What `init` would mend is not active."""
    managed, root = wiring.managed, wiring.managed.changes.root
    if wiring.clone:
        yield _check("other hooks", *_later_hooks(wiring))
    yield _check("instructions", *_instructions(root))
    yield _check("skill adapters", *_adapters(root))
    yield _check("CI job", *_ci_job(managed))
    stale = [path for path in managed.changes.paths if path in managed.files and path not in pointers.FILES]
    edited = f"; edited: {', '.join(managed.edited)}" if managed.edited else ""
    yield _check("managed files", _stale(stale), f"up to date{edited}")
    unwired, notices = harness_wiring.wire(root, harness_wiring.detect(root), False)
    if unwired or notices:
        yield Check("agent hooks", False, _stale(list(unwired)) or "; ".join(notices))


def _later_hooks(wiring: Wiring) -> Result:
    """These are traced and not run, as the team's own may push or deploy."""
    changes = wiring.managed.changes
    events = [event for event in EVENTS if event != "pre-commit"]
    pending, stuck = (
        [text for text in texts if any(word in text for word in (*events, "lefthook", hook_managers.PRE_COMMIT_CONFIG))]
        for texts in ([*changes.paths, *wiring.hook_paths], changes.todo)
    )
    pending.sort(key=lambda path: not any(guard in path for guard in GUARDS))
    unfinished = "they need a step that only you can take; memtend init prints it" if stuck else ""
    return _stale(pending) or unfinished, f"{', '.join(events)} lead to memtend"


def _instructions(root: str) -> Result:
    missing = ", ".join(pointers.missing(Changes(root)))
    problem = missing and f"{missing} would not send an agent to the memory; {_INIT}"
    return problem, "agents are told to start with memtend brief"


def _adapters(root: str) -> Result:
    adapters.sync(changes := Changes(root))
    never_made = changes.paths and all(
        changes.before[path] is None or path.endswith("/.gitignore") for path in changes.paths
    )
    if never_made and _is_linked_work_tree(root):
        # Git ignores them, so no new work tree has any. A post-checkout hook would run each branch's code on sight.
        return "; ".join(changes.todo), "not made in this work tree; to have them here, run: memtend skills sync"
    stale = f"{count(len(changes.paths), 'file')} missing or stale; run: memtend skills sync" if changes.paths else ""
    return stale or "; ".join(changes.todo), "in step with agent-skills/"


def _is_linked_work_tree(root: str) -> bool:
    own, common = (git.line(root, "rev-parse", option) for option in ("--git-dir", "--git-common-dir"))
    return not os.path.samefile(os.path.join(root, own), os.path.join(root, common))


def _ci_job(managed: Managed) -> Result:
    jobs = [forge.job for name, forge in ci_jobs.FORGES.items() if name in (managed.forges or ())]
    pending = [path for path in managed.changes.paths if path in (*jobs, ci_jobs.GITLAB_ROOT)]
    stuck = [task for task in managed.changes.todo if task.startswith(ci_jobs.GITLAB_ROOT)]
    lacks_source = not managed.source and any(job in managed.files for job in jobs)
    found = ", ".join(jobs) + (" (it needs the CI variable MEMTEND_SOURCE)" if lacks_source else "")
    return _stale(pending) or "; ".join(stuck), found or "none is set up"


def _stale(paths: list[str]) -> str:
    more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
    return f"missing or out of date: {', '.join(paths[:3])}{more}; {_INIT}" if paths else ""
