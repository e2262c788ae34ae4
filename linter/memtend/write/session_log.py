"""The current session's log: opened by its first write, extended by later ones, and finished once."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from zlib import crc32

from memtend.core import layout, logs
from memtend.core.errors import Refusal
from memtend.core.logs import Log
from memtend.core.text import Splice, count, shorten
from memtend.harnesses.harness import session_id
from memtend.store import git, local_state
from memtend.write import edits, quoting
from memtend.write.draft import Draft

# The labels under Memory References.
REFERENCED = "Referenced"
CREATED = "Created"
REACTIVATED = "Reactivated"
CLOSED = "Closed"
SUPERSEDED = "Superseded"
NO_REFERENCES = "(none)"

# A session that has been quiet for longer is over, even if nobody finished its log.
_IDLE_SECONDS = 2 * 3600
_LAST_LOGS_FILE = "sittings.json"


class _LastWrite(NamedTuple):
    log: str
    time: float
    branch: str


class LastLog:
    """Remembers, between commands, the log that a session last wrote. A session is one agent's work for one author."""

    def __init__(self, root: str) -> None:
        self._root = root
        # Git answers while the caller waits for the lock.
        self._wait_for_author = git.start(root, "var", "GIT_AUTHOR_IDENT")
        self._wait_for_branch = git.start(root, "symbolic-ref", "--quiet", "HEAD")
        self._session = ""
        self._branch = ""

    def load(self, draft: Draft) -> str:
        """The name of the log, or "". Call it once, before `save`."""
        author = os.fsdecode(git.tolerating(self._wait_for_author) or b"").strip().rpartition(">")[0]
        self._branch = os.fsdecode(git.tolerating(self._wait_for_branch) or b"").strip()
        who = f"{author} {session_id()}"
        self._session = f"{crc32(os.fsencode(who)):08x} {draft.agent}"
        last = self._recent(draft.now.timestamp()).get(self._session)
        if last is None or self._is_on_another_branch(last):
            return ""
        return last.log

    def save(self, draft: Draft) -> None:
        """A failure is ignored: it only means that the next write opens a new log."""
        if log := own_log(draft):
            now = draft.now.timestamp()
            writes = self._recent(now)
            writes[self._session] = _LastWrite(log.name, now, self._branch)
            with suppress(OSError):
                local_state.save(self._root, _LAST_LOGS_FILE, writes)

    def _is_on_another_branch(self, last: _LastWrite) -> bool:
        """Such a log could be extended there too, and the two versions would clash."""
        if last.branch == self._branch or not last.branch.startswith("refs/"):
            return False
        return git.attempt(self._root, "cat-file", "-e", f"{last.branch}:./{layout.log_path(last.log)}") is not None

    def _recent(self, now: float) -> dict[str, _LastWrite]:
        recent = {}
        for session, entry in local_state.load(self._root, _LAST_LOGS_FILE).items():
            match entry:
                case [str(log), float(time), str(branch)] if abs(now - time) <= _IDLE_SECONDS:
                    recent[session] = _LastWrite(log, time, branch)
        return recent


def own_log(draft: Draft) -> Log | None:
    """The last log of this session, if it is still there and still this agent's."""
    path = layout.log_path(draft.log)
    if not draft.memory.has(path):
        return None
    log = draft.memory.log(path)
    return log if log.agent == draft.agent else None


def is_open(draft: Draft) -> bool:
    log = own_log(draft)
    return log is not None and log.is_unfinished


def unique_name(moment: datetime) -> str:
    """A name that sorts by time, and that no other branch, clone or work tree will choose."""
    return f"{moment:%Y-%m-%d-%H%M%S}-{os.urandom(layout.UNIQUE_BYTES).hex()}"


def begin(draft: Draft) -> str:
    """The name of the open log; a new one if there is none."""
    if is_open(draft):
        return draft.log
    moment = draft.now
    taken = {log.name[:17] for log in draft.memory.logs}
    while f"{moment:%Y-%m-%d-%H%M%S}" in taken:
        moment += timedelta(seconds=1)
    draft.log = unique_name(moment) if draft.memory.is_off_default else f"{moment:%Y-%m-%d-%H%M%S}"
    title = f"# Session ({moment:%Y-%m-%dT%H:%M:%S}.{moment.microsecond // 1000:03}Z)"
    parts = (title, f"**Agent:** {draft.agent}", logs.UNFINISHED, f"## {logs.REFERENCES}", NO_REFERENCES)
    draft.create(layout.log_path(draft.log), "\n\n".join(parts) + "\n")
    return draft.log


def declare(draft: Draft, label: str, entries: Iterable[str], amend: bool = False) -> None:
    """List ids under Memory References. `amend` puts them in the log that this session has just finished."""
    if amend and not own_log(draft):
        raise Refusal("this session has no log to amend", "leave out --amend, and a new log is opened")
    path = layout.log_path(draft.log if amend else begin(draft))
    for entry in dict.fromkeys(entries):
        if label != REFERENCED or entry.lower() not in draft.memory.log(path).names:
            _add_reference(draft, path, label, entry)


def narrate(draft: Draft, text: str) -> None:
    """Add quoted text to the open log, above its references."""
    path = layout.log_path(begin(draft))
    start, _ = _references(draft, path)
    at = draft.memory.source(path).line_start(start)
    draft.splice(path, [Splice(at, at, f"{_unmarked(text)}\n\n")])


def mention(draft: Draft, text: str) -> None:
    """Record upkeep in the log if one is open. Opening one for it would age every fact."""
    draft.messages.append(text)
    if is_open(draft):
        narrate(draft, f"Upkeep: {text}.")


def finish(draft: Draft, summary: str) -> None:
    """`summary` is quoted text."""
    path = layout.log_path(begin(draft))
    at = draft.memory.source(path).text.index(f"\n{logs.UNFINISHED}\n") + 1
    draft.splice(path, [Splice(at, at + len(logs.UNFINISHED), _unmarked(summary))])


def open_for_commit(draft: Draft, commit: str, subject: str, files: int) -> None:
    """Log a commit whose author wrote no log. It stays open, so `memtend log` finishes it and adds no other."""
    text = draft.admit(f"Commit {commit} changed {count(files, 'file')}: {subject[:2000]}")
    narrate(draft, quoting.quoted_line(shorten(text, 300)))


def _add_reference(draft: Draft, path: str, label: str, entry: str) -> None:
    start, end = _references(draft, path)
    text = draft.memory.source(path).text
    listed = text[start:end].rstrip()
    end_of_list = start + len(listed)
    bullet_with_label = re.compile(rf"^- {label}: .*(?:\n[ \t]+\S.*)*", re.MULTILINE)
    if bullet := bullet_with_label.search(text, start, end):
        edit = Splice(bullet.end(), bullet.end(), f", {entry}")
    elif listed.strip() in (NO_REFERENCES, ""):
        edit = Splice(start, end_of_list, f"\n\n- {label}: {entry}")
    else:
        edit = Splice(end_of_list, end_of_list, f"\n- {label}: {entry}")
    draft.splice(path, [edit])


def _references(draft: Draft, path: str) -> tuple[int, int]:
    """The span of a log's Memory References, which are added if it has none."""
    if not draft.memory.log(path).has_references:
        edits.append(draft, path, f"## {logs.REFERENCES}\n")
    return logs.sections(logs.visible(draft.memory.source(path).text), logs.REFERENCES)[-1]


def _unmarked(text: str) -> str:
    """Text that repeated the marker of an unfinished log would leave the log open."""
    return text.replace(logs.UNFINISHED, logs.UNFINISHED[:-1])
