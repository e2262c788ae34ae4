"""Names that are two on Linux and one on macOS or Windows. A clone there would keep only one of the files."""

import os
from unicodedata import normalize

from memtend.errors import Refusal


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
        if folder not in self._folders:
            names = self._folders.setdefault(folder, {})
            location = os.path.join(self._root, folder)
            for name in os.listdir(location) if os.path.isdir(location) else ():
                names.setdefault(_folded(name), set()).add(name)
        return self._folders[folder]


def _folded(name: str) -> str:
    return normalize("NFD", normalize("NFD", name).casefold())
