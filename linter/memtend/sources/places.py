"""Which memories speak for a file or folder of a monorepo: the nearest one, and those above it."""

import os

from memtend.core import layout
from memtend.store import git, nesting, packages


def owner(root: str, location: str) -> str:
    """The nearest memory to a place in the repository of `root`. For any other place, `root` itself."""
    top, nearest = nesting.repository_top(root), "" if "\0" in location else nesting.nearest_memory(location)
    if not top or nearest in ("", root) or nesting.repository_top(nearest) != top:
        return root
    is_above = root.startswith(os.path.join(nearest, ""))
    if is_above or packages.is_package(top, nesting.name_of(nearest)):
        return nearest
    return owner(root, os.path.dirname(nearest))  # a sample, such as a test's fixture


def chain(root: str) -> list[str]:
    """The nearest first."""
    return [root, *nesting.memories_above(root)]


def elsewhere_in_repository(root: str) -> list[str]:
    """The roots of the memories beside and below this one. It starts git, so it is for ids that are not found."""
    top = nesting.repository_top(root)
    options = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", f"*/{layout.CONTINUITY}")
    paths = git.split(git.attempt(top, "--no-literal-pathspecs", *options)) if top else []
    folders = sorted({path.removesuffix(f"/{layout.CONTINUITY}") for path in paths})
    roots = [packages.root_of(top, folder) for folder in folders if packages.is_package(top, folder)]
    return [each for each in roots if each not in chain(root)]
