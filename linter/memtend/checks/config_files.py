"""The keys and values of JSON, YAML, TOML, INI, properties and .env files."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from memtend.core.text import pattern

# YAML's aliases, or a long key above many others, can make a small file stand for a huge tree.
_MOST_GROWTH = 20
_SPARE_CHARACTERS = 500_000
_LINE_FORMATS = ("properties", "ini", "cfg", "env", "npmrc", "editorconfig")
_SECTION = pattern(r"\[([^\]]+)\]")
_ASSIGNMENT = pattern(r"(?:export\s+)?([^\s=:#;!][^\s=:]*+)\s*+[=:]?\s*+(.*)")


def format_of(path: str) -> str:
    """The kind of config file that this is, or ""."""
    name = path.rpartition("/")[2].lower()
    ending = "env" if name.startswith(".env.") else name.rpartition(".")[2]
    if ending in ("prettierrc", "eslintrc", "babelrc", "swcrc", "stylelintrc"):
        return "json"
    return ending if ending in ("json", "jsonc", "yml", "yaml", "toml", *_LINE_FORMATS) else ""


def entries(path: str, text: str) -> list[tuple[str, str]] | None:
    """Each dotted key with its value, which is "" for a table. None for any other file, or one that does not parse."""
    kind = format_of(path)
    room = _MOST_GROWTH * len(text) + _SPARE_CHARACTERS
    if kind in _LINE_FORMATS:
        return _within(room, _line_entries(text, has_inline_comments=kind != "properties"))
    try:
        return _within(room, _flattened("", _load(kind, text))) if kind else None
    except (ValueError, RecursionError):
        return None


def _within(room: int, found: Iterator[tuple[str, str]]) -> list[tuple[str, str]] | None:
    """All of them or None, since a key that was left out would look as if it had been removed."""
    kept = []
    for key, value in found:
        room -= len(key) + len(value) + 1
        if room < 0:
            return None
        kept.append((key, value))
    return kept


def _load(kind: str, text: str) -> object:
    """Each parser is imported only for a file of its kind, since hooks come here."""
    if kind == "toml":
        import tomllib

        return tomllib.loads(text)
    if kind in ("json", "jsonc"):
        return _json(text)
    import yaml

    try:
        # The base loader builds nothing but strings, lists and dictionaries.
        return list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError("not YAML") from error


def _json(text: str) -> object:
    """Files such as tsconfig.json may have comments and closing commas."""
    with suppress(ValueError):
        return json.loads(text)
    from memtend.checks.lexing import lex

    return json.loads(re.sub(r",(?=\s*+[\]}])", "", lex("file.json", text).code))


def _flattened(key: str, node: object) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        yield key, ""
        if node.keys() == {"name", "value"} and isinstance(node["name"], str):  # as Kubernetes lists variables
            yield from _flattened(f"{key}.{node['name']}", node["value"])
        for name, child in node.items():
            yield from _flattened(key if name == "<<" else f"{key}.{name}".removeprefix("."), child)
    elif not isinstance(node, list):
        yield key, spelled(node)
    elif any(isinstance(child, dict | list) for child in node):
        for child in node:
            yield from _flattened(key, child)
    else:
        yield key, f"[{', '.join(map(spelled, node))}]"
        # Compose files list variables as `- NAME=value`.
        variables = (re.fullmatch(r"([A-Z][A-Z\d_]*)=(.*)", str(child)) for child in node)
        yield from ((f"{key}.{each[1]}", spelled(each[2])) for each in variables if each)


def spelled(value: object) -> str:
    """A word or a number stands bare, and any other text in quotes."""
    if isinstance(value, str) and re.fullmatch(r"\w[\w.]*", value):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def _line_entries(text: str, has_inline_comments: bool) -> Iterator[tuple[str, str]]:
    section = ""
    for line in map(str.strip, re.sub(r"\\\n\s*", "", text).split("\n")):
        if heading := _SECTION().match(line):
            section = f"{heading[1]}."
            yield heading[1], ""
        elif entry := _ASSIGNMENT().match(line):
            value = re.split(r"\s[#;]", entry[2])[0].strip() if has_inline_comments else entry[2]
            yield section + entry[1], spelled(value.strip("\"'"))
