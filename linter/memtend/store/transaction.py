"""Changing several files so that a crash can leave a copy but never a loss."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from memtend.core.errors import Refusal
from memtend.store import files, local_state, lock, portability
from memtend.store.journal import Entry, Journal, digest, settle

LOCK_SECONDS = 60
_AGAIN = "mend that and run it again"
_UNDOING = -1  # the number under which old content is staged


class Step(NamedTuple):
    """New content for a path, or None to delete it. Steps are applied in order, and a path may have several."""

    path: str
    data: bytes | None
    executable: bool = False


@contextmanager
def locked(root: str) -> Iterator[str]:
    """Hold the write lock, with any interrupted write settled. Yields what to say about that, or ""."""
    local_state.prepare(root)
    with lock.locked(files.locate(root, f"{local_state.FOLDER}/lock"), LOCK_SECONDS):
        yield settle(root)


def commit(root: str, steps: Sequence[Step], originals: Mapping[str, bytes | None]) -> None:
    """Apply all the steps or none, under `locked`. `originals` is what each path held when read; None if absent."""
    journal = Journal(root)
    entries = [Entry(number, step.path, digest(step.data)) for number, step in enumerate(steps)]
    try:
        _check_targets(root, steps, originals)
        for number, step in enumerate(steps):
            _stage(journal, number, step)
        require_unchanged(root, originals)
        journal.publish({path: digest(data) for path, data in originals.items()}, entries)
    except OSError as error:
        raise Refusal(f"could not write: {error.strerror}; nothing was changed", _AGAIN) from None
    else:
        _apply(journal, entries, steps, originals)
    finally:
        if not os.path.lexists(os.path.join(root, journal.path)):
            journal.clear()


def write_alone(root: str, step: Step) -> None:
    """Apply a step that depends on no other, under `locked`. It needs no journal. Raises `OSError`."""
    journal = Journal(root)
    try:
        _stage(journal, 0, step)
        journal.apply(Entry(0, step.path, digest(step.data)))
    finally:
        journal.clear()


def require_unchanged(root: str, originals: Mapping[str, bytes | None]) -> None:
    for path, data in originals.items():
        if files.read_optional(root, path) != data:
            raise Refusal(f"{path} changed while this write was being planned", "run the command again")


def _check_targets(root: str, steps: Sequence[Step], originals: Mapping[str, bytes | None]) -> None:
    new_paths = portability.NewPaths(root)
    for step in steps:
        portability.locate(root, step.path)
        if step.data is not None and originals.get(step.path) is None:
            new_paths.claim(step.path)


def _stage(journal: Journal, number: int, step: Step) -> None:
    temporary, target = journal.staged(number), files.locate(journal.root, step.path)
    os.makedirs(os.path.dirname(temporary), exist_ok=True)
    if step.data is not None:
        files.write_durably(temporary, step.data)
        mode = os.stat(target if os.path.exists(target) else temporary).st_mode
        if step.executable:
            mode |= (mode & 0o444) >> 2  # whoever may read it may run it
        files.set_mode(temporary, mode)


def _apply(
    journal: Journal, entries: Sequence[Entry], steps: Sequence[Step], originals: Mapping[str, bytes | None]
) -> None:
    for entry in entries:
        try:
            journal.apply(entry)
        except OSError as error:
            cause = f"could not write {entry.path}: {error.strerror}"
            if _undo(journal, steps[: entry.number], originals):
                raise Refusal(f"{cause}; nothing was changed", _AGAIN) from None
            cure = "mend that; the next command that writes will finish this one"
            raise Refusal(f"{cause}; nothing is lost", cure) from None
    with suppress(OSError):  # the write is whole, and the next one clears up
        journal.clear()


def _undo(journal: Journal, applied: Sequence[Step], originals: Mapping[str, bytes | None]) -> bool:
    """Go back through the same states, each of which holds every fact. If that fails, the journal still holds."""
    held = dict(originals)
    reversals = []
    for step in applied:
        reversals.append(Step(step.path, held.get(step.path)))
        held[step.path] = step.data
    try:
        for number, reversal in reversed(list(enumerate(reversals))):
            _stage(journal, number, applied[number])  # so that the journal can still be finished
            _stage(journal, _UNDOING, reversal)
            journal.apply(Entry(_UNDOING, reversal.path, digest(reversal.data)))
        journal.clear()
    except OSError:
        return False
    return True
