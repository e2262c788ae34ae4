"""The last fault of each harness hook. A hook fails in silence, so as never to block a tool, and `doctor` tells."""

import os
import time
from contextlib import suppress

from memtend.core.errors import MemtendError
from memtend.store import files, local_state

_FILE = "faults.json"


def reason(error: BaseException) -> str:
    """Without the text of another's exception, which could quote the payload."""
    if isinstance(error, MemtendError):
        return error.message
    return error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__


def record(root: str, event: str, error: BaseException) -> None:
    moment = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
    with suppress(MemtendError, OSError):
        local_state.prepare(root)
        local_state.save(root, _FILE, {**local_state.load(root, _FILE), event: f"at {moment}: {reason(error)}"})


def take(root: str) -> dict[str, str]:
    """When and why each event last failed. The record is cleared, so that a fault that is mended is told once."""
    faults = local_state.load(root, _FILE) if local_state.is_local(root) else {}
    if faults:
        with suppress(OSError):
            os.unlink(files.locate(root, f"{local_state.FOLDER}/{_FILE}"))
    return {event: str(fault) for event, fault in faults.items()}
