"""The protocol's documents, the built-in skills, and the ignore and attribute lines."""

import re

from memtend.install import markers, merge_driver, shipped
from memtend.install.changes import Changes
from memtend.install.managed import Managed
from memtend.model import layout, skills
from memtend.text import Source

SCRATCH = "review-scratch"

_DOCUMENTS = ("PROTOCOL.md", "DECAY.md", "REVIEW.md")
# Words that a copy of the protocol has, and a team's own REVIEW.md does not.
_PROTOCOL_WORDS = re.compile(r"Memory References|archive_window|decay-policy\.md|last_review")
_LINES = {
    ".gitignore": (f"/{SCRATCH}/",),
    ".gitattributes": ("/.githooks/** text=auto eol=lf", *merge_driver.ATTRIBUTES),
}


def install_protocol(managed: Managed) -> str:
    """Returns the path of PROTOCOL.md."""
    paths = [_place(managed.changes, name) for name in _DOCUMENTS]
    for name, path in zip(_DOCUMENTS, paths, strict=True):
        managed.install(path, shipped.read(name))
    return paths[0]


def _place(changes: Changes, name: str) -> str:
    inside = f"{layout.MEMORY}/{name}"
    at_root = _PROTOCOL_WORDS.search(changes.peek(name)) and changes.exists(layout.CONTINUITY)
    return name if at_root and not changes.exists(inside) else inside


def install_skills(managed: Managed) -> None:
    for name in shipped.skill_names():
        path = f"{layout.SKILLS}/{name}/SKILL.md"
        with managed.changes.optional():
            present = managed.changes.peek(path)
            if present and path not in managed.recorded and not skills.parse(Source(present))["built_in"]:
                managed.changes.notes.append(f"Kept your own {path} in place of the built-in skill.")
            else:
                is_older = bool(present) and path not in managed.recorded and "memtend" not in present
                managed.install(path, shipped.read(path), replace=is_older)


def add_git_lines(changes: Changes) -> None:
    for path, lines in _LINES.items():
        with changes.optional():
            changes.put(path, markers.placed(changes.source(path), "\n".join(lines), markers.HASH, path))


def remove_git_lines(changes: Changes) -> None:
    for path in _LINES:
        if path == ".gitignore" and changes.names(SCRATCH):
            changes.notes.append(f"{SCRATCH}/ holds files, so .gitignore still ignores it.")
        elif markers.find(changes.peek(path), markers.HASH):
            changes.put(path, markers.removed(changes.source(path), markers.HASH, path) or None)
