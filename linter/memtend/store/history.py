"""A repository's history, remotes and config, through GitPython. It is slow to import, so no hook comes here.

GitPython's commit objects cannot read a SHA-256 repository, and its config writer drops comments.
So commits stay ids, and git itself edits the config.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal

if TYPE_CHECKING:
    from git import Git, Repo

# A file that more than this share of commits touch is a hub, such as a changelog.
_HUB_SHARE = 0.05
_PARTIAL_CLONE_SETTINGS = r"^(remote\..*\.promisor|extensions\.partialclone)$"


class Activity(NamedTuple):
    """`is_partial` says that a shallow clone lacks some of the commits that were asked about."""

    paths: set[str]
    is_partial: bool = False


class Milestone(NamedTuple):
    """A commit that changed the memory."""

    commit: str
    time: datetime


class History(NamedTuple):
    """Oldest first. `gap` says why commits are missing, and is "" when none is."""

    milestones: list[Milestone]
    gap: str = ""


@contextmanager
def repository(root: str) -> Iterator["Repo | None"]:
    """The repository around the root, or None where there is none or git is not installed."""
    try:
        import git  # slow, and fails where git is not installed
    except ImportError:
        yield None
        return
    try:
        repo = git.Repo(root, search_parent_directories=True, expand_vars=False)
    except git.InvalidGitRepositoryError:
        yield None
        return
    with repo:
        repo.git = git.Git(root)  # paths are relative to the root, which may lie below the top
        try:
            yield repo
        except git.GitCommandError as error:
            raise Refusal(f"git could not read the history: {str(error.stderr).strip()}") from None


def get_config(root: str, key: str, *, local: bool = False) -> str:
    """A setting as git sees it, or with `local` as this clone's own config has it; "" if it is not set."""
    options = ["--local"] if local else []
    return _config(root, *options, "--get", key) or ""


def set_config(root: str, key: str, value: str) -> None:
    """Set it for this clone and all its work trees. Raises `Refusal` if the config cannot be written."""
    if _config(root, "--local", "--replace-all", key, value) is None:
        raise Refusal(f"git could not set {key}")


def unset_config(root: str, key: str) -> None:
    """Remove it from this clone, if it is there. Raises `Refusal` if it stays."""
    _config(root, "--local", "--unset-all", key)
    if _config(root, "--local", "--get", key) is not None:
        raise Refusal(f"git could not unset {key}")


def remove_config_section(root: str, section: str) -> None:
    """Remove a section such as `merge.memtend` from this clone, if it is there. Raises `Refusal` if it stays."""
    _config(root, "--local", "--remove-section", section)
    keys = _config(root, "--local", "--list", "--name-only") or ""
    if any(key.startswith(f"{section}.") for key in keys.splitlines()):
        raise Refusal(f"git could not remove {section} from its config")


def remote_url(root: str) -> str:
    """The URL of origin, else of the first remote, as it is configured; "" for none. It may hold a credential."""
    with repository(root) as repo:
        remotes = repo.remotes if repo else []
        if not remotes:
            return ""
        remote = next((each for each in remotes if each.name == "origin"), remotes[0])
        return str(remote.config_reader.get_value("url", ""))


def merge_base(root: str, first: str, second: str) -> str:
    """The latest commit that both of these commits contain; "" if the clone holds none."""
    with repository(root) as repo:
        return str(repo.git.merge_base(first, second, with_exceptions=False)) if repo else ""


def is_shallow(root: str) -> bool:
    with repository(root) as repo:
        return repo is not None and _is_shallow(repo.git)


def last_commit_date(root: str, path: str) -> str:
    """The date of the file's last commit; "" if it has none, or has changed since."""
    pathspec = f":(literal){path}"
    with repository(root) as repo:
        if repo is None:
            return ""
        if repo.git(no_optional_locks=True).status("--porcelain", "--", pathspec, with_exceptions=False):
            return ""
        return str(repo.git.log("-1", "--no-show-signature", "--format=%as", "--", pathspec, with_exceptions=False))


def read(root: str) -> History:
    """The commits that changed the memory, along first parents so that parallel branches do not zigzag."""
    with repository(root) as repo:
        if repo is None:
            return History([], "This folder is not in a git repository, so it has no history.")
        if not _has_commits(repo.git):
            return History([], "Nothing has been committed yet.")
        # Reading old files there would make git fetch them, and no command uses the network.
        if repo.git.config("--get-regexp", _PARTIAL_CLONE_SETTINGS, with_exceptions=False):
            return History([], "This is a partial clone, whose old files are not on this machine.")
        milestones = []
        listing = repo.git.rev_list("HEAD", "--", layout.MEMORY, first_parent=True, reverse=True, timestamp=True)
        for row in listing.splitlines():
            seconds, commit = row.split()
            milestones.append(Milestone(commit, datetime.fromtimestamp(int(seconds), UTC)))
        if _is_shallow(repo.git):
            return History(milestones, "This is a shallow clone. For the whole history, run: git fetch --unshallow")
        return History(milestones, "" if milestones else "The memory has not been committed yet.")


def worked_on(root: str, since: str, cited: Collection[str]) -> Activity:
    """The cited paths that commits touched since this full timestamp, leaving out memory and hubs."""
    with repository(root) as repo:
        if repo is None or not _has_commits(repo.git):
            return Activity(set())
        shallow = _is_shallow(repo.git)
        is_partial = shallow and bool(repo.git.rev_list("HEAD", "--", max_parents=0, since=since))
        commits = _paths_by_commit(repo.git, since, shallow)
        touched = {path for path in set().union(*commits) if not layout.in_memory(path)}
        found = set()
        for citation in cited:
            paths = {path for path in touched if layout.is_cited_by(path, citation)}
            if paths and not _is_hub(repo.git, citation, paths, commits):
                found.add(citation)
        return Activity(found, is_partial)


def _config(root: str, *arguments: str) -> str | None:
    """What `git config` prints, or None if it fails."""
    with repository(root) as repo:
        if repo is None:
            return None
        status, output, _ = repo.git.config(*arguments, with_exceptions=False, with_extended_output=True)
        return str(output) if status == 0 else None


def _has_commits(git: "Git") -> bool:
    return bool(git.rev_parse("HEAD", verify=True, quiet=True, with_exceptions=False))


def _is_shallow(git: "Git") -> bool:
    return bool(git.rev_parse(is_shallow_repository=True) == "true")


def _paths_by_commit(git: "Git", since: str, shallow: bool) -> list[set[str]]:
    options = ("-z", "--name-only", "--relative", "--no-renames", "--no-merges", "--no-show-signature")
    # Where a shallow clone's history is cut off, a commit has no parent and seems to add every file.
    listing: str = git.log(*options, min_parents=int(shallow), format="%x01", since=since)
    return [set(entry.lstrip("\0\n").split("\0")) - {""} for entry in listing.split("\x01")[1:]]


def _is_hub(git: "Git", citation: str, paths: set[str], commits: list[set[str]]) -> bool:
    """Whether so many commits touch these paths, both lately and ever, that one more says nothing about a fact."""
    recent = sum(not paths.isdisjoint(commit) for commit in commits)
    if recent < 2 or recent <= _HUB_SHARE * len(commits):
        return False
    scope = {citation if path.startswith(f"{citation}/") else path for path in paths}
    return _count_commits(git, scope) > _HUB_SHARE * _count_commits(git)


def _count_commits(git: "Git", paths: Collection[str] = ()) -> int:
    pathspecs = [f":(literal){path}" for path in paths]
    return int(git.rev_list("HEAD", "--", *pathspecs, count=True, no_merges=True))
