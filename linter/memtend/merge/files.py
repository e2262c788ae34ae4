"""Merging three versions of one file."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.text import Source, Splice
from memtend.merge import content, lines, markers, pieces
from memtend.merge.arrangement import Arrangement
from memtend.merge.clash import TEXT, Clash, Disagreement
from memtend.merge.identity import ROOT, Key, Version, identify
from memtend.merge.lines import Conflict, diverge, pick
from memtend.merge.pieces import FACT, HEADING, PROSE, Piece

# Gives the text to put in place of a clash, or None to leave it to a person.
Settle = Callable[[Clash], str | None]
_Part = str | Clash


class Merged(NamedTuple):
    data: bytes
    clashes: list[Clash]


def merge(
    path: str, base: bytes, ours: bytes, theirs: bytes, marker_size: int = markers.SIZE, settle: Settle | None = None
) -> Merged:
    """`path` says what the file holds. An empty `base` means that both sides created it."""
    if not diverge(base, ours, theirs):
        return Merged(pick(base, ours, theirs), [])
    if any(b"\0" in data for data in (base, ours, theirs)):
        raise Refusal(f"{path} is not UTF-8 text on every side, so it was not merged", "save it as UTF-8 on that side")
    sources = [Source.decode(data) for data in (base, ours, theirs)]
    texts = [source.text.removesuffix("\n") + "\n" if source.text else "" for source in sources]
    role = _role(path)
    parts = (_by_piece(role, texts, settle) if role and diverge(*texts) else None) or _as_text(texts)

    written, clashes, line = [], [], 1
    for part in parts:
        if isinstance(part, Clash):
            clashes.append(part._replace(line=line))
            part = markers.marked(part.conflict, marker_size)
        written.append(part)
        line += part.count("\n")
    text = "".join(written)
    ends_in_newline = pick(*(source.text[-1:] in "\n" for source in sources))
    if not (clashes or ends_in_newline):
        text = text.removesuffix("\n")
    newline = pick(*(source.newline for source in sources))
    data = saved_like(sources[1] if sources[1].newline == newline else sources[2], text)
    # Nothing, git included, would recognise a marker that follows a byte order mark.
    bom = "" if clashes and clashes[0].line == 1 else pick(*(source.bom for source in sources))
    return Merged(bom.encode() + data, clashes)


def saved_like(model: Source, text: str) -> bytes:
    """Lines that the model has keep their endings, and new ones get its usual one. There is no byte order mark."""
    old, new = lines.split(model.text), lines.split(text)
    starts = [0]
    for line in old:
        starts.append(starts[-1] + len(line))
    splices = [
        Splice(starts[was.start], starts[was.stop], "".join(new[now.start : now.stop]))
        for was, now in lines.hunks(lines.matching(old, new), len(old), len(new))
    ]
    return model.splice(splices).removeprefix(model.bom.encode())


def _role(path: str) -> str:
    """The path from memory/ on, or "" for a file of memory that holds no facts. Any other name is continuity."""
    inside = re.search(r"(?:.*/|^)(memory/.*)", path.replace("\\", "/"))
    if not inside:
        return layout.CONTINUITY
    holds_facts = any(layout.is_page(inside[1], folder) for folder in (layout.THREADS, layout.ARCHIVE))
    return inside[1] if holds_facts or inside[1] in (layout.CONTINUITY, layout.INDEX) else ""


def _as_text(texts: list[str]) -> list[_Part]:
    return [
        Clash(TEXT, "", "was changed on both sides", None, Piece(PROSE, "", part.ours), Piece(PROSE, "", part.theirs))
        if isinstance(part, Conflict)
        else part
        for part in lines.merge_lines(*texts)
    ]


def _by_piece(path: str, texts: list[str], settle: Settle | None) -> list[_Part] | None:
    """None where the pieces cannot be put together safely."""
    cuts = [pieces.cut(path, text) for text in texts]
    base, ours, theirs = identify(*cuts)
    arrangement = Arrangement(base, ours, theirs)
    order = arrangement.order()
    if len(order) < len(arrangement.pieces):
        return None
    merged = _contents(order, base, ours, theirs)
    expected = Counter(part for key, part in merged.items() if part and arrangement.pieces[key].kind == FACT)
    for key, part in merged.items():
        if settle and isinstance(part, Clash) and (settled := settle(part)) is not None:
            merged[key] = settled
            del expected[part]
            expected += _facts(path, settled)
    _keep_headings_in_use(merged, arrangement, layout.is_page(path, layout.ARCHIVE))

    parts: list[_Part] = []
    above = ROOT
    for key in order:
        if merged[key]:
            parts += [arrangement.gap(above, key), merged[key]]
            above = key
    used = (sum(len(piece.gap) + len(piece.text) for piece in cut) for cut in cuts)
    parts.append(pick(*(text[length:] for text, length in zip(texts, used, strict=True))))
    clean = [part for part in parts if isinstance(part, str)]
    # New neighbours can change how markdown is read, so the result must be seen to hold just the intended facts.
    return parts if len(clean) < len(parts) or _facts(path, "".join(clean)) == expected else None


def _facts(path: str, text: str) -> Counter[_Part]:
    return Counter(piece.text for piece in pieces.cut(path, text) if piece.kind == FACT)


def _contents(order: list[Key], base: Version, ours: Version, theirs: Version) -> dict[Key, _Part]:
    """Each piece's merged text, "" if it is gone, or its clash."""
    successors: dict[str, set[str]] = {}
    for key, piece in (*ours.items(), *theirs.items()):
        if piece.fact and (key not in base or (key in ours and key in theirs)):
            for old in piece.fact.supersedes:
                successors.setdefault(old, set()).add(piece.name)
    merged: dict[Key, _Part] = {}
    for key in order:
        was, mine, yours = base.get(key), ours.get(key), theirs.get(key)
        try:
            if mine and yours:
                merged[key] = content.merge(was, mine, yours)
            elif kept := mine or yours:
                merged[key] = content.survivor(was, kept, successors) if was else kept.text
            else:
                merged[key] = ""
        except Disagreement as found:
            name = next(piece.name for piece in (mine, yours) if piece)
            merged[key] = Clash(found.kind, name, found.what, was, mine, yours)
    return merged


def _keep_headings_in_use(merged: dict[Key, _Part], arrangement: Arrangement, is_archive: bool) -> None:
    """A heading that one side removed stays if the other put something under it.

    In the archive, a new heading goes if all that stood under it is already there under another.
    """
    if is_archive:
        base, ours, theirs = arrangement.versions
        is_heading = {key for key, piece in arrangement.pieces.items() if piece.kind == HEADING}
        filled = arrangement.headings_above([key for key, part in merged.items() if part and key not in is_heading])
        once_filled = {piece.parent for piece in (*ours.values(), *theirs.values())}
        merged |= dict.fromkeys((is_heading & once_filled) - filled - base.keys(), "")
    for key in arrangement.headings_above([key for key, part in merged.items() if part]):
        merged[key] = merged[key] or arrangement.pieces[key].text
