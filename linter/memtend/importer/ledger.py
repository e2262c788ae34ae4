"""What has been imported, and so which items are new.

The ledger is committed. It holds a fingerprint of each item's redacted wording, so that an item stays imported
in every clone, whatever becomes of it: reworded, archived, closed or deleted.

Version 0.1.0 wrote loose fingerprints, which cannot tell `cp -r` from `cp -R`. They are still read, never written.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import groupby, zip_longest
from typing import NamedTuple

from memtend.core import layout
from memtend.core.memory import Memory
from memtend.core.statements import essence, terms
from memtend.core.text import one_line
from memtend.importer import blocks, prose
from memtend.importer.items import DUPLICATE, FACT, HISTORY, KNOWN, NEW, RULE, SKILL, THREAD, Item, Record

# How the heading of a source's section in the instructions opens.
SECTION = "Imported from "

_HEADER = "# A fingerprint of each item that memtend import has taken, and its source. Commit this file.\n"
# "Use mocks" under "Don't" is not the rule that it is under "Do".
_FORBIDS = r"(?i)\b(?:not|never|avoid|forbidden|prohibited|banned|bad|wrong|anti-?patterns?|don['’]?ts?)\b|❌"
_FORMATTER_ESCAPE = r"\\(?=[*_\[\]<>#&|~\\])"
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


class Judged(NamedTuple):
    item: Item
    verdict: str


class StoredRule(NamedTuple):
    """A block of the instructions, the source that it was imported from or "", and the item that it stands for."""

    block: blocks.Block
    source: str
    item: Item


class Ledger:
    """`entries` are pairs of a fingerprint and its source."""

    def __init__(self, memory: Memory) -> None:
        text = memory.source(layout.IMPORT_LEDGER).text
        self.entries: set[tuple[str, str]] = set(re.findall(r"(?m)^[ \t]*([0-9a-f]{12})[ \t]+(\S+)", text))
        self._stored = len(self.entries)
        self._memory = memory
        self._recorded = {key for key, _ in self.entries}
        self._held = self._recorded | {fingerprint(item) for _, item in _held_by(memory)}
        # Facts that were not imported, and the words of those that name an ADR, by its number.
        written = [fact for fact in memory.by_id.values() if "source" not in fact.fields]
        self._written_ids = {fact.id for fact in written}
        self._adr_words: dict[int, set[str]] = {}
        for fact in written:
            for number in re.findall(r"\(ADR-(\d{1,8})\)", fact.text):
                self._adr_words.setdefault(int(number), set()).update(terms(fact.text) - {"adr", number})

    @property
    def has_grown(self) -> bool:
        return len(self.entries) > self._stored

    def render(self) -> str:
        """Sorted by source, so that imports on two branches seldom touch the same lines."""
        by_source = sorted((source, key) for key, source in self.entries)
        return _HEADER + "".join(f"{key} {source}\n" for source, key in by_source)

    def sift(self, source: str, items: Sequence[Item]) -> list[Judged]:
        """Each item with its verdict. From here on, the ledger holds them."""
        sifted = []
        seen: set[str] = set()
        for item, verdict in _with_whole_procedures([Judged(item, self.verdict(source, item)) for item in items]):
            sifted.append(Judged(item, DUPLICATE if verdict == NEW and item.key in seen else verdict))
            seen.add(item.key)
            if verdict != KNOWN:
                self.entries.add((item.key, source))
        self._held.update(seen)
        return sifted

    def verdict(self, source: str, item: Item) -> str:
        loose_key = item.loose_key or _loose_fingerprint(item)
        if (item.key, source) in self.entries:
            return KNOWN
        if (loose_key, source) in self.entries and not self._stands_for_another(item, source):
            return KNOWN
        if self._holds(item, item.key, loose_key):
            return DUPLICATE
        unscoped = item._replace(scope="")
        if item.scope and self._holds(unscoped, fingerprint(unscoped), _loose_fingerprint(unscoped)):
            return DUPLICATE
        return DUPLICATE if item.record and self._has_fact_for(item.record, item.text) else NEW

    def _has_fact_for(self, record: Record, text: str) -> bool:
        """Whether someone already wrote a fact for this decision record."""
        if self._written_ids.intersection(record.formalizes):
            return True
        # A project can have two series of records, so the number alone proves nothing.
        return bool(record.number and terms(text[:100]) & self._adr_words.get(int(record.number), set()))

    def _holds(self, item: Item, key: str, loose_key: str) -> bool:
        return key in self._held or (loose_key in self._recorded and not self._stands_for_another(item))

    def _stands_for_another(self, item: Item, source: str = "") -> bool:
        """Whether the memory shows that the item's loose fingerprint was taken from a different statement."""
        twins = self._by_loose_key.get(_loose_fingerprint(item), [])
        if not any(source in ("", origin) for origin, _ in twins):
            return False
        wanted = essence(item.text)
        return all(wanted not in (essence(text), essence(re.sub(_FORMATTER_ESCAPE, "", text))) for _, text in twins)

    @cached_property
    def _by_loose_key(self) -> dict[str, list[tuple[str, str]]]:
        """The source and text of all that the memory holds."""
        found: dict[str, list[tuple[str, str]]] = {}
        for source, item in _held_by(self._memory):
            found.setdefault(_loose_fingerprint(item), []).append((source, item.text))
        return found


