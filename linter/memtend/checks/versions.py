"""The version that a manifest gives a dependency or a tool. Every ecosystem writes the name, and then the version."""

import re

from memtend.core.text import pattern

_MANIFEST = pattern(
    r"(?:package|composer|global|deno|vcpkg)\.json|go\.mod|pom\.xml|Gemfile|Pipfile|setup\.(?:py|cfg)|mix\.exs"
    r"|(?:Cargo|pyproject|mise|libs\.versions)\.toml|(?:requirements|constraints)[\w.-]*\.(?:txt|in)|\.tool-versions"
    r"|.*\.(?:gradle(?:\.kts)?|gemspec|csproj|props)|gradle(?:-wrapper)?\.properties|Dockerfile[\w.-]*"
    r"|(?:docker-)?compose[\w.-]*\.ya?ml|(?:pubspec|environment)\.ya?ml"
)
_COMMENT = pattern(r"(?<!\S)(?:#|//).*|<!--(?s:.*?)(?:-->|\Z)")
_VERSION = r"\d{1,9}(?:\.\d{1,9}){0,3}"
_EITHER = rf"{_VERSION}(?: ?\|\|? ?[\^~>=]{{0,2}}{_VERSION})*"
# As in `"react": "^18`, `[dependencies.clap] version = "2`, `junit</artifactId> <version>4` or `kotlinVersion = '1`.
_BETWEEN = (
    r"(?:/v\d+(?= v)|\[[\w,-]+\](?=[<>=~]))?(?:(?:</artifactId>)?\W{0,40}?_?version\b)?(?:[^\w\n<]|<(?![/a-z])){1,40}v?"
)
# A longer name that ends in this one is another package, unless what comes first only says that it is needed.
_START = r"(?:(?<![\w-])|(?<=requires-)|(?<=required_))"


def is_manifest(path: str) -> bool:
    return _MANIFEST().fullmatch(path.rpartition("/")[2]) is not None


def stated(text: str) -> str:
    """The numbers of a version as prose gives it, such as `v1.2`, `^18.2.0`, `3.x` or `3.11+`; else ""."""
    match = re.fullmatch(rf"[v^~>= ]*({_VERSION})(?:\.[x*]|\+|(?<=\d)-(?:slim|alpine|jre|jdk)[\w.-]*)?", text)
    return match[1] if match else ""


def given(text: str, name: str) -> list[tuple[str, str]]:
    """Each version that follows a name, with the name as the text spells it."""
    if name.lower() not in text.lower():
        return []
    found = re.findall(rf"(?i){_START}({re.escape(name)}){_BETWEEN}({_EITHER})(?!\d)", _COMMENT().sub("", text))
    return [(spelled, version) for spelled, listed in found for version in re.findall(_VERSION, listed)]


def is_named(text: str, name: str) -> bool:
    return re.search(rf"(?i){_START}{re.escape(name)}(?![\w-])", _COMMENT().sub("", text)) is not None


def covers(wanted: str, version: str) -> bool:
    """18 covers 18.2.0, so a fact is as exact as its words. 2.1.0 also covers 2.1."""
    return f"{version}.0.0.".startswith(f"{wanted}.")
