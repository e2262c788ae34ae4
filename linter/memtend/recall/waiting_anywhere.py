"""The proposals of every memory in a repository. A person's terminal is seldom in the package where the agent was."""

import os
from collections.abc import Sequence

from memtend.core.errors import UsageError
from memtend.recall.waiting import Json, waiting
from memtend.secrets.screening import safe_string
from memtend.sources import below
from memtend.store import files, nesting, packages
from memtend.store.root import find_root, has_memory
from memtend.store.workspace import Workspace


def rows(given_root: str | None) -> list[Json]:
    """`root` is None for the nearest memory, and otherwise leads from the working folder to another."""
    nearest, found = _gather(given_root)
    return [row | {"root": None if root == nearest else _shown(root)} for root, each in found.items() for row in each]


def root_for(given_root: str | None, names: Sequence[str]) -> str:
    """The memory in which these wait. The nearest is preferred, and is left to refuse a name that waits nowhere."""
    nearest, found = _gather(given_root)
    holders = [root for root, each in found.items() if any(row["id"] in names for row in each)]
    if nearest in holders or not holders:
        return nearest or next(iter(found))
    if holders[1:]:
        places = ", ".join(map(_shown, holders))
        raise UsageError(f"such proposals wait in several memories: {places}", "name one with: --root FOLDER")
    return holders[0]


def _gather(given_root: str | None) -> tuple[str, dict[str, list[Json]]]:
    """The nearest memory, or "" at a top that has none; and what waits in each, the nearest first."""
    top = nesting.repository_top(".") if given_root is None else ""
    roots = [top] if top and has_memory(top) else []
    roots += [packages.root_of(top, folder) for folder in below.find(top)] if top else []
    nearest = "" if roots and not nesting.nearest_memory(".") else find_root(given_root)
    found = {}
    for root in filter(None, dict.fromkeys([nearest, *roots])):
        with Workspace(root) as workspace:
            found[root] = waiting(workspace.memory)
    return nearest, found


def _shown(root: str) -> str:
    return safe_string(files.relative(root, os.getcwd()))
