"""Files that spare a hook slow work. They lie in the cache folder, or in `.memtend/` where a sandbox shuts that.

A repository cannot plant one in `.memtend/`, if the stamp holds what a repository cannot know, such as an inode.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from memtend.store import files, local_state, paged
from memtend.store.cache_folder import cache_folder

T = TypeVar("T")


def ask(root: str, name: str, stamp: str, question: Callable[[Mapping[str, Any]], T]) -> T:
    """Raises `paged.Damaged` if no sound file has this stamp."""
    for folder in _folders(root, name):
        with suppress(OSError, paged.Damaged), open(os.path.join(folder, name), "rb") as file:
            return question(paged.Paged(file, stamp))
    raise paged.Damaged


def save(root: str, name: str, stamp: str, values: Mapping[str, Any]) -> None:
    for folder in _folders(root, name):
        with suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            files.replace(os.path.join(folder, name), paged.encoded(values, stamp))
            return


def _folders(root: str, name: str) -> Iterator[str]:
    yield cache_folder(root)
    own = os.path.join(root, local_state.FOLDER)
    is_prepared = not os.path.islink(own) and os.path.isfile(os.path.join(own, ".gitignore"))
    if is_prepared and not os.path.islink(os.path.join(own, name)):
        yield own
