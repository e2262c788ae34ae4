"""The patches that `apply_patch` takes, in Codex and wherever its models run."""

import posixpath
import re

from memtend.harnesses.events import Edit

# A shell command that the harness takes for the tool: `cd lib && apply_patch <<'EOF'`.
_AS_COMMAND = r"(?:cd[ \t](?P<folder>[^\n&;]++)&&\s*+)?apply_?patch\b"
_HEADING = r"[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): ([^\r\n]+)"


def in_command(command: str) -> tuple[Edit, ...]:
    """Empty if the command is not `apply_patch`."""
    if "patch" not in command or not (found := re.match(_AS_COMMAND, command)):
        return ()
    folder = (found["folder"] or "").strip().strip("'\"")
    return tuple(edit._replace(path=posixpath.join(folder, edit.path)) for edit in edits(command))


def edits(patch: str) -> tuple[Edit, ...]:
    """One for each file. A moved file gives one for each of its names, and the changes go with the new one."""
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.split("\n"):
        if "*** " in line and (heading := re.match(_HEADING, line)):
            sections.append((heading[1], heading[2].strip(), []))
        elif sections:
            sections[-1][2].append(line)
    return tuple(
        Edit(path, None if action == "Add File" else _marked(lines, "-"), _marked(lines, "+"))
        for action, path, lines in sections
    )


def _marked(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(mark))
