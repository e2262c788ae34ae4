"""The lines that an agent's edit would add to a file, as `git diff` would show them at the commit."""

import json
from collections import Counter
from contextlib import suppress

from memtend.core.errors import Unreadable
from memtend.harnesses.events import Edit
from memtend.store import files


def added_text(location: str, edit: Edit) -> str:
    """A line that the file holds already is not added. An edit of part of a line adds the whole line."""
    if not edit.new and not edit.old:
        return ""
    if location.endswith(".ipynb") and edit.old == "":
        return _without(edit.new, _cells(_text(location)))
    if edit.old is None:
        return _without(edit.new, _text(location))
    before, old = _text(location), edit.old.replace("\r\n", "\n")
    if old and before.count(old) == 1:
        return _without(before.replace(old, edit.new), before)
    return _without(edit.new, old)


def _without(after: str, before: str) -> str:
    unused = Counter(_lines(before))
    added = []
    for line in _lines(after):
        unused[line] -= 1
        if unused[line] < 0:
            added.append(line)
    return "\n".join(added)


def _lines(text: str) -> list[str]:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")


def _text(location: str) -> str:
    with suppress(Unreadable, OSError, ValueError):
        return files.read_regular(location).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return ""


def _cells(notebook: str) -> str:
    """A notebook's editor gives the whole of a cell, with the lines that it keeps."""
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        return "\n".join("".join(cell["source"]) for cell in json.loads(notebook)["cells"])
    return ""
