"""The files that work on this branch has touched."""

from collections.abc import Callable

from memtend.core import layout
from memtend.store import git

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")


def changed_paths(root: str) -> Callable[[], list[str]]:
    """Uncommitted files, and those of the latest commits that are on no trunk; none where git cannot say.

    Git works until the result is called, because a start hook waits for both. Memory's own files are left out.
    """
    committed = git.start(
        root, "log", *git.NAMES, "--max-count=50", "--ignore-missing", "HEAD", "--not", *_TRUNKS, "--"
    )
    uncommitted = git.start_status(root)

    def collect() -> list[str]:
        return sorted(
            path for path in {*git.split(git.tolerating(committed)), *uncommitted()} if not layout.in_memory(path)
        )

    return collect
