"""`memtend hook pre-commit` and `memtend hook post-commit`, as git runs them."""

import os
import sys

from memtend.errors import UsageError
from memtend.store import git
from memtend.store.root import find_project, has_memory
from memtend.text import count, printable

_WINDOW = "AGENT_MEMORY_SESSION_WINDOW_MINUTES"
_WINDOW_MINUTES = 30
# Advice comes with every commit until it is followed, so it must stay short.
_ADVICE_PER_RULE = 3
_MENDED_BY_REVIEW = ("overdue", "stale-metadata", "continuity-bloat")


def run(arguments: list[str]) -> int:
    event, *rest = arguments
    root = find_project(_given_root(rest))
    return _before(root) if event == "pre-commit" else _after(root)


def _given_root(arguments: list[str]) -> str | None:
    match arguments:
        case []:
            return None
        case ["--root", path]:
            return path
        case [option] if option.startswith("--root="):
            return option.removeprefix("--root=")
    raise UsageError(f'unexpected argument "{arguments[0]}"', "the commit hooks take only --root PATH")


def _before(root: str) -> int:
    from memtend.workspace.committing import guard

    verdict = guard(root)
    if not any(verdict):
        return 0
    from memtend.lint.outcome import Outcome, describe

    shown, hidden = [], 0
    for rule in dict.fromkeys(found.rule for found in verdict.advice):
        found = [each for each in verdict.advice if each.rule == rule]
        limit = 1 if rule in _MENDED_BY_REVIEW else _ADVICE_PER_RULE
        shown += found[:limit]
        hidden += len(found[limit:])
    _say(*describe(shown), *([f"memtend lint --staged lists {hidden} more."] if hidden else []))
    _say(*describe([*verdict.errors, *verdict.secrets]), *Outcome(verdict.secrets, notices=verdict.notices).all_notices)

    reasons = []
    if verdict.secrets and _is_advisory(root):
        _say("memtend: the secret guard is set to advisory, so it does not block.")
    elif verdict.secrets:
        reasons.append(count(len(verdict.secrets), "possible secret"))
    if verdict.errors:
        reasons.append(count(len(verdict.errors), "error"))
    if verdict.advice and os.environ.get("AGENT_MEMORY_STRICT") == "1":
        reasons.append(f"{count(len(verdict.advice), 'warning')} under AGENT_MEMORY_STRICT=1")
    if reasons:
        _say(f"memtend: commit blocked by {' and '.join(reasons)}. Mend the files, and git add them again.")
    elif verdict.advice:
        _say("memtend: this is advice; the commit goes ahead.")
    return int(bool(reasons))


def _is_advisory(root: str) -> bool:
    mode = os.environ.get("AGENT_MEMORY_SECRET_GUARD") or git.line(root, "config", "--get", "agent-memory.secretguard")
    return mode.strip().lower() == "advisory"


def _after(root: str) -> int:
    if not has_memory(root):
        return 0
    from memtend.workspace import after_commit

    commit = after_commit.latest(root)
    if any(path.startswith("agent-skills/") for path in commit.paths):
        from memtend.workspace import skills

        _say(*(f"memtend: {task}" for task in skills.sync(root).todo))
    if after_commit.needs_log(root, commit, _window()) and (log := after_commit.open_log(root, commit)):
        _say(f"memtend: this work had no session log, so {log} was opened.")
        _say('  help: finish it with: memtend log "SUMMARY", and commit it')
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
