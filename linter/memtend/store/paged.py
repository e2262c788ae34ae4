"""A JSON object on disk, split into pages by key, so that a look-up decodes one page however large the whole is.

The first line holds a stamp and where each page ends. Each page is a line that opens with its own checksum.
"""

import json
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, BinaryIO
from zlib import crc32

_KEYS_IN_A_PAGE = 32
_CHECKSUM_DIGITS = 8


class Damaged(Exception):
    """The file is not what was written, or was written under another stamp."""


def encoded(values: Mapping[str, Any], stamp: str) -> bytes:
    pages: list[dict[str, Any]] = [{} for _ in range(len(values) // _KEYS_IN_A_PAGE + 1)]
    for key, value in values.items():
        pages[_page_number(key, len(pages))][key] = value
    lines = [_line(page) for page in pages]
    return b"".join([_line([stamp, list(accumulate(map(len, lines), initial=0))]), *lines])


class Paged(Mapping[str, Any]):
    """Reads from an open file. Any look-up may raise `Damaged`."""

    def __init__(self, file: BinaryIO, stamp: str) -> None:
        self._file = file
        head = file.readline()
        self._start = len(head)
        found, self._ends = _value(head)
        if found != stamp:
            raise Damaged
        self._pages: dict[int, dict[str, Any]] = {}

    def __getitem__(self, key: str) -> Any:
        return self._page(_page_number(key, len(self._ends) - 1))[key]

    def __iter__(self) -> Iterator[str]:
        for number in range(len(self._ends) - 1):
            yield from self._page(number)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _page(self, number: int) -> dict[str, Any]:
        if number not in self._pages:
            self._file.seek(self._start + self._ends[number])
            self._pages[number] = _value(self._file.read(self._ends[number + 1] - self._ends[number]))
        return self._pages[number]


def _page_number(key: str, pages: int) -> int:
    return crc32(key.encode(errors="replace")) % pages


def _line(value: object) -> bytes:
    data = json.dumps(value, separators=(",", ":")).encode() + b"\n"
    return b"%08x" % crc32(data) + data


def _value(line: bytes) -> Any:
    checksum, data = line[:_CHECKSUM_DIGITS], line[_CHECKSUM_DIGITS:]
    if not data or checksum != b"%08x" % crc32(data):
        raise Damaged
    return json.loads(data)
