"""archive/INDEX.md: one line for each archived fact, as a list or as a table."""

import re
from typing import NamedTuple

from memtend.core import markdown
from memtend.core.text import Source, pattern

_ENTRY = pattern(
    r"^[ \t]*+(?:[-*+][ \t]++|(\|)[ \t]*+)[`*\[]*+(\w++(?:[.-]\w++)*+)[`*\]]*+(?:\([^()\n]*\))?"
    r"[ \t]*+(?:[—–|:]|--?[ \t]|$).*\n?"
    # The lines that a formatter wraps an item onto.
    r"(?(1)|(?:[ \t]++(?![-*+|][ \t])\S.*\n?)*+)",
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
        if not (match[1] and _TABLE_RULE().match(text, match.end())):
            files = _FILE().findall(match[0])
            file = f"{files[-1]}.md" if files else ""
            entries.append(IndexEntry(match[2], file, source.line(match.start()), *match.span(), bool(match[1])))
    return entries


def table_columns(source: Source) -> tuple[list[str], int]:
    """The header cells of the last table, in lower case, and the offset where its rows start."""
    rules = list(_TABLE_RULE().finditer(source.text))
    if not rules or not rules[-1].start():
        return [], 0
    header = source.text[source.line_start(rules[-1].start() - 1) : rules[-1].start()]
    return [cell.strip().lower() for cell in header.strip().strip("|").split("|")], source.line_end(rules[-1].start())
