"""Having git run the real pre-commit hook on a fake secret, in an index and an object store of its own."""

import os
import re
import secrets
import subprocess
import tempfile
from typing import NamedTuple

from memtend.core.errors import Refusal
from memtend.setup.changes import Changes
from memtend.setup.hook_managers import PRE_COMMIT_CONFIG
from memtend.store import git

PATH = "memory/memtend-doctor-probe.md"
SECONDS = 120

# For git before 2.36, which has no `git hook run`.
_ALIAS = 'alias.memtend-probe=!"$(git rev-parse --git-path hooks)/pre-commit"'


class Verdict(NamedTuple):
    """`status` is None if the hook had to be stopped."""

    status: int | None
    output: str


def run(root: str) -> Verdict:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = _environment(root, folder)
        _stage_secret(root, environment)
        release = [int(number) for number in re.findall(r"\d+", git.line(root, "version"))[:2]]
        command = ["hook", "run", "pre-commit"] if release >= [2, 36] else ["-c", _ALIAS, "memtend-probe"]
        try:
            # Not `git.command`: its options would be handed down to the hook.
            done = subprocess.run(
                ["git", *command], cwd=root, env=environment, input=b"", capture_output=True, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            return Verdict(None, "")
    return Verdict(done.returncode, (done.stdout + done.stderr).decode(errors="replace"))


def _environment(root: str, folder: str) -> dict[str, str]:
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
    def plumb(*arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", *arguments]
        done = subprocess.run(command, cwd=root, env=environment, input=stdin, capture_output=True)
        if done.returncode:
            raise Refusal(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    token = "ghp" + "_" + re.sub("[-_]", "x", secrets.token_urlsafe(27))
    blob = plumb("hash-object", "-w", "--stdin", stdin=f"A made-up token: {token}\n".encode()).decode().strip()
    plumb("read-tree", git.commit_id(root, "HEAD") or "--empty")
    plumb("update-index", "--add", "--cacheinfo", f"100644,{blob},{PATH}")
    # Hook managers set unstaged edits aside while they run. With this bit on every entry they see none to touch.
    plumb("update-index", "--skip-worktree", "-z", "--stdin", stdin=plumb("ls-files", "-z"))
