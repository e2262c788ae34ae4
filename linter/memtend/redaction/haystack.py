"""Text prepared for cheap searches, so that a pattern is compiled and run only where a keyword hits."""

import re
from collections.abc import Iterator
from functools import cache

Found = tuple[int, int, str]  # start, end, kind

REACH = 300  # how far context is read around a hit; a bound keeps one huge line linear


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


class Haystack:
    """`folded` is `text` as lower-case ASCII, one byte a character, so the two share their offsets."""

    __slots__ = ("folded", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = text.encode("ascii", "replace").lower()

    def hits(self, word: bytes) -> Iterator[int]:
        """Where a lower-case word occurs, in any case."""
        find = self.folded.find
        at = find(word)
        while at >= 0:
            yield at
            at = find(word, at + len(word))

    def runs(self, mask: bytes, length: int) -> Iterator[tuple[int, int]]:
        """Spans of at least `length` characters, all of which `mask` keeps."""
        find = (self.folded.translate(mask) + b" ").find
        needle = b"x" * length
        start = find(needle)
        while start >= 0:
            end = find(b" ", start + length)
            yield start, end
            start = find(needle, end)

    def before(self, at: int, reach: int = REACH) -> str:
        """The line up to `at`."""
        return self.text[max(0, at - reach) : at].rpartition("\n")[2]

    def after(self, at: int, reach: int = REACH) -> str:
        """The line from `at`, without its ending."""
        return self.text[at : at + reach].partition("\n")[0].rstrip("\r")


def mask_of(characters: str) -> bytes:
    """A table for `Haystack.runs` that keeps these characters."""
    table = bytearray(b" " * 256)
    for byte in characters.encode():
        table[byte] = ord("x")
    return bytes(table)
