"""agent-skills/NAME/SKILL.md, checked against the Agent Skills specification."""

import re
from typing import Any, NamedTuple

from memtend.core.text import Source, shorten

BUILT_IN = "agent-memory-builtin"

_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_FRONT_MATTER_LIMIT = 20_000


class SkillFault(NamedTuple):
    line: int
    message: str
    help: str


class Skill(NamedTuple):
    """`name` is the folder's, which is what harnesses go by. `body` is the offset of the instructions."""

    path: str
    name: str
    description: str
    is_built_in: bool
    body: int
    faults: list[SkillFault]

    @classmethod
    def of(cls, path: str, parsed: dict[str, Any]) -> "Skill":
        folder = path.split("/")[-2]
        faults = [SkillFault(*row) for row in parsed["faults"]]
        if parsed["name"] and parsed["name"] != folder:
            message = f'name "{shorten(parsed["name"], 80)}" is not the name of its folder'
            faults.append(SkillFault(parsed["name_line"], message, f'write "name: {folder}", or rename the folder'))
        return cls(path, folder, parsed["description"], parsed["built_in"], parsed["body"], faults)


def is_skill_name(name: str) -> bool:
    return len(name) <= 64 and name == name.lower() and re.fullmatch(r"[^\W_]+(?:-[^\W_]+)*", name) is not None


def parse(source: Source) -> dict[str, Any]:
    """A skill as plain data for `Skill.of`."""
    fields, body, fault = front_matter(source.text)
    header = source.text[:body]

    def line_of(key: object) -> int:
        return source.line(header.find(f"\n{key}:") + 1)

    name, description, metadata = (fields.get(key) for key in ("name", "description", "metadata"))
    provenance = fields.get("provenance") or (metadata.get("provenance") if isinstance(metadata, dict) else "")
    if provenance == BUILT_IN:
        fields.pop("provenance", None)  # where the reference puts it; its skills are not the user's to mend
    faults = [fault] if fault else [SkillFault(line_of(key), *words) for key, *words in _faults(fields)]
    if faults and (space := header.find("\xa0")) >= 0:
        faults = [
            SkillFault(source.line(space), "front matter has a non-breaking space", "type an ordinary space there")
        ]
    return {
        "name": name if isinstance(name, str) else "",
        "name_line": line_of("name"),
        "description": description.strip() if isinstance(description, str) else "",
        "built_in": provenance == BUILT_IN,
        "body": body,
        "faults": faults,
    }


def front_matter(text: str) -> tuple[dict[Any, Any], int, SkillFault | None]:
    """The YAML block that opens a file, the offset after it, and what is wrong with it."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler()
    if not handler.detect(text.lstrip()):
        return {}, 0, SkillFault(1, "has no front matter", "start with ---, name: and description: lines, then ---")
    try:
        header, content = handler.split(text.lstrip())
    except ValueError:
        return {}, 0, SkillFault(1, "front matter is never closed", "end it with a line of ---")
    body = len(text) - len(content)
    if len(header) > _FRONT_MATTER_LIMIT:
        return {}, body, SkillFault(1, f"front matter is over {_FRONT_MATTER_LIMIT:,} characters", "shorten it")
    try:
        # The pure Python loader, because the C one overflows the stack on deep nesting.
        fields = handler.load(header, Loader=yaml.SafeLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cure = 'put quotes around a value that holds ": " or starts with a symbol'
        return {}, body, SkillFault(mark.line + 1 if mark else 1, "front matter is not valid YAML", cure)
    if not isinstance(fields, dict):
        return {}, body, SkillFault(1, "front matter is not a set of keys", "write name: and description: lines")
    return fields, body, None


def _faults(fields: dict[Any, Any]) -> list[tuple[Any, str, str]]:
    faults = [(key, f"has no {key}", f"add a {key}: line") for key in _KEYS[:2] if fields.get(key) in (None, "")]
    for key, value in fields.items():
        if key not in _KEYS:
            faults.append(
                (key, f'"{shorten(str(key), 80)}" is not a key of the specification', "move it under metadata:")
            )
        elif key == "metadata":
            if not (isinstance(value, dict) and all(isinstance(each, str) for pair in value.items() for each in pair)):
                faults.append((key, "metadata must map text to text", "put quotes around numbers and dates"))
        elif value is not None and not isinstance(value, str):
            faults.append((key, f"{key} is not text", "write it as one string, in quotes"))
        elif value and len(value) > _LONGEST.get(key, _FRONT_MATTER_LIMIT):
            faults.append((key, f"{key} is over {_LONGEST[key]} characters", "shorten it"))
        elif key == "name" and value and not is_skill_name(value):
            faults.append((key, "name is not in the allowed form", "use lower-case letters, digits and single hyphens"))
    return faults
