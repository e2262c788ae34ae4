"""Listing the files that a project keeps, as opposed to its dependencies and build output."""

import os
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from memtend.core import layout
from memtend.store import git, history

_STATE_FOLDERS = (".git", layout.LOCAL_STATE)
# Other people's code, even where it is committed or git is not there to ask.
_FOREIGN_FOLDERS = {"node_modules", "bower_components", "site-packages", "vendor", "third_party", "Pods"}
# A folder that holds one of these is a submodule or a virtual environment.
_OTHER_PROJECT_SIGNS = (".git", "pyvenv.cfg")


class Ignored(NamedTuple):
    """What git ignores. A folder ends in a slash, and stands for all that is in it."""

    paths: Collection[str]

    @classmethod
    def of(cls, root: str) -> "Ignored":
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return cls(frozenset(git.split(git.attempt(root, "ls-files", *options))))

    def covers(self, path: str) -> bool:
        return path in self.paths or any(f"{folder}/" in self.paths for folder in git.with_folders([path]))


def walk(top: str, enters: Callable[[str], bool]) -> Iterator[tuple[str, bool]]:
    """The path from `top` of each file or link, and whether it is a link. No link is followed.

    `enters` is asked about each folder, with a slash at its end. Submodules and virtual environments are left out.
    """
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(os.path.join(top, folder)) as listing:
                entries = list(listing)
        except OSError:
            yield folder.rstrip("/"), False  # for the caller to report, if it is a source's folder
            continue
        if folder and any(entry.name in _OTHER_PROJECT_SIGNS for entry in entries):
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield folder + entry.name, entry.is_symlink()
            elif not _is_never_entered(entry.name) and enters(f"{folder}{entry.name}/"):
                folders.append(f"{folder}{entry.name}/")


def _is_never_entered(name: str) -> bool:
    return name in _FOREIGN_FOLDERS or name.lower() in _STATE_FOLDERS


def within(root: str, location: str) -> str | None:
    """Where a file really lies, as a path from the root; None if that is outside it."""
    top, real = os.path.join(os.path.realpath(root), ""), os.path.realpath(location)
    return real[len(top) :].replace(os.sep, "/") if os.path.join(real, "").startswith(top) else None


def last_changed(root: str, location: str) -> str:
    """The date of a file's last commit, since a clone resets timestamps; or its timestamp's if it has changed since."""
    path = within(root, location)
    if path and (date := history.last_commit_date(root, path)):
        return date
    return datetime.fromtimestamp(os.stat(location).st_mtime, UTC).strftime("%Y-%m-%d")
