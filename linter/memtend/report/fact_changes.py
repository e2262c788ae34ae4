"""What happened to facts between two memories."""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.core import statements, wording
from memtend.core.facts import Fact
from memtend.core.memory import Memory

# In the order in which a reviewer should see them.
KINDS = (
    "lost",
    "added",
    "reworded",
    "superseded",
    "closed",
    "reopened",
    "promoted",
    "demoted",
    "archived",
    "reactivated",
)


class FactChange(NamedTuple):
    """`fact` is as it stands now, or as it last stood if it is lost. `old` is None for a new id."""

    kind: str
    fact: Fact
    old: Fact | None


def compare(before: Memory, after: Memory) -> list[FactChange]:
    """One id can change in several ways. Counters, decay tiers, wrapping and moves between live files are no change."""
    changes = [FactChange("lost", old, old) for old in before.by_id.values() if old.id not in after.by_id]
    for fact in after.by_id.values():
        old = before.by_id.get(fact.id)
        changes += [FactChange(kind, fact, old) for kind in _kinds(old, fact)]
        if fact.id in after.successors and after.successors[fact.id] != before.successors.get(fact.id):
            changes.append(FactChange("superseded", fact, old))
    return sorted(changes, key=lambda change: KINDS.index(change.kind))


def is_reworded(old: str, new: str) -> bool:
    """Wrapping is no change, but a space inside code is."""
    return not wording.same(old, new) or statements.code_in(old) != statements.code_in(new)


def _kinds(old: Fact | None, new: Fact) -> list[str]:
    if old is not None:
        return [*_changes_of_text(old, new), *_changes_of_place(old, new)]
    kinds = ["added"]
    if new.is_closed:
        kinds.append("closed")
    if new.is_archived:
        kinds.append("archived")
    return kinds


def _changes_of_text(old: Fact, new: Fact) -> Iterator[str]:
    if new.is_closed and not old.is_closed:
        yield "closed"  # which rewrites a thread, so it is not also reworded
    elif is_reworded(old.text, new.text):
        yield "reworded"
    if old.is_closed and new.is_open:
        yield "reopened"


def _changes_of_place(old: Fact, new: Fact) -> Iterator[str]:
    if new.is_archived != old.is_archived:
        yield "archived" if new.is_archived else "reactivated"
    elif old.is_core != new.is_core and new.tier != "superseded":
        yield "promoted" if new.is_core else "demoted"
