"""`.memtend/`: the lock, journal, backups and other state of one work tree. The folder ignores itself.

A hook must know that git does not track it, and whether capture is on. Asking git is slow, so the answer is saved with
a stamp of every file that it depends on: the index and each config file. A repository cannot forge the stamp, because
it cannot know the inode and change time that the index of a clone will have.
"""

import json
import os
from contextlib import suppress
from typing import Any
from zlib import crc32

from memtend.core import layout
from memtend.core.errors import Refusal, Unreadable
from memtend.store import files, git, git_config, watch
from memtend.store.git_config import shared_git_folder as shared_git_folder

FOLDER = layout.LOCAL_STATE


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


_ANSWER_FILE = "clearance.json"
_CAPTURE_SETTING = "memtend.capture"
# `memtend init` sets it in each clone, where no one else's commit can. .githooks/memtend.sh reads it.
TOOL_SETTING = "memtend.path"
_GIT_VARIABLES = ("GIT_CONFIG", "GIT_DIR", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_WORK_TREE")


def captures(root: str) -> bool:
    """Prepare the folder, and say whether capture is on. Refuses a folder that is tracked, or is a link."""
    folder = files.locate(root, FOLDER)
    stamp = _stamp(root)
    match load(root, _ANSWER_FILE):
        case {"stamp": known, "configs": dict(configs), "capture": bool(capture)} if known == stamp:
            if configs == watch.stamps(list(configs)) and os.path.exists(os.path.join(folder, ".gitignore")):
                return capture
    prepare(root)
    config = git_config.read(root)
    if config is None:
        return False  # it may have been turned off
    capture, activated = config.is_on(_CAPTURE_SETTING), bool(config.values(TOOL_SETTING))
    answer = {"stamp": stamp, "configs": watch.stamps(config.files), "capture": capture, "activated": activated}
    save(root, _ANSWER_FILE, answer)
    return capture


def awaits_init(root: str) -> bool:
    """Whether the repository has memtend's git hooks and this clone has not activated them. Call `captures` first."""
    is_enabled = os.path.exists(os.path.join(root, ".githooks", "memtend.sh"))
    return is_enabled and load(root, _ANSWER_FILE).get("activated") is False


def is_local(root: str) -> bool:
    """Whether the folder is there and its content may be believed. Writes nothing."""
    folder = os.path.join(root, FOLDER)
    if os.path.islink(folder) or not os.path.isdir(folder):
        return False
    known = load(root, _ANSWER_FILE).get("stamp") == _stamp(root)
    return known or not is_tracked(root)


def _stamp(root: str) -> str:
    """Changes with git's environment, its index, and any file where it always looks for settings."""
    environment = os.environ
    index = environment.get("GIT_INDEX_FILE") or os.path.join(git_config.git_folder(root), "index")
    variables = sorted((name, environment[name]) for name in environment if name.startswith(_GIT_VARIABLES))
    stamps = watch.stamps([index, *git_config.usual_files(root)])
    return " ".join([*stamps.values(), f"{crc32(ascii(variables).encode()):08x}"])
