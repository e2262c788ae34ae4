"""Aider's chat history: sessions under dated headings, in which each line that the user typed starts with ####."""

import re
from collections.abc import Iterator
from itertools import groupby

from memtend.core import footer, limits
from memtend.importer.items import HISTORY, Item, Reading, Skip

SESSION = r"(?m)^[ \t]*# aider chat started at (\d{4}-\d\d-\d\d)[ T](\d\d):(\d\d):(\d\d)"

_STATUS_LINE = r">\s*(?:$|Tokens: |\^C |Aider v|(?:Main |Weak |Editor )?[Mm]odel: |Git repo: |Repo-map: |Cost: )"
_PIECE = limits.TEXT_CHARACTERS // 2

Line = tuple[int, str]


def read(text: str) -> Reading:
    """One item for each request with its answer. Code fences are no guide: an interrupted answer leaves one open."""
    reading: Reading = []
    for date, lines in _turns(text):
        kept = [line for line in lines if not re.match(_STATUS_LINE, line[1])]
        is_request = lines[0][1].startswith("####")
        if not is_request:
            kept = [line for line in kept if not line[1].startswith(">")]
        if any(line.strip("# \t") for _, line in kept):
            reading += [Item(HISTORY, _spoken(each), each[0][0], each[-1][0], date=date) for each in _pieces(kept)]
    return [*reading, Skip(0, "Aider's start-up and token-count lines")]


def _turns(text: str) -> Iterator[tuple[str, list[Line]]]:
    date, turn = "", list[Line]()
    for number, line in enumerate(text.split("\n"), 1):
        session = re.match(SESSION, line)
        if turn and (session or (line.startswith("####") and not turn[-1][1].startswith("####"))):
            yield date, turn
            turn = []
        if session:
            date = f"{session[1]}-{''.join(session.groups()[1:])}" if footer.is_date(session[1]) else ""
        else:
            turn.append((number, line))
    if turn:
        yield date, turn


def _pieces(lines: list[Line]) -> Iterator[list[Line]]:
    start = size = 0
    for position, (_, line) in enumerate(lines):
        if size > _PIECE:
            yield lines[start:position]
            start, size = position, 0
        size += len(line) + 1
    yield lines[start:]


def _spoken(lines: list[Line]) -> str:
    parts = []
    for is_request, group in groupby((line for _, line in lines), lambda line: line.startswith("####")):
        said = "\n".join(line[5:] if is_request else line for line in group).strip()
        parts.append(f"**User:** {said}" if is_request else said)
    return "\n\n".join(filter(None, parts))
