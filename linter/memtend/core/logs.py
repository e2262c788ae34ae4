"""Session logs: who wrote one, and which ids it names under Memory References."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from memtend.core import layout, markdown
from memtend.core.markdown import Span
from memtend.core.text import Source, pattern

REFERENCES = "Memory References"
REVIEW = "Memory Review"
HELD_BACK = "Held back"
# The summary of a log that has been opened and not yet finished.
# The label, under Memory References, of the ids that are another memory's.
INHERITED = "Inherited"
UNFINISHED = "Work in progress; no summary yet."
# The summary of a log that a review opened for itself.
ONLY_A_REVIEW = "Reviewed the memory."

# "## Title"; or one of our two titles in bold or underlined.
_HEADING = pattern(
    r"\n {0,3}(?:(?P<hashes>#{1,6})[ \t]+(?P<title>.*)"
    r"|(?P<bare>\*\*Memory Re.*\*\*:?[ \t]*$|Memory Re.*(?=\n[-=]{3})))",
    re.MULTILINE,
)
# "**Agent:** name"
_AGENT = pattern(r"\n[ \t>*_-]{0,8}agent[*_]{0,2}:[*_]{0,2}[ \t]*(.*)", re.IGNORECASE)
# A formatter may pull the line after the agent's up beside it.
_NEXT_LABEL = pattern(r" \*\*\w")
_WORD = pattern(r"\w++(?:[.-]\w++)*+")
# "- Created:", of which either part may be missing.
_LABEL = pattern(r"[ \t]*+(?:(?:[-*+]|\d+[.)])[ \t]++)?(?:[*_]*+([A-Za-z][^:`\[\n]{0,50}):[*_]*+)?")
# The newline before a list item, a blank line or a label.
_ENTRY_BREAK = pattern(r"\n(?=[ \t]*+(?:[-*+][ \t]|\d+[.)][ \t]|\n)|[*_]*+[A-Za-z][^:`\[\n]{0,50}:)")
_ASIDE = pattern(r"\([^()]*\)")
_SEPARATOR = pattern(r"[,;|+&→]|->|=>|\sand\s")
# `word` or [[word]]
_MARKED = pattern(r"(?:`|\[\\?\[)(\w+)(?:`|\\?\]\\?\])")
# A word that stands alone, or before a description: "some-id", "some-id — why".
_LISTED = pattern(r"[\s`*\[]*+(\w++(?:[.-]\w++)*+)[`*\]]*+\s*+(?:\.?\s*+$|[—–:]|-\s)")


class Reference(NamedTuple):
    """A word that stands where an id would. The label is in lower case, and may be ""."""

    label: str
    id: str
    line: int


class LogRow(NamedTuple):
    """What the cache keeps of a log. Lists of words are joined by spaces, since one string loads faster."""

    agent: str
    has_title: bool
    has_references: bool
    is_unfinished: bool
    is_review: bool
    compound_names: str
    held_back: str


class Log:
    """`listed` gives the log's `list_references`, which most readers never need."""

    def __init__(self, path: str, row: LogRow, listed: Callable[[str], list[Reference]]) -> None:
        self.path = path
        self.name = layout.stem(path)
        self.agent = row.agent
        self.has_title = row.has_title
        self.has_references = row.has_references
        self.is_unfinished = row.is_unfinished
        self.is_review = row.is_review
        self._row = row
        self._listed = listed

    @property
    def compound_names(self) -> list[str]:
        """The `names` that have a hyphen, dot or underscore, and so count wherever they stand in the section."""
        return self._row.compound_names.split()

    @property
    def names(self) -> list[str]:
        """Every word that could name a fact, in lower case. Those that are ids are uses."""
        return sorted({*self.compound_names, *(reference.id.lower() for reference in self.references)})

    @property
    def held_back(self) -> list[str]:
        return self._row.held_back.split()

    @property
    def date(self) -> str:
        return self.name[:10]

    @property
    def has_time(self) -> bool:
        return layout.has_time(self.name)

    @property
    def references(self) -> list[Reference]:
        return [Reference(*row) for row in self._listed(self.path)]


def parse(source: Source) -> LogRow:
    text = visible(source.text)
    found = _sections(text)
    references = "\n".join(source.text[start:end] for start, end in found[REFERENCES])
    reviews = [text[start:end] for start, end in found[REVIEW]]
    return LogRow(
        agent=_agent(text),
        has_title=text.lstrip().startswith("#"),
        has_references=bool(found[REFERENCES]),
        is_unfinished=f"\n{UNFINISHED}\n" in text,
        is_review=bool(reviews),
        compound_names=" ".join(sorted(_compound_names(references))),
        held_back=" ".join(_held_back(reviews)),
    )


