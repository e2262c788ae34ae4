"""Saving into the user's cache folder, and keeping that folder small. The folders idle for longest go first."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from memtend.store import files

MOST_BYTES = 1024 * 2**20
MOST_FOLDERS = 200
MOST_IDLE_DAYS = 60

# The user may have pointed the cache at a folder that holds other things too. Only what has our names is removed.
_FOLDER = r"[0-9a-f]{16}"
_FILE = r"(?:old-)?(?:files|results|checks|touch|sources|search(?:-\d+)?)\.[a-z]+(?:\.[0-9a-f]{12}\.tmp)?"


class _Folder(NamedTuple):
    used: float
    size: int
    location: str
    files: list[str]


def save(location: str, data: bytes | Iterable[bytes]) -> None:
    """Replace a file in one of the cache's folders. Raises `OSError`."""
    folder, is_new = os.path.dirname(location), not os.path.exists(location)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    files.replace(location, data)
    if is_new:
        _trim(os.path.dirname(folder), folder)


def _trim(base: str, in_use: str) -> None:
    folders = [_examined(os.path.join(base, name)) for name in os.listdir(base) if re.fullmatch(_FOLDER, name)]
    total, oldest = 0, time.time() - MOST_IDLE_DAYS * 86400
    for position, folder in enumerate(sorted(folders, reverse=True)):
        total += folder.size
        if folder.location != in_use and (total > MOST_BYTES or position >= MOST_FOLDERS or folder.used < oldest):
            with suppress(OSError):
                for location in folder.files:
                    files.remove(location)
                os.rmdir(folder.location)


def _examined(location: str) -> _Folder:
    """A file counts as used when it was last written or, where the file system notes that, read."""
    used, size, ours = 0.0, 0, []
    with suppress(OSError), os.scandir(location) as entries:
        used = os.lstat(location).st_mtime
        for entry in entries:
            if re.fullmatch(_FILE, entry.name) and not os.path.islink(location):
                status = entry.stat(follow_symlinks=False)
                used, size = max(used, status.st_mtime, status.st_atime), size + status.st_size
                ours.append(entry.path)
    return _Folder(used, size, location, ours)
