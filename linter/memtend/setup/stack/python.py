"""Python: its manifests, lock files, tool settings, tox and nox."""

import re
from collections.abc import Iterable
from typing import Any

from memtend.setup.stack import claims
from memtend.setup.stack.claims import LINT, PACKAGE, TEST, Claim, Found, Task
from memtend.setup.stack.folder import File, Folder, at, names_at, text_at

_LOCKS = {"uv.lock": "uv", "poetry.lock": "Poetry", "pdm.lock": "PDM", "Pipfile.lock": "Pipenv"}
# A tool's name, its command, and the files of its own in which it can be set up.
_TOOLS = (
    (TEST, "pytest", "pytest", ("pytest.ini",)),
    (LINT, "ruff", "ruff check", ("ruff.toml", ".ruff.toml")),
    (LINT, "flake8", "flake8", (".flake8",)),
)
_CHECKERS = ("mypy", "pyright", "ty", "pylint", "black", "isort")
_DEV_GROUPS = ("dev", "test", "tests", "testing", "lint")


def read(folder: Folder) -> Found:
    pyproject = folder.file("pyproject.toml")
    document = pyproject.toml()
    # A pyproject.toml may hold only the settings of tools, in a project of any language.
    if at(document, "project") or at(document, "tool.poetry"):
        yield from _pyproject(pyproject, document)
    elif manifest := folder.file("setup.py", "setup.cfg", "Pipfile", "requirements.txt"):
        for file in (folder.file("setup.py"), folder.file("setup.cfg")):
            for line in file.find(r"python_requires ?= ?['\"]?([<>=!~][\d.,*<>=!~ ]+)['\"]?,?$"):
                yield from claims.language("Python", file, line[1], file.has(line.string))
        yield from claims.language("Python", manifest)
    if requirements := folder.file("requirements.txt"):
        yield from claims.dependencies(requirements, _distributions(requirements.text.split("\n")))
    if backend := text_at(document, key := "build-system.build-backend"):
        text = f"Packages are built by the backend `{backend}`, as `{pyproject.path}` says."
        yield Claim("build-backend", text, [pyproject.sets(key, backend)])
    yield from claims.pinned("Python", folder.file(".python-version"))
    yield from claims.locked(folder, _LOCKS)
    yield from claims.members(pyproject, names_at(document, "tool.uv.workspace.members"))
    yield from _tools(folder, pyproject, document)


def tox(folder: Folder) -> Found:
    if ini := folder.file("tox.ini"):
        for section in ini.find(r"\[testenv(?::([\w-]+))?\]$"):
            yield from _tox_task(ini, section[1], section[0][1:-1])
    elif file := folder.file("tox.toml", "pyproject.toml"):
        prefix, document = "" if file.name == "tox.toml" else "tool.tox.", file.toml()
        if at(document, key := f"{prefix}env_run_base.commands"):
            yield from _tox_task(file, None, key)
        for name in names_at(document, f"{prefix}env"):
            yield from _tox_task(file, name, f"{prefix}env.{name}")


def nox(folder: Folder) -> Found:
    file = folder.file("noxfile.py")
    for options, name in re.findall(r"^@(?:nox\.)?session\b(.*)\n(?:@.*\n){0,5}def (\w+)", file.text, re.MULTILINE):
        if (purpose := claims.purpose_of(name)) and "name=" not in options:
            yield Task(purpose, f"nox -s {name}", file.defines(name))


def _pyproject(file: File, document: Any) -> Found:
    is_poetry = not at(document, "project")
    key = "tool.poetry.dependencies.python" if is_poetry else "project.requires-python"
    version = text_at(document, key)
    yield from claims.language("Python", file, version, file.sets(key, version))
    if name := text_at(document, key := "tool.poetry.name" if is_poetry else "project.name"):
        yield Claim(PACKAGE, f"`{file.path}` describes the distribution `{name}`.", [file.sets(key, name)])
    needs = names_at(document, "project.dependencies") or names_at(document, "tool.poetry.dependencies")
    yield from claims.dependencies(file, [each for each in _distributions(needs) if each != "python"])
    tables = ("dependency-groups.{}", "project.optional-dependencies.{}", "tool.poetry.group.{}.dependencies")
    groups = [each for table in tables for group in _DEV_GROUPS for each in names_at(document, table.format(group))]
    yield from claims.dev_dependencies(file, _distributions(groups))


def _distributions(requirements: Iterable[str]) -> list[str]:
    """The names alone. An option, a path or a URL has none."""
    found = (re.match(r"[A-Za-z][\w.-]*+(?![+:/])", each) for each in requirements)
    return [name[0] for name in found if name]


def _tools(folder: Folder, pyproject: File, document: Any) -> Found:
    configured = names_at(document, "tool")
    for purpose, tool, command, own_files in _TOOLS:
        if file := folder.file(*own_files):
            yield Task(purpose, command, file.exists())
        elif tool in configured:
            yield Task(purpose, command, pyproject.defines(f"tool.{tool}"))
    checkers = [tool for tool in _CHECKERS if tool in configured]
    opening = f"`{pyproject.path}` holds settings for"
    yield from claims.naming("checkers", opening, checkers, lambda tool: pyproject.defines(f"tool.{tool}"))


def _tox_task(file: File, environment: str | None, key: str) -> Found:
    if purpose := claims.purpose_of(environment) if environment else TEST:
        yield Task(purpose, f"tox -e {environment}" if environment else "tox", file.defines(key))
