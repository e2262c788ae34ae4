"""What the hooks have cost and done in this work tree: bytes injected, facts shown, and facts that a log then named."""

import os
import time
from collections import Counter
from contextlib import suppress
from typing import Any

from memtend.core import layout
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.store import usage

# A log stays open through its session, so one that was opened this long before a fact was shown can still name it.
_OPEN_SECONDS = 12 * 3600


def served(root: str, memory: Memory) -> dict[str, Any]:
    injections = usage.read(root)
    first_shown: dict[str, int] = {}
    by_event: Counter[str] = Counter()
    for each in injections:
        by_event[each.event] += each.size
        for fact_id in each.shown:
            first_shown.setdefault(fact_id.lower(), each.time)
    return {
        "since": _timestamp(injections[0].time)[:10] if injections else None,
        "injections": len(injections),
        "bytes": by_event.total(),
        "bytes_by_event": dict(by_event),
        "facts_shown": len(first_shown),
        "facts_named": len(_named_later(root, memory, first_shown)) if first_shown else 0,
    }


def _named_later(root: str, memory: Memory, first_shown: dict[str, int]) -> set[str]:
    earliest = _timestamp(min(first_shown.values()) - _OPEN_SECONDS)
    named = set()
    for log in memory.counted_logs:
        opened = layout.log_time(log.name)
        if opened >= earliest and not log.is_review:
            written = _last_written(root, log)
            for fact_id in _used(log) & first_shown.keys():
                if written >= first_shown[fact_id] and opened >= _timestamp(first_shown[fact_id] - _OPEN_SECONDS):
                    named.add(fact_id)
    return named


def _used(log: Log) -> set[str]:
    """A log that created a fact did not learn it from a hook."""
    return set(log.names) - {each.id.lower() for each in log.references if each.label == "created"}


def _last_written(root: str, log: Log) -> float:
    with suppress(OSError):
        return os.path.getmtime(os.path.join(root, log.path))
    return 0


def _timestamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(max(0, seconds)))
