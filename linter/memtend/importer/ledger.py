"""What has been imported, and so which items are new.

The ledger is committed. It holds a fingerprint of each item's redacted wording, so that an item stays imported
in every clone, whatever becomes of it: reworded, archived, closed or deleted.

Version 0.1.0 wrote loose fingerprints, which cannot tell `cp -r` from `cp -R`. They are still read, never written.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import groupby

from memtend.core import layout
from memtend.core.memory import Memory
from memtend.core.statements import essence
from memtend.core.terms import terms
from memtend.core.text import one_line
from memtend.importer import blocks, headers
from memtend.importer.items import FACT, HISTORY, RULE, SKILL, THREAD, Item

PATH = layout.IMPORT_LEDGER
SECTION = "Imported from "

NEW, KNOWN, DUPLICATE = "new", "known", "duplicate"

_HEADER = "# A fingerprint of each item that memtend import has taken, and its source. Commit this file.\n"
# "Use mocks" under "Don't" is not the rule that it is under "Do".
_FORBIDS = r"(?i)\b(?:not|never|avoid|forbidden|prohibited|banned|bad|wrong|anti-?patterns?|don['’]?ts?)\b|❌"
_FORMATTER_ESCAPE = r"\\(?=[*_\[\]<>#&|~\\])"
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


def fingerprint(item: Item, occurrence: int = 0) -> str:
    """Changing what goes into this would have every repository import everything again."""
    statement = item.text if item.kind == SKILL else essence(item.text)  # a skill comes as its essence
    return _digest("exact", item.kind, essence(item.scope), item.date, _sense(item), statement, str(occurrence))


def loose_fingerprint(item: Item, occurrence: int = 0) -> str:
    """As 0.1.0 made it."""
    text = loosely(item.text) if item.kind == SKILL else item.text
    parts = (item.kind, loosely(item.scope), item.date, _sense(item), loosely(text), str(occurrence))
    return _digest(*(part.translate(_TYPOGRAPHY) for part in parts))


def loosely(text: str) -> str:
    """Without case, markup and backslashes: enough to match a heading, but not a statement."""
    return one_line(text.casefold().replace("**", "").replace("`", "").replace("\\", "")).rstrip(".。")


def _sense(item: Item) -> str:
    is_forbidden = item.kind == RULE and re.search(_FORBIDS, " ".join([*item.headings[-1:], item.lead]))
    return "not" if is_forbidden and not re.search(_FORBIDS, item.text[:20]) else ""


def _digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:12]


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
    items = list(items)
    for item, key, loose_key in zip(items, _keys(items, fingerprint), _keys(items, loose_fingerprint), strict=True):
        yield item._replace(key=key, loose_key=loose_key)


def _keys(items: Sequence[Item], key_of: Callable[[Item, int], str]) -> Iterator[str]:
    places: dict[str, dict[object, int]] = {}
    for item in items:
        seen = places.setdefault(key := key_of(item, 0), {})
        place = item.line if item.kind == HISTORY or _is_step(item) else (item.headings, item.lead)
        occurrence = seen.setdefault(place, len(seen))
        yield key_of(item, occurrence) if occurrence else key


class Ledger:
    def __init__(self, memory: Memory) -> None:
        self.entries = set(re.findall(r"(?m)^[ \t]*([0-9a-f]{12})[ \t]+(\S+)", memory.source(PATH).text))
        self._stored = len(self.entries)
        self._memory = memory
        self._recorded = {key for key, _ in self.entries}
        self._held = self._recorded | {fingerprint(item) for _, item in _held_by(memory)}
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
        self.entries.update((item.key, source) for item, verdict in sifted if verdict != KNOWN)
        self._held.update(repeats)
        return sifted

    def verdict(self, source: str, item: Item) -> str:
        loose_key = item.loose_key or loose_fingerprint(item)
        if (item.key, source) in self.entries:
            return KNOWN
        if (loose_key, source) in self.entries and not self._stands_for_another(item, source):
            return KNOWN
        if self._holds(item, item.key, loose_key):
            return DUPLICATE
        unscoped = item._replace(scope="")
        if item.scope and self._holds(unscoped, fingerprint(unscoped), loose_fingerprint(unscoped)):
            return DUPLICATE
        if record := item.record:
            # A project can have two series of records, so the number alone proves nothing.
            is_tagged = record.number and terms(item.text[:100]) & self._tagged.get(int(record.number), set())
            return DUPLICATE if is_tagged or self._ids & set(record.formalizes) else NEW
        return NEW

    def _holds(self, item: Item, key: str, loose_key: str) -> bool:
        return key in self._held or (loose_key in self._recorded and not self._stands_for_another(item))

    def _stands_for_another(self, item: Item, source: str = "") -> bool:
        """Whether the memory shows that the item's loose fingerprint was taken from a different statement."""
        twins = self._by_loose_key.get(loose_fingerprint(item), [])
        texts = {text for _, twin in twins for text in (twin, re.sub(_FORMATTER_ESCAPE, "", twin))}
        is_rival = any(source in ("", origin) for origin, _ in twins)
        return is_rival and essence(item.text) not in map(essence, texts)

    @cached_property
    def _by_loose_key(self) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        for source, item in _held_by(self._memory):
            found.setdefault(loose_fingerprint(item), []).append((source, item.text))
        return found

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


def _list_of(item: Item) -> tuple[bool, tuple[str, ...], str]:
    return _is_step(item), item.headings, item.lead
