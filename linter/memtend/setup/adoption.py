"""Turning one vendor's skill, command or rule into a skill that every agent can use."""

import os
import re
import tomllib
from typing import Any

import yaml

from memtend.core import layout, limits, skills
from memtend.core.errors import Refusal, UsageError
from memtend.core.text import Source, one_line, shorten
from memtend.secrets.screening import locate_secrets
from memtend.setup import adapters
from memtend.setup.changes import Changes
from memtend.store import files

_SKILL = "SKILL.md"
_PORTABLE = ("license", "compatibility", "allowed-tools")


def adopt(changes: Changes, path: str, keep: bool = False) -> str:
    """Returns the skill's name. Unless `keep`, a skill that stood where an adapter goes gives way to one."""
    path = path.removesuffix(f"/{_SKILL}")
    if f"{path}/".startswith(f"{layout.SKILLS}/"):
        raise Refusal(f"{path} is already in {layout.SKILLS}/", "to make its adapters: memtend skills sync")
    is_folder = os.path.isdir(files.locate(changes.root, path))
    main = f"{path}/{_SKILL}" if is_folder else path
    _require_vendor_skill(changes, path, main)
    name = _name(path, is_folder)
    home = f"{layout.SKILLS}/{name}"
    if changes.exists(home):
        raise Refusal(f"{home} already exists", f"merge {main} into it by hand, or rename one of them")

    members = _members(changes.root, path) if is_folder else [main]
    vendor_keys = _copy(changes, path, main, members, name)
    if keep:
        return name
    if vendor_keys:
        changes.notes.append(f"Left {main} in place, since an adapter cannot carry its {', '.join(vendor_keys)}.")
    elif main in (target.path(name) for target in adapters.TARGETS):
        for member in members:
            changes.put(member, None)
    return name


def _require_vendor_skill(changes: Changes, path: str, main: str) -> None:
    if not (main.endswith((".md", ".mdc", ".toml")) and changes.exists(main)):
        raise UsageError(f"{path} is not a skill", f"name a folder with a {_SKILL}, or a .md, .mdc or .toml command")
    if adapters.is_generated(changes.source(main).text):
        raise Refusal(f"{main} is a generated adapter", f"the skill itself is in {layout.SKILLS}/")


def _copy(changes: Changes, path: str, main: str, members: list[str], name: str) -> list[str]:
    """Copy the skill's files, all or none. Returns the keys of its front matter that only its vendor knows."""
    home = f"{layout.SKILLS}/{name}"
    for member in members:
        _refuse_credentials(changes, member)
        if member != main:
            changes.put(home + member.removeprefix(path), changes.read(member), changes.is_executable(member))
    data, vendor_keys = _skill_file(changes, main, name)
    changes.put(layout.skill_path(name), data)
    changes.required.update(each for each in changes.after if each.startswith(f"{home}/"))
    return vendor_keys


def _name(path: str, is_folder: bool) -> str:
    last = path.rpartition("/")[2]
    stem = last if is_folder else last.rpartition(".")[0].removesuffix(".prompt")
    name = "-".join(re.findall(r"[^\W_]+", stem.lower()))
    if not skills.is_skill_name(name):
        raise Refusal(f"{path} gives no name for a skill", "rename it to lower-case words joined by hyphens")
    return name


def _members(root: str, folder: str) -> list[str]:
    found = []
    for parent, folders, names in os.walk(os.path.join(root, folder)):
        folders[:] = [name for name in folders if name not in (".git", "__pycache__", "node_modules")]
        # A linked folder is listed, so that reading it is refused rather than left out in silence.
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        found += [files.relative(os.path.join(parent, name), root) for name in names + links]
        limits.check_count(len(found))
    return sorted(found)


def _refuse_credentials(changes: Changes, path: str) -> None:
    """A vendor's folder is often ignored by git, and the shared one is not."""
    for leak in locate_secrets(Source.decode(changes.read(path) or b""), personal=False):
        raise Refusal(f"{path}:{leak.line}: possible credential: {leak.kind}", f"take it out: memtend redact {path}")


def _skill_file(changes: Changes, path: str, name: str) -> tuple[bytes, list[str]]:
    """SKILL.md as the specification wants it, and the vendor's keys, which had to go under metadata."""
    source = changes.source(path)
    if not path.endswith(".toml") and not skills.Skill.of(f"{name}/{_SKILL}", skills.parse(source)).faults:
        return source.splice([]), []
    fields, body = _parts(path, source.text)
    fields.pop("name", None)
    description = _text(fields.pop("description", None)) or _first_line(body) or name
    header: dict[str, Any] = {"name": name, "description": shorten(one_line(description), 1024)}
    for key in _PORTABLE:
        if fields.get(key):
            header[key] = _text(fields.pop(key))
    if metadata := _take_metadata(fields):
        header["metadata"] = metadata
    text = f"---\n{yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=2000)}---\n\n{body.strip()}\n"
    return text.encode(errors="surrogateescape"), [str(key) for key, value in fields.items() if value]


def _first_line(body: str) -> str:
    return next((line.strip("#> ") for line in body.splitlines() if line.strip("#> ")), "")


def _take_metadata(fields: dict[Any, Any]) -> dict[str, str]:
    """The file's own metadata, which is taken out of `fields`, and the remaining fields, all as text."""
    own = fields.pop("metadata") if isinstance(fields.get("metadata"), dict) else {}
    return {str(key): _text(value) for key, value in (own | fields).items() if _text(value)}


def _parts(path: str, text: str) -> tuple[dict[Any, Any], str]:
    if path.endswith(".toml"):
        try:
            fields = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise Refusal(f"{path} is not valid TOML: {error}", "mend it, and adopt it again") from None
        if not isinstance(prompt := fields.pop("prompt", None), str):
            raise Refusal(f"{path} has no prompt", "a command file sets prompt to its text")
        return fields, prompt
    fields, body, fault = skills.front_matter(text)
    if fault and text.lstrip().startswith("---"):
        raise Refusal(f"{path}:{fault.line}: {fault.message}", fault.help)
    return fields, text[body:]


def _text(value: object) -> str:
    """Only one level of a list is spelt out: YAML's aliases can make a deeper one enormous."""
    if isinstance(value, list):
        return " ".join(str(each) for each in value if not isinstance(each, list | dict))
    if value is None or isinstance(value, dict):
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
