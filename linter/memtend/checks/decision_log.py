"""The links between facts and the project's decision log: `formalizes: ID` there, and `(ADR-0007)` on a fact."""

import re
from typing import NamedTuple

from memtend.checks.code import Code
from memtend.core import markdown

PATH = "docs/arch-decisions/ADR.md"

_HEADING = r"(?im)^#{1,6}[ \t]+\W{0,4}ADR[- ]?(\d{1,8})\b"
_RETIRED = r"(?im)\bstatus\W{1,8}(?:super[sc]eded|deprecated|rejected|withdrawn|replaced|retired)\b"
_ID = r"[`\[]?\w+(?:[.-]\w+)+[`\]]?"
_FORMALIZES = rf"(?i)\bformalizes[*_]{{0,2}}:[*_ \t]*+({_ID}(?:(?:,| and|, and) ++{_ID})*)"


class Link(NamedTuple):
    line: int
    fact_id: str


class Record(NamedTuple):
    number: int
    is_retired: bool
    links: list[Link]


def records(code: Code) -> list[Record]:
    """Empty where the project keeps no such log. Examples in fenced code are no records."""
    text = code.text(PATH)
    if not text:
        return []
    text = markdown.blanked(text, markdown.fences(text))
    _, *parts = re.split(_HEADING, text)
    starts = [heading.end() for heading in re.finditer(_HEADING, text)]
    found, line, counted = [], 1, 0
    for start, number, body in zip(starts, parts[::2], parts[1::2], strict=True):
        links = []
        for field in re.finditer(_FORMALIZES, body):
            line += text.count("\n", counted, start + field.start())
            counted = start + field.start()
            links += [Link(line, fact_id) for fact_id in re.findall(r"\w+(?:[.-]\w+)+", field[1])]
        found.append(Record(int(number), re.search(_RETIRED, body) is not None, links))
    return found


def cited_numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\(ADR-(\d{1,8})\)", text)]
