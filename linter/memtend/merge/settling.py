"""Settling clashes that one file cannot, given the rest of the memory; and keeping both sides of one on request."""

from collections.abc import Callable
from typing import NamedTuple

from memtend.core import footer, layout
from memtend.merge import content, footers, pieces
from memtend.merge.clash import REMOVAL, SUPERSESSION, WORDING, Clash, Disagreement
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
        if clash.kind == REMOVAL:
            if not path.startswith(layout.ARCHIVE):
                return self._against_archive(path, clash)
            kept = clash.ours or clash.theirs
            return kept.text if kept and self._keep_both else None
        if not (self._keep_both and clash.ours and clash.theirs and clash.kind in (WORDING, SUPERSESSION)):
            return None
        if not all(_footer(each).endswith("-->") for each in (clash.ours, clash.theirs)):
            return None
        if clash.kind == SUPERSESSION:
            return self._both_successors(clash, clash.ours, clash.theirs)
        return self._both_wordings(path, clash.ours, clash.theirs)

    def _against_archive(self, path: str, clash: Clash) -> str | None:
        """Archiving is not a verdict on a fact, so work on a thread or a new mark outlives it.

        A reworded fact is left to a person, who may have meant it to fade.
        """
        kept = clash.ours or clash.theirs
        assert kept and kept.fact and clash.base
        copy = next((piece for piece in pieces.cut(path, self._archived(clash.name)) if piece.fact), None)
        if not copy:
            return kept.text if self._keep_both else None
        if content.is_reworded(clash.base, kept) and not (kept.fact.is_thread or self._keep_both):
            return None
        try:
            text = content.merge(clash.base, kept, copy)
        except Disagreement as found:
            text = self.settle(path, Clash(found.kind, clash.name, found.what, clash.base, kept, copy)) or ""
        self.revived += [clash.name] if text else []
        return text or None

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
        successors = sorted({*footers.fate(ours.fact)[1:], *footers.fate(theirs.fact)[1:]})
        self.contradictions.append(Contradiction(clash.name, SUPERSESSION, successors))
        return _with_fields([*reworded, ours][0], {"tier": "superseded", "superseded-by": ", ".join(successors)})


def _footer(piece: Piece) -> str:
    return piece.text[piece.footer[0] : piece.footer[1]]


def _with_fields(piece: Piece, fields: dict[str, str]) -> str:
    start, end = piece.footer
    return piece.text[:start] + footer.updated(_footer(piece), fields) + piece.text[end:]
