"""What follows a commit: a log for work that has none, and adapters for skills that changed."""

import os
import time
from datetime import UTC, datetime
from typing import NamedTuple

from memtend.model import layout
from memtend.store import git
from memtend.workspace.trivial_commit import is_trivial

_REPLAYS = ("rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "sequencer")
# How the reflog words new work, as against an amend, a pick or a merge.
_NEW_WORK = ("commit: ", "commit (initial): ", "revert: ")


class Commit(NamedTuple):
    id: str
    is_merge: bool
    author: str
    subject: str
    paths: list[str]


def latest(root: str) -> Commit:
    options = ("-z", "--name-only", "--relative", "--no-renames", "--no-show-signature", "--root")
    output = git.run(root, "log", "-1", "--encoding=UTF-8", "--format=%h%x00%p%x00%aE%x00%s", *options)
    commit, parents, author, subject, *paths = output.decode(errors="replace").split("\0")
    return Commit(commit, " " in parents, author, subject, [path.lstrip("\n") for path in paths if path.strip()])


def needs_log(root: str, commit: Commit, window_minutes: int) -> bool:
    if commit.is_merge or any(map(layout.is_log, commit.paths)) or all(map(layout.in_memory, commit.paths)):
        return False
    if _is_replay(root) or _has_uncommitted_log(root) or _has_recent_log(root, commit, window_minutes):
        return False
    return not is_trivial(root, commit.id, commit.subject)


def open_log(root: str, commit: Commit) -> str | None:
    """Returns the log's path."""
    from memtend.plan import stubs
    from memtend.workspace.writing import Writer

    return (
        Writer(root).write(lambda draft: stubs.open_for_commit(draft, commit.id, commit.subject, len(commit.paths))).log
    )


def _is_replay(root: str) -> bool:
    git_dir, _ = git.position(root)
    action = git.line(root, "reflog", "-1", "--no-show-signature", "--format=%gs")
    return any(os.path.exists(os.path.join(git_dir, name)) for name in _REPLAYS) or (
        bool(action) and not action.startswith(_NEW_WORK)
    )


def _has_uncommitted_log(root: str) -> bool:
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    rows = git.split(git.attempt(root, "status", *options, "--", layout.SESSIONS))
    return any(layout.is_log(row[3:]) and "D" not in row[:2] for row in rows)


def _has_recent_log(root: str, commit: Commit, minutes: int) -> bool:
    """By name, since a checkout resets the files' own times. A name far ahead of the clock is a mistake."""
    moments = (datetime.fromtimestamp(time.time() + sign * 60 * minutes, UTC) for sign in (-1, 1))
    first, last = (moment.strftime("%Y-%m-%d-%H%M%S") for moment in moments)
    logs = filter(layout.is_log, git.split(git.attempt(root, "ls-files", "-z", "--", layout.SESSIONS)))
    recent = [path for path in logs if first < layout.stem(path) < last]
    return any(_author(root, path) == commit.author.lower() for path in reversed(recent))


def _author(root: str, path: str) -> str:
    return git.line(root, "log", "-1", "--no-show-signature", "--diff-filter=A", "--format=%aE", "--", path).lower()
