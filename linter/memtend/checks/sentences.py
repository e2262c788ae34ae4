"""A fact's text as sentences of pieces, with what it only plans, recalls or warns against left out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.core import wording

CODE, QUOTED, WORD, MARK = "code", "quoted", "word", "mark"

_PIECE = re.compile(
    r"(?P<ticks>`{1,2})(?P<code>[^`]{1,300}+)(?P=ticks)"
    r"|(?<!\w)(?P<quote>[\"'])(?P<quoted>[^\"'`\n]{0,200}+)(?P=quote)(?!\w)"
    r"|(?P<word>\d{1,3}(?:,\d{3})++(?!\d)"
    r"|(?:[<>]=?|[~^]|--?|\.?/|[.$@])?\w(?:[\w/@+'-]|(?:[.#]|::?)(?=[\w/]))*+(?:\(\))?)"
    r"|(?P<mark>\n\s*+[-*]\s|\n\n|[^\s*])"
)
_FENCED = re.compile(r"(?ms)^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)")
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"")
ABBREVIATIONS = ("e.g", "i.e", "vs", "cf")


def _phrases(listing: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{listing})\b")


# A clause ends before one of these.
_JOINTS = {";", "—", "–", "but", "because", "so", "since", "although", "though", "whereas", "however", "until"}
# "and" ends one too if one of these follows.
_AFTER_AND = {"we", "it", "is", "are", "now", "will", "should", "must", "use", "call"}
_CHANGE = r"(?:remov|delet|renam|replac|drop|mov|retir|migrat|rais|lower|bump|chang|switch|rewrit|split|merg)"
_MODAL = r"(?:will|shall|should|would|might|may|could|must|(?:need|want|hope|have|has|due|about|is|are)s? to)"
# A clause with one of these is not about the code as it is meant to stay.
_UNSETTLED = _phrases(
    r"plan(?:s|ning)? (?:to|on|is)|planned|plan :|going to|intend\w* to|propos\w+|todo|someday|eventually"
    r"|in (?:the )?future|next (?:release|sprint|quarter|version|week|month)|considering|go(?:es|ing)? away"
    rf"|(?:(?:we|i) {_MODAL}|we'll|let's)(?: (?!not|never)\w+)? {_CHANGE}e?|will (?:\w+ )?(?:move|become|disappear)"
    rf"|{_MODAL}(?: (?!not|never)\w+)? be {_CHANGE}\w*"
    r"|used to (?:be|live|have)|previously|formerly|originally|(?:was|were|been|being) (?:removed|deleted|dropped)"
    r"|(?:is|are) (?:(?!not)\w+ )?(?:deprecated|obsolete|legacy|banned|forbidden|dead|unused|gone|temporary|being \w+)"
    r"|(?:not|never) be (?:used|called|imported)(?! \w)|(?:other|another) (?:repo|project|service|team|system)\w*"
)
# These turn away from the names that follow them.
_TURNS_AWAY = _phrases(
    r"not|never|no|nobody|nor|\w+n't|cannot|avoid\w*|instead of|rather than|unlike|without|away from|ban(?:s|ned)?"
    r"|(?:replac|supersed)e[sd](?! by| with)|removed|deleted|dropped|rejected|deprecated|legacy|old|former|renamed from"
    r"|was(?= \d)|over(?= _)|their|upstream|had(?= an?\b)|stop(?:s|ped)? \w+ing"
)
# These turn away from the names before them.
_LEAVES_BEHIND = _phrases(r"(?:replaced|superseded) (?:by|with)|renamed to")
# A negated one of these asks that the thing stays: "never bypass `check`".
_KEEPS = _phrases(
    r"(?:remov|delet|renam|chang|bypass|skip|forget|edit|touch|modif|mov|rais|lower|duplicat|cop|reimplement|overrid"
    r"|increas|decreas|reduc|alter)\w{0,4}|without|unless|except|outside|other than"
)


class Piece(NamedTuple):
    """`text` has no backticks or quotes. A piece that is turned away from keeps its place, and claims nothing."""

    kind: str
    text: str
    is_asserted: bool = True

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
            found.append([])
        else:
            found[-1].append(piece)
    return [_judged(sentence) for sentence in found if sentence]


def _pieces(prose: str) -> Iterator[Piece]:
    for match in _PIECE.finditer(prose):
        kind = next(kind for kind in (CODE, QUOTED, WORD, MARK) if match[kind] is not None)
        text = " ".join(match[kind].split()) if kind == CODE else match[kind]
        yield Piece(kind, text.removesuffix("'s").rstrip("'") if kind == WORD else text)


def _judged(sentence: list[Piece]) -> list[Piece]:
    clauses: list[list[Piece]] = [[]]
    for position, piece in enumerate(sentence):
        following = sentence[position + 1].word if position + 1 < len(sentence) else ""
        # An aside such as "(`strict` is false)" is a clause of its own.
        is_aside = piece.word == "(" and [each.word for each in sentence[position + 1 : position + 3]] == ["_", "is"]
        if piece.word in _JOINTS or is_aside or (piece.word == "and" and following in _AFTER_AND):
            clauses.append([])
        clauses[-1].append(piece)
    judged = []
    for clause in clauses:
        words = " ".join(piece.word for piece in clause)
        if _UNSETTLED.search(words):
            skipped = len(clause)
        else:
            left = _LEAVES_BEHIND.search(words)
            skipped = words.count(" ", 0, left.end()) if left else 0
        judged += [piece._replace(is_asserted=False) for piece in clause[:skipped]]
        judged += _with_negations(clause[skipped:])
    return judged


def _with_negations(clause: list[Piece]) -> Iterator[Piece]:
    """A negation lasts to the next comma, colon or bracket, or past a comma that only goes on with a list."""
    words = [piece.word for piece in clause]
    is_asserted = True
    for position, piece in enumerate(clause):
        ahead = " ".join(words[position : position + 2])
        if is_asserted:
            is_asserted = not _TURNS_AWAY.match(ahead) or "-" in piece.word or ahead == "not only"
        elif piece.word in (",", ":", ")"):
            is_asserted = not (piece.word == "," and _goes_on(clause[position + 1 : position + 2]))
        else:
            is_asserted = bool(_KEEPS.fullmatch(piece.word) or _KEEPS.fullmatch(ahead))
        yield piece._replace(is_asserted=is_asserted)


def _goes_on(following: list[Piece]) -> bool:
    return any(piece.kind != WORD or piece.word in ("or", "nor") or "_" in piece.text for piece in following)
