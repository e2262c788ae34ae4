"""The files that work on this branch has touched."""

from memtend.model import layout
from memtend.store import git

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")
_COMMITS = 50


def changed_paths(root: str) -> list[str]:
    """Uncommitted files, and those of the latest commits that are on no trunk. Memory is left out; so is any error."""
    options = (
        "-z",
        "--format=",
        "--name-only",
        "--relative",
        "--no-renames",
        "--no-show-signature",
        "--ignore-missing",
    )
    committed = git.attempt(root, "log", *options, f"--max-count={_COMMITS}", "HEAD", "--not", *_TRUNKS, "--")
    return sorted(
        {path for path in (*git.split(committed), *git.uncommitted_paths(root)) if not layout.in_memory(path)}
    )
