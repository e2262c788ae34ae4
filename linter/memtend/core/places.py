"""Where a line that readers see really stands: in a fragment, or at another line of the stored file."""

from bisect import bisect_right

from memtend.core import layout
from memtend.core.facts import Fact
from memtend.core.memory import Memory


def on_disk(memory: Memory, path: str, line: int) -> tuple[str, int]:
    """The file and line to send a person to."""
    if path not in memory.laid.files:
        return path, line
    facts = memory.file(path).facts
    above = bisect_right(facts, line, key=lambda fact: fact.line)
    if above and line <= facts[above - 1].footer_line:
        fact = facts[above - 1]
        real_path, first = _of_fact(memory, fact)
        return real_path, first + line - fact.line
    for entry in memory.state if path == layout.CONTINUITY else ():
        if entry.line == line and (place := memory.laid.places.get(f"{entry.key}:")):
            return place[0], place[1]
    if stored := _stored_line(memory, path, line):
        return path, stored
    return (path, 1) if layout.holds_facts(path) else _quoting_fragment(memory, path, line)


def _of_fact(memory: Memory, fact: Fact) -> tuple[str, int]:
    if memory.by_id.get(fact.id) is fact and (place := memory.laid.places.get(fact.id)):
        return place[0], place[1]
    shown = memory.repeated.get(fact.id, [fact])
    stored = memory.stored.repeated.get(fact.id) or [memory.stored.by_id.get(fact.id, fact)]
    same = stored[min(shown.index(fact), len(stored) - 1)]
    return same.path, same.line


def _stored_line(memory: Memory, path: str, line: int) -> int:
    """The line with the same text, counting repeats; 0 for one that only laying fragments has made."""
    shown = memory.source(path).text.split("\n")[:line]
    equal = [number for number, text in enumerate(memory.stored.source(path).text.split("\n"), 1) if text == shown[-1]]
    return equal[min(shown.count(shown[-1]), len(equal)) - 1] if equal else 0


def _quoting_fragment(memory: Memory, path: str, line: int) -> tuple[str, int]:
    """Where a line comes from that an import on a branch has added to a page."""
    text = memory.source(path).text.split("\n", line)[line - 1]
    for fragment in memory.laid.fragments:
        source = memory.source(fragment)
        if (at := source.text.find(f"\n> {text}\n")) >= 0:
            return fragment, source.line(at + 1)
    return path, 1
