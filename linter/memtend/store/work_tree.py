"""The snapshot of the files on disk."""

import os
import time
from collections.abc import Iterator

from memtend.core import layout, limits
from memtend.core.errors import Refusal, Unreadable
from memtend.core.snapshot import blob_id
from memtend.store import files

# A file changed this recently could change again without its timestamps moving. FAT's tick is two seconds.
_SETTLED_NS = 2_500_000_000


class WorkTree:
    """Each file is read at most once, so that the snapshot stays the same while it is used.

    `signatures` maps a path to its size, timestamps and digest as of an earlier run. A file that still
    matches is not read to learn its digest. The map is kept up to date.
    """

    def __init__(self, root: str, signatures: dict[str, str] | None = None) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")
        self._signatures = {} if signatures is None else signatures
        self._settled = time.time_ns() - _SETTLED_NS
        self._contents: dict[str, bytes] = {}
        self._digests: dict[str, str] = {}
        self.paths = sorted(self._list())

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            self._contents[path] = files.read_regular(self._prefix + path)
            # Its digest was taken on trust, from a signature.
            if path in self._digests and not self._signatures[path].startswith(self._signature(path)[0]):
                raise Refusal(f"{path} changed while memtend was reading it", "run the command again")
        return self._contents[path]

    def digest(self, path: str) -> str:
        if path not in self._digests:
            self._digests[path] = self._digest(path)
        return self._digests[path]

    def _digest(self, path: str) -> str:
        signature, changed = self._signature(path)
        known = self._signatures.get(path, "")
        if path in self._contents:  # read before this signature was taken, so the two may not belong together
            return blob_id(self._contents[path])
        if known.startswith(signature):
            return known[len(signature) :]
        digest = blob_id(self.read(path))
        if changed < self._settled:
            self._signatures[path] = signature + digest
        return digest

    def _signature(self, path: str) -> tuple[str, int]:
        """What changes when the file does, and when it last did."""
        try:
            status = os.lstat(self._prefix + path)
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}", "check its permissions") from None
        modified, changed = status.st_mtime_ns, status.st_ctime_ns
        return f"{status.st_size} {modified} {changed} {status.st_ino} ", max(modified, changed)

    def _list(self) -> list[str]:
        files.locate(self.root, layout.MEMORY)
        found = []
        for path in self._walk(layout.MEMORY):
            found.append(path)
            limits.check_count(len(found))
        skills = [f"{layout.SKILLS}/{entry.name}" for entry in self._entries(layout.SKILLS) if not entry.is_symlink()]
        others = [f"{folder}/SKILL.md" for folder in skills]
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


class LoneWorkTree(WorkTree):
    """For a run that keeps no results and compares with no other snapshot, so that a path can stand for its content."""

    def digest(self, path: str) -> str:
        self.read(path)
        return path
