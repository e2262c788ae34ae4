"""The files that work on this branch has touched."""

import os
from collections.abc import Callable

from memtend.model import layout
from memtend.store import git

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")
_NAMES = ("-z", "--format=", "--name-only", "--relative", "--no-renames", "--no-show-signature")
_COMMITTED = ("log", *_NAMES, "--max-count=50", "--ignore-missing", "HEAD", "--not", *_TRUNKS, "--")
_STATUS = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")


def changed_paths(root: str) -> Callable[[], list[str]]:
    """Uncommitted files, and those of the latest commits that are on no trunk; none where git cannot say.

    Git works until the result is called, because a start hook waits for it. Memory's own files are left out.
    """
    started = git.start(root, *_COMMITTED), git.start(root, "status", *_STATUS, "--", ".")

    def collect() -> list[str]:
        committed, rows = (git.split(git.tolerating(each)) for each in started)
        is_top = os.path.lexists(os.path.join(root, ".git"))
        prefix = git.line(root, "rev-parse", "--show-prefix") if rows and not is_top else ""
        paths = {*committed, *(row[3:].removeprefix(prefix) for row in rows)}
        return sorted(path for path in paths if not layout.in_memory(path))

    return collect
