"""Finding the root: the folder that holds the memory."""

import os
from collections.abc import Iterator

from memtend.core import layout
from memtend.core.errors import NoMemory, UsageError

_ENABLE = "run it in a repository that has one, or create one with: memtend init"
_NAME_THE_ROOT = f"name the folder that holds {layout.MEMORY}/"


def find_root(given: str | None = None, start: str = ".") -> str:
    """The given folder, else the nearest one at or above `start` that has a memory."""
    if given is not None:
        if not has_memory(_existing(given)):
            above = os.path.dirname(os.path.abspath(given))
            cure = f"{_NAME_THE_ROOT}: --root {above}" if has_memory(above) else _ENABLE
            raise UsageError(f"no memory in {given}: {layout.CONTINUITY} is not there", cure)
        return os.path.abspath(given)
    for folder in upwards(start):
        if has_memory(folder):
            return folder
    raise NoMemory(
        f"no memory here: {layout.CONTINUITY} is not in this folder or above it", _ENABLE, os.path.abspath(start)
    )


def find_project(given: str | None = None, start: str = ".") -> str:
    """Like `find_root`, for jobs that need no memory: the top of the repository, else `start`, will do."""
    if given is not None:
        return os.path.abspath(_existing(given))
    for folder in upwards(start):
        if has_memory(folder) or _is_top(folder):
            return folder
    return os.path.abspath(start)


def has_memory(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, path)) for path in (layout.CONTINUITY, layout.POLICY))


def _existing(given: str) -> str:
    if not os.path.isdir(given):
        raise UsageError(f"--root {given} is not a folder", _NAME_THE_ROOT)
    return given


def _is_top(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def upwards(start: str) -> Iterator[str]:
    """Stops at the top of a repository, so that a submodule never uses its parent's memory."""
    folder = os.path.abspath(start)
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if _is_top(folder) or parent == folder:
            return
        folder = parent
