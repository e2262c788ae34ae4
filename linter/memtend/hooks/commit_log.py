"""Whether a commit is work that no log covers, and opening one for it."""

import os
import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from memtend.core import layout
from memtend.store import git, packages
from memtend.store.root import has_memory

_LOG_NAME = "%Y-%m-%d-%H%M%S"
_REPLAYS = ("rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "sequencer")
# How the reflog words new work, as against an amend, a pick or a merge.
_NEW_WORK = ("commit: ", "commit (initial): ", "revert: ")

# A commit is trivial if it changes at most this many words. Past the other two limits it is not even compared.
_TRIVIAL_WORDS = 3
_COMPARED_LINES = 40
_COMPARED_BYTES = 20_000
_RESPELLING_LIKENESS = 0.65
_WORD = r"[A-Za-z0-9_\u00c0-\u04ff]+|\S"
_PROSE_FILE = r"(?i)(?:\.(?:md|mdx|markdown|rst|adoc)|/(?:readme|changelog|notes)(?:\.txt)?)\"?$"
_SAYS_TYPO = r"(?i)\b(?:typos?|spelling|grammar|punctuation)\b"


class Commit(NamedTuple):
    id: str
    is_merge: bool
    author: str
    subject: str
    paths: list[str]


class _WordEdit(NamedTuple):
    words: int
    is_harmless: bool  # it is in prose, or only mends a spelling


def latest_commit(root: str) -> Commit:
    options = ("-z", "--name-only", "--relative", "--no-renames", "--no-show-signature", "--root")
    output = git.run(root, "log", "-1", "--encoding=UTF-8", "--format=%h%x00%p%x00%aE%x00%s", *options)
    commit, parents, author, subject, *paths = output.decode(errors="replace").split("\0")
    return Commit(commit, " " in parents, author, subject, [path.lstrip("\n") for path in paths if path.strip()])


def memory_that_needs_one(root: str, commit: Commit, window_minutes: int) -> str | None:
    """The package that should get a log, or "" for the root. A log in any memory that the commit touches is enough."""
    below = packages.holding(root, commit.paths)
    work = _unlogged_work(commit, ["", *below])
    writable = _writable(root, below)
    if commit.is_merge or not work or not writable or _is_replay(root):
        return None
    for package in writable:
        location = packages.root_of(root, package)
        if _has_uncommitted_log(location) or _has_recent_log(location, commit, window_minutes):
            return None
    return None if _is_trivial(root, commit.id, commit.subject) else _nearest_to_all(writable, work)


def _unlogged_work(commit: Commit, memories: list[str]) -> list[str]:
    """The commit's paths outside these memories; none if it has a log of its own."""
    work = commit.paths
    for package in memories:
        if any(layout.is_log(path.removeprefix(package)) for path in commit.paths):
            return []
        work = [path for path in work if not path.startswith(package + layout.MEMORY_FOLDER)]
    return work


def _writable(root: str, below: list[str]) -> list[str]:
    own = [""] if has_memory(root) else []
    if not below:
        return own
    from memtend.sources.vendored import own_packages  # few repositories have any

    return own + own_packages(root, below)


def _nearest_to_all(memories: list[str], work: list[str]) -> str:
    for package in reversed(memories):
        if all(path.startswith(package) for path in work):
            return package
    return memories[0]


def open_log(root: str, commit: Commit) -> str | None:
    """Returns the log's path."""
    from memtend.store.workspace import RecentWorkspace
    from memtend.write import session_log
    from memtend.write.writer import Writer

    receipt = Writer(root, opens=RecentWorkspace).write(
        lambda draft: session_log.open_for_commit(draft, commit.id, commit.subject, len(commit.paths))
    )
    return receipt.log


def _is_replay(root: str) -> bool:
    git_dir, _ = git.position(root)
    action = git.line(root, "reflog", "-1", "--no-show-signature", "--format=%gs")
    is_in_progress = any(os.path.exists(os.path.join(git_dir, name)) for name in _REPLAYS)
    return is_in_progress or (bool(action) and not action.startswith(_NEW_WORK))


def _has_uncommitted_log(root: str) -> bool:
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    rows = git.split(git.attempt(root, "status", *options, "--", layout.SESSIONS))
    return any(layout.is_log(layout.from_memory_on(row[3:])) and "D" not in row[:2] for row in rows)


def _has_recent_log(root: str, commit: Commit, minutes: int) -> bool:
    """By name, since a checkout resets the files' own times. A name far ahead of the clock is a mistake."""
    now = time.time()
    first = time.strftime(_LOG_NAME, time.gmtime(now - 60 * minutes))
    last = time.strftime(_LOG_NAME, time.gmtime(now + 60 * minutes))
    logs = filter(layout.is_log, git.split(git.attempt(root, "ls-files", "-z", "--", layout.SESSIONS)))
    recent = [path for path in logs if first < layout.stem(path) < last]
    return any(_author(root, path) == commit.author.lower() for path in reversed(recent))


def _author(root: str, path: str) -> str:
    return git.line(root, "log", "-1", "--no-show-signature", "--diff-filter=A", "--format=%aE", "--", path).lower()


def _is_trivial(root: str, commit: str, subject: str) -> bool:
    """A few words in files that were there. In code one word can be a decision, so there it must mend a spelling."""
    patch = _small_patch(root, commit)
    if not patch:
        return False
    edits = list(_word_edits(patch))
    if sum(edit.words for edit in edits) > _TRIVIAL_WORDS:
        return False
    return bool(re.search(_SAYS_TYPO, subject)) or all(edit.is_harmless for edit in edits)


def _small_patch(root: str, commit: str) -> str:
    """Empty for a large commit, or one that adds, removes or renames a file or changes a binary one."""
    diff = ("diff-tree", "-r", "--root", "--no-commit-id", "--no-renames", "--relative")
    lines = 0
    for row in git.run(root, *diff, "--numstat", "--summary", commit).splitlines():
        if not (counts := re.match(rb"(\d+)\t(\d+)\t", row)):
            return ""
        lines += int(counts[1]) + int(counts[2])
    patch = git.run(root, *diff, "--patch", "--unified=0", commit) if lines <= _COMPARED_LINES else b""
    return patch.decode(errors="replace") if len(patch) <= _COMPARED_BYTES else ""


def _word_edits(patch: str) -> Iterator[_WordEdit]:
    from difflib import SequenceMatcher

    for file in re.split(r"(?m)^diff --git ", patch)[1:]:
        in_prose = bool(re.search(_PROSE_FILE, file.partition("\n")[0]))
        for hunk in re.split(r"(?m)^@@.*", file)[1:]:
            before, after = _words(hunk, "-"), _words(hunk, "+")
            for action, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
                if action == "equal":
                    continue
                old, new = before[old_start:old_end], after[new_start:new_end]
                yield _WordEdit(max(len(old), len(new)), in_prose or _is_respelling(old, new))


def _words(hunk: str, sign: str) -> list[str]:
    lines = [line.removeprefix(sign) for line in hunk.split("\n") if line.startswith(sign)]
    return re.findall(_WORD, " ".join(lines))


def _is_respelling(old_words: list[str], new_words: list[str]) -> bool:
    from difflib import SequenceMatcher

    old = "".join(old_words).replace("_", "").lower()
    new = "".join(new_words).replace("_", "").lower()
    return old.isalpha() and new.isalpha() and SequenceMatcher(None, old, new).ratio() >= _RESPELLING_LIKENESS
