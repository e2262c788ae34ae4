"""The one parser for files that hold facts: which bullet each footer belongs to, and where each block lies.

An outline is plain data, so that it can be cached as JSON; `facts.FactFile` is the view that callers use.
"""

import re
from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from memtend.core import footer, limits, markdown
from memtend.core.footer import Footer
from memtend.core.markdown import Heading, Item, Span, Structure
from memtend.core.text import Source, pattern

# A bullet or number, and any checkbox after it: "- ", "1. [x] ".
MARKER = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t\xa0]*(?:\[([ xX\xa0])\](?![(\[])[ \t]*)?")
# A formatter that knows no task lists may escape a checkbox.
THREAD_MARKER = pattern(r"(?:[-*+]|\d{1,9}[.)])[ \t\xa0]*\\?\[([ xX\xa0])\\?\](?![(\[])")
_COMMENT_LINE = pattern(r"[ \t]*<!--(?:(?!-->|<!--).)*-->[ \t]*(?:\n|\Z)", re.DOTALL)
# Nothing but blank lines, quote marks and comments.
_GAP = pattern(r"(?:[ \t\n>]|<!--(?:(?!-->|<!--).)*-->[ \t]*\n?)*", re.DOTALL)
_NO_ITEM = -1


class HeadingRow(NamedTuple):
    start: int
    end: int
    level: int
    title: str
    line: int


class BulletRow(NamedTuple):
    start: int
    end: int
    line: int
    checkbox: str


class FactRow(NamedTuple):
    """`facts.Fact` explains these."""

    fields: dict[str, str]
    start: int
    end: int
    line: int
    checkbox: str
    has_bullet: bool
    holes: list[Span]
    footer_start: int
    footer_end: int
    footer_line: int
    footer_column: int


class Fault(NamedTuple):
    line: int
    column: int
    fact: str
    message: str


class Outline(NamedTuple):
    """From the cache, it and its rows come back as lists, so readers rebuild each: `FactRow(*row)`."""

    headings: list[HeadingRow]
    facts: list[FactRow]
    bullets: list[BulletRow]
    faults: list[Fault]
    length: int


def outline(source: Source) -> Outline:
    structure = markdown.parse(source.text)
    for item in structure.items:
        if item.depth > limits.LIST_DEPTH:
            message = f"file nests lists more than {limits.LIST_DEPTH} deep, so its footers were not read"
            return Outline([], [], [], [_fault(source, item.start, "", message)], 0)

    code = sorted(structure.fences + structure.inline_code)
    footers = [each for each in footer.find(source.text) if not markdown.inside(each.start, code)]
    owners = _lift_to_threads(source.text, structure.items, _owners(source.text, structure.items, footers))
    return Outline(
        headings=[HeadingRow(*heading, source.line(heading.start)) for heading in structure.headings],
        facts=_facts(source, structure, footers, owners),
        bullets=_bullets(source, structure, set(owners)),
        faults=_faults(source, structure, code, footers),
        length=len(source.text),
    )


def _facts(source: Source, structure: Structure, footers: list[Footer], owners: list[int]) -> list[FactRow]:
    items = [None if owner == _NO_ITEM else structure.items[owner] for owner in owners]
    spans = [_block(source, item, each) for item, each in zip(items, footers, strict=True)]
    facts = []
    for each, item, (start, end), holes in zip(footers, items, spans, _holes(spans), strict=True):
        if not footer.is_id(each.fields.get("id", "")):
            continue
        row = FactRow(
            fields=each.fields,
            start=start,
            end=end,
            line=source.line(start),
            checkbox=_thread_box(source.text, item, structure.headings) if item else "",
            has_bullet=item is not None,
            holes=_apart_from(each, holes),
            footer_start=each.start,
            footer_end=each.end,
            footer_line=source.line(each.start),
            footer_column=source.column(each.start),
        )
        facts.append(row)
    return facts


def _apart_from(own: Footer, holes: list[Span]) -> list[Span]:
    """With two footers on one line, the other fact's block covers this footer, and must not cut it out."""
    return [(start, end) for start, end in holes if end <= own.start or own.end <= start]


def _bullets(source: Source, structure: Structure, owners: set[int]) -> list[BulletRow]:
    bullets = []
    for position, item in enumerate(structure.items):
        if item.parent == _NO_ITEM and position not in owners:
            checkbox = _thread_box(source.text, item, structure.headings)
            bullets.append(BulletRow(*_lines(source, item), source.line(item.start), checkbox))
    return bullets


def _faults(source: Source, structure: Structure, code: list[Span], footers: list[Footer]) -> list[Fault]:
    hidden = _commented_out(source.text, code, footers)
    faults = []
    for each in footers:
        if markdown.inside(each.start, hidden):
            messages = ["is inside another comment"]
        elif markdown.inside(each.start, structure.open_fences):
            messages = ["is inside a code fence that is never closed"]
        else:
            messages = each.faults
        for message in messages:
            faults.append(_fault(source, each.start, each.fields.get("id", ""), f"footer {message}"))
    return faults


def _fault(source: Source, offset: int, fact_id: str, message: str) -> Fault:
    return Fault(source.line(offset), source.column(offset), fact_id, message)


def _commented_out(text: str, code: list[Span], footers: list[Footer]) -> list[Span]:
    """Where someone has put `<!--` and `-->` round other comments. HTML has no such thing, so the intent is unclear."""
    if text.count("<!--") <= len(footers):
        return []
    rest = markdown.blanked(text, [*code, *((each.start, each.end) for each in footers)])
    return list(markdown.comments(rest))


def _owners(text: str, items: list[Item], footers: list[Footer]) -> list[int]:
    """For each footer, the position of its list item, or `_NO_ITEM`. An item has one footer at most."""
    starts = [item.start for item in items]
    owners = []
    taken = set()
    for each in footers:
        chain = _ancestry(items, bisect_right(starts, each.start) - 1)
        free = [position for position in _candidates(text, items, chain, each) if position not in taken]
        owner = free[0] if free else _NO_ITEM
        owners.append(owner)
        taken.add(owner)
    return owners


def _candidates(text: str, items: list[Item], chain: list[int], each: Footer) -> list[int]:
    """The innermost item around the footer; or else the items just above it, outermost first."""
    for position in chain:
        if each.start < items[position].end:
            return [position]
    if chain and _directly_below(text, items[chain[-1]], each):
        return chain[::-1]
    return []


def _ancestry(items: list[Item], position: int) -> list[int]:
    """An item and those around it, innermost first."""
    chain = []
    while position >= 0:
        chain.append(position)
        position = items[position].parent
    return chain


def _directly_below(text: str, item: Item, each: Footer) -> bool:
    """A formatter puts a blank line before a footer that is not indented."""
    near = each.start - item.end < 1000
    return near and _GAP().fullmatch(text, item.end, each.start) is not None


def _lift_to_threads(text: str, items: list[Item], owners: list[int]) -> list[int]:
    """A checkbox whose only footer is indented under its last sub-bullet is still one thread."""
    chains = [_ancestry(items, owner) for owner in owners]
    footers_within = Counter(chain[-1] for chain in chains if chain)
    lifted = []
    for owner, chain in zip(owners, chains, strict=True):
        if len(chain) > 1 and footers_within[chain[-1]] == 1 and _ends_thread(text, items[owner], items[chain[-1]]):
            lifted.append(chain[-1])
        else:
            lifted.append(owner)
    return lifted


def _ends_thread(text: str, item: Item, top: Item) -> bool:
    return item.end == top.end and bool(_checkbox(text, top)) and not _checkbox(text, item)


def _checkbox(text: str, item: Item) -> str:
    """One of "open" and "closed", or "" for a plain bullet."""
    marker = MARKER.match(text, item.start)
    if not (marker and marker[1]):
        return ""
    return "closed" if marker[1] in "xX" else "open"


def _thread_box(text: str, item: Item, headings: list[Heading]) -> str:
    """As `_checkbox`. An escaped one counts only where threads are kept: elsewhere it is a fact's first characters."""
    if box := _checkbox(text, item):
        return box
    marker = THREAD_MARKER().match(text, item.start)
    if not (marker and marker[0].endswith("\\]")):
        return ""
    above = bisect_right(headings, item.start, key=lambda heading: heading.start)
    if above and "thread" not in headings[above - 1].title.lower():
        return ""
    return "closed" if marker[1] in "xX" else "open"


def _lines(source: Source, item: Item) -> Span:
    """An item's whole lines, without the blank ones that follow it."""
    last = item.start + len(source.text[item.start : item.end].rstrip()) - 1
    if source.text[last] == ">" and not source.text[source.line_start(last) : last].strip(" \t>"):
        last = max(item.start, source.line_start(last) - 1)
    return source.line_start(item.start), source.line_end(last)


def _block(source: Source, item: Item | None, each: Footer) -> Span:
    """The lines that move with a fact: its item, its footer, and comments right after that."""
    start, end = _lines(source, item) if item else (source.line_start(each.start), 0)
    end = max(end, source.line_end(each.end - 1))
    while (comment := _COMMENT_LINE().match(source.text, end)) and not any(footer.find(comment[0])):
        end = comment.end()
    return start, end


def _holes(spans: list[Span]) -> list[list[Span]]:
    """For each block, the blocks of facts nested directly in it."""
    holes: list[list[Span]] = [[] for _ in spans]
    around: list[int] = []
    outermost_first = sorted((start, -end, position) for position, (start, end) in enumerate(spans))
    ends = [end for _, end in spans]
    for _, _, position in outermost_first:
        while around and ends[around[-1]] < ends[position]:
            around.pop()
        if around:
            if spans[around[-1]] == spans[position]:
                continue
            holes[around[-1]].append(spans[position])
        around.append(position)
    return holes
