"""Task runners that serve any language: make, just, Task and pre-commit."""

import re

from memtend.setup.stack import claims
from memtend.setup.stack.claims import LINT, Found, Task
from memtend.setup.stack.folder import File, Folder, at, items_at, names_at

# A target at the margin, and the indented lines under it. `:=` and `test: X = 1` set variables.
_RULE = re.compile(
    r"^@?([\w-]++)[ \t]*+:(?![:=])[^=\n#]*+(?:#.*)?$((?:\n[ \t]++\S.*|\n#.*|\n[ \t]*+$)*+)", re.MULTILINE
)
_MOST_QUOTED = 2


def make(folder: Folder) -> Found:
    return _rules("make", folder.file("GNUmakefile", "makefile", "Makefile"))


def just(folder: Folder) -> Found:
    return _rules("just", folder.file("justfile", "Justfile", ".justfile"))


def taskfile(folder: Folder) -> Found:
    file = folder.file("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml")
    document = file.yaml()
    for name in names_at(document, "tasks"):
        key = f"tasks.{name}"
        if (purpose := claims.purpose_of(name)) and at(document, f"{key}.internal") != "true":
            steps = items_at(document, f"{key}.cmds")
            body = _quotable(steps) if all(isinstance(step, str) for step in steps) else []
            yield Task(purpose, f"task {name}", file.defines(key), body, [file.has(f"- {step}") for step in body])


def pre_commit(folder: Folder) -> Found:
    file = folder.file(".pre-commit-config.yaml")
    hooks = [hook for repo in items_at(file.yaml(), "repos") for hook in items_at(repo, "hooks")]
    if any(not str(at(hook, "id")).startswith("memtend") for hook in hooks):
        yield Task(LINT, "pre-commit run --all-files", file.exists())


def _rules(program: str, file: File) -> Found:
    for rule in _RULE.finditer(file.text):
        name = rule[1]
        if purpose := claims.purpose_of(name):
            lines = [line.strip() for line in rule[2].split("\n")]
            lines = _quotable([line for line in lines if line and not line.startswith(("#", "@echo ", "echo "))])
            body = [file.has(line).value.lstrip("@-") for line in lines]
            yield Task(purpose, f"{program} {name}", file.defines(name), body, [file.has(line) for line in lines])


def _quotable(lines: list[str]) -> list[str]:
    """A recipe is quoted whole or not at all, and a variable would tell a reader nothing."""
    is_plain = len(lines) <= _MOST_QUOTED and not any(re.search(r"[$\\]|\{\{", line) for line in lines)
    return lines if is_plain else []
