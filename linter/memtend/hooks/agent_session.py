"""What the hooks remember between the events of one agent session, and the checkpoints that compaction leaves."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from memtend.learn import spool
from memtend.learn.spool import session_name
from memtend.store import files, local_state

_FOLDER = "visits"
_CHECKPOINTS = "checkpoints.json"
_KEPT = 100
_CHECKPOINT_SECONDS = 12 * 3600
# Two sets of settings fire for one event within this time.
_ECHO_SECONDS = 10
_ROW = [str, list, str, float]  # an event, the settings that fired for it, its mark and its time


class Visit:
    def __init__(self, stored: dict[str, Any]) -> None:
        self.started = 0.0  # 0 if the session's start was not seen
        self.briefed: list[str] = []  # ids that the brief gave whole
        self.headlined: list[str] = []
        self.recalled: list[str] = []  # ids shown for a prompt or a failure
        self.owed: dict[str, str] = {}  # text that the agent could not be told yet, by the kind of its event
        self.greeted = False  # whether any event of the session has been seen
        self.compacted = False  # the agent lacks the brief, and the next event that it hears brings it
        self.reminded = False
        self.recent: list[list[Any]] = []
        # For telling this session's changes from those of others in the work tree.
        self.last_event = self.turn_began = self.turn_ended = 0.0
        self.in_turn = False
        self.edited: dict[str, float] = {}  # when an edit tool last wrote each file, by the checksum of its path
        self.commands: list[list[float]] = []  # the rank, start and end of each command that could write
        vars(self).update(
            {key: stored[key] for key, empty in vars(self).items() if type(stored.get(key)) is type(empty)}
        )

    def is_echo(self, event: str, settings: str, mark: str, now: float) -> bool:
        """Whether this event has been handled: for other settings, or under the same mark of the harness's."""
        event, mark = session_name(event), mark and session_name(mark)  # a checksum, since the event may hold a prompt
        rows = [row for row in self.recent[-30:] if isinstance(row, list) and list(map(type, row)) == _ROW]
        self.recent = [row for row in rows if abs(now - row[3]) < _ECHO_SECONDS]
        for known, fired, known_mark, _ in self.recent:
            if known == event and (settings not in fired or (mark and mark == known_mark)):
                fired.append(settings)
                return True
        self.recent.append([event, [settings], mark, now])
        return False


@contextmanager
def opened(root: str, name: str) -> Iterator[Visit]:
    """The session's state under the capture lock, saved on the way out. The folder must have been prepared."""
    path = f"{_FOLDER}/{name}.json"
    with spool.lock(root):
        stored = local_state.load(root, path)
        if not stored:
            _make_room(files.locate(root, f"{local_state.FOLDER}/{_FOLDER}"))
        visit = Visit(stored)
        yield visit
        local_state.save(root, path, vars(visit))


def has_seen(root: str, name: str) -> bool:
    return os.path.exists(os.path.join(root, local_state.FOLDER, _FOLDER, f"{name}.json"))


def others(root: str, name: str, since: float) -> list[Visit]:
    """The other sessions of this work tree that may have been at work after `since`."""
    names = set(os.listdir(files.locate(root, f"{local_state.FOLDER}/{_FOLDER}"))) - {f"{name}.json"}
    found = [Visit(local_state.load(root, f"{_FOLDER}/{each}")) for each in names if each.endswith(".json")]
    return [visit for visit in found if visit.in_turn or visit.last_event >= since]


def save_checkpoint(root: str, name: str, text: str, now: float) -> None:
    with spool.lock(root):
        local_state.save(root, _CHECKPOINTS, {**_checkpoints(root, now), name: [now, text, False]})


def take_checkpoint(root: str, name: str, now: float, any_session: bool) -> tuple[str, bool]:
    """The session's own checkpoint, else the latest that nobody has had; and whether it is the session's own."""
    with spool.lock(root):
        saved = _checkpoints(root, now)
        others = [other for other in saved if any_session and not saved[other][2]]
        if name in saved:
            found = str(saved.pop(name)[1]), True
        elif others:
            latest = saved[max(others, key=lambda other: saved[other][0])]
            found = str(latest[1]), False
            for other in others:
                saved[other][2] = True  # its own session may still come for it
        else:
            return "", False
        local_state.save(root, _CHECKPOINTS, saved)
    return found


def _checkpoints(root: str, now: float) -> dict[str, list[Any]]:
    recent = {}
    for name, row in local_state.load(root, _CHECKPOINTS).items():
        match row:
            case [float(saved), str(), bool()] if now - saved < _CHECKPOINT_SECONDS:
                recent[name] = row
    return recent


def _make_room(folder: str) -> None:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.stat(follow_symlinks=False).st_mtime)[:-_KEPT]:
            os.unlink(entry.path)
