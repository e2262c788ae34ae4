"""`doctor`: proving that the wiring works, by running it wherever that is safe."""

import os
import re
import secrets
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import MemtendError, Refusal
from memtend.core.text import count, one_line, printable, shorten
from memtend.lint import run
from memtend.lint.outcome import describe
from memtend.secrets.scanner import redact
from memtend.secrets.screening import safe_string
from memtend.setup import adapters, ci_jobs, embed, harness_wiring, hook_managers, init, merge_driver, pointers
from memtend.setup.changes import Changes
from memtend.setup.git_hooks import EVENTS, FOLDER, GUARDS, Entry, HookFolders
from memtend.setup.hook_managers import PRE_COMMIT_CONFIG
from memtend.setup.init import Options, Wiring
from memtend.setup.managed import Managed
from memtend.store import branches, git
from memtend.store.workspace import Workspace

_INIT = "run: memtend init"
# Lint rules for memory that git or memtend cannot see. A count alone would let them pass unnoticed.
_UNSEEN = ("memory-ignored", "unread-memory", "future-log")
_SHOWN = 3
_PROBE_PATH = f"{layout.MEMORY}/memtend-doctor-probe.md"
_HOOK_SECONDS = 120
# For git before 2.36, which has no `git hook run`.
_ALIAS = 'alias.memtend-probe=!"$(git rev-parse --git-path hooks)/pre-commit"'


class Check(NamedTuple):
    """`detail` is what was shown to work, or what is wrong and its cure."""

    name: str
    ok: bool
    detail: str


class _Result(NamedTuple):
    """What is wrong and its cure, or ""; and what to say if nothing is."""

    problem: str
    success: str = ""


class HookRun(NamedTuple):
    """`status` is None if the hook had to be stopped."""

    status: int | None
    output: str


def examine(root: str) -> list[Check]:
    git.require_repository(root)
    checks = [
        _attempt("memory", _memory, root),
        _attempt("fragments", _fragments, root),
        _attempt("secret guard", _guard, root),
        _check("merge driver", _Result(merge_driver.probe(root), "git merged two facts added at one line")),
    ]
    try:
        checks += _wiring(init.plan(root, Options()))
    except MemtendError as error:
        checks.append(_failure("wiring", error))
    for name, problem in harness_wiring.probe(root):
        checks.append(_check(name, _Result(problem, "ran and answered")))
    checks.append(_attempt("search by meaning", _meaning, root))
    return checks


def probe_guard(root: str) -> HookRun:
    """Have git run the real pre-commit hook on a fake secret, in an index and an object store of its own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = _probe_environment(root, folder)
        _stage_secret(root, environment)
        release = [int(number) for number in re.findall(r"\d+", git.line(root, "version"))[:2]]
        command = ["hook", "run", "pre-commit"] if release >= [2, 36] else ["-c", _ALIAS, "memtend-probe"]
        try:
            # Not `git.command`: its options would be handed down to the hook.
            done = subprocess.run(
                ["git", *command], cwd=root, env=environment, input=b"", capture_output=True, timeout=_HOOK_SECONDS
            )
        except subprocess.TimeoutExpired:
            return HookRun(None, "")
    return HookRun(done.returncode, (done.stdout + done.stderr).decode(errors="replace"))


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


def _meaning(root: str) -> _Result:
    return _Result("", embed.examine(root))


def _guard(root: str) -> _Result:
    if not init.is_top(root):
        return _Result(
            f"memtend's git hooks need {layout.MEMORY}/ at the top of the repository; run memtend init there"
        )
    return _Result(_guard_problem(root, probe_guard(root)), "git's pre-commit hook blocked a fake secret")


def _guard_problem(root: str, hook: HookRun) -> str:
    if hook.status is None:
        return f"the pre-commit hook was still running after {_HOOK_SECONDS} seconds; try: git hook run pre-commit"
    if f"{_PROBE_PATH}:1:" in hook.output and "[secret-material]" in hook.output:
        if "set to advisory" in hook.output:
            return "it only advises; unset AGENT_MEMORY_SECRET_GUARD, and: git config --unset agent-memory.secretguard"
        if hook.status == 0:
            return "it found a fake secret, but the hook exited 0; make the hook pass on its status"
        return ""
    if "the tool cannot run" in hook.output:
        return f"the hook cannot start memtend; put it on PATH, or {_INIT}"
    return f"git's pre-commit hook did not look at a staged fake secret; {_guard_cure(root, hook)}"


def _guard_cure(root: str, hook: HookRun) -> str:
    """The likeliest reason why git's hook never reached ours."""
    folders = HookFolders.of(root)
    if folders.is_outside:
        advice = hook_managers.outside_advice(folders, "pre-commit", Entry(f"{FOLDER}/pre-commit"))
        return f"core.hooksPath leads outside the repository, so add {advice}"
    if folders.is_husky and not os.path.isdir(folders.live):
        return "husky is not installed in this work tree; run: npx husky"
    for name in ("HUSKY", "LEFTHOOK"):
        if os.environ.get(name) == "0":
            return f"unset {name}"
    if edited := [path for path in init.plan(root, Options()).managed.edited if path.startswith(FOLDER)]:
        return f"{', '.join(edited)} was edited; to take memtend's, run: memtend init --force"
    return _INIT + _last_words(hook)


