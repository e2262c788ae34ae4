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
    logs = sorted((layout.stem(path), path) for path in filter(layout.is_log, paths))
    end = max(0, bisect_right(logs, memory.horizon, key=lambda log: layout.log_time(log[0])) - needed)
    if policy.archive_min_days:
        end = min(end, bisect_left(logs, (memory.date_before(policy.archive_min_days), "")))
    # A log from a branch counts as the latest until a review has seen it.
    return [path for name, path in logs[:end] if not layout.is_unique_name(name) or name in memory.folded]
