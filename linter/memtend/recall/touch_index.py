"""The index that spares tool hooks from parsing a memory: facts by file, lessons by command, and the rules.

There is one for each root. Its stamp covers every file that can hold a fact or a setting, and what the other memories
say, so any change makes the next reader build it again. `touch_build` says what is in it.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from memtend.core import layout
from memtend.sources import saved
from memtend.sources.other import SIBLING
from memtend.store import hook_cache, paged, watch
from memtend.store.cache_folder import code_version, fingerprint

if TYPE_CHECKING:
    from memtend.checks.rules import Rule

T = TypeVar("T")
Index = Mapping[str, Any]

# What each key begins with.
CARD, CITED, DEFINED, NAMED, SCOPED, PROGRAM = "card:", "cited:", "defined:", "named:", "scoped:", "program:"
# The columns of a row under any of those keys but CARD. Rows stay lists, since a hook may go through thousands.
# The detail is the name that is defined, the owner of a name, the glob or the invocation; a citation has none.
ORDER, ID, LATENESS, DETAIL = range(4)
RULES, INHERITED_RULES, OVERRIDDEN, NAME = "rules", "inherited rules", "overridden", "name"
# Present if any key begins with NAMED. Without it, no touched file need be read.
HAS_NAMES = "has names"
# Whether some of the archive was left out.
IS_PARTIAL = "is partial"
# When it was built, if the next build will take in more of the archive; else 0.
LAST_STEP = "last step"
# One use of a tool consults the index several times, and is to pay for one step at most.
SECONDS_BETWEEN_STEPS = 2.0

_FILE = "touch.index"
_WITHOUT_FACTS = (layout.SESSIONS, layout.IMPORTED)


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
    # For a fact of another memory: that memory's kind and name.
    kind: str = ""
    source: str | None = None

    @property
    def lateness(self) -> int:
        """However close its tie to a file, a fact takes no place from one with a lower number."""
        return 2 if self.kind == SIBLING else int(self.archived or self.withheld)


def consult(root: str, question: Callable[[Index], T]) -> T:
    """Ask the saved index if it is sound and up to date, and otherwise a new one."""
    stamp, is_settled = _stamp(root)
    with suppress(paged.Damaged):
        return hook_cache.ask(root, _FILE, stamp, lambda index: question(_unless_a_step_is_due(index)))
    from memtend.recall.touch_build import build  # this loads the memory, which a hook seldom has to

    index = build(root)
    if is_settled:
        hook_cache.save(root, _FILE, stamp, index)
    return question(index)


def complete(root: str) -> None:
    """For a reader that can wait: take in all of the archive."""
    stamp, is_settled = _stamp(root)
    with suppress(paged.Damaged):
        if not hook_cache.ask(root, _FILE, stamp, lambda index: index[IS_PARTIAL]):
            return
    from memtend.recall.touch_build import build  # this loads the memory

    index = build(root, in_steps=False)
    if is_settled:
        hook_cache.save(root, _FILE, stamp, index)


def rules(root: str) -> dict[str, list["Rule"]]:
    """The rules in force, inherited ones too, by the root at which their globs start. Their wording is screened."""
    own, inherited = consult(root, lambda index: (index[RULES], index[INHERITED_RULES]))
    if own is None:
        from memtend.recall.touch_build import unsaved_rules  # this loads the memory

        own = unsaved_rules(root)
    if not (own or inherited):
        return {}
    from memtend.checks.rules import Rule  # many memories have none

    by_base = {**inherited, root: [*own, *inherited.get(root, ())]}
    return {base: [Rule(*row) for row in rows] for base, rows in by_base.items() if rows}


def _unless_a_step_is_due(index: Index) -> Index:
    if index[LAST_STEP] and abs(time.time() - index[LAST_STEP]) >= SECONDS_BETWEEN_STEPS:
        raise paged.Damaged
    return index


def _stamp(root: str) -> tuple[str, bool]:
    """What changes when a fact could have, and whether the files are old enough for that to be sure."""
    is_settled, lines = True, []
    for path, status in _watched(root):
        lines.append(f"{path} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
        is_settled = is_settled and watch.is_settled(status)
    return f"{code_version()} {fingerprint(' '.join(sorted(lines)))} {saved.summary(root).version}", is_settled


def _watched(root: str) -> Iterator[tuple[str, os.stat_result]]:
    folders = [layout.MEMORY_FOLDER]
    while folders:
        folder = folders.pop()
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(os.path.join(root, folder)) as entries:
            for entry in entries:
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    if f"{path}/" not in _WITHOUT_FACTS:
                        folders.append(f"{path}/")
                elif path.endswith(".md"):
                    with suppress(FileNotFoundError):
                        yield path, entry.stat(follow_symlinks=False)
