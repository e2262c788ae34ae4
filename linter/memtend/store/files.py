"""Reading and replacing single files, without following a link out of the job."""

import os
import stat

from memtend.errors import Refusal, Unreadable
from memtend.model import limits


def link_fault() -> Unreadable:
    return Unreadable("is a link or a special file, which memtend does not follow", "put a regular file in its place")


def read_regular(location: str) -> bytes:
    """Raises `Unreadable` for anything but a regular file within the size limit."""
    try:
        status = os.lstat(location)
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("is a folder", "name the files in it")
        if not stat.S_ISREG(status.st_mode):
            raise link_fault()
        limits.check_size(status.st_size)
        with open(location, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}", "check the path and its permissions") from None


def locate(root: str, path: str) -> str:
    """Where a relative path lies on disk. Refuses one that leaves the root, enters .git or passes through a link."""
    parts = path.split("/")
    if any(part.lower() in ("", ".", "..", ".git") or "\\" in part or os.path.splitdrive(part)[0] for part in parts):
        raise Refusal(f"{path} is not a path inside the repository")
    location = root
    for depth, part in enumerate(parts, 1):
        location = os.path.join(location, part)
        if os.path.islink(location):
            message = f"{'/'.join(parts[:depth])} is a link, which memtend does not follow"
            raise Refusal(message, "put a regular file or folder in its place")
    return location


def read_optional(root: str, path: str) -> bytes | None:
    """A file of the repository, or None where there is none."""
    location = locate(root, path)
    try:
        return read_regular(location) if os.path.lexists(location) else None
    except Unreadable as error:
        raise Unreadable(f"{path} {error.message}", error.help) from None


def replace(location: str, data: bytes) -> None:
    """Write a disposable file, so that a reader sees the old content or the new and never half."""
    temporary = f"{location}.{os.urandom(6).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            file.write(data)
        os.replace(temporary, location)
    except OSError as error:
        raise OSError(error.errno, error.strerror, location) from None
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)
