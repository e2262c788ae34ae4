"""The entries of a brief, and fitting them into a number of bytes. Each has three forms: name, headline and whole."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from memtend.core import escapes, footer, threads, wording
from memtend.core.facts import Block, Fact
from memtend.core.text import shorten
from memtend.recall import headlines
from memtend.recall.fence import defused
from memtend.secrets.screening import WITHHELD, SafeFiles

NAME, HEADLINE, WHOLE = 1, 2, 3
# With less room than this, a headline cannot fit, and is not worth working out.
_LEAST_GROWTH = 20
# Headlines are of much the same length, so when this many in a row have not fitted, the rest are not worked out.
_MOST_MISSES = 10
_NAME_LENGTH = 70
_HEADLINE_LENGTH = 110
_GONE_NAMED = 2
# Without a list, heading, table, quotation or code, line breaks are only wrapping.
_STRUCTURE = r"\n(?: {4}| *+(?:[-*+>] |#{1,6} |\d{1,9}[.)] |\||```|~~~))"

# The paths that a fact cites and that are gone.
Gone = Callable[[Fact], list[str]]


class Entry:
    """Lines under a heading. `form` gives them at a level; it is not called until there may be room."""

    def __init__(self, heading: str, form: Callable[[int], str], noun: str = "", id: str = "") -> None:
        self.heading = heading
        self.form = form
        self.noun = noun  # what it is counted as when it is left out
        self.id = id
        self.level = 0
        self.text = ""

    @classmethod
    def fixed(cls, heading: str, line: str) -> "Entry":
        """One that is the same at every level."""
        return cls(heading, lambda _: line)

    @property
    def is_shortened(self) -> bool:
        return 0 < self.level < WHOLE and ("…" in self.text or self.text == f"- {self.id}")


class Sheet:
    """Grows entry by entry, and never past its room."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._headings = {""}

    def grow(self, entries: Iterable[Entry], level: int, most: int | None = None) -> None:
        """Raise each entry to a level, if that fits and takes no more than `most` bytes."""
        misses = 0
        for entry in entries:
            if entry.level < level and self._room >= (len(f"- {entry.id}") if level == NAME else _LEAST_GROWTH):
                self._try(entry, level, most)
                misses = 0 if entry.level == level else misses + 1
                if level == HEADLINE and most is None and misses == _MOST_MISSES:
                    return

    def _try(self, entry: Entry, level: int, most: int | None) -> None:
        text = defused(entry.form(level))
        cost = size(text)
        if entry.level:
            cost -= size(entry.text)
        if entry.heading not in self._headings:
            cost += size(_title(entry.heading))
        if cost <= self._room and (most is None or size(text) <= most):
            self._room -= cost
            self._headings.add(entry.heading)
            entry.level, entry.text = level, text


class Brief(NamedTuple):
    """`text` is within its budget with a newline added.

    `shown` are the ids given with at least a headline, and `in_full` those of them that were not shortened.
    """

    text: str
    shown: list[str]
    in_full: list[str]
    left_out: dict[str, int]
    withheld: list[str]

    @classmethod
    def of(cls, text: str, page: Sequence[Entry], withheld: Sequence[str] = ()) -> "Brief":
        worded = {entry.id: entry for entry in page if entry.id and entry.level >= HEADLINE}
        in_full = [fact_id for fact_id, entry in worded.items() if not entry.is_shortened]
        return cls(text, list(worded), in_full, left_out(page), list(withheld))

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"bytes": len(self.text.encode())}


def of_block(screens: SafeFiles, block: Block, heading: str, noun: str, gone: Gone, marks: Sequence[str] = ()) -> Entry:
    screen = screens[block.path]
    fact_id = screens.id(block) if isinstance(block, Fact) else ""

    def form(level: int) -> str:
        if fact_id and level == NAME:
            return f"- {fact_id}"
        text = screen.wording(block)
        if text == WITHHELD:
            return f"- {fact_id or f'{screen.name}:{block.line}'}: {text}"
        if level == NAME:
            return f"- {headlines.headline(text, _NAME_LENGTH)}"
        body = headline(text) if level == HEADLINE else whole(text)
        # A whole text may open with the very tag that a mark would repeat.
        noted = ", ".join(mark for mark in (*_marks(block, gone), *marks) if not body.startswith(f"({mark})"))
        label = f"{fact_id} ({noted})".strip() if noted else fact_id
        return f"- {label}: {body}" if label else f"- {body}"

    return Entry(heading, form, noun, fact_id)


def whole(text: str) -> str:
    """All of a text, indented, so that no line of it can pass for a heading or an entry."""
    shown = wording.without_comments(text)
    if not re.search(_STRUCTURE, shown):
        return headlines.plain(text)
    return "\n  ".join(line for line in escapes.unquoted_comments(shown).splitlines() if line.strip())


def headline(text: str) -> str:
    """A thread's latest entry says where it stands."""
    latest = threads.latest(text)
    if not latest:
        return headlines.headline(text, _HEADLINE_LENGTH)
    first = threads.ENTRY.split(text, maxsplit=1)[0]
    return f"{headlines.headline(first, _HEADLINE_LENGTH)} {shorten(headlines.plain(latest), _HEADLINE_LENGTH)}"


def size(text: str) -> int:
    """The bytes that a line takes, with its newline."""
    return len(text.encode()) + 1


def lines(entries: Iterable[Entry]) -> Iterator[str]:
    """The entries that found room. Those of one heading must be next to one another."""
    heading = ""
    for entry in entries:
        if entry.level:
            if entry.heading not in (heading, ""):
                heading = entry.heading
                yield _title(heading)
            yield entry.text


def left_out(entries: Iterable[Entry]) -> dict[str, int]:
    return dict(Counter(entry.noun or "other line" for entry in entries if not entry.level))


def _title(heading: str) -> str:
    return f"\n## {heading}"


def _marks(block: Block, gone: Gone) -> list[str]:
    marks = []
    if isinstance(block, Fact):
        if footer.looks_like_date(block.created):
            marks.append(block.created)
        if block.is_archived:
            marks.append("archived")
        marks += [f"cited file gone: {path}" for path in gone(block)[:_GONE_NAMED]]
    if block.is_thread:
        if threads.is_blueprint(block):
            marks.append(threads.BLUEPRINT)
        if threads.state(block) != "open":
            marks.append(threads.state(block))
    return marks
