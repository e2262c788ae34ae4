"""The one write path: lock, recover, load, plan, hold for approval, verify, store.

No other module takes the write lock or commits a transaction. There is an entry point for each kind of target:

- memory: `Writer.write`, or `Writer.write_merge` while a merge is stopped;
- other files of the work tree, such as skills and hooks: `commit_files` and `commit_file`, inside `Writer.locked`;
- the user's own preferences: `Writer.write_personal`.
"""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from difflib import unified_diff
from functools import partial
from typing import Any, NamedTuple

from memtend.checks.rules import Rule
from memtend.checks.trial import trial
from memtend.core import layout, placement
from memtend.core.errors import UnknownFact
from memtend.core.facts import FactFile
from memtend.core.memory import Memory
from memtend.core.text import Source
from memtend.harnesses import harness
from memtend.lint.rules.unseen import ignored_warnings
from memtend.secrets.scanner import redact, scan
from memtend.store import branches, files, ignored, lock, personal, transaction
from memtend.store.transaction import Step
from memtend.store.workspace import Workspace
from memtend.write import gate, inherited, session_log, verify
from memtend.write.draft import Draft
from memtend.write.session_log import LastLog

__all__ = ["Plan", "Receipt", "Step", "Writer", "commit_file", "commit_files", "diff", "require_unchanged"]

# A planner edits a draft, and writes nothing itself.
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
    """Who writes where. `now`, in seconds since the epoch, stands in for the clock.

    `is_agent` marks the writer as an agent even if the environment shows none, as a client of the MCP server is.
    `opens` may leave out old logs for a write that counts no uses.
    """

    root: str
    agent: str | None = None
    dry_run: bool = False
    now: float | None = None
    is_agent: bool = False
    opens: type[Workspace] = Workspace

    def write(self, plan: Plan, clean_of: Collection[str] = (), in_place: bool = False) -> Receipt:
        """Change memory. `clean_of` names rules whose errors block this write even if they were there before.

        `in_place` is for mending the stored files: the planner sees no fragment applied, and none is written.
        """
        last_log = LastLog(self.root)
        with self.locked() as recovery, self.opens(self.root, now=self.now) as workspace:
            verify.require_readable(workspace.memory)
            memory = workspace.memory.stored if in_place else workspace.memory
            draft = self._new_draft(workspace, memory, last_log, recovery)
            try:
                plan(draft)
            except UnknownFact as error:
                raise inherited.explained(self.root, error) from None
            inherited.check_overrides(draft)
            gate.hold_for_approval(draft)
            verify.verify(draft, clean_of)
            if draft.folds:
                draft.restate(memory.laid.changes | draft.changes)
            elif draft.changes and _needs_fragment(draft):
                _fit_to_branch(draft, workspace, in_place)
            # Git looks for ignore rules while the files are written.
            written = [path for path in sorted(draft.changes) if draft.changes[path] is not None]
            wait_for_ignored = ignored.start(self.root, written)
            try:
                if draft.changes and not self.dry_run:
                    transaction.commit(self.root, _lossless_steps(draft), draft.originals)
                    last_log.save(draft)
            finally:
                draft.warnings += ignored_warnings(wait_for_ignored())
            receipt = self._receipt(draft)
        return _with_trials(self.root, draft.rules, receipt)  # they can take seconds, so the lock is let go first

    def write_merge(self, plan: Callable[[Draft, Workspace], object]) -> Receipt:
        """Change a half-merged memory. It is no standard to prove a write against, so the merge's sides are."""
        last_log = LastLog(self.root)
        with self.locked() as recovery, Workspace(self.root, now=self.now) as workspace:
            draft = self._new_draft(workspace, workspace.memory.stored, last_log, recovery)
            plan(draft, workspace)
            verify.verify_merge(draft)
            if draft.changes and not self.dry_run:
                transaction.commit(self.root, _merge_steps(draft), draft.originals)
            # These quote the two branches, whose text has not been through `admit`.
            draft.messages = [redact(line)[0] for line in draft.messages]
            draft.warnings = [redact(line)[0] for line in draft.warnings]
            return self._receipt(draft)

    def write_personal(self, plan: Callable[[FactFile], bytes]) -> Receipt:
        """Change the user's preferences. `plan` takes that file and returns its new content. No root is needed."""
        location = personal.location()
        shown = ""
        if self.dry_run:
            file = personal.read()
            shown = diff({location: file.source.splice([]) or None}, {location: plan(file)})
        else:
            os.makedirs(os.path.dirname(location), exist_ok=True)
            with lock.locked(f"{location}.lock", transaction.LOCK_SECONDS):
                files.replace(os.path.realpath(location), plan(personal.read()))
        return Receipt(
            agent=harness.agent_name(self.agent),
            log=None,
            changed=[location],
            redacted=[],
            messages=[],
            warnings=[],
            dry_run=self.dry_run,
            diff=shown,
            result={},
        )

    @contextmanager
    def locked(self) -> Iterator[str]:
        """Hold the write lock, unless this is a dry run. Yields what to say about an interrupted write, or ""."""
        if self.dry_run:
            yield ""
        else:
            with transaction.locked(self.root) as recovery:
                yield recovery

    def recover(self) -> str:
        """Finish an interrupted write, for a caller that plans before it locks. Returns what to say, or ""."""
        if self.dry_run or not transaction.is_pending(self.root):
            return ""
        with self.locked() as recovery:
            return recovery

    def _new_draft(self, workspace: Workspace, memory: Memory, last_log: LastLog, recovery: str) -> Draft:
        now = time.time() if self.now is None else self.now
        draft = Draft(memory, harness.agent_name(self.agent), datetime.fromtimestamp(now, UTC))
        draft.root = self.root
        log = last_log.load(draft)
        # A branch leaves alone a log that may have landed: after a squash, the two versions would conflict.
        if log and memory.is_off_default and branches.is_shared(self.root, workspace.position, layout.log_path(log)):
            log = ""
        draft.log = draft.last_log = log
        draft.is_by_agent = self.is_agent or bool(harness.running_agent())
        if recovery:
            draft.warnings.append(recovery)
        return draft

    def _receipt(self, draft: Draft) -> Receipt:
        log = session_log.own_log(draft)
        return Receipt(
            agent=draft.agent,
            log=log.path if log and log.path in draft.changes else None,
            changed=sorted(draft.changes),
            redacted=draft.redacted,
            messages=draft.messages,
            warnings=draft.warnings,
            dry_run=self.dry_run,
            diff=diff(draft.originals, draft.changes) if self.dry_run else "",
            result=draft.result,
        )


