"""Export, diff and report at 40 times the memory, with an empty cache. Only their memory has a limit."""

from collections.abc import Iterator
from pathlib import Path

import memories
from case import Case, forget


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    large = memories.multiplied(memories.clone(source, scratch / "original"), scratch / "large", 40)
    # The last commit adds 39 of the 40 copies, so this diff holds nearly every fact and log.
    commands = {
        "export": "export",
        "diff": "diff HEAD~1",
        "diff as JSON": "diff HEAD~1 --json",
        "diff as markdown": "diff HEAD~1 --format markdown",
        "report": f"report --output {scratch}/report.html",
    }
    for name, command in commands.items():
        yield Case(f"40x, no cache: {name}", None, large, f"memtend {command}", "", forget, most_runs=1, megabytes=200)
