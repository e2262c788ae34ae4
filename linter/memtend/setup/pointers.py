"""The marked block that sends an agent from its instruction file to the memory."""

import re
from collections.abc import Collection

from memtend.core import layout, markdown
from memtend.core.errors import Refusal
from memtend.core.text import Source, Splice
from memtend.harnesses.harness import instruction_files, known
from memtend.setup import markers, shipped
from memtend.setup.changes import Changes
from memtend.setup.managed import Managed
from memtend.store import portability

HUB = "AGENTS.md"
# Windsurf has no module, since nothing else is written for it.
FILES = (HUB, *instruction_files())
_IMPORTING = [harness for harness in known() if harness.hub_import]
_IMPORT = re.compile(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md\b")
# In a longer file, some harness would not read as far as the end.
_LONG = min(harness.instruction_bytes for harness in known() if harness.instruction_bytes)


def add(managed: Managed, protocol: str, harnesses: Collection[str]) -> None:
    changes = managed.changes
    body = _padded(shipped.render("pointer.md", protocol=protocol))
    done = {name for name in FILES if _mend_link(changes, name)}
    for name in FILES:
        with changes.optional():
            if (name == HUB or changes.exists(name)) and (path := _target(changes.root, name)) not in done:
                done.add(path)
                if name == HUB or not _imports_hub(changes, name, path):
                    _place(managed, path, body)
                _pad_older_block(changes, path)
    for harness in _IMPORTING:
        if harness.name in harnesses and not any(map(changes.exists, harness.instruction_files)):
            with changes.optional():
                block = markers.block(_padded(harness.hub_import), markers.MARKDOWN)
                changes.put(harness.instruction_files[0], block.encode())


def remove(managed: Managed) -> None:
    changes = managed.changes
    for name in FILES:
        with changes.optional():
            if not changes.is_linked(name) or _is_inside(changes.root, name):
                _remove(managed, _target(changes.root, name))


def missing(changes: Changes) -> list[str]:
    """The instruction files in use from which an agent would not find the memory."""
    names = [name for name in FILES if (name == HUB or changes.exists(name)) and _is_inside(changes.root, name)]
    paths = {name: portability.resolve(changes.root, name) for name in names}
    return [
        name
        for name, path in paths.items()
        if not markers.find(changes.peek(path), markers.MARKDOWN)
        and (name == HUB or not _imports_hub(changes, name, path))
    ]


def _place(managed: Managed, path: str, body: str) -> None:
    source = managed.changes.source(path)
    span = markers.find(source.text, markers.MARKDOWN, path)
    new = markers.block(body, markers.MARKDOWN)
    if managed.may_write(path, source.text[slice(*span)] if span else new, new) or not span:
        # Inside a fence that is never closed, the block would be an example.
        on_top = len(source.text.encode(errors="replace")) > _LONG or markdown.parse(source.text).open_fences
        managed.changes.put(path, markers.placed(source, body, markers.MARKDOWN, path, 0 if on_top else None))


def _mend_link(changes: Changes, name: str) -> bool:
    """0.1.0 added its block to a link that was checked out as a file. Says whether that was undone here."""
    if not markers.find(text := changes.peek(name), markers.MARKDOWN):
        return False
    target = markers.removed(Source.decode(text.encode(errors="replace")), markers.MARKDOWN, name)
    if not target or b"\n" in target or not portability.is_link_to_git(changes.root, name):
        return False
    changes.put(name, target)
    return True


def _padded(body: str) -> str:
    """Formatters want a blank line inside each marker."""
    return f"\n{body.strip()}\n\n"


def _pad_older_block(changes: Changes, path: str) -> None:
    """0.1.0 wrote its block without those blank lines."""
    source = changes.source(path)
    if span := markers.find(source.text, markers.MARKDOWN):
        lines = source.text[slice(*span)].splitlines()[1:-1]
        if lines and lines[0] and lines[-1]:
            new = markers.block(_padded("\n".join(lines)), markers.MARKDOWN)
            changes.put(path, source.splice([Splice(*span, new)]))


def _remove(managed: Managed, path: str) -> None:
    changes = managed.changes
    if span := markers.find(text := changes.peek(path), markers.MARKDOWN, path):
        managed.back_up_edit(path, text[slice(*span)])
        changes.put(path, markers.removed(changes.source(path), markers.MARKDOWN, path) or None)


def _imports_hub(changes: Changes, name: str, path: str) -> bool:
    text = changes.peek(path)
    structure = markdown.parse(text)
    prose = markdown.blanked(text, sorted(structure.fences + structure.inline_code))
    return any(name in harness.instruction_files for harness in _IMPORTING) and _IMPORT.search(prose) is not None


def _target(root: str, name: str) -> str:
    """One instruction file is often a link to another."""
    if not _is_inside(root, name):
        raise Refusal(f"{name} is a link to something other than a document of this repository", "it got no pointer")
    return portability.resolve(root, name)


def _is_inside(root: str, name: str) -> bool:
    path = portability.resolve(root, name)
    is_document = path.endswith(".md") or path in FILES
    return is_document and not path.lower().startswith(("../", ".git/", layout.MEMORY_FOLDER))
