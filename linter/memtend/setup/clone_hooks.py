"""This clone's own hooks folder. It lies in .git, where the transaction does not write."""

import os
from contextlib import suppress

from memtend.core.errors import Refusal
from memtend.core.text import Source
from memtend.setup.changes import Changes
from memtend.store import files


class CloneHooks(Changes):
    """Changes to this clone's hooks folder. It lies in .git, where no transaction writes.

    Hooks here are the user's own, so one may be a link: it is read through, and moved as a link.
    """

    def __init__(self, folder: str, work_tree: Changes) -> None:
        super().__init__(folder)
        self._top = work_tree.root
        self.notes, self.todo = work_tree.notes, work_tree.todo
        self.moves: list[tuple[str, str]] = []

    def peek(self, path: str) -> str:
        if path in self.before:
            return super().peek(path)
        with suppress(Refusal):
            return Source.decode(files.read_regular(os.path.realpath(os.path.join(self.root, path)))).text
        return ""

    def exists(self, path: str) -> bool:
        return self.read(path) is not None if path in self.before else super().exists(path)

    def move(self, old: str, new: str) -> None:
        self.moves.append((old, new))
        self.before.update({old: None, new: b""})

    def shown(self, path: str) -> str:
        location = os.path.join(self.root, path)
        relative = files.relative(location, os.path.realpath(self._top))
        return (location if relative.startswith("..") else relative).replace(os.sep, "/")

    @property
    def paths(self) -> list[str]:
        return sorted(set(self.after).union(*self.moves))

    def commit(self) -> None:
        for old, new in self.moves:
            files.rename(os.path.join(self.root, old), os.path.join(self.root, new))
        for path, data in self.after.items():
            location = os.path.join(self.root, path)
            if data is None:
                files.remove(location)
                continue
            os.makedirs(self.root, exist_ok=True)
            mode = os.stat(location).st_mode if os.path.exists(location) else 0o644
            files.replace(location, data)
            files.set_mode(location, mode | 0o111 if path in self.executable else mode)
