"""Per-file results kept between runs, in the user's cache folder. Any fault in it is a miss."""

import json
import os
from contextlib import suppress
from typing import Any
from zlib import crc32

from memtend.core.memory import Memo
from memtend.core.text import Source
from memtend.secrets.screening import SECRETS, locate_secrets
from memtend.store import files
from memtend.store.cache_folder import cache_folder, code_version, fingerprint

__all__ = ["Cache", "cache_folder", "code_version", "fingerprint"]

# Results kept for content that is no longer in the work tree, such as another branch's.
_SPARE_ENTRIES = 300


class Cache(Memo):
    """`signatures` belongs to the work tree snapshot; `notes` holds answers from git, each with its question."""

    def __init__(self, root: str) -> None:
        super().__init__()
        self._location = os.path.join(cache_folder(root), "files.json")
        self._version = code_version()
        self._added: dict[str, Source] = {}
        stored = self._load()
        self.results = stored.get("results", {})
        self.signatures: dict[str, str] = stored.get("signatures", {})
        self.notes: dict[str, Any] = stored.get("notes", {})
        self._loaded = dict(self.signatures), dict(self.notes)

    def add(self, digest: str, kind: str, value: object, source: Source) -> None:
        super().add(digest, kind, value, source)
        if kind == SECRETS or not self.results[digest].get(SECRETS):
            self._added[digest] = source

    @property
    def has_changes(self) -> bool:
        return bool(self._added) or self._loaded != (self.signatures, self.notes)

    def save(self, current: dict[str, str]) -> None:
        """`current` maps the paths in use to their digests; results for other content are kept while they are few."""
        for digest, source in self._added.items():
            if SECRETS not in self.results[digest]:
                self.results[digest][SECRETS] = locate_secrets(source)
        stored = {
            "results": self._results_to_keep(set(current.values())),
            "signatures": {path: signature for path, signature in self.signatures.items() if path in current},
            "notes": self.notes,
        }
        body = json.dumps(stored, separators=(",", ":"), check_circular=False).encode()
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._location), mode=0o700, exist_ok=True)
            files.replace(self._location, self._header(body) + b"\n" + body)

    def _results_to_keep(self, in_use: set[str]) -> dict[str, dict[str, Any]]:
        spare = [digest for digest in self.results if digest not in in_use]
        dropped = set(spare[:-_SPARE_ENTRIES])
        kept = {}
        for digest, results in self.results.items():
            if digest not in dropped:
                # Anything parsed from a file that holds a secret could hold a piece of it.
                kept[digest] = {SECRETS: results[SECRETS]} if results[SECRETS] else results
        return kept

    def _header(self, body: bytes) -> bytes:
        return f"{self._version} {crc32(body):08x}".encode()

    def _load(self) -> dict[str, Any]:
        with suppress(OSError), open(self._location, "rb") as file:
            header, body = file.readline().rstrip(), file.read()
            if header == self._header(body):
                return dict(json.loads(body))
        return {}
