"""Another memory, reduced to what this one can use. It is plain data with no secret in it, so that it can be saved."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from memtend.store.watch import Watched

PARENT, EXTENDED, SIBLING, PERSONAL = "parent", "extended", "sibling", "personal"
# A memory below the one that is asked, which has its say only about its own files.
PACKAGE = "package"
# The name of the memory at the top of a repository.
TOP = "."


class Item(NamedTuple):
    """A fact as markdown, under its headings. A bullet with no footer has no id. `path` starts at its memory's root."""

    id: str
    headings: str
    block: str
    is_archived: bool
    path: str
    line: int


class Other(NamedTuple):
    """`root` is where it is stored, and `base` the root of the memory at which its paths and globs start."""

    kind: str
    name: str
    root: str
    base: str
    watched: Watched
    items: Sequence[Sequence[Any]] = ()  # each an `Item`
    rules: Sequence[Sequence[Any]] = ()  # each a `Rule`
    # The ids that it has superseded. They may be those of a memory further away.
    retired: Sequence[str] = ()
    # The keys of the failures that it has lessons for.
    learned: Sequence[str] = ()
    # What is wrong with it, or "".
    damage: str = ""
    # For a sibling: the commits at the two tips, where they forked, and its last log's name and opening since then.
    tips: str = ""
    fork: str = ""
    last_log: Sequence[str] = ()

    @property
    def is_inherited(self) -> bool:
        return self.kind in (PARENT, EXTENDED)


class Problem(NamedTuple):
    """`line` is in this memory's policy; 0 if the cause is elsewhere. `is_shared` is false for git config."""

    message: str
    help: str
    line: int = 0
    is_shared: bool = True


class Found(NamedTuple):
    """The memories of one sort, the nearest first. `watched` is all that the result depends on."""

    others: list[Other]
    problems: list[Problem]
    watched: Watched


def mark(kind: str, name: str) -> str:
    """How a reader is told where a fact is from."""
    if kind == SIBLING:
        return f"from the work tree of {name}, not merged"
    if kind == PERSONAL:
        return PERSONAL
    return "from the repository's root" if name == TOP else f"from {name}"
