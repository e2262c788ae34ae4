"""What must be true of a repository before `init` or `uninstall` changes it."""

import os
from collections.abc import Sequence

from memtend.core import layout
from memtend.core.errors import Refusal, UsageError
from memtend.core.text import first_few as first_few
from memtend.setup.changes import Changes
from memtend.store import git


def require_work_tree(root: str) -> None:
    git.require_repository(root)
    if git.line(root, "rev-parse", "--is-inside-work-tree") != "true":
        raise UsageError("this is not a work tree", "run it in a clone that has the project's files")


def require_checked_out(root: str, paths: Sequence[str]) -> None:
    """A file that a sparse checkout leaves out looks new, and writing it would replace the team's."""
    hidden = []
    for row in git.split(git.attempt(root, "ls-files", "-z", "-t", "--", *paths)):
        tag, _, path = row.partition(" ")
        if tag == "S" and not os.path.lexists(os.path.join(root, path)):
            hidden.append(path)
    if hidden:
        folders = " ".join(dict.fromkeys(path.partition("/")[0] for path in hidden))
        raise Refusal(f"this sparse checkout leaves out {hidden[0]}", f"run: git sparse-checkout add {folders}")


def require_room(root: str) -> None:
    """Refuse to start a memory where one is missing files, or where its folder is used for something else."""
    logs = (layout.SESSIONS + name for name in Changes(root).names(layout.SESSIONS.rstrip("/")))
    if any(map(layout.is_log, logs)):
        raise Refusal(f"{layout.CONTINUITY} is missing", f"restore it with: git checkout HEAD -- {layout.CONTINUITY}")
    if git.attempt(root, "ls-files", "--deleted", "--", layout.CONTINUITY):
        cure = (
            f"restore it with: git checkout -- {layout.MEMORY};"
            f" or, to start afresh, first run: git rm -r {layout.MEMORY}"
        )
        raise Refusal("git tracks a memory that is missing from the work tree", cure)
    for _, _, found in os.walk(os.path.join(root, layout.MEMORY)):
        for name in found:
            if not (name.endswith((".md", ".txt")) or name.startswith(".")):
                message = f"{layout.MEMORY}/ already holds something else ({name}), and the protocol needs that folder"
                raise Refusal(message, "rename it, or enable a sub-folder with: memtend init --root FOLDER")
