"""Questions about a repository's past. GitPython is slow to import, so no hook comes here.

The commits at which a memory changed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal

if TYPE_CHECKING:
    from git import Repo

_HUB_SHARE = 0.05


class Activity(NamedTuple):
    """`is_partial` says that a shallow clone lacks some of the commits that were asked about."""

    paths: set[str]
    is_partial: bool = False


@contextmanager
def repository(root: str) -> Iterator["Repo | None"]:
    """The repository around the root, or None where there is none or git is not installed."""
    try:
        import git
    except ImportError:
        yield None
        return
    try:
        repo = git.Repo(root, search_parent_directories=True, expand_vars=False)
    except git.InvalidGitRepositoryError:
        yield None
        return
    with repo:
        try:
            yield repo
        except git.GitCommandError as error:
            raise Refusal(f"git could not read the history: {str(error.stderr).strip()}") from None


def worked_on(root: str, since: str, cited: Collection[str]) -> Activity:
    """The cited paths that commits touched since this full timestamp, leaving out memory and hubs.

    A hub, such as a changelog, is touched by so many commits that it says nothing about any one fact.
    """
    with repository(root) as repo:
        if not (repo and repo.head.is_valid()):
            return Activity(set())
        run = repo.GitCommandWrapperType(root)
        options = ("-z", "--name-only", "--relative", "--no-renames", "--no-merges", "--no-show-signature")
        # Where a shallow clone's history is cut off, a commit has no parent and seems to add every file.
        is_shallow = run.rev_parse("--is-shallow-repository") == "true"
        is_partial = is_shallow and bool(run.rev_list("--max-parents=0", f"--since={since}", "HEAD", "--"))
        listing: str = run.log(*options, f"--min-parents={int(is_shallow)}", "--format=%x01", f"--since={since}")
        commits = [set(entry.lstrip("\0\n").split("\0")) - {""} for entry in listing.split("\x01")[1:]]
        touched = {path for commit in commits for path in commit if not layout.in_memory(path)}

        def commits_ever(*paths: str) -> int:
            return int(run.rev_list("--count", "--no-merges", "HEAD", "--", *(f":(literal){path}" for path in paths)))

        found = set()
        for citation in cited:
            if paths := {path for path in touched if layout.is_cited_by(path, citation)}:
                recent = sum(not paths.isdisjoint(commit) for commit in commits)
                busy = recent >= 2 and recent > _HUB_SHARE * len(commits)
                scope = {citation if path.startswith(f"{citation}/") else path for path in paths}
                if not (busy and commits_ever(*scope) > _HUB_SHARE * commits_ever()):
                    found.add(citation)
        return Activity(found, is_partial)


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
