"""A fact, thread or bullet as an entry of a brief: its id, then its headline, then its whole text."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from memtend.core import escapes, footer, threads, wording
from memtend.core.facts import Block, Fact
from memtend.core.text import shorten
from memtend.recall import headlines
from memtend.recall.budget import HEADLINE, NAME, Entry, left_out
from memtend.secrets.screening import WITHHELD, Screens

_NAME = 70
_HEADLINE = 110
_GONE_NAMED = 2
# Without a list, heading, table, quotation or code, line breaks are only wrapping.
_STRUCTURE = r"\n(?: {4}| *+(?:[-*+>] |#{1,6} |\d{1,9}[.)] |\||```|~~~))"

# The paths that a fact cites and that are gone.
Gone = Callable[[Fact], list[str]]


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


def of_block(screens: Screens, block: Block, heading: str, noun: str, gone: Gone, marks: Sequence[str] = ()) -> Entry:
    screen = screens[block.path]
    fact_id = screens.id(block) if isinstance(block, Fact) else ""

    def form(level: int) -> str:
        if fact_id and level == NAME:
            return f"- {fact_id}"
        text = screen.wording(block)
        if text == WITHHELD:
            return f"- {fact_id or f'{screen.name}:{block.line}'}: {text}"
        if level == NAME:
            return f"- {headlines.headline(text, _NAME)}"
        body = headline(text) if level == HEADLINE else whole(text)
        # A whole text may open with the very tag that a mark would repeat.
        noted = ", ".join(mark for mark in (*_marks(block, gone), *marks) if not body.startswith(f"({mark})"))
        label = " ".join(filter(None, [fact_id, noted and f"({noted})"]))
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
        return headlines.headline(text, _HEADLINE)
    first = threads.ENTRY.split(text, maxsplit=1)[0]
    return f"{headlines.headline(first, _HEADLINE)} {shorten(headlines.plain(latest), _HEADLINE)}"


def _marks(block: Block, gone: Gone) -> list[str]:
    marks = []
    if isinstance(block, Fact):
        marks += [block.created] * footer.looks_like_date(block.created) + ["archived"] * block.is_archived
        marks += [f"cited file gone: {path}" for path in gone(block)[:_GONE_NAMED]]
    if block.is_thread:
        state = threads.state(block)
        marks += [threads.BLUEPRINT] * threads.is_blueprint(block) + [state] * (state != "open")
    return marks
