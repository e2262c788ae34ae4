"""Who is writing, and which log is theirs to extend."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from memtend.core import layout
from memtend.store import git, local_state

# A sitting that has been quiet for longer is over, even if nobody finished its log.
IDLE_SECONDS = 2 * 3600

_SESSIONS = ("MEMTEND_SESSION", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")
_FILE = "sittings.json"


class Sitting(NamedTuple):
    """One agent's stretch of work for one git author. `log` is the name of the log that it last wrote, or ""."""

    key: str
    log: str
    branch: str


def look_up(root: str) -> Callable[[str, float], Sitting]:
    """Ask git now, so that it works while the caller waits for the lock. The result takes the agent and the time."""
    answers = git.start(root, "var", "GIT_AUTHOR_IDENT"), git.start(root, "symbolic-ref", "--quiet", "HEAD")

    def current(agent: str, now: float) -> Sitting:
        identity, branch = (os.fsdecode(git.tolerating(answer) or b"").strip() for answer in answers)
        session = next(filter(None, map(os.environ.get, _SESSIONS)), "")
        who = f"{identity.rpartition('>')[0]} {session}"
        key = f"{crc32(os.fsencode(who)):08x} {agent}"
        log, _, left = _recent(root, now).get(key, ("", 0.0, branch))
        # A log that another branch holds could be extended there too, and the two would clash.
        if left != branch and left.startswith("refs/") and _holds(root, left, log):
            log = ""
        return Sitting(key, log, branch)

    return current


def remember(root: str, sitting: Sitting, now: float) -> None:
    """Losing this only means that the next write opens a new log, so a failure is not the write's."""
    with suppress(OSError):
        local_state.save(root, _FILE, {**_recent(root, now), sitting.key: (sitting.log, now, sitting.branch)})


def _holds(root: str, branch: str, log: str) -> bool:
    return git.attempt(root, "cat-file", "-e", f"{branch}:./{layout.log_path(log)}") is not None


def _recent(root: str, now: float) -> dict[str, tuple[str, float, str]]:
    recent = {}
    for key, entry in local_state.load(root, _FILE).items():
        match entry:
            case [str(log), float(seen), str(branch)] if abs(now - seen) <= IDLE_SECONDS:
                recent[key] = log, seen, branch
    return recent
