"""Where the report goes, and writing it there piece by piece."""

import os
from collections.abc import Iterable

from memtend.core import layout
from memtend.core.errors import Refusal, UsageError
from memtend.store import files, local_state

_DEFAULT_NAME = "report.html"


def destination(root: str, given: str | None) -> str:
    """Where the page goes, with its folder made. By default that is a folder which git ignores."""
    if given is None:
        return os.path.join(local_state.prepare(root), _DEFAULT_NAME)
    location = os.path.abspath(given)
    if given.endswith(("/", os.sep)) or os.path.isdir(location):
        raise UsageError(f"--output {given} is a folder", f"name a file, such as {os.path.join(given, _DEFAULT_NAME)}")
    if os.path.islink(location) or (os.path.exists(location) and not os.path.isfile(location)):
        raise UsageError(f"--output {given} is a link or a special file", "name a file, or - for standard output")
    if os.path.realpath(location).startswith(os.path.realpath(os.path.join(root, layout.MEMORY)) + os.sep):
        raise UsageError(f"--output {given} is inside the memory", f"name a file outside {layout.MEMORY}/")
    os.makedirs(os.path.dirname(location), exist_ok=True)
    return location


def save(location: str, page: Iterable[str]) -> int:
    """Returns the size in bytes. The old page stays until the new one is whole."""
    try:
        files.replace(location, (piece.encode() for piece in page))
    except OSError as error:
        raise Refusal(f"{location} cannot be written: {error.strerror}", "name another file with --output") from None
    return os.path.getsize(location)
