"""What the hooks remember between the events of an agent's session, in `.memtend/`.

That includes what it may have changed, since several sessions can share a work tree. An edit tool names its files.
A shell command does not, so it answers for what changed while it ran.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from memtend.harnesses.events import END, FAILURE, PROMPT, START, STOP, TOOL
from memtend.learn import spool
from memtend.learn.spool import session_name as checksum
from memtend.store import files, local_state

_FOLDER = "visits"
_CHECKPOINTS = "checkpoints.json"
_KEPT_SESSIONS = 100
_KEPT_CALLS = 200
_KEPT_EVENTS = 30
_KEPT_AGENTS = 50
_CHECKPOINT_SECONDS = 12 * 3600
_ECHO_SECONDS = 10  # two sets of settings fire for one event within this time
_ABANDONED_SECONDS = 3600  # a turn with no event for this long is taken to have crashed
_CLOCK_TICK = 0.02  # a file's time comes from a coarser clock than ours
# How directly a call accounts for a change, the most direct first.
_NAMED, _EDITS, _MAY_WRITE, _CHECKS, _NO_CLAIM = range(5)


class AgentSession:
    """Its attributes are stored as JSON, under their names."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.started = 0.0  # 0 if the session's start was not seen
        self.briefed: list[str] = []  # ids that the brief gave whole
        self.headlined: list[str] = []
        self.recalled: list[str] = []  # ids shown for a prompt, a file or a command
        self.in_context: dict[str, list[str]] = {}  # ids shown since the last compaction, by subagent ("" for none)
        self.served: list[str] = []  # checksums of the requests that got facts before they ran, until they have
        self.owed: dict[str, str] = {}  # text that the agent could not be told yet, by the kind of its event
        self.greeted = False  # whether any event of the session has been seen
        self.compacted = False  # the agent lacks the brief, and the next event that it hears brings it
        self.reminded = False
        self.known_false: list[str] = []  # ids that had drifted at the start, or that a reminder has named
        self.recent: list[list[Any]] = []  # each event's checksum, the settings that fired for it, its mark and time
        self.last_event = self.turn_began = self.turn_ended = 0.0
        self.in_turn = False
        self.edited: dict[str, float] = {}  # when an edit tool last wrote each file, by the checksum of its path
        self.commands: list[list[float]] = []  # the rank, start and end of each command that could write
        for name, empty in vars(self).items():
            if type(stored.get(name)) is type(empty):
                setattr(self, name, stored[name])

    def is_echo(self, event: str, settings: str, mark: str, now: float) -> bool:
        """Whether this event has been handled: for other settings, or under the same mark of the harness's."""
        event = checksum(event)  # it may hold a prompt
        mark = checksum(mark) if mark else ""
        self.recent = [entry for entry in self.recent[-_KEPT_EVENTS:] if _is_recent_event(entry, now)]
        for known_event, fired, known_mark, _ in self.recent:
            if known_event == event and (settings not in fired or (mark and mark == known_mark)):
                fired.append(settings)
                return True
        self.recent.append([event, [settings], mark, now])
        return False

    def note_event(self, kind: str, now: float, may_skip_start: bool) -> None:
        if kind in (START, PROMPT) and not self.started:
            self.started = now
        if may_skip_start and not self.greeted and kind != START:
            self.compacted = True
        if kind in (PROMPT, TOOL, FAILURE) and not self.in_turn:
            self.turn_began, self.in_turn = now, True
        elif kind in (STOP, END) and self.in_turn:
            self.turn_ended, self.in_turn = now, False
        self.greeted = True
        self.last_event = now

    def note_call(self, command: str, paths: Sequence[str], now: float) -> None:
        """Remember what a call that has just ended may have changed. It began after the last event noted."""
        for path in paths:
            self.edited.pop(checksum(path), None)
            self.edited[checksum(path)] = now
        self.edited = dict(list(self.edited.items())[-_KEPT_CALLS:])
        if command and (rank := _rank(command)) != _NO_CLAIM:
            self.commands = [*self.commands[-_KEPT_CALLS:], [rank, self.last_event, now]]

    def known_to(self, subagent: str) -> set[str]:
        """The ids that an agent has before it. A subagent sees nothing that its parent was told."""
        ids = self.in_context.get(_reader(subagent))
        return {each for each in ids if isinstance(each, str)} if isinstance(ids, list) else set()

    def note_known(self, subagent: str, ids: Sequence[str]) -> None:
        known = sorted(self.known_to(subagent).union(ids))
        self.in_context.pop(_reader(subagent), None)  # so that the busiest come last
        self.in_context[_reader(subagent)] = known
        for idle in [reader for reader in self.in_context if reader][:-_KEPT_AGENTS]:
            del self.in_context[idle]

    def note_recalled(self, subagent: str, ids: Sequence[str]) -> None:
        self.note_known(subagent, ids)
        self.recalled = list(dict.fromkeys([*self.recalled, *ids]))

    def forget(self, subagent: str) -> None:
        self.in_context.pop(_reader(subagent), None)
        self.served = []

    def note_served(self, request: str) -> None:
        self.served = [*self.served[-_KEPT_EVENTS:], checksum(request)]

    def was_served(self, request: str, has_run: bool) -> bool:
        """One use of a tool brings facts once, however many hooks fire for it."""
        found = checksum(request) in self.served
        if found and has_run:
            self.served.remove(checksum(request))
        return found

    def take_owed(self, latest: str) -> list[str]:
        """The texts that are owed and then the latest, each once."""
        texts = dict.fromkeys([*self.owed.values(), latest])
        self.owed = {}
        return [text for text in texts if text]

    def own_change(self, others: Sequence["AgentSession"], path: str, moment: float) -> float:
        """When this session last changed a file that was last changed at `moment`; 0 if it did not."""
        rank, _ = self._claim(path, moment)
        # A change that no call explains is this session's only if no other was at work.
        is_possible = rank != _NO_CLAIM or not any(other._was_working(moment) for other in others)
        if is_possible and not self.is_anothers(others, path, moment):
            return moment
        return self._edited_at(path)

    def is_anothers(self, others: Sequence["AgentSession"], path: str, moment: float) -> bool:
        """Whether a call of another session explains the change better than any of this one's."""
        own = self._claim(path, moment)
        return any(other._claim(path, moment) < own for other in others)

    def _claim(self, path: str, moment: float) -> tuple[int, float]:
        """The rank of the session's best call for a change, and when it ended. The lower claim is the better."""
        claims = [(_NO_CLAIM, 0.0)]
        if moment <= (edited := self._edited_at(path)):
            claims.append((_NAMED, edited))
        for command in self.commands:
            match command:
                case [int(rank), float(began), float(ended)] if began - _CLOCK_TICK <= moment <= ended:
                    claims.append((rank, ended))
        return min(claims)

    def _edited_at(self, path: str) -> float:
        moment = self.edited.get(checksum(path))
        return moment if isinstance(moment, float) else 0.0

    def _was_working(self, moment: float) -> bool:
        """Whether it may have made the change with a call that has not ended, or that no hook sees."""
        turn_end = self.last_event + _ABANDONED_SECONDS if self.in_turn else self.turn_ended
        return bool(self.turn_began) and self.turn_began - _CLOCK_TICK <= moment <= turn_end


