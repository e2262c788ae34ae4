"""What memtend does at git's hooks: guard a commit, open a log for work that has none, and report on a merge.

Each event imports what only it needs, since git waits for it.
"""

import os
import sys
from typing import TYPE_CHECKING

from memtend.core import layout
from memtend.core.errors import UsageError
from memtend.core.text import count, printable
from memtend.store import git, packages
from memtend.store.root import find_project, has_memory

if TYPE_CHECKING:
    from memtend.lint.commit_guard import Verdict
    from memtend.lint.rule import Finding

_WINDOW = "AGENT_MEMORY_SESSION_WINDOW_MINUTES"
_WINDOW_MINUTES = 30
_ADVICE_PER_RULE = 3
_MENDED_BY_REVIEW = ("review-overdue", "continuity-bloat", "overdue", "stale-metadata")


def before_commit(given_root: str | None, merging: bool) -> int:
    """1 blocks the commit."""
    from memtend.lint.commit_guard import guard_all

    root = find_project(given_root)
    verdict = guard_all(root, merging)
    return _report(root, verdict) if any(verdict) else 0


def after_commit(given_root: str | None) -> int:
    from memtend.hooks import commit_log

    root = find_project(given_root)
    if not (has_memory(root) or packages.is_set_up(root)):
        return 0
    commit = commit_log.latest_commit(root)
    if any(path.startswith(f"{layout.SKILLS}/") for path in commit.paths):
        from memtend.setup import skills

        _say(*(f"memtend: {task}" for task in skills.sync(root).todo))
    package = commit_log.memory_that_needs_one(root, commit, _window_minutes())
    if package is not None and (log := commit_log.open_log(packages.root_of(root, package), commit)):
        where = f"in {package}, " if package else ""
        _say(f"memtend: this work had no session log, so {package}{log} was opened.")
        _say(f"  help: {where}finish it with a summary on standard input, and commit it: memtend log - <<'EOF'")
    return 0


def after_merge(given_root: str | None) -> int:
    """Say what a merge or rebase left wrong. It has happened, so findings do not fail the hook."""
    try:
        root = packages.find_for_change(given_root)
    except UsageError:
        if given_root is not None:
            raise
        return 0  # a branch from before the memory
    from memtend.lint import post_merge

    if lines := post_merge.report(post_merge.in_each_memory(root)):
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


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
