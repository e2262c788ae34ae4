"""What memory has to say of a tool's work: that a rule forbids it, or the facts that bear on it."""

import os
from collections.abc import Collection

from memtend.harnesses.events import Request
from memtend.hooks import surroundings
from memtend.recall import touch, touch_commands, touch_index


def denial(root: str, request: Request) -> str:
    """Why the tool must not run, or "". A file is under the rules of its own project too, wherever the agent is."""
    if request.reads:
        return ""
    edited = [os.path.join(root, request.cwd, edit.path) for edit in request.edits]
    projects = dict.fromkeys([root, *(surroundings.first_root([os.path.dirname(path)]) for path in edited)])
    in_force = {project: touch_index.rules(project) for project in projects if project}
    if not any(in_force.values()):
        return ""
    from memtend.hooks import agent_rules  # many memories have no rule

    return agent_rules.denial(in_force, request._replace(cwd=os.path.join(root, request.cwd)))


def facts(root: str, request: Request, known: Collection[str], is_before: bool) -> touch.Delivery:
    """Those about the files that it touches, after the lessons about a command that has yet to run."""
    cwd = os.path.join(root, request.cwd)
    if request.paths:
        return touch.for_paths(root, [os.path.join(cwd, path) for path in request.paths], known)
    lessons = touch.for_command(root, request.command, known, cwd) if is_before else touch.Delivery("", [])
    paths = touch_commands.files_of(root, request.command, cwd)
    about_files = touch.for_paths(root, paths, {*known, *lessons.shown})
    text = "\n\n".join(filter(None, (lessons.text, about_files.text)))
    return touch.Delivery(text, [*lessons.shown, *about_files.shown])
