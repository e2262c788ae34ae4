"""`recall --for PATH`: what a tool hook would choose from, in the shape of search results."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

from memtend.core.errors import UsageError
from memtend.core.facts import Fact
from memtend.recall import touch, touch_commands, touch_index
from memtend.recall.elsewhere import shown_path
from memtend.secrets.screening import SafeFiles
from memtend.sources import places
from memtend.sources.seen import seen
from memtend.store.workspace import Workspace

# Gives a row for each of these facts, which are of the memory that the screens are for.
Describe = Callable[[Workspace, SafeFiles, list[Fact]], list[dict[str, Any]]]


def as_typed(root: str, path: str) -> str:
    """A path from the command line starts at the working folder, unless only the root has it or that is elsewhere."""
    here = os.path.abspath(path)
    only_in_root = not os.path.lexists(here) and os.path.lexists(os.path.join(root, path))
    is_outside = not touch_commands.from_root(root, [here]) and not touch_commands.from_root(root, [os.getcwd()])
    return path if not path or only_in_root or is_outside else here


def matches(root: str, path: str) -> list[touch.Match]:
    """`path` is absolute or starts at the root. It need not exist yet, and may be anywhere in a monorepo."""
    outermost = places.chain(root)[-1]
    location = os.path.join(root, path)
    if not path or not touch_commands.from_root(outermost, [location]):
        raise UsageError(f'"{path}" is not a file or folder inside the project', "give one such as src/app.py")
    for base in places.chain(places.owner(root, location)):
        touch_index.complete(base)
    return touch.about_paths(root, [location])


def describe(asker: Workspace, found: Sequence[touch.Match], describe_all: Describe) -> list[dict[str, Any]]:
    """Each fact is described by the memory whose index had it, and then placed as `asker` sees that memory."""
    described: dict[int, dict[str, Any]] = {}
    for root in dict.fromkeys(match.root for match in found):
        with nullcontext(asker) if root == asker.root else Workspace(root) as workspace:
            memory = seen(workspace)
            screens = SafeFiles(memory)
            facts = {screens.id(fact): fact for fact in memory.by_id.values()}
            chosen = {
                at: facts[each.card.id] for at, each in enumerate(found) if each.root == root and each.card.id in facts
            }
            for (at, fact), row in zip(
                chosen.items(), describe_all(workspace, screens, list(chosen.values())), strict=True
            ):
                match = found[at]
                kind, name = touch.source_of(asker.root, match)
                row |= {"source": name, "source_kind": kind or None}
                if root != asker.root:
                    row["path"] = shown_path(os.path.join(root, row["path"]), asker.root)
                described[at] = row | {"why": None if match.card.withheld else screens[fact.path].clean(match.why)}
    return [described[at] for at in sorted(described)]
