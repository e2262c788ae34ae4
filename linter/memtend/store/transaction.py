"""Changing several files so that a crash can leave a copy but never a loss.

The journal records a write under way, so that the next one can finish it or set it aside, and is never blocked.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.snapshot import blob_id
from memtend.store import files, local_state, lock, portability

STAGING = f"{local_state.FOLDER}/staging"
# Interrupted writes that could not be finished yet, each in a folder of its own.
UNFINISHED = f"{local_state.FOLDER}/unfinished"
_JOURNAL_FILE = "journal.json"


class Entry(NamedTuple):
    """One step. Its new content is staged under its number, and `digest` is "" for a deletion."""

    number: int
    path: str
    digest: str


class Journal(NamedTuple):
    """`path` is the journal's own, and `staging` the folder of its staged files."""

    root: str
    path: str = f"{local_state.FOLDER}/{_JOURNAL_FILE}"
    staging: str = STAGING

    def staged(self, name: int | str) -> str:
        return files.locate(self.root, f"{self.staging}/{name}")

    def publish(self, expected: Mapping[str, str], entries: Sequence[Entry]) -> None:
        content = {"expected": expected, "steps": [(entry.path, entry.digest) for entry in entries]}
        files.write_durably(self.staged(_JOURNAL_FILE), json.dumps(content).encode())
        files.rename(self.staged(_JOURNAL_FILE), files.locate(self.root, self.path))

    def apply(self, entry: Entry) -> None:
        target = files.locate(self.root, entry.path)
        if entry.digest:
            files.move(self.staged(entry.number), target)
        else:
            files.remove(target)

    def clear(self) -> None:
        files.remove(files.locate(self.root, self.path))
        shutil.rmtree(files.locate(self.root, self.staging), ignore_errors=True)

    def waiting(self) -> list[Entry] | None:
        """The steps still to do; None unless the files are just as the write left them."""
        stored = local_state.load(self.root, self.path.removeprefix(f"{local_state.FOLDER}/"))
        with suppress(KeyError, TypeError, ValueError, AttributeError, Refusal):
            entries = [Entry(number, *step) for number, step in enumerate(stored["steps"])]
            done = _steps_done(self.root, dict(stored["expected"]), entries)
            if done is not None and all(map(self._is_intact, entries[done:])):
                return entries[done:]
        return None

    def _is_intact(self, entry: Entry) -> bool:
        return not entry.digest or blob_id(files.read_regular(self.staged(entry.number))) == entry.digest


def digest(data: bytes | None) -> str:
    """Names a file's content; "" for a file that is absent."""
    return "" if data is None else blob_id(data)


def is_pending(root: str) -> bool:
    return any(os.path.lexists(os.path.join(root, path)) for path in (Journal(root).path, UNFINISHED))


def settle(root: str) -> str:
    """Finish what can be finished, under the write lock. Returns what to say about that, or ""."""
    journals = [*_unfinished_journals(root), Journal(root)]
    messages = [_settle(journal) for journal in journals]
    with suppress(OSError):
        os.rmdir(files.locate(root, UNFINISHED))
    return "; ".join(message for message in messages if message)


def _steps_done(root: str, state: dict[str, str], entries: Sequence[Entry]) -> int | None:
    """How many steps lead from `state` to what is on disk; None if no number of them does."""
    found = {entry.path: digest(files.read_optional(root, entry.path)) for entry in entries}
    done = 0 if state == found else None
    for entry in entries:
        state[entry.path] = entry.digest
        if state == found:
            done = entry.number + 1
    return done


def _unfinished_journals(root: str) -> Iterator[Journal]:
    location = files.locate(root, UNFINISHED)
    if not os.path.isdir(location):
        return
    for name in sorted(os.listdir(location)):
        if os.path.isfile(os.path.join(location, name, _JOURNAL_FILE)):
            yield Journal(root, f"{UNFINISHED}/{name}/{_JOURNAL_FILE}", f"{UNFINISHED}/{name}")


def _settle(journal: Journal) -> str:
    if not os.path.lexists(files.locate(journal.root, journal.path)):
        journal.clear()
        return ""
    if (waiting := journal.waiting()) is not None:
        return _finish(journal, waiting)
    folder = _set_aside(journal)
    files.rename(os.path.join(journal.root, folder, _JOURNAL_FILE), os.path.join(journal.root, folder, "dropped.json"))
    return (
        f"dropped an interrupted write, as its files have changed since; what it had not written is in {folder}/;"
        " memtend lint --fix removes copies"
    )


def _finish(journal: Journal, waiting: Sequence[Entry]) -> str:
    skipped = []
    for entry in waiting:
        try:
            journal.apply(entry)
        except OSError as error:
            if not _can_be_made_again(entry.path):  # later steps may remove the only other copy
                return (
                    f"an interrupted write waits in {_set_aside(journal)}/, as {entry.path} cannot be written"
                    f" ({error.strerror}); mend that, and the next write will finish it"
                )
            skipped.append(entry.path)
    journal.clear()
    if not skipped:
        return "finished a write that had been interrupted"
    places = ", ".join(dict.fromkeys("/".join(path.split("/")[:2]) for path in skipped))
    return f"finished an interrupted write, but skipped {places}; once that can be written, run that command again"


def _can_be_made_again(path: str) -> bool:
    """Whether `init` can write the file again, as it can a hook or a setting. 0.1.0 wrote journals for those too."""
    holds_content = path.startswith((f"{layout.MEMORY}/", f"{layout.SKILLS}/", f"{local_state.FOLDER}/"))
    return not holds_content or path in layout.PROTOCOL_DOCUMENTS


def _set_aside(journal: Journal) -> str:
    """Make way for later writes, and keep what was staged. Returns the folder that it is in."""
    if journal.staging != STAGING:
        return journal.staging
    folder = f"{UNFINISHED}/{os.urandom(4).hex()}"
    staging = files.locate(journal.root, STAGING)
    for location in (staging, files.locate(journal.root, UNFINISHED)):
        os.makedirs(location, exist_ok=True)
    files.rename(staging, files.locate(journal.root, folder))
    files.rename(files.locate(journal.root, journal.path), files.locate(journal.root, f"{folder}/{_JOURNAL_FILE}"))
    return folder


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
