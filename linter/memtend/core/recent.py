"""The part of a memory's history that hooks read, so that they cost the same however old it is."""

from bisect import bisect_left, bisect_right

from memtend.core import layout
from memtend.core.memory import Memory

# The logs that are always read. A use that is further back adds next to nothing to a fact's place in the brief.
LOGS = 300


def old_logs(memory: Memory) -> list[str]:
    """The logs on which no tier and no reminder depends: they lie beyond every window of the policy."""
    paths = [path for path in memory.paths if path.startswith(layout.SESSIONS)]
    if len(paths) <= LOGS:
        return []
    policy = memory.policy
    windows = (policy.working_window, policy.active_window, policy.archive_window, policy.thread_stale_window)
    needed = max(LOGS, 1 + max(*windows, policy.review_every, policy.verify_invariants_every))
    logs = sorted(filter(layout.is_log, paths), key=layout.stem)
    counted = bisect_right(logs, memory.horizon, key=lambda path: layout.log_time(layout.stem(path)))
    end = max(0, counted - needed)
    if policy.archive_min_days:
        end = min(end, bisect_left(logs, memory.date_before(policy.archive_min_days), key=layout.stem))
    return [path for path in logs[:end] if not _waits(memory, layout.stem(path))]


def _waits(memory: Memory, name: str) -> bool:
    """A log from a branch counts as the latest until a review has seen it."""
    return layout.is_unique_name(name) and name not in memory.folded
