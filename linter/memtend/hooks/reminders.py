"""The texts that carry a session over a break: the checkpoint for a compaction, and the reminder to log."""

import os
import time
from collections.abc import Sequence
from typing import Any

from memtend.core import footer, layout, logs
from memtend.core.text import count, one_line, shorten
from memtend.harnesses.events import REMINDER_OPENING
from memtend.hooks import authorship
from memtend.hooks.agent_session import Visit
from memtend.learn import capture, failures
from memtend.recall.fence import fenced
from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import redact
from memtend.store import files, git

_LIST_BYTES = 500


def checkpoint(root: str, visit: Visit, others: Sequence[Visit], rows: list[dict[str, Any]]) -> str:
    """Empty if there is nothing to carry over."""
    records = capture.restored(rows)
    edited = [path for record in reversed(records) for path in record.paths]
    failing = [
        shorten(record.command, 100) + "".join(f" ({shorten(line, 120)})" for line in record.errors[:1])
        for record in reversed(failures.unresolved(records))
    ]
    lists = {
        "Files touched": _listed([*edited, *_own_changes(root, visit, others)[0]]),
        "Facts shown": _listed(_shown(visit)),
        "Unresolved failures": _listed([each for each in failing if not suspicious(each)], "; "),
    }
    text = "\n".join(f"{label}: {items}" for label, items in lists.items() if items)
    return text and fenced(redact(text)[0])


def reminder(root: str, visit: Visit, others: Sequence[Visit], agent: str) -> str:
    """Empty unless tracked files have changed in this session since its last finished log."""
    changed, written = _own_changes(root, visit, others)
    logged = max((moment for path, moment in written.items() if _is_finished(root, path)), default=0.0)
    # A write to the memory puts its log on disk first.
    unlogged = [path for path, moment in changed.items() if moment > logged and not (logged and layout.in_memory(path))]
    if not unlogged:
        return ""
    lines = [
        f"{REMINDER_OPENING}{count(len(unlogged), 'tracked file')} changed in this session, and no log covers that.",
        "This records it, and the quoted EOF keeps the shell out of the text:",
        f"memtend log - --agent \"{agent}\" <<'EOF'",
        "WHAT CHANGED AND WHY",
        "EOF",
    ]
    if shown := _listed(_shown(visit)):
        lines.append(f"Add --used ID to the first line for each fact that shaped the work. These were shown: {shown}")
    return "\n".join([*lines, "This reminder comes once."])


def _own_changes(root: str, visit: Visit, others: Sequence[Visit]) -> tuple[dict[str, float], dict[str, float]]:
    """`_changes`, less the work and the logs of other sessions in this work tree."""
    changed, written = _changes(root, visit.started)
    own = {path: authorship.own_change(visit, others, path, moment) for path, moment in changed.items()}
    return (
        {path: moment for path, moment in own.items() if moment},
        {path: moment for path, moment in written.items() if not authorship.is_anothers(visit, others, path, moment)},
    )


def _changes(root: str, started: float) -> tuple[dict[str, float], dict[str, float]]:
    """When each tracked file, and each log, was changed since `started`, whether or not it is committed yet."""
    prefix = git.line(root, "rev-parse", "--show-prefix")
    status = ("status", "--porcelain", "-z", "--no-renames")
    rows = git.split(git.attempt(root, *status, "--untracked-files=no", "--", "."))
    rows += git.split(git.attempt(root, *status, "--untracked-files=all", "--", layout.SESSIONS))
    paths = [row[3:].removeprefix(prefix) for row in rows]
    if started:
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started))
        # A log that was opened before this session began came with a pull.
        paths += [
            path
            for path in git.committed_paths(root, since)
            if not layout.is_log(path) or layout.log_time(layout.stem(path)) >= since
        ]
    moments = {path: moment for path in paths if (moment := _changed_at(os.path.join(root, path))) >= started}
    return (
        {path: moment for path, moment in moments.items() if not path.startswith(layout.SESSIONS)},
        {path: moment for path, moment in moments.items() if layout.is_log(path)},
    )


def _changed_at(location: str) -> float:
    """For a file that is gone, when its folder last changed."""
    while not os.path.lexists(location):
        location = os.path.dirname(location)
    status = os.lstat(location)
    return max(status.st_mtime, status.st_ctime)


def _is_finished(root: str, path: str) -> bool:
    text = files.read_optional(root, path)
    return bool(text) and logs.UNFINISHED.encode() not in (text or b"").splitlines()


def _shown(visit: Visit) -> list[str]:
    return [each for each in (*reversed(visit.recalled), *visit.briefed, *visit.headlined) if footer.is_id(each)]


def _listed(items: Sequence[str], separator: str = ", ") -> str:
    items = list(dict.fromkeys(map(one_line, items)))
    size = kept = 0
    while kept < len(items) and (size := size + len(items[kept].encode(errors="replace")) + 2) <= _LIST_BYTES:
        kept += 1
    more = [f"and {len(items) - kept} more"] if kept < len(items) else []
    return separator.join([*items[:kept], *more]).encode(errors="replace").decode()
