"""What follows a commit: a log for work that has none, and adapters for skills that changed.

Whether a commit is too slight to deserve a session log."""

import os
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from difflib import SequenceMatcher
from typing import NamedTuple

from memtend.core import layout
from memtend.store import git

_MOST_WORDS = 3
# Past these the commit is not compared, which keeps the comparison quick.
_MOST_LINES = 40
_MOST_BYTES = 20_000
_ALIKE = 0.65
_WORD = re.compile(r"[A-Za-z0-9_\u00c0-\u04ff]+|\S")
_PROSE = re.compile(r"(?i)(?:\.(?:md|mdx|markdown|rst|adoc)|/(?:readme|changelog|notes)(?:\.txt)?)\"?$")
_SAYS_TYPO = re.compile(r"(?i)\b(?:typos?|spelling|grammar|punctuation)\b")


class Edit(NamedTuple):
    old: list[str]
    new: list[str]
    in_prose: bool


def is_trivial(root: str, commit: str, subject: str) -> bool:
    """A few words in files that were there. In code one word can be a decision, so there it must mend a spelling."""
    patch = _small_patch(root, commit)
    if not patch:
        return False
    edits = list(_edits(patch))
    if sum(max(len(edit.old), len(edit.new)) for edit in edits) > _MOST_WORDS:
        return False
    return bool(_SAYS_TYPO.search(subject)) or all(edit.in_prose or _is_respelling(edit) for edit in edits)


def _small_patch(root: str, commit: str) -> str:
    """Empty for a large commit, or one that adds, removes or renames a file or changes a binary one."""
    diff = ("diff-tree", "-r", "--root", "--no-commit-id", "--no-renames", "--relative")
    lines = 0
    for row in git.run(root, *diff, "--numstat", "--summary", commit).splitlines():
        if not (counts := re.match(rb"(\d+)\t(\d+)\t", row)):
            return ""
        lines += int(counts[1]) + int(counts[2])
    patch = git.run(root, *diff, "--patch", "--unified=0", commit) if lines <= _MOST_LINES else b""
    return patch.decode(errors="replace") if len(patch) <= _MOST_BYTES else ""


def _edits(patch: str) -> Iterator[Edit]:
    for file in re.split(r"(?m)^diff --git ", patch)[1:]:
        in_prose = bool(_PROSE.search(file.partition("\n")[0]))
        for hunk in re.split(r"(?m)^@@.*", file)[1:]:
            old, new = (_WORD.findall(" ".join(re.findall(rf"(?m)^\{sign}(.*)", hunk))) for sign in "-+")
            for action, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
                if action != "equal":
                    yield Edit(old[old_start:old_end], new[new_start:new_end], in_prose)


def _is_respelling(edit: Edit) -> bool:
    old, new = ("".join(words).replace("_", "").lower() for words in (edit.old, edit.new))
    return old.isalpha() and new.isalpha() and SequenceMatcher(None, old, new).ratio() >= _ALIKE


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
    from memtend.write import session_log
    from memtend.write.writer import Writer

    return (
        Writer(root)
        .write(lambda draft: session_log.open_for_commit(draft, commit.id, commit.subject, len(commit.paths)))
        .log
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
