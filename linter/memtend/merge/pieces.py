"""The pieces that merge as units: cutting a file into them, and finding each one again in another version.

Facts, state lines and index lines are found by name. Headings and prose are found by their text and their place.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from memtend.core import archive_index, layout, markdown, state
from memtend.core.facts import Fact, FactFile
from memtend.core.markdown import Span
from memtend.core.text import Source
from memtend.merge import lines

HEADING, FACT, STATE, ENTRY, BULLET, PROSE = "heading", "fact", "state", "entry", "bullet", "prose"

# Stands for one piece in all three versions.
Key = int
ROOT: Key = -1

_PARAGRAPH = re.compile(r"(?:^[ \t]*+[^ \t\n].*\n)+", re.MULTILINE)
# Rewritten pieces are compared pair by pair, but only up to this many pairs.
_MOST_PAIRS = 10_000
# Two pieces are alike if they share more than this part of the shorter one's words.
_ALIKE = 0.3


class Piece(NamedTuple):
    """Whole lines, and the blank `gap` above them.

    `name` is a fact's id, a state key or an indexed id. `parent` is the position of the heading or bullet
    that holds the piece, or `ROOT`. `footer` is a span of `text`.
    """

    kind: str
    name: str
    text: str
    gap: str = ""
    parent: int = ROOT
    fact: Fact | None = None
    footer: Span = (0, 0)

    @property
    def before_footer(self) -> str:
        return self.text[: self.footer[0]]

    @property
    def comment(self) -> str:
        """The footer's text."""
        return self.text[self.footer[0] : self.footer[1]]

    @property
    def after_footer(self) -> str:
        return self.text[self.footer[1] :]

    @property
    def fields(self) -> dict[str, str]:
        return self.fact.fields if self.fact else {}


# A file's pieces in order. Here `Piece.parent` is a key.
Version = dict[Key, Piece]
# A piece's kind and name.
_Name = tuple[str, str]
# Positions in the base, by position in a side.
_Pairs = dict[int, int]


class _Region(NamedTuple):
    start: int
    end: int
    kind: str
    name: str = ""
    fact: Fact | None = None


class _Traits(NamedTuple):
    """What a piece is compared by. A heading's `words` stand for the pieces under it."""

    kind: str
    words: set[str]


def cut(path: str, text: str) -> list[Piece]:
    """`text` ends in a newline. The pieces and their gaps make it up again, but for blank lines at its end."""
    file = FactFile.parse(path, Source(text))
    line_start = file.source.line_start
    section_ends = {line_start(section.start): line_start(section.end) for section in file.sections}
    pieces: list[Piece] = []
    around: list[int] = []  # the positions of the headings and bullets that are still open
    reach: dict[int, int] = {}  # where each of those ends
    done = 0
    for start, end, region in _segments(text, _regions(file)):
        while around and reach[around[-1]] <= start:
            around.pop()
        parent = around[-1] if around else ROOT
        if start == region.start:
            around.append(len(pieces))
            reach[len(pieces)] = section_ends[start] if region.kind == HEADING else region.end
        pieces.append(_piece(region, start, text[start:end])._replace(gap=text[done:start], parent=parent))
        done = end
    return pieces


def identify(base: list[Piece], ours: list[Piece], theirs: list[Piece]) -> tuple[Version, Version, Version]:
    """A piece of the base has its position for a key. What both sides added alike shares a new one."""
    ambiguous = _ambiguous(base, ours, theirs)
    added: dict[Hashable, Key] = {}
    return dict(enumerate(base)), _keyed(base, ours, ambiguous, added), _keyed(base, theirs, ambiguous, added)


def _piece(region: _Region, start: int, text: str) -> Piece:
    fact = region.fact
    if fact and start <= fact.footer_start and fact.footer_end <= start + len(text):
        return Piece(FACT, fact.id, text, fact=fact, footer=(fact.footer_start - start, fact.footer_end - start))
    # A nested fact cuts its parent in two. The part with no footer, or without the first line, has no name.
    if start > region.start:
        return Piece(PROSE, "", text)
    return Piece(BULLET, "", text) if fact else Piece(region.kind, region.name, text)


