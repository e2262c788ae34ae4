"""The readers with 20 sibling work trees and 3 extended memories, each as large as the memory itself."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import memories
from case import QUERY, Case, event, numbers
from cases_hooks import AFTER, BEFORE, KNOWN, PLAIN, after, fact, require_answer, rule, wired

from memtend.core import layout

SIBLINGS = 20
INSIDE = ("vendor/platform", "vendor/security")


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    repo = wired(source, scratch / "shop", fact("whole-cents", f"Amounts in `{KNOWN}` are whole cents."))
    extend(repo, scratch / "team")
    for number in range(SIBLINGS):
        memories.git(repo, "worktree", "add", "-q", "-b", f"task-{number}", f"../task-{number}")
        memtend(scratch / f"task-{number}", "add", f"Task {number} found that `{KNOWN}` rounds in step {number}.")
        memtend(scratch / f"task-{number}", "thread", "open", f"Finish the work on queue {number}.")
    require_answer(repo, AFTER, after("Read", file_path=KNOWN), "not merged")
    require_answer(
        repo, BEFORE, event("PreToolUse", tool_name="Bash", tool_input={"command": "git push remote1"}), "team"
    )

    def write_next_door(_: Path) -> None:
        memtend(scratch / "task-0", "add", f"Shard {next(numbers)} drains first.")

    command = event("PreToolUse", tool_name="Bash", tool_input={"command": "make test-{n}"})
    prompt = event("UserPromptSubmit", prompt=QUERY)
    yield Case("sources: tool hook, a read with nothing to show", 1.3, repo, AFTER, after("Read", file_path=PLAIN))
    yield Case("sources: tool hook, a read with facts", 1.3, repo, AFTER, after("Read", file_path=KNOWN))
    yield Case("sources: before-tool, a command", 1.3, repo, BEFORE, command)
    yield Case("sources: prompt hook", None, repo, "memtend hook prompt --harness claude", prompt)
    yield Case("sources: brief", 3, repo, "memtend brief")
    yield Case("sources: recall", 3, repo, f"memtend recall {QUERY}")
    first = "sources: tool hook, the first after a sibling writes"
    yield Case(first, None, repo, AFTER, after("Read", file_path=PLAIN), prepare=write_next_door, most_runs=3)


def extend(repo: Path, outside: Path) -> None:
    """Two memories by the policy, and one with rules by git's config."""
    for target in (*(repo / path for path in INSIDE), outside):
        shutil.copytree(repo / layout.MEMORY, target / layout.MEMORY, ignore=shutil.ignore_patterns("sessions"))
        for path in (target / layout.MEMORY).rglob("*.md"):
            # Under ids of its own, or the nearer memory would hide every fact.
            text = re.sub(r"\b(id|supersedes|superseded-by): ", rf"\1: {target.name}-", path.read_text("utf-8"))
            path.write_text(text.replace(KNOWN, "elsewhere.py"), "utf-8")
    with (outside / layout.CONTINUITY).open("a", encoding="utf-8") as file:
        file.write("".join(map(rule, range(20))))
    with (repo / layout.POLICY).open("a", encoding="utf-8") as file:
        file.write(f"\n- extends: {', '.join(INSIDE)}\n")
    memtend(repo, "migrate", "--fragments")
    memories.git(repo, "config", "memtend.extends", str(outside))
    memories.commit(repo)


def memtend(repo: Path, *arguments: str) -> None:
    subprocess.run(["memtend", *arguments], cwd=repo, check=True, capture_output=True)
