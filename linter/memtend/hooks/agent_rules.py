"""Whether what a tool is asked to do breaks a rule that binds."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from memtend.checks import rules
from memtend.core.errors import Unreadable
from memtend.harnesses.events import Edit, Request
from memtend.recall.touch_commands import from_root
from memtend.sources import places
from memtend.store import files, nesting

_MOST_GROWTH = 2**24  # characters


def denial(root: str, in_force: dict[str, dict[str, list[rules.Rule]]], request: Request) -> str:
    """`in_force` has `touch_index.rules` of each memory that the request touches. The agent works at `root`."""
    found: list[rules.Breach] = []
    for owner, by_base in in_force.items():
        # In a monorepo the nearest memory says what binds in a place, since it may have overridden a rule from above.
        home = root if nesting.repository_top(owner) == nesting.repository_top(root) != "" else owner
        for base, binding in by_base.items():
            found += _breaches(base, binding, request, partial(_is_owned, home, owner, base))
    return rules.denial(found) if found else ""


def _is_owned(home: str, owner: str, base: str, place: str) -> bool:
    return places.owner(home, os.path.join(base, place)) == owner


def _breaches(
    root: str, in_force: list[rules.Rule], request: Request, binds_in: Callable[[str], bool]
) -> Iterator[rules.Breach]:
    cwd = os.path.normpath(os.path.join(root, request.cwd))
    if request.command:
        folder = "" if cwd == root else next(iter(from_root(root, [cwd])), cwd.replace(os.sep, "/"))
        yield from rules.check_command(in_force, request.command, folder, root, cache(binds_in))
    has_texts = any(rule.texts for rule in in_force)
    for edit in request.edits:
        location = os.path.join(cwd, edit.path)
        if "\0" in location:
            continue
        real = os.path.realpath(location)  # an edit through a link changes the file behind it
        paths = list(filter(binds_in, from_root(root, [location, real])))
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
