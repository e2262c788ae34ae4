"""archive/INDEX.md: one line for each archived fact, as a list or as a table."""

import re
from typing import NamedTuple

from memtend.core import markdown
from memtend.core.text import Source, pattern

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
