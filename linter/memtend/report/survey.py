"""Everything that the report shows, gathered as data that is safe to show."""

import os
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.errors import Refusal, UsageError
from memtend.lint import run
from memtend.report import export, growth, status
from memtend.report.growth import Growth, Track
from memtend.secrets.screening import sealed
from memtend.store import files, git, local_state
from memtend.store.workspace import Workspace
from memtend.write import review
from memtend.write.writer import Writer

_DEFAULT_NAME = "report.html"
_REVIEW_KEYS = ("archived", "reactivated", "refreshed", "held_back", "opened", "for_a_person")


class Survey(NamedTuple):
    """`memory`, `status` and `findings` are the JSON of export, status and lint. `review` is a dry run's result."""

    name: str
    commit: str
    has_uncommitted: bool
    memory: dict[str, Any]
    status: dict[str, Any]
    findings: list[dict[str, Any]]
    review: dict[str, Any]
    stalled: list[str]
    growth: Growth


def survey(root: str, track: Track = iter) -> Survey:
    # First, because it opens a workspace of its own, whose cache the next one then loads.
    review = _next_review(root)
    with Workspace(root) as workspace:
        return _gather(workspace, review, track)


def _gather(workspace: Workspace, review: dict[str, Any], track: Track) -> Survey:
    root, memory = workspace.root, workspace.memory
    exported = export.export(memory)
    checks = {
        "status": status.status(workspace),
        "findings": run.lint_work_tree(workspace).as_json()["findings"],
        "stalled": [thread.id for thread in Decay(memory).stalled],
        "review": review,
    }
    return Survey(
        name=exported["state"].get("project") or os.path.basename(root),
        commit=git.commit_id(root, "HEAD"),
        has_uncommitted=any(map(layout.belongs, git.uncommitted_paths(root))),
        memory=exported,
        growth=growth.measure(workspace, track),
        **sealed(checks, memory),
    )


def _next_review(root: str) -> dict[str, Any]:
    """`refusal` says why a review could not run, and is "" when it could."""
    try:
        result = review.review(Writer(root, dry_run=True)).result
    except Refusal as error:
        return {key: [] for key in _REVIEW_KEYS} | {"held_back": {}, "refusal": error.message}
    return {key: result[key] for key in _REVIEW_KEYS} | {"refusal": ""}


def destination(root: str, given: str | None) -> str:
    """Where the page goes, with its folder made. By default that is a folder which git ignores."""
    if given is None:
        return os.path.join(local_state.prepare(root), _DEFAULT_NAME)
    location = os.path.abspath(given)
    if given.endswith(("/", os.sep)) or os.path.isdir(location):
        raise UsageError(f"--output {given} is a folder", f"name a file, such as {os.path.join(given, _DEFAULT_NAME)}")
    if os.path.islink(location) or (os.path.exists(location) and not os.path.isfile(location)):
        raise UsageError(f"--output {given} is a link or a special file", "name a file, or - for standard output")
    if os.path.realpath(location).startswith(os.path.realpath(os.path.join(root, layout.MEMORY)) + os.sep):
        raise UsageError(f"--output {given} is inside the memory", f"name a file outside {layout.MEMORY}/")
    os.makedirs(os.path.dirname(location), exist_ok=True)
    return location


def save(location: str, page: bytes) -> None:
    try:
        files.replace(location, page)
    except OSError as error:
        raise Refusal(f"{location} cannot be written: {error.strerror}", "name another file with --output") from None
