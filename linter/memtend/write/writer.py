"""The one write path: lock, recover, load, plan, verify, commit."""

import time
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from datetime import UTC, datetime
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.core.text import Source
from memtend.harnesses import harness
from memtend.lint.rules.unseen import ignored_warnings
from memtend.store import ignored, transaction
from memtend.store.transaction import Step
from memtend.store.workspace import Workspace
from memtend.write import edits, open_log, session_log, verify
from memtend.write.draft import Draft

Plan = Callable[[Draft], object]


class Receipt(NamedTuple):
    """What a write did, or in a dry run would do. `redacted` holds kinds of secret, never values."""

    agent: str
    log: str | None
    changed: list[str]
    redacted: list[str]
    messages: list[str]
    warnings: list[str]
    dry_run: bool
    diff: str
    result: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        common = self._asdict()
        return {**common.pop("result"), **common}


class Writer(NamedTuple):
    """Who writes where. `now`, in seconds since the epoch, stands in for the clock."""

    root: str
    agent: str | None = None
    dry_run: bool = False
    now: float | None = None

    def write(self, plan: Plan, clean_of: Collection[str] = ()) -> Receipt:
        """`clean_of` names rules whose errors block this write even if they were there before."""
        current_sitting = open_log.look_up(self.root)
        lock = nullcontext("") if self.dry_run else transaction.locked(self.root)
        with lock as recovery, Workspace(self.root, now=self.now) as workspace:
            verify.require_readable(workspace.memory)
            now = time.time() if self.now is None else float(self.now)
            draft = Draft(workspace.memory, harness.agent_name(self.agent), datetime.fromtimestamp(now, UTC))
            sitting = current_sitting(draft.agent, now)
            draft.log = sitting.log
            draft.warnings += filter(None, [recovery])
            plan(draft)
            verify.verify(draft, clean_of)
            old = draft.originals
            log = session_log.own_log(draft)
            collect_ignored = ignored.start(self.root, [path for path in old if draft.changes[path] is not None])
            try:
                if draft.changes and not self.dry_run:
                    transaction.commit(self.root, _steps(draft), old)
                    if log:
                        open_log.remember(self.root, sitting._replace(log=log.name), now)
            finally:
                draft.warnings += ignored_warnings(collect_ignored())
        return Receipt(
            draft.agent,
            log.path if log and log.path in old else None,
            list(old),
            draft.redacted,
            draft.messages,
            draft.warnings,
            self.dry_run,
            diff(old, draft.changes) if self.dry_run else "",
            draft.result,
        )


def _steps(draft: Draft) -> list[Step]:
    """The log first, so that origins are real; then files that gain facts; last those that give facts up.

    A file that does both first gets a version that only gains, since whichever went first would lose facts.
    """
    ids = [
        {(fact.path, fact.id) for fact in verify.facts_in(each, draft.changes)} for each in (draft.before, draft.memory)
    ]
    leaving, arriving = ids[0] - ids[1], ids[1] - ids[0]
    moved = {fact_id for _, fact_id in leaving}
    sources = {path for path, _ in leaving}
    paths = sorted(draft.changes, key=lambda path: (path in sources, not layout.is_log(path), path))
    interim = []
    for path in sorted(sources & {path for path, fact_id in arriving if fact_id in moved}):
        blocks = [edits.portable(fact) for fact in draft.before.file(path).facts if (path, fact.id) in leaving]
        interim.append(Step(path, b"\n\n".join([draft.changes[path] or b"", *map(str.encode, blocks)])))
    steps = [Step(path, draft.changes[path]) for path in paths]
    gains = len(paths) - len(sources)
    return [*steps[:gains], *interim, *steps[gains:]]


def diff(old: Mapping[str, bytes | None], new: Mapping[str, bytes | None]) -> str:
    """A unified diff in which no secret's value shows, on either side."""
    from difflib import unified_diff

    lines: list[str] = []
    for path, data in old.items():
        names = ("/dev/null" if data is None else f"a/{path}", "/dev/null" if new[path] is None else f"b/{path}")
        lines += unified_diff(_masked_lines(data), _masked_lines(new[path]), *names, lineterm="", n=2)
    return "\n".join(lines)


def _masked_lines(data: bytes | None) -> list[str]:
    from memtend.secrets.scanner import scan

    text = Source.decode(data or b"").text
    parts, done = [], 0
    for secret in scan(text):
        parts += [text[done : secret.start], f"({secret.kind}, not shown)"]
        done = secret.end
    return "".join([*parts, text[done:]]).splitlines()
