"""The protocol's documents, the built-in skills, and the ignore and attribute lines."""

import re
from collections.abc import Sequence

from memtend.core import layout, skills
from memtend.core.text import Source
from memtend.setup import markers, merge_driver, shipped, unignore
from memtend.setup.changes import Changes
from memtend.setup.managed import Managed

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
    with changes.optional():
        _add_ignore_lines(changes, ".gitignore")
    with changes.optional():
        _put_block(changes, ".gitattributes", _LINES[".gitattributes"])


def _add_ignore_lines(changes: Changes, path: str) -> None:
    """Lines that are in the block stay: a teammate's own ignore rules may be what they are for."""
    source = changes.source(path)
    span = markers.find(source.text, markers.HASH, path)
    present = source.text[slice(*span)].splitlines()[1:-1] if span else []
    lines = [*(line for line in _LINES[path] if line not in present), *present]
    if rescues := unignore.lines(changes.root, source.text):
        # The last rule wins, so the block moves to the end.
        changes.put(path, markers.removed(source, markers.HASH, path))
        lines = [*(line for line in lines if line not in rescues), *rescues]
        changes.notes.append(f"Git would have ignored some of memory/, so {path} now makes exceptions for it.")
    _put_block(changes, path, lines)


def _put_block(changes: Changes, path: str, lines: Sequence[str]) -> None:
    changes.put(path, markers.placed(changes.source(path), "\n".join(lines), markers.HASH, path))


def remove_git_lines(changes: Changes) -> None:
    for path in _LINES:
        if path == ".gitignore" and changes.names(SCRATCH):
            changes.notes.append(f"{SCRATCH}/ holds files, so .gitignore still ignores it.")
        elif markers.find(changes.peek(path), markers.HASH):
            changes.put(path, markers.removed(changes.source(path), markers.HASH, path) or None)