def _regions(file: FactFile) -> list[_Region]:
    """What the parser knows by name, outermost first. One region may lie inside another."""
    source = file.source
    regions = {bullet.start: _Region(*bullet.span, BULLET) for bullet in file.bullets}
    for entry in state.entries(file):
        if region := regions.get(source.line_start(entry.start)):
            regions[region.start] = region._replace(kind=STATE, name=entry.key)
    if file.path == layout.INDEX:
        _add_index_lines(regions, source)
    for section in file.sections:
        start = source.line_start(section.start)
        regions[start] = _Region(start, source.line_end(section.body - 1), HEADING)
    facts = {fact.span: _Region(*fact.span, FACT, fact.id, fact) for fact in reversed(file.facts)}
    return sorted([*regions.values(), *facts.values()], key=lambda region: (region.start, -region.end))


def _add_index_lines(regions: dict[int, _Region], source: Source) -> None:
    for line in archive_index.parse(source):
        if not (line.file or "-" in line.id):
            continue  # a remark such as "- Note: ..." has the shape of an entry too
        if line.is_row:
            regions[line.start] = _Region(line.start, line.end, ENTRY, line.id)
        elif bullet := regions.get(line.start):
            regions[line.start] = _Region(line.start, bullet.end, ENTRY, line.id)


def _segments(text: str, regions: list[_Region]) -> Iterator[tuple[int, int, _Region]]:
    """The start and end of each stretch that is not blank, with the innermost region over it."""
    fences = markdown.fences(text)
    for start, end, region in _stretches(regions, len(text)):
        if not region:
            for span in _paragraphs(text, start, end, fences):
                yield (*span, _Region(*span, PROSE))
        elif filled := list(_PARAGRAPH.finditer(text, start, end)):
            yield filled[0].start(), filled[-1].end(), region


def _stretches(regions: list[_Region], length: int) -> Iterator[tuple[int, int, _Region | None]]:
    """The text cut at the edge of every region."""
    edges = {0, length}
    for region in regions:
        edges.update((region.start, region.end))
    waiting = regions[::-1]
    around: list[_Region] = []
    for start, end in pairwise(sorted(edges)):
        while waiting and waiting[-1].start <= start:
            around.append(waiting.pop())
        while around and around[-1].end <= start:
            around.pop()
        yield start, end, around[-1] if around else None


def _paragraphs(text: str, start: int, end: int, fences: list[Span]) -> list[Span]:
    """A blank line inside a code fence ends none."""
    spans: list[Span] = []
    for match in _PARAGRAPH.finditer(text, start, end):
        first = match.start()
        if spans and markdown.inside(first - 1, fences):
            first, _ = spans.pop()
        spans.append((first, match.end()))
    return spans


def _keyed(base: list[Piece], side: list[Piece], ambiguous: set[_Name], added: dict[Hashable, Key]) -> Version:
    """`added` holds the keys of new pieces, and is shared by the sides."""
    keys = {ROOT: ROOT} | _by_name(base, side, ambiguous) | _by_text(base, side)
    seen: Counter[Hashable] = Counter()
    for position, piece in enumerate(side):
        if position not in keys:
            label = (piece.kind, piece.name) if piece.name else (keys[piece.parent], piece.text.strip())
            seen[label] += 1
            keys[position] = added.setdefault((label, seen[label]), len(base) + len(added))
    return {keys[position]: piece._replace(parent=keys[piece.parent]) for position, piece in enumerate(side)}


def _occurrences(pieces: list[Piece]) -> dict[_Name, list[int]]:
    found: dict[_Name, list[int]] = {}
    for position, piece in enumerate(pieces):
        if piece.name:
            found.setdefault((piece.kind, piece.name), []).append(position)
    return found


def _ambiguous(base: list[Piece], ours: list[Piece], theirs: list[Piece]) -> set[_Name]:
    """Names that the base repeats and both sides have fewer of.

    Each side may have kept another copy, so that following both removals would leave none. They count as new.
    """
    was, mine, yours = map(_occurrences, (base, ours, theirs))
    return {
        name
        for name, positions in was.items()
        if all(0 < len(side.get(name, ())) < len(positions) for side in (mine, yours))
    }


