"""Knowing, without reading them, whether any of the files that a saved result came from has changed."""

import os
import time

# A file changed within one tick of the file system's clock could change again without its times moving.
_FINE_TICK_NS = 30_000_000
_COARSE_TICK_NS = 2_500_000_000
_ABSENT, _TOO_FRESH = "-", "?"

# The stamp of each location, which may be a folder or absent. A folder's changes when an entry comes or goes.
Watched = dict[str, str]


def watch(watched: Watched, *locations: str) -> None:
    """Call it before reading them, so that a change during the read is noticed next time."""
    for location in locations:
        status = _status(location)
        watched.setdefault(location, _stamp(status) if status is None or is_settled(status) else _TOO_FRESH)


def holds(watched: Watched) -> bool:
    return all(_stamp(_status(location)) == stamp for location, stamp in watched.items())


def stamps(locations: list[str]) -> Watched:
    """As they are now, however fresh."""
    return {location: _stamp(_status(location)) for location in locations}


def is_settled(status: os.stat_result) -> bool:
    """Whether the file is old enough that another change would show in its times."""
    now = time.time_ns()
    tick = _FINE_TICK_NS if status.st_mtime_ns % 10**9 or status.st_ctime_ns % 10**9 else _COARSE_TICK_NS
    return abs(now - status.st_mtime_ns) >= tick and abs(now - status.st_ctime_ns) >= tick


def _status(location: str) -> os.stat_result | None:
    try:
        return os.stat(location)
    except (OSError, ValueError):
        return None


def _stamp(status: os.stat_result | None) -> str:
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" if status else _ABSENT
