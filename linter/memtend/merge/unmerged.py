"""The versions from which each conflicted file is redone, given what a person has done to it since git stopped.

Three versions to merge, from a file that a person has begun to settle.

The file is read once as ours and once as theirs. What stands outside the markers is then the same on both sides,
so whatever the person wrote there survives the merge.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.memory import Memory
from memtend.core.text import Source
from memtend.merge import markers, pieces
from memtend.merge.conflicts import Index, Stages
from memtend.merge.files import merge
from memtend.merge.pieces import Piece
from memtend.store import files, git, git_tree
from memtend.store.workspace import Workspace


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


_BY_HAND = "settle it by hand, or start again with: memtend resolve --force"


class Unmerged(NamedTuple):
    """`stages` is what git holds. `sides` is what to merge, or None where a person has settled the file."""

    path: str
    stages: Stages
    sides: Stages | None


def find(workspace: Workspace, index: Index, force: bool) -> Iterator[Unmerged | tuple[str, Refusal]]:
    """The archive comes first, since it decides what a removal from another file meant."""
    commits = _commits(workspace)
    crossed = False
    for path in sorted(index.unmerged, key=lambda path: not path.startswith(layout.ARCHIVE)):
        try:
            stages = staged = index.stages(path)
            # Git takes a thread that went into a new archive file for a rename, and mixes the two files' versions.
            if commits and _differ(staged, true := _versions(commits, path)):
                stages, crossed = true, True
            yield Unmerged(path, stages, stages if force else _sides(workspace.root, index, path, staged, stages))
        except Refusal as error:
            yield path, error
    if crossed:
        yield from _carried_off(commits, {*index.paths, *workspace.memory.paths})


def _commits(workspace: Workspace) -> list[Memory]:
    """The base, ours and theirs; none for a stash or a squash, which leave no record of theirs."""
    git_dir, head = git.position(workspace.root)
    incoming = git_tree.incoming_commits(workspace.root, git_dir)
    return [workspace.at(commit) for commit in (incoming[0][0], head, incoming[0][1])] if incoming else []


def _versions(commits: list[Memory], path: str) -> Stages:
    return Stages(*(memory.snapshot.read(path) if memory.has(path) else None for memory in commits))


def _differ(staged: Stages, true: Stages) -> bool:
    """With several merge bases git makes up one, so the base's content is not compared."""
    return staged[1:] != true[1:] or (staged.base is not None and true.base is None)


def _carried_off(commits: list[Memory], present: set[str]) -> Iterator[Unmerged]:
    """Thread files that a side wrote, and that a supposed rename took away."""
    base, ours, theirs = commits
    for path in sorted({*ours.paths, *theirs.paths} - present):
        changed = any(side.digest(path) not in ("", base.digest(path)) for side in (ours, theirs))
        if changed and layout.is_page(path, layout.THREADS):
            yield Unmerged(path, stages := _versions(commits, path), stages)


def _sides(root: str, index: Index, path: str, staged: Stages, stages: Stages) -> Stages | None:
    """A file that was edited but still has markers is read as two sides, each with the edits. So those survive."""
    current = files.read_optional(root, path)
    if current is None:
        return stages if staged[1:] == (None, None) else None
    text = Source.decode(current).text
    if staged.ours is None or staged.theirs is None:
        return stages if text == _text(staged.ours or staged.theirs) else None
    if text == _text(index.as_git_left_it(path)):
        return stages
    if markers.count(text) <= max(markers.count(_text(side)) for side in staged[1:]):
        return None
    base, ours, theirs = (side or b"" for side in stages)
    if text == _text(merge(path, base, ours, theirs).data):
        return stages
    if not (sides := unpick(path, text, _text(base), _text(ours), _text(theirs))):
        raise Refusal("has a conflict that has lost one of its markers", _BY_HAND)
    bom = Source.decode(current).bom
    return Stages(*((side and bom + side).encode(errors="surrogateescape") for side in sides))


def _text(data: bytes | None) -> str:
    return Source.decode(data or b"").text
