"""Merging three versions of one file: which pieces it keeps, in what order, and the blank lines between them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.text import Source, Splice
from memtend.merge import content, lines, pieces
from memtend.merge.clashes import TEXT, Clash, Disagreement
from memtend.merge.lines import Conflict, diverge, pick
from memtend.merge.pieces import FACT, HEADING, PROSE, ROOT, Key, Piece, Version

# Gives the text to put in place of a clash, or None to leave it to a person.
Settle = Callable[[Clash], str | None]
_Part = str | Clash
# For spacing, every piece but a heading or prose is a list item.
_ITEM = "item"


class Merged(NamedTuple):
    data: bytes
    clashes: list[Clash]


def merge(
    path: str, base: bytes, ours: bytes, theirs: bytes, marker_size: int = lines.SIZE, settle: Settle | None = None
) -> Merged:
    """`path` says what the file holds. An empty `base` means that both sides created it."""
    if not diverge(base, ours, theirs):
        return Merged(pick(base, ours, theirs), [])
    if any(b"\0" in data for data in (base, ours, theirs)):
        raise Refusal(f"{path} is not UTF-8 text on every side, so it was not merged", "save it as UTF-8 on that side")
    sources = [Source.decode(data) for data in (base, ours, theirs)]
    texts = [source.text.removesuffix("\n") + "\n" if source.text else "" for source in sources]
    path = _path_in_memory(path)
    parts = None
    if (layout.holds_facts(path) or path == layout.INDEX) and diverge(*texts):
        parts = _by_piece(path, texts, settle)
    text, clashes = _with_markers(parts or _as_text(texts), marker_size)
    return Merged(_encoded(text, clashes, *sources), clashes)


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


class _Arrangement:
    """The pieces of all three versions as one tree. Each follows the side that moved it."""

    def __init__(self, base: Version, ours: Version, theirs: Version) -> None:
        self.versions = base, ours, theirs
        self.pieces = base | theirs | ours
        self.parents = {key: self._parent(key) for key in self.pieces}
        self._children = [_children(version) for version in self.versions]
        self._gaps = [_gaps(version) for version in self.versions]
        self._usual_gaps = _usual_gaps(ours, theirs)

    def sides(self, key: Key) -> list[Piece | None]:
        """The piece in the base, in ours and in theirs."""
        return [version.get(key) for version in self.versions]

    def _parent(self, key: Key) -> Key:
        was, mine, yours = self.sides(key)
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
            parent = waiting.pop()
            found.append(parent)
            merged = _merge_order(*(children.get(parent, []) for children in self._children))
            own = [key for key in merged if self.parents[key] == parent]
            # What a section holds itself must stay above its sub-sections.
            waiting += sorted(own, key=lambda key: self.pieces[key].kind == HEADING)[::-1]
        return found[1:]

    def headings_above(self, keys: Collection[Key]) -> set[Key]:
        found: set[Key] = set()
        for key in keys:
            parent = self.parents[key]
            while parent != ROOT and parent not in found:
                found.add(parent)
                parent = self.parents[parent]
        return {key for key in found if self.pieces[key].kind == HEADING}

    def gap(self, above: Key, key: Key) -> str:
        """As the sides had it, or between new neighbours as is usual in that section."""
        was, mine, yours = [gaps.get((above, key)) for gaps in self._gaps]
        for gap in (pick(was, mine, yours), mine, yours):
            if gap is not None:
                return gap
        if above == ROOT:
            return ""
        upper, lower = _shape(self.pieces[above]), _shape(self.pieces[key])
        usual = self._usual_gaps.get((self.parents[key], upper, lower)) or self._usual_gaps.get((None, upper, lower))
        if usual and lower != PROSE:  # without a blank line, prose would continue what stands above it
            return max(usual, key=lambda gap: usual[gap])
        return "" if upper == lower == _ITEM else "\n"


def _path_in_memory(path: str) -> str:
    """A file outside any memory, such as a temporary copy, is read as continuity."""
    return layout.from_memory_on(path.replace("\\", "/")) or layout.CONTINUITY


def _with_markers(parts: list[_Part], marker_size: int) -> tuple[str, list[Clash]]:
    """The whole text, and each clash with the line that it is marked on."""
    written, clashes, line = [], [], 1
    for part in parts:
        if isinstance(part, Clash):
            clashes.append(part._replace(line=line))
            part = lines.marked(part.conflict, marker_size)
        written.append(part)
        line += part.count("\n")
    return "".join(written), clashes


def _encoded(text: str, clashes: list[Clash], base: Source, ours: Source, theirs: Source) -> bytes:
    """The last newline, the line endings and the byte order mark each follow the side that changed them."""
    ends_in_newline = pick(*(source.text[-1:] in ("\n", "") for source in (base, ours, theirs)))
    if not (clashes or ends_in_newline):
        text = text.removesuffix("\n")
    newline = pick(base.newline, ours.newline, theirs.newline)
    data = saved_like(ours if ours.newline == newline else theirs, text)
    if clashes and clashes[0].line == 1:
        return data  # nothing, git included, would recognise a marker that follows a byte order mark
    return pick(base.bom, ours.bom, theirs.bom).encode() + data


def _as_text(texts: list[str]) -> list[_Part]:
    parts: list[_Part] = []
    for part in lines.merge_lines(*texts):
        if isinstance(part, Conflict):
            ours, theirs = Piece(PROSE, "", part.ours), Piece(PROSE, "", part.theirs)
            parts.append(Clash(TEXT, "", "was changed on both sides", None, ours, theirs))
        else:
            parts.append(part)
    return parts


def _by_piece(path: str, texts: list[str], settle: Settle | None) -> list[_Part] | None:
    """None where the pieces cannot be put together safely."""
    cuts = [pieces.cut(path, text) for text in texts]
    arrangement = _Arrangement(*pieces.identify(*cuts))
    order = arrangement.order()
    if len(order) < len(arrangement.pieces):
        return None
    successors = _successors(arrangement)
    merged = {key: _merge_piece(arrangement.sides(key), successors) for key in order}
    expected = _settle_and_count_facts(path, merged, arrangement, settle)
    if layout.is_page(path, layout.ARCHIVE):
        _drop_emptied_headings(merged, arrangement)
    _keep_headings_in_use(merged, arrangement)
    parts = _spaced(merged, arrangement)
    parts.append(pick(*map(_trailing_blanks, texts, cuts)))
    return parts if _reads_as_intended(path, parts, expected) else None


def _successors(arrangement: _Arrangement) -> dict[str, set[str]]:
    """For each id, the facts that supersede it and that neither side removed."""
    base, ours, theirs = arrangement.versions
    successors: dict[str, set[str]] = {}
    for key, piece in (*ours.items(), *theirs.items()):
        if piece.fact and (key not in base or (key in ours and key in theirs)):
            for old in piece.fact.supersedes:
                successors.setdefault(old, set()).add(piece.name)
    return successors


def _merge_piece(sides: list[Piece | None], successors: dict[str, set[str]]) -> _Part:
    """Its merged text, "" if it is gone, or its clash."""
    base, ours, theirs = sides
    kept = ours or theirs
    if not kept:
        return ""
    try:
        if ours and theirs:
            return content.merge(base, ours, theirs)
        return content.survivor(base, kept, successors) if base else kept.text
    except Disagreement as found:
        return Clash(found.kind, kept.name, found.what, base, ours, theirs)


def _settle_and_count_facts(
    path: str, merged: dict[Key, _Part], arrangement: _Arrangement, settle: Settle | None
) -> Counter[str]:
    """Replace each clash that `settle` can. Returns the texts of the facts that the file should then hold."""
    expected: Counter[str] = Counter()
    for key, part in merged.items():
        if isinstance(part, Clash):
            settled = settle(part) if settle else None
            if settled is not None:
                merged[key] = settled
                expected.update(_facts(path, settled))
        elif part and arrangement.pieces[key].kind == FACT:
            expected[part] += 1
    return expected


def _drop_emptied_headings(merged: dict[Key, _Part], arrangement: _Arrangement) -> None:
    """In the archive, a new heading goes if all that stood under it is already there under another."""
    base, ours, theirs = arrangement.versions
    headings = {key for key, piece in arrangement.pieces.items() if piece.kind == HEADING}
    filled = arrangement.headings_above([key for key, part in merged.items() if part and key not in headings])
    once_filled = {piece.parent for piece in (*ours.values(), *theirs.values())}
    for key in (headings & once_filled) - filled - base.keys():
        merged[key] = ""


def _keep_headings_in_use(merged: dict[Key, _Part], arrangement: _Arrangement) -> None:
    """A heading that one side removed stays if the other put something under it."""
    for key in arrangement.headings_above([key for key, part in merged.items() if part]):
        merged[key] = merged[key] or arrangement.pieces[key].text


def _spaced(merged: dict[Key, _Part], arrangement: _Arrangement) -> list[_Part]:
    parts: list[_Part] = []
    above = ROOT
    for key, part in merged.items():
        if part:
            parts += [arrangement.gap(above, key), part]
            above = key
    return parts


def _trailing_blanks(text: str, cut: list[Piece]) -> str:
    return text[sum(len(piece.gap) + len(piece.text) for piece in cut) :]


def _reads_as_intended(path: str, parts: list[_Part], expected: Counter[str]) -> bool:
    """New neighbours can change how markdown is read, so a clean result is parsed again and its facts compared."""
    clean = [part for part in parts if isinstance(part, str)]
    return len(clean) < len(parts) or _facts(path, "".join(clean)) == expected


def _facts(path: str, text: str) -> Counter[str]:
    return Counter(piece.text for piece in pieces.cut(path, text) if piece.kind == FACT)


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


def _usual_gaps(*versions: Version) -> dict[tuple[Key | None, str, str], Counter[str]]:
    """The gaps found between each two shapes: under each parent, and under None in the whole file."""
    counts: dict[tuple[Key | None, str, str], Counter[str]] = defaultdict(Counter)
    for version in versions:
        for above, piece in pairwise(version.values()):
            for parent in (piece.parent, None):
                counts[parent, _shape(above), _shape(piece)][piece.gap] += 1
    return counts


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
