"""The check that a CI job runs.

Which commits a CI job should check, going by the forge's environment and what the clone holds."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from memtend.core.errors import Unreadable
from memtend.lint import run
from memtend.lint.outcome import Outcome
from memtend.lint.rule import LEVELS
from memtend.lint.rules import change
from memtend.store import files, git
from memtend.store.workspace import Workspace

Environment = Mapping[str, str]

_SIGNS = {"github": "GITHUB_ACTIONS", "gitlab": "GITLAB_CI", "azure": "TF_BUILD"}


class Event(NamedTuple):
    """What the forge says. `target` and `target_branch` are a request's; `before` is a push's. Any may be ""."""

    head: str = ""
    target: str = ""
    target_branch: str = ""
    before: str = ""
    default_branch: str = ""


class Range(NamedTuple):
    """`base` is "" when no start can be found. `reason` says what the base is."""

    base: str
    head: str
    reason: str


def detect_forge(environment: Environment) -> str:
    return next((name for name, variable in _SIGNS.items() if environment.get(variable)), "")


def event_of(forge: str, environment: Environment) -> Event:
    def value(name: str) -> str:
        return environment.get(name, "")

    if forge == "github":
        return _github_event(value("GITHUB_EVENT_PATH"))
    if forge == "gitlab":
        request = value("CI_MERGE_REQUEST_DIFF_BASE_SHA"), value("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        return Event(value("CI_COMMIT_SHA"), *request, value("CI_COMMIT_BEFORE_SHA"), value("CI_DEFAULT_BRANCH"))
    if forge == "azure":
        return Event(value("SYSTEM_PULLREQUEST_SOURCECOMMITID"), "", value("SYSTEM_PULLREQUEST_TARGETBRANCH"))
    return Event()


def choose(root: str, event: Event) -> Range:
    """On a new branch "before" is all zeros, and after a force push it is gone or leads elsewhere."""
    head = _commit(root, event.head) or git.require_commit(root, "HEAD")
    before = _commit(root, event.before)
    is_plain_push = before and git.line(root, "merge-base", before, head) == before
    candidates = [
        (event.target, "the request's base"),
        (_remote(event.target_branch), "the request's target branch"),
        (before if is_plain_push else "", "the commit before this push"),
        *((_remote(name), "the default branch") for name in _default_branches(event)),
    ]
    for revision, reason in candidates:
        fork = (base := _commit(root, revision)) and git.line(root, "merge-base", base, head)
        if fork and fork != head:
            return Range(fork, head, reason)
        if fork and reason == "the default branch":
            break
    return Range("", head, "")


def _default_branches(event: Event) -> tuple[str, ...]:
    return (event.default_branch,) if event.default_branch else ("HEAD", "main", "master")


def _remote(branch: str) -> str:
    return branch and f"refs/remotes/origin/{branch.removeprefix('refs/heads/')}"


def _commit(root: str, revision: str) -> str:
    return git.commit_id(root, revision) if revision.strip("0") else ""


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
    return Event(
        value("pull_request", "head", "sha") or value("merge_group", "head_sha") or value("after"),
        value("pull_request", "base", "sha") or value("merge_group", "base_sha"),
        value("pull_request", "base", "ref"),
        "" if value("pull_request", "head", "sha") else value("before"),
        value("repository", "default_branch"),
    )


def check(root: str, forge: str, environment: Environment) -> tuple[Range, Outcome]:
    span = choose(root, event_of(forge, environment))
    with Workspace(root, cache=False) as workspace:
        if span.base:
            outcome = run.lint_range(workspace, span.base, span.head)
            notices = [f"Checked {span.base[:10]}..{span.head[:10]}, from {span.reason}."]
        else:
            outcome, notices = _without_base(workspace, span.head)
    return span, outcome._replace(notices=[*notices, *outcome.notices])


def _without_base(workspace: Workspace, head: str) -> tuple[Outcome, list[str]]:
    """Every file is scanned, since any could be new. The rules about change can see only the last commit."""
    outcome = run.lint_range(workspace, "", head, [rule for rule in run.ALL if rule not in change.RULES])
    notices = [f"No commit to start from, so every file at {head[:10]} was checked."]
    if parent := git.commit_id(workspace.root, f"{head}^"):
        findings = [*outcome.findings, *run.lint_range(workspace, parent, head, change.RULES).findings]
        outcome = outcome._replace(findings=sorted(findings, key=lambda found: LEVELS.index(found.level)))
        notices.append("Lost facts and missing logs were looked for in the last commit only.")
    elif git.line(workspace.root, "rev-parse", "--is-shallow-repository") == "true":
        notices.append("This clone is shallow, so lost facts and missing logs were NOT looked for; fetch its history.")
    return outcome, notices
