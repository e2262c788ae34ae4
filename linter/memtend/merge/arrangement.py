"""Where each piece goes in the merged file, and the blank lines between them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from memtend.merge import lines
from memtend.merge.identity import ROOT, Key, Version
from memtend.merge.lines import pick
from memtend.merge.pieces import HEADING, PROSE, Piece

_ITEM = "item"


class Arrangement:
    """The pieces of all three versions as one tree. Each follows the side that moved it."""

    def __init__(self, base: Version, ours: Version, theirs: Version) -> None:
        self.versions = base, ours, theirs
        self.pieces = base | theirs | ours
        self.parents = {key: self._parent(key) for key in self.pieces}
        self._children = [_children(version) for version in self.versions]
        self._gaps = [_gaps(version) for version in self.versions]
        self._habits = _habits(ours, theirs)

    def _parent(self, key: Key) -> Key:
        was, mine, yours = (version.get(key) for version in self.versions)
        if not (mine and yours):
            return self.pieces[key].parent
        if was and was.parent in (mine.parent, yours.parent):
            return pick(was.parent, mine.parent, yours.parent)
        # Both placed it. Standing among the invariants makes a fact core, and that holds.
        return yours.parent if _is_invariant(yours) and not _is_invariant(mine) else mine.parent

    def order(self) -> list[Key]:
        """Every key, unless the sides nested two sections in each other."""
        found: list[Key] = []
        waiting = [ROOT]
        while waiting:
            found.append(parent := waiting.pop())
            merged = _merge_order(*(children.get(parent, []) for children in self._children))
            own = [key for key in merged if self.parents[key] == parent]
            # What a section holds itself must stay above its sub-sections.
            waiting += sorted(own, key=lambda key: self.pieces[key].kind == HEADING)[::-1]
        return found[1:]

    def headings_above(self, keys: Collection[Key]) -> set[Key]:
        found: set[Key] = set()
        for key in keys:
            while (key := self.parents[key]) != ROOT and key not in found:
                found.add(key)
        return {key for key in found if self.pieces[key].kind == HEADING}

    def gap(self, above: Key, key: Key) -> str:
        """As the sides had it, or between new neighbours as is usual in that section."""
        was, mine, yours = (gaps.get((above, key)) for gaps in self._gaps)
        for gap in (pick(was, mine, yours), mine, yours):
            if gap is not None:
                return gap
        if above == ROOT:
            return ""
        shapes = _shape(self.pieces[above]), _shape(self.pieces[key])
        usual = self._habits.get((self.parents[key], *shapes)) or self._habits.get((None, *shapes))
        if usual and shapes[1] != PROSE:  # without a blank line, prose would continue what stands above it
            return usual.most_common(1)[0][0]
        return "" if shapes == (_ITEM, _ITEM) else "\n"


def _is_invariant(piece: Piece) -> bool:
    return piece.fact is not None and piece.fact.is_invariant


def _shape(piece: Piece) -> str:
    return piece.kind if piece.kind in (HEADING, PROSE) else _ITEM


def _children(version: Version) -> dict[Key, list[Key]]:
    children: dict[Key, list[Key]] = {}
    for key, piece in version.items():
        children.setdefault(piece.parent, []).append(key)
    return children


def _gaps(version: Version) -> dict[tuple[Key, Key], str]:
    return {(above, key): version[key].gap for above, key in pairwise([ROOT, *version])}


def _habits(*versions: Version) -> dict[tuple[Key | None, str, str], Counter[str]]:
    """The gaps found between each two shapes: under each parent, and under None in the whole file."""
    habits: dict[tuple[Key | None, str, str], Counter[str]] = {}
    for version in versions:
        for above, piece in pairwise(version.values()):
            for parent in (piece.parent, None):
                if (habit := (parent, _shape(above), _shape(piece))) not in habits:
                    habits[habit] = Counter()
                habits[habit][piece.gap] += 1
    return habits


def _merge_order(base: Sequence[Key], ours: Sequence[Key], theirs: Sequence[Key]) -> Iterator[Key]:
    """What a side added or moved follows the last piece above it that stayed put; ours before theirs."""
    following: dict[Key, list[Key]] = {}
    placed: set[Key] = set()
    for side in (ours, theirs):
        stable = {base[position] for position, _ in lines.matching(base, side)} if side else set()
        anchor = ROOT
        for key in side:
            if key in stable:
                anchor = key
            elif key not in placed:
                placed.add(key)
                following.setdefault(anchor, []).append(key)
    yield from following.get(ROOT, ())
    for key in base:
        if key not in placed:
            yield key
        yield from following.get(key, ())
