"""Time every command that has a speed limit, against the yardstick Y: `python -c "import click"`.

Each run of a command is followed by one of Y, and the figure is the ratio of the two medians. Everything happens in
scratch clones with a scratch home. Exits 1 if a limit is missed. Needs a POSIX system.
"""

import argparse
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from statistics import median

import memories
from case import Case, forget, numbers

# The most memory for a row that has a time limit, unless it gives its own.
USUAL_MEGABYTES = 150
YARDSTICK = [sys.executable, "-c", "import click"]
# A long command is run only once or twice, and so few runs of Y would make its figure jump.
LEAST_YARDSTICKS = 5
CORPUS = Path(__file__).resolve().parents[2] / "shared/corpus/mercury-composable.bundle"
GROUPS = sorted(path.stem.removeprefix("cases_") for path in Path(__file__).parent.glob("cases_*.py"))


def cases(scratch: Path, source: Path, groups: list[str], beside: list[str]) -> Iterator[Case]:
    for number, command in enumerate(beside):
        yield Case(command[:40], None, memories.clone(source, scratch / f"beside-{number}"), command, codes=(0, 1))
    for group in groups:
        (scratch / group).mkdir()
        yield from import_module(f"cases_{group}").cases(scratch / group, source)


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
    timed = min(runs, case.most_runs)
    # An untimed run fills the caches, unless they are emptied each time.
    for attempt in range(1 if case.prepare is forget and timed == 1 else 0, 1 + timed):
        case.prepare(case.repo)
        number = str(next(numbers))
        seconds, megabytes = run(
            shlex.split(case.command.replace("{n}", number)), case, case.stdin.replace("{n}", number)
        )
        if attempt:
            times.append(seconds)
            yardsticks.append(run(YARDSTICK, case)[0])
            peak = max(peak, megabytes)
    yardsticks += [run(YARDSTICK, case)[0] for _ in range(LEAST_YARDSTICKS - timed)]
    ratio = median(times) / median(yardsticks)
    megabytes = case.megabytes or (USUAL_MEGABYTES if case.limit else math.inf)
    within = ratio <= (case.limit or math.inf) and peak <= megabytes
    limits = [f"{number} {unit}" for number, unit in ((case.limit, "Y"), (case.megabytes, "MB")) if number]
    limit = ", ".join(limits if within else [*limits, "MISSED"])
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
    parser.add_argument("--group", action="append", choices=GROUPS, help="only the rows of this cases_*.py")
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
        for case in cases(scratch, options.memory.resolve(), options.group or GROUPS, options.beside):
            if options.only in case.name or case.command in options.beside:
                # Timestamps are not trusted until a file is a few seconds old.
                time.sleep(max(0.0, (case.repo / ".git").stat().st_mtime + 3 - time.time()))
                results.append(measure(case, options.runs))
        return 0 if all(results) else 1
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    sys.exit(main())
