"""Aider's chat history: sessions under dated headings, in which each line that the user typed starts with ####."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from memtend.core import footer, limits
from memtend.importer.items import HISTORY, Item, Reading, Skip

START = r"(?m)^[ \t]*# aider chat started at (\d{4}-\d\d-\d\d)[ T](\d\d):(\d\d):(\d\d)"
_STATUS_LINE = r">\s*(?:$|Tokens: |\^C |Aider v|(?:Main |Weak |Editor )?[Mm]odel: |Git repo: |Repo-map: |Cost: )"
_PIECE = limits.TEXT_CHARACTERS // 2


class _ChatLine(NamedTuple):
    number: int
    text: str

    @property
    def is_users(self) -> bool:
        return self.text.startswith("####")


def read(text: str) -> Reading:
    """One item for each request with its answer. Code fences are no guide: an interrupted answer leaves one open."""
    reading: Reading = []
    for date, lines in _turns(text):
        kept = [line for line in lines if not re.match(_STATUS_LINE, line.text)]
        if not lines[0].is_users:
            kept = [line for line in kept if not line.text.startswith(">")]
        if any(line.text.strip("# \t") for line in kept):
            for piece in _pieces(kept):
                reading.append(Item(HISTORY, _spoken(piece), piece[0].number, piece[-1].number, date=date))
    return [*reading, Skip(0, "Aider's start-up and token-count lines")]


def _turns(text: str) -> Iterator[tuple[str, list[_ChatLine]]]:
    date = ""
    turn: list[_ChatLine] = []
    for number, raw in enumerate(text.split("\n"), 1):
        line = _ChatLine(number, raw)
        session = re.match(START, raw)
        if turn and (session or (line.is_users and not turn[-1].is_users)):
            yield date, turn
            turn = []
        if session:
            day, *time = session.groups()
            date = f"{day}-{''.join(time)}" if footer.is_date(day) else ""
        else:
            turn.append(line)
    if turn:
        yield date, turn


def _pieces(lines: list[_ChatLine]) -> Iterator[list[_ChatLine]]:
    """A long turn in parts, each small enough to store."""
    start = size = 0
    for position, line in enumerate(lines):
        if size > _PIECE:
            yield lines[start:position]
            start, size = position, 0
        size += len(line.text) + 1
    yield lines[start:]


def _spoken(lines: list[_ChatLine]) -> str:
    parts = []
    for is_users, group in groupby(lines, lambda line: line.is_users):
        if is_users:
            parts.append("**User:** " + "\n".join(line.text[5:] for line in group).strip())
        elif answer := "\n".join(line.text for line in group).strip():
            parts.append(answer)
    return "\n\n".join(parts)
