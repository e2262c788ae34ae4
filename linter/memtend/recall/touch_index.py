"""The index that spares tool hooks from parsing a memory: facts by file, lessons by command, and the rules.

There is one for each root. Its stamp covers every file that can hold a fact or a setting, so any change to one makes
the next reader build it again. `touch_build` says what is in it.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from memtend.core import layout
from memtend.store import files, local_state, paged
from memtend.store.cache_folder import cache_folder, code_version, fingerprint

if TYPE_CHECKING:
    from memtend.checks.rules import Rule

T = TypeVar("T")
Index = Mapping[str, Any]

# What each key begins with.
CARD, CITED, DEFINED, NAMED, SCOPED, PROGRAM = "card:", "cited:", "defined:", "named:", "scoped:", "program:"
RULES = "rules"
# Present if any key begins with NAMED. Without it, no touched file need be read.
HAS_NAMES = "has names"

_FILE = "touch.index"
_WITHOUT_FACTS = (layout.SESSIONS, layout.IMPORTED)
# A file changed within one tick of the file system's clock could change again without its times moving.
_FINE_TICK_NS = 30_000_000
_COARSE_TICK_NS = 2_500_000_000


class Card(NamedTuple):
    """A fact as it may be shown: screened already. Of two equally close facts, the lower `order` comes first."""

    id: str
    order: int
    text: str
    headline: str
    marks: list[str]
    archived: bool
    withheld: bool
    checks: list[Any]  # each a `Check` as a list


def consult(root: str, question: Callable[[Index], T]) -> T:
    """Ask the saved index if it is sound and up to date, and otherwise a new one."""
    stamp, is_settled = _stamp(root)
    for folder in _folders(root):
        with suppress(OSError, paged.Damaged), open(os.path.join(folder, _FILE), "rb") as file:
            return question(paged.Paged(file, stamp))
    from memtend.recall.touch_build import build  # this loads the memory, which a hook seldom has to

    index = build(root)
    if is_settled:
        _save(root, paged.encoded(index, stamp))
    return question(index)


def rules(root: str) -> list["Rule"]:
    """The rules in force, with their wording screened."""
    rows = consult(root, lambda index: index[RULES])
    if rows is None:
        from memtend.recall.touch_build import unsaved_rules  # this loads the memory

        return unsaved_rules(root)
    if not rows:
        return []
    from memtend.checks.rules import Rule  # many memories have none

    return [Rule(*row) for row in rows]


def _folders(root: str) -> Iterator[str]:
    """`.memtend/` serves in a sandbox that shuts the cache folder.

    A repository cannot plant an index there, since it cannot know the inodes and change times in the stamp.
    """
    yield cache_folder(root)
    own = os.path.join(root, local_state.FOLDER)
    is_prepared = not os.path.islink(own) and os.path.isfile(os.path.join(own, ".gitignore"))
    if is_prepared and not os.path.islink(os.path.join(own, _FILE)):
        yield own


def _save(root: str, data: bytes) -> None:
    for folder in _folders(root):
        with suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            files.replace(os.path.join(folder, _FILE), data)
            return


def _stamp(root: str) -> tuple[str, bool]:
    """What changes when a fact could have, and whether the files are old enough for that to be sure."""
    now, is_settled, lines = time.time_ns(), True, []
    for path, status in _watched(root):
        lines.append(f"{path} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
        tick = _FINE_TICK_NS if status.st_mtime_ns % 10**9 or status.st_ctime_ns % 10**9 else _COARSE_TICK_NS
        if abs(now - status.st_mtime_ns) < tick or abs(now - status.st_ctime_ns) < tick:
            is_settled = False
    return f"{code_version()} {fingerprint(' '.join(sorted(lines)))}", is_settled


def _watched(root: str) -> Iterator[tuple[str, os.stat_result]]:
    folders = [layout.MEMORY_FOLDER]
    while folders:
        folder = folders.pop()
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(os.path.join(root, folder)) as entries:
            for entry in entries:
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    folders += [f"{path}/"] if f"{path}/" not in _WITHOUT_FACTS else []
                elif path.endswith(".md"):
                    with suppress(FileNotFoundError):
                        yield path, entry.stat(follow_symlinks=False)
