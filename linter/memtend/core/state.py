"""The `- **key:** value` lines under Project State, and the stamps among them."""

import re
from typing import NamedTuple

from memtend.core import escapes
from memtend.core.facts import FactFile
from memtend.core.text import one_line

SECTION = "Project State"
# Stands between two values that branches gave one key, neither having seen the other.
BESIDE = " | also: "

# "- **key:** ", "- **key**: " or "- key: "
_LINE = re.compile(r"[ \t]*[-*+][ \t]+(?:[*_`]{1,3}([\w -]+?)(?::[*_`]{1,3}|[*_`]{1,3}[ \t]*:)|(\w+):)[ \t]*")


class Entry(NamedTuple):
    """`start` and `end` hold the value, without the newline after it."""

    key: str
    value: str
    line: int
    start: int
    end: int


class Stamp(NamedTuple):
    """When an upkeep job last ran, and the last log that it saw. Either may be ""."""

    date: str = ""
    through: str = ""

    @classmethod
    def parse(cls, value: str) -> "Stamp":
        if re.match(r"\W*(none|never|not\b)", value, re.IGNORECASE):
            return cls()
        date = re.search(r"\d{4}-\d\d-\d\d", value)
        log = re.search(r"\d{4}-\d\d-\d\d-\d{6}(?:-[\w-]+)?", value)
        return cls(date[0] if date else "", log[0] if log else "")

    def render(self) -> str:
        if self.through:
            return f"{self.date} | through {self.through}"
        return self.date or "(none yet)"

    def covers(self, log_name: str) -> bool:
        return log_name <= self.through if self.through else log_name[:10] <= self.date


def entries(continuity: FactFile) -> list[Entry]:
    found = []
    text = continuity.source.text
    for bullet in continuity.bullets:
        section = continuity.section_at(bullet.start)
        if not (section and section.is_titled(SECTION)):
            continue
        if label := _LINE.match(text, bullet.start, bullet.end):
            key = re.sub(r"[ -]", "_", (label[1] or label[2]).strip().lower())
            written = text[label.end() : bullet.end].rstrip()
            value = one_line(escapes.removed(written))
            found.append(Entry(key, value, bullet.line, label.end(), label.end() + len(written)))
    return found


def as_stored(continuity: FactFile, entry: Entry) -> str:
    """The value with its escapes, on one line."""
    return one_line(continuity.source.text[entry.start : entry.end])
