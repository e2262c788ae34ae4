"""Whether some words state a value that the code has: "30 seconds" states `30`, `30_000` and `30 * time.Second`."""

import math
import re
from collections.abc import Iterator, Sequence

from memtend.checks import values
from memtend.checks.sentences import MARK, WORD, Piece
from memtend.core.statements import STOP_WORDS
from memtend.core.text import pattern

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_WORDS = {word: str(number) for number, word in enumerate(_NUMBERS.split())} | {
    "a": "1",
    "an": "1",
    "once": "1",
    "twice": "2",
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "fifty": "50",
    "sixty": "60",
    "hundred": "100",
}
_SWITCHES = {"on": "true", "enabled": "true", "off": "false", "disabled": "false"}
_BEFORE_SWITCH = pattern(r"|is|are|be|to|stays?|remains?|turned|switched|left|kept|always|now|[(:=]")
# What code may have multiplied an amount by: times go to minutes, seconds or milliseconds, and sizes to bytes.
_UNITS = {
    r"ms|millis\w*": (0.001,),
    r"s|secs?|seconds?": (1000,),
    r"m|mins?|minutes?": (60, 60_000),
    r"h|hrs?|hours?": (60, 3600, 3_600_000),
    r"d|days?": (24, 86_400, 86_400_000),
    r"w|weeks?": (7, 168, 604_800, 604_800_000),
    r"k|ki?b|kilobytes?|thousand|k(?:bit|bit/s|bps|hz)": (1000, 2**10),
    r"mi?b|megabytes?|million": (10**6, 2**20, 2**10),
    r"gi?b|gigabytes?": (10**9, 2**30, 2**10),
    r"%|percent": (0.01,),
}
_AMOUNT = pattern(r"(-?\d[\d,_]{0,30}(?:\.\d{1,20})?)[ -]?([A-Za-z%]*)")


def states(pieces: Sequence[Piece], value: str) -> bool:
    """A call or a list is stated when every literal in it is, but for the name of an environment variable."""
    said = set(_readings(pieces))
    if _is_among(values.canonical(value), said):
        return True
    literals = values.literals(value)
    if not literals and re.fullmatch(r"[\[({][\w\s,.:-]+[\])}]", value):  # a list of bare words
        literals = re.findall(r"(?<![\w-])[\w-]++(?![.:])", value)
    if re.search(r"(?i)env|property", value):
        literals = literals[-1:]
    return bool(literals) and all(_is_among(literal, said) for literal in literals)


def _is_among(value: str, said: set[str]) -> bool:
    if value in said or value.lower() in said:
        return True
    # A config file may give the unit too, as in "30s".
    amount = _AMOUNT().fullmatch(value)
    wanted = values.number(amount[1]) if amount else None
    if wanted is None or ("." not in value and amount and not amount[2]):
        return False
    return any(math.isclose(wanted, number) for number in map(values.number, said) if number is not None)


def _readings(pieces: Sequence[Piece]) -> Iterator[str]:
    words = ["", *(piece.word for piece in pieces), ""]
    for position, piece in enumerate(pieces):
        previous, following = words[position], words[position + 2]
        if piece.kind == MARK:
            continue
        if piece.word in _SWITCHES and (len(piece.word) > 3 or _BEFORE_SWITCH().fullmatch(previous)):
            yield _SWITCHES[piece.word]
        if piece.kind != WORD or piece.word not in STOP_WORDS:
            yield from (piece.text, values.canonical(piece.text))
        if piece.kind == WORD and piece.word not in STOP_WORDS:
            yield piece.word
        is_article = piece.word in ("a", "an") and following not in ("second", "minute", "hour", "day", "week")
        if not is_article and (amount := _AMOUNT().fullmatch(_WORDS.get(piece.word, piece.text))):
            yield from _amounts(amount[1].replace(",", ""), (amount[2] or following).lower())


def _amounts(digits: str, unit: str) -> Iterator[str]:
    plain = values.canonical(digits)
    yield plain
    number = values.number(plain)
    for spellings, factors in _UNITS.items():
        if number is not None and re.fullmatch(spellings, unit):
            yield from (values.canonical(f"{number * factor:f}".rstrip("0").rstrip(".")) for factor in factors)
