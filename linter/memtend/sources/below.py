"""The packages below a folder, for telling whoever stands above them that they have memories of their own."""

import os
from collections.abc import Callable, Sequence

from memtend.core import layout
from memtend.core.errors import NoMemory
from memtend.core.text import shorten
from memtend.secrets.screening import safe_string
from memtend.store import git, packages
from memtend.store.root import has_memory

_NAMES_CHARACTERS = 300


def find(root: str) -> list[str]:
    """Each by its folder from `root`, with no slash at its end."""
    return _own(root, packages.set_up(root))


def start_finding(root: str) -> Callable[[], list[str]]:
    """Like `find`, in the background until the result is called. To be quick, it leaves out what git does not track."""
    listing = git.start(root, "--no-literal-pathspecs", "ls-files", "-z", "--", f"*/{layout.MANAGED_RECORD}")

    def collect() -> list[str]:
        folders = [path.removesuffix(layout.MANAGED_RECORD) for path in git.split(git.tolerating(listing))]
        return _own(root, [folder for folder in folders if has_memory(os.path.join(root, folder))])

    return collect


def named(found: Sequence[str]) -> str:
    return shorten(", ".join(safe_string(folder) for folder in found), _NAMES_CHARACTERS)


def advice(found: Sequence[str], command: str) -> str:
    """How to run a command on them."""
    return f"Packages with a memory of their own: {named(found)}. For one: `memtend {command} --root FOLDER`."


def explained(error: NoMemory) -> NoMemory:
    """At the top of a monorepo, the usual advice would start a second memory."""
    if found := find(error.folder):
        cure = f"these packages have one: {named(found)}; run it in one of them, or add: --root FOLDER"
        return NoMemory(error.message, cure, error.folder)
    return error


def _own(root: str, folders: Sequence[str]) -> list[str]:
    if not folders:
        return []
    from memtend.sources.vendored import own_packages  # slow to load, and most repositories have no package

    return [folder.rstrip("/") for folder in own_packages(root, folders)]
