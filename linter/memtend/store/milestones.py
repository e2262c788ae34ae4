"""The commits at which a memory changed."""

from datetime import UTC, datetime
from typing import NamedTuple

from memtend.model import layout
from memtend.store.history import repository


class Milestone(NamedTuple):
    commit: str
    time: datetime


class History(NamedTuple):
    """Oldest first. `gap` says why commits are missing, and is "" when none is."""

    milestones: list[Milestone]
    gap: str = ""


def read(root: str) -> History:
    """Along first parents, so that the sizes of parallel branches do not zigzag."""
    with repository(root) as repo:
        if repo is None:
            return History([], "This folder is not in a git repository, so it has no history.")
        if not repo.head.is_valid():
            return History([], "Nothing has been committed yet.")
        run = repo.GitCommandWrapperType(root)
        # Reading old files there would make git fetch them, and no command uses the network.
        if run.config("--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$", with_exceptions=False):
            return History([], "This is a partial clone, whose old files are not on this machine.")
        listing: str = run.rev_list("--first-parent", "--reverse", "--timestamp", "HEAD", "--", layout.MEMORY)
        rows = (row.split() for row in listing.splitlines())
        milestones = [Milestone(commit, datetime.fromtimestamp(int(seconds), UTC)) for seconds, commit in rows]
        if run.rev_parse("--is-shallow-repository") == "true":
            return History(milestones, "This is a shallow clone. For the whole history, run: git fetch --unshallow")
        return History(milestones, "" if milestones else "The memory has not been committed yet.")
