"""The full-text index: SQLite FTS5, in the user's cache folder. Any fault in it is a miss.

The file is never changed in place. It is brought up to date in memory and replaced whole, with a checksum at its
end, so that readers need no lock, a torn file is noticed, and an unwritable folder costs only time.
"""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

from memtend.core.errors import Refusal
from memtend.store import files
from memtend.store.cache import cache_folder, code_version

_SCHEMA = """
create table files(id integer primary key, key text);
create table passages(id integer primary key, file integer, kind text, place integer, line integer, withheld integer);
create virtual table words using fts5(title, text, aliases, tokenize = 'porter unicode61 remove_diacritics 2');
"""
_SEAL_BYTES = 4


class Passage(NamedTuple):
    """Passages of one file, kind and `place` compete for one result. `aliases` are other spellings of its words."""

    kind: str
    place: int
    line: int
    withheld: bool
    title: str
    text: str
    aliases: str


class Match(NamedTuple):
    """`key` names the file as the caller did; `row` is for `SearchIndex.text`."""

    score: float
    key: str
    kind: str
    place: int
    line: int
    withheld: bool
    row: int


class SearchIndex:
    """Holds the passages of exactly the files in `keys`. A key must change when its file's passages do.

    Without a `root`, nothing is kept on disk. Close it after use.
    """

    def __init__(self, root: str | None, keys: Collection[str], read: Callable[[str], Iterable[Passage]]) -> None:
        self._location = root and os.path.join(cache_folder(root), "search.db")
        self._seed = crc32(f"{code_version()} {sqlite3.sqlite_version}".encode())
        self._db, self._keys = self._load() or _empty()
        if set(self._keys.values()) != set(keys):
            self._update(keys, read)
            self._save()

    def close(self) -> None:
        self._db.close()

    def search(self, expression: str, title_weight: float) -> list[Match]:
        """The best passage of each place that an FTS5 expression matches, by BM25, in no particular order."""
        rows = self._db.execute(
            "select -bm25(words, ?), file, kind, place, line, withheld, id"
            " from words cross join passages on id = words.rowid where words match ? order by words.rowid",
            (title_weight, expression),
        )
        best: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        for row in rows:
            if row[0] > best.setdefault(place := row[1:4], row)[0]:
                best[place] = row
        return [Match(row[0], self._keys[row[1]], *row[2:]) for row in best.values()]

    def text(self, match: Match) -> str:
        return str(self._db.execute("select text from words where rowid = ?", (match.row,)).fetchone()[0])

    def _update(self, keys: Collection[str], read: Callable[[str], Iterable[Passage]]) -> None:
        db = sqlite3.connect(":memory:")
        self._db.backup(db)
        self._db.close()
        self._db = db
        db.execute("pragma secure_delete = on")
        if stale := [(file,) for file, key in self._keys.items() if key not in keys]:
            db.executemany("delete from files where id = ?", stale)
            orphans = "select id from passages where file not in (select id from files)"
            db.execute(f"delete from words where rowid in ({orphans})")
            db.execute(f"delete from passages where id in ({orphans})")
        for key in sorted(set(keys) - set(self._keys.values())):
            file = db.execute("insert into files(key) values (?)", (key,)).lastrowid
            for passage in read(key):
                row = db.execute("insert into passages values (null, ?, ?, ?, ?, ?)", (file, *passage[:4])).lastrowid
                db.execute("insert into words(rowid, title, text, aliases) values (?, ?, ?, ?)", (row, *passage[4:]))
        if stale or not self._keys:
            # FTS5 only marks words as deleted. Merging drops them, so that text taken out of memory leaves the cache.
            db.execute("insert into words(words) values ('optimize')")
        db.commit()
        self._keys = _keys(db)

    def _save(self) -> None:
        if self._location and hasattr(self._db, "serialize"):  # SQLite has it from 3.36
            with suppress(OSError):
                os.makedirs(os.path.dirname(self._location), mode=0o700, exist_ok=True)
                image = self._db.serialize()
                files.replace(self._location, image + crc32(image, self._seed).to_bytes(_SEAL_BYTES))

    def _load(self) -> tuple[sqlite3.Connection, dict[int, str]] | None:
        if not (self._location and os.path.isfile(self._location)):
            return None
        with suppress(OSError, sqlite3.Error), open(self._location, "rb") as file:
            status = os.fstat(file.fileno())
            checksum, left = self._seed, status.st_size - _SEAL_BYTES
            while left > 0 and (block := file.read(min(left, 2**18))):
                checksum, left = crc32(block, checksum), left - len(block)
            if file.read() == checksum.to_bytes(_SEAL_BYTES):
                db = sqlite3.connect(f"{_uri(self._location)}?immutable=1", uri=True)
                keys = _keys(db)
                if os.path.samestat(status, os.stat(self._location)):  # else another run has just replaced it
                    return db, keys
                db.close()
        return None


def _empty() -> tuple[sqlite3.Connection, dict[int, str]]:
    db = sqlite3.connect(":memory:")
    try:
        db.executescript(_SCHEMA)
    except sqlite3.OperationalError:
        message = f"search needs FTS5, which this Python's SQLite ({sqlite3.sqlite_version}) does not have"
        raise Refusal(message, "use a Python whose SQLite is 3.27 or later and built with FTS5") from None
    return db, {}


def _keys(db: sqlite3.Connection) -> dict[int, str]:
    return dict(db.execute("select id, key from files"))


def _uri(location: str) -> str:
    path = os.path.abspath(location).replace(os.sep, "/").lstrip("/")
    return "file:///" + "".join(f"%{byte:02x}" for byte in os.fsencode(path))
