"""Text that is given as "-" and sent on standard input, where no shell can change it."""

import sys

from memtend.core import limits
from memtend.core.errors import UsageError

DASH = "-"


def read() -> str:
    """Only as much is read as it takes to tell that the text is too long. PowerShell puts a byte order mark first."""
    if sys.stdin is None:
        raise UsageError("standard input is closed", "send the text in a here-document or a pipe")
    return sys.stdin.buffer.read(4 * limits.TEXT_CHARACTERS + 8).decode("utf-8-sig", "surrogateescape")


def resolve(given: str) -> str:
    return read() if given == DASH else given
