"""The only lock: one file, held by one process at a time, and let go by the system if that process dies.

It is not filelock's, because hooks take it too, and that library takes longer to import than a tool hook may run.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memtend.core.errors import Refusal

_POLL_SECONDS = 0.005


@contextmanager
def locked(location: str, seconds: int) -> Iterator[None]:
    """Hold the lock file at this location. Refuses after waiting this long for it."""
    descriptor = os.open(location, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
    try:
        deadline = time.monotonic() + seconds
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise Refusal(f"another memtend has been writing for {seconds} seconds", "wait for it, or stop it")
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    # Each module exists on its own systems only.
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
