"""One view of a memory's files, wherever they are, and changes laid over such a view."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from memtend.core import layout

# New content by path; None deletes the file.
ChangeSet = Mapping[str, bytes | None]

# The text of only this many logs stays in memory. Any other is read again when it is needed.
HELD_LOGS = 400


class Snapshot(Protocol):
    @property
    def paths(self) -> Sequence[str]:
        """Every file that `layout.belongs` accepts, sorted."""

    def read(self, path: str) -> bytes:
        """The content of a listed file. Raises `Unreadable`."""

    def digest(self, path: str) -> str:
        """Equal for two files only if their content is. Raises `Unreadable`."""


def blob_id(data: bytes) -> str:
    """Git's name for this content, so that the work tree, the index and commits share cached results."""
    from hashlib import sha1  # not at the top: a hook that finds its files cached hashes nothing

    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Overlay:
    """A `ChangeSet` on top of a snapshot, or on top of nothing."""

    def __init__(self, changes: ChangeSet, base: Snapshot | None = None) -> None:
        self._files = {path: data for path, data in changes.items() if data is not None}
        self._digests = {path: blob_id(data) for path, data in self._files.items()}
        self._base = base
        kept = [path for path in base.paths if path not in changes] if base else []
        self.paths = sorted([*kept, *filter(layout.belongs, self._files)])

    def read(self, path: str) -> bytes:
        return self._files[path] if path in self._files or not self._base else self._base.read(path)

    def digest(self, path: str) -> str:
        return self._digests[path] if path in self._files or not self._base else self._base.digest(path)
