"""`.memtend/usage.jsonl`: what hooks have told agents in this work tree. It holds sizes and ids, and no text."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memtend.core.errors import MemtendError
from memtend.store import files, local_state

PATH = f"{local_state.FOLDER}/usage.jsonl"
MOST_BYTES = 512 * 2**10


class Injection(NamedTuple):
    time: int
    event: str
    size: int
    shown: list[str]


def note(root: str, now: float, event: str, text: str, shown: Sequence[str]) -> None:
    """The folder must have been prepared. A full file loses its older half. A count is not worth an error."""
    row = Injection(int(now), event, len(text.encode(errors="replace")), list(shown))
    with suppress(OSError, MemtendError):
        location = files.locate(root, PATH)
        # One write, so that hooks need no lock. The newline comes first, so that a torn line takes no other with it.
        with open(location, "ab", buffering=0) as file:
            file.write(b"\n" + json.dumps(row, separators=(",", ":")).encode())
        if os.path.getsize(location) > MOST_BYTES:
            files.replace(location, files.read_regular(location)[-MOST_BYTES // 2 :].partition(b"\n")[2])


def read(root: str) -> list[Injection]:
    """Oldest first, without damaged lines."""
    data = None
    with suppress(MemtendError):
        data = files.read_optional(root, PATH) if local_state.is_local(root) else None
    found = []
    for line in (data or b"").splitlines():
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case [int(moment), str(event), int(size), list(shown)] if 0 <= moment < 2**33 and event.isascii():
                    found.append(Injection(moment, event, size, list(map(str, shown))))
    return found
