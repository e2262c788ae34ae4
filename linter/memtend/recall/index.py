"""The search index of a memory, in volumes, so that no more than one need be in memory or be written again.

The first volume holds facts, notes, skills and the latest logs. Each other holds older logs, and seldom changes.
Which file goes where depends on the memory alone, so the cache never changes an answer.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Self

from memtend.core import layout
from memtend.core.memory import Memory
from memtend.recall.passages import LOGS, Passage, passages, role_of
from memtend.recall.query import Attempt
from memtend.recall.volume import IndexedFact, Match, Volume
from memtend.store import files, forking, progress
from memtend.store.cache_folder import cache_folder, code_version, shared_folder

VOLUME_LOGS = 1000
# The first volume has at least this many logs if there are others, so that it can tell a rare word from a common one.
_LATEST_LOGS = 500


class SearchIndex:
    """`paths` gives the path of each key in a match. Without a `root`, nothing is kept on disk. Use it in `with`."""

    def __init__(self, root: str | None, memory: Memory) -> None:
        self._memory = memory
        self.paths = _paths_by_key(memory)
        self._volumes = _volumes(root, memory, self.paths)
        self._catch_up(may_fork=root is not None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for volume in self._volumes:
            volume.close()

    def search(self, attempt: Attempt, title_weight: float) -> Iterator[tuple[int, list[Match]]]:
        """For each volume, its number of passages and its matches in prose."""
        for volume in self._volumes:
            yield volume.sizes()[1], volume.search(_expression(attempt), title_weight)

    def facts(self) -> Iterator[IndexedFact]:
        return self._volumes[0].facts()

    def count_facts(self) -> int:
        return self._volumes[0].sizes()[0]

    def _catch_up(self, may_fork: bool) -> None:
        new = [volume for volume in self._volumes if len(volume.missing) >= _LATEST_LOGS]
        if may_fork and len(new) > 1:
            self._build_side_by_side(new)
        behind = [volume for volume in self._volumes if not volume.is_current]
        steps = progress.track([key for volume in behind for key in volume.missing], "Indexing files")

        def read(key: str) -> Iterator[Passage]:
            next(steps)
            return self._passages(key)

        for volume in behind:
            volume.update(read)
        next(steps, None)

    def _build_side_by_side(self, volumes: list[Volume]) -> None:
        """A head start on other cores. What they do not leave on disk is built here afterwards."""
        for volume in volumes:
            volume.close()  # a connection must not cross a fork
        jobs = [partial(self._build, volume) for volume in volumes]
        for learned in forking.results(jobs, "Indexing volumes"):
            for path, kind, value in learned:
                self._memory.memo.add(self._memory.digest(path), kind, value, partial(self._memory.source, path))
        for volume in volumes:
            volume.open()

    def _build(self, volume: Volume) -> list[tuple[str, str, object]]:
        """Returns what it learned of each file on the way, so that the parent need not read them all again."""
        memory = self._memory
        learned: list[tuple[str, str, object]] = []

        def read(key: str) -> Iterator[Passage]:
            path = self.paths[key]
            results = memory.memo.results.setdefault(memory.digest(path), {})
            known = set(results)
            yield from self._passages(key)
            learned.extend((path, kind, value) for kind, value in results.items() if kind not in known)

        volume.open()
        volume.update(read)
        volume.close()
        return learned

    def _passages(self, key: str) -> Iterator[Passage]:
        """While a file is in hand it is parsed for the rest of the search too, which spares reading it again."""
        path = self.paths[key]
        self._memory.fault(path)
        if layout.is_log(path):
            self._memory.log(path)
        return passages(self._memory, path)


def _paths_by_key(memory: Memory) -> dict[str, str]:
    """A key holds no name, since a name can be a secret. Of identical files, the last stands."""
    paths = {}
    for path in memory.paths:
        if (role := role_of(path)) and (digest := memory.digest(path)):
            paths[f"{role} {digest}"] = path
    return paths


def _volumes(root: str | None, memory: Memory, paths: Mapping[str, str]) -> list[Volume]:
    """Work trees share every volume. The first differs most between them, so each also keeps its own."""
    logs = [key for key in paths if key.startswith(LOGS)]
    full = max(0, len(logs) - _LATEST_LOGS) // VOLUME_LOGS
    older = set(logs[: full * VOLUME_LOGS])
    latest = [key for key in paths if key not in older]
    version = code_version()
    shared = shared_folder(root, memory.paths, version) if root else ""
    folders = [cache_folder(root), shared] if root else []
    volumes = [Volume([os.path.join(folder, "search.db") for folder in folders], version, latest)]
    for number in range(full):
        keys = logs[number * VOLUME_LOGS : (number + 1) * VOLUME_LOGS]
        volumes.append(Volume([_location(shared, number)] if root else [], version, keys))
    while root and os.path.isfile(surplus := _location(shared, full)):
        with suppress(OSError):
            files.remove(surplus)  # text taken out of memory must leave the cache
        full += 1
    return volumes


def _location(folder: str, number: int) -> str:
    return os.path.join(folder, f"search-{number}.db")


def _expression(attempt: Attempt) -> str:
    """An attempt in FTS5's language. Every term is quoted, so that no word is read as an operator."""
    quoted = [f'"{" ".join(term.words)}"{"*" if term.is_prefix else ""}' for term in attempt.terms]
    return (" AND " if attempt.needs_all else " OR ").join(quoted)
