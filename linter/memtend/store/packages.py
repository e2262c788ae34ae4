"""The memories below a root, as in a monorepo. Each is named by its folder from that root, with a slash at its end."""

import os
from collections.abc import Iterable

from memtend.core import layout
from memtend.store import git
from memtend.store.root import find_project, find_root, has_memory

# A memory under one of these is somebody's sample, and may be broken on purpose.
_SAMPLES = frozenset(("test", "tests", "testdata", "fixtures", "__fixtures__", "__tests__", "node_modules"))


def find_for_change(given: str | None = None) -> str:
    """Like `find_root`, for checking a change. The top of a monorepo will do, even if only packages have a memory."""
    folder = find_project(given)
    return folder if has_memory(folder) or set_up(folder) else find_root(given)


def holding(root: str, paths: Iterable[str]) -> list[str]:
    """The packages that these changed paths lie in, outer ones first."""
    folders = git.with_folders([path.rpartition("/")[0] for path in paths])
    return [f"{folder}/" for folder in sorted(folders) if is_package(root, folder)]


def set_up(root: str) -> list[str]:
    """Every package where `init` has run."""
    options = ("-z", "--cached", "--others", "--exclude-standard")
    listing = git.attempt(root, "--no-literal-pathspecs", "ls-files", *options, "--", f"*/{layout.MANAGED_RECORD}")
    folders = [path.removesuffix(layout.MANAGED_RECORD) for path in sorted(git.split(listing))]
    return [folder for folder in folders if has_memory(os.path.join(root, folder))]


def root_of(root: str, package: str) -> str:
    return os.path.normpath(os.path.join(root, package))


def is_set_up(location: str) -> bool:
    return os.path.isfile(os.path.join(location, layout.MANAGED_RECORD))


def is_package(root: str, folder: str) -> bool:
    location = os.path.join(root, folder)
    return has_memory(location) and (_SAMPLES.isdisjoint(folder.split("/")) or is_set_up(location))
