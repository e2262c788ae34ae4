"""`memtend hook pre-commit`, `pre-merge-commit` and `post-commit`, as git runs them."""

import os
import sys
from typing import TYPE_CHECKING

from memtend.core.errors import UsageError
from memtend.core.text import count, printable
from memtend.store import git
from memtend.store.root import find_project, has_memory

if TYPE_CHECKING:
    from memtend.lint.rule import Finding

_WINDOW = "AGENT_MEMORY_SESSION_WINDOW_MINUTES"
_WINDOW_MINUTES = 30
_ADVICE_PER_RULE = 3
_MENDED_BY_REVIEW = ("review-overdue", "continuity-bloat", "overdue", "stale-metadata")


def run(arguments: list[str]) -> int:
    event, *rest = arguments
    root = find_project(_given_root(rest))
    return _after(root) if event == "post-commit" else _before(root, merging=event == "pre-merge-commit")


def _given_root(arguments: list[str]) -> str | None:
    match arguments:
        case []:
            return None
        case ["--root", path]:
            return path
        case [option] if option.startswith("--root="):
            return option.removeprefix("--root=")
    raise UsageError(f'unexpected argument "{arguments[0]}"', "the commit hooks take only --root PATH")


def _before(root: str, merging: bool) -> int:
    from memtend.lint.commit_guard import guard, guard_merge

    verdict = guard_merge(root) if merging else guard(root)
    if not any(verdict):
        return 0
    from memtend.lint.outcome import Outcome, describe
    from memtend.lint.rule import ERROR

    secrets, waived = ([], verdict.secrets) if verdict.secrets and _is_advisory(root) else (verdict.secrets, [])
    enforced = verdict.advice if os.environ.get("AGENT_MEMORY_STRICT") == "1" else []
    causes = {"possible secret": secrets, "error": verdict.errors, "finding": enforced}
    reasons = " and ".join(count(len(found), name) for name, found in causes.items() if found)
    # Advice would bury what blocks, and comes again with the next try.
    advice = enforced if reasons else verdict.advice
    shown = _shortened(advice)
    findings = [*shown, *verdict.errors, *secrets]
    _say(*describe([*waived, *(found._replace(level=ERROR) if reasons else found for found in findings)]))
    _say(*Outcome(verdict.secrets, notices=verdict.notices).all_notices)
    if waived:
        _say("memtend: the secret guard is set to advisory, so it does not block.")
    more = f" memtend lint --staged lists {len(advice) - len(shown)} more." if len(shown) < len(advice) else ""
    if reasons:
        strict = " under AGENT_MEMORY_STRICT=1" if enforced else ""
        _say(f"memtend: commit blocked by {reasons}{strict}. Mend the files, and git add them again.{more}")
    elif advice:
        _say(f"memtend: this is advice; the commit goes ahead.{more}")
    return int(bool(reasons))


def _shortened(advice: "list[Finding]") -> "list[Finding]":
    """Advice comes with every commit until it is followed. All that one review would mend gets one finding."""
    upkeep = [found for rule in _MENDED_BY_REVIEW for found in advice if found.rule == rule]
    rules = dict.fromkeys(found.rule for found in advice if found.rule not in _MENDED_BY_REVIEW)
    runs = ([found for found in advice if found.rule == rule] for rule in rules)
    return [*upkeep[:1], *(found for run in runs for found in run[:_ADVICE_PER_RULE])]


def _is_advisory(root: str) -> bool:
    mode = os.environ.get("AGENT_MEMORY_SECRET_GUARD") or git.line(root, "config", "--get", "agent-memory.secretguard")
    return mode.strip().lower() == "advisory"


def _after(root: str) -> int:
    if not has_memory(root):
        return 0
    from memtend.hooks import post_commit

    commit = post_commit.latest(root)
    if any(path.startswith("agent-skills/") for path in commit.paths):
        from memtend.setup import skills

        _say(*(f"memtend: {task}" for task in skills.sync(root).todo))
    if post_commit.needs_log(root, commit, _window()) and (log := post_commit.open_log(root, commit)):
        _say(f"memtend: this work had no session log, so {log} was opened.")
        _say("  help: finish it with a summary on standard input, and commit it: memtend log - <<'EOF'")
    return 0


def _window() -> int:
    written = os.environ.get(_WINDOW, "").strip()
    if written.isdecimal() and len(written) <= 7:
        return int(written)
    if written:
        _say(f"memtend: {_WINDOW} is not a number of minutes, so {_WINDOW_MINUTES} is used.")
    return _WINDOW_MINUTES


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
