"""Running every reader over the project's folders, and keeping what is safe and holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memtend.checks.code import DiskCode, is_secondary
from memtend.checks.drift import HOLDS, verdict
from memtend.checks.evidence import is_storable
from memtend.checks.items import Check
from memtend.core import layout
from memtend.setup.stack import ci, dotnet, go, jvm, node, others, php, python, ruby, runners, rust
from memtend.setup.stack.claims import BUILD, LINT, PACKAGE, STACK, TEST, Claim, Reader, Task
from memtend.setup.stack.folder import Folder, Unparsed
from memtend.setup.stack.screening import is_quotable, is_safe

# By the word that starts the ids of their facts. A project's own runner is the way in, so those come first.
READERS: dict[str, Reader] = {
    "make": runners.make,
    "just": runners.just,
    "task": runners.taskfile,
    "python": python.read,
    "tox": python.tox,
    "nox": python.nox,
    "nodejs": node.read,
    "rust": rust.read,
    "go": go.read,
    "maven": jvm.maven,
    "gradle": jvm.gradle,
    "ruby": ruby.read,
    "php": php.read,
    "dotnet": dotnet.read,
    "elixir": others.language("Elixir", "mix.exs", r'elixir: "([^"]+)",?$'),
    "dart": others.language("Dart", "pubspec.yaml", r"sdk: ['\"]?([\^>\d][^'\"]*)"),
    "swift": others.language("Swift", "Package.swift", r"// ?swift-tools-version: ?([\d.]+)"),
    "cmake": others.language("CMake", "CMakeLists.txt", r"cmake_minimum_required ?\( ?VERSION ([\d.]+)"),
    "tool": others.tool_versions,
    "pre-commit": runners.pre_commit,
}

_MOST_FACTS = 40
_MOST_FOLDERS = 300
_MOST_CI_FILES = 3
_MOST_TASKS = 4
_LONGEST_TEXT = 700
_DEEPEST = 2
_PLAIN_FOLDER = re.compile(r"\w[\w@.+ -]*(?:/\w[\w@.+ -]*)?")
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|venv|third[_-]party|external|deps|build|buildSrc|dist|target|templates?|demos?"
    r"|playgrounds?|fuzz)(?:/|$)"
)


class StackFact(NamedTuple):
    """`id` may need its folder and a number to be unique. `folder` is "" for a fact about the whole project."""

    id: str
    text: str
    checks: Sequence[Check]
    folder: str = ""


class Survey:
    """`name` is the project's, if a manifest at the top gives one. `unparsed` holds PATH or PATH:LINE."""

    def __init__(self, root: str) -> None:
        self._code = DiskCode(root)
        self.unparsed: list[str] = []
        self.name = ""
        top = Folder(self._code, "", self._code.paths)
        self._at_top: dict[str, Claim] = {}
        self.facts = [*self._in_folder(top), *self._in_ci(top)]
        for folder in self._parts(top):
            found = self._in_folder(folder)
            if len(self.facts) + len(found) > _MOST_FACTS:
                break
            self.facts += found

    def _parts(self, top: Folder) -> Iterator[Folder]:
        """The folders near the top that may hold a project of their own, the shallowest first."""
        below: dict[str, list[str]] = {}
        for path in top.below:
            *parents, _ = parts = path.split("/")
            for depth in range(1, min(len(parents), _DEEPEST) + 1):
                below.setdefault("/".join(parts[:depth]), []).append("/".join(parts[depth:]))
        for path in sorted(filter(_is_ours, below), key=lambda path: (path.count("/"), path))[:_MOST_FOLDERS]:
            yield Folder(self._code, path, below[path], top)

    def _in_folder(self, folder: Folder) -> list[StackFact]:
        facts, tasks = [], []
        for name, reader in READERS.items():
            claims, own = self._read(reader, folder)
            if folder.path and name in self._at_top:
                claims, own = _added_by_member(claims, own, self._at_top[name])
            elif not folder.path:
                self._note_top(name, claims)
            facts += [StackFact(f"{name}-{claim.topic}", claim.text, claim.checks) for claim in claims]
            tasks += [(name, task) for task in own]
        facts += [fact for purpose in (TEST, LINT, BUILD) for fact in self._how_to(purpose, tasks, folder.path)]
        return [fact._replace(folder=folder.path) for fact in facts]

    def _note_top(self, reader: str, claims: list[Claim]) -> None:
        for claim in claims:
            if claim.topic == STACK:
                self._at_top[reader] = claim
            elif claim.topic == PACKAGE and not self.name:
                self.name = re.sub(r"/v\d+$", "", claim.text.split("`")[-2]).rpartition("/")[2]

    def _in_ci(self, top: Folder) -> list[StackFact]:
        claims = [claim for reader in ci.readers(top) for claim in self._read(reader, top)[0]][:_MOST_CI_FILES]
        names = [f"ci-{claim.topic}" if claim.topic != "ci" else "ci-commands" for claim in claims]
        return [StackFact(name, claim.text, claim.checks) for name, claim in zip(names, claims, strict=True)]

    def _read(self, reader: Reader, folder: Folder) -> tuple[list[Claim], list[Task]]:
        """Of the claims on one topic, the first that holds. A file that does not parse ends its reader."""
        claims: dict[str, Claim] = {}
        tasks: dict[str, Task] = {}
        try:
            for found in reader(folder):
                if isinstance(found, Task):
                    if found.command not in tasks and is_quotable(found.command) and self._hold([found.check]):
                        tasks[found.command] = found
                elif found.topic not in claims and _is_fit(found.text) and self._hold(found.checks):
                    claims[found.topic] = found
        except Unparsed as error:
            self.unparsed += {str(error)} - set(self.unparsed)
        return list(claims.values()), list(tasks.values())

    def _hold(self, checks: Iterable[Check]) -> bool:
        """Every value that a text quotes is in a check, and a backtick there would end its code span."""
        return all(
            "`" not in check.item and is_storable(check) and verdict(check, self._code) == HOLDS for check in checks
        )

    def _how_to(self, purpose: str, found: list[tuple[str, Task]], folder: str) -> Iterator[StackFact]:
        """One fact for a purpose. `found` has each task with the name of its reader."""
        tasks = [self._checked(task) for task in _tasks_for(purpose, found)[:_MOST_TASKS]]
        if not tasks:
            return
        ways = []
        for path, group in groupby(tasks, key=lambda task: task.check.path):
            ways.append(f"{', '.join(map(_spoken, group))}, from `{path}`")
        place = f" in `{folder}/`" if folder else ""
        text = f"To {purpose}{place}: {'; '.join(ways)}."
        checks = [check for task in tasks for check in _checks_of(task)]
        if _is_fit(text):
            yield StackFact(f"how-to-{purpose}", text, list(dict.fromkeys(checks)))

    def _checked(self, task: Task) -> Task:
        """The task, with its body only if that can be quoted and watched."""
        is_fit = all(map(is_quotable, task.body)) and self._hold(task.body_checks)
        return task if is_fit else task._replace(body=(), body_checks=())


