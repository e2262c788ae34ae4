"""Merging the text of a thread that both sides advanced: its tick, its opening and its dated lines, each apart."""

import re
from heapq import merge as interleave
from itertools import pairwise, takewhile
from typing import NamedTuple

from memtend.core import threads, wording
from memtend.core.outline import THREAD_MARKER
from memtend.merge.clash import WORDING, Disagreement
from memtend.merge.lines import diverge, pick

# A line of nothing but ids, as a review lists them for a person.
_LISTING = re.compile(r"^[ \t]+(?:`[\w.-]+`,? ?)+\n", re.MULTILINE)
_LISTING_WIDTH = 112


class _Thread(NamedTuple):
    """`opening` has an empty checkbox, whatever `tick` is."""

    tick: str
    opening: str
    listed: list[str]
    entries: list[str]


def merge(thread_id: str, base: str | None, ours: str, theirs: str) -> str:
    """Each text is what stands before the footer. Raises `Disagreement`."""
    from memtend.core.decay import INVARIANTS_THREAD, STALLED_THREAD

    is_upkeep = STALLED_THREAD in thread_id or INVARIANTS_THREAD in thread_id
    mine, yours = _read(ours, is_upkeep), _read(theirs, is_upkeep)
    was = _read(base, is_upkeep) if base else _Thread(" ", "", [], [])
    openings = [wording.of_block(each.opening).split() for each in (was, mine, yours)]
    if diverge(*openings):
        raise Disagreement(WORDING, "has a different wording on each side")
    tick = pick(was.tick, mine.tick, yours.tick)
    if tick == " " != was.tick and mine.tick != yours.tick:
        raise Disagreement(WORDING, "was reopened on one side and changed on the other")

    opening = (yours if openings[1] == openings[0] else mine).opening
    dropped = set(was.listed) - (set(mine.listed) & set(yours.listed))
    listed = sorted({*mine.listed, *yours.listed} - dropped)
    entries = _entries(was.entries, mine.entries, yours.entries, is_upkeep)
    indent = re.sub(r"[^\t>]", " ", opening.partition("[ ]")[0])
    paragraphs = [opening.replace("[ ]", f"[{tick}]", 1), *filter(None, [_listing(listed, indent)]), *entries]
    if any(re.search(r"\n\n[ \t]*\Z", text) for text in (ours, theirs)):  # formatters keep paragraphs apart
        return "\n".join([*paragraphs, indent])
    return "".join([*paragraphs, max(map(_footer_indent, (ours, theirs)), key=len)])


def _read(text: str, is_upkeep: bool) -> _Thread:
    marker = THREAD_MARKER().search(text.partition("\n")[0])
    if not marker:
        raise Disagreement(WORDING, "has a different wording on each side")
    bullet = text[: marker.start(1) - 1].removesuffix("\\")
    text = f"{bullet}[ ]{text[marker.end() :]}".rstrip(" \t\n") + "\n"
    listed = re.findall(r"[\w.-]+", "".join(_LISTING.findall(text))) if is_upkeep else []
    text = _LISTING.sub("", text) if listed else text
    edges = [0, *(entry.start() for entry in threads.ENTRY.finditer(text)), len(text)]
    opening, *entries = (text[start:end].rstrip() + "\n" for start, end in pairwise(edges))
    return _Thread(marker[1].strip() or " ", opening, listed, entries)


def _footer_indent(text: str) -> str:
    last = text.rpartition("\n")[2]
    return text[: len(text) - len(text.lstrip(" \t"))] + "  " if last.strip() else last


def _listing(ids: list[str], indent: str) -> str:
    if not ids:
        return ""
    from textwrap import wrap

    line = ", ".join(f"`{each}`" for each in ids)
    rows = wrap(line, _LISTING_WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return "".join(f"{indent or '  '}{row}\n" for row in rows)


def _entries(base: list[str], ours: list[str], theirs: list[str], is_upkeep: bool) -> list[str]:
    """Every line that a side added, by date, and the outcome last.

    A line that a side took out stays out, as when closing has moved the earlier ones to the log.
    """
    if not diverge(base, ours, theirs):
        return pick(base, ours, theirs)
    outcomes = [[entry for entry in side if _is_outcome(entry)] for side in (base, ours, theirs)]
    if diverge(*outcomes) and not is_upkeep:
        raise Disagreement(WORDING, "was closed with a different outcome on each side")
    was, mine, yours = set(base), set(ours), set(theirs)
    if was - mine - yours and mine - was - yours and yours - was - mine and outcomes[0] in outcomes[1:]:
        raise Disagreement(WORDING, "had one of its dated lines rewritten on both sides")
    kept = [entry for entry in ours if entry in yours or entry not in was]
    added = [entry for entry in theirs if entry not in mine and entry not in was]
    shared = list(takewhile(lambda entry: entry in yours and not _is_outcome(entry), kept))
    return [*shared, *interleave(kept[len(shared) :], added, key=_order)]


def _is_outcome(entry: str) -> bool:
    return entry.split()[0] in (threads.CLOSED, threads.DROPPED)


def _order(entry: str) -> tuple[bool, str, str]:
    return _is_outcome(entry), entry.split()[1], entry
