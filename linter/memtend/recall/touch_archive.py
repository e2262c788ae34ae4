"""What the tool hooks' index needs of each archived fact, kept between builds and worked out a step at a time.

The archive only grows, and the index is built again after every change to memory. Until the last step, the same is
kept of the live facts, or each step would work them all out again.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.store import hook_cache, paged
from memtend.store.cache_folder import code_version

# How many archived facts one hook works out.
STEP = 300
_FILE = "touch.archive"


class ArchiveNotes:
    """With `in_steps`, archived facts past one step get no answer, and `is_catching_up` says so."""

    def __init__(self, root: str, memory: Memory, in_steps: bool) -> None:
        self._root, self._memory = root, memory
        self._room = STEP if in_steps else float("inf")
        self._saved: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        self._live: dict[str, Any] = {}
        self.is_catching_up = False
        with suppress(paged.Damaged):
            self._saved = hook_cache.ask(root, _FILE, code_version(), lambda values: values[_FILE])

    def get(self, fact: Fact, compute: Callable[[Fact], Any]) -> Any:
        """`compute` depends on the fact's file alone, and gives JSON. None if the fact must wait."""
        key = f"{self._memory.digest(fact.path)} {fact.footer_start}"
        if not fact.is_archived:
            key = f"live {key}"
            self._live[key] = self._saved.get(key) or compute(fact)
            return self._live[key]
        if key in self._saved:
            self._used[key] = self._saved[key]
        elif self._room > 0:
            self._room -= 1
            self._used[key] = compute(fact)
        else:
            self.is_catching_up = True
        return self._used.get(key)

    def save(self, with_live: bool) -> None:
        kept = self._used | self._live if with_live else self._used
        if kept.keys() != self._saved.keys():
            hook_cache.save(self._root, _FILE, code_version(), {_FILE: kept})
