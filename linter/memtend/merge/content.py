"""Merging the text of one piece. Whatever a person must decide raises `Disagreement`.

A fact's words and its footer merge apart, the footer field by field as `core.footer.FIELDS` says.
So do a thread's tick, its opening and its dated lines.
"""

import heapq
import re
from collections.abc import Mapping
from itertools import pairwise, takewhile
from textwrap import wrap
from typing import NamedTuple

from memtend.core import footer, threads, wording
from memtend.core.facts import Fact
from memtend.core.outline import THREAD_MARKER
from memtend.core.state import Stamp
from memtend.merge import lines, pieces
from memtend.merge.clashes import FIELD, REMOVAL, STATE, SUPERSESSION, TEXT, WORDING, Disagreement
from memtend.merge.lines import Conflict, diverge, pick
from memtend.merge.pieces import Piece

_REWORDED = "has a different wording on each side"
# A line of nothing but ids, as a review lists them for a person.
_LISTING = re.compile(r"^[ \t]+(?:`[\w.-]+`,? ?)+\n", re.MULTILINE)
_LISTING_WIDTH = 112


class _Thread(NamedTuple):
    """`opening` has an empty checkbox, whatever `tick` is."""

    tick: str
    opening: str
    listed: list[str]
    entries: list[str]


def merge(base: Piece | None, ours: Piece, theirs: Piece) -> str:
    """A piece that both sides have."""
    was = base.text if base else ""
    if not diverge(was, ours.text, theirs.text):
        return pick(was, ours.text, theirs.text)
    if ours.fact and theirs.fact:
        return _fact(base or Piece(pieces.FACT, ours.name, ""), ours, theirs)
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
    """What is left of a piece that the other side removed.

    `successors` gives the facts that say they supersede each id, which keep that on record if the fact goes.
    """
    if base.fact and kept.fact:
        decision = _decision(base.fact, kept.fact, successors)
        return kept.text if _fact_survives(base, kept, decision, kept.fact.is_archived) else ""
    if _is_stamp(kept):
        return kept.text if kept.text != base.text and kept.name != "last_session" else ""
    if kept.kind != pieces.ENTRY and not wording.same(base.text, kept.text):
        raise Disagreement(TEXT, "was changed on one side and removed on the other")
    return ""


def is_reworded(first: Piece, second: Piece) -> bool:
    if _bare_lines(first.before_footer) != _bare_lines(second.before_footer):
        return True
    return _bare_lines(first.after_footer) != _bare_lines(second.after_footer)


def _fact_survives(base: Piece, kept: Piece, decision: str, is_archived: bool) -> bool:
    edit = _edit(base, kept)
    if decision and is_archived and not edit:
        return True  # brought back there, retired here: lint --fix then keeps the copy that has the mark
    if change := decision or edit:
        move = "brought back" if is_archived else "archived"
        raise Disagreement(REMOVAL, f"was {change} on one side, and {move} or removed on the other")
    # If it was archived anew, this side may hold it nowhere else; a spare copy is easy to mend.
    return is_archived and kept.parent != base.parent


def _edit(base: Piece, kept: Piece) -> str:
    if is_reworded(base, kept):
        return "edited"
    for key, value in kept.fields.items():
        # A successor is a `_decision`.
        if value != base.fields.get(key) and not footer.row(key).is_derived and key != "superseded-by":
            return f"given a new {key}"
    return ""


def _decision(base: Fact, kept: Fact, successors: Mapping[str, set[str]]) -> str:
    if kept.is_invariant and not base.is_invariant:
        return "made an invariant"
    fate = footer.fate(kept.fields)
    if not fate.tier or fate == footer.fate(base.fields):
        return ""
    if fate.tier == "core":
        return "made core"
    is_on_record = fate.successors and successors.get(kept.id, set()).issuperset(fate.successors)
    return "" if is_on_record else "superseded"


def _is_stamp(piece: Piece) -> bool:
    return piece.kind == pieces.STATE and piece.name.startswith("last_")


def _prose(base: str, ours: str, theirs: str) -> str:
    """As text, but table rows and sub-bullets that both sides added at one place are all kept."""
    merged = []
    for part in lines.merge_lines(base, ours, theirs):
        if isinstance(part, Conflict):
            if not (
                part.is_addition
                and all(side.lstrip().startswith(("| ", "- ", "* ")) for side in (part.ours, part.theirs))
            ):
                raise Disagreement(TEXT, "was changed on both sides")
            mine = set(lines.split(part.ours))
            part = part.ours + "".join(line for line in lines.split(part.theirs) if line not in mine)
        merged.append(part)
    return "".join(merged)


