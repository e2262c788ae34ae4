"""This sitting's log: opened by the first write, extended by later ones, and finished once.

The log that a commit opens when its author has written none."""

import re
from collections.abc import Iterable
from datetime import timedelta

from memtend.core import layout, logs
from memtend.core.errors import Refusal
from memtend.core.logs import Log
from memtend.core.text import Splice, count, shorten
from memtend.write import edits, quoting
from memtend.write.draft import Draft

REFERENCED, CREATED, REACTIVATED, CLOSED, SUPERSEDED = "Referenced", "Created", "Reactivated", "Closed", "Superseded"
_NONE = "(none)"


def own_log(draft: Draft) -> Log | None:
    """The last log of this sitting, if it is still there and still this agent's."""
    path = layout.log_path(draft.log)
    log = draft.memory.log(path) if draft.memory.has(path) else None
    return log if log and log.agent == draft.agent else None


def is_open(draft: Draft) -> bool:
    log = own_log(draft)
    return log is not None and log.is_unfinished


def begin(draft: Draft) -> str:
    """The name of the open log; a new one if there is none."""
    if not is_open(draft):
        moment = draft.now
        while draft.memory.has(layout.log_path(name := moment.strftime("%Y-%m-%d-%H%M%S"))):
            moment += timedelta(seconds=1)
        title = f"# Session ({moment.strftime('%Y-%m-%dT%H:%M:%S')}.{moment.microsecond // 1000:03}Z)"
        parts = (title, f"**Agent:** {draft.agent}", logs.UNFINISHED, f"## {logs.REFERENCES}", _NONE)
        draft.create(layout.log_path(name), "\n\n".join(parts) + "\n")
        draft.log = name
    return draft.log


def declare(draft: Draft, label: str, entries: Iterable[str], amend: bool = False) -> None:
    """List ids under Memory References. `amend` puts them in the log that this sitting has just finished."""
    if amend and not own_log(draft):
        raise Refusal("this sitting has no log to amend", "leave out --amend, and a new log is opened")
    path = layout.log_path(draft.log if amend else begin(draft))
    for entry in dict.fromkeys(entries):
        if label == REFERENCED and entry.lower() in draft.memory.log(path).names:
            continue
        start, end = _references(draft, path)
        text = draft.memory.source(path).text
        if line := re.compile(rf"^- {label}: .*(?:\n[ \t]+\S.*)*", re.MULTILINE).search(text, start, end):
            edit = Splice(line.end(), line.end(), f", {entry}")
        elif text[start:end].strip() in (_NONE, ""):
            edit = Splice(start, start + len(text[start:end].rstrip()), f"\n\n- {label}: {entry}")
        else:
            at = start + len(text[start:end].rstrip())
            edit = Splice(at, at, f"\n- {label}: {entry}")
        draft.splice(path, [edit])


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


def _unmarked(text: str) -> str:
    """Text that repeated the marker would leave the log open."""
    return text.replace(logs.UNFINISHED, logs.UNFINISHED[:-1])


def _references(draft: Draft, path: str) -> tuple[int, int]:
    if not draft.memory.log(path).has_references:
        edits.append(draft, path, f"## {logs.REFERENCES}\n")
    return logs.sections(logs.visible(draft.memory.source(path).text), logs.REFERENCES)[-1]


def open_for_commit(draft: Draft, commit: str, subject: str, files: int) -> None:
    """The log stays open, so that this sitting's `memtend log` finishes it rather than adding another."""
    text = draft.admit(f"Commit {commit} changed {count(files, 'file')}: {subject[:2000]}")
    narrate(draft, quoting.quoted_line(shorten(text, 300)))
