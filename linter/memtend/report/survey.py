"""Everything that the report shows, gathered as data that is safe to show."""

import gc
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from memtend.checks import verification
from memtend.checks.code import DiskCode
from memtend.checks.contradicting_pairs import contradictions
from memtend.core import layout, logs, wording
from memtend.core.decay import Decay
from memtend.core.memory import Memory
from memtend.core.text import Source, one_line, shorten
from memtend.lint import run
from memtend.report import export, growth
from memtend.report.census import census
from memtend.secrets.screening import is_suspect, leaks, redactor, safe_string
from memtend.store import git, history, progress
from memtend.store.workspace import Workspace
from memtend.write.forecast import forecast

Row = dict[str, Any]

# The newest logs are shown whole, up to this many characters together. Older ones get a line each.
WHOLE_LOG_CHARACTERS = 1_200_000
# The page has more to say of these than a finding does.
_TOLD_IN_FULL = ("code-drift", "contradiction")


class Survey(NamedTuple):
    name: str
    commit: str
    has_uncommitted: bool
    # The export. A session has its `body`, or None if it is too old, in place of its `text`.
    memory: Row
    # The ids behind each count: the census, and "stalled".
    groups: dict[str, list[str]]
    findings: list[Row]
    drifted: dict[str, Row]
    contradictions: list[Row]
    # When a review is due, and its forecast.
    due: Row
    review: Row
    # The project's files, apart from the memory.
    files: list[str]
    growth: growth.Growth


def survey(root: str) -> Survey:
    """The rows wait in a file until the memory has been let go, since each is as large as the other."""
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        gathered = _gather(root, spool)
        gc.collect()
        spool.seek(0)
        for line in spool:
            key, row = json.loads(line, object_pairs_hook=_with_shared_keys)
            gathered.memory[key].append(row)
    gathered.memory["sessions"].reverse()
    return gathered


def _with_shared_keys(pairs: list[tuple[str, Any]]) -> Row:
    return {sys.intern(key): value for key, value in pairs}


def _gather(root: str, spool: IO[str]) -> Survey:
    with Workspace(root) as workspace:
        memory = workspace.memory
        redacted = redactor(memory)
        measured = growth.measure(workspace)
        gc.collect()  # a memory refers to itself, so each that was made along the way is still there
        checks = redacted(_checks(workspace))
        gc.collect()
        exported = export.export(memory)
        for key, rows in (("facts", exported["facts"]), ("sessions", _sessions(memory, redacted))):
            spool.writelines(f"{json.dumps([key, row])}\n" for row in rows)
    return Survey(
        name=exported["state"].get("project") or os.path.basename(root),
        commit=git.commit_id(root, "HEAD"),
        has_uncommitted=any(map(layout.belongs, git.uncommitted_paths(root))),
        memory=exported | {"facts": [], "sessions": []},
        growth=measured,
        **checks,
    )


def _checks(workspace: Workspace) -> Row:
    root, memory = workspace.root, workspace.memory
    decay = Decay(memory)
    stalled = [thread.id for thread in decay.stalled if memory.by_id[thread.id] is thread]
    outcome = run.lint_work_tree(workspace, [rule for rule in run.ALL if rule.id not in _TOLD_IN_FULL])
    return {
        "groups": census(memory)._asdict() | {"stalled": stalled},
        "findings": outcome.as_json()["findings"],
        "drifted": _drifted(workspace),
        "contradictions": _contradictions(memory),
        "due": _due(decay),
        "review": forecast(memory, outcome.findings, partial(history.worked_on, root))._asdict(),
        "files": [path for path in dict.fromkeys(DiskCode(root).paths) if not layout.belongs(path)],
    }


def _sessions(memory: Memory, redacted: Callable[[Any], Any]) -> Iterator[Row]:
    """The newest first."""
    ids, room = export.spellings(memory), WHOLE_LOG_CHARACTERS
    for log in progress.track(memory.logs[::-1], "Reading logs"):
        row = redacted(export.session(memory, log, ids))
        text = row.pop("text")
        room -= len(text)
        body = logs.summary(Source(text)) if room >= 0 else None
        yield row | {"summary": wording.headline(row["summary"], 160), "body": body}


def _drifted(workspace: Workspace) -> dict[str, Row]:
    """A problem quotes the code, which no scan of memory has covered."""
    memory = workspace.memory
    found = {}
    for fact, problems, cure in verification.on_disk(workspace, memory.current):
        shown = [] if is_suspect(memory, fact) else [shorten(one_line(safe_string(each)), 300) for each in problems]
        found[fact.id] = {"problems": shown, "is_renamed": "lint --fix" in cure}
    return found


def _contradictions(memory: Memory) -> list[Row]:
    rows = []
    for first, second, evidence in contradictions(memory):
        # A clause may hold part of a secret, which the scanner would not know without the rest.
        is_unsafe = any(leaks(memory, fact.path) or is_suspect(memory, fact) for fact in (first, second))
        quotes = [] if is_unsafe else [shorten(one_line(each), 200) for each in (evidence.first, evidence.second)]
        rows.append({"facts": [first.id, second.id], "reason": evidence.reason, "quotes": quotes})
    return rows


def _due(decay: Decay) -> Row:
    return {
        "reason": decay.review_due,
        "last": decay.stamp("last_review").date,
        "logs_since": [log.name for log in decay.logs_since("last_review")],
        "every": decay.policy.review_every,
    }
