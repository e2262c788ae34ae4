"""What a project is built with, as far as its manifests say. Only plain names and versions are taken from them."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from memtend.core.text import shorten
from memtend.setup.changes import Changes

_PLAIN = re.compile(r"[\w@^~<>=][\w@/.,+*^~<>=!-]{0,79}", re.ASCII)
_MOST_DEPENDENCIES = 8
_MOST_MANIFESTS = 8
_NOT_OURS = ("node_modules", "vendor", "venv", "third_party", "build", "dist", "target", "docs", "examples")


class Details(NamedTuple):
    """As a manifest gives them, so of any type."""

    name: object = ""
    version: object = ""
    dependencies: Iterable[object] = ()


class Stack(NamedTuple):
    """One manifest. `version` is the language's, and `project` the name that the manifest gives."""

    path: str
    language: str
    version: str
    project: str
    dependencies: list[str]

    @property
    def sentence(self) -> str:
        shown, more = self.dependencies[:_MOST_DEPENDENCIES], len(self.dependencies) - _MOST_DEPENDENCIES
        uses = f", with {', '.join(shown)}{f' and {more} more' if more > 0 else ''}" if shown else ""
        return f"{self.language}{self.version and f' {self.version}'}{uses}. Declared in `{self.path}`."


def _first(pattern: str, text: str) -> str:
    return match[1] if (match := re.search(pattern, text, re.MULTILINE)) else ""


def _table(document: Any, *keys: str) -> Any:
    for key in keys:
        document = document.get(key, {})
    return document


def _pyproject(text: str) -> Details:
    document = tomllib.loads(text)
    if project := document.get("project"):
        names = [_first(r"^([\w.-]+)", each) for each in project.get("dependencies", ())]
        return Details(project.get("name"), project.get("requires-python"), names)
    needs = dict(_table(document, "tool", "poetry", "dependencies"))
    return Details(_table(document, "tool", "poetry", "name"), needs.pop("python", ""), needs)


def _package(text: str) -> Details:
    document = json.loads(text)
    typed = ["TypeScript"] if "typescript" in _table(document, "devDependencies") else []
    return Details(
        document.get("name"), _table(document, "engines", "node"), [*typed, *_table(document, "dependencies")]
    )


def _cargo(text: str) -> Details:
    document = tomllib.loads(text)
    needs = _table(document, "dependencies") or _table(document, "workspace", "dependencies")
    return Details(_table(document, "package", "name"), _table(document, "package", "rust-version"), needs)


def _composer(text: str) -> Details:
    document = json.loads(text)
    needs = dict(_table(document, "require"))
    return Details(document.get("name"), needs.pop("php", ""), needs)


def _patterns(name: str = "", version: str = "", dependency: str = "") -> Callable[[str], Details]:
    """For manifests that are programs, or of which a line or two is all that we want."""
    return lambda text: Details(
        name and _first(name, text),
        version and _first(version, text),
        re.findall(dependency, text, re.MULTILINE) if dependency else (),
    )


_GRADLE = _patterns(
    version=r"JavaLanguageVersion\.of\((\d+)", dependency=r"\b(?:implementation|api)[ (]['\"][\w.-]+:([\w.-]+)"
)
_MANIFESTS: tuple[tuple[str, str, Callable[[str], Details]], ...] = (
    ("pyproject.toml", "Python", _pyproject),
    ("requirements.txt", "Python", _patterns(dependency=r"^([A-Za-z][\w.-]*+)(?![+:])")),
    ("setup.py", "Python", _patterns(version=r"python_requires ?= ?['\"]([^'\"\n]+)")),
    ("package.json", "Node.js", _package),
    ("Cargo.toml", "Rust", _cargo),
    (
        "go.mod",
        "Go",
        _patterns(r"^module +(\S+)", r"^go +(\S+)", r"^(?:require +|[ \t]++)([\w./-]++) v\S++(?! // indirect)"),
    ),
    (
        "pom.xml",
        "Java",
        _patterns(
            version=r"<(?:java\.version|maven\.compiler\.(?:release|source))>([\d.]+)<",
            dependency=r"<dependency>\s*+(?:<groupId>[^<]*+</groupId>\s*+)?<artifactId>([^<]+)",
        ),
    ),
    ("build.gradle", "Gradle", _GRADLE),
    ("build.gradle.kts", "Gradle", _GRADLE),
    ("Gemfile", "Ruby", _patterns(version=r"^ruby ['\"]([^'\"\n]+)", dependency=r"^gem ['\"]([\w.-]+)")),
    ("composer.json", "PHP", _composer),
    ("*.[cf]sproj", ".NET", _patterns("", r"<TargetFramework>([\w.-]+)", r'<PackageReference Include="([\w.-]+)')),
    ("mix.exs", "Elixir", _patterns(r"\bapp: :(\w+)", r'\belixir: "([^"\n]+)', r'\{:(\w+), "')),
    ("pubspec.yaml", "Dart", _patterns(name=r"^name: *(\w+)")),
    ("Package.swift", "Swift", _patterns(version=r"swift-tools-version: ?([\d.]+)")),
    ("CMakeLists.txt", "CMake", _patterns(name=r"^project\( ?([\w-]+)")),
)


def read(changes: Changes) -> list[Stack]:
    """Manifests at the top, then in the folders right below it for languages that the top does not have."""
    top = _in_folder(changes, "")
    folders = (name for name in changes.names("") if _plain(name) and name not in _NOT_OURS)
    below = [stack for folder in folders for stack in _in_folder(changes, folder)]
    known = {stack.language for stack in top}
    return [*top, *(stack for stack in below if stack.language not in known)][:_MOST_MANIFESTS]


def _in_folder(changes: Changes, folder: str) -> list[Stack]:
    names = [name for name in changes.names(folder) if _plain(name)]
    found: dict[str, Stack] = {}
    for pattern, language, reader in _MANIFESTS:
        for path in (f"{folder}/{name}".removeprefix("/") for name in names if fnmatchcase(name, pattern)):
            stack = _stack(changes, path, language, reader)
            # A pyproject.toml may hold only tools' settings, with the dependencies beside it.
            if language not in found or (stack.dependencies and not any(found[language][2:])):
                found[language] = stack
    return list(found.values())


def _stack(changes: Changes, path: str, language: str, reader: Callable[[str], Details]) -> Stack:
    try:
        name, version, dependencies = reader(changes.peek(path))
        plain = list(dict.fromkeys(filter(None, map(_plain, dependencies))))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        cause = shorten(str(error), 100) if isinstance(error, ValueError) else "it has an unexpected shape"
        changes.notes.append(f"Only the language was taken from {path}, which could not be parsed: {cause}")
        return Stack(path, language, "", "", [])
    version = version.replace(" ", "") if isinstance(version, str) else ""
    return Stack(path, language, _plain(version), _plain(name), plain)


def _plain(value: object) -> str:
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else ""
