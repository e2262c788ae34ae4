"""Git's settings, with the files that they come from, so that a hook can tell when to ask git again."""

import os
from typing import NamedTuple

from memtend.store import files, git, watch


class Config(NamedTuple):
    """`entries` are in git's order, with None for a key that has no value. `files` were read, or asked for."""

    entries: list[tuple[str, str | None]]
    files: list[str]

    def values(self, key: str) -> list[str | None]:
        return [value for each, value in self.entries if each == key]

    def is_on(self, key: str) -> bool:
        """For a switch that is on unless it is set. Any value that git does not take for true turns it off."""
        last = [None, *self.values(key)][-1]
        return last is None or last.lower() in ("true", "yes", "on", "1")


def read(root: str) -> Config | None:
    """None if git cannot say."""
    listing = git.attempt(root, "config", "--list", "--show-origin", "-z")
    if listing is None:
        return None
    config, fields = Config([], []), git.split(listing)
    for origin, entry in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        config.entries.append((key, value if has_value else None))
        # Git names the repository's own file from the top of the work tree.
        source = os.path.join(_top(root), origin.removeprefix("file:"))
        if origin.startswith("file:"):
            config.files.append(source)
        if key.startswith("include") and key.endswith(".path"):
            config.files.append(os.path.join(os.path.dirname(source), os.path.expanduser(value)))
    return config


def read_watching(root: str, watched: watch.Watched) -> Config:
    """Git replaces a config file whole, so its stamp can be trusted at once. If git cannot say, nothing is set."""
    watched.update(watch.stamps(usual_files(root)))
    config = read(root) or Config([], [])
    watched.update(watch.stamps([each for each in config.files if each not in watched]))
    return config


def usual_files(root: str) -> list[str]:
    """Where git always looks, even if no file is there yet."""
    environment, home, own = os.environ, os.path.expanduser("~"), git_folder(root)
    return [
        os.path.join(own, "HEAD"),  # an include can depend on the branch
        os.path.join(own, "config.worktree"),
        os.path.join(shared_git_folder(root), "config"),
        environment.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(environment.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
        environment.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
    ]


def git_folder(root: str) -> str:
    if given := os.environ.get("GIT_DIR"):
        return os.path.join(root, given)
    entry = os.path.join(_top(root), ".git")
    return entry if os.path.isdir(entry) else os.path.join(_top(root), _read_pointer(entry).removeprefix("gitdir: "))


def shared_git_folder(root: str) -> str:
    """The same for every work tree of one repository."""
    own = git_folder(root)
    return os.path.realpath(os.path.join(own, _read_pointer(os.path.join(own, "commondir"))))


def _top(folder: str) -> str:
    while not os.path.lexists(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _read_pointer(location: str) -> str:
    """The path in one of git's one-line files, such as `commondir`; "" if there is no such file."""
    return os.fsdecode(files.read_regular(location)).rstrip("\r\n") if os.path.isfile(location) else ""
