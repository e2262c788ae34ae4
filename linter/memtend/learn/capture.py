"""What is kept of a tool call. Everything that reaches the spool or the ledger comes through `record`."""

import os
import re
from typing import Any, NamedTuple

from memtend.core import shell
from memtend.core.shell import Part
from memtend.core.text import printable
from memtend.harnesses.events import FAILED, PASSED, UNFINISHED, UNKNOWN, Call
from memtend.learn import roles

COMMAND_CHARACTERS = 600
_ERROR_CHARACTERS = 200
_LONGEST_READ = 20_000
_MOST_PATHS = 30


class Record(NamedTuple):
    """A command line as run from the root, with the lines that explain its failure; or an edit of `paths`."""

    time: int
    command: str = ""
    outcome: str = PASSED
    errors: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


def record(call: Call, root: str, now: float) -> Record:
    """Redacted, with paths relative to the root, and without prompts, file contents or ordinary output."""
    if not call.command:
        paths = (_relative(os.path.join(call.cwd, path), root) for path in call.paths[:_MOST_PATHS])
        return Record(int(now), paths=tuple(_redacted(path, COMMAND_CHARACTERS) for path in paths))
    command = shell.without_documents(call.command)
    if len(command) > _LONGEST_READ:
        return Record(int(now), shell.ELIDED, UNFINISHED)
    # Redacted before it is taken apart, which could split a secret.
    command = _redacted(_without_root(command, root, call.cwd), _LONGEST_READ)
    folder = _relative(call.cwd, root)
    line = shell.parts(command, _redacted(folder, COMMAND_CHARACTERS) if folder else "")
    writes = any(part.writes or "tee" in part.words[:2] for part in line)
    line = [roles.without_content(part, writes) for part in line]
    outcome, errors = _diagnosis(call, line)
    errors = [_redacted(_without_root(each, root, root), _ERROR_CHARACTERS) for each in errors]
    return Record(int(now), _cut(shell.rendered(line), COMMAND_CHARACTERS), outcome, tuple(errors))


def working(line: list[Part]) -> list[Part]:
    """The parts of a line that can fail in a way worth learning from."""
    return [part for part in line if part.words and roles.role(part) in (roles.CHECK, roles.ACT)]


def signatures(kept: Record) -> list[str]:
    """One for each line that explains a failure, the best first."""
    from memtend.learn.symptoms import signature  # a hook needs it only after a failure

    work = working(shell.parts(kept.command))
    name = roles.program(work[-1])[0] if work else ""
    if "." in name or name in ("sh", "bash"):
        name = ""  # a script may move or be renamed
    return [signature(line, name) for line in kept.errors]


def stored(kept: Record) -> dict[str, Any]:
    return {name: value for name, value in kept._replace(errors=kept.errors[:3])._asdict().items() if value}


def restored(rows: list[dict[str, Any]]) -> list[Record]:
    """Rows of another shape are left out."""
    records = []
    for row in rows:
        match {"command": "", "errors": [], "paths": [], **row}:
            case {"time": int(at), "command": str(line), "outcome": str(end), "errors": [*errors], "paths": [*paths]}:
                records.append(Record(at, line, end, tuple(map(str, errors)), tuple(map(str, paths))))
    return records


def _diagnosis(call: Call, line: list[Part]) -> tuple[str, list[str]]:
    """The outcome of a command line, and the lines of its output that explain a failure."""
    work = working(line)
    if not work:
        return PASSED if call.outcome == UNKNOWN else call.outcome, []
    if any(part is work[-1] for part in shell.left_running(line)):
        return UNFINISHED, []
    # The status of `tests | tail` is tail's.
    status_is_hidden = work[-1] is not line[-1] and work[-1].joint != "&&"
    if call.outcome == UNKNOWN or (call.outcome == PASSED and status_is_hidden):
        return _judged_by_output(call.output, line)
    return call.outcome, _errors(call.output, line) if call.outcome == FAILED else []


def _errors(output: str, line: list[Part]) -> list[str]:
    if not output:
        return []
    from memtend.learn import symptoms  # a hook seldom needs it

    if _prints_files(line):
        return [each for each in symptoms.error_lines(output) if symptoms.shows_failure([each])]
    return symptoms.explanation(output)


def _judged_by_output(output: str, line: list[Part]) -> tuple[str, list[str]]:
    """The diagnosis of a line whose exit status is unknown."""
    if not output or _prints_files(line):
        return PASSED, []
    from memtend.learn import symptoms  # a hook seldom needs it

    errors = symptoms.error_lines(output)
    if symptoms.shows_failure(errors):
        return FAILED, errors
    if errors and symptoms.blames_setting(errors[0]):
        return UNKNOWN, errors
    return PASSED, []


def _prints_files(line: list[Part]) -> bool:
    """If so, what looks like an error in the output may be a file's text."""
    fed = [False, *(part.joint == "|" for part in line)]
    readers = ("cat", "head", "tail", "sed", "grep", "rg", "nl", "awk", "jq")
    return any(part.words[0] in readers and not piped for part, piped in zip(line, fed, strict=False) if part.words)


def _relative(path: str, root: str) -> str:
    full = os.path.normpath(os.path.join(root, path))
    for each, base in ((full, root), (os.path.realpath(full), os.path.realpath(root))):
        if each == base or each.startswith(base + os.sep):
            return each[len(base) + 1 :].replace(os.sep, "/")
    return full.replace(os.sep, "/")


def _without_root(text: str, root: str, cwd: str) -> str:
    """Text in which the root is named as from `cwd`, so that it means the same in every clone."""
    if root not in text or root == os.path.dirname(root):
        return text
    try:
        up = os.path.relpath(root, cwd or root).replace(os.sep, "/")
    except ValueError:  # on Windows, from another drive
        up = "."
    return re.sub(rf"(?<![\w./-]){re.escape(root)}(?![\w.-])", lambda _: up, text)


def _redacted(text: str, limit: int) -> str:
    """Redacted before it is cut, since half a secret is no longer recognised as one."""
    from memtend.secrets.scanner import redact  # a hook that only reads records need not load it

    return _cut(printable(redact(text.encode(errors="replace").decode())[0]), limit)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + shell.ELIDED
