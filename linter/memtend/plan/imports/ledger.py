"""What has been imported, and so which items are new.

The ledger is committed. It holds a fingerprint of each item's redacted wording, so that an item stays imported
in every clone, whatever becomes of it: reworded, archived, closed or deleted.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import groupby

from memtend.model import layout
from memtend.model.memory import Memory
from memtend.model.terms import terms
from memtend.plan.imports import blocks, headers
from memtend.plan.imports.items import FACT, HISTORY, RULE, THREAD, Item
from memtend.plan.intake import essence

PATH = f"{layout.IMPORTED}ledger.list"
SECTION = "Imported from "

NEW, KNOWN, DUPLICATE = "new", "known", "duplicate"

_HEADER = "# A fingerprint of each item that memtend import has taken, and its source. Commit this file.\n"
# "Use mocks" under "Don't" is not the rule that it is under "Do".
_FORBIDS = r"(?i)\b(?:not|never|avoid|forbidden|prohibited|banned|bad|wrong|anti-?patterns?|don['’]?ts?)\b|❌"
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


def fingerprint(item: Item, occurrence: int = 0) -> str:
    """Changing what goes into this would have every repository import everything again."""
    forbids = item.kind == RULE and re.search(_FORBIDS, " ".join([*item.headings[-1:], item.lead])) is not None
    forbids = forbids and re.search(_FORBIDS, item.text[:20]) is None
    parts = (item.kind, essence(item.scope), item.date, "not" * forbids, essence(item.text), str(occurrence))
    return sha256("\n".join(parts).translate(_TYPOGRAPHY).encode()).hexdigest()[:12]


def has_grown(old: str, new: str) -> bool:
    """Whether `new` is `old` with lines added, or with parts added to a one-line task."""
    if essence(new).startswith((f"{essence(old)};", f"{essence(old)}:")):
        return True
    before, after = ([essence(line) for line in text.split("\n") if line.strip()] for text in (old, new))
    remaining = iter(after)
    is_same_item = len(before) > 1 or before == after[:1]
    return is_same_item and len(after) > len(before) and all(line in remaining for line in before)


def keyed(items: Iterable[Item]) -> Iterator[Item]:
    """A line that one file repeats under another heading, or in history, says something else there."""
    places: dict[str, dict[object, int]] = {}
    for item in items:
        seen = places.setdefault(key := fingerprint(item), {})
        place = item.line if item.kind == HISTORY or _is_step(item) else (item.headings, item.lead)
        occurrence = seen.setdefault(place, len(seen))
        yield item._replace(key=fingerprint(item, occurrence) if occurrence else key)


class Ledger:
    def __init__(self, memory: Memory) -> None:
        self.entries = set(re.findall(r"(?m)^[ \t]*([0-9a-f]{12})[ \t]+(\S+)", memory.source(PATH).text))
        self._stored = len(self.entries)
        self._held = {key for key, _ in self.entries} | set(_held_by(memory))
        written = [fact for fact in memory.by_id.values() if "source" not in fact.fields]
        self._ids = {fact.id for fact in written}
        self._tagged: dict[int, set[str]] = {}
        for fact in written:
            for number in re.findall(r"\(ADR-(\d{1,8})\)", fact.text):
                self._tagged.setdefault(int(number), set()).update(terms(fact.text) - {"adr", number})

    def sift(self, source: str, items: Sequence[Item]) -> list[tuple[Item, str]]:
        """Each item with its verdict. From here on, the ledger holds them."""
        verdicts = [self.verdict(source, item) for item in items]
        sifted: list[tuple[Item, str]] = []
        for (is_step, *_), group in groupby(zip(items, verdicts, strict=True), lambda pair: _list_of(pair[0])):
            pairs = list(group)
            # A procedure needs all of its steps, even those that some other rule gives too.
            if is_step and any(verdict == NEW for _, verdict in pairs):
                pairs = [(item, NEW if verdict == DUPLICATE else verdict) for item, verdict in pairs]
            sifted += pairs
        repeats: Counter[str] = Counter()
        for position, (item, verdict) in enumerate(sifted):
            if verdict == NEW and repeats[item.key]:
                sifted[position] = item, DUPLICATE
            repeats[item.key] += 1
        self.entries.update((key, source) for key in repeats)
        self._held.update(repeats)
        return sifted

    def verdict(self, source: str, item: Item) -> str:
        if (item.key, source) in self.entries:
            return KNOWN
        if item.key in self._held or (item.scope and fingerprint(item._replace(scope="")) in self._held):
            return DUPLICATE
        if record := item.record:
            # A project can have two series of records, so the number alone proves nothing.
            is_tagged = record.number and terms(item.text[:100]) & self._tagged.get(int(record.number), set())
            return DUPLICATE if is_tagged or self._ids & set(record.formalizes) else NEW
        return NEW

    @property
    def has_grown(self) -> bool:
        return len(self.entries) > self._stored

    def render(self) -> str:
        """Sorted by source, so that imports on two branches seldom touch the same lines."""
        return _HEADER + "".join(f"{key} {source}\n" for source, key in sorted(each[::-1] for each in self.entries))


def stored_rules(memory: Memory) -> Iterator[tuple[blocks.Block, str, Item]]:
    """Each block of instructions.md, the source that it was imported from or "", and the item that it stands for."""
    source, scope, depth = "", "", 0
    found = blocks.blocks(memory.source(layout.INSTRUCTIONS))
    for block, following in zip(found, [*found[1:], None], strict=False):
        if block.shape == blocks.HEADING and block.text.startswith(f"{SECTION}`"):
            source, depth = block.text.removeprefix(SECTION).strip("`"), len(block.headings)
            opening = following.text.partition("\n")[0] if following else ""
            scope = opening if opening.startswith(headers.APPLIES) else ""
        elif block.shape == blocks.HEADING and len(block.headings) <= depth:
            source, scope, depth = "", "", 0
        place = block.headings[depth:], block.lead, block.marker, scope
        yield block, source, Item(RULE, block.text, block.line, block.last_line, *place)


def _held_by(memory: Memory) -> Iterator[str]:
    """The fingerprints of what people and agents have written into the memory."""
    for block, _, item in stored_rules(memory):
        if block.shape != blocks.HEADING:
            yield fingerprint(item)
    for each in (*memory.by_id.values(), *memory.continuity.bullets):
        yield fingerprint(Item(THREAD if each.is_thread else FACT, each.text, 0, 0))
    for fact in memory.current:
        if not fact.is_thread:
            yield fingerprint(Item(RULE, fact.text, 0, 0))


def _is_step(item: Item) -> bool:
    return item.marker[:1].isdigit()


def _list_of(item: Item) -> tuple[bool, tuple[str, ...], str]:
    return _is_step(item), item.headings, item.lead
