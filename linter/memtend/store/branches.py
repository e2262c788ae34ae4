"""Whether the work tree is on the default branch, from what the clone knows. It never uses the network."""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from memtend.store import git

SETTING = "memtend.defaultBranch"
_USUAL_NAMES = ("main", "master", "trunk")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"
_SETTINGS = r"^(memtend\.defaultbranch|init\.defaultbranch|remote\..*\.url)$"


class Position(NamedTuple):
    """`branch` is "" on a detached HEAD, and `default` when it cannot be told. `refs` are all the branches."""

    branch: str
    default: str
    refs: Collection[str] = ()
    in_repository: bool = True

    @property
    def is_off_default(self) -> bool:
        """Also when unsure: a fragment is right anywhere."""
        return self.in_repository and not (self.branch and self.branch == self.default)

    @property
    def shared_refs(self) -> list[str]:
        """The default branch, and all that was pushed, under any name. A file in any of them may have landed."""
        defaults = {self.default} if self.default else set(_USUAL_NAMES) - {self.branch}
        return [ref for ref in self.refs if ref.startswith(_REMOTE) or _name(ref) in defaults]


def position(root: str) -> Position:
    head = git.start(root, "symbolic-ref", "--quiet", "HEAD")
    settings = git.start(root, "config", "-z", "--get-regexp", _SETTINGS)
    listing = git.attempt(root, "for-each-ref", "--format=%(refname) %(symref)", _LOCAL, _REMOTE)
    branch = os.fsdecode(git.tolerating(head) or b"").strip().removeprefix(_LOCAL)
    config = dict(entry.partition("\n")[::2] for entry in git.split(git.tolerating(settings)))
    if listing is None:
        return Position("", "", in_repository=False)
    targets = dict(row.partition(" ")[::2] for row in os.fsdecode(listing).splitlines())
    refs = [ref for ref, target in targets.items() if not target]
    branch = branch or _branch_of_pipeline(root)
    default = config.get(SETTING.lower()) or _named_by_remote(targets) or _named_by_pipeline(root, branch)
    return Position(branch, default or _likely_default(branch, refs, config), refs)


def is_shared(root: str, where: Position, path: str) -> bool:
    """Whether a file has landed, or has been pushed and so may have landed unseen."""
    request = "".join(f"{ref}:./{path}\n" for ref in where.shared_refs)
    answer = git.attempt(root, "cat-file", "--batch-check=%(objecttype)", stdin=os.fsencode(request))
    return b"blob" in (answer or b"").splitlines()


def _name(ref: str) -> str:
    return ref.removeprefix(_LOCAL) if ref.startswith(_LOCAL) else ref.removeprefix(_REMOTE).partition("/")[2]


def _named_by_remote(targets: Mapping[str, str]) -> str:
    """What a remote's HEAD was when it was cloned: origin's, or the one that all others agree on."""
    if target := targets.get(f"{_REMOTE}origin/HEAD"):
        return _name(target)
    names = {_name(target) for ref, target in targets.items() if target and ref.startswith(_REMOTE)}
    return names.pop() if len(names) == 1 else ""


def _is_pipeline_commit(root: str, variable: str) -> bool:
    """A pipeline's variables reach every repository that its job makes, and describe only one."""
    return variable in os.environ and os.environ[variable] == git.commit_id(root, "HEAD")


def _branch_of_pipeline(root: str) -> str:
    """GitLab and Azure check out a commit, not a branch."""
    if _is_pipeline_commit(root, "CI_COMMIT_SHA"):
        return os.environ.get("CI_COMMIT_BRANCH", "")
    ref = os.environ.get("BUILD_SOURCEBRANCH", "")
    return _name(ref) if ref.startswith(_LOCAL) and _is_pipeline_commit(root, "BUILD_SOURCEVERSION") else ""


def _named_by_pipeline(root: str, branch: str) -> str:
    if _is_pipeline_commit(root, "CI_COMMIT_SHA"):
        return os.environ.get("CI_DEFAULT_BRANCH", "")
    # GitHub runs a scheduled workflow on the default branch only.
    is_scheduled = os.environ.get("GITHUB_EVENT_NAME") == "schedule" and os.environ.get("GITHUB_REF_NAME") == branch
    return branch if is_scheduled and _is_pipeline_commit(root, "GITHUB_SHA") else ""


def _likely_default(branch: str, refs: Collection[str], config: Mapping[str, str]) -> str:
    """The one branch with a usual name; failing that, the only branch of a repository that has no remote."""
    names = {*map(_name, refs), branch} - {""}
    usual = names.intersection([*_USUAL_NAMES, config.get("init.defaultbranch", "")])
    if len(usual) == 1:
        return usual.pop()
    has_remote = any(key.startswith("remote.") for key in config)
    is_alone = len(names) == 1 and not (has_remote and refs)
    return names.pop() if is_alone else ""
