"""Changing several files so that a crash can leave a copy but never a loss."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NamedTuple

from memtend.errors import Refusal
from memtend.model.snapshot import blob_id
from memtend.store import files, local

_JOURNAL = "journal.json"
_STAGING = "staging"
_LOCK_SECONDS = 60


class Step(NamedTuple):
    """New content for a path, or None to delete it. Steps are applied in order, and a path may have several."""

    path: str
    data: bytes | None
    executable: bool = False


@contextmanager
def lock(location: str) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        with FileLock(location, timeout=_LOCK_SECONDS):
            yield
    except Timeout:
        raise Refusal(
            f"another memtend has been writing for {_LOCK_SECONDS} seconds", "wait for it, or stop it"
        ) from None


@contextmanager
def locked(root: str) -> Iterator[str]:
    """Hold the write lock, with any interrupted write settled. Yields what to say about that, or ""."""
    local.prepare(root, meanwhile=lambda: import_module("filelock"))
    with lock(files.locate(root, f"{local.FOLDER}/lock")):
        yield _recover(root)


def commit(root: str, steps: Sequence[Step], originals: Mapping[str, bytes | None]) -> None:
    """Apply the steps under `locked`. `originals` is what each path held when it was read; None if absent."""
    expected = {path: _digest(data) for path, data in originals.items()}
    staging = files.locate(root, f"{local.FOLDER}/{_STAGING}")
    journal = [(step.path, _digest(step.data)) for step in steps]
    try:
        os.makedirs(staging)
        for number, step in enumerate(steps):
            if step.data is not None:
                _stage(os.path.join(staging, str(number)), step, files.locate(root, step.path))
        for path, digest in expected.items():
            if _on_disk(root, path) != digest:
                raise Refusal(f"{path} changed while this write was being planned", "run the command again")
        _write_durably(os.path.join(staging, _JOURNAL), json.dumps({"expected": expected, "steps": journal}).encode())
        os.replace(os.path.join(staging, _JOURNAL), files.locate(root, f"{local.FOLDER}/{_JOURNAL}"))
    except OSError as error:
        shutil.rmtree(staging, ignore_errors=True)
        raise Refusal(f"could not write: {error.strerror}; nothing was changed", "mend that and run it again") from None
    try:
        _apply(root, journal, 0)
    except OSError as error:
        message = f"the write was interrupted: {error.strerror}; nothing is lost"
        raise Refusal(message, "mend that; the next command that writes will finish this one") from None


def _stage(temporary: str, step: Step, target: str) -> None:
    _write_durably(temporary, step.data or b"")
    if os.path.exists(target):
        shutil.copymode(target, temporary)
    if step.executable:
        mode = os.stat(temporary).st_mode
        os.chmod(temporary, mode | (mode & 0o444) >> 2)


def _write_durably(location: str, data: bytes) -> None:
    with open(location, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _on_disk(root: str, path: str) -> str:
    return _digest(files.read_optional(root, path))


def _digest(data: bytes | None) -> str:
    return "" if data is None else blob_id(data)


def _apply(root: str, journal: Sequence[Sequence[str]], done: int) -> None:
    for number, (path, digest) in enumerate(journal[done:], done):
        target = files.locate(root, path)
        if digest:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(_staged(root, number), target)
        else:
            with suppress(FileNotFoundError):
                os.unlink(target)
    _clear(root)


def _staged(root: str, number: int) -> str:
    return files.locate(root, f"{local.FOLDER}/{_STAGING}/{number}")


def _clear(root: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(files.locate(root, f"{local.FOLDER}/{_JOURNAL}"))
    shutil.rmtree(files.locate(root, f"{local.FOLDER}/{_STAGING}"), ignore_errors=True)


def _recover(root: str) -> str:
    """Finish a journal only if the files are just as the crash left them: someone may have edited them since."""
    stored = local.load(root, _JOURNAL)
    done = None
    with suppress(KeyError, TypeError, ValueError, AttributeError, Refusal):
        done = _steps_done(root, dict(stored["expected"]), stored["steps"])
    if done is not None:
        _apply(root, stored["steps"], done)
        return "finished a write that had been interrupted"
    _clear(root)
    return (
        "dropped an interrupted write, as its files have changed since; memtend lint --fix removes copies"
        if stored
        else ""
    )


def _steps_done(root: str, state: dict[str, str], journal: Sequence[Sequence[str]]) -> int | None:
    found = {path: _on_disk(root, path) for path, _ in journal}
    done = 0 if state == found else None
    for number, (path, digest) in enumerate(journal, 1):
        state[path] = digest
        if state == found:
            done = number
    waiting = enumerate(journal[done:], done or 0)
    intact = all(
        not digest or blob_id(files.read_regular(_staged(root, number))) == digest for number, (_, digest) in waiting
    )
    return done if intact else None
