"""The everyday forms of the commands that agents run most, without click, whose import takes as long as their work.

Anything else, and anything unclear, goes to the full command. A test holds the two to the same results.
"""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from memtend.cli import stdin
from memtend.cli.output import print_recall, report, say, say_json
from memtend.learn import pending
from memtend.store.root import find_root
from memtend.store.workspace import Workspace

if TYPE_CHECKING:
    from memtend.write.writer import Writer

_FLAGS = ("--strict", "--no-cache", "--json")


class _Request(NamedTuple):
    """A flag that was given has no values."""

    words: list[str]
    options: dict[str, list[str]]

    def last(self, option: str) -> str | None:
        return self.options[option][-1] if option in self.options else None

    def workspace(self) -> Workspace:
        return Workspace(find_root(self.last("--root")), cache="--no-cache" not in self.options)

    def writer(self) -> "Writer":
        from memtend.write.writer import Writer

        return Writer(find_root(self.last("--root")), self.last("--agent"))


def run(command: str, arguments: list[str]) -> int | None:
    """The exit code, or None if the request needs the full command."""
    if arguments.count(stdin.DASH) > 1:
        return None
    handler, known, word_counts = _COMMANDS[command]
    request = _Request([], {})
    rest = iter(arguments)
    for argument in rest:
        if not _is_option(argument):
            request.words.append(argument)
        elif argument not in (*known.split(), "--root"):
            return None
        elif argument in _FLAGS:
            request.options[argument] = []
        elif _is_option(value := next(rest, "--")):
            return None
        else:
            request.options.setdefault(argument, []).append(value)
    # A terminal gets colour, and a shell may be asking for completions.
    if len(request.words) not in word_counts or sys.stdout.isatty() or "_MEMORY_LINT_COMPLETE" in os.environ:
        return None
    return handler(request)


def _is_option(argument: str) -> bool:
    return argument.startswith("-") and argument != stdin.DASH


def _lint(request: _Request) -> int:
    from memtend.lint.run import lint_work_tree

    with request.workspace() as workspace:
        outcome = lint_work_tree(workspace)
    if "--json" in request.options:
        say_json(outcome.as_json())
    else:
        say(outcome.as_text())
    return int(outcome.fails("--strict" in request.options))


def _brief(request: _Request) -> int:
    from memtend.recall.serve import brief

    task = stdin.resolve(request.last("--task") or "")
    with request.workspace() as workspace:
        say(brief(workspace, task=task, proposals=pending.waiting(workspace.root)).text)
    return 0


def _recall(request: _Request) -> int:
    from memtend.recall.serve import RESULTS

    query = stdin.resolve(" ".join(request.words))
    with request.workspace() as workspace:
        print_recall(workspace, query, (), RESULTS, "--json" in request.options)
    return 0


def _add(request: _Request) -> int:
    from memtend.write.facts import add

    text = stdin.resolve(request.words[0])
    receipt = request.writer().write(lambda draft: add(draft, text, request.last("--id"), request.last("--kind")))
    report(receipt, "--json" in request.options)
    return 0


def _log(request: _Request) -> int:
    from memtend.write.finish_log import finish_log

    summary, status = stdin.resolve(request.words[0]), request.last("--status")
    receipt = finish_log(request.writer(), summary, request.options.get("--used", []), status and stdin.resolve(status))
    report(receipt, "--json" in request.options)
    return 0


# Each command's handler, the options that it takes here besides --root, and how many words.
_COMMANDS: dict[str, tuple[Callable[[_Request], int], str, range]] = {
    "lint": (_lint, "--strict --no-cache --json", range(1)),
    "brief": (_brief, "--task", range(1)),
    "recall": (_recall, "--json", range(1, 1000)),
    "add": (_add, "--id --kind --agent --json", range(1, 2)),
    "log": (_log, "--used --status --agent --json", range(1, 2)),
}
