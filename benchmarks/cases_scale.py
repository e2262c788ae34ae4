"""The same memory with ten and with forty times the facts and logs, and with a long history alone."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import memories
from case import QUERY, Case, event, forget, restore, stage

from memtend.store.cache_folder import cache_folder

READ = {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}
HOOKS = {
    "start": event("SessionStart", source="startup"),
    "subagent": event("SubagentStart", agent_id="agent-{n}"),
    "prompt": event("UserPromptSubmit", prompt=QUERY),
    "before-tool": event("PreToolUse", tool_name="Bash", tool_input={"command": "make test-{n}"}),
    "tool": event("PostToolUse", **READ, tool_response={}),
    "compact": event("PreCompact", trigger="auto"),
    "stop": event("Stop"),
    "end": event("SessionEnd"),
}


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    real = memories.clone(source, scratch / "original")
    add = "memtend add 'Queue number {n} is drained before a deploy.'"
    large = memories.multiplied(real, scratch / "large", 10)
    yield Case("10x: lint, no cache", 30, large, "memory-lint --no-cache", most_runs=5)
    yield Case("10x: lint, warm", 3, large, "memory-lint")
    yield Case("10x: recall", 4, large, f"memtend recall '{QUERY}'")

    long = memories.with_logs(real, scratch / "long", 10_000)
    most_runs = {"lint": 3, "status": 3, "brief": 3, "export": 1, "diff HEAD~1": 1, "log Done.": 3, "review": 3}
    for command, runs in most_runs.items():
        yield Case(f"10,000 logs: {command.split()[0]}", None, long, f"memtend {command}", most_runs=runs)
    yield Case("10,000 logs: add", None, long, add, most_runs=3)
    yield Case("10,000 logs: report", None, long, f"memtend report --output {scratch}/report.html", most_runs=1)

    yield from flat_costs("10,000 logs", memories.clone(long, scratch / "old"), prompt_limit=4)
    yield from flat_costs("40x", memories.multiplied(real, scratch / "forty", 40))


def flat_costs(label: str, repo: Path, prompt_limit: float | None = None) -> Iterator[Case]:
    subprocess.run(["memtend", "init", "--harness", "claude"], cwd=repo, check=True, capture_output=True)
    memories.commit(repo)
    cold = Case("", 12, repo, "", prepare=forget, most_runs=3, megabytes=100)
    for name, payload in HOOKS.items():
        command = f"memtend hook {name} --harness claude"
        yield cold._replace(name=f"{label}: {name} hook, empty cache", command=command, stdin=payload)
    name = f"{label}: pre-commit, one log staged, empty cache"
    yield cold._replace(name=name, command=".git/hooks/pre-commit", prepare=stage_and_forget)
    memories.git(repo, "reset", "-q")
    restore(repo)

    recall = Case(f"{label}: recall, empty cache", 100, repo, f"memtend recall '{QUERY}'", megabytes=200)
    yield recall._replace(prepare=forget, most_runs=1)
    yield recall._replace(name=f"{label}: recall, warm", limit=None, most_runs=5)
    for name, limit in (("start", 3), ("prompt", prompt_limit)):
        yield Case(f"{label}: {name} hook, warm", limit, repo, f"memtend hook {name} --harness claude", HOOKS[name])

    tree = repo.with_name(f"{repo.name}-tree")
    memories.git(repo, "worktree", "add", "-q", "--detach", str(tree))
    fresh = recall._replace(repo=tree, prepare=forget_own, most_runs=5)
    yield fresh._replace(name=f"{label}: recall, new work tree", limit=20)
    start = "memtend hook start --harness claude"
    yield fresh._replace(name=f"{label}: start hook, new work tree", limit=12, command=start, stdin=HOOKS["start"])


def stage_and_forget(repo: Path) -> None:
    stage("memory/sessions/2030-01-01-000000.md")(repo)
    forget(repo)


def forget_own(tree: Path) -> None:
    """What is left is what other work trees have shared."""
    shutil.rmtree(cache_folder(str(tree)), ignore_errors=True)
