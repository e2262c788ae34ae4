"""Scratch repositories, and the pieces that test memories are built from."""

import io
import json
import os
import random
import string
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from memtend.__main__ import run
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.store.work_tree import WorkTree

CHECKOUT = Path(__file__).resolve().parent.parent
SHARED = CHECKOUT.parent / "shared"
CONTINUITY = "memory/continuity.md"
SKELETON = """\
# Continuity

## Project State

- **project:** shop
- **status:** beta
- **last_review:** (none yet)

## Architectural Invariants

## Key Decisions

## Conventions

## Open Threads
"""


def fact(id, text=None, tier="working", created="2026-03-02", marker="-", **fields):
    """A block with a footer. An underscore in a field's name stands for a hyphen."""
    more = "".join(f" | {key.replace('_', '-')}: {value}" for key, value in fields.items())
    footer = f"<!-- id: {id} | created: {created} | last_used: {created} | uses: 1 | tier: {tier}{more} -->"
    return f"{marker} {text or f'All about {id}.'}\n{' ' * (len(marker) + 1)}{footer}\n"


def log(references="(none)", summary="Did some work.", agent="Codex"):
    title = "# Session (2026-03-02T10:00:00.000Z)"
    return f"{title}\n\n**Agent:** {agent}\n\n{summary}\n\n## Memory References\n\n{references}\n"


def logs(*references, start=0):
    """One log a day from 2026-03-03 plus `start` days. A number stands for that many logs that name nothing."""
    flat = [each for item in references for each in (["(none)"] * item if isinstance(item, int) else [item])]
    first = datetime(2026, 3, 3, 10, tzinfo=UTC) + timedelta(days=start)
    return {f"memory/sessions/{first + timedelta(days=n):%Y-%m-%d-%H%M%S}.md": log(each) for n, each in enumerate(flat)}


def continuity(decisions="", invariants="", threads=""):
    text = SKELETON + (threads and f"\n{threads}")
    for title, body in (("Key Decisions", decisions), ("Architectural Invariants", invariants)):
        text = text.replace(f"## {title}\n", f"## {title}\n\n{body}") if body else text
    return text


def memory_of(files):
    return Memory(Overlay({path: text.encode() if isinstance(text, str) else text for path, text in files.items()}))


def fake_token(seed=1):
    return "ghp" + "_" + "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=36))


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def memtend(*arguments, cwd=".", stdin=b""):
    """Run the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    source = io.TextIOWrapper(io.BytesIO(stdin))
    with chdir(cwd), redirect_stdout(out), redirect_stderr(err), mock.patch.object(sys, "stdin", source):
        code = run([str(each) for each in arguments])
    return Result(code, out.getvalue(), err.getvalue())


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, files=None):
        Path(path).mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "-q")
        return repo.write(files or {})

    def write(self, files):
        """Text or bytes by path; None deletes."""
        for name, content in files.items():
            target = self.path / name
            if content is None:
                target.unlink()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def read(self, name=CONTINUITY):
        return (self.path / name).read_bytes().decode()

    def files(self):
        """The content of everything but .git and .memtend."""
        found = {path.relative_to(self.path).as_posix(): path for path in self.path.rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in found.items() if not name.startswith((".git/", ".memtend/"))}

    def shell(self, *command, env=None, stdin=""):
        """Run a real process here. `memtend` on its PATH is the one under test."""
        environment = {**os.environ, **(env or {})}
        done = subprocess.run(command, cwd=self.path, env=environment, input=stdin.encode(), capture_output=True)
        return Result(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))

    def git(self, *arguments, env=None):
        result = self.shell("git", *arguments, env=env)
        assert result.code == 0, result
        return result.out.strip()

    def commit(self, files=None, message="Work", env=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, env=env)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, stdin=b""):
        return memtend(*arguments, cwd=self.path, stdin=stdin)

    def ok(self, *arguments, stdin=b""):
        result = self.run(*arguments, stdin=stdin)
        assert result.code == 0, result
        return result

    def findings(self, *options):
        """Rule and fact of each finding, notes left out."""
        found = self.run("lint", "--json", *options).json["findings"]
        return [(each["rule"], each["fact"]) for each in found if each["level"] != "note"]

    @property
    def memory(self):
        return Memory(WorkTree(str(self.path)))
