"""Look for work that grows faster than its input: python fuzz/scaling.py [TARGET...]

Short pieces of each seed are repeated in place. An input that is four times as long may take eight times as long.
"""

import os
import random
import re
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from targets import TARGETS
from targets.inputs import Target

LENGTH = 8_000
# Targets choose a file or a command by the input's length, and this many repeats keep the choice.
CYCLE = 360
SECONDS_PER_TARGET = 15
LONGEST_RUN = 3
# A shorter time than this says more about the machine than about the code.
NOISE = 0.1


class TooSlow(BaseException):
    """No `Exception`, which a hook would catch."""


def pieces(target: Target) -> Iterator[tuple[bytes, bytes, bytes]]:
    """A seed cut in three, with one to eight tokens in the middle. The order is the same on every run."""
    cuts = []
    for seed in target.seeds:
        edges = [0, *(token.end() for token in re.finditer(rb"(?s)\w+|.", seed))]
        cuts += [(seed, start, end) for at, start in enumerate(edges) for end in edges[at + 1 : at + 9]]
    random.Random(0).shuffle(cuts)
    for seed, start, end in cuts:
        yield seed[:start], seed[start:end], seed[end:]


def seconds(check: Callable[[bytes], None], cut: tuple[bytes, bytes, bytes], times: int) -> float:
    before, piece, after = cut
    repeats = max(1, LENGTH // len(piece) // CYCLE) * CYCLE * times
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, LONGEST_RUN)
    try:
        with suppress(TooSlow):
            check(before + piece * repeats + after)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - started


def slow_inputs(target: Target) -> Iterator[str]:
    deadline = time.process_time() + SECONDS_PER_TARGET
    for cut in pieces(target):
        if time.process_time() > deadline:
            return
        long = seconds(target.check, cut, 4)
        if long < NOISE:
            continue
        short = seconds(target.check, cut, 1)
        if long >= 8 * short or short >= LONGEST_RUN:
            yield f"{cut[1]!r} repeated after {cut[0][-40:]!r}: {short:.2f} s, then {long:.2f} s"


def _interrupt(*_: object) -> None:
    raise TooSlow


def main() -> int:
    os.environ["HOME"] = os.environ["MEMTEND_CACHE_DIR"] = tempfile.mkdtemp()
    signal.signal(signal.SIGPROF, _interrupt)
    status = 0
    for name in sys.argv[1:] or TARGETS:
        for report in slow_inputs(TARGETS[name]):
            print(f"{name}: {report}", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
