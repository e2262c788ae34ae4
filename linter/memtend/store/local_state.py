"""`.memtend/`: one work tree's lock, journal, backups and other state. The folder ignores itself."""

import json
import os
from contextlib import suppress
from typing import Any

from memtend.core.errors import Refusal, Unreadable
from memtend.store import files, git

FOLDER = ".memtend"


def is_tracked(root: str) -> bool:
    """A tracked journal or lock would let whoever wrote the repository steer our writes."""
    return bool(_tracked_spelling(root))


def prepare(root: str) -> str:
    """Make the folder ready for use, and return where it is."""
    folder = files.locate(root, FOLDER)
    if name := _tracked_spelling(root):
        raise Refusal(f"git tracks files in {name}/, which must stay local", f"remove them with: git rm -r {name}")
    os.makedirs(folder, exist_ok=True)
    if not os.path.lexists(ignore := os.path.join(folder, ".gitignore")):
        files.replace(ignore, b"*\n")
    return folder


def load(root: str, name: str) -> dict[str, Any]:
    """A state file; empty when it is missing or damaged."""
    with suppress(Unreadable, ValueError, RecursionError):
        stored = json.loads(files.read_regular(files.locate(root, f"{FOLDER}/{name}")))
        if isinstance(stored, dict):
            return stored
    return {}


def save(root: str, name: str, state: dict[str, Any]) -> None:
    """The folder must have been prepared."""
    files.replace(files.locate(root, f"{FOLDER}/{name}"), json.dumps(state).encode())


def _tracked_spelling(root: str) -> str:
    """The folder's name in git's index, or "". On macOS and Windows, `.MEMTEND` is the same folder."""
    tracked = git.split(git.attempt(root, "--no-literal-pathspecs", "ls-files", "-z", "--", f":(icase){FOLDER}"))
    return tracked[0].partition("/")[0] if tracked else ""
