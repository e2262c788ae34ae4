"""A rule file's front matter, and the scope that it gives the rules."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memtend.core import skills
from memtend.core.errors import Refusal
from memtend.core.text import one_line
from memtend.importer.items import Document

Header = Mapping[str, list[str]]

APPLIES = "Applies "

# Cursor and Windsurf; Copilot; Claude Code and Cline; Kiro.
_GLOB_KEYS = ("globs", "glob", "applyto", "paths", "filematchpattern")
# Windsurf; Kiro; Cursor.
_MODE_KEYS = ("trigger", "inclusion", "alwaysapply")
_ALWAYS = ("always_on", "always", "true")
_AGENT_DECIDES = ("model_decision", "auto")
_EVERY_FILE = {"*", "**", "**/*"}
_KEY = r"[ \t]*([\w-]+)[ \t]*:(.*)"


def split(text: str) -> tuple[Header, str]:
    """The front matter by lower-case key, and the text with it blanked, so that line numbers hold."""
    header, body = _split(text)
    # Cursor puts front matter of its own, mostly empty, above that of a rule which was pasted in.
    if "alwaysapply" in header and re.match(r"---[ \t]*\n(?:description|globs|alwaysApply):", rest := body.lstrip()):
        with suppress(Refusal):
            pasted, below = _split(rest)
            header = {**pasted, **{key: given for key, given in header.items() if given}}
            body = "\n" * (body.count("\n") - rest.count("\n")) + below
    return header, body


def _split(text: str) -> tuple[Header, str]:
    fields, body, fault = skills.front_matter(text)
    lines = [line for line in text[: body or 500].strip().split("\n")[1:] if line.strip()[:1] not in ("", "#")]
    if fault and not (text.lstrip().startswith("---") and lines and re.match(_KEY, lines[0])):
        return {}, text  # at most a horizontal rule
    if fault and not body:
        raise Refusal(fault.message, fault.help)
    header = _loosely(lines[:-1]) if fault else _flattened(fields)
    return header, "\n" * text.count("\n", 0, body) + text[body:]


def value(header: Header, key: str) -> str:
    return one_line(", ".join(header.get(key, ())))


def scope(document: Document, header: Header) -> str:
    """A sentence that says where and when the document's rules apply, or "" for everywhere and always."""
    mode = next((value(header, key).lower() for key in _MODE_KEYS if header.get(key)), "")
    globs = [glob for key in _GLOB_KEYS for each in header.get(key, ()) for glob in _globs(each)]
    parts = []
    if globs and mode not in _ALWAYS and not _EVERY_FILE & set(globs):
        parts.append("to " + ", ".join(map(_code, dict.fromkeys(globs))))
        parts += [f"under {_code(document.folder)}"] if document.folder else []
    elif document.folder:
        parts.append(f"to {_code(document.folder + '**')}")
    parts += filter(None, [document.scope])
    description = value(header, "description")
    if mode == "manual" or (mode == "false" and not (globs or description)):
        parts.append("only on request")
    elif mode in _AGENT_DECIDES or (
        mode not in _ALWAYS and description and not globs and document.name.endswith(".mdc")
    ):
        parts.append(f"when relevant: {description}" if description else "when relevant")
    return f"{APPLIES}{' '.join(parts).rstrip('.')}." if parts else ""


def _flattened(fields: Mapping[Any, Any]) -> Header:
    nested = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    return {
        str(key).lower(): [
            str(each)
            for each in (given if isinstance(given, list) else [given])
            if each not in (None, "") and not isinstance(each, list | dict | set | tuple)
        ]
        for key, given in {**nested, **fields}.items()
    }


def _loosely(lines: list[str]) -> Header:
    """Cursor writes `globs: *.ts`, which is not YAML, and other tools have copied it."""
    header: dict[str, list[str]] = {}
    values: list[str] = []
    for line in lines:
        if field := re.match(_KEY, line):
            values = header.setdefault(field[1].lower(), [])
        rest = (field[2] if field else line).strip().removeprefix("- ").strip()
        if rest not in ("", "|", ">", "|-", ">-"):
            values.append(rest[1:-1] if rest[0] == rest[-1] and rest[0] in "\"'" else rest)
    return header


def _globs(listed: str) -> list[str]:
    """Commas part them, except within braces."""
    listed = listed.partition(" #")[0].strip()
    if listed.startswith("[") and listed.endswith("]"):
        listed = listed[1:-1]
    globs = (glob.strip(" \"'") for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed))
    return [glob for glob in globs if glob]


def _code(text: str) -> str:
    return f"`{one_line(text.replace('`', ''))}`"
