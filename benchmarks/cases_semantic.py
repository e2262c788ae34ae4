"""Search by meaning. It needs the extra `semantic`, and fetches the default model into the scratch home."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import memories
from case import QUERY, Case, event

PROMPT = "memtend hook prompt --harness claude"


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    real = memories.clone(source, scratch / "real")
    turned_on = subprocess.run(["memtend", "embed"], cwd=real, capture_output=True, text=True)
    if turned_on.returncode:
        print(f"No rows for search by meaning: {turned_on.stderr}", file=sys.stderr)
        return
    yield Case("meaning: recall", 12, real, f"memtend recall '{QUERY}'", megabytes=250)
    yield Case("meaning: prompt hook", 12, real, PROMPT, event("UserPromptSubmit", prompt=QUERY), megabytes=250)
    yield Case("meaning: prompt hook, small talk", 1.5, real, PROMPT, event("UserPromptSubmit", prompt="ok, thanks"))
    subprocess.run(["memtend", "embed", "--off"], cwd=real, check=True, capture_output=True)
