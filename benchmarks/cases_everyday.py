"""Everyday commands and hooks, on the memory as it is."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import memories
from case import QUERY, Case, event, forget, restore, stage


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    real = memories.clone(source, scratch / "real")
    yield Case("lint, no cache", 2.5, real, "memory-lint --no-cache")
    yield Case("lint, filling an empty cache", 2.5, real, "memory-lint", prepare=forget)
    yield Case("lint, warm", 1.6, real, "memory-lint")
    yield Case("brief", 2, real, "memtend brief")
    yield Case("recall", 2, real, f"memtend recall '{QUERY}'")
    yield Case("report", None, real, f"memtend report --output {scratch}/report.html", most_runs=3)
    merge = f"memtend merge-file {scratch}/base {scratch}/ours {scratch}/theirs --path memory/continuity.md"
    yield Case("merge-file", 2, real, merge, prepare=write_sides)

    written = memories.clone(source, scratch / "written")
    add = "memtend add 'Queue number {n} is drained before a deploy.'"
    yield Case("add", 3, written, add)
    yield Case("log", 3, written, "memtend log 'Drained queue {n}.'")
    yield Case("review", 6, memories.clone(source, scratch / "reviewed"), "memtend review", prepare=restore)

    hooked = memories.clone(source, scratch / "hooked")
    subprocess.run(["memtend", "init", "--harness", "claude"], cwd=hooked, check=True, capture_output=True)
    memories.commit(hooked)
    # No hook may be slower than in 0.1.0. A limit with two decimals is its time there, and any other its limit.
    hook = ".git/hooks/pre-commit"
    yield Case("pre-commit, one log staged", 1.33, hooked, hook, prepare=stage("memory/sessions/2030-01-01-000000.md"))
    yield Case("pre-commit, code staged", 0.7, hooked, hook, prepare=stage("code.py"))
    tool = {"tool_name": "Bash", "tool_input": {"command": "make test-{n}"}, "tool_response": {"stdout": "ok"}}
    prompt = event("UserPromptSubmit", prompt=QUERY)
    yield Case("tool hook", 0.62, hooked, "memtend hook tool --harness claude", event("PostToolUse", **tool))
    yield Case("prompt hook", 1.12, hooked, "memtend hook prompt --harness claude", prompt)
    yield Case("start hook", 2, hooked, "memtend hook start --harness claude", event("SessionStart", source="startup"))


def write_sides(repo: Path) -> None:
    """Each side rewords a fact of its own."""
    base = (repo / "memory/continuity.md").read_text("utf-8")
    footer = "\n  <!-- id:"
    sides = {
        "ours": base.replace(footer, f" Ours.{footer}", 1),
        "theirs": f" Theirs.{footer}".join(base.rsplit(footer, 1)),
    }
    for name, text in {"base": base, **sides}.items():
        (repo.parent / name).write_text(text, "utf-8")
