"""May a hook use `.memtend/`, and may it capture? Only git knows, and asking costs more than all else a hook does.

So the answer is kept, beside the identity of every file that it depends on: the index and each config file.
A repository cannot forge it, because it cannot know the inode and change time that a clone's index will have.
"""

import os
from zlib import crc32

from memtend.store import files, git, local_state

_FILE = "clearance.json"
_SETTING = "memtend.capture"
# `memtend init` sets it in each clone, where no one else's commit can. .githooks/memtend.sh reads it.
TOOL_SETTING = "memtend.path"
_VARIABLES = ("GIT_CONFIG", "GIT_DIR", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_WORK_TREE")


def captures(root: str) -> bool:
    """Prepare the folder, and say whether capture is on. Refuses a folder that is tracked, or is a link."""
    folder = files.locate(root, local_state.FOLDER)
    stamp = _stamp(root)
    match local_state.load(root, _FILE):
        case {"stamp": known, "configs": dict(configs), "capture": bool(capture)} if known == stamp:
            if configs == _identities(list(configs)) and os.path.exists(os.path.join(folder, ".gitignore")):
                return capture
    local_state.prepare(root)
    listing = git.attempt(root, "config", "--list", "--show-origin", "-z")
    if listing is None:
        return False  # it may have been turned off
    capture, paths = _read(root, fields := git.split(listing))
    activated = any(entry.partition("\n")[0] == TOOL_SETTING for entry in fields[1::2])
    local_state.save(
        root, _FILE, {"stamp": stamp, "configs": _identities(paths), "capture": capture, "activated": activated}
    )
    return capture


def awaits_init(root: str) -> bool:
    """Whether the repository has memtend's git hooks and this clone has not activated them. Call `captures` first."""
    is_enabled = os.path.exists(os.path.join(root, ".githooks", "memtend.sh"))
    return is_enabled and local_state.load(root, _FILE).get("activated") is False


def is_local(root: str) -> bool:
    """Whether the folder is there and its content may be believed. Writes nothing."""
    folder = os.path.join(root, local_state.FOLDER)
    if os.path.islink(folder) or not os.path.isdir(folder):
        return False
    known = local_state.load(root, _FILE).get("stamp") == _stamp(root)
    return known or not local_state.is_tracked(root)


def _read(root: str, fields: list[str]) -> tuple[bool, list[str]]:
    """The setting, and each file that git read or was told to include. A value that is no boolean means off."""
    capture, paths = True, []
    for origin, entry in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        source = os.path.join(root, origin.removeprefix("file:"))
        paths += [source] if origin.startswith("file:") else []
        if key == _SETTING:
            capture = not has_value or value.lower() in ("true", "yes", "on", "1")
        elif key.startswith("include") and key.endswith(".path"):
            paths.append(os.path.join(os.path.dirname(source), os.path.expanduser(value)))
    return capture, paths


def _stamp(root: str) -> str:
    """The places where git always looks, whether or not a file is there yet."""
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
    variables = sorted((name, environment[name]) for name in environment if name.startswith(_VARIABLES))
    return " ".join([*_identities(paths).values(), f"{crc32(ascii(variables).encode()):08x}"])


def shared_git_folder(root: str) -> str:
    """The same for every work tree of one repository."""
    own = _git_folder(root)
    return os.path.realpath(os.path.join(own, _pointer(os.path.join(own, "commondir"))))


def _git_folder(root: str) -> str:
    if given := os.environ.get("GIT_DIR"):
        return os.path.join(root, given)
    while not os.path.lexists(entry := os.path.join(root, ".git")) and root != os.path.dirname(root):
        root = os.path.dirname(root)
    return entry if os.path.isdir(entry) else os.path.join(root, _pointer(entry).removeprefix("gitdir: "))


def _pointer(location: str) -> str:
    return os.fsdecode(files.read_regular(location)).rstrip("\r\n") if os.path.isfile(location) else ""


def _identities(paths: list[str]) -> dict[str, str]:
    found = {}
    for path in paths:
        try:
            status = os.stat(path)
            found[path] = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        except (OSError, ValueError):
            found[path] = "-"
    return found
