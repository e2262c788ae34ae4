"""Everything that rules may look at. Facts from git are gathered beforehand, so that rules stay pure."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from memtend.decay import Decay
from memtend.model import layout
from memtend.model.logs import Log
from memtend.model.memory import Memory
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
