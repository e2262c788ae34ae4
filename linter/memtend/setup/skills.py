"""Syncing and adopting skills, and the report that every change to the wiring gives."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from memtend.setup import adapters
from memtend.setup.changes import Changes
from memtend.store import git, transaction


class Report(NamedTuple):
    """`actions` maps each changed path to created, updated or removed. `todo` is for a person."""

    actions: dict[str, str]
    notes: list[str]
    todo: list[str]
    dry_run: bool
    diff: str
    skipped: Sequence[str] = ()

    @property
    def changed(self) -> list[str]:
        return list(self.actions)

    def as_json(self) -> dict[str, Any]:
        return {"changed": self.changed, **self._asdict()}


def report(changes: Changes, dry_run: bool) -> Report:
    actions = {
        path: "removed" if changes.after[path] is None else "created" if changes.before[path] is None else "updated"
        for path in changes.paths
    }
    shown = ""
    if dry_run:
        from memtend.write.writer import diff

        shown = diff({path: changes.before[path] for path in actions}, changes.after)
    return Report(actions, changes.notes, changes.todo, dry_run, shown, sorted(changes.skipped))


def sync(root: str, dry_run: bool = False) -> Report:
    return _write(root, dry_run, adapters.sync)


def adopt(root: str, path: str, dry_run: bool = False, keep: bool = False) -> Report:
    """`path` is relative to the root. With `keep`, the vendor's own files stay as they are."""
    from memtend.setup import adoption

    def plan(changes: Changes) -> None:
        name = adoption.adopt(changes, path, keep)
        notes = [f"Adopted {path} as agent-skills/{name}.", *changes.notes]
        replaced = [each for each, data in changes.after.items() if data is None]
        adapters.sync(changes)
        changes.notes[:] = notes
        if replaced and git.attempt(root, "ls-files", "--", *replaced):
            changes.todo.append(f"git tracks what is now an adapter; stop that with: git rm -r --cached {path}")

    return _write(root, dry_run, plan)


def _write(root: str, dry_run: bool, plan: Callable[[Changes], None]) -> Report:
    with nullcontext("") if dry_run else transaction.locked(root) as recovery:
        plan(changes := Changes(root))
        if not dry_run:
            changes.commit()
            changes.say_skipped("memtend skills sync")
    changes.notes += filter(None, [recovery])
    return report(changes, dry_run)
