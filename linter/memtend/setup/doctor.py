"""`doctor`: proving that the wiring works, by running it wherever that is safe."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import MemtendError
from memtend.core.text import count, first_few, printable
from memtend.lint import run
from memtend.lint.outcome import describe
from memtend.secrets.screening import safe_string
from memtend.setup import (
    adapters,
    ci_jobs,
    embed,
    guard_probe,
    harness_wiring,
    merge_driver,
    monorepo,
    pointers,
)
from memtend.setup.changes import Changes
from memtend.setup.git_hooks import EVENTS, GUARDS
from memtend.setup.hook_managers import PRE_COMMIT_CONFIG
from memtend.setup.managed import Managed
from memtend.setup.wiring import Options, Wiring, is_top, plan, teaches_agents
from memtend.sources import saved
from memtend.sources.other import EXTENDED, PARENT, PERSONAL, SIBLING, TOP
from memtend.store import branches, git, nesting, packages
from memtend.store.root import has_memory
from memtend.store.workspace import Workspace

_INIT = "run: memtend init"
# Lint rules for memory that git or memtend cannot see. A count alone would let them pass unnoticed.
_UNSEEN = ("memory-ignored", "unread-memory", "future-log")
_SHOWN = 3


class Check(NamedTuple):
    """`detail` is what was shown to work, or what is wrong and its cure."""

    name: str
    ok: bool
    detail: str


class _Result(NamedTuple):
    """What is wrong and its cure, or ""; and what to say if nothing is."""

    problem: str
    success: str = ""


def examine(root: str) -> list[Check]:
    """At the top of a monorepo that has no memory there, the first package stands for all."""
    git.require_repository(root)
    if not has_memory(root):
        root = packages.root_of(root, packages.set_up(root)[0])
    top = root if is_top(root) else nesting.repository_top(root)
    checks = [
        _attempt("memory", _memory, root),
        _attempt("fragments", _fragments, root),
        _attempt("other memories", _others, root),
        _attempt("secret guard", _guard, root),
        _check("merge driver", _Result(merge_driver.probe(root), "git merged two facts added at one line")),
    ]
    try:
        checks += _wiring(root, top)
    except MemtendError as error:
        checks.append(_failure("wiring", error))
    for name, problem in harness_wiring.probe(top):
        checks.append(_check(name, _Result(problem, "ran and answered")))
    checks.append(_attempt("search by meaning", _meaning, root))
    return checks


def _check(name: str, result: _Result) -> Check:
    return Check(name, not result.problem, result.problem or result.success)


def _failure(name: str, error: MemtendError) -> Check:
    return Check(name, False, f"{error.message}; {error.help}" if error.help else error.message)


def _attempt(name: str, probe: Callable[[str], _Result], root: str) -> Check:
    try:
        return _check(name, probe(root))
    except MemtendError as error:
        return _failure(name, error)


def _memory(root: str) -> _Result:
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
    return _Result(detail if outcome.fails() else "", detail)


def _fragments(root: str) -> _Result:
    """Only ever advice: a memory works without them."""
    with Workspace(root) as workspace:
        if not workspace.memory.policy.fragments:
            return _Result("", "off, so pull requests can conflict on memory; to end that: memtend migrate --fragments")
        waiting, default = len(workspace.memory.laid.fragments), workspace.position.default
    if not default:
        cure = f"git config {branches.SETTING} NAME"
        return _Result("", f"on, but the default branch is not known here, so no review can run; name it: {cure}")
    return _Result("", f"on; a review on {safe_string(default)} folds them, and {waiting} wait")


def _others(root: str) -> _Result:
    """A source that cannot be read fails the check, since its rules do not bind."""
    found = saved.everything(root)
    read = []
    for kind, words in ((PARENT, "above"), (EXTENDED, "extends"), (SIBLING, "work trees"), (PERSONAL, "your own")):
        of_kind = [each for each in found.others if each.kind == kind]
        if names := list(dict.fromkeys("the repository's root" if each.name == TOP else each.name for each in of_kind)):
            facts = count(sum(len(each.items) for each in of_kind), "fact")
            read.append(f"{words}: {facts}" if kind == PERSONAL else f"{words}: {first_few(names)} ({facts})")
    problems = "\n    ".join(f"{each.message}; {each.help}" for each in found.problems)
    return _Result(problems, "; ".join(read) or "none")


def _meaning(root: str) -> _Result:
    return _Result("", embed.examine(root))


def _guard(root: str) -> _Result:
    return _Result(guard_probe.problem(root), "git's pre-commit hook blocked a fake secret")


def _wiring(root: str, top: str) -> Iterator[Check]:
    """Checks on a plan of `init`: whatever it would change is not working yet."""
    own = plan(root, Options())
    shared = own if top == root else plan(top, monorepo.top_options(root, Options()))
    yield _check("other hooks", _other_hooks(shared))
    yield _check("instructions", _instructions(own.managed))
    yield _check("skill adapters", _adapters(root))
    yield _check("CI job", _ci_job(shared.managed))
    yield _check("managed files", _managed_files(own.managed))
    if shared is not own:
        yield _check("files at the top", _managed_files(shared.managed))
    unwired, notices = harness_wiring.wire(top, harness_wiring.detect(top), False)
    if root != top:
        unwired |= harness_wiring.wire(root, harness_wiring.already_wired(root), False)[0]
    if unwired or notices:
        yield Check("agent hooks", False, _stale(list(unwired)) or "; ".join(notices))


def _other_hooks(wiring: Wiring) -> _Result:
    """The hooks besides pre-commit. They are traced and not run, as the team's own may push or deploy."""
    changes = wiring.managed.changes
    events = [event for event in EVENTS if event != "pre-commit"]
    words = (*events, "lefthook", PRE_COMMIT_CONFIG)
    if pending := [path for path in [*changes.paths, *wiring.hook_paths] if _mentions(path, words)]:
        pending.sort(key=lambda path: not _mentions(path, GUARDS))
        return _Result(_stale(pending))
    if any(_mentions(task, words) for task in changes.todo):
        return _Result("they need a step that only you can take; memtend init prints it")
    return _Result("", f"{', '.join(events)} lead to memtend")


