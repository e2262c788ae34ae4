"""What a rule is, and what it reports.

Everything that rules may look at. Facts from git are gathered beforehand, so that rules stay pure."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.store.ignored import Ignored


class Change(NamedTuple):
    """How the memory came about. `incoming` holds, for a merge in progress, the other side's base and tip."""

    before: Memory
    paths: Sequence[str] = ()
    is_range: bool = False
    incoming: Sequence[tuple[Memory, Memory]] = ()


class Subject:
    """`gone` is the cited paths that git once tracked; `configs` is other files to scan for credentials."""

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
        # Only lint fills this in, so it never stands in the way of a write or a commit.
        self.ignored: Sequence[Ignored] = ()

    @cached_property
    def decay(self) -> Decay:
        return Decay(self.memory)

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


ERROR, WARNING, NOTE = LEVELS = ("error", "warning", "note")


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


Check = Callable[["Subject"], Iterable[Finding]]


class Rule(NamedTuple):
    """`level` is the highest that it reports."""

    id: str
    level: str
    summary: str
    help: str
    check: Check


def rule(rule_id: str, level: str, summary: str, help: str) -> Callable[[Check], Rule]:
    return lambda check: Rule(rule_id, level, summary, help, check)


def about(fact: Fact, message: str, detail: str = "", help: str = "", level: str = "") -> Finding:
    """A finding at a fact's footer."""
    return Finding(fact.path, fact.footer_line, message, fact.footer_column, fact.id, detail, help, level)


def place(fact: Fact) -> str:
    return f"{fact.path}:{fact.footer_line}"
