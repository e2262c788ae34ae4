"""The files that work on this branch has touched."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from memtend.model import layout
from memtend.store import git

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")
_NAMES = ("-z", "--format=", "--name-only", "--relative", "--no-renames", "--no-show-signature")
_COMMITTED = ("log", *_NAMES, "--max-count=50", "--ignore-missing", "HEAD", "--not", *_TRUNKS, "--")
_UNCOMMITTED = (
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules",
    "--",
    ".",
)


@contextmanager
def changed_paths(root: str) -> Iterator[Callable[[], list[str]]]:
    """Uncommitted files, and those of the latest commits that are on no trunk; none where git cannot say.

    Git works while the caller does, because a start hook waits for both. Memory's own files are left out.
    """
    with ExitStack() as stack:
        committed, uncommitted = (_started(stack, root, each) for each in (_COMMITTED, _UNCOMMITTED))

        def collect() -> list[str]:
            rows = uncommitted()
            is_top = os.path.lexists(os.path.join(root, ".git"))
            prefix = git.line(root, "rev-parse", "--show-prefix") if rows and not is_top else ""
            paths = {*committed(), *(row[3:].removeprefix(prefix) for row in rows)}
            return sorted(path for path in paths if not layout.in_memory(path))

        yield collect


def _started(stack: ExitStack, root: str, arguments: tuple[str, ...]) -> Callable[[], list[str]]:
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(git.command(*arguments), cwd=root, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
    except OSError:
        return list
    stack.enter_context(process)
    return lambda: git.split(process.communicate()[0])
