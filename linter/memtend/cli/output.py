"""What commands print. It does not need click, so that `plain` can use it too."""

import json
import sys
from collections import Counter
from typing import TYPE_CHECKING

from memtend.core.text import printable

if TYPE_CHECKING:
    from memtend.store.workspace import Workspace
    from memtend.write.writer import Receipt


def say(text: str, err: bool = False) -> None:
    """Print text that may come from the memory."""
    print(printable(text), file=sys.stderr if err else sys.stdout, flush=True)


def say_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)


def print_recall(workspace: "Workspace", query: str, kinds: tuple[str, ...], limit: int, as_json: bool) -> None:
    from memtend.recall import serve
    from memtend.recall.results import as_text

    results, warnings = serve.recall(workspace, query, kinds, limit), serve.unsearched(workspace)
    for warning in warnings:
        say(f"warning: {warning}", err=True)
    if as_json:
        say_json({"results": results, "warnings": warnings})
    else:
        say(as_text(results) if results else "nothing in memory matches", err=not results)


def report(receipt: "Receipt", as_json: bool, err: bool = False) -> None:
    if as_json:
        say_json(receipt.as_json())
        return
    if receipt.diff:
        say(receipt.diff, err)
    if receipt.dry_run:
        say("Dry run: nothing was written. Without --dry-run it would report:", err)
    for message in receipt.messages:
        say(message, err)
    if receipt.redacted:
        kinds = (kind if number == 1 else f"{kind} ({number})" for kind, number in Counter(receipt.redacted).items())
        say(f"redacted from the text: {', '.join(kinds)}", err)
    for warning in receipt.warnings:
        say(f"warning: {warning}", err=True)
