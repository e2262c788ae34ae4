"""Settling clashes that one file cannot, given the rest of the memory; and keeping both sides of one on request."""

from collections.abc import Callable
from typing import NamedTuple

from memtend.core import footer, layout
from memtend.merge import content, pieces
from memtend.merge.clashes import REMOVAL, SUPERSESSION, WORDING, Clash, Disagreement
from memtend.merge.pieces import Piece


class Contradiction(NamedTuple):
    """`rivals` are the facts between which a person must choose."""

    fact: str
    kind: str
    rivals: list[str]


class Settler:
    """Settles what it can, and notes what that leaves to do in other files.

    `archived` gives a fact's block in the archive, or "". `new_id` gives a free id like the one it is passed.
    """

    def __init__(self, archived: Callable[[str], str], new_id: Callable[[str], str], keep_both: bool) -> None:
        self._archived = archived
        self._new_id = new_id
        self._keep_both = keep_both
        self.revived: list[str] = []
        self.new_threads: dict[str, str] = {}
        self.contradictions: list[Contradiction] = []

    def settle(self, path: str, clash: Clash) -> str | None:
        """The text to put in place of a clash, or None to leave it to a person."""
        if clash.kind == REMOVAL:
            return self._removal(path, clash)
        ours, theirs = clash.ours, clash.theirs
        if not (self._keep_both and ours and theirs):
            return None
        if not (ours.comment.endswith("-->") and theirs.comment.endswith("-->")):
            return None
        if clash.kind == SUPERSESSION:
            return self._both_successors(clash, ours, theirs)
        return self._both_wordings(path, ours, theirs) if clash.kind == WORDING else None

    def _removal(self, path: str, clash: Clash) -> str | None:
        kept = clash.ours or clash.theirs
        assert kept
        if not path.startswith(layout.ARCHIVE):
            for piece in pieces.cut(path, self._archived(clash.name)):
                if piece.fact:
                    return self._against_archive(path, clash, kept, piece)
        return kept.text if self._keep_both else None

    def _against_archive(self, path: str, clash: Clash, kept: Piece, copy: Piece) -> str | None:
        """Archiving is not a verdict on a fact, so work on a thread or a new mark outlives it.

        A reworded fact is left to a person, who may have meant it to fade.
        """
        assert kept.fact and clash.base
        if content.is_reworded(clash.base, kept) and not (kept.fact.is_thread or self._keep_both):
            return None
        try:
            text = content.merge(clash.base, kept, copy)
        except Disagreement as found:
            text = self.settle(path, Clash(found.kind, clash.name, found.what, clash.base, kept, copy)) or ""
        if not text:
            return None
        self.revived.append(clash.name)
        return text

    def _both_wordings(self, path: str, ours: Piece, theirs: Piece) -> str:
        twin_id = self._new_id(ours.name)
        twin = _with_fields(theirs, {"id": twin_id})
        self.contradictions.append(Contradiction(ours.name, WORDING, [ours.name, twin_id]))
        if not path.startswith(layout.THREADS):
            return ours.text + twin
        self.new_threads[layout.thread_path(twin_id)] = twin
        return ours.text

    def _both_successors(self, clash: Clash, ours: Piece, theirs: Piece) -> str | None:
        reworded = [side for side in (ours, theirs) if not clash.base or content.is_reworded(clash.base, side)]
        if len(reworded) > 1 and content.is_reworded(ours, theirs):
            return None
        successors = sorted({*footer.fate(ours.fields).successors, *footer.fate(theirs.fields).successors})
        self.contradictions.append(Contradiction(clash.name, SUPERSESSION, successors))
        model = reworded[0] if reworded else ours
        return _with_fields(model, {"tier": "superseded", "superseded-by": footer.joined(successors)})


def _with_fields(piece: Piece, fields: dict[str, str]) -> str:
    return piece.before_footer + footer.updated(piece.comment, fields) + piece.after_footer
