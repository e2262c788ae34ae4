"""What hooks remind an agent of: its work before a compaction, what is due at a stop, and a failure's fix."""

import os
import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from memtend.core import footer, layout, logs
from memtend.core.text import count, one_line, shorten
from memtend.harnesses.events import REMINDER_OPENING
from memtend.hooks.agent_session import AgentSession
from memtend.learn import capture, failures
from memtend.learn.proposal import FIELD
from memtend.recall.fence import fenced
from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import redact
from memtend.store import files, git, packages

_LIST_BYTES = 500
_MOST_FIXES = 2
_FIX_BYTES = 900
_MOST_FALSE = 8
_DRIFT_SECONDS = 4.0  # well within a hook's timeout


class _Changes(NamedTuple):
    """When each was last changed, by path."""

    files: dict[str, float]  # tracked, and outside the folder of logs
    logs: dict[str, float]


class Reminder(NamedTuple):
    text: str
    asks_for_log: bool
    made_false: list[str]


def checkpoint(root: str, session: AgentSession, others: Sequence[AgentSession], rows: list[dict[str, Any]]) -> str:
    """Empty if there is nothing to carry over."""
    records = capture.restored(rows)
    edited: list[str] = []
    for record in reversed(records):
        edited += record.paths
    failing = [_failure_line(record) for record in reversed(failures.unresolved(records))]
    lists = {
        "Files touched": _listed([*edited, *_own_changes(root, session, others).files]),
        "Facts shown": _listed(_shown(session)),
        "Unresolved failures": _listed([each for each in failing if not suspicious(each)], "; "),
    }
    text = "\n".join(f"{label}: {items}" for label, items in lists.items() if items)
    return fenced(redact(text)[0]) if text else ""


def reminder(root: str, session: AgentSession, others: Sequence[AgentSession], agent: str) -> Reminder:
    """Each fact that the session's changes made false, once; and once in all, that no log covers those changes."""
    changes = _own_changes(root, session, others)
    made_false = _made_false(root, changes.files, session.known_false) if changes.files else {}
    unlogged = [] if session.reminded else _unlogged(root, changes)
    parts = [_ask_to_mend(made_false)] if made_false else []
    if unlogged:
        parts.append(_ask_for_log(len(unlogged), session, agent))
    text = REMINDER_OPENING + "\n".join([*parts, "This reminder comes once."]) if parts else ""
    return Reminder(text, bool(unlogged), list(made_false))


def recorded_fix(root: str, signatures: Collection[str]) -> tuple[str, list[str]]:
    """Fenced text and the ids in it. An archived lesson still counts; a superseded one never does."""
    # The compact event does not load the memory.
    from memtend.secrets.screening import safe_text
    from memtend.sources.seen import seen
    from memtend.store.workspace import HookWorkspace

    with HookWorkspace(root) as workspace:
        memory = seen(workspace)
        known = [fact for fact in (*memory.own.by_id.values(), *memory.foreign) if fact.fields.get(FIELD) in signatures]
        facts = [fact for fact in known if fact.id not in memory.successors][:_MOST_FIXES]
        labels = [" ".join([fact.id, *(f"({each})" for each in memory.marks(fact))]) for fact in facts]
        texts = [_cut(one_line(safe_text(memory, fact))) for fact in facts]
    if not facts:
        return "", []
    listing = "\n".join(f"- {label}: {text}" for label, text in zip(labels, texts, strict=True))
    text = f"This failure has been seen in this project before.\n{fenced(listing)}"
    other = memory.other_at(facts[0].path)
    if other is None or other.is_inherited:  # no log here can name an unmerged fact
        text += f"\nIf that helps, `memtend use {facts[0].id}` says so."
    return text, [fact.id for fact in facts]


def _ask_for_log(changed: int, session: AgentSession, agent: str) -> str:
    lines = [
        f"{count(changed, 'tracked file')} changed in this session, and no log covers that.",
        "This records it, and the quoted EOF keeps the shell out of the text:",
        f"memtend log - --agent \"{agent}\" <<'EOF'",
        "WHAT CHANGED AND WHY",
        "EOF",
    ]
    if shown := _listed(_shown(session)):
        lines.append(f"Add --used ID to the first line for each fact that shaped the work. These were shown: {shown}")
    return "\n".join(lines)


def _made_false(root: str, changed: Collection[str], known: Collection[str]) -> dict[str, str]:
    """What the code says now, by the id of each fact that no longer holds in one of these files."""
    from memtend.checks.drift import drifted  # a session that changed nothing does not load the memory
    from memtend.store.workspace import HookWorkspace

    deadline = time.monotonic() + _DRIFT_SECONDS
    made_false: dict[str, str] = {}
    for package in ["", *packages.holding(root, changed)]:
        own = [path.removeprefix(package) for path in changed if path.startswith(package)]
        with HookWorkspace(packages.root_of(root, package)) as workspace:
            found = drifted(workspace, own, max(deadline - time.monotonic(), 0.1))
        where = f" (the fact is in {package}, so run the command there)" if package else ""
        made_false |= {each: failed[0].message + where for each, failed in found.items()}
    return {each: message for each, message in made_false.items() if each not in known and footer.is_id(each)}


