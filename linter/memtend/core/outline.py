"""The one parser for files that hold facts: which bullet each footer belongs to, and where each block lies.

An outline is plain data, so that it can be cached as JSON; `facts.FactFile` is the view that callers use.
"""

import re
from bisect import bisect_right
from collections import Counter
from typing import Any

from memtend.core import footer, limits, markdown
from memtend.core.footer import Footer
from memtend.core.markdown import Heading, Item, Span, Structure
from memtend.core.text import Source, pattern

Outline = dict[str, Any]

MARKER = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t\xa0]*(?:\[([ xX\xa0])\](?![(\[])[ \t]*)?")
# A formatter that knows no task lists may escape a checkbox.
THREAD_MARKER = pattern(r"(?:[-*+]|\d{1,9}[.)])[ \t\xa0]*\\?\[([ xX\xa0])\\?\](?![(\[])")
_COMMENT_LINE = pattern(r"[ \t]*<!--(?:(?!-->|<!--).)*-->[ \t]*(?:\n|\Z)", re.DOTALL)
_GAP = pattern(r"(?:[ \t\n>]|<!--(?:(?!-->|<!--).)*-->[ \t]*\n?)*", re.DOTALL)


def outline(source: Source) -> Outline:
    text = source.text
    structure = markdown.parse(text)
    if deep := next((item for item in structure.items if item.depth > limits.LIST_DEPTH), None):
        fault = f"file nests lists more than {limits.LIST_DEPTH} deep, so its footers were not read"
        return {
            "headings": [],
            "facts": [],
            "bullets": [],
            "faults": [_fault(source, deep.start, "", fault)],
            "length": 0,
        }

    code = sorted(structure.fences + structure.inline_code)
    footers = [each for each in footer.find(text) if not markdown.inside(each.start, code)]
    owners = _owners(source, structure.items, footers)
    spans = [_block(source, structure.items, each, owner) for each, owner in zip(footers, owners, strict=True)]
    facts, faults = [], []
    hidden = _commented_out(text, code, footers)
    for each, owner, span, holes in zip(footers, owners, spans, _holes(spans), strict=True):
        fact_id = each.fields.get("id", "")
        faults += [_fault(source, each.start, fact_id, f"footer {fault}") for fault in _faults(each, structure, hidden)]
        if footer.is_id(fact_id):
            box = _thread_box(text, structure.items[owner], structure.headings) if owner >= 0 else None
            lines = source.line(span[0]), source.line(each.start), source.column(each.start)
            holes = [hole for hole in holes if hole[1] <= each.start or each.end <= hole[0]]  # two footers on a line
            facts.append([each.fields, span, holes, (each.start, each.end), lines, box])
    taken = set(owners)
    bullets = [
        [_lines(source, item), source.line(item.start), _thread_box(text, item, structure.headings)]
        for position, item in enumerate(structure.items)
        if item.parent < 0 and position not in taken
    ]
    headings = [[*heading, source.line(heading.start)] for heading in structure.headings]
    return {"headings": headings, "facts": facts, "bullets": bullets, "faults": faults, "length": len(text)}


def _fault(source: Source, offset: int, fact_id: str, message: str) -> list[Any]:
    return [source.line(offset), source.column(offset), fact_id, message]


def _commented_out(text: str, code: list[Span], footers: list[Footer]) -> list[Span]:
    """Where someone has put `<!--` and `-->` round other comments. HTML has no such thing, so the intent is unclear."""
    if text.count("<!--") <= len(footers):
        return []
    rest = markdown.blanked(text, [*code, *((each.start, each.end) for each in footers)])
    return list(markdown.comments(rest))


def _faults(each: Footer, structure: Structure, hidden: list[Span]) -> list[str]:
    if markdown.inside(each.start, hidden):
        return ["is inside another comment"]
    if markdown.inside(each.start, structure.open_fences):
        return ["is inside a code fence that is never closed"]
    return each.faults


def _owners(source: Source, items: list[Item], footers: list[Footer]) -> list[int]:
    """For each footer, the position of its list item, or -1."""
    starts = [item.start for item in items]
    owners: list[int] = []
    taken = set()
    for each in footers:
        chain = _ancestry(items, bisect_right(starts, each.start) - 1)
        around = [position for position in chain if each.start < items[position].end]
        if around:
            candidates = around[:1]
        elif chain and _directly_below(source.text, items[chain[-1]], each):
            candidates = chain[::-1]
        else:
            candidates = []
        owners.append(next((position for position in candidates if position not in taken), -1))
        taken.add(owners[-1])
    return _lift_to_threads(source.text, items, owners)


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
        top = chain[-1] if chain else -1
        alone = len(chain) > 1 and footers_within[top] == 1 and items[owner].end == items[top].end
        lifted.append(top if alone and _checkbox(text, items[top]) and not _checkbox(text, items[owner]) else owner)
    return lifted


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


def _block(source: Source, items: list[Item], each: Footer, owner: int) -> Span:
    """The lines that move with a fact: its item, its footer, and comments right after that."""
    start, end = _lines(source, items[owner]) if owner >= 0 else (source.line_start(each.start), 0)
    end = max(end, source.line_end(each.end - 1))
    while (comment := _COMMENT_LINE().match(source.text, end)) and not any(footer.find(comment[0])):
        end = comment.end()
    return start, end


def _holes(spans: list[Span]) -> list[list[Span]]:
    """For each block, the blocks of facts nested directly in it."""
    holes: list[list[Span]] = [[] for _ in spans]
    around: list[int] = []
    for position in sorted(range(len(spans)), key=lambda position: (spans[position][0], -spans[position][1])):
        while around and spans[around[-1]][1] < spans[position][1]:
            around.pop()
        if around and spans[around[-1]] == spans[position]:
            continue
        if around:
            holes[around[-1]].append(spans[position])
        around.append(position)
    return holes
