"""Text prepared for the finders: cheap searches, so that a pattern is compiled and run only where a keyword hits."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

REACH = 300  # how far context is read around a hit; a bound keeps one huge line linear

# `re` skips quickly to a literal first letter, so each pass starts at a rare one that several keywords share.
_KEYWORD_PASSES = (
    rb"k(?:ey|en(?<=token)|ie(?<=cookie))",
    rb"cre(?:t(?<=secret)|d)",
    rb"p(?:ass|w|at(?<=_pat)\b)",
    rb"auth",
)
_KEYWORD_MARKS = (b"key", b"ken", b"kie", b"cre", b"pass", b"pw", b"_pat", b"auth")
_SHORT = 2000
_KEYWORDS = {b"key": "key", b"ken": "token", b"kie": "cookie", b"cret": "secret", b"cred": "cred"}


_CLOSERS = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_LONGEST_QUOTED = 8192


class Found(NamedTuple):
    """What a finder reports: a span in characters, and what stands there."""

    start: int
    end: int
    kind: str


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def compiled_bytes(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern)


def _shapes() -> bytes:
    table = bytearray(b" " * 256)
    table[ord("a") : ord("z") + 1] = b"a" * 26
    table[ord("A") : ord("Z") + 1] = b"D" * 26
    table[ord("0") : ord("9") + 1] = b"D" * 10
    table[ord("_")] = table[ord("-")] = table[ord("+")] = ord("s")
    return bytes(table)


_SHAPES = _shapes()


class IndexedText:
    """A text and two views of it that have one byte a character, and so share its offsets.

    `folded` is lower-case ASCII. In `shape`, a small letter is `a`, a capital or digit `D`, any of `_-+` is `s` and
    all else a space. `keywords` says where each of key, token, cookie, secret, cred, pass, pw, pat and auth ends.
    """

    __slots__ = ("folded", "keywords", "shape", "text")

    def __init__(self, text: str) -> None:
        if text.startswith("\ufeff"):
            text = "\n" + text[1:]  # the first line starts after a byte-order mark
        narrow = text.encode("ascii", "replace")
        self.text = text
        self.folded = narrow.lower()
        self.shape = narrow.translate(_SHAPES)
        self.keywords: dict[str, list[int]] = {}
        if not self.may_hold(*_KEYWORD_MARKS):
            return
        for pattern in _KEYWORD_PASSES:
            for match in compiled_bytes(pattern).finditer(self.folded):
                self.keywords.setdefault(_KEYWORDS.get(match[0]) or match[0].decode(), []).append(match.end())

    def may_hold(self, *marks: bytes) -> bool:
        """False if a short text has none of these. There, compiling a pattern costs far more than looking."""
        return len(self.folded) > _SHORT or any(mark in self.folded for mark in marks)

    def ends(self, keyword: str, rest: bytes = b"") -> list[int]:
        """Where a keyword ends, or where `rest` does when it follows one."""
        ends = self.keywords.get(keyword, [])
        return [end + len(rest) for end in ends if self.folded.startswith(rest, end)] if rest and ends else ends

    def hits(self, word: bytes) -> Iterator[int]:
        """Where a lower-case word starts, in any case. Each call reads the whole text."""
        find = self.folded.find
        at = find(word)
        while at >= 0:
            yield at
            at = find(word, at + len(word))

    def before(self, at: int, reach: int = REACH) -> str:
        """The line up to `at`."""
        return self.text[max(0, at - reach) : at].rpartition("\n")[2]

    def after(self, at: int, reach: int = REACH) -> str:
        """The line from `at`, without its ending."""
        return self.text[at : at + reach].partition("\n")[0].rstrip("\r")


def read_value(text: str, at: int, stops: str = "") -> tuple[int, int, bool]:
    """The start and end of the value at `at`, inside any quotes, and whether it is quoted."""
    escape = "\\" if text.startswith(('\\"', "\\'"), at) else ""  # a string inside a JSON string
    quote = text[at + len(escape) : at + len(escape) + 1]
    if quote in _CLOSERS:
        start = at + len(escape) + 1
        closer = escape + _CLOSERS[quote]
        end = text.find(closer, start, start + _LONGEST_QUOTED)
        while end > start and not escape and text[end - 1] == "\\" and text[end - 2] != "\\":
            end = text.find(closer, end + 1, start + _LONGEST_QUOTED)
        if end >= 0 and text.find("\n", start, end) < 0:
            return start, end, True
        at = start
    match = compiled(rf"[^\s\"'`\\—–“”’，。、{stops}]*").match(text, at)
    return at, at + len(_without_punctuation(match[0] if match else "")), False


def _without_punctuation(value: str) -> str:
    """Drop what belongs to the sentence or the brackets around a bare value."""
    for _ in range(8):
        last = value[-1:]
        if value.endswith("**") and not value.endswith("***"):
            value = value[:-2]
        elif (last and last in ".,;:" and not value.endswith("...")) or _OPENERS.get(last, "") not in value:
            value = value[:-1]
    return value
