"""What a shell command touches: the files that it reads or edits, and whether a lesson is about it."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memtend.core import shell

_LONGEST_COMMAND = 20_000
_MOST_FILES = 30
_FILE_PROGRAMS = """
    cat bat batcat head tail less more nl tac tee diff cmp cut sort cp mv rm patch truncate vi vim nano ed
    type get-content gc set-content add-content
"""
# Their first operand is a pattern or a script, unless an option gave that.
_SCRIPT_PROGRAMS = ("grep", "egrep", "fgrep", "rg", "ag", "ack", "sed", "awk", "gawk", "perl", "jq", "yq")
_SCRIPT_OPTIONS = ("-e", "-f", "--regexp", "--file", "--expression")
_GIT_VERBS = ("diff", "show", "blame", "log", "grep", "mv", "rm", "restore")


class Invocation(NamedTuple):
    """A command as far as it tells one job from another. A `folder` of None stands for any."""

    program: str
    operands: list[str]
    options: list[str]
    folder: str | None


def files_of(root: str, command: str, cwd: str = "") -> list[str]:
    """The files that a line run in `cwd` reads or writes with plain tools, as paths from the root."""
    found: list[str] = []
    for part in _parts(root, command, cwd):
        folder = os.path.join(root, part.folder)
        found += [os.path.join(folder, shell.unquoted(word)) for word in part.writes]
        for word in islice(_file_words(part), _MOST_FILES):
            found += _existing(folder, word)
    return from_root(root, found[:_MOST_FILES])


def from_root(root: str, locations: list[str]) -> list[str]:
    """Each once, with forward slashes; those outside the root are left out. A relative one starts at the root."""
    paths = []
    for location in locations:
        if "\0" not in location:
            full = os.path.normpath(os.path.join(root, location))
            paths.append(_below(root, full) or _below(os.path.realpath(root), os.path.realpath(full)))
    return [path for path in dict.fromkeys(paths) if path]


def invocations(root: str, command: str, cwd: str = "") -> list[Invocation]:
    return [_invocation(part) for part in _parts(root, command, cwd) if _program(part)]


def recorded(code: list[str], learned: str) -> Iterator[Invocation]:
    """The commands among a lesson's pieces of code. `learned` is its key, if memtend worded it."""
    is_learned_failure = bool(learned) and not learned.startswith("p")
    for span in code[:1] if is_learned_failure else code:  # the symptom and the cure follow the command that failed
        line = [part for part in shell.parts(span[:_LONGEST_COMMAND]) if _program(part)]
        for invocation in map(_invocation, line[-1:] if is_learned_failure else line):
            # A captured command has whatever options that run had. A person names an option because it matters.
            yield invocation._replace(options=[]) if learned else invocation._replace(folder=invocation.folder or None)


def is_same(lesson: Invocation, run: Invocation) -> bool:
    """Whether a run is the lesson's command, perhaps with more arguments. A bare `make` is not `make lint`."""
    if lesson.folder not in (None, run.folder) or not set(run.options).issuperset(lesson.options):
        return False
    if lesson.operands:
        return run.operands[: len(lesson.operands)] == lesson.operands
    return not run.operands or not run.operands[0].replace("-", "").replace(":", "").isalpha()


def _parts(root: str, command: str, cwd: str) -> list[shell.Part]:
    """Each part's folder is given from the root, if it is inside it."""
    line = shell.parts(shell.without_documents(command)[:_LONGEST_COMMAND], (cwd or root).replace(os.sep, "/"))
    folders = {part.folder: _folder(root, part.folder) for part in line}
    return [part._replace(folder=folders[part.folder]) for part in line]


def _folder(root: str, location: str) -> str:
    location = os.path.normpath(os.path.join(root, os.path.expanduser(location.replace("\0", ""))))
    if location == root or os.path.realpath(location) == os.path.realpath(root):
        return ""
    return next(iter(from_root(root, [location])), location)


def _below(root: str, location: str) -> str:
    top = os.path.join(root, "")
    return location[len(top) :].replace(os.sep, "/") if location.startswith(top) else ""


def _program(part: shell.Part) -> list[str]:
    words = [shell.unquoted(word) for word in part.words]
    return [words[0].rpartition("/")[2].lower(), *words[1:]] if words else []


def _invocation(part: shell.Part) -> Invocation:
    program, *rest = _program(part)
    operands = [word.removeprefix("./").rstrip("/") or word for word in rest if not word.startswith(("-", "<"))]
    return Invocation(program, operands, [word for word in rest if word.startswith("-")], part.folder)


def _file_words(part: shell.Part) -> Iterator[str]:
    """The words that may name a file. One that is an option's value seldom does, and so falls out later."""
    program, *rest = _program(part) or [""]
    for before, word in zip(["", *rest], rest, strict=False):
        if before == "<" or (word[:1] == "<" and word[1:2] not in "<("):
            yield word.removeprefix("<")
    operands = [word for word in rest if not word.startswith(("-", "<"))]
    if program in _FILE_PROGRAMS.split():
        yield from operands
    elif program in _SCRIPT_PROGRAMS:
        yield from operands if any(word.startswith(_SCRIPT_OPTIONS) for word in rest) else operands[1:]
    elif program == "git" and operands[:1] and operands[0] in _GIT_VERBS:
        yield from (word.rpartition(":")[2] for word in operands[1:])  # as in HEAD:src/app.py


def _existing(folder: str, word: str) -> list[str]:
    location = os.path.join(folder, os.path.expanduser(word.replace("\\ ", " ").replace("\0", "")))
    if os.path.isfile(location):
        return [location]
    above, name = os.path.split(location)
    if "*" not in name or not os.path.isdir(above):
        return []
    from glob import iglob  # few commands need it

    matches = sorted(os.path.join(above, each) for each in iglob(name, root_dir=above))
    return list(filter(os.path.isfile, matches[:_MOST_FILES]))
