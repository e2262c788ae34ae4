"""What has been imported, and so which items are new.

The ledger is committed. It holds a fingerprint of each item's redacted wording, so that an item stays imported
in every clone, whatever becomes of it: reworded, archived, closed or deleted.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from memtend.core import layout
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.statements import essence, terms
from memtend.importer import blocks
from memtend.importer.items import DUPLICATE, FACT, HISTORY, KNOWN, NEW, RULE, SKILL, THREAD, Item
from memtend.importer.old_ledger import OldImport, digest, sense, uncited

# How the heading of a source's section in the instructions opens.
SECTION = "Imported from "

_HEADER = "# A fingerprint of each item that memtend import has taken, and its source. Commit this file.\n"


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
        self._memory = memory
        text = memory.source(layout.IMPORT_LEDGER).text
        self.entries: set[tuple[str, str]] = set(re.findall(r"(?m)^[ \t]*([0-9a-f]{12})[ \t]+(\S+)", text))
        self._stored = len(self.entries)
        self._keys: dict[str, set[str]] = {}
        for key, source in self.entries:
            self._keys.setdefault(source, set()).add(key)
        self._held = {key for key, _ in self.entries}
        self._texts: dict[str, list[str]] = {}
        for source, item in _held_by(memory):
            self._held.add(fingerprint(item))
            self._texts.setdefault(source, []).append(item.text)
        self._facts: dict[str, list[Fact]] = {}
        for fact in memory.by_id.values():
            self._facts.setdefault(source_of(fact), []).append(fact)
        # The words of facts that were written by hand about an ADR, by its number.
        self._adr_words: dict[int, set[str]] = {}
        for fact in self._facts.get("", ()):
            for number in re.findall(r"\(ADR-(\d{1,8})\)", fact.text):
                self._adr_words.setdefault(int(number), set()).update(terms(fact.text) - {"adr", number})

    @cached_property
    def _history(self) -> dict[str, list[str]]:
        """The text of each imported page, by its source."""
        pages: dict[str, list[str]] = {}
        for path in self._memory.paths:
            if layout.is_page(path, layout.IMPORTED):
                text = self._memory.source(path).text
                pages.setdefault(text.partition("`")[2].partition("`")[0], []).append(text)
        return pages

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
        for item, verdict in _with_wholes(self.judge(source, items)):
            sifted.append(Judged(item, DUPLICATE if verdict == NEW and item.key in seen else verdict))
            seen.add(item.key)
        if any(each.verdict != KNOWN for each in sifted):
            self.entries.update((key, source) for key in seen)
        self._held.update(seen)
        return sifted

    def judge(self, source: str, items: Sequence[Item]) -> list[Judged]:
        keys = self._keys.get(source, set())
        facts, pages = [], ""
        # A fingerprint of today's shows that all of the source has been given them.
        if keys and keys.isdisjoint(item.key for item in items):
            facts = [fact for fact in self._facts.get(source, []) if not fact.scope]
            facts = [fact for fact in facts if fingerprint(Item(FACT, uncited(fact), 0, 0)) not in keys]
            pages = "\n".join([*self._texts.get(source, ()), *self._history.get(source, ())])
        old = OldImport(keys, self._texts.get(source, ()), facts, pages, items)
        known = [(item.key, source) in self.entries or old.took(item) for item in items]
        return [
            Judged(item, KNOWN if is_known else self._news(item)) for item, is_known in zip(items, known, strict=True)
        ]

    def _news(self, item: Item) -> str:
        # A project can have two series of records, so the number alone does not show that a fact covers one.
        covering = self._adr_words.get(int(item.record.number or -1)) if item.record else None
        if item.key in self._held or (covering and covering & terms(item.text[:100])):
            return DUPLICATE
        # Rules for certain files add nothing if they hold for all.
        general = {fingerprint(part._replace(kind=RULE, scope="")) for part in item.parts}
        return DUPLICATE if item.globs and general <= self._held else NEW


def fingerprint(item: Item, occurrence: int = 0) -> str:
    """Changing what goes into this would have every repository import everything again."""
    statement = item.text if item.kind == SKILL else essence(item.text)  # a skill comes as its essence
    date = item.date if item.kind == HISTORY else ""
    return digest("exact", item.kind, essence(item.scope), date, sense(item), statement, str(occurrence))


def keyed(items: Iterable[Item]) -> Iterator[Item]:
    """With their fingerprints. A line that is repeated under another heading, as a step or in history gets its own."""
    places: dict[str, dict[object, int]] = {}
    for item in items:
        key = fingerprint(item)
        seen = places.setdefault(key, {})
        place = item.line if item.kind == HISTORY or _is_step(item) else (item.headings, item.lead)
        occurrence = seen.setdefault(place, len(seen))
        yield item._replace(key=fingerprint(item, occurrence) if occurrence else key)


def source_of(fact: Fact) -> str:
    return fact.fields.get("source", "").partition("#")[0]


def stored_rules(memory: Memory) -> Iterator[StoredRule]:
    """Version 0.1.0 also kept rules for certain files here, below a sentence that says so."""
    source, scope, depth = "", "", 0
    for block in blocks.blocks(memory.source(layout.INSTRUCTIONS)):
        if block.shape == blocks.HEADING and block.text.startswith(f"{SECTION}`"):
            source, scope, depth = block.text.removeprefix(SECTION).strip("`"), "", len(block.headings)
        elif block.shape == blocks.HEADING and len(block.headings) <= depth:
            source, scope, depth = "", "", 0
        elif source and len(block.headings) == depth and re.match(r"Applies (?:to `|in |when|only)", block.text):
            scope = block.text.partition("\n")[0]
        headings = block.headings[depth:]
        item = Item(RULE, block.text, block.line, block.last_line, headings, block.lead, block.marker, scope)
        yield StoredRule(block, source, item)


def _with_wholes(judged: Sequence[Judged]) -> Iterator[Judged]:
    """History, or a numbered list, that has anything new is kept whole, even where another file says the same."""
    has_new_history = any(item.kind == HISTORY and verdict == NEW for item, verdict in judged)
    for _, group in groupby(judged, lambda each: (_is_step(each.item), each.item.headings, each.item.lead)):
        members = list(group)
        is_new_procedure = any(each.verdict == NEW and _is_step(each.item) for each in members)
        for item, verdict in members:
            is_needed = has_new_history if item.kind == HISTORY else is_new_procedure
            yield Judged(item, NEW if is_needed and verdict == DUPLICATE else verdict)


def _held_by(memory: Memory) -> Iterator[tuple[str, Item]]:
    """What has been written into the memory, each with the source that it was imported from or ""."""
    for block, source, item in stored_rules(memory):
        if block.shape != blocks.HEADING:
            yield source, item
    for fact in memory.by_id.values():
        yield source_of(fact), Item(THREAD if fact.is_thread else FACT, fact.text, 0, 0)
    for bullet in memory.continuity.bullets:
        yield "", Item(THREAD if bullet.is_thread else FACT, bullet.text, 0, 0)
    for fact in memory.current:
        if not (fact.is_thread or fact.scope):
            yield "", Item(RULE, fact.text, 0, 0)


def _is_step(item: Item) -> bool:
    return item.marker[:1].isdigit()
