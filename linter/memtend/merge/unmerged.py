"""Finding the conflicted memory files, and the three versions from which to redo each.

The versions come from git's index. If a person has begun to settle a file, they come from the file, so that
the person's edits survive.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal, Unreadable
from memtend.core.memory import Memory
from memtend.core.text import Source
from memtend.merge import lines, pieces
from memtend.merge.files import merge
from memtend.merge.pieces import Piece
from memtend.store import files, git, git_tree
from memtend.store.git_tree import Objects
from memtend.store.workspace import Workspace

_BY_HAND = "settle it by hand, or start again with: memtend resolve --force"


class _Row(NamedTuple):
    """`stage` is 0 for a settled file; else 1 for the base, 2 for ours and 3 for theirs."""

    path: str
    stage: int
    mode: str
    blob: str


class Stages(NamedTuple):
    """Three versions of one path. None stands for no file."""

    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


class Unmerged(NamedTuple):
    """`stages` is what git holds. `sides` is what to merge, or None where a person has settled the file."""

    path: str
    stages: Stages
    sides: Stages | None


class Refused(NamedTuple):
    """A conflicted file that only a person can settle."""

    path: str
    error: Refusal


class _Commits(NamedTuple):
    base: Memory
    ours: Memory
    theirs: Memory

    def stages(self, path: str) -> Stages:
        return Stages(*(memory.snapshot.read(path) if memory.has(path) else None for memory in self))


class Index:
    """What git's index holds of memory while a merge is stopped."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._rows: dict[str, list[_Row]] = {}
        for row in git.split(git.run(objects.root, "ls-files", "--stage", "-z", "--", layout.MEMORY)):
            about, path = row.split("\t", 1)
            mode, blob, stage = about.split()
            self._rows.setdefault(path, []).append(_Row(path, int(stage), mode, blob))
        self.paths = list(self._rows)
        self.unmerged = [path for path, rows in self._rows.items() if rows[0].stage]

    def stages(self, path: str) -> Stages:
        """Raises `Unreadable`."""
        found = {row.stage: self._read(row) for row in self._rows[path]}
        return Stages(found.get(1), found.get(2), found.get(3))

    def contents(self, path: str) -> list[bytes]:
        """Every readable version of a path, settled or not."""
        try:
            return [self._read(row) for row in self._rows[path]]
        except Unreadable:
            return []

    def as_git_left_it(self, path: str) -> bytes | None:
        """What the merge wrote to the work tree, markers and all. Older versions of git do not record it."""
        return git.attempt(self._objects.root, "cat-file", "blob", f"AUTO_MERGE:./{path}")

    def _read(self, row: _Row) -> bytes:
        if not row.mode.startswith("100"):
            raise files.link_fault()
        return self._objects.read(row.blob)


def find(workspace: Workspace, index: Index, force: bool) -> Iterator[Unmerged | Refused]:
    """The archive comes first, since it decides what a removal from another file meant. `force` ignores edits."""
    commits = _commits(workspace)
    saw_false_rename = False
    for path in sorted(index.unmerged, key=lambda path: not path.startswith(layout.ARCHIVE)):
        try:
            staged = stages = index.stages(path)
            # Git takes a thread that went into a new archive file for a rename, and mixes the two files' versions.
            if commits and _differ(staged, commits.stages(path)):
                stages = commits.stages(path)
                saw_false_rename = True
            yield Unmerged(path, stages, stages if force else _sides(workspace.root, index, path, staged, stages))
        except Refusal as error:
            yield Refused(path, error)
    if commits and saw_false_rename:
        yield from _renamed_away(commits, present={*index.paths, *workspace.memory.stored.paths})


def _commits(workspace: Workspace) -> _Commits | None:
    """None for a stash or a squash, which leave no record of theirs."""
    git_dir, head = git.position(workspace.root)
    incoming = git_tree.incoming_commits(workspace.root, git_dir)
    if not incoming:
        return None
    base, theirs = incoming[0]
    return _Commits(workspace.at(base).stored, workspace.at(head).stored, workspace.at(theirs).stored)


def _differ(staged: Stages, committed: Stages) -> bool:
    if staged.ours != committed.ours or staged.theirs != committed.theirs:
        return True
    # With several merge bases git makes up one, so the base's content is not compared.
    return staged.base is not None and committed.base is None


