"""Lint in a CI job: which commits to check, going by the forge's environment and what the clone holds."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from memtend.core.errors import Unreadable
from memtend.lint import monorepo, run
from memtend.lint.outcome import Outcome
from memtend.lint.rule import ERROR, LEVELS
from memtend.lint.rules import binding, change
from memtend.store import files, git, history
from memtend.store.workspace import Workspace

Environment = Mapping[str, str]

# The variable that each forge sets in its jobs.
_FORGE_VARIABLES = {"github": "GITHUB_ACTIONS", "gitlab": "GITLAB_CI", "azure": "TF_BUILD"}


class Event(NamedTuple):
    """What the forge says. `target` and `target_branch` are a request's; `before` is a push's. Any may be ""."""

    head: str = ""
    target: str = ""
    target_branch: str = ""
    before: str = ""
    default_branch: str = ""


class Range(NamedTuple):
    """`base` is "" when no start can be found. `reason` says what the base is, and `tip` what it forked from."""

    base: str
    head: str
    reason: str
    tip: str = ""


def detect_forge(environment: Environment) -> str:
    for forge, variable in _FORGE_VARIABLES.items():
        if environment.get(variable):
            return forge
    return ""


def check(root: str, forge: str, environment: Environment) -> tuple[Range, Outcome]:
    """Lint the commits of this push or request, in each memory that they touch."""
    commits = _choose_range(root, _read_event(forge, environment))

    def lint(location: str) -> Outcome:
        with Workspace(location, cache=False) as workspace:
            if not commits.base:
                return _lint_without_base(workspace, commits.head)
            return run.lint_range(workspace, commits.tip, commits.head)

    outcome = monorepo.lint_each(root, git.range_paths(root, commits.base, commits.head), lint)
    if not commits.base:
        return commits, outcome
    notice = f"Checked {commits.base[:10]}..{commits.head[:10]}, from {commits.reason}."
    return commits, outcome._replace(notices=[notice, *outcome.notices])


def breaks_a_rule(outcome: Outcome) -> bool:
    """Such a finding fails even a job that only advises, since a rule is the team's own request to be stopped."""
    return any(found.rule == binding.forbidden.id and found.level == ERROR for found in outcome.findings)


def _read_event(forge: str, environment: Environment) -> Event:
    if forge == "github":
        return _github_event(environment.get("GITHUB_EVENT_PATH", ""))
    if forge == "gitlab":
        return Event(
            head=environment.get("CI_COMMIT_SHA", ""),
            target=environment.get("CI_MERGE_REQUEST_DIFF_BASE_SHA", ""),
            target_branch=environment.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", ""),
            before=environment.get("CI_COMMIT_BEFORE_SHA", ""),
            default_branch=environment.get("CI_DEFAULT_BRANCH", ""),
        )
    if forge == "azure":
        return Event(
            head=environment.get("SYSTEM_PULLREQUEST_SOURCECOMMITID", ""),
            target_branch=environment.get("SYSTEM_PULLREQUEST_TARGETBRANCH", ""),
        )
    return Event()


def _github_event(location: str) -> Event:
    payload: Any = {}
    with suppress(Unreadable, ValueError):
        payload = json.loads(files.read_regular(location))

    def value(*keys: str) -> str:
        found = payload
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, str) else ""

    # A request's events have "before" and "after" too, which tell only of its latest push.
    request_head = value("pull_request", "head", "sha")
    return Event(
        head=request_head or value("merge_group", "head_sha") or value("after"),
        target=value("pull_request", "base", "sha") or value("merge_group", "base_sha"),
        target_branch=value("pull_request", "base", "ref"),
        before="" if request_head else value("before"),
        default_branch=value("repository", "default_branch"),
    )


def _choose_range(root: str, event: Event) -> Range:
    """Start from the first of these that lies behind the head: the request's base, the push's, the default branch."""
    head = _commit(root, event.head) or git.require_commit(root, "HEAD")
    before = _commit(root, event.before)
    if _merge_base(root, before, head) != before:
        before = ""  # a force push
    candidates = {
        "the request's base": event.target,
        "the request's target branch": _remote_branch(event.target_branch),
        "the commit before this push": before,
        "the default branch": _default_branch(root, event, head),
    }
    for reason, revision in candidates.items():
        base = _merge_base(root, revision, head)
        if base and base != head:
            return Range(base, head, reason, revision)
    return Range("", head, "")


def _default_branch(root: str, event: Event, head: str) -> str:
    """The one that the forge names, else the first usual one that shares history with the head."""
    if event.default_branch:
        return _remote_branch(event.default_branch)
    for name in ("HEAD", "main", "master"):
        if _merge_base(root, _remote_branch(name), head):
            return _remote_branch(name)
    return ""


def _remote_branch(branch: str) -> str:
    return f"refs/remotes/origin/{branch.removeprefix('refs/heads/')}" if branch else ""


def _commit(root: str, revision: str) -> str:
    """The commit, or "" if the clone lacks it. A forge gives all zeros for none, as before a new branch."""
    return git.commit_id(root, revision) if revision.strip("0") else ""


def _merge_base(root: str, revision: str, head: str) -> str:
    commit = _commit(root, revision)
    return history.merge_base(root, commit, head) if commit else ""


def _lint_without_base(workspace: Workspace, head: str) -> Outcome:
    """Every file is scanned, since any could be new. The rules about change can see only the last commit."""
    change_rules = [rule for rule in run.ALL if rule.check.__module__ in (binding.__name__, change.__name__)]
    outcome = run.lint_range(workspace, "", head, [rule for rule in run.ALL if rule not in change_rules])
    findings = list(outcome.findings)
    notices = [f"No commit to start from, so every file at {head[:10]} was checked."]
    if parent := git.commit_id(workspace.root, f"{head}^"):
        findings += run.lint_range(workspace, parent, head, change_rules).findings
        findings.sort(key=lambda found: LEVELS.index(found.level))
        notices.append("Broken rules, lost facts and missing logs were looked for in the last commit only.")
    elif history.is_shallow(workspace.root):
        unseen = "broken rules, lost facts and missing logs"
        notices.append(f"This clone is shallow, so {unseen} were NOT looked for; fetch its history.")
    return outcome._replace(findings=findings, notices=[*notices, *outcome.notices])
