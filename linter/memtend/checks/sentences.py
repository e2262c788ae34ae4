"""A fact's text as sentences of pieces, with what it only plans, recalls or warns against left out."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memtend.checks import stance
from memtend.core import wording

CODE, QUOTED, WORD, MARK = "code", "quoted", "word", "mark"

_PIECE = re.compile(
    r"(?P<ticks>`{1,2})(?P<code>[^`]{1,300}+)(?P=ticks)"
    r"|(?<!\w)(?P<quote>[\"'])(?P<quoted>[^\"'`\n]{0,200}+)(?P=quote)(?!\w)"
    r"|(?P<word>\d{1,3}(?:,\d{3})++(?!\d)"
    r"|(?:[<>]=?|[~^]|--?|\.{0,2}/|[.$@])?\w(?:[\w/@+'-]|(?:[.#]|::?)(?=[\w/]))*+(?:\(\))?)"
    r"|(?<=`)'s\b|(?P<mark>\n\s*+[-*]\s|\n\n|[^\s*])"
)
_IDENTIFIER = re.compile(r"_|[a-z]{2}[A-Z]|\(\)$")
_SWITCHED_OFF = re.compile(r"(?i)[:=] ?(?:false|off|0|null|none)$")
_FENCED = re.compile(r"(?ms)^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)")
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"")
ABBREVIATIONS = ("e.g", "i.e", "vs", "cf")


class Piece(NamedTuple):
    """`text` has no backticks or quotes. A piece that is turned away from keeps its place, and claims nothing."""

    kind: str
    text: str
    is_asserted: bool = True
    is_possessive: bool = False

    @property
    def word(self) -> str:
        """For matching prose, in which code and quotations are all alike."""
        return self.text.lower() if self.kind in (WORD, MARK) else "_"


def sentences(text: str) -> list[list[Piece]]:
    prose = _FENCED.sub("\n\n", wording.without_comments(text)).translate(_TYPOGRAPHY)
    found: list[list[Piece]] = [[]]
    for piece in _pieces(prose):
        is_abbreviation = bool(found[-1]) and found[-1][-1].word in ABBREVIATIONS
        if piece.kind == MARK and piece.text[0] in ".!?。\n" and not is_abbreviation:
            found[-1] += [piece] * (piece.text == "?")
            found.append([])
        else:
            found[-1].append(piece)
    return [_judged(sentence) for sentence in found if sentence]


def _pieces(prose: str) -> Iterator[Piece]:
    for match in _PIECE.finditer(prose):
        kind = next((kind for kind in (CODE, QUOTED, WORD, MARK) if match[kind] is not None), "")
        if not kind:  # the ending of "`Client`'s"
            continue
        text = " ".join(match[kind].split()) if kind == CODE else match[kind]
        is_possessive = kind == WORD and text.endswith("'s")
        yield Piece(kind, text.removesuffix("'s").rstrip("'") if kind == WORD else text, is_possessive=is_possessive)


def _judged(sentence: list[Piece]) -> list[Piece]:
    words = ["_" if _IDENTIFIER.search(piece.text) else piece.word for piece in sentence]
    for position, (bracket, piece) in enumerate(pairwise(sentence)):
        # In "no semicolons (`semi: false`)" the setting is what says no.
        if bracket.word == "(" and _SWITCHED_OFF.search(piece.text):
            words[position] = ";"
    verdicts = stance.asserted(words)
    return [piece._replace(is_asserted=verdict) for piece, verdict in zip(sentence, verdicts, strict=True)]