def _renamed_away(commits: _Commits, present: set[str]) -> Iterator[Unmerged]:
    """Thread files that a side wrote, and that a false rename took away."""
    base, ours, theirs = commits
    for path in sorted({*ours.paths, *theirs.paths} - present):
        changed = any(side.digest(path) not in ("", base.digest(path)) for side in (ours, theirs))
        if changed and layout.is_page(path, layout.THREADS):
            stages = commits.stages(path)
            yield Unmerged(path, stages, stages)


def _sides(root: str, index: Index, path: str, staged: Stages, stages: Stages) -> Stages | None:
    """What to merge, given what a person has done to the file since git stopped. None if they have settled it."""
    current = files.read_optional(root, path)
    if _is_untouched(index, path, current, staged):
        return stages
    if current is None or not _has_conflict_markers(current, staged):
        return None
    base, ours, theirs = (side or b"" for side in stages)
    if _text(current) == _text(merge(path, base, ours, theirs).data):
        return stages  # an earlier run wrote it
    return _sides_with_edits(path, Source.decode(current), stages)


def _is_untouched(index: Index, path: str, current: bytes | None, staged: Stages) -> bool:
    """Whether the file is as git left it."""
    if current is None:
        return staged.ours is None and staged.theirs is None
    if staged.ours is None or staged.theirs is None:
        return _text(current) == _text(staged.ours or staged.theirs)
    return _text(current) == _text(index.as_git_left_it(path))


def _has_conflict_markers(current: bytes, staged: Stages) -> bool:
    """Whether it has markers from this merge. A side may have had some of its own."""
    if staged.ours is None or staged.theirs is None:
        return False
    return lines.count(_text(current)) > max(lines.count(_text(staged.ours)), lines.count(_text(staged.theirs)))


def _sides_with_edits(path: str, marked: Source, stages: Stages) -> Stages:
    """Read an edited file once as ours and once as theirs. What stands outside the markers is then on both sides.

    To git a move is a removal and an addition. Where it applied one half and marked the other, one reading would
    seem to have removed the piece, or to have it twice; both are undone here.
    """
    readings = lines.sides(marked.text)
    if not readings:
        raise Refusal("has a conflict that has lost one of its markers", _BY_HAND)
    base = _cut(path, _text(stages.base))
    ours, read_as_ours = _cut(path, _text(stages.ours)), _cut(path, readings.ours)
    theirs, read_as_theirs = _cut(path, _text(stages.theirs)), _cut(path, readings.theirs)
    in_one_reading = _labels(read_as_ours).keys() ^ _labels(read_as_theirs).keys()
    half_moved = in_one_reading & _labels(ours).keys() & _labels(theirs).keys()
    return Stages(
        _encoded([piece for piece in base if _label(piece) not in half_moved], marked.bom),
        _encoded(_without_spares(read_as_ours, ours, read_as_theirs), marked.bom),
        _encoded(_without_spares(read_as_theirs, theirs, read_as_ours), marked.bom),
    )


def _without_spares(reading: list[Piece], side: list[Piece], other_reading: list[Piece]) -> Iterator[Piece]:
    """Drop the second copy of a fact that this side has once, if it is the same or only the other reading needs it."""
    on_side, in_other = _labels(side), _labels(other_reading)
    other_texts = {piece.text for piece in other_reading}
    has_own_copy = _labels(piece for piece in reading if piece.text not in other_texts)
    seen = set()
    for piece in reading:
        label = _label(piece)
        is_others_copy = piece.text in other_texts and label in has_own_copy and in_other[label] == 1
        is_spare = piece.text in seen or is_others_copy
        if not (is_spare and _is_single(piece, on_side)):
            seen.add(piece.text)
            yield piece


def _is_single(piece: Piece, labels: Counter[tuple[str, str]]) -> bool:
    return bool(piece.name) and labels[_label(piece)] == 1


def _label(piece: Piece) -> tuple[str, str]:
    """What identifies a piece across versions."""
    return piece.kind, piece.name or piece.text


def _labels(cut: Iterable[Piece]) -> Counter[tuple[str, str]]:
    return Counter(map(_label, cut))


def _cut(path: str, text: str) -> list[Piece]:
    return pieces.cut(path, text.removesuffix("\n") + "\n")


def _encoded(cut: Iterable[Piece], bom: str) -> bytes:
    text = "".join(piece.gap + piece.text for piece in cut)
    return (bom + text).encode(errors="surrogateescape") if text else b""


def _text(data: bytes | None) -> str:
    return Source.decode(data or b"").text
