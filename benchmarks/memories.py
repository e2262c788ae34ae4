"""Scratch copies of a memory to measure on: as it is, many times the size, and with 10,000 logs."""

import re
import shutil
import subprocess
from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from pathlib import Path

from memtend.core import layout
from memtend.core.memory import Memory
from memtend.store.work_tree import WorkTree


def git(repo: Path, *arguments: str) -> None:
    subprocess.run(["git", "-C", str(repo), *arguments], check=True, capture_output=True)


def commit(repo: Path) -> None:
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "--no-verify", "--allow-empty", "-m", "Set up")


def clone(source: Path, target: Path) -> Path:
    git(target.parent, "clone", "-q", str(source), str(target))
    return target


def multiplied(original: Path, target: Path, times: int) -> Path:
    """More copies of every fact and log, each under ids of its own, the logs a year further back each time."""
    shutil.copytree(original, target)
    memory = Memory(WorkTree(str(original)))
    ids = {fact.id for fact in (*memory.live, *memory.archived)}

    @cache
    def cut_after_ids(text: str) -> list[str]:
        ends = [word.end() for word in re.finditer(r"\w+(?:[.-]\w+)+", text) if word[0] in ids]
        return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]

    for copy in range(1, times):

        def renamed(text: str, copy: int = copy) -> str:
            return f"-c{copy}".join(cut_after_ids(text))

        for file in (memory.continuity, *memory.archive_files):
            _append(target / file.path, "\n## More\n\n" + renamed("\n".join(fact.block for fact in file.facts)))
        for fact in (fact for file in memory.thread_files for fact in file.facts):
            _append(target / layout.thread_path(renamed(fact.id)), renamed(fact.block))
        index = memory.source(layout.INDEX).text
        _append(target / layout.INDEX, renamed("".join(index[entry.start : entry.end] for entry in memory.index)))
        for log in memory.logs:
            name = f"{int(log.name[:4]) - copy}{log.name[4:]}"
            _append(target / layout.log_path(name), f"{renamed(memory.source(log.path).text)}\nCopy {copy}.\n")
    commit(target)
    return target


def with_logs(original: Path, target: Path, total: int) -> Path:
    """Older logs, made from the real ones, until there are `total`."""
    shutil.copytree(original, target)
    memory = Memory(WorkTree(str(original)))
    first = date.fromisoformat(memory.logs[0].date)
    for number in range(total - len(memory.logs)):
        text = memory.source(memory.logs[number % len(memory.logs)].path).text
        name = f"{first - timedelta(days=1 + number // 10)}-1{number % 10}0000"
        _append(target / layout.log_path(name), f"{text}\nCopy {number}.\n")
    commit(target)
    return target


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(text)
