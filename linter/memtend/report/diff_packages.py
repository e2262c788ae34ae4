"""A diff that goes on into the packages of a monorepo, so that a reviewer at the top sees all that changed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from memtend.core import layout
from memtend.report import diff_text
from memtend.report.diff import diff
from memtend.secrets.screening import safe_string
from memtend.store import git, packages
from memtend.store.workspace import Workspace

Diff = dict[str, Any]
_PARTS = ("changes", "sessions", "files", "waiting")


@contextmanager
def opened(root: str, base: str, head: str) -> Iterator[Diff]:
    """The root's diff, with each changed package's under `packages`. Their rows can be read until the exit."""
    with ExitStack() as stack:
        own = diff(stack.enter_context(Workspace(root)), base, head)
        found = {}
        for package in packages.holding(root, _memory_paths(root, own["base"], own["head"])):
            change = diff(stack.enter_context(Workspace(packages.root_of(root, package))), base, head)
            if _says_something(change):
                found[safe_string(package.rstrip("/"))] = change
        yield own | {"packages": found}


def as_lines(change: Diff, is_markdown: bool) -> Iterator[str]:
    render = diff_text.as_markdown if is_markdown else diff_text.as_text
    own = {"": change} if _says_something(change) or not change["packages"] else {}
    for number, (name, each) in enumerate((own | change["packages"]).items()):
        if number:
            yield ""
        if name:
            yield f"# {diff_text.inert(name)}\n" if is_markdown else f"== {name} =="
        yield from render(each)


def warnings(change: Diff) -> list[str]:
    below = [f"{name}: {line}" for name, each in change["packages"].items() for line in each["warnings"]]
    return [*change["warnings"], *below]


def _says_something(change: Diff) -> bool:
    return any(change[part] for part in _PARTS)


def _memory_paths(root: str, base: str, head: str | None) -> list[str]:
    """The files of memories below the root that differ; without `head`, untracked ones too."""
    ends, below = [base, head] if head else [base], f"*/{layout.MEMORY_FOLDER}*"
    paths = git.split(git.run(root, "--no-literal-pathspecs", "diff", *git.CHANGED_NAMES, *ends, "--", below))
    if not head:
        untracked = ("ls-files", "-z", "--others", "--exclude-standard", "--", below)
        paths += git.split(git.run(root, "--no-literal-pathspecs", *untracked))
    return paths
