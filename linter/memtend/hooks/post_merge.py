"""Git's post-merge and post-rewrite hooks: they say what a merge or rebase left wrong, and change nothing."""

import sys

from memtend.core.errors import UsageError
from memtend.store.root import find_root


def run(arguments: list[str]) -> int:
    """The merge has happened, so there is nothing to block and findings do not fail the hook."""
    if arguments[:2] == ["post-rewrite", "amend"]:
        return 0
    given = arguments[arguments.index("--root") + 1] if "--root" in arguments[:-1] else None
    try:
        root = find_root(given)
    except UsageError:
        if given is not None:
            raise
        return 0  # a branch from before the memory
    from memtend.lint import post_merge
    from memtend.store.workspace import Workspace

    with Workspace(root) as workspace:
        if lines := post_merge.report(post_merge.after_merge(workspace)):
            print("memtend:", "\n".join(lines), file=sys.stderr)
    return 0
