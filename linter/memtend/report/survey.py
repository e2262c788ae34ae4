"""Everything that the report shows, gathered as data that is safe to show."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.errors import Refusal, UsageError
from memtend.core.memory import Memo, Memory
from memtend.lint import run
from memtend.recall import serve
from memtend.recall.brief import Request, compose
from memtend.report import export, status
from memtend.secrets.screening import SafeFiles, redacted_json
from memtend.store import files, git, local_state
from memtend.store import history as milestones
from memtend.store.git_tree import GitTree
from memtend.store.history import Milestone
from memtend.store.laying import with_fragments
from memtend.store.workspace import Workspace
from memtend.write import review
from memtend.write.writer import Writer

# Yields what it is given, and may show progress meanwhile.
Track = Callable[[Sequence[Milestone]], Iterable[Milestone]]

# Measuring a commit takes time in proportion to its files, so a large memory is sampled more thinly.
_FEWEST_SAMPLES, _MOST_SAMPLES, _FILES_MEASURED = 6, 24, 60_000


class Size(NamedTuple):
    """`files` is the bytes that an agent reads at the start without the tool; `brief` is what it reads with it."""

    live: int
    archived: int
    sessions: int
    files: int
    brief: int


class Growth(NamedTuple):
    """`samples` are spread evenly over `commits` commits, and include the first and the last."""

    now: Size
    samples: list[tuple[Milestone, Size]]
    commits: int
    gap: str


def measure(workspace: Workspace, track: Track = iter) -> Growth:
    now = _size(workspace.memory)
    history = milestones.read(workspace.root)
    wanted = max(_FEWEST_SAMPLES, min(_MOST_SAMPLES, _FILES_MEASURED // max(1, len(workspace.memory.paths))))
    # Old versions stay out of the cache, which every hook has to load.
    memo = Memo()
    memo.results = {digest: dict(known) for digest, known in workspace.memory.memo.results.items()}
    samples = []
    for milestone in track(_spread(history.milestones, wanted)):
        with suppress(Refusal):  # an old commit that was past the limits cannot be mended
            memory = with_fragments(Memory(GitTree.of_commit(workspace.objects, milestone.commit), memo))
            samples.append((milestone, _size(memory)))
    return Growth(now, samples, len(history.milestones), history.gap)


def _spread(commits: list[Milestone], wanted: int) -> list[Milestone]:
    if len(commits) <= wanted:
        return commits
    return [commits[step * (len(commits) - 1) // (wanted - 1)] for step in range(wanted)]


def _size(memory: Memory) -> Size:
    threads = [file.path for file in memory.thread_files if any(fact.is_open for fact in file.facts)]
    read = [layout.INSTRUCTIONS, layout.CONTINUITY, layout.VISION, *threads, *(log.path for log in memory.logs[-1:])]
    files = sum(len(memory.source(path).text.encode(errors="replace")) for path in read)
    # The brief that everyone shares: without one person's preferences, or what today's work tree would steer it to.
    request = Request(serve.BUDGET, agent="", steered=(), personal=(), gone=lambda _: [])
    brief = len(compose(SafeFiles(memory), Decay(memory), request).text.encode(errors="replace"))
    return Size(len(memory.live), len(memory.archived), len(memory.logs), files, brief)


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
        growth=measure(workspace, track),
        **redacted_json(checks, memory),
    )


def _next_review(root: str) -> dict[str, Any]:
    """`refusal` says why a review could not run, and is "" when it could."""
    try:
        result = review.review(Writer(root, dry_run=True)).result
    except Refusal as error:
        return {key: [] for key in _REVIEW_KEYS} | {"held_back": {}, "refusal": error.message}
    return {key: result[key] for key in _REVIEW_KEYS} | {"refusal": result.get("skipped", "")}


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
