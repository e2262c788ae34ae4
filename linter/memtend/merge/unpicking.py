"""Three versions to merge, from a file that a person has begun to settle.

The file is read once as ours and once as theirs. What stands outside the markers is then the same on both sides,
so whatever the person wrote there survives the merge.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from memtend.merge import markers, pieces
from memtend.merge.pieces import Piece


def unpick(path: str, marked: str, base: str, ours: str, theirs: str) -> tuple[str, str, str] | None:
    """None if a conflict lacks one of its markers.

    To git a move is a removal and an addition. Where it applied one half and marked the other, one reading would
    seem to have removed the piece, or to have it twice; both are undone here.
    """
    if not (sides := markers.sides(marked)):
        return None
    was, mine, yours, first, second = (
        pieces.cut(path, text.removesuffix("\n") + "\n") for text in (base, ours, theirs, sides.ours, sides.theirs)
    )
    half_moved = (_labels(first).keys() ^ _labels(second).keys()) & _labels(mine).keys() & _labels(yours).keys()
    return (
        _joined(piece for piece in was if _label(piece) not in half_moved),
        _joined(_without_spares(first, mine, second)),
        _joined(_without_spares(second, yours, first)),
    )


def _label(piece: Piece) -> tuple[str, str]:
    return piece.kind, piece.name or piece.text


def _labels(cut: list[Piece]) -> Counter[tuple[str, str]]:
    return Counter(map(_label, cut))


def _without_spares(reading: list[Piece], side: list[Piece], other: list[Piece]) -> Iterator[Piece]:
    """A fact that this side has once loses a second copy that is the same, or that only the other reading needs."""
    staged, there = _labels(side), _labels(other)
    others = {piece.text for piece in other}
    has_own = {_label(piece) for piece in reading if piece.text not in others}
    seen = set()
    for piece in reading:
        label = _label(piece)
        is_spare = piece.text in seen or (piece.text in others and label in has_own and there[label] == 1)
        if not (piece.name and staged[label] == 1 and is_spare):
            seen.add(piece.text)
            yield piece


def _joined(cut: Iterable[Piece]) -> str:
    return "".join(piece.gap + piece.text for piece in cut)
