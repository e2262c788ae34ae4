"""The commands with which CI tests, lints and builds."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from typing import Any, NamedTuple

from memtend.checks.evidence import is_storable
from memtend.checks.items import Check
from memtend.setup.stack import claims
from memtend.setup.stack.claims import Claim, Found
from memtend.setup.stack.folder import File, Folder, at, items_at, names_at, text_at
from memtend.setup.stack.screening import is_quotable

_MOST_COMMANDS = 4
# YAML's aliases can make a small file stand for a huge one.
_MOST_STEPS = 500
_MOST_LINES = 50
_CHECKS_CODE = re.compile(
    r"(?<![^ /:])(?:tests?|lint|build|check|verify|vet|clippy|typecheck|pytest|tox|nox|ruff|mypy|flake8|pre-commit run"
    r"|eslint|tsc|jest|vitest|rspec|rubocop|rake|phpunit|phpstan|golangci-lint|nextest|ctest|--check)(?![^ :])"
)
_DOES_SOMETHING_ELSE = re.compile(
    r"(?:echo|printf|cat|ls|rm|mv|cp|mkdir|touch|test|git|gh|curl|wget|sudo|chmod|export|docker|tar|find|grep|#)(?!\S)"
    r"|.*(?:(?<!mvn )(?<!mvnw )(?<!clean )\b(?:install|add|sync|require|publish|deploy|upload)\b|--version)"
)
# After one of these, a line of a script no longer stands alone.
_CHANGES_CONTEXT = re.compile(r"(?:cd|pushd|if|for|while|case|until)\b|.*(?:<<|[\\{(`|&]$)")
_NOT_A_CHECK = re.compile(r"release|publish|deploy|copilot-setup|agent-memory|codeql", re.IGNORECASE)
_TRIGGERS = {"push", "pull_request", "merge_group", "workflow_call"}


class _Step(NamedTuple):
    key: str
    script: str
    folder: str = ""


def readers(folder: Folder) -> Iterator[claims.Reader]:
    """A reader for each file of CI, so that one which does not parse costs only its own facts."""
    workflows = [file for file in folder.files(".github/workflows/*.y*ml") if not _NOT_A_CHECK.search(file.name)]
    workflows.sort(key=lambda file: not re.search(r"\b(?:ci|tests?|lint|build|main)\b", file.name))
    yield from (_reader(file, _github_steps) for file in workflows)
    yield _reader(folder.file(".gitlab-ci.yml"), _gitlab_steps)
    for name in ("azure-pipelines.yml", ".circleci/config.yml"):
        yield _reader(folder.file(name), _nested_steps)


def _reader(file: File, steps_of: Callable[[Any], Iterator[_Step]]) -> claims.Reader:
    def commands(_: Folder) -> Found:
        found: dict[str, tuple[_Step, str]] = {}
        for step in islice(steps_of(file.yaml()), _MOST_STEPS):
            place = f" in `{step.folder}`" if step.folder not in ("", ".", "./") else ""
            for command in _commands(step):
                found.setdefault(f"`{command}`{place}", (step, command))
        if shown := list(found)[:_MOST_COMMANDS]:
            text = f"CI's commands in `{file.path}` include {'; '.join(shown)}."
            yield Claim(file.name.strip(".").partition(".")[0], text, [_check(file, *found[each]) for each in shown])

    return commands


def _commands(step: _Step) -> list[str]:
    script = map(str.strip, step.script.split("\n", _MOST_LINES)[:_MOST_LINES])
    lines = takewhile(lambda line: not _CHANGES_CONTEXT.match(line), script)
    checking = [line for line in lines if _CHECKS_CODE.search(line) and not _DOES_SOMETHING_ELSE.match(line)]
    return [line for line in checking if not re.search(r"\$|\{\{|<<| #", line + step.folder) and is_quotable(line)]


def _check(file: File, step: _Step, command: str) -> Check:
    """By its key if that can be, since the line changes when the step gets a name."""
    by_key = file.sets(step.key, command)
    if step.key and step.script == command and is_storable(by_key):
        return by_key
    endings = (command, f"'{command}'", f'"{command}"')
    lines = (line.string for line in file.find(r"[^#]") if line.string.endswith(endings))
    return file.has(min(lines, key=len, default=command))


def _github_steps(workflow: Any) -> Iterator[_Step]:
    if _TRIGGERS.isdisjoint(names_at(workflow, "on")):
        return
    key = "defaults.run.working-directory"
    for name in names_at(workflow, "jobs"):
        job = at(workflow, f"jobs.{name}")
        for step in [] if _NOT_A_CHECK.search(name) or at(job, "if") == "false" else items_at(job, "steps"):
            folder = text_at(step, "working-directory") or text_at(job, key) or text_at(workflow, key)
            yield _Step("run", "" if at(step, "if") == "false" else text_at(step, "run"), folder)


def _gitlab_steps(pipeline: Any) -> Iterator[_Step]:
    """A job's lines share one shell. A name with a dot is a template, and no job."""
    for name, job in pipeline.items() if isinstance(pipeline, dict) else ():
        if not (name.startswith(".") or _NOT_A_CHECK.search(name)):
            moves = [line for line in names_at(job, "before_script") if line.startswith("cd ")]
            yield _Step("", "\n".join([*moves, *names_at(job, "script")]))


def _nested_steps(node: Any, depth: int = 0) -> Iterator[_Step]:
    """Azure's and CircleCI's steps, at whatever depth. Every node yields, so that the caller's limit ends the walk."""
    key = next((key for key in ("script", "bash", "run", "command") if text_at(node, key)), "")
    yield _Step(key, text_at(node, key), text_at(node, "workingDirectory") or text_at(node, "working_directory"))
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    for child in children if depth < 12 else ():
        if not isinstance(child, str):
            yield from _nested_steps(child, depth + 1)
