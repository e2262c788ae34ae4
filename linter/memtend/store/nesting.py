"""Memories inside one another's folders, as in a monorepo. None of this looks past the top of a repository."""

import os

from memtend.store.root import has_memory, upwards


def memories_above(root: str) -> list[str]:
    """The roots of the memories in the folders above this one, the nearest first; none outside a repository."""
    return [folder for folder in list(upwards(root))[1:] if has_memory(folder)] if repository_top(root) else []


def nearest_memory(location: str) -> str:
    """The root of the memory that a file or folder belongs to, or "". It need not exist."""
    return next(filter(has_memory, upwards(location)), "")


def repository_top(folder: str) -> str:
    """The top of the work tree, found without starting git; "" outside a repository."""
    *_, top = upwards(folder)
    return top if os.path.lexists(os.path.join(top, ".git")) else ""


def name_of(root: str) -> str:
    """A memory's path from the top of its repository, which is "." for the one at the top."""
    return os.path.relpath(root, repository_top(root) or root).replace(os.sep, "/")