def list_references(source: Source) -> list[Reference]:
    text = visible(source.text)
    references: list[Reference] = []
    for start, end in sections(text, REFERENCES):
        line = text.count("\n", 0, start) + 1
        for entry in _ENTRY_BREAK().split(text[start:end]):
            references += _references(entry, line)
            line += entry.count("\n") + 1
    return references


def is_compound(word: str) -> bool:
    return "-" in word or "." in word or "_" in word


@lru_cache(maxsize=1)  # a log is parsed, and then indexed
def visible(text: str) -> str:
    """The text with fenced examples blanked."""
    return markdown.blanked(text, markdown.fences(text))


def sections(text: str, title: str) -> list[Span]:
    """The bodies of the sections titled `REFERENCES` or `REVIEW`, in `visible` text."""
    return list(_sections(text)[title])


def summary(source: Source) -> str:
    """What the log says was done: its text without the title, the agent line and the references."""
    shown = visible(source.text)
    hidden = [(shown.rfind("\n", 0, start) + 1, end) for start, end in sections(shown, REFERENCES)]
    body = "\n" + markdown.blanked(source.text, hidden).strip()
    body = re.sub(r"\A\n# .*", "", body)
    body = _AGENT().sub(_after_agent, body, count=1)
    body = "\n".join(line.rstrip() for line in body.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", body).strip()


@lru_cache(maxsize=1)
def _sections(text: str) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {REFERENCES: [], REVIEW: []}
    current, start, level = "", 0, 0
    # The leading newline lets the pattern skip from line to line, and shifts offsets by one.
    for heading in _HEADING().finditer("\n" + text):
        title = _known_title(heading["title"] or heading["bare"] or "")
        depth = len(heading["hashes"] or "######")
        if current and (depth <= level or title):
            found[current].append((start, heading.start()))
            current = ""
        if title:
            current, start, level = title, heading.end() - 1, depth
    if current:
        found[current].append((start, len(text)))
    return found


@lru_cache(maxsize=256)  # logs share their headings
def _known_title(heading: str) -> str:
    if "memory" not in heading.lower():
        return ""
    words = markdown.plain_title(heading)
    if words.startswith("memory reference"):
        return REFERENCES
    return REVIEW if words.startswith("memory review") else ""


def _agent(text: str) -> str:
    line = _AGENT().search("\n" + text[:2000])
    return _NEXT_LABEL().split(line[1])[0].strip()[:200] if line else ""


def _after_agent(line: re.Match[str]) -> str:
    label = _NEXT_LABEL().search(line[1])
    return f"\n{line[1][label.start() + 1 :]}" if label else ""


def _compound_names(references: str) -> set[str]:
    """Each word also counts without its emphasis, and the name of a thread's file counts as its id."""
    names: set[str] = set()
    for word in _WORD().findall(references.lower()):
        if is_compound(word):
            bare = word.strip("_").removesuffix(".md")
            names.update((word, bare))
            if word.endswith(".md"):
                names.add(bare.removeprefix("thread-"))
    return names


def _held_back(reviews: list[str]) -> list[str]:
    words: list[str] = []
    for review in reviews:
        for line in review.replace("\n  ", " ").split("\n"):
            if HELD_BACK in line[:16]:
                words += _WORD().findall(line.partition(":")[2])
    return words


def _references(entry: str, line: int) -> Iterator[Reference]:
    """Single words marked as ids, and words that make up a whole item of a list, outside parentheses."""
    for marked in _MARKED().finditer(entry):
        yield Reference("", marked[1], line)
    opening = _LABEL().match(entry)
    assert opening
    label = (opening[1] or "").strip(" *_").lower()
    for item in _SEPARATOR().split(_without_asides(entry[opening.end() :])):
        if word := _LISTED().match(item):
            yield Reference(label, word[1], line + item.count("\n", 0, word.start(1)))
            if word[0].endswith((":", "—", "–", "- ")):
                break  # a description follows, and its commas make no list
        line += item.count("\n")


def _without_asides(text: str) -> str:
    """Parentheses go, up to three deep. Their newlines stay, so that line numbers hold."""
    for _ in range(3):
        if "(" in text:
            text = _ASIDE().sub(lambda aside: "\n" * aside[0].count("\n"), text)
    return text