def _fact(base: Piece, ours: Piece, theirs: Piece) -> str:
    """`base` is empty if both sides added the fact."""
    comment = _footer(base, ours, theirs)
    heads = base.before_footer, ours.before_footer, theirs.before_footer
    head = _either(*heads)
    tail = _either(base.after_footer, ours.after_footer, theirs.after_footer)
    if head is None and all(each.fact and each.fact.is_thread for each in (ours, theirs)):
        head = _thread(ours.name, *heads)
    if head is None or tail is None:
        raise Disagreement(WORDING, _REWORDED)
    return _with_margin(head + comment + tail, pick(*map(_margin, heads)))


def _either(base: str, ours: str, theirs: str) -> str | None:
    """The side that changed the words, or None if both did."""
    was, mine, yours = map(_bare_lines, (base, ours, theirs))
    if wording.same(" ".join(mine), " ".join(yours)):
        return pick(base, ours, theirs)
    if mine == was or yours == was:
        return theirs if mine == was else ours
    # A side that was only reformatted gives way to one that was reworded.
    if _says_the_same(base, ours):
        return theirs
    return ours if _says_the_same(base, theirs) else None


def _bare_lines(text: str) -> list[str]:
    """Lines without their indent, trailing spaces or choice of bullet."""
    rows = []
    for row in map(str.strip, text.split("\n")):
        if row.startswith(("- ", "* ", "+ ")):
            rows.append(f"-{row[1:]}".replace("- [X]", "- [x]", 1))
        elif row:
            rows.append(row)
    return rows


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


def _footer(base: Piece, ours: Piece, theirs: Piece) -> str:
    if not diverge(base.comment, ours.comment, theirs.comment):
        return pick(base.comment, ours.comment, theirs.comment)
    if not (footer.is_closed(ours.comment) and footer.is_closed(theirs.comment)):
        raise Disagreement(FIELD, "has a malformed footer, which both sides changed")
    was, mine, yours = map(_remarks, (base, ours, theirs))
    if diverge(was, mine, yours):
        raise Disagreement(FIELD, "has a different remark in its footer on each side")
    _require_one_fate(footer.fate(base.fields), footer.fate(ours.fields), footer.fate(theirs.fields))

    model = ours if mine == pick(was, mine, yours) else theirs
    changes = {}
    for key in ours.fields | theirs.fields:
        value = _field(footer.row(key), base.fields.get(key), ours.fields.get(key), theirs.fields.get(key))
        if value != model.fields.get(key):
            changes[key] = value
    return footer.updated(model.comment, changes)


def _remarks(piece: Piece) -> list[str]:
    """The words of a footer that are in no field."""
    return footer.updated(piece.comment, dict.fromkeys(piece.fields))[4:-3].replace("|", " ").split()


def _require_one_fate(base: footer.Fate, ours: footer.Fate, theirs: footer.Fate) -> None:
    if not (diverge(base, ours, theirs) and ours.tier and theirs.tier):
        return
    if ours.tier != theirs.tier:
        raise Disagreement(FIELD, "was made core on one side and superseded on the other")
    raise Disagreement(SUPERSESSION, "was superseded differently on each side")


def _field(field: footer.Field, base: str | None, ours: str | None, theirs: str | None) -> str | None:
    """None stands for a field that is absent."""
    if not diverge(base, ours, theirs):
        return pick(base, ours, theirs)
    if field.merges_as_set and field.split:
        members = _as_set(field.split(base or ""), field.split(ours or ""), field.split(theirs or ""))
        return footer.listed(members) or None
    if not field.merge:
        raise Disagreement(FIELD, f"has a different {field.key} on each side")
    return field.merge(ours or "", theirs or "")


