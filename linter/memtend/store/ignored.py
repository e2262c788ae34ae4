"""The memory that git ignores, and that would therefore never reach a teammate."""

import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from memtend.core import layout
from memtend.store import git

_QUARTER_SECONDS = 92 * 24 * 3600


class Ignored(NamedTuple):
    """`source` is the ignore file: relative to the root, or absolute, as a user's global one is."""

    path: str
    source: str
    line: int
    pattern: str


def ignored_paths(root: str, existing_paths: Iterable[str] = ()) -> list[Ignored]:
    """Which of these paths, and of those that the next writes would make, git ignores. Empty outside a repository.

    A tracked file is not lost, and a file that is not memory, such as an editor's swap file, does not matter.
    """
    return start(root, [*existing_paths, *upcoming_paths()])()


def upcoming_paths() -> list[str]:
    """One path of each kind that memtend writes memory to."""
    now = time.time()
    log = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime(now))
    next_quarter = time.strftime("%Y-%m-%d", time.gmtime(now + _QUARTER_SECONDS))
    return [
        *layout.SINGLE_FILES,
        layout.log_path(log),
        layout.thread_path("next-one"),
        layout.archive_path(log),
        layout.archive_path(next_quarter),
        f"{layout.IMPORTED}next-import.md",
        layout.IMPORT_LEDGER,
        f"{layout.FRAGMENTS}{log}.md",
        layout.FOLDED,
    ]


def start(root: str, paths: Iterable[str]) -> Callable[[], list[Ignored]]:
    """Ask git about just these paths, without waiting for it. Call the result to get its answer."""
    if os.path.lexists(os.path.join(root, layout.MEMORY, ".git")):
        return list  # the memory is a repository of its own, which the outer one may well ignore
    request = b"".join(os.fsencode(path) + b"\0" for path in dict.fromkeys(paths) if layout.holds_memory(path))
    if not request:
        return list
    # With the index, git would compare every path with every tracked file.
    options = ("--no-index", "--verbose", "-z", "--stdin")
    answer = git.start(root, "--no-literal-pathspecs", "check-ignore", *options, stdin=request)
    return lambda: _untracked(root, _matches(git.split(git.tolerating(answer))))


def _matches(fields: list[str]) -> list[Ignored]:
    matches = []
    for at in range(0, len(fields), 4):
        source, line, pattern, path = fields[at : at + 4]
        if not pattern.startswith("!"):  # such a pattern un-ignores the path
            matches.append(Ignored(path, source, int(line), pattern))
    return matches


def _untracked(root: str, matches: list[Ignored]) -> list[Ignored]:
    if not matches:
        return []
    tracked = set(git.split(git.attempt(root, "ls-files", "-z", "--", layout.MEMORY)))
    prefix = git.prefix(root)
    return [each._replace(source=_from_root(each.source, prefix)) for each in matches if each.path not in tracked]


def _from_root(source: str, prefix: str) -> str:
    """Git names an ignore file from the top of the repository, and the root may lie below that."""
    return source if os.path.isabs(source) else os.path.relpath(source, prefix or ".").replace(os.sep, "/")
