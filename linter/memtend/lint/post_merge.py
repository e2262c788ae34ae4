"""After a merge: the problems between files, which no merge of one file could see."""

from collections.abc import Sequence

from memtend.core.memory import Memory
from memtend.core.text import count
from memtend.lint import engine, monorepo
from memtend.lint.outcome import Outcome, describe
from memtend.lint.rule import ERROR, Change, Finding, OtherSide, Subject
from memtend.store import git, packages
from memtend.store.root import has_memory
from memtend.store.workspace import RecentWorkspace, Workspace

_CROSS_FILE_RULES = engine.choose(
    [
        "conflict-marker",
        "footer",
        "thread-file",
        "duplicate-state-key",
        "duplicate-id",
        "both",
        "over-archived",
        "dangling",
        "split-supersession",
        "branch-clash",
        "fragment",
        "contradiction",
        "archive-index",
        "fact-lost",
    ]
)


def across_files(memory: Memory, change: Change | None = None) -> Outcome:
    return Outcome(engine.check(Subject(memory, change), _CROSS_FILE_RULES))


def in_each_memory(root: str) -> list[Finding]:
    """`after_merge` at the root, and in each package that the merge touched."""
    paths = git.split(git.attempt(root, "diff", *git.CHANGED_NAMES, "ORIG_HEAD", "HEAD", "--"))
    found = {}
    for package in ["", *packages.holding(root, paths)]:
        if has_memory(location := packages.root_of(root, package)):
            with RecentWorkspace(location) as workspace:
                found[package] = after_merge(workspace)
    return monorepo.joined(root, found)


def after_merge(workspace: Workspace) -> list[Finding]:
    """Every error, and the warnings that are new since the merge or rebase began."""
    root, memory = workspace.root, workspace.memory
    if not (start := git.commit_id(root, "ORIG_HEAD")):
        return list(across_files(memory).findings)
    before = workspace.at(start)
    findings = across_files(memory, Change(before, incoming=_merged_side(workspace, start))).findings
    if not findings:
        return []
    old = {(each.rule, each.fact, each.message) for each in across_files(before).findings}
    return [each for each in findings if each.level == ERROR or (each.rule, each.fact, each.message) not in old]


def report(findings: Sequence[Finding]) -> list[str]:
    if not findings:
        return []
    return [f"The merged memory has {count(len(findings), 'problem')}:", *describe(findings)]


def _merged_side(workspace: Workspace, start: str) -> list[OtherSide]:
    """The other side, if HEAD is a merge commit on top of `start`."""
    root = workspace.root
    if git.commit_id(root, "HEAD^") == start and (other := git.commit_id(root, "HEAD^2")):
        return [OtherSide(workspace.at(git.fork_point(root, start, other)), workspace.at(other))]
    return []