def _as_set(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """What either side has, less what either removed, sorted."""
    removed = set(base) - (set(ours) & set(theirs))
    return sorted({*ours, *theirs} - removed)


def _thread(thread_id: str, base: str, ours: str, theirs: str) -> str:
    """Each text is what stands before the footer."""
    # Not at the top: git starts the driver for each file, and few need it.
    from memtend.core.decay import INVARIANTS_THREAD, STALLED_THREAD

    is_upkeep = STALLED_THREAD in thread_id or INVARIANTS_THREAD in thread_id
    mine, yours = _read_thread(ours, is_upkeep), _read_thread(theirs, is_upkeep)
    was = _read_thread(base, is_upkeep) if base else _Thread(" ", "", [], [])
    opening = _opening(was.opening, mine.opening, yours.opening)
    tick = pick(was.tick, mine.tick, yours.tick)
    if was.tick != " " and tick == " " and mine.tick != yours.tick:
        raise Disagreement(WORDING, "was reopened on one side and changed on the other")

    indent = re.sub(r"[^\t>]", " ", opening.partition("[ ]")[0])
    paragraphs = [opening.replace("[ ]", f"[{tick}]", 1)]
    if listed := _as_set(was.listed, mine.listed, yours.listed):
        paragraphs.append(_listing(listed, indent))
    paragraphs += _entries(was.entries, mine.entries, yours.entries, is_upkeep)
    if any(re.search(r"\n\n[ \t]*\Z", text) for text in (ours, theirs)):  # formatters keep paragraphs apart
        return "\n".join([*paragraphs, indent])
    return "".join(paragraphs) + max(_footer_indent(ours), _footer_indent(theirs), key=len)


def _read_thread(text: str, is_upkeep: bool) -> _Thread:
    marker = THREAD_MARKER().search(text.partition("\n")[0])
    if not marker:
        raise Disagreement(WORDING, _REWORDED)
    bullet = text[: marker.start(1) - 1].removesuffix("\\")
    text = f"{bullet}[ ]{text[marker.end() :]}".rstrip(" \t\n") + "\n"
    listed = re.findall(r"[\w.-]+", "".join(_LISTING.findall(text))) if is_upkeep else []
    text = _LISTING.sub("", text) if listed else text
    edges = [0, *(entry.start() for entry in threads.ENTRY.finditer(text)), len(text)]
    paragraphs = [text[start:end].rstrip() + "\n" for start, end in pairwise(edges)]
    return _Thread(marker[1].strip() or " ", paragraphs[0], listed, paragraphs[1:])


def _opening(base: str, ours: str, theirs: str) -> str:
    was, mine, yours = map(str.split, map(wording.of_block, (base, ours, theirs)))
    if diverge(was, mine, yours):
        raise Disagreement(WORDING, _REWORDED)
    return theirs if mine == was else ours


def _footer_indent(text: str) -> str:
    last = text.rpartition("\n")[2]
    return _margin(text) + "  " if last.strip() else last


def _listing(ids: list[str], indent: str) -> str:
    line = ", ".join(f"`{each}`" for each in ids)
    rows = wrap(line, _LISTING_WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return "".join(f"{indent or '  '}{row}\n" for row in rows)


def _entries(base: list[str], ours: list[str], theirs: list[str], is_upkeep: bool) -> list[str]:
    """Every line that a side added, by date, and the outcome last.

    A line that a side took out stays out, as when closing has moved the earlier ones to the log.
    """
    if not diverge(base, ours, theirs):
        return pick(base, ours, theirs)
    _require_one_history(base, ours, theirs, is_upkeep)
    was, mine, yours = set(base), set(ours), set(theirs)
    kept = [entry for entry in ours if entry in yours or entry not in was]
    added = [entry for entry in theirs if entry not in mine and entry not in was]
    shared = list(takewhile(lambda entry: entry in yours and not _is_outcome(entry), kept))
    return [*shared, *heapq.merge(kept[len(shared) :], added, key=_entry_order)]


def _require_one_history(base: list[str], ours: list[str], theirs: list[str], is_upkeep: bool) -> None:
    outcome, my_outcome, your_outcome = map(_outcomes, (base, ours, theirs))
    if diverge(outcome, my_outcome, your_outcome) and not is_upkeep:
        raise Disagreement(WORDING, "was closed with a different outcome on each side")
    was, mine, yours = set(base), set(ours), set(theirs)
    both_rewrote = was - mine - yours and mine - was - yours and yours - was - mine
    if both_rewrote and outcome in (my_outcome, your_outcome):
        raise Disagreement(WORDING, "had one of its dated lines rewritten on both sides")


def _outcomes(entries: list[str]) -> list[str]:
    return [entry for entry in entries if _is_outcome(entry)]


def _is_outcome(entry: str) -> bool:
    return entry.split()[0] in (threads.CLOSED, threads.DROPPED)


def _entry_order(entry: str) -> tuple[bool, str, str]:
    return _is_outcome(entry), entry.split()[1], entry
