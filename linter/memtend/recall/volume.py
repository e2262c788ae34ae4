"""One file of the search index: passages in SQLite FTS5, in the user's cache folder. Any fault in it is a miss.

The file is never changed in place. It is brought up to date in memory and replaced whole, with a checksum at its
end, so that readers need no lock, a torn file is noticed, and an unwritable folder costs only time.
"""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from memtend.core.errors import Refusal
from memtend.core.markdown import Span
from memtend.recall.passages import FACTS, Passage
from memtend.store import cache_room

_SCHEMA = """
create table files(id integer primary key, key text);
create table passages(
    id integer primary key, file integer, kind text, place integer, line integer, start integer, stop integer
);
create virtual table words using fts5(title, text, aliases, tokenize = 'porter unicode61 remove_diacritics 2');
"""
_CHECKSUM_BYTES = 4


class Match(NamedTuple):
    """`key` names the file as the caller did. `score` was reckoned among the passages of its `volume`."""

    score: float
    key: str
    kind: str
    place: int
    line: int
    span: Span
    volume: "Volume"
    row: int


class IndexedFact(NamedTuple):
    """`place` is its position among the facts of the file that `key` names."""

    key: str
    place: int
    text: str


class Volume:
    """Holds the passages of exactly the files in `keys`, once it is updated. A key must change when its passages do.

    It starts from the first sound file among its `locations`, and is saved to all of them. Close it after use.
    """

    def __init__(self, locations: Sequence[str], version: str, keys: Collection[str]) -> None:
        self.keys = keys
        self._locations = locations
        self._seed = crc32(f"{version} {sqlite3.sqlite_version}".encode())
        self.open()

    def open(self) -> None:
        self._db, self._keys = next(filter(None, map(self._load, self._locations)), None) or _empty()

    def close(self) -> None:
        self._db.close()

    @property
    def is_current(self) -> bool:
        return set(self._keys.values()) == set(self.keys)

    @property
    def missing(self) -> list[str]:
        return sorted(set(self.keys) - set(self._keys.values()))

    def search(self, expression: str, title_weight: float) -> list[Match]:
        """The best passage of prose at each place that an FTS5 expression matches, by BM25, in no particular order."""
        rows = self._db.execute(
            "select -bm25(words, ?), file, kind, place, line, start, stop, id from words cross join passages"
            " on id = words.rowid where words match ? and kind != ? order by words.rowid",
            (title_weight, expression, FACTS),
        )
        best: dict[tuple[int, str, int], Match] = {}
        for score, file, kind, place, line, start, end, row in rows:
            rival = best.get((file, kind, place))
            if rival is None or score > rival.score:
                best[file, kind, place] = Match(score, self._keys[file], kind, place, line, (start, end), self, row)
        return list(best.values())

    def facts(self) -> Iterator[IndexedFact]:
        """Every fact, for `ranking` to score."""
        rows = self._db.execute(
            "select file, place, text from passages cross join words on words.rowid = id where kind = ?", (FACTS,)
        )
        for file, place, text in rows:
            yield IndexedFact(self._keys[file], place, text)

    def sizes(self) -> tuple[int, int]:
        """The number of facts, and of all passages."""
        facts, everything = self._db.execute("select total(kind = ?), count() from passages", (FACTS,)).fetchone()
        return int(facts), everything

    def text(self, match: Match) -> str:
        return str(self._db.execute("select text from words where rowid = ?", (match.row,)).fetchone()[0])

    def update(self, read: Callable[[str], Iterable[Passage]]) -> None:
        """`read` is called for each key that is `missing`."""
        db = sqlite3.connect(":memory:")
        self._db.backup(db)
        self._db.close()
        self._db = db
        db.execute("pragma secure_delete = on")
        wanted = set(self.keys)
        stale = [(file,) for file, key in self._keys.items() if key not in wanted]
        if stale:
            db.executemany("delete from files where id = ?", stale)
            orphans = "select id from passages where file not in (select id from files)"
            db.execute(f"delete from words where rowid in ({orphans})")
            db.execute(f"delete from passages where id in ({orphans})")
        for key in self.missing:
            _insert(db, key, read(key))
        if stale or not self._keys:
            # FTS5 only marks words as deleted. Merging drops them, so that text taken out of memory leaves the cache.
            db.execute("insert into words(words) values ('optimize')")
        db.commit()
        self._keys = _keys(db)
        self._save()

    def _save(self) -> None:
        """Once it is on disk it is read from there, which frees its memory for the next volume."""
        if not (self._locations and hasattr(self._db, "serialize")):  # SQLite has it from 3.36
            return
        image = self._db.serialize()
        checksum = crc32(image, self._seed).to_bytes(_CHECKSUM_BYTES)
        for location in self._locations:
            with suppress(OSError):
                cache_room.save(location, [image, checksum])
        if saved := self._load(self._locations[0]):
            db, keys = saved
            if keys == self._keys:  # else another run has just replaced it
                db, self._db = self._db, db
            db.close()

    def _load(self, location: str) -> tuple[sqlite3.Connection, dict[int, str]] | None:
        if not os.path.isfile(location):
            return None
        with suppress(OSError, sqlite3.Error), open(location, "rb") as file:
            status = os.fstat(file.fileno())
            checksum, left = self._seed, status.st_size - _CHECKSUM_BYTES
            while left > 0 and (block := file.read(min(left, 2**18))):
                checksum, left = crc32(block, checksum), left - len(block)
            if file.read() == checksum.to_bytes(_CHECKSUM_BYTES):
                db = sqlite3.connect(f"{_uri(location)}?immutable=1", uri=True)
                keys = _keys(db)
                if os.path.samestat(status, os.stat(location)):  # else another run has just replaced it
                    return db, keys
                db.close()
        return None


def _insert(db: sqlite3.Connection, key: str, passages: Iterable[Passage]) -> None:
    file = db.execute("insert into files(key) values (?)", (key,)).lastrowid
    (last,) = db.execute("select ifnull(max(id), 0) from passages").fetchone()
    places, words = [], []
    for row, each in enumerate(passages, last + 1):
        places.append((row, file, each.kind, each.place, each.line, each.start, each.end))
        words.append((row, each.title, each.text, each.aliases))
    db.executemany("insert into passages values (?, ?, ?, ?, ?, ?, ?)", places)
    db.executemany("insert into words(rowid, title, text, aliases) values (?, ?, ?, ?)", words)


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
