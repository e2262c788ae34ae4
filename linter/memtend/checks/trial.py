"""Trying a new rule on the present tree and the latest commits, so that one that is too wide is seen at once."""

import os
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from memtend.checks import rule_changes, rules
from memtend.checks.rules import Rule
from memtend.core.errors import Refusal
from memtend.core.text import count, printable
from memtend.store import files, git, git_tree

T = TypeVar("T")

COMMITS = 200
# For the tree, and again for the commits.
_SECONDS = 2.0
_EXAMPLES = 3


class Trial:
    """`places` are the lines and files that trip the rule today, and `tripped` the commits that would have."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.places: list[str] = []
        self.files: set[str] = set()
        self.tripped: list[str] = []
        self.commits = 0
        self.is_complete = True

    def lines(self) -> list[str]:
        if not (self.rule.texts or self.rule.edits):
            return ["Trial: a command leaves no trace in files or commits, so there is nothing to try this rule on."]
        tree = f"{count(len(self.places), 'time')} in {count(len(self.files), 'file')}{_examples(self.places)}"
        lines = [
            f"Trial: the present tree trips this rule {tree}." if self.places else "Trial: no file trips this rule."
        ]
        if self.commits:
            commits = f"{len(self.tripped)} of the last {count(self.commits, 'commit')}"
            lines.append(f"It would have stopped {commits}{_examples(self.tripped)}.")
        elif self.is_complete:
            lines.append("There are no commits to try it on.")
        if not self.is_complete:
            lines.append("The trial was cut short, so the true numbers may be higher.")
        if self.places or self.tripped:
            lines.append(f"Only new changes are stopped. If it is too wide, narrow it: memtend edit {self.rule.id}")
        return list(map(printable, lines))

    def as_json(self) -> dict[str, object]:
        return {
            "tree_hits": len(self.places),
            "tree_files": len(self.files),
            "commits_tried": self.commits,
            "commits_tripped": len(self.tripped),
            "examples": self.places[:_EXAMPLES],
            "complete": self.is_complete,
        }


def trial(root: str, rule: Rule, seconds: float = _SECONDS) -> Trial:
    """Never fails: what cannot be read, or not in time, leaves the trial incomplete."""
    result = Trial(rule)
    for attempt in (_try_tree, _try_commits) if rule.texts or rule.edits else ():
        try:
            attempt(root, result, time.monotonic() + seconds)
        except (TimeoutError, Refusal):
            result.is_complete = False
    return result


def _try_tree(root: str, result: Trial, deadline: float) -> None:
    rule = result.rule
    listed = git.split(git.run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    for path in _until(deadline, sorted(set(listed))):
        places = [path] if rules.check_path([rule], path) and os.path.lexists(os.path.join(root, path)) else []
        if rule.texts and rules.reads(rule, path):
            places += [f"{path}:{hit.breach.line}" for hit in rules.hits(rule, path, _text_on_disk(root, path))]
        if places:
            result.places += places
            result.files.add(path)


def _try_commits(root: str, result: Trial, deadline: float) -> None:
    objects = git_tree.Objects(root)
    blobs = rule_changes.Blobs(objects.read)
    try:
        for commit, changed in git_tree.latest_changes(root, COMMITS):
            if rule_changes.breaches([result.rule], _until(deadline, changed), blobs):
                result.tripped.append(commit[:7])
            result.commits += 1
    finally:
        objects.close()


def _text_on_disk(root: str, path: str) -> str:
    try:
        return rule_changes.text_of(files.read_optional(root, path) or b"")
    except Refusal:  # a link, a submodule, or a file past the limit on size
        return ""


def _until(deadline: float, items: Iterable[T]) -> Iterator[T]:
    for item in items:
        if time.monotonic() >= deadline:
            raise TimeoutError
        yield item


def _examples(items: list[str]) -> str:
    more = ", …" if len(items) > _EXAMPLES else ""
    return f" ({', '.join(items[:_EXAMPLES])}{more})" if items else ""
