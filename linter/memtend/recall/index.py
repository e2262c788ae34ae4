"""The search index: a memory cut into passages, in SQLite FTS5, in the user's cache folder. Any fault in it is a miss.

The file is never changed in place. It is brought up to date in memory and replaced whole, with a checksum at its
end, so that readers need no lock, a torn file is noticed, and an unwritable folder costs only time.
"""

import os
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from memtend.core import layout, logs, markdown
from memtend.core.errors import Refusal
from memtend.core.markdown import Span
from memtend.core.memory import Memory
from memtend.core.text import one_line
from memtend.recall.query import Attempt, aliases, searchable
from memtend.secrets.screening import SafeFile
from memtend.store import files
from memtend.store.cache import cache_folder, code_version

FACTS, LOGS, SKILLS, NOTES = KINDS = ("facts", "logs", "skills", "notes")
# Ends a passage that stops in the middle of its paragraph.
CUT = " …"
_IMPORTED = "imported"

# About the length of a typical fact, so that scores compare across kinds.
_PASSAGE = 800
# A skill opens with its name and description.
_SKILL_TITLE = 200
# A blank line, or the start of a bullet or a heading.
_BREAK = re.compile(r"\n(?:[ \t>]*+\n)++|\n(?=[-*+] |\d{1,9}[.)] |#{1,6} )")
_HEADING = re.compile(r"#{1,6} .*")
_LOG_HEADER = re.compile(r"^(?:# Session\b|\*\*Agent:\*\*|## Summary$).*", re.MULTILINE)
_LOG_HEADER_LENGTH = 300
# The lines of a skill's front matter that say nothing of its subject.
_BOOKKEEPING = r"(?m)^---$|^provenance:.*|^metadata:(?:\n[ \t].*)++"

_SCHEMA = """
create table files(id integer primary key, key text);
create table passages(id integer primary key, file integer, kind text, place integer, line integer, withheld integer);
create virtual table words using fts5(title, text, aliases, tokenize = 'porter unicode61 remove_diacritics 2');
"""
_CHECKSUM_BYTES = 4


class Passage(NamedTuple):
    """Passages of one file, kind and `place` compete for one result. `aliases` are other spellings of its words.

    A fact's `text` is its id and wording as `query.searchable` gives them.
    """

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


class IndexedFact(NamedTuple):
    """`place` is its position among the facts of the file that `key` names."""

    key: str
    place: int
    text: str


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
        """The best passage of prose at each place that an FTS5 expression matches, by BM25, in no particular order."""
        rows = self._db.execute(
            "select -bm25(words, ?), file, kind, place, line, withheld, id from words cross join passages"
            " on id = words.rowid where words match ? and kind != ? order by words.rowid",
            (title_weight, expression, FACTS),
        )
        best: dict[tuple[int, str, int], Match] = {}
        for score, file, kind, place, line, withheld, row in rows:
            rival = best.get((file, kind, place))
            if rival is None or score > rival.score:
                best[file, kind, place] = Match(score, self._keys[file], kind, place, line, withheld, row)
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

    def _update(self, keys: Collection[str], read: Callable[[str], Iterable[Passage]]) -> None:
        db = sqlite3.connect(":memory:")
        self._db.backup(db)
        self._db.close()
        self._db = db
        db.execute("pragma secure_delete = on")
        stale = [(file,) for file, key in self._keys.items() if key not in keys]
        if stale:
            db.executemany("delete from files where id = ?", stale)
            orphans = "select id from passages where file not in (select id from files)"
            db.execute(f"delete from words where rowid in ({orphans})")
            db.execute(f"delete from passages where id in ({orphans})")
        for key in sorted(set(keys) - set(self._keys.values())):
            file = db.execute("insert into files(key) values (?)", (key,)).lastrowid
            for passage in read(key):
                _insert(db, file, passage)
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
                files.replace(self._location, image + crc32(image, self._seed).to_bytes(_CHECKSUM_BYTES))

    def _load(self) -> tuple[sqlite3.Connection, dict[int, str]] | None:
        if not (self._location and os.path.isfile(self._location)):
            return None
        with suppress(OSError, sqlite3.Error), open(self._location, "rb") as file:
            status = os.fstat(file.fileno())
            checksum, left = self._seed, status.st_size - _CHECKSUM_BYTES
            while left > 0 and (block := file.read(min(left, 2**18))):
                checksum, left = crc32(block, checksum), left - len(block)
            if file.read() == checksum.to_bytes(_CHECKSUM_BYTES):
                db = sqlite3.connect(f"{_uri(self._location)}?immutable=1", uri=True)
                keys = _keys(db)
                if os.path.samestat(status, os.stat(self._location)):  # else another run has just replaced it
                    return db, keys
                db.close()
        return None


