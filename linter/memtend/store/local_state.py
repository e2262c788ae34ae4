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
            if configs == _file_stamps(list(configs)) and os.path.exists(os.path.join(folder, ".gitignore")):
                return capture
    prepare(root)
    listing = git.attempt(root, "config", "--list", "--show-origin", "-z")
    if listing is None:
        return False  # it may have been turned off
    answer = _read_config(root, git.split(listing))
    save(root, _ANSWER_FILE, {"stamp": stamp, **answer})
    return bool(answer["capture"])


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


def shared_git_folder(root: str) -> str:
    """The same for every work tree of one repository."""
    own = _git_folder(root)
    return os.path.realpath(os.path.join(own, _read_pointer(os.path.join(own, "commondir"))))


def _read_config(root: str, fields: list[str]) -> dict[str, object]:
    """The answer to save: our two settings, and a stamp of each file that git read or was told to include."""
    capture = True
    activated = False
    paths = []
    for origin, entry in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        source = os.path.join(root, origin.removeprefix("file:"))
        if origin.startswith("file:"):
            paths.append(source)
        if key == _CAPTURE_SETTING:
            capture = not has_value or value.lower() in ("true", "yes", "on", "1")  # any other value means off
        elif key == TOOL_SETTING:
            activated = True
        elif key.startswith("include") and key.endswith(".path"):
            paths.append(os.path.join(os.path.dirname(source), os.path.expanduser(value)))
    return {"configs": _file_stamps(paths), "capture": capture, "activated": activated}


def _stamp(root: str) -> str:
    """Changes with git's environment, and with any file where git always looks, even one that is not there yet."""
    environment, home = os.environ, os.path.expanduser("~")
    own, shared = _git_folder(root), shared_git_folder(root)
    paths = [
        environment.get("GIT_INDEX_FILE") or os.path.join(own, "index"),
        os.path.join(own, "HEAD"),  # an include can depend on the branch
        os.path.join(own, "config.worktree"),
        os.path.join(shared, "config"),
        environment.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(environment.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
        environment.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
    ]
    variables = sorted((name, environment[name]) for name in environment if name.startswith(_GIT_VARIABLES))
    return " ".join([*_file_stamps(paths).values(), f"{crc32(ascii(variables).encode()):08x}"])


def _git_folder(root: str) -> str:
    if given := os.environ.get("GIT_DIR"):
        return os.path.join(root, given)
    while not os.path.lexists(entry := os.path.join(root, ".git")) and root != os.path.dirname(root):
        root = os.path.dirname(root)
    return entry if os.path.isdir(entry) else os.path.join(root, _read_pointer(entry).removeprefix("gitdir: "))


def _read_pointer(location: str) -> str:
    """The path in one of git's one-line files, such as `commondir`; "" if there is no such file."""
    return os.fsdecode(files.read_regular(location)).rstrip("\r\n") if os.path.isfile(location) else ""


def _file_stamps(paths: list[str]) -> dict[str, str]:
    found = {}
    for path in paths:
        try:
            status = os.stat(path)
            found[path] = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        except (OSError, ValueError):
            found[path] = "-"
    return found
