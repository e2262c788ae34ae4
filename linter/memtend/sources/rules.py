"""The rules that a memory inherits. Those of other work trees never bind."""

from collections.abc import Sequence

from memtend.checks.rules import Rule
from memtend.core.memory import Memory
from memtend.sources.other import Other
from memtend.sources.seen import overridden


def inherited_rules(own: Memory, others: Sequence[Other]) -> dict[str, list[Rule]]:
    """Those that no nearer memory overrides, by the root at which their globs start."""
    by_base: dict[str, list[Rule]] = {}
    for other, hidden in overridden(own, others):
        for rule in map(Rule._make, other.rules):
            if rule.id not in hidden:
                by_base.setdefault(other.base, []).append(rule)
    return by_base
