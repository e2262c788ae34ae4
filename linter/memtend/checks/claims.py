"""What a fact's text may be claiming. These are guesses: `recording` keeps those that the code bears out."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memtend.checks import versions
from memtend.checks.sentences import ABBREVIATIONS, CODE, MARK, QUOTED, WORD, Piece, sentences
from memtend.core.statements import STOP_WORDS
from memtend.core.text import pattern

_MOST_MENTIONS = 60
# How many pieces from a name its value may stand.
_REACH = 14

_NAME = r"(?:--)?[^\W\d][\w-]*(?:(?:\.|::|#|->|\\)\$?[^\W\d][\w-]*)*"
_KEYWORDS = r"(?:(?:export|const|let|var|val|static|final|pub|async|def|class|fn|func|function|new|\#define) )*"
_CODE_NAME = pattern(rf"{_KEYWORDS}(?:[@$:.#\\]|<(?=[A-Z])|\$\{{)?({_NAME})[?!]?(?:<.*>| ?/?>|\}})?(\(.*\))?;?")
_CODE_ASSIGNMENT = pattern(
    rf"{_KEYWORDS}(?:\w+ )?[\"']?\$?({_NAME}|@?[\w/.-]+)[\"']?"
    r"(?:: ?[\w&\[\]]+(?= =))? ?(?::=|=>|==?|:(?!:)) ?(.+?)[;,]?"
)
_GO_RECEIVER = pattern(r"\(\*?(\w+)\)(?=\.)")
_ELEMENT = pattern(r"<([\w.-]+)>([^<>]+)</\1>")
_TASK = pattern(r"(make|npm run|(?:pnpm|yarn|bun)(?: run)?|npm(?= test| start)) ([a-z][\w:-]*)(?: .*)?")
_PATH = pattern(r"(?:\./)?([\w.@+\[(-][\w.@+/ \[\]()-]*?)(?::\d+(?:[-:]\d+)?|#L\d[\w-]*|(?:::?|#)([^\W\d][\w.:]*))?")
# `retry_count`, `retryCount`, `RetryCount`, `HTTPServer` or `--retry`: no word of prose looks like that.
_SHAPED = pattern(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|^--\w")
_LINKS = {"is", "are", "=", ":", "of", "to", "at", "equals", "be", "stays", "remains", "defaults", "default", "set"}
_FILLERS = {"now", "currently", "still", "always", "exactly", "must", "should", "capped", "pinned", "fixed", "limited"}
_BEFORE_VERSION = _LINKS | _FILLERS | {"version", "on", "(", ">", "least", "locked", "held"}
# After one of these, `name=value` is something to type, and need not be what the code has.
_INSTRUCTIONS = {"pass", "passing", "set", "setting", "use", "with", "export", "add", "run"}
# After one of these, a name is a value or a place, and the sentence is still about the name before it.
_NOT_A_SUBJECT = {"=", "is", "to", "at", "of", "in", "for", "on"}
_RELIES_ON = {"use", "uses", "using", "with", "by", "on", "via", "through"}
_UNIT_ENDINGS = {
    "ms": ["ms"],
    "seconds": ["seconds", "secs", "ms"],
    "s": ["seconds", "secs", "ms"],
    "mb": ["mb", "bytes"],
}
_HISTORY = {"in", "since", "before", "after", "until"}
_REQUIREMENT = pattern(r"(@?[\w./-]+?)(?:[@: ]|[=>~]=)(.+)")
_BOUND = pattern(
    r"(?:^|\b(?:is|are|be|stays?|remains?|kept) )(?:at (?:least|most)|above|below|under|over|between|about|around"
    r"|(?:more|less|greater|fewer) than|[<>](?: =)?) |\d \w* ?or (?:more|less|higher|lower|above|below|later|newer)\b"
)


class Mention(NamedTuple):
    """A name. `near` is the pieces that may state its value, and `linked` the one that plainly does.

    `possessor` is "Stripe" in "Stripe's `PAGE_SIZE`".
    """

    name: str
    is_marked: bool
    is_call: bool = False
    near: tuple[Piece, ...] = ()
    linked: Piece | None = None
    possessor: str = ""

    @property
    def is_shaped(self) -> bool:
        return self.is_call or _SHAPED().search(self.name) is not None

    @property
    def is_distinct(self) -> bool:
        return self.is_shaped or "." in self.name


class Statement(NamedTuple):
    """One sentence. `phrases` are names made from plain words: "the retry limit is 5" suggests RETRY_LIMIT."""

    paths: list[str]
    mentions: list[Mention]
    phrases: list[Mention]
    # A file's name and a name in it, from a command such as `make lint`.
    tasks: list[tuple[str, str]]
    pieces: list[Piece]


def statements(text: str) -> list[Statement]:
    found, room = [], _MOST_MENTIONS
    for sentence in sentences(text):
        asserted = [piece for piece in sentence if piece.is_asserted]
        mentions, phrases = list(_mentions(sentence))[:room], list(_phrases(sentence))[:room]
        found.append(Statement(_paths(asserted), mentions, phrases, _tasks(asserted), asserted))
        room -= max(len(mentions), len(phrases) // 4, 1)
        if room <= 0:
            break
    return found


def is_literal(piece: Piece) -> bool:
    """A number, a version or a quotation, as opposed to a word that may or may not be a value."""
    return piece.kind == QUOTED or (piece.kind != MARK and re.match(r"[-<>=~^\"']*\d|[\"']", piece.text) is not None)


def dependencies(statement: Statement) -> Iterator[tuple[str, str]]:
    """Names with a version: "React 18", "Okio is at 2.4.3" or `click>=8.1`. "Fixed in Go 1.12" is history."""
    pieces = statement.pieces
    for position, piece in enumerate(pieces):
        before = [each.word for each in pieces[max(0, position - 2) : position] if each.word != "the"]
        is_history = _HISTORY.intersection(before[-1:]) and before not in (["lives", "in"], ["written", "in"])
        name, text = _with_following(pieces, position)
        version = versions.stated(text)
        # A lone number after a plain word is seldom a version.
        is_lone = text == version and "." not in version and piece.kind != CODE and name.islower()
        if version and not is_history and _is_package(name) and (not is_lone or _RELIES_ON.intersection(before)):
            yield re.sub(r"(?i)(?<=^node)\.?js$", "", name), version


def _with_following(pieces: list[Piece], position: int) -> tuple[str, str]:
    """A name, and what stands where its version would."""
    if joined := _REQUIREMENT().fullmatch(pieces[position].text):
        return joined[1], joined[2]
    following = pieces[position + 1 : position + 7]
    return pieces[position].text, next((each.text for each in following if each.word not in _BEFORE_VERSION), "")


def _is_package(name: str) -> bool:
    return re.fullmatch(r"@?[A-Za-z][\w./-]+", name) is not None and name.lower() not in _BEFORE_VERSION | STOP_WORDS


def libraries(statement: Statement) -> Iterator[str]:
    """What may be a dependency with no version given: "forms are validated with Zod"."""
    for previous, piece in pairwise(statement.pieces):
        is_name = piece.kind == CODE or (piece.kind == WORD and not piece.text.islower())
        if is_name and previous.word in _RELIES_ON and re.fullmatch(r"@?[A-Za-z][\w./-]{2,}", piece.text):
            yield piece.text


def _paths(pieces: list[Piece]) -> list[str]:
    found = []
    # A span of code may be a command that names files.
    for text in (text for piece in pieces for text in (piece.text, *piece.text.split())):
        match = _PATH().fullmatch(text)
        if match and re.search(r"[/.]|file$", match[1]):
            found.append(match[1])
    return list(dict.fromkeys(found))


def _tasks(pieces: list[Piece]) -> list[tuple[str, str]]:
    commands = [_TASK().fullmatch(piece.text) for piece in pieces if piece.kind == CODE]
    return [
        ("Makefile", each[2]) if each[1] == "make" else ("package.json", f"scripts.{each[2]}")
        for each in commands
        if each
    ]


def _mentions(sentence: list[Piece]) -> Iterator[Mention]:
    named = {position: mention for position, piece in enumerate(sentence) if (mention := _mention(piece))}
    # A backticked word may be a value as well as a name, so only a name that is shaped like one ends another's reach.
    stops = {position for position, mention in named.items() if mention.is_shaped or mention.linked}
    stops -= {position for position in stops if position and sentence[position - 1].word in _NOT_A_SUBJECT}
    for position, mention in named.items():
        if sentence[position].is_asserted:
            yield from _in_place(mention._replace(possessor=_possessor(sentence, position)), sentence, position, stops)
    yield from _options(sentence)


def _options(sentence: list[Piece]) -> Iterator[Mention]:
    """Those of a command that runs a file: `./deploy.sh --force`."""
    for piece in sentence:
        if piece.is_asserted and piece.kind == CODE and re.match(r"(?:\w+ )?[\w./-]*[./]\w+ ", piece.text):
            yield from (Mention(flag, True) for flag in re.findall(r"(?<= )--\w[\w-]+", piece.text))


def _in_place(mention: Mention, sentence: list[Piece], position: int, stops: set[int]) -> Iterator[Mention]:
    previous = sentence[position - 1].word if position else ""
    is_instruction = previous in _INSTRUCTIONS
    if previous in ("before", "since") and any(map(is_literal, sentence[position + 1 : position + 2])):
        yield mention  # "since `FORMAT` 7" stays true at 8
    elif mention.linked:
        yield mention._replace(linked=None) if is_instruction and mention.is_shaped else mention
    elif (linked := _linked(sentence, position)) or sentence[position].kind != QUOTED:
        is_binding = not (is_instruction and mention.is_shaped)
        yield mention._replace(near=_near(sentence, position, stops), linked=linked if is_binding else None)


def _possessor(sentence: list[Piece], position: int) -> str:
    owners = [piece.text for piece in sentence[max(0, position - 2) : position] if piece.is_possessive]
    return owners[-1] if owners and owners[-1][0].isupper() and owners[-1].lower() not in STOP_WORDS else ""


def _mention(piece: Piece) -> Mention | None:
    text, is_marked = _GO_RECEIVER().sub(r"\1", piece.text), piece.kind != WORD or piece.text[0] == "$"
    if re.fullmatch(r"[A-Z]\w+(?::[A-Z]\w+)+", text):  # a key as .NET spells it
        text = text.replace(":", ".")
    if (place := _PATH().fullmatch(text)) and place[2] and re.search(r"\.\w+$", place[1]) and re.search("/|:", text):
        return Mention(_dotted(place[2]), is_marked=True)
    if name := _CODE_NAME().fullmatch(text):
        mention = Mention(_dotted(name[1]), is_marked, is_call=bool(name[2]))
        return mention if is_marked or _stands_out(mention, text) else None
    if assignment := _ELEMENT().fullmatch(text) or _CODE_ASSIGNMENT().fullmatch(text.strip("{} ")):
        value = Piece(CODE, assignment[2])
        return Mention(_dotted(assignment[1]), is_marked, near=(value,), linked=value)
    return None


def _stands_out(mention: Mention, text: str) -> bool:
    """Whether a word of prose may be a name."""
    is_prose = text.lower() in STOP_WORDS or text.lower() in ABBREVIATIONS or re.fullmatch("[kKMG](?:i?B|Hz)", text)
    return not is_prose and (mention.is_distinct or (text[0].isupper() and len(text) > 2))


def _dotted(name: str) -> str:
    return re.sub(r"^(?:self|this|cls)\.", "", re.sub(r"(?:::|#|->|\\)\$?", ".", name))


def _near(sentence: list[Piece], position: int, stops: set[int]) -> tuple[Piece, ...]:
    """The pieces after a name, then those before it. A bound, as in "stays under 5", is no value."""
    after = _run(sentence, range(position + 1, min(len(sentence), position + _REACH)), stops)
    if _BOUND().search(" ".join(piece.word for piece in after) + " "):
        return ()
    before = _run(sentence, range(position - 1, max(-1, position - _REACH), -1), stops)
    return (*after, *reversed(before))


def _run(sentence: list[Piece], positions: range, stops: set[int]) -> list[Piece]:
    run = []
    for position in positions:
        if position in stops:
            break
        if sentence[position].is_asserted:
            run.append(sentence[position])
    return run


def _linked(sentence: list[Piece], position: int) -> Piece | None:
    """The value in "NAME is 5", "NAME: 5" or "NAME is set to 5"."""
    following = sentence[position + 1 : position + 6]
    for count, piece in enumerate(following):
        if piece.word not in _LINKS and piece.word not in _FILLERS:
            is_value = is_literal(piece) or piece.word in ("true", "false")
            is_joined = count > 0 or piece.text[:1] in ("<", ">", "^", "~")
            return piece if is_value and is_joined and piece.is_asserted else None
    return None


def _phrases(sentence: list[Piece]) -> Iterator[Mention]:
    for position, piece in enumerate(sentence):
        value = _linked(sentence, position) if piece.kind == WORD and piece.is_asserted else None
        words: list[str] = []
        for earlier in reversed(sentence[max(0, position - 2) : position + 1] if value else []):
            if not re.fullmatch(r"[a-z][a-z-]+", earlier.word) or earlier.word in STOP_WORDS | _LINKS | _FILLERS:
                break
            words = earlier.word.replace("maximum", "max").replace("minimum", "min").split("-") + words
            near = tuple(sentence[position + 1 : position + 7])
            owner = _possessor(sentence, position - len(words) + 1)
            is_default = position >= len(words) and sentence[position - len(words)].word == "default"
            names = [*_spellings(words), *_with_unspoken(words, near), *_spellings(["default", *words]) * is_default]
            yield from (Mention(name, False, near=near, linked=value, possessor=owner) for name in names)


def _with_unspoken(words: list[str], near: tuple[Piece, ...]) -> list[str]:
    """ "The poll interval is 5 s" may be DEFAULT_POLL_INTERVAL or POLL_INTERVAL_MS."""
    units = [piece.word.lstrip("0123456789") for piece in near]
    endings = [ending for unit in units for ending in _UNIT_ENDINGS.get(unit, [unit] * (unit in ("days", "minutes")))]
    names = [["default", *words], *([*words, ending] for ending in endings)]
    return ["_".join(name).upper() for name in names] if len(words) > 1 else []


def _spellings(words: list[str]) -> list[str]:
    pascal = "".join(map(str.capitalize, words))
    joined = ["_".join(words).upper(), "_".join(words), "-".join(words), words[0] + pascal[len(words[0]) :]]
    return list(dict.fromkeys([*joined, pascal] if len(words) > 1 else joined))