def role_of(path: str) -> str:
    """How a file is read, or "" if it is not searched. A file of facts yields notes too."""
    if layout.is_log(path):
        return LOGS
    if path.startswith(layout.IMPORTED) and path.endswith((".md", ".txt")):
        return _IMPORTED
    if path == layout.CONTINUITY or layout.is_page(path, layout.THREADS) or layout.is_page(path, layout.ARCHIVE):
        return FACTS
    if path in (layout.INSTRUCTIONS, layout.VISION):
        return NOTES
    return SKILLS if layout.is_skill(path) else ""


def passages(memory: Memory, path: str) -> Iterator[Passage]:
    """The pieces of a file that a search can return. They are redacted, and depend only on its role and content."""
    screen, role, source = SafeFile(memory, path), role_of(path), memory.source(path)
    if screen.is_garbled:
        return
    if role == FACTS:
        for place, fact in enumerate(memory.file(path).facts):
            words = searchable(f"{screen.clean(fact.id)} {screen.clean(fact.text)}")
            yield Passage(FACTS, place, fact.line, screen.is_suspect(*fact.span), "", words, "")
    kind = {FACTS: NOTES, _IMPORTED: LOGS}.get(role, role)
    prose = markdown.blanked(source.text, _not_prose(memory, path, role))
    for position, (start, end) in enumerate(_pieces(prose, join=role != FACTS)):
        body = screen.excerpt(prose, start, end) + (CUT if _goes_on(prose, end) else "")
        if any(map(str.isalnum, body)):
            # A log or a skill is about one thing, and yields one result.
            place = 0 if role in (LOGS, SKILLS) else position
            title = one_line(body)[:_SKILL_TITLE] if role == SKILLS and position == 0 else ""
            yield Passage(kind, place, source.line(start), screen.is_suspect(start, end), title, body, aliases(body))


def expression(attempt: Attempt) -> str:
    """An attempt in FTS5's language. Every term is quoted, so that no word is read as an operator."""
    quoted = [f'"{" ".join(term.words)}"{"*" if term.is_prefix else ""}' for term in attempt.terms]
    return (" AND " if attempt.needs_all else " OR ").join(quoted)


def _insert(db: sqlite3.Connection, file: int | None, passage: Passage) -> None:
    where = (file, passage.kind, passage.place, passage.line, passage.withheld)
    row = db.execute("insert into passages values (null, ?, ?, ?, ?, ?)", where).lastrowid
    words = (row, passage.title, passage.text, passage.aliases)
    db.execute("insert into words(rowid, title, text, aliases) values (?, ?, ?, ?)", words)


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


def _goes_on(prose: str, end: int) -> bool:
    return bool(prose[end : end + 2].partition("\n")[0].strip())


def _not_prose(memory: Memory, path: str, role: str) -> list[Span]:
    if role in (FACTS, NOTES):
        return [fact.span if role == FACTS else fact.footer_span for fact in memory.file(path).facts]
    if role == SKILLS:
        return [match.span() for match in re.finditer(_BOOKKEEPING, memory.source(path).text)]
    # Lists of ids say nothing to a reader. Ranking counts them as uses instead.
    text = logs.visible(memory.source(path).text)
    references = [(text.rfind("\n", 0, start) + 1, end) for start, end in logs.sections(text, logs.REFERENCES)]
    return references + [match.span() for match in _LOG_HEADER.finditer(text, 0, _LOG_HEADER_LENGTH)]


def _pieces(text: str, join: bool) -> list[Span]:
    """Paragraphs and bullets. With `join`, short ones under one heading go together; without, headings are left out."""
    pieces: list[Span] = []
    for start, end in _paragraphs(text):
        heading = _HEADING.match(text, start, end)
        if not join and heading:
            start = heading.end() + 1
        if join and pieces and not heading and end - pieces[-1][0] <= _PASSAGE:
            start = pieces.pop()[0]
        while end - start > 2 * _PASSAGE:
            gap = text.rfind(" ", start + _PASSAGE // 2, start + _PASSAGE)
            cut = gap if gap >= 0 else start + _PASSAGE
            pieces.append((start, cut))
            start = cut
        pieces.append((start, end))
    return pieces


def _paragraphs(text: str) -> Iterator[Span]:
    start = 0
    for gap in _BREAK.finditer(text + "\n\n"):
        paragraph = text[start : gap.start()]
        if words := paragraph.strip():
            start += len(paragraph) - len(paragraph.lstrip())
            yield start, start + len(words)
        start = gap.end()
