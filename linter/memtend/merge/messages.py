"""Telling a person what clashed, and what to do. No secret's value is shown."""

from typing import Any

from memtend.core import footer
from memtend.core.text import printable, shorten
from memtend.merge.clashes import FIELD, REMOVAL, STATE, SUPERSESSION, TEXT, WORDING, Clash
from memtend.merge.pieces import Piece

_EXCERPT = 100
_WORDS_BEFORE = 4
_KEEP_BOTH = "memtend resolve --keep-both"
_CURES = {
    WORDING: f"keep the right wording and delete the markers, or keep both as two facts: {_KEEP_BOTH}",
    SUPERSESSION: f"keep one footer and supersede the wrong successor, or put it to the team: {_KEEP_BOTH}",
    REMOVAL: f"keep it or delete it, with the markers; to keep it and take it out of the archive: {_KEEP_BOTH}",
    FIELD: "keep the right footer and delete the markers",
    STATE: "write one line that is true of both sides, and delete the markers",
    TEXT: "edit the text between the markers, and delete them",
}


def as_json(path: str, clash: Clash) -> dict[str, Any]:
    """What clashed, and what to do. No secret's value is shown."""
    name = _safe(clash.name)
    ours, theirs = _excerpts(clash)
    is_fact = any(piece and piece.fact for piece in (clash.ours, clash.theirs))
    return {
        "path": path,
        "line": clash.line,
        "kind": clash.kind,
        "fact": name if is_fact else None,
        "message": f'"{name}" {_safe(clash.what)}' if name else f"this text {clash.what}",
        "ours": ours,
        "theirs": theirs,
        "help": _CURES[clash.kind],
    }


def describe(conflict: dict[str, Any]) -> str:
    """Lines for a person, from a record shaped like that of `as_json`."""
    rows = [f"{conflict['path']}:{conflict['line']}: conflict: {conflict['message']}"]
    rows += [f"  {side + ':':8}{conflict[side]}" for side in ("ours", "theirs") if conflict[side]]
    return printable("\n".join([*rows, f"  help: {conflict['help']}"]))


def _safe(text: str) -> str:
    from memtend.secrets.scanner import redact  # not at the top: a clean merge shows no text

    return redact(text)[0]


def _excerpts(clash: Clash) -> list[str]:
    """Each side from just before the first word that differs. Secrets go before anything is cut."""
    removed = clash.base if clash.kind == REMOVAL else None
    ours = _shown(clash.ours or removed, clash.kind).split()
    theirs = _shown(clash.theirs or removed, clash.kind).split()
    alike = 0
    while alike < min(len(ours), len(theirs)) and ours[alike] == theirs[alike]:
        alike += 1
    start = max(0, alike - _WORDS_BEFORE)
    return [_excerpt(clash.ours, ours, start), _excerpt(clash.theirs, theirs, start)]


def _excerpt(piece: Piece | None, words: list[str], start: int) -> str:
    if not (piece and piece.text):
        return "(removed)"
    text = shorten(" ".join(words[start:]), _EXCERPT)
    return f"…{text}" if start else text


def _shown(piece: Piece | None, kind: str) -> str:
    """The part of a piece that a clash of this kind is about."""
    if not piece:
        return ""
    if kind == SUPERSESSION:
        successors = footer.fate(piece.fields).successors
        return _safe(f"superseded by {footer.joined(successors)}") if successors else "no longer true"
    if kind == FIELD:
        keys = [key for key in piece.fields if key == "tier" or not footer.row(key).is_derived]
        return _safe(" | ".join(f"{key}: {piece.fields[key]}" for key in keys))
    return _safe(piece.before_footer + piece.after_footer)
