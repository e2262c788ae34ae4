"""The first contents of a memory: its files, and a fact for each language that the project's manifests show.

Only plain names and versions are taken from a manifest.
"""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from memtend.core import footer, layout, policy
from memtend.core.text import shorten
from memtend.setup import shipped
from memtend.setup.changes import Changes
from memtend.write import facts, ids, quoting, session_log
from memtend.write.draft import Draft

VISION_THREAD = "confirm-vision"

_FILES = (layout.CONTINUITY, layout.INSTRUCTIONS, layout.VISION, layout.POLICY, layout.INDEX, layout.SMOKE_TEST)
_VISION_REQUEST = (
    f"A person should write the vision in `{layout.VISION}`, which is only a draft."
    " Then close this thread, and open a blueprint thread for each gap between today and the vision."
)
# A name or a version, such as "@scope/name" or ">=3.11".
_PLAIN = re.compile(r"[\w@^~<>=][\w@/.,+*^~<>=!-]{0,79}", re.ASCII)
_MOST_DEPENDENCIES = 8
_MOST_MANIFESTS = 8
_NOT_OURS = ("node_modules", "vendor", "venv", "third_party", "build", "dist", "target", "docs", "examples")


class _Details(NamedTuple):
    """What a manifest says, unchecked, so a value may be of any type."""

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
    def is_empty(self) -> bool:
        return not (self.version or self.project or self.dependencies)

    @property
    def sentence(self) -> str:
        words = f"{self.language} {self.version}".rstrip()
        if self.dependencies:
            words += f", with {', '.join(self.dependencies[:_MOST_DEPENDENCIES])}"
        if len(self.dependencies) > _MOST_DEPENDENCIES:
            words += f" and {len(self.dependencies) - _MOST_DEPENDENCIES} more"
        return f"{words}. Declared in `{self.path}`."


class _Manifest(NamedTuple):
    file_name: str  # a glob
    language: str
    read: Callable[[str], _Details]


@dataclass(frozen=True)
class _Patterns:
    """Reads a manifest that is a program, or of which a line or two is all that we want."""

    name: str = ""
    version: str = ""
    dependency: str = ""

    def __call__(self, text: str) -> _Details:
        dependencies = re.findall(self.dependency, text, re.MULTILINE) if self.dependency else []
        return _Details(_first(self.name, text), _first(self.version, text), dependencies)


def seed(draft: Draft, project: str, address: str, stacks: Sequence[Stack]) -> None:
    """Create the files that are missing, a fact for each stack, and the log of having done so."""
    project = shorten(draft.admit(project), 80)
    vision_id = f"vision-{_slug(project) or 'project'}"
    values = _template_values(draft, project, address, vision_id)
    missing = [path for path in _FILES if not draft.memory.has(path)]
    for path in missing:
        draft.create(path, shipped.render(path.rpartition("/")[2], **values))
    for stack in stacks:
        language = stack.language.replace(".NET", "dotnet").replace(".", "")
        fact_id = ids.numbered(draft.memory, f"{_slug(language)}-stack")
        facts.create(draft, fact_id, quoting.item_text(draft.admit(stack.sentence)), facts.SECTIONS["stack"])
    if layout.VISION in missing:
        draft.named.add(vision_id)
        session_log.declare(draft, session_log.CREATED, [f"{vision_id} (tier: core)"])
        facts.create(draft, ids.numbered(draft.memory, VISION_THREAD), _VISION_REQUEST, None)
    session_log.finish(draft, "Enabled shared memory with `memtend init`.")


def read_stacks(changes: Changes) -> list[Stack]:
    """Manifests at the top, then in the folders right below it for languages that the top does not have."""
    stacks = _in_folder(changes, "")
    at_top = {stack.language for stack in stacks}
    for folder in changes.names(""):
        if _plain(folder) and folder not in _NOT_OURS:
            stacks += [stack for stack in _in_folder(changes, folder) if stack.language not in at_top]
    return stacks[:_MOST_MANIFESTS]


def project_name(root: str, address: str, stacks: Sequence[Stack]) -> str:
    """From a manifest at the top, else the remote's address, else the folder."""
    for stack in stacks:
        if stack.project and "/" not in stack.path:
            return stack.project.rpartition("/")[2]
    return (address or os.path.basename(root) or "project").rpartition("/")[2]


def _template_values(draft: Draft, project: str, address: str, vision_id: str) -> dict[str, object]:
    fields = {"id": vision_id, "created": draft.today, "last_used": draft.today, "uses": "1", "tier": "core"}
    defaults = policy.SEEDED._asdict()
    return {
        "project": quoting.quoted_line(project),
        "address": draft.admit(address) if address else "",
        "today": draft.today,
        "footer": footer.render(fields | {"origin": session_log.begin(draft)}),
        "settings": [(key, str(value).lower(), policy.MEANINGS[key]) for key, value in defaults.items()],
    }


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:60].strip("-")


