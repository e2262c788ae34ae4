"""Where caches lie, and which code wrote them. It is apart from `cache` so that tool hooks need not load a memory."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from zlib import adler32, crc32

import memtend
from memtend.core import layout


def cache_folder(root: str) -> str:
    """The folder for one work tree's disposable files. It may not exist yet."""
    return os.path.join(base_folder(), fingerprint(os.path.realpath(root)))


def shared_folder(root: str, paths: Sequence[str], version: str) -> str:
    """The folder for what is keyed by content. A memory's work trees and clones meet here, by their first log.

    Two memories that meet by chance cost each other time, and nothing else. Two versions of memtend never meet.
    """
    first_log = next((path for path in paths if path.startswith(layout.SESSIONS) and layout.is_log(path)), "")
    return os.path.join(base_folder(), fingerprint(f"{version} {first_log or os.path.realpath(root)}"))


def base_folder() -> str:
    if not (base := os.environ.get("MEMTEND_CACHE_DIR")):
        usual = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("LOCALAPPDATA", "~/.cache")
        base = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual), "memtend")
    return base


def fingerprint(text: str) -> str:
    """Two checksums, since hashlib takes longer to import than a warm run can spare."""
    data = text.encode(errors="surrogatepass")
    return f"{crc32(data):08x}{adler32(data):08x}"


def code_version() -> str:
    """Changes whenever any of memtend's code does, since two installs from git can share a version number."""
    return f"{memtend.__version__}-{_code_checksum(os.path.dirname(memtend.__file__)):08x}"


@cache  # a process runs the code that it started with
def _code_checksum(folder: str) -> int:
    # An installed wheel lists the hash of every file, which is quicker to read than their times. A checkout does not.
    with suppress(OSError), open(f"{folder}-{memtend.__version__}.dist-info/RECORD", "rb") as record:
        return crc32(record.read())
    return crc32(" ".join(sorted(_source_stamps(folder))).encode())


def _source_stamps(folder: str) -> list[str]:
    stamps = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".py"):
                status = entry.stat()
                stamps.append(f"{entry.name} {status.st_size} {status.st_mtime_ns}")
            elif entry.name != "__pycache__" and entry.is_dir():
                stamps += _source_stamps(entry.path)
    return stamps
