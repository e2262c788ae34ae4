"""What a shell command touches: the files that it reads or edits, and whether a lesson is about it."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memtend.core import shell_files
from memtend.core.shell_runs import runs, unversioned

MOST_FILES = 30
_LONGEST_COMMAND = 20_000


class Invocation(NamedTuple):
    """A command as far as it tells one job from another. A `folder` of None stands for any."""

    program: str
    operands: list[str]
    options: list[str]
    folder: str | None


def files_of(root: str, command: str, cwd: str = "") -> list[str]:
    """The files that a line run in `cwd` writes or reads with plain tools, as paths from the root."""
    # Within a word, a backslash is PowerShell's separator far more often than an escape.
    line = re.sub(r"(?<=[\w.])\\(?=[\w.])", "/", command[:_LONGEST_COMMAND])
    found = shell_files.files(line, _folder(root, cwd), root.replace(os.sep, "/"))
    words = [each for word in found.read[:MOST_FILES] for each in _spelt_out(word)]
    read = [path for word in words[:MOST_FILES] for path in _existing(root, word)]
    return from_root(root, [*found.written, *read][:MOST_FILES])


def from_root(root: str, locations: Iterable[str]) -> list[str]:
    """Each once, with forward slashes; those outside the root are left out. A relative one starts at the root."""
    paths = (_relative(root, location) for location in locations)
    return [path for path in dict.fromkeys(paths) if path]


def invocations(root: str, command: str, cwd: str = "") -> list[Invocation]:
    found = _invocations(command, _folder(root, cwd))
    folders = {folder: _folder(root, folder or "") for folder in {each.folder for each in found}}
    return [each._replace(folder=folders[each.folder]) for each in found]


def recorded(code: list[str], learned: str) -> Iterator[Invocation]:
    """The commands among a lesson's pieces of code. `learned` is its key, if memtend worded it."""
    is_learned_failure = bool(learned) and not learned.startswith("p")
    for span in code[:1] if is_learned_failure else code:  # the symptom and the cure follow the command that failed
        line = _invocations(span, "")
        for invocation in line[-1:] if is_learned_failure else line:
            # A captured command has whatever options that run had. A person names an option because it matters.
            yield invocation._replace(options=[]) if learned else invocation._replace(folder=invocation.folder or None)


def is_same(lesson: Invocation, run: Invocation) -> bool:
    """Whether a run is the lesson's command, perhaps with more arguments. A bare `make` is not `make lint`."""
    if lesson.folder not in (None, run.folder) or not set(run.options).issuperset(lesson.options):
        return False
    if lesson.operands:
        return run.operands[: len(lesson.operands)] == lesson.operands
    return not run.operands or not run.operands[0].replace("-", "").replace(":", "").isalpha()


def _invocations(line: str, folder: str) -> list[Invocation]:
    """Without the programs that only start another, so that `uv run pytest` is `pytest`."""
    found = []
    for run in runs(line[:_LONGEST_COMMAND], folder):
        if run.program not in ("", "cd", "pushd", "popd") and not run.starts_another:
            options = [word for word in run.arguments if word.startswith("-")]
            operands = [word.removeprefix("./") for word in run.arguments if not word.startswith("-")]
            where = "" if run.command.folder == "." else run.command.folder
            found.append(Invocation(unversioned(run.program), operands, options, where))
    return found


def _folder(root: str, location: str) -> str:
    """From the root, if it is inside it."""
    inside = _relative(root, location)
    return location.replace(os.sep, "/") if inside is None else inside


def _relative(root: str, location: str) -> str | None:
    """None outside the root. Links are resolved only then, since the root may have been named through one."""
    for resolved in (os.path.normpath, os.path.realpath) if "\0" not in location else ():
        top, full = os.path.join(resolved(root), ""), resolved(os.path.join(root, location))
        if os.path.join(full, "").startswith(top):
            return full[len(top) :].replace(os.sep, "/")
    return None


def _spelt_out(word: str) -> list[str]:
    """`src/{a,b}.py` is two paths."""
    if "{" not in word:
        return [word]
    from memtend.core import globs  # few commands need it

    return sorted(globs.alternatives(word))


def _existing(root: str, path: str) -> list[str]:
    """The file, or those that a star in its name stands for. A folder that is searched is not a file that is read."""
    if os.path.isfile(os.path.join(root, path)):
        return [path]
    folder, _, name = path.rpartition("/")
    if "*" not in name or not os.path.isdir(location := os.path.join(root, folder)):
        return []
    from glob import iglob  # few commands need it

    matches = sorted(os.path.join(location, each) for each in iglob(name, root_dir=location))
    return list(filter(os.path.isfile, matches[:MOST_FILES]))
