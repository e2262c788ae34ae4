"""Files that memtend writes whole and upgrades later, and the committed record that shows if one was edited."""

import json
import re
from hashlib import sha256

from memtend import __version__
from memtend.errors import Refusal
from memtend.install.changes import BACKUPS, Changes
from memtend.text import Source

RECORD = ".agent/memtend.json"

# The record comes with the repository, so it may have only these deleted.
_REMOVABLE = re.compile(
    r"\.githooks/.+|agent-skills/[^/]+/SKILL\.md"
    r"|\.(?:github|gitlab|azuredevops)/(?:.+/)?(?:agent-memory(?:-ci)?\.yml|pull_request_template\.md|Default\.md)"
)


def digest(text: str) -> str:
    """Line endings and the final newline make no edit."""
    return sha256(Source(text).text.rstrip().encode(errors="surrogateescape")).hexdigest()[:16]


class Managed:
    """`force` replaces files that were edited, or that memtend never wrote. `forges` is None until one is chosen."""

    def __init__(self, changes: Changes, force: bool = False) -> None:
        self.changes = changes
        self.force = force
        self._stored = stored = _load(changes)
        self.is_first = not stored
        self.version = str(stored.get("version", __version__))
        self.source = str(stored.get("source", ""))
        self.source_given = stored.get("source_given") is True
        forges, digests = stored.get("forges"), stored.get("files")
        self.forges = [str(name) for name in forges] if isinstance(forges, list) else None
        self.recorded: dict[str, str] = dict(digests) if isinstance(digests, dict) else {}
        self.files: dict[str, str] = {}
        # What we would have written, for each file that was kept instead.
        self.edited: dict[str, str] = {}
        self.foreign: list[str] = []

    @property
    def is_upgrade(self) -> bool:
        return _release(self.version) < _release(__version__)

    @property
    def is_ahead(self) -> bool:
        """Whether a newer memtend wrote these files. An older one must not take them back."""
        return _release(self.version) > _release(__version__) and not self.force

    def may_write(self, key: str, present: str, new: str) -> bool:
        """Whether `new` should take the place of the text that is there. Either way the record is kept up."""
        if not (self.force or digest(present) == digest(new)):
            if key in self.recorded and (self.is_ahead or digest(present) != self.recorded[key]):
                self.files[key] = self.recorded[key]
                if not self.is_ahead:
                    self.edited[key] = new
                return False
            if key not in self.recorded:
                self.foreign.append(key)
                return False
        self.files[key] = digest(new)
        return digest(present) != digest(new)

    def install(self, path: str, text: str, executable: bool = False, replace: bool = False) -> None:
        """`replace` says that what is there is the reference's, and must give way."""
        data = self.changes.read(path)
        present = self.changes.peek(path)
        if data is None or replace or self.may_write(path, present, text):
            if data is not None and digest(present) != self.recorded.get(path):
                self.changes.back_up(path)
            self.files[path] = digest(text)
            data = text.encode()
        if path.startswith(".githooks/") and path in self.files:
            data = data.replace(b"\r\n", b"\n")  # sh cannot run CRLF
        self.changes.put(path, data, executable and path in self.files)

    def back_up_edit(self, path: str, present: str) -> None:
        """For what must go even though someone changed it."""
        if path in self.recorded and digest(present) != self.recorded[path]:
            self.changes.back_up(path)
            self.changes.notes.append(f"memtend's part of {path} was edited; a copy is in {BACKUPS}/.")

    def keep(self, path: str) -> None:
        if path in self.recorded:
            self.files[path] = self.recorded[path]

    def remove_rest(self) -> None:
        """Delete the recorded files that this run neither installed nor kept, unless they were edited."""
        for path, known in self.recorded.items():
            if path not in self.files and _REMOVABLE.fullmatch(path) and (present := self.changes.peek(path)):
                if digest(present) == known:
                    self.changes.put(path, None)
                else:
                    self.changes.notes.append(f"Kept {path}, which was edited; memtend no longer needs it.")

    def save(self) -> None:
        if self.is_ahead:
            self.changes.todo.append(
                f"upgrade memtend: {self.version} set this repository up, and this is {__version__}"
            )
            return
        self.remove_rest()
        record = {
            "version": __version__,
            "source": self.source,
            "source_given": self.source_given,
            "forges": self.forges,
            "files": dict(sorted(self.files.items())),
        }
        if self._stored != (record := self._stored | record):
            self.changes.put(RECORD, f"{json.dumps(record, indent=2)}\n".encode())


def _load(changes: Changes) -> dict[str, object]:
    if (data := changes.read(RECORD)) is None:
        return {}
    cure = "restore it from git, or delete it and run memtend init"
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{RECORD}:{getattr(error, 'lineno', 1)}: is not valid JSON", cure) from None
    if not isinstance(stored, dict):
        raise Refusal(f"{RECORD}:1: is not a JSON object", cure)
    return stored


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)[:3]]
