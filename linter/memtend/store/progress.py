"""One line of progress on standard error, for work that turns out to be long. Only a terminal gets it."""

import os
import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

# Work that ends sooner shows nothing.
QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"


def track(items: Collection[T], label: str) -> Iterator[T]:
    """Yields the items, and meanwhile shows "label: 3 of 40". The line is cleared when the loop ends or is left."""
    if not _has_terminal():
        yield from items
        return
    due, is_drawn = time.monotonic() + QUIET_SECONDS, False
    try:
        for number, item in enumerate(items, 1):
            if time.monotonic() >= due:
                _draw(f"{label}: {number:,} of {len(items):,}")
                due, is_drawn = time.monotonic() + _REDRAW_SECONDS, True
            yield item
    finally:
        if is_drawn:
            _draw("")


def _has_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _draw(line: str) -> None:
    print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