def _last_words(hook: HookRun) -> str:
    """A remark that quotes the last line of a hook that failed, or ""."""
    line = hook.output.strip().rpartition("\n")[2]
    shown = shorten(one_line(redact(line)[0]), 160)
    if hook.status and shown and "cannot find a hook" not in shown:
        return f' (it stopped with "{shown}")'
    return ""


def _probe_environment(root: str, folder: str) -> dict[str, str]:
    objects = os.path.abspath(os.path.join(root, git.line(root, "rev-parse", "--git-path", "objects")))
    os.makedirs(os.path.join(folder, "objects", "info"))
    with open(os.path.join(folder, "objects", "info", "alternates"), "wb") as file:
        file.write(os.fsencode(objects) + b"\n")
    # The pre-commit framework would otherwise run, and first install, every other hook.
    ids = re.findall(r"\bid: *['\"]?([\w.-]+)", Changes(root).peek(PRE_COMMIT_CONFIG))
    skipped = [*os.environ.get("SKIP", "").split(","), *(name for name in ids if name != "memtend")]
    return {
        **os.environ,
        "GIT_INDEX_FILE": os.path.join(folder, "index"),
        "GIT_OBJECT_DIRECTORY": os.path.join(folder, "objects"),
        "SKIP": ",".join(filter(None, skipped)),
    }


def _stage_secret(root: str, environment: dict[str, str]) -> None:
    def run_git(*arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", *arguments]
        done = subprocess.run(command, cwd=root, env=environment, input=stdin, capture_output=True)
        if done.returncode:
            raise Refusal(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    token = "ghp" + "_" + re.sub("[-_]", "x", secrets.token_urlsafe(27))
    blob = run_git("hash-object", "-w", "--stdin", stdin=f"A made-up token: {token}\n".encode()).decode().strip()
    run_git("read-tree", git.commit_id(root, "HEAD") or "--empty")
    run_git("update-index", "--add", "--cacheinfo", f"100644,{blob},{_PROBE_PATH}")
    # Hook managers set unstaged edits aside while they run. With this bit on every entry they see none to touch.
    run_git("update-index", "--skip-worktree", "-z", "--stdin", stdin=run_git("ls-files", "-z"))


def _wiring(wiring: Wiring) -> Iterator[Check]:
    """Checks on a plan of `init`: whatever it would change is not working yet."""
    managed, root = wiring.managed, wiring.managed.changes.root
    if wiring.clone:
        yield _check("other hooks", _other_hooks(wiring))
    yield _check("instructions", _instructions(root))
    yield _check("skill adapters", _adapters(root))
    yield _check("CI job", _ci_job(managed))
    yield _check("managed files", _managed_files(managed))
    unwired, notices = harness_wiring.wire(root, harness_wiring.detect(root), False)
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


def _instructions(root: str) -> _Result:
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
    return f"missing or out of date: {init.first_few(paths)}; {_INIT}" if paths else ""
