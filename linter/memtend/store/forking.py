"""Giving long work a head start on other cores. The caller must be able to do without any result."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from memtend.store import progress

T = TypeVar("T")

_MOST_PROCESSES = 4
# In a child, the jobs that it inherited. They hold a whole memory, and so cannot be sent through a pipe.
_jobs: list[Callable[[], Any]] = []


def can_fork() -> bool:
    """Forking is safe only on Linux, and only with one thread."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1 and len(os.sched_getaffinity(0)) > 1
    return False


def results(jobs: Sequence[Callable[[], T]], label: str) -> Iterator[T]:
    """What each job returns in a child process, up to the first that fails; nothing where there is no second core."""
    if not can_fork():
        return
    from concurrent.futures import ProcessPoolExecutor  # slow to import, and most work is short
    from multiprocessing import get_context

    # A sandbox may allow no semaphore. A job's own error comes again when the caller does the work.
    with suppress(Exception):
        processes = min(_MOST_PROCESSES, os.cpu_count() or 1, len(jobs))
        pool = ProcessPoolExecutor(processes, get_context("fork"), _inherit, (jobs,))
        try:
            for future in progress.track([pool.submit(_run, number) for number in range(len(jobs))], label):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _inherit(jobs: Sequence[Callable[[], Any]]) -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    _jobs.extend(jobs)


def _run(number: int) -> Any:
    return _jobs[number]()
