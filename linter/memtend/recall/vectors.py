"""The vectors of facts, in the user's cache folder, keyed by content. Any fault in the file is a miss.

One file serves all of a user's memories, so that a new clone or work tree finds its vectors ready.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from zlib import crc32

import numpy as np

from memtend.core.facts import Fact
from memtend.recall import headlines
from memtend.recall.encoder import Encoder, Vector
from memtend.secrets.screening import SafeFiles
from memtend.store import files
from memtend.store.cache import cache_folder

# About as much as the model reads.
OPENING = 700
# Vectors kept beside those of the memory in hand. The oldest go first.
_SPARE = 20_000
_CHECKSUM_BYTES = 4
_WIDTH_BYTES = 4
_KEY_BYTES = 12
_STORED = "<f2"


class Vectors:
    """Without a `root`, nothing is kept on disk. `is_damaged` is also true of a file that another model filled."""

    def __init__(self, root: str | None, encoder: Encoder) -> None:
        self._location = root and os.path.join(os.path.dirname(cache_folder(root)), "vectors.bin")
        self._encoder = encoder
        self.is_damaged = False
        self._by_key = self._load()

    def missing(self, facts: Sequence[Fact]) -> list[Fact]:
        return [fact for fact in facts if _key(fact) not in self._by_key]

    def fill(self, screens: SafeFiles, facts: Sequence[Fact], characters: float) -> None:
        """Encode the facts that have no vector, in order, until this many characters have been read."""
        missing = self.missing(facts)
        for fact in missing:
            if characters <= 0:
                break
            screen = screens[fact.path]
            name, wording = screen.clean(fact.id).replace("-", " "), screen.clean(fact.text)[:OPENING]
            text = f"{name}: {headlines.plain(wording)}"
            self._by_key[_key(fact)] = self._encoder.encode(text).astype(_STORED).tobytes()
            characters -= len(text)
        if missing:
            self._save({_key(fact) for fact in screens.memory.by_id.values()})

    def cosines(self, asked: Vector, facts: Sequence[Fact]) -> dict[Fact, float]:
        """Of each fact that has a vector."""
        found = {fact: vector for fact in facts if (vector := self._by_key.get(_key(fact)))}
        matrix = np.frombuffer(b"".join(found.values()), _STORED).reshape(len(found), len(asked))
        return dict(zip(found, (matrix @ asked).tolist(), strict=True))

    def _save(self, in_use: set[bytes]) -> None:
        if not self._location:
            return
        dropped = set([key for key in self._by_key if key not in in_use][:-_SPARE])
        rows = [key + vector for key, vector in self._by_key.items() if key not in dropped]
        body = len(rows[0]).to_bytes(_WIDTH_BYTES) + b"".join(rows)
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._location), mode=0o700, exist_ok=True)
            files.replace(self._location, self._checksum(body) + body)

    def _load(self) -> dict[bytes, bytes]:
        """The file is a checksum, the width of a row, and the rows: each a key and its vector."""
        if not (self._location and os.path.isfile(self._location)):
            return {}
        with suppress(OSError), open(self._location, "rb") as file:
            checksum, body = file.read(_CHECKSUM_BYTES), file.read()
            if body and checksum == self._checksum(body):
                width = int.from_bytes(body[:_WIDTH_BYTES])
                rows = (body[at : at + width] for at in range(_WIDTH_BYTES, len(body), width))
                return {row[:_KEY_BYTES]: row[_KEY_BYTES:] for row in rows}
        self.is_damaged = True
        return {}

    def _checksum(self, body: bytes) -> bytes:
        return crc32(body, self._encoder.checksum).to_bytes(_CHECKSUM_BYTES)


def _key(fact: Fact) -> bytes:
    """Its footer and its place are no part of it, so a review or a move to the archive costs nothing."""
    return blake2b(f"{fact.id} {fact.text[:OPENING]}".encode(errors="replace"), digest_size=_KEY_BYTES).digest()
