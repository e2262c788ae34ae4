"""Source text with spans and splices.

Readers see one line ending and no byte order mark. A splice is applied to the text as it was saved,
so every byte outside it survives.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

_BOM = "\ufeff"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


class Splice(NamedTuple):
    """Put `text` in place of `Source.text[start:end]`."""

    start: int
    end: int
    text: str = ""


class Source:
    """One decoded file. Offsets count characters of `text`; lines and columns start at 1."""

    def __init__(self, saved: str) -> None:
        self.bom = _BOM if saved.startswith(_BOM) else ""
        self._saved = saved[len(self.bom) :]
        self.text = unix_newlines(self._saved)

    @classmethod
    def decode(cls, data: bytes) -> "Source":
        """Bytes that are not UTF-8 become lone surrogates, which `splice` writes back as they were."""
        return cls(data.decode("utf-8", "surrogateescape"))

    @cached_property
    def newline(self) -> str:
        """The ending that most lines have, which new lines get too."""
        crlf = self._saved.count("\r\n")
        counts = {"\n": self._saved.count("\n") - crlf, "\r\n": crlf, "\r": self._saved.count("\r") - crlf}
        return max(counts, key=counts.__getitem__)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset) + 1

    def line_start(self, offset: int) -> int:
        return self._line_starts[self.line(offset) - 1]

    def line_end(self, offset: int) -> int:
        """Where the next line starts, or the end of the text."""
        line = self.line(offset)
        return self._line_starts[line] if line < len(self._line_starts) else len(self.text)

    def splice(self, splices: Iterable[Splice]) -> bytes:
        """The file's bytes with these edits made. Insertions at one offset keep their order."""
        # Each CRLF is one character in `text`, so offsets after it lag by one.
        shortened = [match.start() - count for count, match in enumerate(re.finditer("\r\n", self._saved))]
        parts, done = [self.bom], 0
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
            start = splice.start + bisect_left(shortened, splice.start)
            end = splice.end + bisect_left(shortened, splice.end)
            if start < done:
                raise ValueError("splices overlap")
            parts += [self._saved[done:start], splice.text.replace("\n", self.newline)]
            done = end
        return "".join([*parts, self._saved[done:]]).encode("utf-8", "surrogateescape")


def pattern(expression: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """A pattern that is compiled on first use. A run that finds its results cached needs few of them."""
    return cache(partial(re.compile, expression, flags))


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or reorder its line. Newlines and tabs stay."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROL, "\ufffd", unix_newlines(text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut between words where that loses little."""
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    if text[limit - 1] != " " and cut.rfind(" ") > limit // 2:
        cut = cut[: cut.rfind(" ")]
    return cut.rstrip(" ,;:—-(") + "…"


def first_few(names: Sequence[str]) -> str:
    """As in "a, b, c and 2 more"."""
    shown = ", ".join(names[:3])
    return f"{shown} and {len(names) - 3} more" if len(names) > 3 else shown


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
