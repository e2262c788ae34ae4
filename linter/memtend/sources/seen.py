"""A memory with the facts of the others added, so that one search and one ranking serve them all.

It is for reading only. Whatever writes, decays, lints, exports or reports takes the workspace's own memory.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.facts import Block, Fact, FactFile
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.core.text import Source
from memtend.sources import places, saved
from memtend.sources.other import Found, Item, Other, Problem, mark
from memtend.store.workspace import Workspace


class Home(NamedTuple):
    """Where a fact of another memory really stands."""

    other: Other
    location: str
    line: int


class Seen(Memory):
    """Its own facts are the very objects that `own` has. Each other memory adds files that are not on disk."""

    def __init__(self, own: Memory, found: Found) -> None:
        self.own = own
        self.others: list[Other] = found.others
        self.problems: list[Problem] = found.problems
        self._added = dict(_added_files(own, found.others))
        files = {path: _markdown(items) for path, (_, items) in self._added.items()}
        super().__init__(Overlay(files, own.snapshot) if files else own.snapshot, own.memo, own._now, own._off_default)
        self.laid, self._stored, self.unread = own.laid, own.stored, own.unread

    def file(self, path: str) -> FactFile:
        return super().file(path) if path in self._added else self.own.file(path)

    def source(self, path: str) -> Source:
        return super().source(path) if path in self._added else self.own.source(path)

    @cached_property
    def live(self) -> list[Fact]:
        return self.own.live + [fact for fact in self.foreign if not fact.is_archived]

    @cached_property
    def archived(self) -> list[Fact]:
        return self.own.archived + [fact for fact in self.foreign if fact.is_archived]

    @cached_property
    def foreign(self) -> list[Fact]:
        """The other memories' facts, the nearest first."""
        return [fact for path in self._added for fact in self.file(path).facts]

    @cached_property
    def inherited_files(self) -> list[FactFile]:
        """The live facts of each memory above this one or extended by it."""
        live = [path for path in self._added if not path.startswith(layout.ARCHIVE)]
        return [self.file(path) for path in live if self._added[path][0].is_inherited]

    def other_at(self, path: str) -> Other | None:
        """The memory that a file stands for; None for one of this memory's own."""
        return self._added[path][0] if path in self._added else None

    def marks(self, block: Block) -> list[str]:
        """Where it is from, in words; nothing for one of this memory's own."""
        other = self.other_at(block.path)
        return [mark(other.kind, other.name)] if other else []

    def home(self, path: str, fact_id: str) -> Home:
        """For a path that `other_at` knows."""
        other, items = self._added[path]
        item = next((each for each in items if each.id == fact_id), items[0])
        return Home(other, os.path.join(other.root, item.path), item.line)


def seen(workspace: Workspace) -> Seen:
    """Made once for each workspace."""
    if not isinstance(workspace.with_others, Seen):
        root, use_cache = os.path.abspath(workspace.root), workspace.cache is not None
        is_alone = use_cache and not ((summary := saved.summary(root)).version or summary.has_problems)
        workspace.with_others = Seen(
            workspace.memory, Found([], [], {}) if is_alone else saved.everything(root, use_cache)
        )
    return workspace.with_others


def package_with(root: str, fact_id: str) -> str:
    """The root of a package that sees this id, or "". An agent is shown the facts of each package that it touches."""
    for package in places.elsewhere_in_repository(root):
        with suppress(Refusal), Workspace(package) as workspace:
            if fact_id in seen(workspace).by_id:
                return package
    return ""


def overridden(own: Memory, others: Sequence[Other]) -> Iterator[tuple[Other, Collection[str]]]:
    """Each memory, with the ids for which a nearer one speaks: by a fact of that id, or by one that supersedes it."""
    has_any = any(other.items or other.rules for other in others)  # if not, this memory need not be parsed
    nearer = dict.fromkeys([*(fact.id for fact in own.live), *own.successors] if has_any else (), "")
    for other in others:
        yield other, {fact_id for fact_id, root in nearer.items() if root != other.root}
        if other.is_inherited:
            for fact_id in (*(item.id for item in _items(other) if item.id and not item.is_archived), *other.retired):
                nearer.setdefault(fact_id, other.root)


def _added_files(own: Memory, others: Sequence[Other]) -> Iterator[tuple[str, tuple[Other, list[Item]]]]:
    taken: set[str] = set()
    for number, (other, hidden) in enumerate(overridden(own, others)):
        fresh = [item for item in _items(other) if not (item.id in hidden or item.id in taken)]
        items = [item for item in fresh if _is_added(item, other, own)]
        taken.update(item.id for item in items if item.id)
        for is_archived in (False, True):
            if part := [item for item in items if item.is_archived == is_archived]:
                yield layout.seen_path(number, is_archived), (other, part)


def _is_added(item: Item, other: Other, own: Memory) -> bool:
    """What this memory has archived gives way to an inherited fact in force, as when a fact was moved up."""
    return item.id not in own.by_id or (other.is_inherited and not item.is_archived)


def _items(other: Other) -> Iterable[Item]:
    return map(Item._make, other.items)


def _markdown(items: list[Item]) -> bytes:
    parts, headings = [], ""
    for item in items:
        if item.headings != headings:
            headings = item.headings
            parts.append(headings)
        parts.append(item.block)
    return "\n".join(parts).encode()
