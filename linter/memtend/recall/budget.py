"""Fitting entries into a number of bytes, by choosing a shorter or a longer form of each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from memtend.recall.fence import defused

NAME, HEADLINE, WHOLE = 1, 2, 3
# With less room than this, a headline cannot fit, and is not worth working out.
_LEAST_GROWTH = 20


def size(text: str) -> int:
    """The bytes that a line takes, with its newline."""
    return len(text.encode()) + 1


class Entry:
    """Lines under a heading. `form` gives them at a level; it is not called until there may be room."""

    def __init__(self, heading: str, form: Callable[[int], str], noun: str = "", id: str = "") -> None:
        self.heading = heading
        self.form = form
        self.noun = noun  # what it is counted as when it is left out
        self.id = id
        self.level = 0
        self.text = ""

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
        for entry in entries:
            if entry.level < level and self._room >= (1 if level == NAME else _LEAST_GROWTH):
                text = defused(entry.form(level))
                cost = size(text) - (size(entry.text) if entry.level else 0)
                cost += 0 if entry.heading in self._headings else size(_title(entry.heading))
                if cost <= self._room and (most is None or size(text) <= most):
                    self._room -= cost
                    self._headings.add(entry.heading)
                    entry.level, entry.text = level, text


def lines(entries: Iterable[Entry]) -> Iterator[str]:
    """The entries that found room. Those of one heading must be next to one another."""
    heading = ""
    for entry in entries:
        if entry.level:
            if entry.heading not in (heading, ""):
                yield _title(heading := entry.heading)
            yield entry.text


def left_out(entries: Iterable[Entry]) -> dict[str, int]:
    return dict(Counter(entry.noun or "other line" for entry in entries if not entry.level))


def _title(heading: str) -> str:
    return f"\n## {heading}"
