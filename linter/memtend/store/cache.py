"""Per-file results kept between runs, in the user's cache folder. Any fault in it is a miss.

Results are keyed by content, and every work tree and clone of a memory shares them. What is known of older logs lies
in files of its own, which hooks never open.
"""

import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

from memtend.core.errors import Refusal
from memtend.core.memory import Memo
from memtend.core.text import Source
from memtend.secrets.screening import SECRETS, locate_secrets
from memtend.store.cache_folder import cache_folder, code_version, fingerprint, shared_folder

__all__ = ["Cache", "cache_folder", "code_version", "fingerprint"]

_FILES, _OLD_FILES = "files.json", "old-files.json"
_RESULTS, _OLD_RESULTS = "results.json", "old-results.json"
# Room for results of content that is elsewhere, as on another branch: this, or as much as the rest takes.
_SPARE_BYTES = 256 * 2**10


class Cache(Memo):
    """`signatures` belongs to the work tree snapshot; `notes` holds answers from git, each with its question."""

    def __init__(self, root: str, with_old_logs: bool = True) -> None:
        super().__init__()
        self.is_unwritable = False
        self._root = root
        self._with_old_logs = with_old_logs
        self._version = code_version()
        self._own, self._shared = cache_folder(root), ""
        self._added: dict[str, Callable[[], Source]] = {}
        self._recent_digests: list[str] = []
        self._old_digests: list[str] = []
        stored = self._load(self._own, _FILES)
        self._old_signatures = self._load(self._own, _OLD_FILES) if with_old_logs else {}
        self.signatures: dict[str, str] = self._old_signatures | stored.get("signatures", {})
        self.notes: dict[str, Any] = stored.get("notes", {})
        self._loaded = dict(self.signatures), dict(self.notes)

    def load_results(self, paths: Sequence[str]) -> None:
        """Once, for the memory that has these files."""
        if self._shared:
            return
        self._shared = shared_folder(self._root, paths, self._version)
        recent = self._load(self._shared, _RESULTS)
        old = self._load(self._shared, _OLD_RESULTS) if self._with_old_logs else {}
        self._recent_digests, self._old_digests = list(recent), list(old)
        self.results.update(old)
        self.results.update(recent)

    def add(self, digest: str, kind: str, value: object, read: Callable[[], Source]) -> None:
        super().add(digest, kind, value, read)
        if kind == SECRETS or not self.results[digest].get(SECRETS):
            self._added[digest] = read

    @property
    def has_changes(self) -> bool:
        return bool(self._added) or self._loaded != (self.signatures, self.notes)

    def save(self, recent: Mapping[str, str], old_logs: Mapping[str, str]) -> None:
        """Both map the paths in use to their digests."""
        self._scan_added()
        self._store(self._own, _FILES, _json({"signatures": self._signatures_of(recent), "notes": self.notes}))
        in_old_logs = set(old_logs.values())
        added = [digest for digest in self._added if digest not in in_old_logs]
        spare = [digest for digest in self._recent_digests if digest not in in_old_logs]
        self._save_results(_RESULTS, set(recent.values()), [*spare, *added], self._recent_digests)
        if old_logs:
            if (signatures := self._signatures_of(old_logs)) != self._old_signatures:
                self._store(self._own, _OLD_FILES, _json(signatures))
            self._save_results(_OLD_RESULTS, in_old_logs, self._old_digests, self._old_digests)

    def _scan_added(self) -> None:
        """Nothing is saved of a file until it is known whether it holds a secret."""
        for digest, read in self._added.items():
            if SECRETS not in self.results[digest]:
                with suppress(Refusal):  # it has changed since
                    self.results[digest][SECRETS] = locate_secrets(read())

    def _signatures_of(self, paths: Collection[str]) -> dict[str, str]:
        return {path: signature for path, signature in self.signatures.items() if path in paths}

    def _save_results(self, name: str, in_use: set[str], others: list[str], stored: list[str]) -> None:
        """The file is in order of use, so that the spare results that go first are those idle for longest."""
        wanted, spare = in_use & self.results.keys(), [each for each in dict.fromkeys(others) if each not in in_use]
        if wanted.issubset(stored) and self._added.keys().isdisjoint([*wanted, *spare]):
            return
        used = _json(self._safe_results(sorted(wanted)))
        room, kept = max(_SPARE_BYTES, len(used)), []
        for digest in reversed(spare):
            entry = _json(self._safe_results([digest]))
            room -= len(entry)
            if room < 0:
                break
            kept.append(entry)
        members = [each[1:-1] for each in (*reversed(kept), used) if each != b"{}"]
        self._store(self._shared, name, b"{%b}" % b",".join(members))

    def _safe_results(self, digests: Iterable[str]) -> dict[str, dict[str, Any]]:
        safe = {}
        for digest in digests:
            results = self.results[digest]
            if SECRETS in results:
                # Anything parsed from a file that holds a secret could hold a piece of it.
                safe[digest] = {SECRETS: results[SECRETS]} if results[SECRETS] else results
        return safe

    def _store(self, folder: str, name: str, body: bytes) -> None:
        from memtend.store import cache_room  # a warm run saves nothing

        try:
            cache_room.save(os.path.join(folder, name), self._header(body) + b"\n" + body)
        except OSError:
            self.is_unwritable = True

    def _header(self, body: bytes) -> bytes:
        return f"{self._version} {crc32(body):08x}".encode()

    def _load(self, folder: str, name: str) -> dict[str, Any]:
        with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
            header, body = file.readline().rstrip(), file.read()
            if header == self._header(body):
                return dict(json.loads(body))
        return {}


def _json(value: Mapping[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":"), check_circular=False).encode()
