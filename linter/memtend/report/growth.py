"""The size of the memory, today and at commits spread over its history."""

from contextlib import suppress
from typing import NamedTuple

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.errors import Refusal
from memtend.core.memory import Memo, Memory
from memtend.recall import serve
from memtend.recall.brief import Request, compose
from memtend.report.census import census
from memtend.secrets.screening import SafeFiles
from memtend.store import history as milestones
from memtend.store import progress
from memtend.store.git_tree import GitTree
from memtend.store.history import Milestone
from memtend.store.laying import with_fragments
from memtend.store.workspace import Workspace

# Measuring a commit takes time in proportion to its files, so a large memory is sampled more thinly.
_FEWEST_SAMPLES, _MOST_SAMPLES, _FILES_MEASURED = 6, 24, 60_000


class Size(NamedTuple):
    """`files` is the bytes that an agent reads at the start without the tool; `brief` is what it reads with it."""

    in_force: int
    open_threads: int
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


def measure(workspace: Workspace) -> Growth:
    now = _size(workspace.memory)
    history = milestones.read(workspace.root)
    wanted = max(_FEWEST_SAMPLES, min(_MOST_SAMPLES, _FILES_MEASURED // max(1, len(workspace.memory.paths))))
    # Old versions stay out of the cache, which every hook has to load.
    memo = Memo()
    memo.results = {digest: dict(known) for digest, known in workspace.memory.memo.results.items()}
    samples = []
    for milestone in progress.track(_spread(history.milestones, wanted), "Measuring the history"):
        with suppress(Refusal):  # an old commit that was past the limits cannot be mended
            memory = Memory(GitTree.of_commit(workspace.objects, milestone.commit), memo)
            is_as_now = _has_same_files(memory, workspace.memory.stored)
            samples.append((milestone, now if is_as_now else _size(with_fragments(memory))))
    return Growth(now, samples, len(history.milestones), history.gap)


def _has_same_files(one: Memory, other: Memory) -> bool:
    return one.paths == other.paths and all(one.digest(path) == other.digest(path) for path in one.paths)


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
    ids = census(memory)
    return Size(len(ids.in_force), len(ids.open_threads), len(ids.archived), len(memory.logs), files, brief)
