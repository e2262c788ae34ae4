"""Score `recall --in facts` on a memory's own history, beside grep and BM25. A log's opening words are the query.

Session recall@10: 40 words must find the facts that the log referenced, in the memory as it was before that log.
Known-item MRR@10: 10 words must find a fact that the log created, in today's memory without that log.
Search goes by meaning too if `memtend embed` has turned that on.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from baselines import BASELINES

from memtend.core import layout, logs
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.recall import serve
from memtend.store import git
from memtend.store.workspace import Workspace

_NOT_AN_ACCOUNT = r"(?m)^#.*|^\*\*(?:Type|Date|Branch):\*\*.*|\*\*User:\*\*|\[\[[^]]*\]\]|[*`]"


class Trial(NamedTuple):
    memory: Memory
    query: str
    named: set[str]


class Replay(Workspace):
    """Serves a memory that is not the one on disk."""

    shown: Memory

    @property
    def memory(self) -> Memory:
        return self.shown

    def ranking(self, memory: Memory, query: str) -> list[str]:
        self.shown, self.with_others = memory, None
        return [result["id"] for result in serve.recall(self, query, ["facts"])]


def sessions(workspace: Workspace, today: Memory) -> Iterator[Trial]:
    for log in today.logs:
        parents = git.line(workspace.root, "log", "--first-parent", "--diff-filter=A", "--format=%P", "--", log.path)
        right = labelled(log, "referenced") - labelled(log, "created")
        if parents and right:
            then = workspace.at(parents.split()[0])
            then = then.without([path for path in then.paths if layout.is_log(path) and path >= log.path])
            yield Trial(then, opening(today, log, 40), right)


def known_items(_: Workspace, today: Memory) -> Iterator[Trial]:
    for log in today.logs:
        yield Trial(today.without([log.path]), opening(today, log, 10), labelled(log, "created"))


def labelled(log: Log, label: str) -> set[str]:
    return {reference.id for reference in log.references if reference.label.startswith(label)}


def opening(memory: Memory, log: Log, words: int) -> str:
    """Ids are taken out, since they would give the answer away."""
    text = re.sub(_NOT_AN_ACCOUNT, " ", logs.summary(memory.source(log.path)))
    text = re.sub(r"\w+(?:[.-]\w+)+", lambda word: " " if word[0] in memory.by_id else word[0], text)
    return " ".join(text.split()[:words])


def recall(first_ten: list[str], right: set[str]) -> float:
    return len(right.intersection(first_ten)) / len(right)


def reciprocal_rank(first_ten: list[str], right: set[str]) -> float:
    return next((1 / rank for rank, name in enumerate(first_ten, 1) if name in right), 0)


def row(replay: Replay, trials: Iterator[Trial], measure: Callable[[list[str], set[str]], float]) -> str:
    methods = [*BASELINES.values(), replay.ranking]
    scores = []
    for memory, query, named in trials:
        right = named & {fact.id for fact in (*memory.live, *memory.archived)}
        if query and right:
            scores.append([measure(rank(memory, query)[:10], right) for rank in methods])
    return " | ".join([str(len(scores)), *(f"{mean(column):.3f}" for column in zip(*scores, strict=True))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone, with its history, that has a memory")
    root = str(parser.parse_args().repository.resolve())
    print(f"| Measure | Queries | {' | '.join(BASELINES)} | memtend |\n|---|---|---|---|---|")
    with Replay(root) as replay:
        today = replay.at(git.require_commit(root, "HEAD"))
        print(f"| Known-item MRR | {row(replay, known_items(replay, today), reciprocal_rank)} |", flush=True)
        print(f"| Session recall@10 | {row(replay, sessions(replay, today), recall)} |")


if __name__ == "__main__":
    main()
