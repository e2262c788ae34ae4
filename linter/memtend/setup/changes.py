"""Edits to the files under one folder, gathered before any is written, and what to tell the user."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memtend.core.errors import Refusal
from memtend.core.text import Source, count
from memtend.store import files, local_state, portability
from memtend.store.portability import NewPaths
from memtend.write import writer

BACKUPS = f"{local_state.FOLDER}/replaced"


class Changes:
    """`notes` are for information. `todo` is what only a person can finish. `skipped` has why each write failed."""

    def __init__(self, root: str) -> None:
        self.root = root
        # What each file held when it was first read, and what each changed one is to hold. None is no file.
        self.before: dict[str, bytes | None] = {}
        self.after: dict[str, bytes | None] = {}
        self.executable: set[str] = set()
        self.skipped: dict[str, str] = {}
        # Files that are written together or not at all, before any other.
        self.required: set[str] = set()
        # Where a file's old content goes. It is changed only once that is written.
        self._copies: dict[str, str] = {}
        self.notes: list[str] = []
        self.todo: list[str] = []

    def read(self, path: str) -> bytes | None:
        """The file as these changes leave it. Refuses a link."""
        if path not in self.before:
            portability.locate(self.root, path)
            self.before[path] = files.read_optional(self.root, path)
        return self.after.get(path, self.before[path])

    def source(self, path: str) -> Source:
        """A text file that we mean to edit; empty if it is absent."""
        if b"\0" in (data := self.read(path) or b""):
            raise Refusal(f"{path} is not UTF-8 text", "save it as UTF-8")
        return Source.decode(data)

    def peek(self, path: str) -> str:
        """The text of a file that we only want to recognise; "" for anything that cannot be read."""
        with suppress(Refusal):
            return Source.decode(self.read(path) or b"").text
        return ""

    def exists(self, path: str) -> bool:
        return self.after[path] is not None if path in self.after else os.path.lexists(os.path.join(self.root, path))

    def is_linked(self, path: str) -> bool:
        """Whether the path is a link, or lies beyond one."""
        try:
            portability.locate(self.root, path)
        except Refusal:
            return True
        return False

    def is_executable(self, path: str) -> bool:
        return os.access(os.path.join(self.root, path), os.X_OK)

    def names(self, folder: str) -> list[str]:
        """What is or will be in a folder, or for "" at the top. One that is reached through a link counts as empty."""
        prefix = f"{folder}/" if folder else ""
        found = {path.removeprefix(prefix).partition("/")[0] for path in self.after if path.startswith(prefix)}
        with suppress(Refusal, OSError):
            found.update(os.listdir(files.locate(self.root, folder) if folder else self.root))
        return sorted(found)

    def put(self, path: str, data: bytes | None, executable: bool = False) -> None:
        """Plan a file's new content, or with None its deletion."""
        self.read(path)
        self.after[path] = data
        if executable:
            self.executable.add(path)
        changes_mode = executable and not self.is_executable(path)
        if data == self.before[path] and not changes_mode:
            del self.after[path]

    def move(self, old: str, new: str) -> None:
        self.put(new, self.read(old), self.is_executable(old))
        self.put(old, None)
        self._copies[old] = new

    def shown(self, path: str) -> str:
        """The path as a message gives it."""
        return path

    def back_up(self, path: str) -> None:
        """Keep a copy of a file that we did not write, in case git has none."""
        self.put(f"{BACKUPS}/{path}", self.read(path))
        self._copies[path] = f"{BACKUPS}/{path}"

    @contextmanager
    def optional(self) -> Iterator[None]:
        """A part that cannot be done, say for a link in its way, becomes a task and stops nothing else."""
        try:
            yield
        except Refusal as error:
            task = f"{error.message}; {error.help}" if error.help else error.message
            if task not in self.todo:
                self.todo.append(task)

    @property
    def paths(self) -> list[str]:
        return sorted(path for path in self.after if not path.startswith(f"{BACKUPS}/"))

    def commit(self) -> None:
        """Write to a work tree, under `Writer.locked`. A file that cannot be written is skipped.

        Copies come first and deletions last, so that a crash loses nothing.
        """
        writer.require_unchanged(self.root, {path: self.before[path] for path in self.after})
        if required := sorted(self.required & self.after.keys()):
            originals = {path: self.before[path] for path in required}
            writer.commit_files(self.root, [self._step(path) for path in required], originals)
        copies = set(self._copies.values())
        rest = [path for path in self.after if path not in self.required]
        for path in sorted(rest, key=lambda path: (self.after[path] is None, path not in copies)):
            self.write(path)

    def write(self, path: str) -> None:
        """Write one planned file now, or note why not. Only what did change stays in `after`."""
        copy = self._copies.get(path, "")
        reason = self.skipped.get(copy) or self._attempt(path)
        if reason:
            self.skipped[path] = reason
            del self.after[path]
        elif self.after[path] is None:
            self._prune(path)
        elif self.after[path] == self.before[path] and not self.is_executable(path):
            del self.after[path]  # only its mode was to change, and this file system has none

    def say_skipped(self, command: str) -> None:
        """A task for each folder that was skipped. `command` finishes the job."""
        groups: dict[tuple[str, str], list[str]] = {}
        for path, reason in sorted(self.skipped.items()):
            folder = "/".join(path.split("/")[:2])
            groups.setdefault((folder, reason), []).append(path)
        for (folder, reason), paths in groups.items():
            what = paths[0] if len(paths) == 1 else f"{count(len(paths), 'file')} in {folder}/"
            self.todo.append(f"skipped {what} ({reason}); once that can be written, run: {command}")

    def _step(self, path: str) -> writer.Step:
        return writer.Step(path, self.after[path], path in self.executable)

    def _attempt(self, path: str) -> str:
        """Write one file. Returns why that failed, or ""."""
        try:
            if self.before[path] is None and self.after[path] is not None:
                NewPaths(self.root).claim(path)
            writer.commit_file(self.root, self._step(path))
        except OSError as error:
            return error.strerror or str(error)
        except Refusal as error:
            return error.message
        return ""

    def _prune(self, path: str) -> None:
        """Remove the folders that a deletion left empty."""
        with suppress(OSError):
            while path := path.rpartition("/")[0]:
                os.rmdir(os.path.join(self.root, path))
