"""The same memory with ten times the facts, and with a long history."""

from collections.abc import Iterator
from pathlib import Path

import memories
from case import QUERY, Case, event


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    real = memories.clone(source, scratch / "original")
    prompt = event("UserPromptSubmit", prompt=QUERY)
    add = "memtend add 'Queue number {n} is drained before a deploy.'"
    large = memories.multiplied(real, scratch / "large", 10)
    yield Case("10x: lint, no cache", 30, large, "memory-lint --no-cache", most_runs=5)
    yield Case("10x: lint, warm", 3, large, "memory-lint")
    yield Case("10x: recall", 4, large, f"memtend recall '{QUERY}'")

    long = memories.with_logs(real, scratch / "long", 10_000)
    yield Case("10,000 logs: prompt hook", 4, long, "memtend hook prompt --harness claude", prompt)
    for command in ("lint", "status", "brief", f"recall '{QUERY}'", "export", "diff HEAD~1", "log Done.", "review"):
        yield Case(f"10,000 logs: {command.split()[0]}", None, long, f"memtend {command}", most_runs=3)
    yield Case("10,000 logs: add", None, long, add, most_runs=3)
    yield Case("10,000 logs: report", None, long, f"memtend report --output {scratch}/report.html", most_runs=1)
