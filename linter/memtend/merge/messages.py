"""Telling a person what clashed, and what to do. No secret's value is shown."""

from typing import Any

from memtend.core.text import one_line, printable, shorten
from memtend.merge.clash import FIELD, REMOVAL, STATE, SUPERSESSION, TEXT, WORDING, Clash
from memtend.merge.footers import DERIVED, fate
from memtend.merge.pieces import Piece
from memtend.secrets.scanner import redact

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
    rows += [f"  {f'{side}:':8}{conflict[side]}" for side in ("ours", "theirs") if conflict[side]]
    return printable("\n".join([*rows, f"  help: {conflict['help']}"]))


def _safe(text: str) -> str:
    return redact(text)[0]


def _excerpts(clash: Clash) -> list[str]:
    """Each side from just before the first word that differs. Secrets go before anything is cut."""
    removed = clash.base if clash.kind == REMOVAL else None
    sides = clash.ours, clash.theirs
    words = [_shown(piece or removed, clash.kind).split() for piece in sides]
    pairs = enumerate(zip(*words, strict=False))
    alike = next((at for at, (one, other) in pairs if one != other), min(map(len, words)))
    start = max(0, alike - _WORDS_BEFORE)
    return [
        ("…" if start else "") + shorten(" ".join(each[start:]), _EXCERPT) if piece and piece.text else "(removed)"
        for piece, each in zip(sides, words, strict=True)
    ]


def _shown(piece: Piece | None, kind: str) -> str:
    if not (piece and piece.fact):
        return _safe(piece.text) if piece else ""
    if kind == SUPERSESSION:
        return _safe(f"superseded by {', '.join(fate(piece.fact)[1:])}" if fate(piece.fact)[1:] else "no longer true")
    if kind == FIELD:
        fields = piece.fact.fields
        return _safe(" | ".join(f"{key}: {fields[key]}" for key in fields if key == "tier" or key not in DERIVED))
    return one_line(_safe(piece.text[: piece.footer[0]] + piece.text[piece.footer[1] :]))
