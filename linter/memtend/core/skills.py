"""A skill's file, checked against the Agent Skills specification, and the one reader of front matter."""

import re
from typing import Any, NamedTuple, TypedDict

from memtend.core.text import Source, shorten

BUILT_IN = "agent-memory-builtin"

_REQUIRED = ("name", "description")
_KEYS = (*_REQUIRED, "license", "compatibility", "metadata", "allowed-tools")
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_FRONT_MATTER_LIMIT = 20_000


class SkillFault(NamedTuple):
    line: int
    message: str
    help: str


class FrontMatter(NamedTuple):
    """`body` is the offset after it. With a fault, there are no fields."""

    fields: dict[Any, Any]
    body: int
    fault: SkillFault | None


class SkillRow(TypedDict):
    """What the cache keeps of a skill: all that follows from its text alone."""

    name: str
    name_line: int
    description: str
    built_in: bool
    body: int
    faults: list[SkillFault]


class Skill(NamedTuple):
    """`name` is the folder's, which is what harnesses go by. `body` is the offset of the instructions."""

    path: str
    name: str
    description: str
    is_built_in: bool
    body: int
    faults: list[SkillFault]

    @classmethod
    def of(cls, path: str, parsed: SkillRow) -> "Skill":
        folder = path.split("/")[-2]
        faults = [SkillFault(*row) for row in parsed["faults"]]
        if parsed["name"] and parsed["name"] != folder:
            message = f'name "{shorten(parsed["name"], 80)}" is not the name of its folder'
            faults.append(SkillFault(parsed["name_line"], message, f'write "name: {folder}", or rename the folder'))
        return cls(path, folder, parsed["description"], parsed["built_in"], parsed["body"], faults)


def is_skill_name(name: str) -> bool:
    return len(name) <= 64 and name == name.lower() and re.fullmatch(r"[^\W_]+(?:-[^\W_]+)*", name) is not None


def parse(source: Source) -> SkillRow:
    fields, body, fault = front_matter(source.text)
    header = Source(source.text[:body])
    is_built_in = _provenance(fields) == BUILT_IN
    if is_built_in:
        fields.pop("provenance", None)  # where the reference puts it; its skills are not the user's to mend
    faults = [fault] if fault else _faults(fields, header)
    if faults and "\xa0" in header.text:
        line = header.line(header.text.index("\xa0"))
        faults = [SkillFault(line, "front matter has a non-breaking space", "type an ordinary space there")]
    return SkillRow(
        name=_text(fields.get("name")),
        name_line=_line_of("name", header),
        description=_text(fields.get("description")).strip(),
        built_in=is_built_in,
        body=body,
        faults=faults,
    )


def front_matter(text: str) -> FrontMatter:
    """The YAML block that opens a file."""
    # Not at the top: hooks must not load yaml.
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler()
    if not handler.detect(text.lstrip()):
        return _unread(0, "has no front matter", "start with ---, name: and description: lines, then ---")
    try:
        header, content = handler.split(text.lstrip())
    except ValueError:
        return _unread(0, "front matter is never closed", "end it with a line of ---")
    body = len(text) - len(content)
    if len(header) > _FRONT_MATTER_LIMIT:
        return _unread(body, f"front matter is over {_FRONT_MATTER_LIMIT:,} characters", "shorten it")
    try:
        # The pure Python loader, because the C one overflows the stack on deep nesting.
        fields = handler.load(header, Loader=yaml.SafeLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cure = 'put quotes around a value that holds ": " or starts with a symbol'
        return _unread(body, "front matter is not valid YAML", cure, mark.line + 1 if mark else 1)
    if not isinstance(fields, dict):
        return _unread(body, "front matter is not a set of keys", "write name: and description: lines")
    return FrontMatter(fields, body, None)


def _unread(body: int, message: str, cure: str, line: int = 1) -> FrontMatter:
    return FrontMatter({}, body, SkillFault(line, message, cure))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _provenance(fields: dict[Any, Any]) -> object:
    metadata = fields.get("metadata")
    nested = metadata.get("provenance") if isinstance(metadata, dict) else None
    return fields.get("provenance") or nested


def _line_of(key: object, header: Source) -> int:
    return header.line(header.text.find(f"\n{key}:") + 1)


def _faults(fields: dict[Any, Any], header: Source) -> list[SkillFault]:
    faults = []
    for key in _REQUIRED:
        if fields.get(key) in (None, ""):
            faults.append(SkillFault(_line_of(key, header), f"has no {key}", f"add a {key}: line"))
    for key, value in fields.items():
        if fault := _fault(key, value, _line_of(key, header)):
            faults.append(fault)
    return faults


def _fault(key: Any, value: object, line: int) -> SkillFault | None:
    if key not in _KEYS:
        message = f'"{shorten(str(key), 80)}" is not a key of the specification'
        return SkillFault(line, message, "move it under metadata:")
    if key == "metadata":
        if _maps_text_to_text(value):
            return None
        return SkillFault(line, "metadata must map text to text", "put quotes around numbers and dates")
    if value in (None, ""):
        return None
    if not isinstance(value, str):
        return SkillFault(line, f"{key} is not text", "write it as one string, in quotes")
    if key in _LONGEST and len(value) > _LONGEST[key]:
        return SkillFault(line, f"{key} is over {_LONGEST[key]} characters", "shorten it")
    if key == "name" and not is_skill_name(value):
        return SkillFault(line, "name is not in the allowed form", "use lower-case letters, digits and single hyphens")
    return None


def _maps_text_to_text(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(each, str) for each in (*value, *value.values()))
