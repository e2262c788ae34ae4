"""`recall --for PATH`: what a tool hook would choose from, in the shape of search results."""

import os
from collections.abc import Sequence
from typing import Any

from memtend.core.decay import Decay
from memtend.core.errors import UsageError
from memtend.recall import results, search, touch, touch_commands
from memtend.recall.drift_marks import Drift
from memtend.recall.entries import Gone
from memtend.recall.index import FACTS
from memtend.secrets.screening import SafeFiles


def as_typed(root: str, path: str) -> str:
    """A path from the command line starts at the working folder, unless only the root has it or that is elsewhere."""
    here = os.path.abspath(path)
    only_in_root = not os.path.lexists(here) and os.path.lexists(os.path.join(root, path))
    is_outside = not touch_commands.from_root(root, [here]) and not touch_commands.from_root(root, [os.getcwd()])
    return path if not path or only_in_root or is_outside else here


def matches(root: str, path: str) -> list[touch.Match]:
    """`path` is absolute or starts at the root. It need not exist yet."""
    if not touch_commands.from_root(root, [path]):
        raise UsageError(f'"{path}" is not a file or folder inside the project', "give one such as src/app.py")
    return touch.about_paths(root, [path])


def describe(
    screens: SafeFiles, decay: Decay, found: Sequence[touch.Match], gone: Gone, drift: Drift
) -> list[dict[str, Any]]:
    facts = {screens.id(fact): fact for fact in screens.memory.by_id.values()}
    described = []
    for match in found:
        if fact := facts.get(match.card.id):
            hit = search.Hit(1, FACTS, fact.path, fact.line, screens[fact.path].wording(fact), fact)
            why = None if match.card.withheld else screens[fact.path].clean(match.why)
            more = {"why": why, "source": match.source}
            described.append(results.describe(screens, decay, [hit], [], gone, drift)[0] | more)
    return described
