"""`.memtend/capture/`: what agents ran and edited, one file of JSON lines for each session. Already redacted."""

import json
import os
from contextlib import AbstractContextManager, suppress
from typing import Any
from zlib import adler32, crc32

from memtend.store import files, local_state
from memtend.store.lock import locked

FOLDER = f"{local_state.FOLDER}/capture"
SESSION_BYTES = 512 * 2**10
TOTAL_BYTES = 4 * 2**20
SESSIONS = 200
_SUFFIX = ".jsonl"
_WAIT_SECONDS = 5


def lock(root: str, name: str = "capture") -> AbstractContextManager[None]:
    """Not the write lock's file, so that a hook never waits for a review."""
    return locked(files.locate(root, f"{local_state.FOLDER}/{name}.lock"), _WAIT_SECONDS)


def append(root: str, session: str, record: dict[str, Any]) -> None:
    """Call it under `lock`. A full session loses its older half, and a full spool its oldest sessions."""
    location = _location(root, session)
    os.makedirs(os.path.dirname(location), mode=0o700, exist_ok=True)
    # The newline comes first, so that a line torn by a crash takes no other with it.
    line = b"\n" + json.dumps(record, separators=(",", ":")).encode()
    with open(location, "ab") as file:
        file.write(line)
        size = file.tell()
    if size > SESSION_BYTES:
        files.replace(location, files.read_regular(location)[-SESSION_BYTES // 2 :].partition(b"\n")[2])
    # Measuring the whole spool is left to a session's first line and to every 16 KiB after it.
    if size == len(line) or size // 2**14 != (size - len(line)) // 2**14:
        _make_room(root, session)


def read(root: str, session: str) -> list[dict[str, Any]]:
    records = []
    for line in (files.read_optional(root, f"{FOLDER}/{session}{_SUFFIX}") or b"").splitlines():
        with suppress(ValueError, RecursionError):
            records.append(json.loads(line))
    return [record for record in records if isinstance(record, dict)]


def sessions(root: str) -> dict[str, tuple[float, int]]:
    """When each session last grew and its size, the longest idle first."""
    found = {}
    with suppress(FileNotFoundError), os.scandir(files.locate(root, FOLDER)) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                if entry.name.endswith(_SUFFIX) and entry.is_file(follow_symlinks=False):
                    found[entry.name.removesuffix(_SUFFIX)] = entry.stat().st_mtime, entry.stat().st_size
    return dict(sorted(found.items(), key=lambda item: item[1]))


def remove(root: str, session: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_location(root, session))


def session_name(session: str) -> str:
    """A short name, fit for a file, for a harness's session id, which may hold anything."""
    data = session.encode(errors="replace")
    return f"{crc32(data):08x}{adler32(data):08x}"


def _make_room(root: str, current: str) -> None:
    sizes = {session: size for session, (_, size) in sessions(root).items()}
    for session in [each for each in sizes if each != current]:
        if len(sizes) > SESSIONS or sum(sizes.values()) > TOTAL_BYTES:
            remove(root, session)
            del sizes[session]


def _location(root: str, session: str) -> str:
    return files.locate(root, f"{FOLDER}/{session}{_SUFFIX}")
