"""Merging the text of one piece."""

from collections.abc import Mapping

from memtend.core import wording
from memtend.core.facts import Fact
from memtend.core.outline import THREAD_MARKER
from memtend.core.state import Stamp
from memtend.merge import footers, lines, pieces
from memtend.merge.clash import REMOVAL, STATE, TEXT, WORDING, Disagreement
from memtend.merge.lines import Conflict, diverge, pick
from memtend.merge.pieces import Piece


def merge(base: Piece | None, ours: Piece, theirs: Piece) -> str:
    """A piece that both sides have. Raises `Disagreement`."""
    was = base.text if base else ""
    if not diverge(was, ours.text, theirs.text):
        return pick(was, ours.text, theirs.text)
    if ours.fact and theirs.fact:
        return _fact(base, ours, theirs, footers.merge(base.fact if base else None, ours.fact, theirs.fact))
    if wording.same(ours.text, theirs.text):
        return ours.text
    if _is_stamp(ours):
        return max(ours.text, theirs.text, key=lambda text: (Stamp.parse(text.partition(":")[2]), len(text), text))
    if ours.kind == pieces.STATE:
        raise Disagreement(STATE, "has a different value on each side")
    if ours.kind == pieces.ENTRY and not base:  # two reviews listed one fact
        return max(ours.text, theirs.text, key=lambda text: ("superseded" in text, text))
    return _prose(was, ours.text, theirs.text)


def survivor(base: Piece, kept: Piece, successors: Mapping[str, set[str]]) -> str:
    """What is left of a piece that the other side removed. Raises `Disagreement`.

    `successors` gives the facts that say they supersede each id, which keep that on record if the fact goes.
    """
    if base.fact and kept.fact:
        decision, edit = _decision(base.fact, kept.fact, successors), _edit(base, kept)
        if decision and kept.fact.is_archived and not edit:
            return kept.text  # brought back there, retired here: lint --fix then keeps the copy that has the mark
        if change := decision or edit:
            fate = "brought back" if kept.fact.is_archived else "archived"
            raise Disagreement(REMOVAL, f"was {change} on one side, and {fate} or removed on the other")
        if kept.fact.is_archived and kept.parent != base.parent:
            return kept.text  # archived anew, so this side may hold it nowhere else; a spare copy is easy to mend
    elif _is_stamp(kept):
        return kept.text if kept.text != base.text and kept.name != "last_session" else ""
    elif kept.kind != pieces.ENTRY and not wording.same(base.text, kept.text):
        raise Disagreement(TEXT, "was changed on one side and removed on the other")
    return ""


def is_reworded(first: Piece, second: Piece) -> bool:
    return any(_look(one) != _look(other) for one, other in zip(_around(first), _around(second), strict=True))


def _edit(base: Piece, kept: Piece) -> str:
    if is_reworded(base, kept):
        return "edited"
    was, now = (each.fact.fields if each.fact else {} for each in (base, kept))
    fields = [key for key in now if now[key] != was.get(key) and key not in (*footers.DERIVED, "superseded-by")]
    return f"given a new {fields[0]}" if fields else ""


def _decision(base: Fact, kept: Fact, successors: Mapping[str, set[str]]) -> str:
    if kept.is_invariant and not base.is_invariant:
        return "made an invariant"
    if (fate := footers.fate(kept)) in ((), footers.fate(base)):
        return ""
    if fate == ("core",):
        return "made core"
    return "" if fate[1:] and successors.get(kept.id, set()).issuperset(fate[1:]) else "superseded"


def _is_stamp(piece: Piece) -> bool:
    return piece.kind == pieces.STATE and piece.name.startswith("last_")


def _around(piece: Piece) -> tuple[str, str]:
    """What stands before a fact's footer, and after it."""
    return piece.text[: piece.footer[0]], piece.text[piece.footer[1] :]


def _look(text: str) -> list[str]:
    """Lines without their indent, trailing spaces or choice of bullet."""
    rows = [row for line in text.split("\n") if (row := line.strip())]
    return [f"-{row[1:]}".replace("- [X]", "- [x]", 1) if row[:2] in ("- ", "* ", "+ ") else row for row in rows]


def _fact(base: Piece | None, ours: Piece, theirs: Piece, footer: str) -> str:
    heads, tails = zip(*(_around(each) if each else ("", "") for each in (base, ours, theirs)), strict=True)
    head, tail = _either(*heads), _either(*tails)
    if head is None and all(each.fact and each.fact.is_thread for each in (ours, theirs)):
        from memtend.merge import threads

        head = threads.merge(ours.name, *heads)
    if head is None or tail is None:
        raise Disagreement(WORDING, "has a different wording on each side")
    return _with_margin(head + footer + tail, pick(*map(_margin, heads)))


def _either(base: str, ours: str, theirs: str) -> str | None:
    """The side that changed the words, or None if both did."""
    was, mine, yours = map(_look, (base, ours, theirs))
    if wording.same(" ".join(mine), " ".join(yours)):
        return pick(base, ours, theirs)
    if mine == was or yours == was:
        return theirs if mine == was else ours
    # A side that was only reformatted gives way to one that was reworded.
    return theirs if _says_the_same(base, ours) else ours if _says_the_same(base, theirs) else None


def _says_the_same(first: str, second: str) -> bool:
    markers = (THREAD_MARKER().match(text.lstrip()) for text in (first, second))
    ticks = {marker[1].lower() if marker else "" for marker in markers}
    return len(ticks) == 1 and wording.same(wording.of_block(first), wording.of_block(second))


def _margin(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def _with_margin(text: str, margin: str) -> str:
    """One side may have nested a fact, or lifted it, while the other reworded it."""
    if (old := _margin(text)) == margin:
        return text
    return "".join(margin + line.removeprefix(old) if line.strip() else line for line in lines.split(text))


def _prose(base: str, ours: str, theirs: str) -> str:
    """As text, but table rows and sub-bullets that both sides added at one place are all kept."""
    merged = []
    for part in lines.merge_lines(base, ours, theirs):
        if isinstance(part, Conflict):
            if not (part.is_addition and all(side.lstrip().startswith(("| ", "- ", "* ")) for side in part[:2])):
                raise Disagreement(TEXT, "was changed on both sides")
            mine = set(lines.split(part.ours))
            part = part.ours + "".join(line for line in lines.split(part.theirs) if line not in mine)
        merged.append(part)
    return "".join(merged)
