"""Session logs: who wrote one, and which ids it names under Memory References."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from memtend.core import layout, markdown
from memtend.core.markdown import Span
from memtend.core.text import Source, pattern

REFERENCES = "Memory References"
REVIEW = "Memory Review"
HELD_BACK = "Held back"
# The summary of a log that has been opened and not yet finished.
UNFINISHED = "Work in progress; no summary yet."
# The summary of a log that a review opened for itself.
ONLY_A_REVIEW = "Reviewed the memory."

_HEADING = pattern(r"\n {0,3}(?:(#{1,6})[ \t]+(.*)|(\*\*Memory Re.*\*\*:?[ \t]*$|Memory Re.*(?=\n[-=]{3})))", re.M)
_AGENT = pattern(r"\n[ \t>*_-]{0,8}agent[*_]{0,2}:[*_]{0,2}[ \t]*(.*)", re.IGNORECASE)
# A formatter may pull the line after the agent's up beside it.
_NEXT_LABEL = pattern(r" \*\*\w")
_WORD = pattern(r"\w++(?:[.-]\w++)*+")
_LABEL = pattern(r"[ \t]*+(?:(?:[-*+]|\d+[.)])[ \t]++)?(?:[*_]*+([A-Za-z][^:`\[\n]{0,50}):[*_]*+)?")
_ENTRY = pattern(r"\n(?=[ \t]*+(?:[-*+][ \t]|\d+[.)][ \t]|\n)|[*_]*+[A-Za-z][^:`\[\n]{0,50}:)")
_ASIDE = pattern(r"\([^()]*\)")
_SEPARATOR = pattern(r"[,;|+&→]|->|=>|\sand\s")
_MARKED = pattern(r"(?:`|\[\\?\[)(\w+)(?:`|\\?\]\\?\])")
_LISTED = pattern(r"[\s`*\[]*+(\w++(?:[.-]\w++)*+)[`*\]]*+\s*+(?:\.?\s*+$|[—–:]|-\s)")


class Reference(NamedTuple):
    """A word that stands where an id would. The label is in lower case, and may be ""."""

    label: str
    id: str
    line: int


class Log:
    """`listed` gives the log's `list_references`, which most readers never need."""

    def __init__(self, path: str, parsed: list[Any], listed: Callable[[str], list[Any]]) -> None:
        self.path = path
        self.name = layout.stem(path)
        self.agent: str = parsed[0]
        self.has_title: bool = parsed[1]
        self.has_references: bool = parsed[2]
        self.is_unfinished: bool = parsed[3]
        self.is_review: bool = parsed[4]
        self._parsed = parsed
        self._listed = listed

    @property
    def compound_names(self) -> list[str]:
        """The `names` that have a hyphen, dot or underscore, and so count wherever they stand in the section."""
        return str(self._parsed[5]).split()

    @property
    def names(self) -> list[str]:
        """Every word that could name a fact, in lower case. Those that are ids are uses."""
        return sorted({*self.compound_names, *(reference.id.lower() for reference in self.references)})

    @property
    def held_back(self) -> list[str]:
        return str(self._parsed[6]).split()

    @property
    def date(self) -> str:
        return self.name[:10]

    @property
    def has_time(self) -> bool:
        return layout.has_time(self.name)

    @property
    def references(self) -> list[Reference]:
        return [Reference(*row) for row in self._listed(self.path)]


def parse(source: Source) -> list[Any]:
    """A log as plain data for `Log`."""
    text = visible(source.text)
    found = _sections(text)
    spans = found[REFERENCES]
    names: set[str] = set()
    for start, end in spans:
        for word in _WORD().findall(source.text[start:end].lower()):
            if is_compound(word):
                bare = word.strip("_").removesuffix(".md")
                names.update((word, bare, bare.removeprefix("thread-") if word.endswith(".md") else bare))
    reviews = [text[start:end] for start, end in found[REVIEW]]
    held = [
        line.partition(":")[2]
        for review in reviews
        for line in review.replace("\n  ", " ").split("\n")
        if HELD_BACK in line[:16]
    ]
    agent = _AGENT().search("\n" + text[:2000])
    name = _NEXT_LABEL().split(agent[1])[0].strip()[:200] if agent else ""
    return [
        name,
        text.lstrip().startswith("#"),
        bool(spans),
        f"\n{UNFINISHED}\n" in text,
        bool(reviews),
        " ".join(sorted(names)),
        " ".join(_WORD().findall(" ".join(held))),
    ]


def list_references(source: Source) -> list[Reference]:
    text = visible(source.text)
    return [reference for span in sections(text, REFERENCES) for reference in _listed(text, span)]


def is_compound(word: str) -> bool:
    return "-" in word or "." in word or "_" in word


def visible(text: str) -> str:
    """The text with fenced examples blanked."""
    return markdown.blanked(text, markdown.fences(text))


def sections(text: str, title: str) -> list[Span]:
    """The bodies of the sections titled `REFERENCES` or `REVIEW`, in `visible` text."""
    return _sections(text)[title]


def _sections(text: str) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {REFERENCES: [], REVIEW: []}
    current, start, level = "", 0, 0
    # The leading newline lets the pattern skip from line to line, and shifts offsets by one.
    for heading in _HEADING().finditer("\n" + text):
        title, depth = _known_title(heading[2] or heading[3] or ""), len(heading[1] or "######")
        if current and (depth <= level or title):
            found[current].append((start, heading.start()))
            current = ""
        if title:
            current, start, level = title, heading.end() - 1, depth
    if current:
        found[current].append((start, len(text)))
    return found


def _known_title(heading: str) -> str:
    words = markdown.plain_title(heading) if "memory" in heading.lower() else ""
    return REFERENCES if words.startswith("memory reference") else REVIEW if words.startswith("memory review") else ""


def summary(source: Source) -> str:
    """What the log says was done: its text without the title, the agent line and the references."""
    text = source.text
    shown = visible(text)
    hidden = [(shown.rfind("\n", 0, start) + 1, end) for start, end in sections(shown, REFERENCES)]
    body = "\n" + markdown.blanked(text, hidden).strip()
    body = _AGENT().sub(_after_agent, re.sub(r"\A\n# .*", "", body), count=1)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in body.split("\n"))).strip()


def _after_agent(line: re.Match[str]) -> str:
    label = _NEXT_LABEL().search(line[1])
    return f"\n{line[1][label.start() + 1 :]}" if label else ""


def _listed(text: str, span: Span) -> Iterator[Reference]:
    """Single words marked as ids, and words that make up a whole item of a list, outside parentheses."""
    line = text.count("\n", 0, span[0]) + 1
    for entry in _ENTRY().split(text[span[0] : span[1]]):
        label = _LABEL().match(entry)
        assert label
        name, rest = (label[1] or "").strip(" *_").lower(), entry[label.end() :]
        for marked in _MARKED().finditer(entry):
            yield Reference("", marked[1], line)
        for _ in range(3):
            if "(" in rest:
                rest = _ASIDE().sub(lambda aside: "\n" * aside[0].count("\n"), rest)
        at = line
        for item in _SEPARATOR().split(rest):
            if word := _LISTED().match(item):
                yield Reference(name, word[1], at + item.count("\n", 0, word.start(1)))
                if word[0].endswith((":", "—", "–", "- ")):
                    break  # a description follows, and its commas make no list
            at += item.count("\n")
        line += entry.count("\n") + 1
