"""Reading and replacing single files, without following a link out of the job."""

import errno
import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from memtend.core import limits
from memtend.core.errors import Refusal, Unreadable

# Seconds between tries while an editor, an indexer or a virus scanner holds a file open.
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8)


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


def replace(location: str, data: bytes | Iterable[bytes]) -> None:
    """Write a disposable file, so that a reader sees the old content or the new and never half."""
    temporary = f"{location}.{os.urandom(6).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        rename(temporary, location)
    except OSError as error:
        raise OSError(error.errno, error.strerror, location) from None
    finally:
        if os.path.lexists(temporary):
            remove(temporary)


def write_durably(location: str, data: bytes) -> None:
    with open(location, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def rename(source: str, target: str) -> None:
    _retry_while_open(lambda: os.replace(source, target), target)


def remove(location: str) -> None:
    """Delete a file, if it is there."""
    with suppress(FileNotFoundError, NotADirectoryError):
        _retry_while_open(lambda: os.unlink(location), location)


def move(source: str, target: str) -> None:
    """Put a file in another's place in one step, even on another mount. Its folder is made if need be."""
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise OSError(errno.ENOTDIR, "a file stands where a folder should be") from None
    try:
        rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy_over(source, target)
        remove(source)


def set_mode(location: str, mode: int) -> None:
    """Some file systems have no modes, and refuse to set one."""
    with suppress(OSError):
        os.chmod(location, stat.S_IMODE(mode))


def relative(location: str, root: str) -> str:
    """The path from the root, with forward slashes. It starts with `../` for anything outside, on any drive."""
    try:
        path = os.path.relpath(location, root)
    except ValueError:  # Windows has no path from one drive to another
        path = f"../{os.path.abspath(location)}"
    return path.replace(os.sep, "/")


def _copy_over(source: str, target: str) -> None:
    beside = os.path.join(os.path.dirname(target), f".#{os.urandom(6).hex()}.tmp")  # a name that snapshots pass over
    try:
        with open(source, "rb") as file:
            write_durably(beside, file.read())
        set_mode(beside, os.stat(source).st_mode)
        rename(beside, target)
    finally:
        if os.path.lexists(beside):
            remove(beside)


def _retry_while_open(change: Callable[[], None], location: str) -> None:
    for pause in _PAUSES:
        try:
            return change()
        except OSError as error:
            if not _may_be_open(error, location):
                raise
        time.sleep(pause)
    return change()


def _may_be_open(error: OSError, location: str) -> bool:
    """Windows reports an open file as a lack of permission. A folder that is closed to us will stay so."""
    is_refused = isinstance(error, PermissionError) or error.errno in (errno.EBUSY, errno.ETXTBSY)
    return is_refused and os.access(os.path.dirname(location) or ".", os.W_OK)
