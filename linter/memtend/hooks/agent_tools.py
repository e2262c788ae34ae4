"""What memory has to say of a tool's work: that a rule forbids it, or the facts that bear on it.

After a command that names no file there is nothing to look up, so the index is imported where it is used.
"""

import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from memtend.core import shell_files
from memtend.core.shell_runs import runs
from memtend.harnesses.events import Request
from memtend.hooks import surroundings
from memtend.recall import touch_commands
from memtend.sources import places
from memtend.store import nesting
from memtend.store.root import has_memory

if TYPE_CHECKING:
    from memtend.recall.touch import Delivery


def denial(root: str, request: Request) -> str:
    """Why the tool must not run, or "". A file is under the rules of its own project too, wherever the agent is."""
    if request.reads:
        return ""
    from memtend.recall import touch_index

    request = request._replace(cwd=os.path.join(root, request.cwd))
    in_force = {owner: rules for owner in _owners(root, request) if (rules := touch_index.rules(owner))}
    if not in_force:
        return ""
    from memtend.hooks import agent_rules  # many memories have no rule

    return agent_rules.denial(root, in_force, request)


def facts(root: str, request: Request, known: Collection[str], is_before: bool) -> "Delivery | None":
    """Those about the files that it touches, after the lessons about a command that has yet to run."""
    cwd = os.path.join(root, request.cwd)
    paths = [os.path.join(cwd, path) for path in request.paths] or _files_of(root, request.command, cwd)
    has_lessons = is_before and not request.paths
    if not (paths or has_lessons):
        return None
    from memtend.recall import touch

    lessons = touch.for_command(root, request.command, known, cwd) if has_lessons else touch.Delivery("", [])
    about_files = touch.for_paths(root, paths, {*known, *lessons.shown})
    text = "\n\n".join(filter(None, (lessons.text, about_files.text)))
    return touch.Delivery(text, [*lessons.shown, *about_files.shown])


def package_touched(request: Request) -> str:
    """For an agent at a top that has no memory of its own: the first package that its tool touches, or ""."""
    top = nesting.repository_top(request.cwd) if os.path.isabs(request.cwd) and "\0" not in request.cwd else ""
    touched = [*request.paths, *_shell_places(top, request, with_reads=True)] if top else []
    owners = (places.owner(top, os.path.join(request.cwd, place)) for place in touched)
    return next((owner for owner in owners if owner != top), "")


def _files_of(root: str, command: str, cwd: str) -> list[str]:
    top = nesting.repository_top(root) or root
    return [os.path.join(top, path) for path in touch_commands.files_of(top, command, cwd)]


def _owners(root: str, request: Request) -> list[str]:
    """The memories that are nearest to the files that a tool would change, and to the folders that it would run in."""
    edited = [os.path.join(request.cwd, edit.path) for edit in request.edits if "\0" not in edit.path]
    projects = [surroundings.first_root([os.path.dirname(path)]) for path in edited]
    top = nesting.repository_top(root)
    touched = [*edited, *map(os.path.realpath, edited), *_shell_places(top, request, with_reads=False)]
    owners = [places.owner(root, place) for place in dict.fromkeys(touched)]
    elsewhere = [each for each in projects if each and not (top and nesting.repository_top(each) == top)]
    return list(filter(has_memory, dict.fromkeys([root, *owners, *elsewhere])))


def _shell_places(top: str, request: Request, with_reads: bool) -> Iterator[str]:
    """The folders that a command line runs in, and the files of the repository that it plainly names."""
    for run in runs(request.command, request.cwd) if top and request.command else ():
        yield os.path.join(top, run.command.folder)
        yield from (
            os.path.join(top, use.path) for use in shell_files.uses(run, top) if with_reads or use.kind != "read"
        )