def fingerprint(item: Item, occurrence: int = 0) -> str:
    """Changing what goes into this would have every repository import everything again."""
    statement = item.text if item.kind == SKILL else essence(item.text)  # a skill comes as its essence
    return _digest("exact", item.kind, essence(item.scope), item.date, _sense(item), statement, str(occurrence))


def keyed(items: Iterable[Item]) -> Iterator[Item]:
    """The items with their fingerprints filled in."""
    items = list(items)
    for item, key, loose_key in zip(items, _keys(items, fingerprint), _keys(items, _loose_fingerprint), strict=True):
        yield item._replace(key=key, loose_key=loose_key)


def loosely(text: str) -> str:
    """Without case, markup and backslashes: enough to match a heading, but not a statement."""
    return one_line(text.casefold().replace("**", "").replace("`", "").replace("\\", "")).rstrip(".。")


def is_extended(old: str, new: str) -> bool:
    """Whether `new` is `old` with lines added, or with parts added to a one-line task."""
    if essence(new).startswith((f"{essence(old)};", f"{essence(old)}:")):
        return True
    before, after = _line_essences(old), _line_essences(new)
    is_same_item = len(before) > 1 or before == after[:1]
    remaining = iter(after)  # each search goes on from the last, so the lines must keep their order
    return is_same_item and len(after) > len(before) and all(line in remaining for line in before)


def stored_rules(memory: Memory) -> Iterator[StoredRule]:
    source, scope, depth = "", "", 0
    found = blocks.blocks(memory.source(layout.INSTRUCTIONS))
    for block, following in zip_longest(found, found[1:]):
        if block.shape == blocks.HEADING and block.text.startswith(f"{SECTION}`"):
            source, depth = block.text.removeprefix(SECTION).strip("`"), len(block.headings)
            opening = following.text.partition("\n")[0] if following else ""
            scope = opening if opening.startswith(prose.APPLIES) else ""
        elif block.shape == blocks.HEADING and len(block.headings) <= depth:
            source, scope, depth = "", "", 0
        headings = block.headings[depth:]
        item = Item(RULE, block.text, block.line, block.last_line, headings, block.lead, block.marker, scope)
        yield StoredRule(block, source, item)


def _loose_fingerprint(item: Item, occurrence: int = 0) -> str:
    """As 0.1.0 made it."""
    text = loosely(item.text) if item.kind == SKILL else item.text
    parts = (item.kind, loosely(item.scope), item.date, _sense(item), loosely(text), str(occurrence))
    return _digest(*(part.translate(_TYPOGRAPHY) for part in parts))


def _sense(item: Item) -> str:
    is_forbidden = item.kind == RULE and re.search(_FORBIDS, " ".join([*item.headings[-1:], item.lead]))
    return "not" if is_forbidden and not re.search(_FORBIDS, item.text[:20]) else ""


def _digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:12]


def _line_essences(text: str) -> list[str]:
    return [essence(line) for line in text.split("\n") if line.strip()]


def _keys(items: Sequence[Item], key_of: Callable[[Item, int], str]) -> Iterator[str]:
    """A line that a file repeats under another heading, as a step or in history gets a key of its own there."""
    places: dict[str, dict[object, int]] = {}
    for item in items:
        key = key_of(item, 0)
        seen = places.setdefault(key, {})
        place = item.line if item.kind == HISTORY or _is_step(item) else (item.headings, item.lead)
        occurrence = seen.setdefault(place, len(seen))
        yield key_of(item, occurrence) if occurrence else key


def _with_whole_procedures(judged: Sequence[Judged]) -> Iterator[Judged]:
    """A numbered list with a new step needs all of its steps, even those that some other rule gives too."""
    for _, group in groupby(judged, lambda each: (_is_step(each.item), each.item.headings, each.item.lead)):
        members = list(group)
        is_new_procedure = any(each.verdict == NEW and _is_step(each.item) for each in members)
        for each in members:
            yield Judged(each.item, NEW) if is_new_procedure and each.verdict == DUPLICATE else each


def _held_by(memory: Memory) -> Iterator[tuple[str, Item]]:
    """What has been written into the memory, each with the source that it was imported from or ""."""
    for block, source, item in stored_rules(memory):
        if block.shape != blocks.HEADING:
            yield source, item
    for fact in memory.by_id.values():
        source = fact.fields.get("source", "").partition("#")[0]
        yield source, Item(THREAD if fact.is_thread else FACT, fact.text, 0, 0)
    for bullet in memory.continuity.bullets:
        yield "", Item(THREAD if bullet.is_thread else FACT, bullet.text, 0, 0)
    for fact in memory.current:
        if not fact.is_thread:
            yield "", Item(RULE, fact.text, 0, 0)


def _is_step(item: Item) -> bool:
    return item.marker[:1].isdigit()
