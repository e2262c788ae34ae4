"""What memtend does at git's hooks: guard a commit, open a log for work that has none, and report on a merge.

Each event imports what only it needs, since git waits for it.
"""

import os
import re
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from memtend.core import layout
from memtend.core.errors import UsageError
from memtend.core.text import count, printable
from memtend.store import git
from memtend.store.root import find_project, find_root, has_memory

if TYPE_CHECKING:
    from memtend.lint.commit_guard import Verdict
    from memtend.lint.rule import Finding

_WINDOW = "AGENT_MEMORY_SESSION_WINDOW_MINUTES"
_WINDOW_MINUTES = 30
_LOG_NAME = "%Y-%m-%d-%H%M%S"
_ADVICE_PER_RULE = 3
_MENDED_BY_REVIEW = ("review-overdue", "continuity-bloat", "overdue", "stale-metadata")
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


class _Commit(NamedTuple):
    id: str
    is_merge: bool
    author: str
    subject: str
    paths: list[str]


class _WordEdit(NamedTuple):
    words: int
    is_harmless: bool  # it is in prose, or only mends a spelling


def before_commit(given_root: str | None, merging: bool) -> int:
    """1 blocks the commit."""
    from memtend.lint.commit_guard import guard, guard_merge

    root = find_project(given_root)
    verdict = guard_merge(root) if merging else guard(root)
    return _report(root, verdict) if any(verdict) else 0


def after_commit(given_root: str | None) -> int:
    root = find_project(given_root)
    if not has_memory(root):
        return 0
    commit = _latest_commit(root)
    if any(path.startswith(f"{layout.SKILLS}/") for path in commit.paths):
        from memtend.setup import skills

        _say(*(f"memtend: {task}" for task in skills.sync(root).todo))
    if _needs_log(root, commit, _window_minutes()) and (log := _open_log(root, commit)):
        _say(f"memtend: this work had no session log, so {log} was opened.")
        _say("  help: finish it with a summary on standard input, and commit it: memtend log - <<'EOF'")
    return 0


def after_merge(given_root: str | None) -> int:
    """Say what a merge or rebase left wrong. It has happened, so findings do not fail the hook."""
    try:
        root = find_root(given_root)
    except UsageError:
        if given_root is not None:
            raise
        return 0  # a branch from before the memory
    from memtend.lint import post_merge
    from memtend.store.workspace import Workspace

    with Workspace(root) as workspace:
        if lines := post_merge.report(post_merge.after_merge(workspace)):
            print("memtend:", "\n".join(lines), file=sys.stderr)
    return 0


def _report(root: str, verdict: "Verdict") -> int:
    """Print the guard's findings and what they mean for the commit. Returns the exit status."""
    from memtend.lint.outcome import Outcome, describe
    from memtend.lint.rule import ERROR

    waived = verdict.secrets if verdict.secrets and _is_advisory(root) else []
    secrets = [] if waived else verdict.secrets
    enforced = verdict.advice if os.environ.get("AGENT_MEMORY_STRICT") == "1" else []
    reasons = _reasons(len(secrets), len(verdict.errors), len(enforced))
    # Advice would bury what blocks, and comes again with the next try.
    advice = enforced if reasons else verdict.advice
    shown = _shortened(advice)
    findings = [*shown, *verdict.errors, *secrets]
    if reasons:
        findings = [finding._replace(level=ERROR) for finding in findings]
    _say(*describe([*waived, *findings]))
    _say(*Outcome(verdict.secrets, notices=verdict.notices).all_notices)
    if waived:
        _say("memtend: the secret guard is set to advisory, so it does not block.")
    _conclude(reasons, len(shown), len(advice))
    return 1 if reasons else 0


def _reasons(secrets: int, errors: int, enforced: int) -> str:
    """Why the commit is blocked, or ""."""
    numbers = {"possible secret": secrets, "error": errors, "finding": enforced}
    reasons = " and ".join(count(number, name) for name, number in numbers.items() if number)
    return f"{reasons} under AGENT_MEMORY_STRICT=1" if enforced else reasons


def _conclude(reasons: str, shown: int, advice: int) -> None:
    more = f" memtend lint --staged lists {advice - shown} more." if shown < advice else ""
    if reasons:
        _say(f"memtend: commit blocked by {reasons}. Mend the files, and git add them again.{more}")
    elif advice:
        _say(f"memtend: this is advice; the commit goes ahead.{more}")


def _shortened(advice: "list[Finding]") -> "list[Finding]":
    """Advice comes with every commit until it is followed. All that one review would mend gets one finding."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in advice:
        by_rule.setdefault(finding.rule, []).append(finding)
    upkeep = []
    for rule in _MENDED_BY_REVIEW:
        upkeep += by_rule.pop(rule, [])
    shown = upkeep[:1]
    for findings in by_rule.values():
        shown += findings[:_ADVICE_PER_RULE]
    return shown


def _is_advisory(root: str) -> bool:
    mode = os.environ.get("AGENT_MEMORY_SECRET_GUARD") or git.line(root, "config", "--get", "agent-memory.secretguard")
    return mode.strip().lower() == "advisory"


def _window_minutes() -> int:
    written = os.environ.get(_WINDOW, "").strip()
    if written.isdecimal() and len(written) <= 7:
        return int(written)
    if written:
        _say(f"memtend: {_WINDOW} is not a number of minutes, so {_WINDOW_MINUTES} is used.")
    return _WINDOW_MINUTES


def _latest_commit(root: str) -> _Commit:
    options = ("-z", "--name-only", "--relative", "--no-renames", "--no-show-signature", "--root")
    output = git.run(root, "log", "-1", "--encoding=UTF-8", "--format=%h%x00%p%x00%aE%x00%s", *options)
    commit, parents, author, subject, *paths = output.decode(errors="replace").split("\0")
    return _Commit(commit, " " in parents, author, subject, [path.lstrip("\n") for path in paths if path.strip()])


def _needs_log(root: str, commit: _Commit, window_minutes: int) -> bool:
    if commit.is_merge or any(map(layout.is_log, commit.paths)) or all(map(layout.in_memory, commit.paths)):
        return False
    if _is_replay(root) or _has_uncommitted_log(root) or _has_recent_log(root, commit, window_minutes):
        return False
    return not _is_trivial(root, commit.id, commit.subject)


def _open_log(root: str, commit: _Commit) -> str | None:
    """Returns the log's path."""
    from memtend.write import session_log
    from memtend.write.writer import Writer

    receipt = Writer(root).write(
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
    return any(layout.is_log(row[3:]) and "D" not in row[:2] for row in rows)


def _has_recent_log(root: str, commit: _Commit, minutes: int) -> bool:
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


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