def _ask_to_mend(made_false: dict[str, str]) -> str:
    lines = []
    for fact_id, message in list(made_false.items())[:_MOST_FALSE]:
        finding = shorten(one_line(redact(message)[0]), 200)
        lines.append(f"- {fact_id}" if suspicious(finding) else f"- {fact_id}: {finding}")
    if rest := list(made_false)[_MOST_FALSE:]:
        lines.append(f"- also {_listed(rest)}")
    listing = fenced("\n".join(lines))
    return (
        f"this session's edits made {count(len(made_false), 'fact')} false.\n{listing}\n"
        "If the change is meant, `memtend supersede ID -` takes what is true now on standard input. "
        "If a fact is still true, run `memtend confirm ID`."
    )


def _failure_line(record: capture.Record) -> str:
    command = shorten(record.command, 100)
    return f"{command} ({shorten(record.errors[0], 120)})" if record.errors else command


def _unlogged(root: str, changes: _Changes) -> list[str]:
    logged = max((moment for path, moment in changes.logs.items() if _is_finished(root, path)), default=0.0)
    later = [path for path, moment in changes.files.items() if moment > logged]
    # A write to the memory puts its log on disk first, so its other files are always later.
    if not logged:
        return later
    memories = tuple(package + layout.MEMORY_FOLDER for package in ["", *packages.holding(root, later)])
    return [path for path in later if not path.startswith(memories)]


def _own_changes(root: str, session: AgentSession, others: Sequence[AgentSession]) -> _Changes:
    """What has changed since the session started, less the work and the logs of other sessions."""
    changes = _Changes({}, {})
    for path in _changed_paths(root, session.started):
        moment = _changed_at(os.path.join(root, path))
        if moment < session.started:
            continue
        if _is_log(path) and not session.is_anothers(others, path, moment):
            changes.logs[path] = moment
        elif not layout.from_memory_on(path).startswith(layout.SESSIONS) and (
            own := session.own_change(others, path, moment)
        ):
            changes.files[path] = own
    return changes


def _changed_paths(root: str, started: float) -> list[str]:
    """Tracked files and logs that are uncommitted, or were committed since `started`."""
    prefix = git.line(root, "rev-parse", "--show-prefix")
    status = ("status", "--porcelain", "-z", "--no-renames")
    rows = git.split(git.attempt(root, *status, "--untracked-files=no", "--", "."))
    touched = packages.holding(root, [row[3:].removeprefix(prefix) for row in rows])
    folders = [package + layout.SESSIONS for package in ["", *touched]]
    rows += git.split(git.attempt(root, *status, "--untracked-files=all", "--", *folders))
    paths = [row[3:].removeprefix(prefix) for row in rows]
    if started:
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started))
        # A log that was opened before this session began came with a pull.
        paths += [
            path
            for path in git.committed_paths(root, since)
            if not _is_log(path) or layout.log_time(layout.stem(path)) >= since
        ]
    return list(dict.fromkeys(paths))


def _is_log(path: str) -> bool:
    """Of this memory or of a package's."""
    return layout.is_log(layout.from_memory_on(path))


def _changed_at(location: str) -> float:
    """For a file that is gone, when its folder last changed."""
    while not os.path.lexists(location):
        location = os.path.dirname(location)
    status = os.lstat(location)
    return max(status.st_mtime, status.st_ctime)


def _is_finished(root: str, path: str) -> bool:
    text = files.read_optional(root, path)
    if not text:
        return False
    return logs.UNFINISHED.encode() not in text.splitlines()


def _shown(session: AgentSession) -> list[str]:
    return [each for each in (*reversed(session.recalled), *session.briefed, *session.headlined) if footer.is_id(each)]


def _listed(items: Sequence[str], separator: str = ", ") -> str:
    """As many as fit, each once, and a count of the rest."""
    items = list(dict.fromkeys(map(one_line, items)))
    kept: list[str] = []
    size = 0
    for item in items:
        size += len(item.encode(errors="replace")) + 2
        if size > _LIST_BYTES:
            kept.append(f"and {len(items) - len(kept)} more")
            break
        kept.append(item)
    return separator.join(kept).encode(errors="replace").decode()


def _cut(text: str) -> str:
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= _FIX_BYTES else data[:_FIX_BYTES].decode(errors="ignore") + "…"