def _by_name(base: list[Piece], side: list[Piece], ambiguous: set[_Name]) -> _Pairs:
    """Of a repeated name, copies with one wording pair first, and then the rest in order."""
    was = _occurrences(base)
    known: _Pairs = {}
    for name, new in _occurrences(side).items():
        old = [] if name in ambiguous else was.get(name, [])
        pairs = _equal(_wordings(base, old), _wordings(side, new))
        known.update(pairs)
        known.update(zip(*_unpaired(pairs, new, old), strict=False))
    return known


def _by_text(base: list[Piece], side: list[Piece]) -> _Pairs:
    """First what stands unchanged, then what has moved, then what was rewritten where it stood."""
    old, new = _unnamed(base), _unnamed(side)
    matches = lines.matching([base[at].text for at in old], [side[at].text for at in new])
    known = {new[second]: old[first] for first, second in matches}

    fresh, gone = _unpaired(known, new, old)
    known.update(_equal(_wordings(base, gone), _wordings(side, fresh)))

    fresh, gone = _unpaired(known, new, old)
    before, after = _traits(base, gone), _traits(side, fresh)
    for was, now in lines.hunks(matches, len(old), len(new)):
        known.update(_rewritten(_among(before, old[was.start : was.stop]), _among(after, new[now.start : now.stop])))

    # A section can be renamed and moved at once; what it holds gives it away.
    fresh, gone = _unpaired(known, after, before)
    headings = [at for at in gone if base[at].kind == HEADING]
    return known | _alike(_among(before, headings), _among(after, fresh))


def _unnamed(pieces: list[Piece]) -> list[int]:
    return [at for at, piece in enumerate(pieces) if not piece.name]


def _wordings(pieces: list[Piece], positions: list[int]) -> dict[int, str]:
    return {at: pieces[at].before_footer or pieces[at].text for at in positions}


def _equal(old: dict[int, str], new: dict[int, str]) -> _Pairs:
    """Pair the positions that have the same label, in order."""
    waiting: dict[str, list[int]] = {}
    for position, label in reversed(old.items()):
        waiting.setdefault(label, []).append(position)
    return {position: waiting[label].pop() for position, label in new.items() if waiting.get(label)}


def _unpaired(pairs: _Pairs, new: Iterable[int], old: Iterable[int]) -> tuple[list[int], list[int]]:
    taken = set(pairs.values())
    return [at for at in new if at not in pairs], [at for at in old if at not in taken]


def _traits(pieces: list[Piece], positions: list[int]) -> dict[int, _Traits]:
    """A placeholder has none: it gives way to the first bullet, and is not rewritten into it."""
    traits = {}
    for at in positions:
        piece = pieces[at]
        if piece.kind == HEADING:
            traits[at] = _Traits(HEADING, set())
        elif not markdown.is_placeholder(piece.text):
            traits[at] = _Traits(piece.kind, set(piece.text.split()[1:]))
    for piece in pieces:
        if piece.parent in traits and traits[piece.parent].kind == HEADING:
            traits[piece.parent].words.add(piece.name or piece.text)
    return traits


def _among(traits: dict[int, _Traits], positions: list[int]) -> dict[int, _Traits]:
    return {at: traits[at] for at in positions if at in traits}


def _alike(old: dict[int, _Traits], new: dict[int, _Traits]) -> _Pairs:
    """Pair the pieces that share enough words, the most alike first."""
    if len(old) * len(new) > _MOST_PAIRS:
        return {}
    scores = []
    for first, one in old.items():
        for second, other in new.items():
            shared = len(one.words & other.words)
            if one.kind == other.kind and shared > _ALIKE * min(len(one.words), len(other.words)):
                scores.append((-shared / len(one.words | other.words), second, first))
    pairs: _Pairs = {}
    for _, second, first in sorted(scores):
        if second not in pairs and first not in pairs.values():
            pairs[second] = first
    return pairs


def _rewritten(old: dict[int, _Traits], new: dict[int, _Traits]) -> _Pairs:
    """The most alike pair up, and then the rest in order, as in a text merge.

    A section whose content has all gone was removed rather than renamed.
    """
    pairs = _alike(old, new)
    fresh, gone = _unpaired(pairs, new, old)
    gone = [at for at in gone if old[at].kind != HEADING or not old[at].words]
    return pairs | _equal({at: old[at].kind for at in gone}, {at: new[at].kind for at in fresh})
