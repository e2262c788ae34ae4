"""Everything that the report shows, gathered as data that is safe to show."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from memtend.checks import verification
from memtend.checks.code import DiskCode
from memtend.checks.contradictions import contradictions
from memtend.core import layout, logs, wording
from memtend.core.decay import Decay
from memtend.core.errors import Refusal
from memtend.core.memory import Memory
from memtend.core.text import Source, one_line, shorten
from memtend.lint import run
from memtend.report import export, growth
from memtend.report.census import census
from memtend.secrets.screening import is_suspect, leaks, redactor, safe_string
from memtend.store import git, progress
from memtend.store.workspace import Workspace
from memtend.write import review
from memtend.write.writer import Writer

Row = dict[str, Any]

# The newest logs are shown whole, up to this many characters together. Older ones get a line each.
WHOLE_LOG_CHARACTERS = 1_200_000
_REVIEW_KEYS = ("archived", "reactivated", "refreshed", "held_back", "stalled", "for_a_person")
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
    # When a review is due, and what a dry run of it did.
    due: Row
    review: Row
    # The project's files, apart from the memory.
    files: list[str]
    growth: growth.Growth


def survey(root: str) -> Survey:
    # First, because it opens a workspace of its own, whose cache the next one then loads.
    next_review = _next_review(root)
    with Workspace(root) as workspace:
        return _gather(workspace, next_review)


def _gather(workspace: Workspace, next_review: Row) -> Survey:
    root, memory = workspace.root, workspace.memory
    redacted, decay = redactor(memory), Decay(memory)
    stalled = [thread.id for thread in decay.stalled if memory.by_id[thread.id] is thread]
    rules = [rule for rule in run.ALL if rule.id not in _TOLD_IN_FULL]
    checks = {
        "groups": census(memory)._asdict() | {"stalled": stalled},
        "findings": run.lint_work_tree(workspace, rules).as_json()["findings"],
        "drifted": _drifted(workspace),
        "contradictions": _contradictions(memory),
        "due": _due(decay),
        "review": next_review,
        "files": [path for path in dict.fromkeys(DiskCode(root).paths) if not layout.belongs(path)],
    }
    measured = growth.measure(workspace)
    exported = export.export(memory)
    exported |= {"facts": list(exported["facts"]), "sessions": _sessions(memory, redacted)}
    return Survey(
        name=exported["state"].get("project") or os.path.basename(root),
        commit=git.commit_id(root, "HEAD"),
        has_uncommitted=any(map(layout.belongs, git.uncommitted_paths(root))),
        memory=exported,
        growth=measured,
        **redacted(checks),
    )


def _sessions(memory: Memory, redacted: Callable[[Any], Any]) -> list[Row]:
    ids = export.spellings(memory)
    rows, room = [], WHOLE_LOG_CHARACTERS
    for log in progress.track(memory.logs[::-1], "Reading logs"):
        row = redacted(export.session(memory, log, ids))
        text = row.pop("text")
        room -= len(text)
        body = logs.summary(Source(text)) if room >= 0 else None
        rows.append(row | {"summary": wording.headline(row["summary"], 160), "body": body})
    return rows[::-1]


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


def _next_review(root: str) -> Row:
    """`refusal` says why a review could not run, and is "" when it could."""
    try:
        result = review.review(Writer(root, dry_run=True)).result
    except Refusal as error:
        return {key: [] for key in _REVIEW_KEYS} | {"held_back": {}, "refusal": error.message}
    # The page lists the stalled threads itself. This line counts them after the review's own log.
    questions = [each for each in result["for_a_person"] if not each.startswith(review.ABOUT_STALLED)]
    return {key: result[key] for key in _REVIEW_KEYS} | {"for_a_person": questions, "refusal": result["skipped"]}
