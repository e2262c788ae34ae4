"""What git's index holds while a merge is stopped."""

from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Unreadable
from memtend.store import files, git
from memtend.store.git_tree import Objects


class Row(NamedTuple):
    """`stage` is 0 for a settled file; else 1 for the base, 2 for ours and 3 for theirs."""

    path: str
    stage: int
    mode: str
    blob: str


class Stages(NamedTuple):
    """Three versions of one path. None stands for no file."""

    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


class Index:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._rows: dict[str, list[Row]] = {}
        for row in git.split(git.run(objects.root, "ls-files", "--stage", "-z", "--", layout.MEMORY)):
            about, path = row.split("\t", 1)
            mode, blob, stage = about.split()
            self._rows.setdefault(path, []).append(Row(path, int(stage), mode, blob))
        self.paths = list(self._rows)
        self.unmerged = [path for path, rows in self._rows.items() if rows[0].stage]

    def stages(self, path: str) -> Stages:
        """Raises `Unreadable`."""
        found = {row.stage: self._read(row) for row in self._rows[path]}
        return Stages(found.get(1), found.get(2), found.get(3))

    def contents(self, path: str) -> list[bytes]:
        """Every readable version of a path, settled or not."""
        try:
            return [self._read(row) for row in self._rows[path]]
        except Unreadable:
            return []

    def as_git_left_it(self, path: str) -> bytes | None:
        """What the merge wrote to the work tree, markers and all. Older versions of git do not record it."""
        return git.attempt(self._objects.root, "cat-file", "blob", f"AUTO_MERGE:./{path}")

    def _read(self, row: Row) -> bytes:
        if not row.mode.startswith("100"):
            raise files.link_fault()
        return self._objects.read(row.blob)
