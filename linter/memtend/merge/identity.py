"""Recognising one piece in three versions of a file. Facts have ids; prose is known by its text and its place."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from memtend.core import markdown
from memtend.merge import lines
from memtend.merge.pieces import HEADING, Piece

Key = int
ROOT: Key = -1
# A file's pieces in order. Here `Piece.parent` is a key.
Version = dict[Key, Piece]

_MOST_PAIRS = 10_000
_ALIKE = 0.3


def identify(base: list[Piece], ours: list[Piece], theirs: list[Piece]) -> tuple[Version, Version, Version]:
    """A piece of the base has its position for a key. What both sides added alike shares a new one."""
    ambiguous = _ambiguous(base, ours, theirs)
    added: dict[Hashable, Key] = {}

    def keyed(side: list[Piece]) -> Version:
        known = _by_name(base, side, ambiguous) | _by_text(base, side)
        keys = {ROOT: ROOT}
        seen: Counter[Hashable] = Counter()
        for position, piece in enumerate(side):
            if position in known:
                keys[position] = known[position]
            else:
                label = (piece.kind, piece.name) if piece.name else (keys[piece.parent], piece.text.strip())
                seen[label] += 1
                keys[position] = added.setdefault((label, seen[label]), len(base) + len(added))
        return {keys[position]: piece._replace(parent=keys[piece.parent]) for position, piece in enumerate(side)}

    return dict(enumerate(base)), keyed(ours), keyed(theirs)


def _occurrences(pieces: Sequence[Piece]) -> dict[tuple[str, str], list[int]]:
    found: dict[tuple[str, str], list[int]] = {}
    for position, piece in enumerate(pieces):
        if piece.name:
            found.setdefault((piece.kind, piece.name), []).append(position)
    return found


def _ambiguous(base: list[Piece], ours: list[Piece], theirs: list[Piece]) -> set[tuple[str, str]]:
    """Names that the base repeats and both sides have fewer of.

    Each side may have kept another copy, so that following both removals would leave none. They count as new.
    """
    was, mine, yours = map(_occurrences, (base, ours, theirs))
    return {
        name
        for name, positions in was.items()
        if all(0 < len(side.get(name, ())) < len(positions) for side in (mine, yours))
    }


def _by_name(base: list[Piece], side: list[Piece], ambiguous: set[tuple[str, str]]) -> dict[int, int]:
    """Positions in the base, by position in the side. Of a repeated name, copies with one wording pair first."""
    was = _occurrences(base)
    known: dict[int, int] = {}
    for name, new in _occurrences(side).items():
        old = [] if name in ambiguous else was.get(name, [])
        pairs = _equal(((at, _wording(base[at])) for at in old), ((at, _wording(side[at])) for at in new))
        known |= pairs | dict(zip(*_unpaired(pairs, new, old), strict=False))
    return known


def _wording(piece: Piece) -> str:
    return piece.text[: piece.footer[0]] or piece.text


def _equal(old: Iterable[tuple[int, str]], new: Iterable[tuple[int, str]]) -> dict[int, int]:
    waiting: dict[str, list[int]] = {}
    for position, label in reversed(list(old)):
        waiting.setdefault(label, []).append(position)
    return {position: waiting[label].pop() for position, label in new if waiting.get(label)}


def _unpaired(pairs: dict[int, int], new: Iterable[int], old: Iterable[int]) -> tuple[list[int], list[int]]:
    taken = set(pairs.values())
    return [at for at in new if at not in pairs], [at for at in old if at not in taken]


def _by_text(base: list[Piece], side: list[Piece]) -> dict[int, int]:
    """First what stands unchanged, then what has moved, then what was rewritten where it stood."""
    old, new = ([at for at, piece in enumerate(pieces) if not piece.name] for pieces in (base, side))
    matches = lines.matching([base[at].text for at in old], [side[at].text for at in new])
    known = {new[second]: old[first] for first, second in matches}
    fresh, gone = _unpaired(known, new, old)
    known |= _equal(((at, base[at].text) for at in gone), ((at, side[at].text) for at in fresh))
    fresh, gone = _unpaired(known, new, old)
    before, after = _traits(base, gone), _traits(side, fresh)
    for hunk in lines.hunks(matches, len(old), len(new)):
        left = {old[at]: before[old[at]] for at in hunk.old if old[at] in before}
        right = {new[at]: after[new[at]] for at in hunk.new if new[at] in after}
        known |= _rewritten(left, right)
    # A section can be renamed and moved at once; what it holds gives it away.
    fresh, gone = _unpaired(known, after, before)
    left = {at: before[at] for at in gone if before[at][0] == HEADING}
    return known | _alike(left, {at: after[at] for at in fresh})


# A piece's kind, and its words; for a heading that holds anything, what it holds.
_Traits = dict[int, tuple[str, set[str]]]


def _traits(pieces: list[Piece], positions: list[int]) -> _Traits:
    """A placeholder has none: it gives way to the first bullet, and is not rewritten into it."""
    traits: _Traits = {
        at: (pieces[at].kind, set() if pieces[at].kind == HEADING else set(pieces[at].text.split()[1:]))
        for at in positions
        if pieces[at].kind == HEADING or not markdown.is_placeholder(pieces[at].text)
    }
    for piece in pieces:
        if piece.parent in traits and pieces[piece.parent].kind == HEADING:
            traits[piece.parent][1].add(piece.name or piece.text)
    return traits


def _alike(old: _Traits, new: _Traits) -> dict[int, int]:
    if len(old) * len(new) > _MOST_PAIRS:
        return {}
    scores = [
        (-len(words & others) / len(words | others), second, first)
        for first, (kind, words) in old.items()
        for second, (other_kind, others) in new.items()
        if kind == other_kind and len(words & others) > _ALIKE * min(len(words), len(others))
    ]
    pairs: dict[int, int] = {}
    for _, second, first in sorted(scores):
        if second not in pairs and first not in pairs.values():
            pairs[second] = first
    return pairs


def _rewritten(old: _Traits, new: _Traits) -> dict[int, int]:
    """The most alike pair up, and then the rest in order, as in a text merge.

    A section whose content has all gone was removed rather than renamed.
    """
    pairs = _alike(old, new)
    fresh, gone = _unpaired(pairs, new, old)
    gone = [at for at in gone if old[at][0] != HEADING or not old[at][1]]
    return pairs | _equal(((at, old[at][0]) for at in gone), ((at, new[at][0]) for at in fresh))
