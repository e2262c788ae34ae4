"""Opening a repository's memory: as it is on disk, as it is staged, or as of a commit."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Self

from memtend.core import layout, recent
from memtend.core.memory import Memo, Memory
from memtend.core.snapshot import Snapshot
from memtend.secrets.screening import SECRETS
from memtend.store import git, laying
from memtend.store.cache import Cache, fingerprint
from memtend.store.work_tree import WorkTree

if TYPE_CHECKING:
    from memtend.store.branches import Position
    from memtend.store.git_tree import Objects

_WORK_TREE = "work tree"
# How much of the archive one hook reads for the first time.
ARCHIVE_STEP_BYTES = 512 * 2**10


class Workspace:
    """Use it in a `with` block, which saves the cache and ends any git process."""

    reads_old_logs = True

    def __init__(self, root: str, cache: bool = True, now: float | None = None) -> None:
        self.root = root
        self._now = now
        self.cache = Cache(root, self.reads_old_logs) if cache else None
        self._memo = self.cache or Memo()
        self._opened: dict[str, Memory] = {}
        # The work tree with other memories' facts added, once `sources.seen` has made it.
        self.with_others: Memory | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self.cache and self.cache.has_changes and self._opened:
                self._save(self.cache)
        finally:
            if "objects" in vars(self):
                self.objects.close()

    @property
    def memory(self) -> Memory:
        """The work tree, as it was when first asked for."""
        if _WORK_TREE not in self._opened:
            self.open(_WORK_TREE, WorkTree(self.root, self.cache.signatures if self.cache else None))
        return self._opened[_WORK_TREE]

    def at(self, commit: str) -> Memory:
        """`commit` is an id from `git.require_commit`, or "" for the empty memory before the first one."""
        from memtend.store.git_tree import GitTree  # agents' hooks read only the work tree

        return self.open("commit", GitTree.of_commit(self.objects, commit))

    @cached_property
    def objects(self) -> "Objects":
        from memtend.store.git_tree import Objects  # agents' hooks read only the work tree

        return Objects(self.root)

    @cached_property
    def position(self) -> "Position":
        from memtend.store import branches  # readers ask only when a review would be due

        return branches.position(self.root)

    def gone(self, memory: Memory) -> set[str]:
        """The paths that current facts cite, that git once tracked, and that are not on disk."""
        return self.once_tracked(path for path in cited(memory) if not os.path.lexists(os.path.join(self.root, path)))

    def once_tracked(self, paths: Iterable[str], commit: str = "HEAD") -> set[str]:
        """The answer takes a walk through history, so it is remembered until the commit or the paths change."""
        paths = sorted(paths)
        if not paths:
            return set()
        tip = git.whole_history(self.root, commit) if self.cache else ""
        if not (self.cache and tip):
            return set(git.once_tracked(self.root, commit, paths))
        question = tip + fingerprint("\0".join(paths))
        known_question, answer = self.cache.notes.get("tracked", ("", []))
        if known_question != question:
            answer = git.once_tracked(self.root, commit, paths)
            self.cache.notes["tracked"] = [question, answer]
        return set(answer)

    def open(self, name: str, snapshot: Snapshot, needed: Collection[str] = ()) -> Memory:
        """A memory that shares this workspace's cache, with its fragments laid over it. `needed` are never left out."""
        if self.cache:
            self.cache.load_results(snapshot.paths)
        stored = Memory(snapshot, self._memo, self._now, lambda: self.position.is_off_default)
        whole = laying.with_fragments(stored, self.cache, remember=name == _WORK_TREE)
        self._opened[name] = self._narrowed(whole, needed)
        return self._opened[name]

    def _narrowed(self, memory: Memory, needed: Collection[str]) -> Memory:
        return memory

    def _save(self, cache: Cache) -> None:
        """What is in use is the work tree if it was opened, else the first memory that was."""
        current = self.with_others or self._opened.get(_WORK_TREE) or next(iter(self._opened.values()))
        digests = {path: current.digest(path) for path in current.paths}
        old = {path: digests.pop(path) for path in recent.old_logs(current)} if self.reads_old_logs else {}
        cache.save(digests, old)


class BorrowingWorkspace(Workspace):
    """For reading other work trees. It uses the results that they share, and saves nothing in this one's name."""

    reads_old_logs = False

    def _save(self, cache: Cache) -> None:
        pass


class RecentWorkspace(Workspace):
    """For git's hooks. It leaves out old logs: the same ones from every memory, so that those can be compared."""

    reads_old_logs = False
    is_catching_up = False  # whether the next hook will read more
    _old_logs: list[str] | None = None

    def _narrowed(self, memory: Memory, needed: Collection[str]) -> Memory:
        if self._old_logs is None:
            self._old_logs = [path for path in recent.old_logs(memory) if path not in needed]
        return memory.without(self._old_logs)


class HookWorkspace(RecentWorkspace):
    """For agents' hooks. It also leaves out the archive files that no run has read, but for a few more each time."""

    def _narrowed(self, memory: Memory, needed: Collection[str]) -> Memory:
        memory = super()._narrowed(memory, needed)
        newest_first = [file for file in reversed(memory.paths) if layout.is_page(file, layout.ARCHIVE)]
        waiting = [path for path in newest_first if memory.digest(path) and not memory.is_parsed(path)]
        # A file that holds a secret is parsed on every run, and must not keep the others waiting.
        new = [path for path in waiting if not _known_of(memory, path).get(SECRETS)]
        sizes = {path: len(memory.snapshot.read(path)) for path in dict.fromkeys([*new, *waiting])}
        later = _past_one_step(sizes)
        # A file larger than a step is taken alone, by a hook that has nothing else to parse.
        is_warm = _known_of(memory, layout.CONTINUITY) or not memory.has(layout.CONTINUITY)
        if new and is_warm and set(new) <= set(later):
            later.remove(new[0])
        self.is_catching_up |= not set(new).isdisjoint(later)
        return memory.without(later)

    def _save(self, cache: Cache) -> None:
        super()._save(cache)
        if cache.is_unwritable:  # the next hook will get no further
            self.is_catching_up = False


def _known_of(memory: Memory, path: str) -> Mapping[str, object]:
    return memory.memo.results.get(memory.digest(path), {})


def _past_one_step(sizes: dict[str, int]) -> list[str]:
    """The paths for which one step has no room, when they are taken in order."""
    room, later = ARCHIVE_STEP_BYTES, []
    for path, size in sizes.items():
        if size <= room:
            room -= size
        else:
            later.append(path)
    return later


def cited(memory: Memory) -> set[str]:
    """The paths that current facts cite."""
    paths = set()
    for fact in memory.current:
        paths.update(memory.mentions(fact).paths)
    return paths
