"""The lint that scripts run most, without click, whose import would take as long as a warm run does."""

import json
import os
import sys

from memtend.store.root import find_root

_FLAGS = {"--strict", "--no-cache", "--json"}


def run(arguments: list[str]) -> int | None:
    """The exit code, or None if the request needs the full command: other options, colour, or completion."""
    flags, root = list(arguments), None
    if "--root" in flags[:-1]:
        at = flags.index("--root")
        root = flags.pop(at + 1)
        del flags[at]
    completing = "_MEMORY_LINT_COMPLETE" in os.environ
    if not _FLAGS.issuperset(flags) or sys.stdout.isatty() or completing:
        return None
    from memtend.workspace.checking import lint_work_tree
    from memtend.workspace.reading import Workspace

    with Workspace(find_root(root), cache="--no-cache" not in flags) as workspace:
        outcome = lint_work_tree(workspace)
    print(json.dumps(outcome.as_json(), indent=2) if "--json" in flags else outcome.as_text(), flush=True)
    return int(outcome.fails("--strict" in flags))
