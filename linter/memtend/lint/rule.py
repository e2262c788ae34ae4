"""What a rule is, what it may look at, and what it reports."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from memtend.checks.decision_log import Record
from memtend.checks.verification import Drift
from memtend.core import footer, layout
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.sources.other import Found, Item
from memtend.store.git_tree import Changed
from memtend.store.ignored import Ignored

LEVELS = ("error", "warning", "note")
ERROR, WARNING, NOTE = LEVELS


class OtherSide(NamedTuple):
    """What a merge brings in: the memory where that side began, and at its tip. `files` differ from that tip."""

    base: Memory
    tip: Memory
    files: Sequence[Changed] = ()


class Change(NamedTuple):
    """How the memory came about. `paths` is every file that changed; `incoming` is empty but for a merge."""

    before: Memory
    paths: Sequence[str] = ()
    is_range: bool = False
    incoming: Sequence[OtherSide] = ()
    # The changed files with their blobs, and what reads a blob.
    files: Sequence[Changed] = ()
    read: Callable[[str], bytes] | None = None
    # The memory at a range's base as it was named, if that has moved on since the fork.
    target: Memory | None = None


class Subject:
    """All that a rule may look at. Facts from git are gathered beforehand, so that rules stay pure.

    `gone` is the missing paths that facts cite and git once tracked. `configs` is other files to scan for credentials.
    """

    def __init__(
        self,
        memory: Memory,
        change: Change | None = None,
        gone: Collection[str] = (),
        configs: Mapping[str, bytes] | None = None,
    ) -> None:
        self.memory = memory
        self.change = change
        self.gone = gone
        self.configs = configs or {}
        # Only lint fills these in, so they never stand in the way of a write or a commit.
        self.ignored: Sequence[Ignored] = ()
        self.decision_log: Sequence[Record] = ()
        # With a change, only what that makes false.
        self.drift: Sequence[Drift] = ()
        # The memories above this one and those that it extends; and its root, from which their bases are seen.
        self.inherited = Found([], [], {})
        self.root = ""

    @cached_property
    def decay(self) -> Decay:
        return Decay(self.memory)

    def may_be_inherited(self, fact_id: str) -> bool:
        """Whether another memory has this id, in any case of letters, or one that cannot be read might."""
        return any(problem.is_shared for problem in self.inherited.problems) or fact_id.lower() in self._inherited_ids

    @cached_property
    def _inherited_ids(self) -> set[str]:
        ids = [each for fact in self.memory.by_id.values() for each in footer.items(fact.fields, "inherited")]
        for other in self.inherited.others:
            ids += [*(item.id for item in map(Item._make, other.items)), *other.retired]
        return set(map(str.lower, ids))

    @cached_property
    def changed_logs(self) -> list[Log]:
        """The logs that the change adds or edits."""
        if not self.change:
            return []
        before = self.change.before
        return [log for log in self.memory.logs if before.digest(log.path) != self.memory.digest(log.path)]

    @cached_property
    def memory_paths(self) -> list[str]:
        return list(filter(layout.in_memory, self.memory.paths))


class Finding(NamedTuple):
    """Where, what, and what to do. The engine fills in `rule`, and `level` and `help` where they are empty."""

    path: str
    line: int
    message: str
    column: int = 1
    fact: str | None = None
    detail: str = ""
    help: str = ""
    level: str = ""
    rule: str = ""


Check = Callable[[Subject], Iterable[Finding]]


class Rule(NamedTuple):
    """`level` is the highest that it reports."""

    id: str
    level: str
    summary: str
    help: str
    check: Check


REGISTERED: list[Rule] = []


def rule(rule_id: str, level: str, summary: str, help: str) -> Callable[[Check], Rule]:
    """The decorator that makes a function a rule, and registers it."""

    def register(check: Check) -> Rule:
        new = Rule(rule_id, level, summary, help, check)
        REGISTERED.append(new)
        return new

    return register


def about(fact: Fact, message: str, detail: str = "", help: str = "", level: str = "") -> Finding:
    """A finding at a fact's footer."""
    return Finding(fact.path, fact.footer_line, message, fact.footer_column, fact.id, detail, help, level)


def place(fact: Fact) -> str:
    return f"{fact.path}:{fact.footer_line}"
