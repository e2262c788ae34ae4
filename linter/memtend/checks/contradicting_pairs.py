"""Finding every pair of current facts that contradict each other.

The code that reads English is slow to load, and is imported where it is used: a warm run finds its answers cached.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from memtend.core.facts import Fact, FactFile
from memtend.core.memory import Memory
from memtend.core.text import Source

if TYPE_CHECKING:
    from memtend.checks.contradictions import Evidence

# These keep the work and the findings linear when many facts share a subject.
_MOST_COMPARED = 32
_MOST_REPORTED = 3
_SHORTEST_SERIES = 4


class Contradiction(NamedTuple):
    """`first` is the older fact. The evidence quotes the facts as they stand, so redact it before showing it."""

    first: Fact
    second: Fact
    evidence: "Evidence"


def contradictions(memory: Memory) -> list[Contradiction]:
    """The pairs of current facts that conflict. Only facts that share a subject and differ on it are read."""
    found: list[Contradiction] = []
    index: dict[int, dict[int, list[Fact]]] = {}
    for fact in sorted((fact for fact in memory.current if not fact.is_thread), key=lambda fact: fact.created):
        marks = memory.derive("assertions", fact.path, partial(_marks, fact.file))[str(fact.footer_start)]
        rivals = dict.fromkeys(rival for subject, value in marks for rival in _rivals(index.get(subject, {}), value))
        opposed = [rival for rival in rivals if _are_opposed(memory, rival, fact)]
        pairs = [Contradiction(rival, fact, evidence) for rival in opposed if (evidence := _between(rival, fact))]
        found += pairs[:_MOST_REPORTED]
        for subject, value in marks:
            index.setdefault(subject, {}).setdefault(value, []).append(fact)
    series = in_series({fact for pair in found for fact in (pair.first, pair.second)})
    return [pair for pair in found if not series >= {pair.first, pair.second}]


def in_series(facts: Iterable[Fact]) -> set[Fact]:
    """Many facts that differ only in their numbers come from a template, and are no rivals."""
    templates = {fact: re.sub(r"\d+", "0", fact.text) for fact in facts}
    counts = Counter(templates.values())
    return {fact for fact, template in templates.items() if counts[template] >= _SHORTEST_SERIES}


def _are_opposed(memory: Memory, first: Fact, second: Fact) -> bool:
    """Remembered, since most pairs that are compared do not conflict, and finding that out means parsing both."""
    pair = f"opposed {memory.digest(first.path)} {first.footer_start} {second.footer_start}"
    return memory.derive(pair, second.path, lambda _: _between(first, second) is not None)


def _between(first: Fact, second: Fact) -> "Evidence | None":
    from memtend.checks.contradictions import between

    return between(first, second)


def _rivals(by_value: dict[int, list[Fact]], own: int) -> Iterator[Fact]:
    """The latest facts that have another value."""
    left = _MOST_COMPARED
    for value in reversed(by_value):
        if left and value != own:
            latest = by_value[value][-left:]
            left -= len(latest)
            yield from latest
        if not left:
            return


def _marks(file: FactFile, _: Source) -> dict[str, list[tuple[int, int]]]:
    """Checksums of each fact's subjects and values, which keep the cache small. A collision costs one comparison."""
    from memtend.checks.assertions import assertions

    return {
        str(fact.footer_start): sorted(
            {(_checksum(each.form + each.subject), _checksum(each.value) & 0xFFFF) for each in assertions(fact.text)}
        )
        for fact in file.facts
        if not fact.is_thread
    }


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="surrogatepass"))