def _mentions(text: str, words: tuple[str, ...]) -> bool:
    return any(word in text for word in words)


def _instructions(managed: Managed) -> _Result:
    root = managed.changes.root
    if not teaches_agents(managed):
        root = nesting.memories_above(root)[-1]
    if missing := ", ".join(pointers.missing(Changes(root))):
        return _Result(f"{missing} would not send an agent to the memory; {_INIT}")
    return _Result("", "agents are told to start with memtend brief")


def _adapters(root: str) -> _Result:
    changes = Changes(root)
    adapters.sync(changes)
    tasks = "; ".join(changes.todo)
    if not changes.paths:
        return _Result(tasks, f"in step with {layout.SKILLS}/")
    never_made = all(changes.before[path] is None or path.endswith("/.gitignore") for path in changes.paths)
    if never_made and _is_linked_work_tree(root):
        # Git ignores them, so no new work tree has any. A post-checkout hook would run each branch's code on sight.
        return _Result(tasks, "not made in this work tree; to have them here, run: memtend skills sync")
    return _Result(f"{count(len(changes.paths), 'file')} missing or stale; run: memtend skills sync")


def _is_linked_work_tree(root: str) -> bool:
    own = git.line(root, "rev-parse", "--git-dir")
    common = git.line(root, "rev-parse", "--git-common-dir")
    return not os.path.samefile(os.path.join(root, own), os.path.join(root, common))


def _ci_job(managed: Managed) -> _Result:
    jobs = [ci_jobs.FORGES[name].job for name in ci_jobs.chosen_forges(managed)]
    if pending := [path for path in managed.changes.paths if path in (*jobs, ci_jobs.GITLAB_ROOT)]:
        return _Result(_stale(pending))
    tasks = "; ".join(task for task in managed.changes.todo if task.startswith(ci_jobs.GITLAB_ROOT))
    found = ", ".join(jobs) or "none is set up"
    if not managed.source and managed.files.keys() & jobs:
        found += " (it needs the CI variable MEMTEND_SOURCE)"
    return _Result(tasks, found)


def _managed_files(managed: Managed) -> _Result:
    stale = [path for path in managed.changes.paths if path in managed.files and path not in pointers.FILES]
    edited = f"; edited: {', '.join(managed.edited)}" if managed.edited else ""
    return _Result(_stale(stale), f"up to date{edited}")


def _stale(paths: list[str]) -> str:
    return f"missing or out of date: {first_few(paths)}; {_INIT}" if paths else ""
