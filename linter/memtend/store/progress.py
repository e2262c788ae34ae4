"""One line of progress on standard error, for work that turns out to be long. Only a terminal gets it."""

import os
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

# Work that ends sooner shows nothing.
QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"
_is_hidden = ContextVar("is_hidden", default=False)


def track(items: Collection[T], label: str) -> Iterator[T]:
    """Yields the items, and meanwhile shows "label: 3 of 40". The line is cleared when the loop ends or is left."""
    if _is_hidden.get() or not _has_terminal():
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


@contextmanager
def while_printing() -> Iterator[None]:
    """Output that flows to a terminal is its own progress, and a line drawn into it would garble it."""
    before = _is_hidden.set(sys.stdout.isatty())
    try:
        yield
    finally:
        _is_hidden.reset(before)


def _has_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _draw(line: str) -> None:
    print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
