"""Syncing and adopting skills, and the report that every change to the wiring gives."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.setup import adapters
from memtend.setup.changes import Changes
from memtend.store import git
from memtend.write.writer import Writer, diff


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
    actions = {path: _action(changes, path) for path in changes.paths}
    shown = diff({path: changes.before[path] for path in actions}, changes.after) if dry_run else ""
    return Report(actions, changes.notes, changes.todo, dry_run, shown, sorted(changes.skipped))


def sync(root: str, dry_run: bool = False) -> Report:
    return write(Writer(root, dry_run=dry_run), adapters.sync)


def adopt(root: str, path: str, dry_run: bool = False, keep: bool = False) -> Report:
    """`path` is relative to the root. With `keep`, the vendor's own files stay as they are."""
    return write(Writer(root, dry_run=dry_run), lambda changes: _plan_adoption(changes, path, keep))


def write(writer: Writer, plan: Callable[[Changes], None]) -> Report:
    """Plan changes to skills and their adapters, and write them, all under the write lock."""
    with writer.locked() as recovery:
        changes = Changes(writer.root)
        plan(changes)
        if not writer.dry_run:
            changes.commit()
            changes.say_skipped("memtend skills sync")
    if recovery:
        changes.notes.append(recovery)
    return report(changes, writer.dry_run)


def _plan_adoption(changes: Changes, path: str, keep: bool) -> None:
    from memtend.setup import adoption  # it loads yaml, which the post-commit hook's sync does without

    name = adoption.adopt(changes, path, keep)
    notes = [f"Adopted {path} as {layout.SKILLS}/{name}.", *changes.notes]
    replaced = [each for each, data in changes.after.items() if data is None]
    adapters.sync(changes)
    changes.notes[:] = notes  # without those of the sync
    if replaced and git.attempt(changes.root, "ls-files", "--", *replaced):
        changes.todo.append(f"git tracks what is now an adapter; stop that with: git rm -r --cached {path}")


def _action(changes: Changes, path: str) -> str:
    if changes.after[path] is None:
        return "removed"
    return "created" if changes.before[path] is None else "updated"
