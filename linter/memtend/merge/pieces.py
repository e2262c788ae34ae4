"""Cutting a file into the pieces that merge as units: headings, facts, state lines, index lines and prose."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memtend.core import archive_index, layout, markdown, state
from memtend.core.facts import Fact, FactFile
from memtend.core.markdown import Span
from memtend.core.text import Source

HEADING, FACT, STATE, ENTRY, BULLET, PROSE = "heading", "fact", "state", "entry", "bullet", "prose"

_PARAGRAPH = re.compile(r"(?:^[ \t]*+[^ \t\n].*\n)+", re.MULTILINE)


class Piece(NamedTuple):
    """Whole lines, and the blank `gap` above them.

    `name` is a fact's id, a state key or an indexed id. `parent` is the position of the heading or bullet
    that holds the piece, or -1. `footer` is a span of `text`.
    """

    kind: str
    name: str
    text: str
    gap: str = ""
    parent: int = -1
    fact: Fact | None = None
    footer: Span = (0, 0)


class _Region(NamedTuple):
    start: int
    end: int
    kind: str
    name: str = ""
    fact: Fact | None = None


def cut(path: str, text: str) -> list[Piece]:
    """`text` ends in a newline. The pieces and their gaps make it up again, but for blank lines at its end."""
    file = FactFile.parse(path, Source(text))
    line_start = file.source.line_start
    section_ends = {line_start(section.start): line_start(section.end) for section in file.sections}
    pieces: list[Piece] = []
    around: list[tuple[int, int]] = []  # each open heading or bullet: its position, and where its reach ends
    done = 0
    for start, end, region in _segments(text, _regions(file)):
        while around and around[-1][1] <= start:
            around.pop()
        piece = Piece(region.kind, region.name, text[start:end], text[done:start], around[-1][0] if around else -1)
        if (fact := region.fact) and start <= fact.footer_span[0] and fact.footer_span[1] <= end:
            piece = piece._replace(fact=fact, footer=(fact.footer_span[0] - start, fact.footer_span[1] - start))
        elif fact or start > region.start:  # what a nested fact cuts off from its parent's footer or first line
            piece = piece._replace(kind=BULLET if start == region.start else PROSE, name="")
        if start == region.start:
            around.append((len(pieces), section_ends[start] if region.kind == HEADING else region.end))
        pieces.append(piece)
        done = end
    return pieces


def _regions(file: FactFile) -> list[_Region]:
    """What the parser knows by name, outermost first. One region may lie inside another."""
    source = file.source
    regions = {bullet.start: _Region(*bullet.span, BULLET) for bullet in file.bullets}
    for entry in state.entries(file):
        if region := regions.get(source.line_start(entry.start)):
            regions[region.start] = region._replace(kind=STATE, name=entry.key)
    for line in archive_index.parse(source) if file.path == layout.INDEX else ():
        # A remark such as "- Note: ..." has the shape of an entry too.
        if (line.file or "-" in line.id) and (line.is_row or line.start in regions):
            regions[line.start] = _Region(
                line.start, line.end if line.is_row else regions[line.start].end, ENTRY, line.id
            )
    for section in file.sections:
        start = source.line_start(section.start)
        regions[start] = _Region(start, source.line_end(section.body - 1), HEADING)
    facts = {fact.span: _Region(*fact.span, FACT, fact.id, fact) for fact in reversed(file.facts)}
    return sorted([*regions.values(), *facts.values()], key=lambda region: (region.start, -region.end))


def _segments(text: str, regions: list[_Region]) -> Iterator[tuple[int, int, _Region]]:
    """Each stretch that is not blank, with the innermost region over it."""
    fences = markdown.fences(text)
    edges = sorted({0, len(text), *(edge for region in regions for edge in region[:2])})
    waiting = regions[::-1]
    around: list[_Region] = []
    for start, end in pairwise(edges):
        while waiting and waiting[-1].start <= start:
            around.append(waiting.pop())
        while around and around[-1].end <= start:
            around.pop()
        paragraphs = [match.span() for match in _PARAGRAPH.finditer(text, start, end)]
        if not around:
            yield from ((*span, _Region(*span, PROSE)) for span in _joined(paragraphs, fences))
        elif paragraphs:
            yield paragraphs[0][0], paragraphs[-1][1], around[-1]


def _joined(paragraphs: list[Span], fences: list[Span]) -> list[Span]:
    """A blank line inside a code fence ends nothing."""
    joined: list[Span] = []
    for start, end in paragraphs:
        if joined and markdown.inside(start - 1, fences):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
