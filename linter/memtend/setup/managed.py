"""Files that memtend writes whole and upgrades later, and the committed record that shows if one was edited.

The protocol's documents and the built-in skills are installed here; hooks and CI jobs have modules of their own.
"""

import json
import re
from hashlib import sha256

from memtend import __version__
from memtend.core import layout, skills
from memtend.core.errors import Refusal
from memtend.core.text import Source
from memtend.setup import formatting, shipped
from memtend.setup.changes import BACKUPS, Changes

RECORD = layout.MANAGED_RECORD

# Words that a copy of the protocol has, and a team's own REVIEW.md does not.
_PROTOCOL_WORDS = re.compile(r"Memory References|archive_window|decay-policy\.md|last_review")
# The only files that may be deleted for being in the record, which anyone can edit: hooks, skills and CI files.
_REMOVABLE = re.compile(
    rf"\.githooks/.+|{layout.SKILLS}/[^/]+/SKILL\.md"
    r"|\.(?:github|gitlab|azuredevops)/(?:.+/)?(?:agent-memory(?:-ci)?\.yml|pull_request_template\.md|Default\.md)"
)
# 0.1.0 recorded each document's `digest`. This gives its `fingerprint`, to know it after a formatter.
_FINGERPRINTS_OF_0_1_0 = {
    "822fdf96d6adacb6": "13c6eaf916098ef8",  # .azuredevops/agent-memory-ci.yml
    "28cf444819f155b6": "955ed4846f5611a9",  # .azuredevops/pull_request_template.md
    "bcce92cc13f2afc5": "964878f4a893a80d",  # .github/workflows/agent-memory.yml
    "dd639889ae092177": "5ae1d0d1092d2c57",  # .gitlab/agent-memory-ci.yml
    "24195eedc83f916d": "869166d87dcd0d8a",  # AGENTS.md
    "7a34da81dfa39e4b": "3f4ff1a763d72cd7",  # apply-critique
    "2681c1ac1c1939d4": "ebf52327e4248be0",  # author-skill
    "605a6f0b940bcbe3": "ef5288a81876d66e",  # close-session
    "3d1860183f27d1ec": "4504118c57059f4b",  # harvest-knowledge
    "d615766f24eb192b": "67592d3e41c82887",  # memory-lint
    "43e11383a12231fe": "8083acb07c0d05f0",  # resolve-memory-conflict
    "fc25e1ec14a2ee4c": "bbfc49858cd26220",  # review-memory
    "fcf34238b7920a50": "f0d0fe83efb446ef",  # second-opinion
    "0d5ccc3868363fe6": "3495adf2bbcb479c",  # DECAY.md
    "6b621e2a802a86b4": "81dc746c88521be3",  # PROTOCOL.md
    "8e1a2ea407183381": "d2f3822a42e738d2",  # REVIEW.md
}


class Managed:
    """The managed files of one run. `force` replaces those that were edited, or that memtend never wrote."""

    def __init__(self, changes: Changes, force: bool = False) -> None:
        self.changes = changes
        self.force = force
        self._stored = stored = _load(changes)
        self.is_first = not stored
        self.version = str(stored.get("version", __version__))
        self.source = str(stored.get("source", ""))
        self.source_given = stored.get("source_given") is True
        forges, digests = stored.get("forges"), stored.get("files")
        # None until a forge is chosen.
        self.forges = [str(name) for name in forges] if isinstance(forges, list) else None
        # Each file's fingerprint in the stored record, and in the one that this run will write.
        self.recorded: dict[str, str] = dict(digests) if isinstance(digests, dict) else {}
        self.files: dict[str, str] = {}
        # What we would have written, for each edited file that was kept instead.
        self.edited: dict[str, str] = {}
        # Files that were kept because memtend never wrote them.
        self.foreign: list[str] = []

    @property
    def is_upgrade(self) -> bool:
        return _release(self.version) < _release(__version__)

    @property
    def is_ahead(self) -> bool:
        """Whether a newer memtend wrote these files. An older one must not take them back."""
        return _release(self.version) > _release(__version__) and not self.force

    def may_write(self, path: str, present: str, new: str) -> bool:
        """Whether `new` should take the place of the text that is there. Either way the record is updated."""
        is_same = fingerprint(path, present) == fingerprint(path, new)
        if self.force or is_same:
            self.files[path] = fingerprint(path, new)
            return not is_same
        if path not in self.recorded:
            self.foreign.append(path)
            return False
        if self.is_ahead:
            self.keep(path)
            return False
        if not self._is_as_written(path, present):
            self.keep(path)
            self.edited[path] = new
            return False
        self.files[path] = fingerprint(path, new)
        return True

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
        """Keep a copy of an edited file that is about to be removed."""
        if path in self.recorded and not self._is_as_written(path, present):
            self.changes.back_up(path)
            self.changes.notes.append(f"memtend's part of {path} was edited; a copy is in {BACKUPS}/.")

    def keep(self, path: str) -> None:
        if path in self.recorded:
            self.files[path] = self.recorded[path]

    def remove_rest(self) -> None:
        """Delete the recorded files that this run neither installed nor kept, unless they were edited."""
        for path in self.recorded:
            if path in self.files or not _REMOVABLE.fullmatch(path):
                continue
            present = self.changes.peek(path)
            if not present:
                continue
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
        is_planned = RECORD in changes.after
        record = changes.after.pop(RECORD, None)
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

    def _is_as_written(self, path: str, present: str) -> bool:
        known = str(self.recorded.get(path))
        return known == digest(present) or _FINGERPRINTS_OF_0_1_0.get(known, known) == fingerprint(path, present)

    def _put_record(self) -> None:
        record: dict[str, object] = {
            "version": __version__,
            "source": self.source,
            "source_given": self.source_given,
            "forges": self.forges,
            "files": dict(sorted(self.files.items())),
        }
        record = self._stored | record  # keeps the keys of other versions
        if record != self._stored:
            self.changes.put(RECORD, _as_json(record).encode())


def install_protocol(managed: Managed) -> str:
    """Returns the path of PROTOCOL.md."""
    paths = {}
    for usual in layout.PROTOCOL_DOCUMENTS:
        name = usual.rpartition("/")[2]
        paths[usual] = name if _is_kept_at_top(managed.changes, name, usual) else usual
        managed.install(paths[usual], shipped.read(name))
    return paths[layout.PROTOCOL]


def install_skills(managed: Managed) -> None:
    for name in shipped.skill_names():
        with managed.changes.optional():
            _install_skill(managed, layout.skill_path(name))


def digest(text: str) -> str:
    """A hash that ignores line endings and the final newline."""
    return sha256(Source(text).text.rstrip().encode(errors="surrogateescape")).hexdigest()[:16]


def fingerprint(path: str, text: str) -> str:
    """A hash that also ignores a formatter's changes."""
    return digest(formatting.of(path, Source(text).text))


def _is_kept_at_top(changes: Changes, name: str, usual: str) -> bool:
    """An existing memory may have its copy of a protocol document at the top of the repository."""
    is_copy = bool(_PROTOCOL_WORDS.search(changes.peek(name)))
    return is_copy and changes.exists(layout.CONTINUITY) and not changes.exists(usual)


def _install_skill(managed: Managed, path: str) -> None:
    present = managed.changes.peek(path)
    if not present or path in managed.recorded:
        managed.install(path, shipped.read(path))
    elif skills.parse(Source(present))["built_in"]:
        managed.install(path, shipped.read(path), replace="memtend" not in present)
    else:
        managed.changes.notes.append(f"Kept your own {path} in place of the built-in skill.")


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
