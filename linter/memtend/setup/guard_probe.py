"""Proving the secret guard: git runs the real pre-commit hook on a fake secret."""

import os
import re
import secrets
import subprocess
import tempfile
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.text import one_line, shorten
from memtend.secrets.scanner import redact
from memtend.setup import hook_managers
from memtend.setup.changes import Changes
from memtend.setup.git_hooks import FOLDER, Entry, HookFolders
from memtend.setup.hook_managers import PRE_COMMIT_CONFIG
from memtend.setup.wiring import Options, plan
from memtend.store import git

_INIT = "run: memtend init"
_PROBE_PATH = f"{layout.MEMORY}/memtend-doctor-probe.md"
_HOOK_SECONDS = 120
# For git before 2.36, which has no `git hook run`.
_ALIAS = 'alias.memtend-probe=!"$(git rev-parse --git-path hooks)/pre-commit"'


class HookRun(NamedTuple):
    """`status` is None if the hook had to be stopped."""

    status: int | None
    output: str


def problem(root: str) -> str:
    """Why a secret in this memory would be committed, with the cure; or ""."""
    top = git.line(root, "rev-parse", "--show-toplevel")
    return _guard_problem(top, probe_guard(top, git.prefix(root)))


def probe_guard(root: str, package: str = "") -> HookRun:
    """Have git run the real pre-commit hook on a fake secret, in an index and an object store of its own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = _probe_environment(root, folder)
        _stage_secret(root, package + _PROBE_PATH, environment)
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
    if edited := [path for path in plan(root, Options()).managed.edited if path.startswith(FOLDER)]:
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


def _stage_secret(root: str, path: str, environment: dict[str, str]) -> None:
    def run_git(*arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", *arguments]
        done = subprocess.run(command, cwd=root, env=environment, input=stdin, capture_output=True)
        if done.returncode:
            raise Refusal(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    token = "ghp" + "_" + re.sub("[-_]", "x", secrets.token_urlsafe(27))
    blob = run_git("hash-object", "-w", "--stdin", stdin=f"A made-up token: {token}\n".encode()).decode().strip()
    run_git("read-tree", git.commit_id(root, "HEAD") or "--empty")
    run_git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    # Hook managers set unstaged edits aside while they run. With this bit on every entry they see none to touch.
    run_git("update-index", "--skip-worktree", "-z", "--stdin", stdin=run_git("ls-files", "-z"))
