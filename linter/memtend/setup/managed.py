"""Files that memtend writes whole and upgrades later, and the committed record that shows if one was edited."""

import json
import re
from hashlib import sha256

from memtend import __version__
from memtend.core.errors import Refusal
from memtend.core.text import Source
from memtend.setup import formatting
from memtend.setup.changes import BACKUPS, Changes

RECORD = ".agent/memtend.json"

# The record comes with the repository, so it may have only these deleted.
_REMOVABLE = re.compile(
    r"\.githooks/.+|agent-skills/[^/]+/SKILL\.md"
    r"|\.(?:github|gitlab|azuredevops)/(?:.+/)?(?:agent-memory(?:-ci)?\.yml|pull_request_template\.md|Default\.md)"
)
# 0.1.0 recorded each document's `digest`. This gives its `fingerprint`, to know it after a formatter.
_FINGERPRINTS_OF_0_1_0 = {
    "822fdf96d6adacb6": "13c6eaf916098ef8",  # .azuredevops/agent-memory-ci.yml
    "28cf444819f155b6": "955ed4846f5611a9",  # .azuredevops/pull_request_template.md
    "bcce92cc13f2afc5": "964878f4a893a80d",  # .github/workflows/agent-memory.yml
    "dd639889ae092177": "5ae1d0d1092d2c57",  # .gitlab/agent-memory-ci.yml
    "24195eedc83f916d": "869166d87dcd0d8a",  # AGENTS.md
    "7a34da81dfa39e4b": "3f4ff1a763d72cd7",  # agent-skills/apply-critique/SKILL.md
    "2681c1ac1c1939d4": "ebf52327e4248be0",  # agent-skills/author-skill/SKILL.md
    "605a6f0b940bcbe3": "ef5288a81876d66e",  # agent-skills/close-session/SKILL.md
    "3d1860183f27d1ec": "4504118c57059f4b",  # agent-skills/harvest-knowledge/SKILL.md
    "d615766f24eb192b": "67592d3e41c82887",  # agent-skills/memory-lint/SKILL.md
    "43e11383a12231fe": "8083acb07c0d05f0",  # agent-skills/resolve-memory-conflict/SKILL.md
    "fc25e1ec14a2ee4c": "bbfc49858cd26220",  # agent-skills/review-memory/SKILL.md
    "fcf34238b7920a50": "f0d0fe83efb446ef",  # agent-skills/second-opinion/SKILL.md
    "0d5ccc3868363fe6": "3495adf2bbcb479c",  # memory/DECAY.md
    "6b621e2a802a86b4": "81dc746c88521be3",  # memory/PROTOCOL.md
    "8e1a2ea407183381": "d2f3822a42e738d2",  # memory/REVIEW.md
}


def digest(text: str) -> str:
    """Line endings and the final newline make no edit."""
    return sha256(Source(text).text.rstrip().encode(errors="surrogateescape")).hexdigest()[:16]


def fingerprint(path: str, text: str) -> str:
    """Nor does a formatter's work."""
    return digest(formatting.of(path, Source(text).text))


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
        is_same = fingerprint(key, present) == fingerprint(key, new)
        if not (self.force or is_same):
            if key in self.recorded and (self.is_ahead or not self._is_as_written(key, present)):
                self.files[key] = self.recorded[key]
                if not self.is_ahead:
                    self.edited[key] = new
                return False
            if key not in self.recorded:
                self.foreign.append(key)
                return False
        self.files[key] = fingerprint(key, new)
        return not is_same

    def _is_as_written(self, path: str, present: str) -> bool:
        known = str(self.recorded.get(path))
        return known == digest(present) or _FINGERPRINTS_OF_0_1_0.get(known, known) == fingerprint(path, present)

    def install(self, path: str, text: str, executable: bool = False, replace: bool = False) -> None:
        """`replace` says that what is there is the reference's, and must give way."""
        data = self.changes.read(path)
        present = self.changes.peek(path)
        if data is None or replace or self.may_write(path, present, text):
            if data is not None and not self._is_as_written(path, present):
                self.changes.back_up(path)
            self.files[path] = fingerprint(path, text)
            data = text.encode()
        if path.startswith(".githooks/") and path in self.files:
            data = data.replace(b"\r\n", b"\n")  # sh cannot run CRLF
        self.changes.put(path, data, executable and path in self.files)

    def back_up_edit(self, path: str, present: str) -> None:
        """For what must go even though someone changed it."""
        if path in self.recorded and not self._is_as_written(path, present):
            self.changes.back_up(path)
            self.changes.notes.append(f"memtend's part of {path} was edited; a copy is in {BACKUPS}/.")

    def keep(self, path: str) -> None:
        if path in self.recorded:
            self.files[path] = self.recorded[path]

    def remove_rest(self) -> None:
        """Delete the recorded files that this run neither installed nor kept, unless they were edited."""
        for path in self.recorded:
            if path not in self.files and _REMOVABLE.fullmatch(path) and (present := self.changes.peek(path)):
                if self._is_as_written(path, present):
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
        self._put_record()

    def commit(self) -> None:
        """Write the changes, and last the record, which must not claim a file that was skipped."""
        changes = self.changes
        is_planned, record = RECORD in changes.after, changes.after.pop(RECORD, None)
        changes.commit()
        if not is_planned:
            return
        if record is not None:
            for path in changes.skipped:
                self.files.pop(path, None)
                self.keep(path)
            self._put_record()
        elif self.recorded.keys().isdisjoint(changes.skipped):  # else the next uninstall needs it
            changes.put(RECORD, None)
        if RECORD in changes.after:
            changes.write(RECORD)

    def _put_record(self) -> None:
        record = {
            "version": __version__,
            "source": self.source,
            "source_given": self.source_given,
            "forges": self.forges,
            "files": dict(sorted(self.files.items())),
        }
        if self._stored != (record := self._stored | record):
            self.changes.put(RECORD, _as_json(record).encode())


def _as_json(record: dict[str, object]) -> str:
    """As prettier lays it out, with the short list of forges on one line."""
    text = json.dumps(record, indent=2)
    return re.sub(r'(?<=\n  "forges": )\[[^\]]*\]', lambda _: json.dumps(record["forges"]), text) + "\n"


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