def _in_folder(changes: Changes, folder: str) -> list[Stack]:
    """One stack for each language."""
    names = [name for name in changes.names(folder) if _plain(name)]
    found: dict[str, Stack] = {}
    for manifest in _MANIFESTS:
        for name in names:
            if not fnmatchcase(name, manifest.file_name):
                continue
            stack = _read_manifest(changes, f"{folder}/{name}".removeprefix("/"), manifest)
            earlier = found.get(stack.language)
            # A pyproject.toml may hold only tools' settings, with the dependencies beside it.
            if earlier is None or (stack.dependencies and earlier.is_empty):
                found[stack.language] = stack
    return list(found.values())


def _read_manifest(changes: Changes, path: str, manifest: _Manifest) -> Stack:
    try:
        details = manifest.read(changes.peek(path))
        dependencies = [_plain(each) for each in details.dependencies if _plain(each)]
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        cause = shorten(str(error), 100) if isinstance(error, ValueError) else "it has an unexpected shape"
        changes.notes.append(f"Only the language was taken from {path}, which could not be parsed: {cause}")
        return Stack(path, manifest.language, version="", project="", dependencies=[])
    version = details.version.replace(" ", "") if isinstance(details.version, str) else ""
    return Stack(path, manifest.language, _plain(version), _plain(details.name), list(dict.fromkeys(dependencies)))


def _plain(value: object) -> str:
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else ""


def _first(pattern: str, text: str) -> str:
    if pattern and (match := re.search(pattern, text, re.MULTILINE)):
        return match[1]
    return ""


def _table(document: Any, *keys: str) -> Any:
    for key in keys:
        document = document.get(key, {})
    return document


def _pyproject(text: str) -> _Details:
    document = tomllib.loads(text)
    if project := document.get("project"):
        names = [_first(r"^([\w.-]+)", each) for each in project.get("dependencies", ())]
        return _Details(project.get("name"), project.get("requires-python"), names)
    needs = dict(_table(document, "tool", "poetry", "dependencies"))
    return _Details(_table(document, "tool", "poetry", "name"), needs.pop("python", ""), needs)


def _package_json(text: str) -> _Details:
    document = json.loads(text)
    typed = ["TypeScript"] if "typescript" in _table(document, "devDependencies") else []
    return _Details(
        document.get("name"), _table(document, "engines", "node"), [*typed, *_table(document, "dependencies")]
    )


def _cargo(text: str) -> _Details:
    document = tomllib.loads(text)
    needs = _table(document, "dependencies") or _table(document, "workspace", "dependencies")
    return _Details(_table(document, "package", "name"), _table(document, "package", "rust-version"), needs)


def _composer(text: str) -> _Details:
    document = json.loads(text)
    needs = dict(_table(document, "require"))
    return _Details(document.get("name"), needs.pop("php", ""), needs)


_GRADLE = _Patterns(
    version=r"JavaLanguageVersion\.of\((\d+)", dependency=r"\b(?:implementation|api)[ (]['\"][\w.-]+:([\w.-]+)"
)
_REQUIREMENTS = _Patterns(dependency=r"^([A-Za-z][\w.-]*+)(?![+:])")
_SETUP_PY = _Patterns(version=r"python_requires ?= ?['\"]([^'\"\n]+)")
_GO_MOD = _Patterns(
    name=r"^module +(\S+)",
    version=r"^go +(\S+)",
    dependency=r"^(?:require +|[ \t]++)([\w./-]++) v\S++(?! // indirect)",
)
_POM = _Patterns(
    version=r"<(?:java\.version|maven\.compiler\.(?:release|source))>([\d.]+)<",
    dependency=r"<dependency>\s*+(?:<groupId>[^<]*+</groupId>\s*+)?<artifactId>([^<]+)",
)
_GEMFILE = _Patterns(version=r"^ruby ['\"]([^'\"\n]+)", dependency=r"^gem ['\"]([\w.-]+)")
_DOTNET = _Patterns(version=r"<TargetFramework>([\w.-]+)", dependency=r'<PackageReference Include="([\w.-]+)')
_MIX = _Patterns(name=r"\bapp: :(\w+)", version=r'\belixir: "([^"\n]+)', dependency=r'\{:(\w+), "')

_MANIFESTS = (
    _Manifest("pyproject.toml", "Python", _pyproject),
    _Manifest("requirements.txt", "Python", _REQUIREMENTS),
    _Manifest("setup.py", "Python", _SETUP_PY),
    _Manifest("package.json", "Node.js", _package_json),
    _Manifest("Cargo.toml", "Rust", _cargo),
    _Manifest("go.mod", "Go", _GO_MOD),
    _Manifest("pom.xml", "Java", _POM),
    _Manifest("build.gradle", "Gradle", _GRADLE),
    _Manifest("build.gradle.kts", "Gradle", _GRADLE),
    _Manifest("Gemfile", "Ruby", _GEMFILE),
    _Manifest("composer.json", "PHP", _composer),
    _Manifest("*.[cf]sproj", ".NET", _DOTNET),
    _Manifest("mix.exs", "Elixir", _MIX),
    _Manifest("pubspec.yaml", "Dart", _Patterns(name=r"^name: *(\w+)")),
    _Manifest("Package.swift", "Swift", _Patterns(version=r"swift-tools-version: ?([\d.]+)")),
    _Manifest("CMakeLists.txt", "CMake", _Patterns(name=r"^project\( ?([\w-]+)")),
)
