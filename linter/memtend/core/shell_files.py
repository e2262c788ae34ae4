"""The files that a command line plainly reads or writes. What a program does out of sight is not known here."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.core.shell_runs import Run, given_text, printed_text, runs
from memtend.core.shell_syntax import Command, joined

# Each program with its options that take a value.
_READERS = {
    **dict.fromkeys(("cat", "bat", "less", "more", "nl", "tac", "wc", "diff", "git diff", "git blame"), ""),
    **dict.fromkeys(("head", "tail"), "-n -c"),
    **dict.fromkeys(("Get-Content", "get-content", "gc", "type"), "-TotalCount -Head -Tail -Encoding"),
}
# Their first operand is a pattern or a script, unless an option gave that.
_FILTERS = {
    **dict.fromkeys(("grep", "egrep", "rg"), "-e -f -A -B -C -m -g -t --glob --type --include --exclude"),
    "sed": "-e -f --expression",
    "perl": "-e -E -pe -ne -pie",
    "awk": "-F -v -f",
    "jq": "-f",
    "yq": "-o -p",
}
_SCRIPT_OPTIONS = frozenset(("-e", "-E", "-f", "-pe", "-ne", "-pie", "--expression"))
_WRITERS = {"tee": "", "touch": "-d -r -t", "truncate": "-s -r"}
_REMOVERS = dict.fromkeys(("rm", "unlink", "shred", "git rm"), "")
_COPIERS = dict.fromkeys(("cp", "mv", "ln", "install", "git mv"), "-t -m -o -g -S")
_OPTIONS = {**_READERS, **_FILTERS, **_WRITERS, **_REMOVERS, **_COPIERS}


class Files(NamedTuple):
    read: list[str]
    written: list[str]


class Use(NamedTuple):
    """`kind` is "read", "write" or "remove". `text` is what is written, where the line spells it out."""

    kind: str
    path: str
    text: str = ""


def files(line: str, folder: str = "", root: str = "") -> Files:
    """Paths relative to the root, without those outside it. The line runs in `folder`, and `root` is absolute."""
    found = [use for run in runs(line, folder) for use in uses(run, root)]
    read = dict.fromkeys(use.path for use in found if use.kind == "read")
    written = dict.fromkeys(use.path for use in found if use.kind != "read")
    return Files(list(read), list(written))


def uses(run: Run, root: str = "") -> Iterator[Use]:
    for use in (*_redirected(run), *_named(run)):
        path = joined(run.command.folder, re.sub(r"^\$(?:PWD|\{PWD\})/+", "", use.path))
        if root and not path.startswith(("~", "$")):
            path = joined(root, path).removeprefix(f"{root.rstrip('/')}/")
        if use.path not in ("", "-", "{}") and path not in (".", "..") and not path.startswith(("/", "~", "$", "../")):
            yield use._replace(path=path)


def _redirected(run: Run) -> list[Use]:
    command = run.command
    if len(run.settings) + len(run.arguments) + 1 < len(command.words):  # the program in front of it has them
        return []
    read = [Use("read", path) for path in command.inputs]
    # Only the first is given the text, so that many of them do not multiply the work.
    written = [Use("write", path, "" if at else printed_text(command)) for at, path in enumerate(command.outputs)]
    return read + written + [Use("write", path) for path in command.error_outputs]


def _named(run: Run) -> list[Use]:
    if run.program == "git" and run.arguments:
        return _named_by_git(run)
    if run.program == "dd":
        return [Use("write", word[3:]) for word in run.arguments if word.startswith("of=")]
    return _named_as_operands(run.program, run.arguments, run.command)


def _named_by_git(run: Run) -> list[Use]:
    first, *rest = run.arguments
    if first == "-C" and len(rest) > 1 and rest[1] != "-C":
        inside = _named_by_git(run._replace(arguments=rest[1:]))
        return [use._replace(path=joined(rest[0][:1024], use.path)) for use in inside]
    if first == "show":
        return _shown_by_git(rest, run.command.folder)
    return _named_as_operands(f"git {first}", rest, run.command)


def _shown_by_git(arguments: list[str], folder: str) -> list[Use]:
    """In REVISION:PATH, the path starts at the root unless it starts with a dot."""
    paths = (word.partition(":")[2] for word in arguments if not word.startswith("-"))
    return [Use("read", path) for path in paths if path.startswith("./") or folder in ("", ".")]


def _named_as_operands(program: str, arguments: list[str], command: Command) -> list[Use]:
    if program not in _OPTIONS:
        return []
    options, operands = _split(arguments, _OPTIONS[program].split())
    if program in _COPIERS:
        return _copied(program, options.get("-t", ""), operands)
    if program in _FILTERS:
        return _filtered(program, options, operands)
    if program in _WRITERS:
        return [Use("write", path, "" if at else given_text(command)) for at, path in enumerate(operands)]
    kind = "remove" if program in _REMOVERS else "read"
    return [Use(kind, path) for path in operands]


def _split(arguments: list[str], takes_value: list[str]) -> tuple[dict[str, str], list[str]]:
    options: dict[str, str] = {}
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("-"):
            options[word] = next(words, "") if word in takes_value else ""
        elif word:
            operands.append(word)
    return options, operands


def _copied(program: str, folder: str, operands: list[str]) -> list[Use]:
    if not folder and len(operands) < 2:
        return []
    *sources, target = [*operands, folder] if folder else operands
    found = [Use("remove" if program.endswith("mv") else "read", path) for path in sources]
    if not (folder or len(sources) > 1 or target.endswith(("/", "."))):
        return [*found, Use("write", target)]
    return found + [Use("write", posixpath.join(target[:1024], posixpath.basename(path))) for path in sources]


def _filtered(program: str, options: dict[str, str], operands: list[str]) -> list[Use]:
    has_script = any(options.get(option) for option in _SCRIPT_OPTIONS)
    in_place = any(
        option.startswith(("--in-place", "--inplace")) or option.lstrip("-Enprsuz0l")[:1] == "i" for option in options
    )
    kind = "write" if in_place and program in ("sed", "perl", "yq") else "read"
    paths = operands if has_script else operands[1:]
    return [Use(kind, path) for path in paths]