def _tasks_for(purpose: str, found: list[tuple[str, Task]]) -> list[Task]:
    """A tool's own command is given unless its ecosystem or a runner has another."""
    found = [(reader, task) for reader, task in found if task.purpose == purpose]
    given = {reader for reader, task in found if not task.built_into}
    has_runner = not given.isdisjoint(("make", "just", "task"))
    return [task for reader, task in found if not (task.built_into and (has_runner or reader in given))]


def _is_ours(folder: str) -> bool:
    path = f"{folder}/"
    is_memtends = layout.in_memory(path) or layout.in_skills(path)
    return bool(_PLAIN_FOLDER.fullmatch(folder)) and not (is_memtends or is_secondary(path) or _NOT_OURS.search(folder))


def _is_fit(text: str) -> bool:
    return len(text) <= _LONGEST_TEXT and is_safe(text)


def _added_by_member(claims: list[Claim], tasks: list[Task], at_top: Claim) -> tuple[list[Claim], list[Task]]:
    """A member of a workspace adds only its own scripts, and a version that differs."""
    return [claim for claim in claims if _adds_version(claim, at_top)], [task for task in tasks if not task.built_into]


def _adds_version(claim: Claim, at_top: Claim) -> bool:
    return claim.topic == STACK and claim.checks[0].value not in ("", at_top.checks[0].value)


def _checks_of(task: Task) -> list[Check]:
    """A check of a name's value says that the name is there too."""
    is_implied = any(check.name == task.check.name for check in task.body_checks)
    return [*([] if is_implied else [task.check]), *task.body_checks]


def _spoken(task: Task) -> str:
    if task.body:
        return f"`{task.command}` (runs {' then '.join(f'`{line}`' for line in task.body)})"
    return f"`{task.command}`" + (f" (built into {task.built_into})" if task.built_into else "")
