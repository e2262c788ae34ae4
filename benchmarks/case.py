"""One row of the speed benchmark, and the steps that rows share."""

import itertools
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import memories

from memtend.store.cache_folder import base_folder

QUERY = "kafka consumer retry after a rebalance"
LOG = "# Session (2030-01-01T00:00:00.000Z)\n\n**Agent:** Codex\n\nRun {}.\n\n## Memory References\n\n(none)\n"
numbers = itertools.count()


class Case(NamedTuple):
    """`{n}` in the command or its input is a fresh number. `prepare` runs, untimed, before each run."""

    name: str
    limit: float | None
    repo: Path
    command: str
    stdin: str = ""
    prepare: Callable[[Path], object] = lambda repo: None
    codes: tuple[int, ...] = (0,)
    most_runs: int = 1000
    megabytes: int | None = None


def event(name: str, **fields: object) -> str:
    return json.dumps({"session_id": "session-{n}", "cwd": ".", "hook_event_name": name, **fields})


def stage(path: str) -> Callable[[Path], None]:
    def prepare(repo: Path) -> None:
        memories.git(repo, "reset", "-q")
        (repo / path).write_text(LOG.format(next(numbers)))
        memories.git(repo, "add", path)

    return prepare


def forget(repo: Path) -> None:
    """Empty the scratch home's whole cache, since clones share it."""
    shutil.rmtree(base_folder(), ignore_errors=True)


def restore(repo: Path) -> None:
    memories.git(repo, "checkout", "-q", ".")
    memories.git(repo, "clean", "-qfdx")
