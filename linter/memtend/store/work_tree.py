"""The snapshot of the files on disk."""

import os
import time
from collections import deque
from collections.abc import Iterator

from memtend.core import layout, limits
from memtend.core.errors import Refusal, Unreadable
from memtend.core.snapshot import HELD_LOGS, blob_id
from memtend.store import files

# A file changed this recently could change again without its timestamps moving. FAT's tick is two seconds.
SETTLED_NS = 2_500_000_000


class WorkTree:
    """The snapshot stays the same while it is used: a file is read once, or if it is one of many logs, checked again.

    A file whose size and timestamps are unchanged since an earlier run is not read to learn its digest.
    `signatures` holds those, followed by the digest, for each path, and is kept up to date.
    """

    def __init__(self, root: str, signatures: dict[str, str] | None = None) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")
        self._signatures = {} if signatures is None else signatures
        self._settled = time.time_ns() - SETTLED_NS
        self._contents: dict[str, bytes] = {}
        self._held_logs: deque[str] = deque()
        self._digests: dict[str, str] = {}
        self.paths = sorted(self._list())

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            data = files.read_regular(self._prefix + path)
            if path in self._digests and not self._is_unchanged(path, data):
                raise Refusal(f"{path} changed while memtend was reading it", "run the command again")
            self._hold(path, data)
        return self._contents[path]

    def digest(self, path: str) -> str:
        if path not in self._digests:
            self._digests[path] = self._digest(path)
        return self._digests[path]

    def _is_unchanged(self, path: str, data: bytes) -> bool:
        digest = self._digests[path]
        return self._signatures.get(path) == signature(self._status(path)) + digest or blob_id(data) == digest

    def _hold(self, path: str, data: bytes) -> None:
        self._contents[path] = data
        if path.startswith(layout.SESSIONS):
            self._held_logs.append(path)
            if len(self._held_logs) > HELD_LOGS and (oldest := self._held_logs.popleft()) in self._digests:
                del self._contents[oldest]

    def _digest(self, path: str) -> str:
        status = self._status(path)
        current = signature(status)
        known = self._signatures.get(path, "")
        if path in self._contents:  # read before this signature was taken, so the two may not belong together
            return blob_id(self._contents[path])
        if known.startswith(current):
            return known[len(current) :]
        digest = blob_id(self.read(path))
        if max(status.st_mtime_ns, status.st_ctime_ns) < self._settled:
            self._signatures[path] = current + digest
        return digest

    def _status(self, path: str) -> os.stat_result:
        try:
            return os.lstat(self._prefix + path)
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}", "check its permissions") from None

    def _list(self) -> list[str]:
        files.locate(self.root, layout.MEMORY)
        found = []
        for path in self._walk(layout.MEMORY):
            found.append(path)
            limits.check_count(len(found))
        others = [layout.skill_path(entry.name) for entry in self._entries(layout.SKILLS) if not entry.is_symlink()]
        if not os.path.islink(self._prefix + os.path.dirname(layout.VERSION_STAMP)):
            others.append(layout.VERSION_STAMP)
        return found + [path for path in others if os.path.isfile(self._prefix + path)]

    def _walk(self, top: str) -> Iterator[str]:
        folders = [top]
        while folders:
            folder = folders.pop()
            for entry in self._entries(folder):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}/{entry.name}")
                elif not entry.name.startswith(".#"):  # Emacs locks an open file with such a link
                    yield f"{folder}/{entry.name}"

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        location = self._prefix + folder
        if os.path.islink(location) or not os.path.isdir(location):
            return []
        with os.scandir(location) as entries:
            return list(entries)


class UncachedWorkTree(WorkTree):
    """Uses each path as its digest, to save hashing. Only for a run with no cache and no second snapshot."""

    def digest(self, path: str) -> str:
        self.read(path)
        return path


def signature(status: os.stat_result) -> str:
    """What changes when the file does."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino} "
