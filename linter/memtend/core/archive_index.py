"""archive/INDEX.md: one line for each archived fact, as a list or as a table."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from memtend.core import layout, markdown, placement
from memtend.core.text import Source, Splice, pattern

# "- some-id — summary — 2026-Q1.md", or a table row that opens with an id.
_ENTRY = pattern(
    r"^[ \t]*+(?:[-*+][ \t]++|(?P<bar>\|)[ \t]*+)[`*\[]*+(?P<id>\w++(?:[.-]\w++)*+)[`*\]]*+(?:\([^()\n]*\))?"
    r"[ \t]*+(?:[—–|:]|--?[ \t]|$).*\n?"
    # The lines that a formatter wraps an item onto.
    r"(?(bar)|(?:[ \t]++(?![-*+|][ \t])\S.*\n?)*+)",
    re.MULTILINE,
)
_TABLE_RULE = pattern(r"[ \t]*\|[ \t:]*-[-|: \t]*$", re.MULTILINE)
_FILE = pattern(r"\d{4}-Q\d\b")
_HEADER = "# Archive Index\n\n> One line for each archived fact: id, headline, reason and file.\n"
# What a column of an index table holds, by a word in its title. The first match wins.
_COLUMN_WORDS = {"reason": "reason|why|status", "file": "file|quarter|where|location", "date": r"date|archived|\bon\b"}


class IndexEntry(NamedTuple):
    """`file` is the archive file that the line names, or "". The span is its whole lines."""

    id: str
    file: str
    line: int
    start: int
    end: int
    is_row: bool

    def fits(self, path: str) -> bool:
        """Whether the line could mean this archive file. Only a quarter's name is recognised in one."""
        return not self.file or self.file.removesuffix(".md") in path or not _FILE().search(path)


class Row(NamedTuple):
    """A line to write. `headline` is escaped already, and `path` is the archive file that holds the fact."""

    id: str
    headline: str
    reason: str
    path: str
    date: str


def parse(source: Source) -> list[IndexEntry]:
    text = markdown.blanked(source.text, markdown.fences(source.text))
    entries = []
    for match in _ENTRY().finditer(text):
        is_row = bool(match["bar"])
        if is_row and _TABLE_RULE().match(text, match.end()):
            continue  # the table's header
        files = _FILE().findall(match[0])
        file = f"{files[-1]}.md" if files else ""
        entries.append(IndexEntry(match["id"], file, source.line(match.start()), *match.span(), is_row))
    return entries


def table_columns(source: Source) -> tuple[list[str], int]:
    """The header cells of the last table, in lower case, and the offset where its rows start."""
    rules = list(_TABLE_RULE().finditer(source.text))
    rule = rules[-1].start() if rules else 0
    if not rule:
        return [], 0
    header = source.text[source.line_start(rule - 1) : rule]
    cells = header.strip().strip("|").split("|")
    return [cell.strip().lower() for cell in cells], source.line_end(rule)


def reason(successors: Sequence[str] | None, is_closed: bool) -> str:
    """Why a fact is in the archive. `successors` is None unless it is superseded."""
    if successors is not None:
        return f"superseded by {', '.join(successors)}" if successors else "invalidated"
    return "closed thread" if is_closed else "faded"


def updated(source: Source, dropped: Collection[str], rows: Sequence[Row]) -> bytes:
    """The index without these ids and with these rows, in the form that it already has: bullets, or a table."""
    gone = {*dropped, *(row.id for row in rows)}
    data = source.splice(Splice(entry.start, entry.end) for entry in parse(source) if entry.id in gone)
    if not rows:
        return data
    source = Source.decode(data)
    if not source.text.strip():
        source = Source.decode(source.splice([placement.at_end(source.text, _HEADER)]))
    source = placement.without_placeholders(source)

    columns, at = table_columns(source)
    if entries := parse(source):
        at = entries[-1].end
        if not entries[-1].is_row:
            columns = []
    lines = "".join(_line(row, columns) for row in rows)
    if not at:
        return source.splice([placement.at_end(source.text, lines)])
    return source.splice([Splice(at, at, lines if source.text[at - 1] == "\n" else f"\n{lines}")])


def _line(row: Row, columns: Sequence[str]) -> str:
    cells = {"headline": row.headline, "reason": row.reason, "file": row.path.removeprefix(layout.ARCHIVE)}
    if not columns:
        return f"- {' — '.join([row.id, *cells.values()])}\n"
    cells["date"] = row.date
    values = [cells.pop(_column_kind(title), "").replace("|", "\\|") for title in columns[1:]]
    return f"| {' | '.join([row.id, *values])} |\n"


def _column_kind(title: str) -> str:
    for kind, words in _COLUMN_WORDS.items():
        if re.search(words, title):
            return kind
    return "headline"
