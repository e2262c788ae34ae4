"""The commonest forms of `lint`, `brief` and `recall`, without click, whose import takes as long as their work.

Anything else, and anything unclear, goes to the full command. A test holds the two to the same output.
"""

import json
import os
import sys
from collections.abc import Callable

from memtend.store.root import find_root
from memtend.text import printable
from memtend.workspace.reading import Workspace


def run(command: str, arguments: list[str]) -> int | None:
    """The exit code, or None if the request needs the full command."""
    rest, root = list(arguments), None
    if "--root" in rest[:-1]:
        at = rest.index("--root")
        root = rest.pop(at + 1)
        del rest[at]
    flags = {each for each in rest if each.startswith("-")}
    words = [each for each in rest if each not in flags]
    handler, known_flags, takes_words = _COMMANDS[command]
    # A terminal gets colour, and a shell may be asking for completions.
    if (
        flags - known_flags
        or bool(words) != takes_words
        or sys.stdout.isatty()
        or "_MEMORY_LINT_COMPLETE" in os.environ
    ):
        return None
    with Workspace(find_root(root), cache="--no-cache" not in flags) as workspace:
        return handler(workspace, flags, " ".join(words))


def _lint(workspace: Workspace, flags: set[str], _words: str) -> int:
    from memtend.workspace.checking import lint_work_tree

    outcome = lint_work_tree(workspace)
    print(json.dumps(outcome.as_json(), indent=2) if "--json" in flags else outcome.as_text(), flush=True)
    return int(outcome.fails("--strict" in flags))


def _brief(workspace: Workspace, _flags: set[str], _words: str) -> int:
    from memtend.workspace.serving import brief

    print(printable(brief(workspace).text), flush=True)
    return 0


def _recall(workspace: Workspace, flags: set[str], query: str) -> int:
    print_recall(workspace, query, as_json="--json" in flags)
    return 0


def print_recall(
    workspace: Workspace, query: str, kinds: tuple[str, ...] = (), limit: int = 10, as_json: bool = False
) -> None:
    from memtend.recall.results import as_text
    from memtend.workspace import serving

    results, warnings = serving.recall(workspace, query, kinds, limit), serving.unsearched(workspace)
    for warning in warnings:
        print(printable(f"warning: {warning}"), file=sys.stderr)
    if as_json:
        print(json.dumps({"results": results, "warnings": warnings}, indent=2), flush=True)
    elif results:
        print(printable(as_text(results)), flush=True)
    else:
        print("nothing in memory matches", file=sys.stderr)


# Each command's handler, the flags that it knows here, and whether it takes words.
_COMMANDS: dict[str, tuple[Callable[[Workspace, set[str], str], int], set[str], bool]] = {
    "lint": (_lint, {"--strict", "--no-cache", "--json"}, False),
    "brief": (_brief, set(), False),
    "recall": (_recall, {"--json"}, True),
}