@contextmanager
def opened(root: str, name: str) -> Iterator[AgentSession]:
    """The session's state under the capture lock, saved on the way out. The folder must have been prepared."""
    path = f"{_FOLDER}/{name}.json"
    with spool.lock(root):
        stored = local_state.load(root, path)
        if not stored:
            _make_room(_folder(root))
        session = AgentSession(stored)
        yield session
        local_state.save(root, path, vars(session))


def last_saved(root: str, name: str) -> AgentSession:
    """The session's state without the lock, for a hook that seldom has anything to change."""
    return AgentSession(local_state.load(root, f"{_FOLDER}/{name}.json"))


def has_seen(root: str, name: str) -> bool:
    return os.path.exists(os.path.join(root, local_state.FOLDER, _FOLDER, f"{name}.json"))


def others(root: str, name: str, since: float) -> list[AgentSession]:
    """The other sessions of this work tree that may have been at work after `since`."""
    found = []
    for file in os.listdir(_folder(root)):
        if file.endswith(".json") and file != f"{name}.json":
            session = AgentSession(local_state.load(root, f"{_FOLDER}/{file}"))
            if session.in_turn or session.last_event >= since:
                found.append(session)
    return found


class _Checkpoint:
    """What a compaction leaves for the next start. `was_lent` says that another session has been given it."""

    def __init__(self, saved: float, text: str, was_lent: bool = False) -> None:
        self.saved, self.text, self.was_lent = saved, text, was_lent


