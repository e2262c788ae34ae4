"""Telling this repository's own packages from vendored memories, which are never written to."""

import os
from collections.abc import Sequence

from memtend.sources.inherited import folders_named
from memtend.store import nesting, packages


def own_packages(root: str, found: Sequence[str]) -> list[str]:
    return [package for package in found if _is_own(packages.root_of(root, package))]


def _is_own(location: str) -> bool:
    """Git hooks show a copy of a whole repository, since a package shares those of the top."""
    if not packages.is_set_up(location) or os.path.exists(os.path.join(location, ".githooks", "memtend.sh")):
        return False
    return not any(location in folders_named(above) for above in nesting.memories_above(location))
