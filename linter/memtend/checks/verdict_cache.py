"""Verdicts kept between runs, in a file of their own so that a hook can read them without loading the memory."""

import json
import os
from contextlib import suppress
from typing import Any

from memtend.checks.code import Code
from memtend.store import files
from memtend.store.cache import cache_folder, code_version, fingerprint

_MOST_FILES = 20_000


class VerdictCache:
    """For each path: its stamp, the digest of its text, and answers that last while that text does."""

    def __init__(self, code: Code, is_kept: bool) -> None:
        self._code = code
        self._location = os.path.join(cache_folder(code.root), "checks.json") if is_kept else ""
        self._version = code_version() if is_kept else ""
        self._old = self._load()
        self._new: dict[str, Any] = {}

    def answers(self, path: str) -> dict[str, Any]:
        """What is known of a file as it is now. The caller adds to it."""
        if path not in self._new:
            stamp = self._code.stamp(path)
            old_stamp, digest, known = self._old.get(path, ("", "", {}))
            if not stamp or stamp != old_stamp:
                text = self._code.text(path)
                current = str(self._code.exists(path)) if text is None else fingerprint(text)
                digest, known = current, known if current == digest else {}
            self._new[path] = [stamp, digest, dict(known)]
        found: dict[str, Any] = self._new[path][2]
        return found

    def save(self) -> None:
        if self._location and any(self._old.get(path) != entry for path, entry in self._new.items()):
            body = json.dumps(self._old | self._new if len(self._old) < _MOST_FILES else self._new)
            with suppress(OSError):
                os.makedirs(os.path.dirname(self._location), mode=0o700, exist_ok=True)
                files.replace(self._location, f"{self._header(body)}\n{body}".encode())

    def _header(self, body: str) -> str:
        return f"{self._version} {fingerprint(body)}"

    def _load(self) -> dict[str, Any]:
        with suppress(OSError), open(self._location, encoding="ascii", errors="replace") as file:
            header, body = file.readline().rstrip(), file.read()
            if header == self._header(body):
                return dict(json.loads(body))
        return {}
