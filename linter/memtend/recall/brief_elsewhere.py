"""What the brief says of other memories: inherited invariants, a parent's facts, packages and other work trees."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memtend.core import layout
from memtend.core.facts import INVARIANTS, Block, Fact
from memtend.core.text import count, shorten
from memtend.recall import drift_marks, entries, headlines
from memtend.recall.elsewhere import drift_above
from memtend.recall.entries import HEADLINE, NAME, WHOLE, Entry
from memtend.secrets.screening import SafeFiles, safe_string
from memtend.sources import below
from memtend.sources.other import PARENT, PERSONAL, SIBLING, Other
from memtend.sources.seen import Seen

INSTRUCTIONS = "Standing instructions"
_INVARIANTS, _RELATED, _ABOVE = "Inherited invariants", "Related, from other memories", "Facts from above"
_WORK_TREES, _PACKAGES = "Other work trees", "Packages"
# At each level, the most characters for the whole line and for what one work tree is doing.
_LINE = {NAME: (160, 0), HEADLINE: (400, 60), WHOLE: (1200, 90)}
_WARNINGS = 3


class Elsewhere(NamedTuple):
    invariants: Sequence[Entry] = ()
    work_trees: Sequence[Entry] = ()
    related: Sequence[Entry] = ()
    above: Sequence[Entry] = ()
    packages: Sequence[Entry] = ()
    instructions: Sequence[Entry] = ()
    warnings: Sequence[str] = ()


def gather(memory: Seen, steered: Sequence[Fact], packages: Sequence[str]) -> Elsewhere:
    """`steered` are the other memories' facts that bear on the task, and `packages` the folders below with a memory."""
    screens = SafeFiles(memory)
    invariants = _inherited_invariants(memory)
    # The brief has the person's preferences already.
    related = [fact for fact in steered if fact not in invariants and _kind(memory, fact) != PERSONAL]
    above = [fact for fact in _general_facts_above(memory) if fact not in related]
    return Elsewhere(
        invariants=[_entry(memory, screens, block, _INVARIANTS, "inherited invariant") for block in invariants],
        work_trees=_work_trees(memory, screens),
        related=[_entry(memory, screens, fact, _RELATED, "fact") for fact in related],
        above=[_entry(memory, screens, fact, _ABOVE, "inherited fact") for fact in above],
        packages=[Entry(_PACKAGES, lambda _: f"- {below.advice(packages, 'brief')}")] if packages else [],
        instructions=_instructions_above(memory),
        warnings=[f"Warning: {each.message}; {each.help}." for each in memory.problems[:_WARNINGS]],
    )


def _inherited_invariants(memory: Seen) -> list[Block]:
    blocks = [block for file in memory.inherited_files for block in (*file.facts, *file.bullets)]
    return [block for block in blocks if block.is_under(INVARIANTS)]


def _general_facts_above(memory: Seen) -> list[Fact]:
    """The parents' facts that hold anywhere: core facts first, then the newest."""
    general = [
        fact for fact in memory.foreign if not (fact.scope or fact.is_thread or fact.is_invariant or fact.is_archived)
    ]
    above = [fact for fact in general if _kind(memory, fact) == PARENT]
    return sorted(above, key=lambda fact: (fact.is_core, fact.created), reverse=True)


def _entry(memory: Seen, screens: SafeFiles, block: Block, heading: str, noun: str) -> Entry:
    @cache
    def marked() -> Entry:
        """Most find no room, and need not be checked against the code."""
        changes = drift_above(memory, [block]).get(block.id, ()) if isinstance(block, Fact) else ()
        marks = [*memory.marks(block), *drift_marks.marks(changes)]
        return entries.of_block(screens, block, heading, noun, lambda _: [], marks)

    return Entry(heading, lambda level: marked().form(level), noun, block.id if isinstance(block, Fact) else "")


def _kind(memory: Seen, block: Block) -> str:
    other = memory.other_at(block.path)
    return other.kind if other else ""


def _instructions_above(memory: Seen) -> list[Entry]:
    """A package is seeded with none, since those above hold for it."""
    parents = [other for other in memory.others if other.kind == PARENT]
    having = [other for other in parents if os.path.isfile(os.path.join(other.root, layout.INSTRUCTIONS))]
    paths = [safe_string(posixpath.normpath(f"{other.name}/{layout.INSTRUCTIONS}")) for other in having]
    line = (
        f"- Rules that hold here too, from the top of the repository: {', '.join(paths)}. They are not repeated here."
    )
    return [Entry(INSTRUCTIONS, lambda _: line)] if paths else []


def _work_trees(memory: Seen, screens: SafeFiles) -> list[Entry]:
    """One line. Those that have recorded something come first."""
    doing: dict[str, str] = {}
    for other in memory.others:
        if other.kind == SIBLING and not doing.get(other.name):
            doing[other.name] = next(_doings(memory, screens, other), "")
    names = sorted(doing, key=lambda name: not doing[name])

    def form(level: int) -> str:
        room, each = _LINE[level]
        parts: list[str] = []
        for name in names:
            part = f"{name} ({shorten(doing[name], each)})" if each and doing[name] else name
            if parts and len("; ".join([*parts, part])) > room:
                break
            parts.append(part)
        rest = [f"and {count(len(names) - len(parts), 'more work tree')}"] if len(parts) < len(names) else []
        busy = sum(map(bool, doing.values()))
        listed = [*parts, *rest]
        groups = {"Not merged here": listed[:busy], "Nothing new recorded": listed[busy:]}
        labelled = [f"{label}: {'; '.join(group)}" for label, group in groups.items() if group]
        return f"- {' | '.join(labelled)}"

    return [Entry(_WORK_TREES, form)] if names else []


def _doings(memory: Seen, screens: SafeFiles, sibling: Other) -> Iterator[str]:
    """What tells best what it is working on: an open thread, then its last log, then a fact."""
    newest_first = [fact for fact in reversed(memory.foreign) if memory.other_at(fact.path) is sibling]
    newest_first.sort(key=lambda fact: fact.created, reverse=True)
    worded = {fact: headlines.plain(screens[fact.path].wording(fact)) for fact in newest_first}
    yield from (text for fact, text in worded.items() if fact.is_thread)
    if sibling.last_log and not memory.has(sibling.last_log[0]):
        yield sibling.last_log[1]
    yield from worded.values()