def save_checkpoint(root: str, name: str, text: str, now: float) -> None:
    with spool.lock(root):
        _save_checkpoints(root, {**_load_checkpoints(root, now), name: _Checkpoint(now, text)})


def take_checkpoint(root: str, name: str, now: float, any_session: bool) -> tuple[str, bool]:
    """The session's own checkpoint, else the latest that nobody has had; and whether it is the session's own."""
    with spool.lock(root):
        checkpoints = _load_checkpoints(root, now)
        if own := checkpoints.pop(name, None):
            _save_checkpoints(root, checkpoints)
            return own.text, True
        unused = [checkpoint for checkpoint in checkpoints.values() if not checkpoint.was_lent]
        if not any_session or not unused:
            return "", False
        for checkpoint in unused:
            checkpoint.was_lent = True  # it is kept, since its own session may still come for it
        _save_checkpoints(root, checkpoints)
        return max(unused, key=lambda checkpoint: checkpoint.saved).text, False


def _load_checkpoints(root: str, now: float) -> dict[str, _Checkpoint]:
    checkpoints = {}
    for name, stored in local_state.load(root, _CHECKPOINTS).items():
        match stored:
            case [float(saved), str(text), bool(was_lent)] if now - saved < _CHECKPOINT_SECONDS:
                checkpoints[name] = _Checkpoint(saved, text, was_lent)
    return checkpoints


def _save_checkpoints(root: str, checkpoints: dict[str, _Checkpoint]) -> None:
    stored = {name: [each.saved, each.text, each.was_lent] for name, each in checkpoints.items()}
    local_state.save(root, _CHECKPOINTS, stored)


def _reader(subagent: str) -> str:
    return checksum(subagent) if subagent else ""


def _is_recent_event(entry: object, now: float) -> bool:
    match entry:
        case [str(), list(), str(), float(seen)]:
            return abs(now - seen) < _ECHO_SECONDS
    return False


def _rank(command: str) -> int:
    """How directly a shell command accounts for a change, by the most direct of its parts."""
    from memtend.core import shell  # only the tool event needs these
    from memtend.learn import roles

    ranks = [_NO_CLAIM]
    for part in shell.parts(command):
        role = roles.role(part)
        name, *rest = roles.program(part) or [""]
        # To `roles`, memtend only looks and the memory is scratch, since neither mends a failure.
        if role in (roles.EDIT, roles.REWRITE) or (name == "memtend" and rest[:1] == ["log"]):
            ranks.append(_EDITS)
        elif role == roles.CHECK:
            ranks.append(_CHECKS)
        elif role != roles.LOOK or part.writes or name in ("memtend", "tee"):
            ranks.append(_MAY_WRITE)
    return min(ranks)


def _folder(root: str) -> str:
    return files.locate(root, f"{local_state.FOLDER}/{_FOLDER}")


def _make_room(folder: str) -> None:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with suppress(OSError), os.scandir(folder) as entries:
        oldest_first = sorted(entries, key=lambda entry: entry.stat(follow_symlinks=False).st_mtime)
        for entry in oldest_first[:-_KEPT_SESSIONS]:
            os.unlink(entry.path)
