"""What the other work trees of this repository have written since they forked from this one, committed or not."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from memtend.core import footer, layout, logs, wording
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.text import one_line, shorten
from memtend.secrets.screening import safe_string
from memtend.sources import excerpts
from memtend.sources.other import SIBLING, Found, Other
from memtend.store import files, git, git_config, nesting
from memtend.store.root import has_memory
from memtend.store.watch import Watched, holds, watch
from memtend.store.work_tree import WorkTree
from memtend.store.workspace import BorrowingWorkspace, Workspace

SETTING = "memtend.siblings"
# Their rules never bind here, and their checks are about their own code.
_LEFT_OUT = (*footer.FORBIDDING, "checks")
_NAME_LENGTH = 80
_LOGS_TRIED = 3


class _Tree(NamedTuple):
    top: str
    commit: str
    branch: str


def find(root: str, earlier: Sequence[Other] = (), use_cache: bool = True) -> Found:
    """A work tree that cannot be read is passed over: its own agent is told, and it may be in the middle of a merge."""
    found = Found([], [], {})
    top = nesting.repository_top(root)
    trees = _work_trees(root, found.watched) if top else []
    own = next((tree for tree in trees if os.path.realpath(tree.top) == os.path.realpath(top)), None)
    if not own:
        return found
    _watch_memory(found.watched, root)  # a merge moves the fork
    known = {each.root: each for each in earlier}
    others = [_sibling(tree, own, root) for tree in trees if tree is not own]
    # Git works out all the forks at once.
    forks = [_start_fork(root, each, known.get(each.root)) for each in others]
    with BorrowingWorkspace(root, use_cache) as workspace:
        at_fork = cache(workspace.at)
        for other, fork in zip(others, forks, strict=True):
            other = _current(workspace, at_fork, other._replace(fork=fork()), known.get(other.root))
            found.watched.update(other.watched)
            if has_memory(other.root):
                found.others.append(other)
    found.others.sort(key=lambda each: each.name)
    return found


def _work_trees(root: str, watched: Watched) -> list[_Tree]:
    """All of them, this one included; none if it is alone or the setting is off."""
    shared = git_config.shared_git_folder(root)
    linked = os.path.join(shared, "worktrees")
    watch(watched, linked)
    if not os.path.isdir(linked):
        return []
    watch(watched, os.path.join(shared, "HEAD"))
    with suppress(OSError):
        watch(
            watched, *(os.path.join(linked, each, name) for each in os.listdir(linked) for name in ("HEAD", "gitdir"))
        )
    if not git_config.read_watching(root, watched).is_on(SETTING):
        return []
    trees = []
    for record in git.line(root, "worktree", "list", "--porcelain").split("\n\n"):
        fields = dict(line.partition(" ")[::2] for line in record.split("\n"))
        if "worktree" in fields and "HEAD" in fields:
            trees.append(_Tree(fields["worktree"], fields["HEAD"], fields.get("branch", "")))
    return trees


def _sibling(tree: _Tree, own: _Tree, root: str) -> Other:
    name = tree.branch.removeprefix("refs/heads/") or os.path.basename(tree.top)
    its_root = os.path.normpath(os.path.join(tree.top, nesting.name_of(root)))
    return Other(SIBLING, _line(name, _NAME_LENGTH), its_root, root, {}, tips=f"{own.commit} {tree.commit}")


def _start_fork(root: str, other: Other, before: Other | None) -> Callable[[], str]:
    if before and before.tips == other.tips:
        return lambda: before.fork
    output = git.start(root, "merge-base", *other.tips.split())
    return lambda: (git.tolerating(output) or b"").decode().strip()


def _current(workspace: Workspace, at_fork: Callable[[str], Memory], other: Other, before: Other | None) -> Other:
    if before and (before.name, before.fork) == (other.name, other.fork) and holds(before.watched):
        return before._replace(tips=other.tips)
    _watch_memory(other.watched, other.root)
    with suppress(Refusal, OSError):
        if (prefix := nesting.name_of(other.base)) != ".":  # its branch may have a link where this one has a folder
            files.locate(other.root.removesuffix(os.path.normpath(prefix)), prefix)
        return _excerpt(other, workspace.open(other.root, WorkTree(other.root)), at_fork(other.fork))
    return other


def _watch_memory(watched: Watched, root: str) -> None:
    excerpts.watch_outline(watched, root)
    watch(watched, os.path.join(root, layout.SESSIONS))


def _excerpt(other: Other, memory: Memory, at_fork: Memory) -> Other:
    facts = _new_facts(memory, at_fork)
    items = [excerpts.item(memory, fact, _LEFT_OUT) for fact in facts]
    watch(other.watched, *(os.path.join(other.root, item.path) for item in items))
    return other._replace(items=items, learned=excerpts.learned(facts), last_log=_last_log(memory, at_fork))


def _new_facts(memory: Memory, at_fork: Memory) -> list[Fact]:
    """What was there at the fork is not its work. If that is gone from this tree, someone removed it."""
    live = [layout.CONTINUITY, *(path for path in memory.paths if layout.is_page(path, layout.THREADS))]
    if all(memory.digest(path) == at_fork.digest(path) for path in live):
        return []  # so neither memory need be parsed
    return [fact for fact in excerpts.standing(memory) if not (fact.is_archived or fact.id in at_fork.by_id)]


def _last_log(memory: Memory, at_fork: Memory) -> list[str]:
    new = [path for path in memory.paths if not at_fork.has(path) and layout.is_log(path)]
    for path in sorted(new, key=layout.stem, reverse=True)[:_LOGS_TRIED]:
        summary = logs.summary(memory.source(path))
        if summary and "\0" not in summary and not (memory.log(path).is_unfinished or memory.log(path).is_review):
            return [excerpts.clean(path), wording.headline(safe_string(summary))]
    return []


def _line(text: str, limit: int) -> str:
    return shorten(one_line(safe_string(text)), limit)
