"""Time every command that has a speed limit, against the yardstick Y: `python -c "import click"`.

Each run of a command is followed by one of Y, and the figure is the ratio of the two medians. Everything happens in
scratch clones with a scratch home. Exits 1 if a limit is missed. Needs a POSIX system.
"""

import argparse
import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import memories

from memtend.store.cache import cache_folder

YARDSTICK = [sys.executable, "-c", "import click"]
CORPUS = Path(__file__).resolve().parents[2] / "shared/corpus/mercury-composable.bundle"
QUERY = "kafka consumer retry after a rebalance"
LOG = "# Session (2030-01-01T00:00:00.000Z)\n\n**Agent:** Codex\n\nRun {}.\n\n## Memory References\n\n(none)\n"
MEGABYTES = 150
numbers = itertools.count()


class Case(NamedTuple):
    """`{n}` in the command or its input is a fresh number. `prepare` runs, untimed, before each run."""

    name: str
    limit: float | None
    repo: Path
    command: str
    stdin: str = ""
    prepare: Callable[[Path], object] = lambda repo: None
    codes: tuple[int, ...] = (0,)
    most_runs: int = 1000


def cases(scratch: Path, source: Path, beside: list[str]) -> Iterator[Case]:
    real = memories.clone(source, scratch / "real")
    yield Case("lint, no cache", 3, real, "memory-lint --no-cache")
    yield Case("lint, filling an empty cache", 3, real, "memory-lint", prepare=forget)
    yield Case("lint, warm", 1.6, real, "memory-lint")
    for command in beside:
        yield Case(command[:40], None, real, command, codes=(0, 1))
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
    hook = ".git/hooks/pre-commit"
    yield Case("pre-commit, one log staged", 1.5, hooked, hook, prepare=stage("memory/sessions/2030-01-01-000000.md"))
    yield Case("pre-commit, code staged", 0.7, hooked, hook, prepare=stage("code.py"))
    tool = {"tool_name": "Bash", "tool_input": {"command": "make test-{n}"}, "tool_response": {"stdout": "ok"}}
    prompt = event("UserPromptSubmit", prompt=QUERY)
    yield Case("tool hook", 0.8, hooked, "memtend hook tool --harness claude", event("PostToolUse", **tool))
    yield Case("prompt hook", 1.5, hooked, "memtend hook prompt --harness claude", prompt)
    yield Case("start hook", 2, hooked, "memtend hook start --harness claude", event("SessionStart", source="startup"))

    large = memories.tenfold(real, scratch / "large")
    yield Case("10x: lint, no cache", 30, large, "memory-lint --no-cache", most_runs=5)
    yield Case("10x: lint, warm", 3, large, "memory-lint")
    yield Case("10x: recall", 4, large, f"memtend recall '{QUERY}'")

    long = memories.with_logs(real, scratch / "long", 10_000)
    yield Case("10,000 logs: prompt hook", 4, long, "memtend hook prompt --harness claude", prompt)
    for command in ("lint", "status", "brief", f"recall '{QUERY}'", "export", "diff HEAD~1", "log Done.", "review"):
        yield Case(f"10,000 logs: {command.split()[0]}", None, long, f"memtend {command}", most_runs=3)
    yield Case("10,000 logs: add", None, long, add, most_runs=3)
    yield Case("10,000 logs: report", None, long, f"memtend report --output {scratch}/report.html", most_runs=1)


def event(name: str, **fields: object) -> str:
    return json.dumps({"session_id": "session-{n}", "cwd": ".", "hook_event_name": name, **fields})


def stage(path: str) -> Callable[[Path], None]:
    def prepare(repo: Path) -> None:
        memories.git(repo, "reset", "-q")
        (repo / path).write_text(LOG.format(next(numbers)))
        memories.git(repo, "add", path)

    return prepare


def forget(repo: Path) -> None:
    shutil.rmtree(cache_folder(str(repo)), ignore_errors=True)


def restore(repo: Path) -> None:
    memories.git(repo, "checkout", "-q", ".")
    memories.git(repo, "clean", "-qfdx")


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


def run(command: list[str], case: Case, stdin: str = "") -> tuple[float, float]:
    """Wall time in seconds, and peak memory in megabytes."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
        source.write(stdin.encode())
        source.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=case.repo, stdin=source, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in case.codes:
            output.seek(0)
            sys.exit(f"{shlex.join(command)} failed:\n{output.read().decode()[-2000:]}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(case: Case, runs: int) -> bool:
    """Print one row, and say whether the case is within its limits."""
    times, yardsticks, peak = [], [], 0.0
    for attempt in range(1 + min(runs, case.most_runs)):
        case.prepare(case.repo)
        number = str(next(numbers))
        seconds, megabytes = run(
            shlex.split(case.command.replace("{n}", number)), case, case.stdin.replace("{n}", number)
        )
        if attempt:  # the first run fills the caches
            times.append(seconds)
            yardsticks.append(run(YARDSTICK, case)[0])
            peak = max(peak, megabytes)
    ratio = median(times) / median(yardsticks)
    within = case.limit is None or (ratio <= case.limit and peak <= MEGABYTES)
    limit = "" if case.limit is None else f"{case.limit} Y" + ("" if within else ", MISSED")
    print(f"| {case.name} | {ratio:.2f} Y | {median(times) * 1000:.0f} ms | {peak:.0f} MB | {limit} |", flush=True)
    return within


def isolate(scratch: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("GIT_", "MEMTEND_", "XDG_", "PYTHONDONT"))]:
        del os.environ[name]
    (scratch / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
    os.environ |= {"HOME": str(scratch), "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", nargs="?", type=Path, default=CORPUS, help="a git repository or bundle with a memory")
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--only", default="", metavar="TEXT", help="only the rows whose name holds this")
    parser.add_argument("--beside", action="append", default=[], metavar="COMMAND", help="another linter to time")
    options = parser.parse_args()
    if not options.memory.exists():
        parser.error(f"{options.memory} is not there: name a repository that has a memory")
    scratch = Path(tempfile.mkdtemp())
    try:
        isolate(scratch)
        print("| Command | Time | Wall | Peak memory | Limit |\n|---|---|---|---|---|")
        results = []
        for case in cases(scratch, options.memory.resolve(), options.beside):
            if options.only in case.name or case.command in options.beside:
                # Timestamps are not trusted until a file is a few seconds old.
                time.sleep(max(0.0, (case.repo / ".git").stat().st_mtime + 3 - time.time()))
                results.append(measure(case, options.runs))
        return 0 if all(results) else 1
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    sys.exit(main())