def require_unchanged(root: str, originals: Mapping[str, bytes | None]) -> None:
    """Refuse if a file no longer holds what a plan read from it."""
    transaction.require_unchanged(root, originals)


def commit_files(root: str, steps: Sequence[Step], originals: Mapping[str, bytes | None]) -> None:
    """Write files outside memory, all or none, inside `Writer.locked`. `originals` is what each held when read."""
    transaction.commit(root, steps, originals)


def commit_file(root: str, step: Step) -> None:
    """Write one file outside memory that depends on no other, inside `Writer.locked`. Raises `OSError`."""
    transaction.write_alone(root, step)


def diff(old: Mapping[str, bytes | None], new: Mapping[str, bytes | None]) -> str:
    """A unified diff in which no secret's value shows, on either side."""
    lines: list[str] = []
    for path, data in old.items():
        old_name = "/dev/null" if data is None else f"a/{path}"
        new_name = "/dev/null" if new[path] is None else f"b/{path}"
        lines += unified_diff(_masked_lines(data), _masked_lines(new[path]), old_name, new_name, lineterm="", n=2)
    return "\n".join(lines)


def _needs_fragment(draft: Draft) -> bool:
    """On the default branch too, if the write touches a file that waiting fragments change."""
    return draft.before.is_off_default or not draft.before.laid.files.keys().isdisjoint(draft.changes)


def _fit_to_branch(draft: Draft, workspace: Workspace, in_place: bool) -> None:
    from memtend.write import branching  # a write on the default branch seldom needs the code for fragments

    may_have_landed = partial(_may_have_landed, workspace)
    if in_place:
        branching.warn_of_shared(draft, filter(layout.holds_facts, draft.changes), may_have_landed)
    else:
        draft.restate(branching.as_fragment(draft, may_have_landed))


def _may_have_landed(workspace: Workspace, path: str) -> bool:
    """Also where the clone has no other branch to look in."""
    where = workspace.position
    return not where.shared_refs or branches.is_shared(workspace.root, where, path)


def _with_trials(root: str, rules: Sequence[Rule], receipt: Receipt) -> Receipt:
    """Say how often the project would have tripped each rule that was written or proposed."""
    for rule in rules:
        tried = trial(root, rule)
        receipt.messages.extend(tried.lines())
        receipt.result.setdefault("trials", {})[rule.id] = tried.as_json()
    return receipt


def _masked_lines(data: bytes | None) -> list[str]:
    text = Source.decode(data or b"").text
    parts, done = [], 0
    for secret in scan(text):
        parts += [text[done : secret.start], f"({secret.kind}, not shown)"]
        done = secret.end
    return "".join([*parts, text[done:]]).splitlines()


def _lossless_steps(draft: Draft) -> list[Step]:
    """An order in which a crash loses no fact: the log, then files that gain facts, then those that give facts up.

    Fragments give up theirs last of all, once they are listed as folded.
    """
    before = {(fact.path, fact.id) for fact in verify.facts_in(draft.before, draft.changes)}
    after = {(fact.path, fact.id) for fact in verify.facts_in(draft.memory, draft.changes)}
    leaving = before - after
    givers = {path for path, _ in leaving}
    last = {path for path in draft.changes if path.startswith(layout.FRAGMENTS)}
    others = sorted(draft.changes.keys() - givers - last, key=lambda path: (not layout.is_log(path), path))
    return [
        *(Step(path, draft.changes[path]) for path in others),
        *_interim_steps(draft, leaving, arriving=after - before),
        *(Step(path, draft.changes[path]) for path in sorted(givers)),
        *(Step(path, draft.changes[path]) for path in sorted(last, key=lambda path: (path != layout.FOLDED, path))),
    ]


def _interim_steps(draft: Draft, leaving: set[tuple[str, str]], arriving: set[tuple[str, str]]) -> list[Step]:
    """A file that both gains and gives up facts first gets a version that only gains. The sets hold (path, id)."""
    moved = {fact_id for _, fact_id in leaving}
    givers = {path for path, _ in leaving}
    receivers = {path for path, fact_id in arriving if fact_id in moved}
    steps = []
    for path in sorted(givers & receivers):
        blocks = [
            placement.portable(fact).encode() for fact in draft.before.file(path).facts if (path, fact.id) in leaving
        ]
        steps.append(Step(path, b"\n\n".join([draft.changes[path] or b"", *blocks])))
    return steps


def _merge_steps(draft: Draft) -> list[Step]:
    """The archive and deletions go last. Git keeps both sides of each file, so a crash loses nothing either way."""
    paths = sorted(draft.changes, key=lambda path: (draft.changes[path] is None, path.startswith(layout.ARCHIVE), path))
    return [Step(path, draft.changes[path]) for path in paths]
