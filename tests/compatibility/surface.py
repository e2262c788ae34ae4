"""Everything that programs may rely on, as lines of text. Run as a module, it adds new lines to surface.txt."""

import asyncio
import inspect
import os
import shutil
import tempfile
from pathlib import Path

import click

import memtend
from docs.generate import command_tree
from memtend.lint.engine import RULES
from memtend.mcp_write import create
from tests.support import Repo

HERE = Path(__file__).parent
RECORD = HERE / "surface.txt"
# In an order in which each has something to report.
RUNS = [
    *["lint", "status", "show retry-cap", "thread list", "brief", "recall retries", "export", "learn"],
    *[
        "add Retries-use-jittered-backoff",
        "supersede retry-cap Other",
        "thread open Work --id a-b",
        "thread update a-b More",
    ],
    *["thread close a-b Done", "note Hello", "use money-in-cents", "log Done", "diff HEAD", "reactivate old-fonts"],
    *["archive retry-cap", "review", "redact", "migrate", "lint --fix", "import CLAUDE.md", "resolve", "report"],
    *["init", "skills sync", "doctor", "uninstall"],
]
# Objects whose keys are users' own words, or paths.
OPEN_ENDED = ("actions", "footer", "held_back", "state", "fields")


def options():
    for name, command in command_tree():
        yield f"command {name}"
        for parameter in command.params:
            if isinstance(parameter, click.Option):
                yield from (f"option {name} {flag}" for flag in parameter.opts)
            if isinstance(parameter.type, click.Choice):
                yield from (f"choice {name} {parameter.opts[0]} {choice}" for choice in parameter.type.choices)


def python_names():
    yield from (f"python {name}" for name in memtend.__all__)
    methods = {name: each for name, each in vars(memtend.ProjectMemory).items() if not name.startswith("_")}
    for name, function in {"open_memory": memtend.open_memory, **methods}.items():
        yield from (f"python {name}({parameter})" for parameter in inspect.signature(function).parameters)


def mcp_tools():
    for tool in asyncio.run(create(None).list_tools()):
        yield f"mcp {tool.name}"
        yield from (f"mcp {tool.name}({parameter})" for parameter in tool.input_schema["properties"])


def keys(value, path=""):
    if isinstance(value, list):
        for each in value:
            yield from keys(each, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(OPEN_ENDED):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from keys(each, f"{path}.{key}")


def json_keys(folder):
    repo = Repo.create(shutil.copytree(HERE / "format-1", folder))
    repo.commit({"CLAUDE.md": "- Always run the tests.\n", "memory/sessions/2026-01-01.md": ""})
    for run in RUNS:
        words = run.split()
        name = " ".join(words[: 2 if words[0] in ("thread", "skills") else 1])
        yield from (f"json {name} {key}" for key in keys(repo.run(*words, "--json").json))


def surface(folder):
    return {*options(), *python_names(), *mcp_tools(), *json_keys(folder), *(f"rule {name}" for name in RULES)}


def recorded():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "MEMTEND_CACHE_DIR": scratch}
        Path(scratch, ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded() | surface(Path(scratch, "repo")))))
