"""What a reader finds, and the sentences that every ecosystem shares."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from memtend.checks.items import Check
from memtend.setup.stack.folder import File, Folder

# Topics, which end a fact's id, and purposes of tasks.
STACK, VERSION, PACKAGE, MANAGER, WORKSPACE = "stack", "version", "package", "package-manager", "workspace"
TEST, LINT, BUILD = "test", "lint", "build"
# The version that code is compiled for may be older than the one that builds it.
TARGETS = "compiles for"

_MOST_NAMED = 8
_PLAIN_NAME = re.compile(r"[\w@:][\w@/.:+*-]{0,79}", re.ASCII)
_PURPOSES = {
    TEST: re.compile(r"tests?|specs?|unit|e2e|unit[-_]?tests?|tests?[:_-](?:unit|all|integration|e2e)"),
    LINT: re.compile(
        r"lint|linters?|style|vet|clippy|rubocop|phpstan|mypy|typing|types|type[-_:]?check|check[-_:]types"
        r"|(?:format|fmt)[-_:]check|check[-_:](?:format|fmt)"
    ),
    BUILD: re.compile(r"build|compile"),
}


class Claim(NamedTuple):
    """One fact to be. It is recorded only if every check holds."""

    topic: str
    text: str
    checks: Sequence[Check]


class Task(NamedTuple):
    """A way to test, lint or build. `body` is what the command runs, and is quoted only if `body_checks` hold.

    `built_into` names the tool, if this is its own command, which counts only where the project gives no other.
    """

    purpose: str
    command: str
    check: Check
    body: Sequence[str] = ()
    body_checks: Sequence[Check] = ()
    built_into: str = ""


Found = Iterator[Claim | Task]
Reader = Callable[[Folder], Found]


def purpose_of(name: str) -> str:
    """What a script or a target is for, if its name leaves no doubt; else ""."""
    return next((purpose for purpose, names in _PURPOSES.items() if names.fullmatch(name)), "")


def listed(words: Sequence[str]) -> str:
    """As in "`a`, `b` and `c`"."""
    *others, last = (f"`{word}`" for word in words)
    return f"{', '.join(others)} and {last}" if others else last


def language(name: str, file: File, version: str = "", check: Check | None = None, verb: str = "asks for") -> Found:
    """The version is left out if there is no check for it."""
    if version and check:
        yield Claim(STACK, f"{name} `{version}` is the version that `{file.path}` {verb}.", [check])
    yield Claim(STACK, f"{name} is in use, with the manifest `{file.path}`.", [file.exists()])


def pinned(name: str, file: File) -> Found:
    """From a file such as .nvmrc, which holds nothing but a version."""
    if len(lines := file.find(r"[\w.*/-]+$")) == 1:
        version = lines[0][0]
        yield Claim(VERSION, f"For development, `{file.path}` selects {name} `{version}`.", [file.has(version)])


def locked(folder: Folder, managers: Mapping[str, str]) -> Found:
    """`managers` gives the package manager for each name of a lock file."""
    for name, manager in managers.items():
        if lock := folder.file(name):
            yield Claim(
                f"{manager.lower()}-lock", f"{manager} locks the dependencies in `{lock.path}`.", [lock.exists()]
            )


def naming(topic: str, opening: str, names: Iterable[str], check: Callable[[str], Check]) -> Found:
    """A sentence that ends with some names. One more of them in the file leaves it true."""
    plain = [name for name in dict.fromkeys(names) if _PLAIN_NAME.fullmatch(name)][:_MOST_NAMED]
    if plain:
        yield Claim(topic, f"{opening} {listed(plain)}.", [check(name) for name in plain])


def dependencies(file: File, names: Iterable[str], check: Callable[[str], Check] | None = None) -> Found:
    return naming("dependencies", f"The dependencies in `{file.path}` include", names, check or file.uses)


def dev_dependencies(file: File, names: Iterable[str], check: Callable[[str], Check] | None = None) -> Found:
    opening = f"The packages for tests and development in `{file.path}` include"
    return naming("dev-dependencies", opening, names, check or file.uses)


def members(file: File, names: Iterable[str], check: Callable[[str], Check] | None = None) -> Found:
    return naming(WORKSPACE, f"The workspace in `{file.path}` has members that include", names, check or file.uses)


def built_in(tool: str, file: File, **commands: str) -> Found:
    """`commands` is by purpose."""
    for purpose, command in commands.items():
        yield Task(purpose, command, file.exists(), built_into=tool)


def scripts(file: File, table: object, command: Callable[[str], str]) -> Found:
    """The tasks under the key `scripts` of a JSON manifest."""
    for name, body in table.items() if isinstance(table, dict) else ():
        # npm starts every package with a test script that only fails.
        if (purpose := purpose_of(name)) and not str(body).startswith(("echo ", "exit ")):
            key = f"scripts.{name}"
            quoted = ([body], [file.sets(key, body)]) if isinstance(body, str) else ((), ())
            yield Task(purpose, command(name), file.defines(key), *quoted)
