"""Whether what a tool is asked to do breaks a rule that binds."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from memtend.checks import rules
from memtend.core.errors import Unreadable
from memtend.harnesses.events import Edit, Request
from memtend.recall.touch_commands import from_root
from memtend.store import files

_MOST_GROWTH = 2**24  # characters


def denial(in_force: dict[str, list[rules.Rule]], request: Request) -> str:
    """`in_force` has the rules of each project, by its root."""
    found = [breach for root, own in in_force.items() for breach in _breaches(root, own, request)]
    return rules.denial(found) if found else ""


def _breaches(root: str, in_force: list[rules.Rule], request: Request) -> Iterator[rules.Breach]:
    cwd = os.path.normpath(os.path.join(root, request.cwd))
    if request.command:
        folder = "" if cwd == root else next(iter(from_root(root, [cwd])), cwd.replace(os.sep, "/"))
        yield from rules.check_command(in_force, request.command, folder, root)
    has_texts = any(rule.texts for rule in in_force)
    for edit in request.edits:
        location = os.path.join(cwd, edit.path)
        if "\0" in location:
            continue
        real = os.path.realpath(location)  # an edit through a link changes the file behind it
        paths = from_root(root, [location, real])
        old, new = _change(real, edit) if has_texts and paths else ("", "")
        for path in paths:
            yield from rules.check_edit(in_force, path, new, old)


def _change(location: str, edit: Edit) -> tuple[str, str]:
    """The text before and after. Whole lines where the file allows, since those are what the commit is judged by."""
    if edit.old == "" and not location.endswith(".ipynb"):
        return "", edit.new
    before = _text(location)
    if edit.old is None:
        return before, edit.new
    if not edit.old:
        return _cells(before), edit.new
    old = edit.old.replace("\r\n", "\n")
    places = before.count(old)
    if places == 1 or (places and edit.everywhere and places * len(edit.new) <= _MOST_GROWTH):
        return before, before.replace(old, edit.new)
    return old, edit.new


def _text(location: str) -> str:
    with suppress(Unreadable):
        return files.read_regular(location).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return ""


def _cells(notebook: str) -> str:
    """A notebook's editor gives the whole of a cell, with the lines that it keeps."""
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        return "\n".join("".join(cell["source"]) for cell in json.loads(notebook)["cells"])
    return ""
