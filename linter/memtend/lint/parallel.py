"""Scanning on a second core. With no cache, the two scanners take as long as all the parsing."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from memtend.core.memory import Memory
from memtend.core.text import Source
from memtend.secrets.screening import SECRETS, SUSPECTS, locate_secrets, locate_suspects
from memtend.store.forking import can_fork

_WORTH_A_PROCESS = 40  # files


@contextmanager
def scanning_ahead(memory: Memory) -> Iterator[None]:
    """While the block runs, a child process scans the files that have no remembered result.

    It is only a head start: whatever the child does not deliver is scanned here when a rule asks for it.
    """
    paths = [path for path in memory.paths if SECRETS not in memory.memo.results.get(memory.digest(path), ())]
    if len(paths) < _WORTH_A_PROCESS or not can_fork():
        yield
        return
    receiving, sending = os.pipe()
    child = -1
    with suppress(OSError):
        child = os.fork()
    if child == 0:
        try:
            _close_all_but(sending)
            with open(sending, "w", encoding="ascii") as pipe:
                pipe.write(json.dumps([_scanned(memory.source(path)) for path in paths]))
        finally:
            os._exit(0)
    os.close(sending)
    try:
        with open(receiving, "rb") as answer:
            yield
            with suppress(ValueError):
                for path, results in zip(paths, json.load(answer), strict=True):
                    for kind, found in results.items():
                        memory.memo.add(memory.digest(path), kind, found, partial(memory.source, path))
    finally:
        with suppress(ChildProcessError):
            if child > 0:
                os.waitpid(child, 0)


def _close_all_but(kept: int) -> None:
    """A git that is running would wait for the end of its input for as long as the child held that pipe."""
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 2 and descriptor != kept:
            with suppress(OSError):  # the listing's own is closed already
                os.close(descriptor)


def _scanned(source: Source) -> dict[str, object]:
    return {SECRETS: locate_secrets(source), SUSPECTS: locate_suspects(source)}
