"""Paths that mean something else on another system.

With `core.symlinks=false`, git checks out a link as a stand-in: a plain file that holds the link's target.
Two names that differ only in case or Unicode form are one on macOS and Windows, where a clone would lose a file.
"""

import os
from unicodedata import normalize

from memtend.core.errors import Refusal, Unreadable
from memtend.store import files, git

_LONGEST_TARGET = 1024
_MOST_HOPS = 40


def stand_in_target(root: str, path: str) -> str:
    """Where the path leads, if it is a plain file that stands in for a link; else ""."""
    location = os.path.join(root, path)
    try:
        if os.lstat(location).st_size > _LONGEST_TARGET:
            return ""
        text = files.read_regular(location).rstrip(b"\r\n")
    except (OSError, Unreadable):
        return ""
    if not text or b"\n" in text or b"\0" in text:  # so git is seldom asked
        return ""
    return text.decode(errors="replace") if is_link_to_git(root, path) else ""


def is_link_to_git(root: str, path: str) -> bool:
    """Whether git would commit whatever this file holds as the target of a link."""
    is_link = git.line(root, "ls-files", "--stage", "--", path).startswith("120000 ")
    return is_link and git.line(root, "config", "--type=bool", "core.symlinks") == "false"


def locate(root: str, path: str) -> str:
    """Like `files.locate`, and refuses a stand-in as that refuses a link."""
    location = files.locate(root, path)
    if link := _first_stand_in(root, path):
        message = f"{link} is a link in git, checked out as a file (core.symlinks=false)"
        raise Refusal(message, "commit a regular file or folder in its place")
    return location


def resolve(root: str, path: str) -> str:
    """Where a path leads through links and stand-ins, from the root. It starts with `../` if that is outside."""
    for _ in range(_MOST_HOPS):
        path = files.relative(os.path.realpath(os.path.join(root, path)), os.path.realpath(root))
        if path.startswith("../") or not (link := _first_stand_in(root, path)):
            return path
        path = os.path.join(os.path.dirname(link), stand_in_target(root, link)) + path.removeprefix(link)
    return f"../{path}"  # a loop leads to nothing inside


class NewPaths:
    """The paths that one write creates, each checked against the disk and against the others."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._folders: dict[str, dict[str, set[str]]] = {}

    def claim(self, path: str) -> None:
        """Refuses a file, or a new folder above it, that differs from another only in case or Unicode form."""
        folder = ""
        for name in path.split("/"):
            here = folder + name
            if here == path or not os.path.lexists(os.path.join(self._root, here)):
                spellings = self._names(folder).setdefault(_folded(name), set())
                if others := spellings - {name}:
                    message = f"{here} and {folder}{min(others)} would be one name on macOS and Windows"
                    raise Refusal(message, "rename one of them, or the id that it is named after")
                spellings.add(name)
            folder = f"{here}/"

    def _names(self, folder: str) -> dict[str, set[str]]:
        """The spellings in a folder, by their folded form."""
        if folder not in self._folders:
            names = self._folders.setdefault(folder, {})
            location = os.path.join(self._root, folder)
            if os.path.isdir(location):
                for name in os.listdir(location):
                    names.setdefault(_folded(name), set()).add(name)
        return self._folders[folder]


def _first_stand_in(root: str, path: str) -> str:
    """The outermost of the path and its folders that is a stand-in, or ""."""
    for each in sorted(git.with_folders([path])):
        if stand_in_target(root, each):
            return each
    return ""


def _folded(name: str) -> str:
    return normalize("NFD", normalize("NFD", name).casefold())
