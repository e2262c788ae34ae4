"""The options, input and output that commands share."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from memtend.core import limits
from memtend.core.errors import MemtendError, UsageError
from memtend.core.text import printable
from memtend.store.root import find_root
from memtend.store.workspace import Workspace

if TYPE_CHECKING:  # commands that only read do not load the write path
    from memtend.write.writer import Receipt

root_option = click.option(
    "--root", metavar="PATH", help="The folder that holds memory/. By default, search upwards from here."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

agent_option = click.option("--agent", metavar="NAME", help="Who is writing. By default MEMTEND_AGENT, or detected.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")

_DASH = "-"
_READS_STDIN = "memtend.reads_stdin"
_STYLES: dict[str, dict[str, Any]] = {
    "error": {"fg": "red"},
    "warning": {"fg": "yellow"},
    "note": {"fg": "cyan"},
    "good": {"fg": "green"},
    "place": {"bold": True},
    "aside": {"dim": True},
}


class Text(click.ParamType[str]):
    """A text argument, or "-" for standard input."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value != _DASH or not (ctx and param) or ctx.resilient_parsing:
            return value
        label = param.opts[0] if isinstance(param, click.Option) else param.human_readable_name
        if first := ctx.meta.get(_READS_STDIN):
            raise UsageError(
                f"{first} and {label} are both -, and standard input holds only one text",
                "keep - for the longer one, and give the other in single quotes",
            )
        ctx.meta[_READS_STDIN] = label
        return read_text(value)


TEXT = Text()


def read_text(given: str) -> str:
    """The text itself or, for "-", standard input, where no shell can change it."""
    if given != _DASH:
        return given
    if sys.stdin is None:
        raise UsageError("standard input is closed", "send the text in a here-document or a pipe")
    # Only enough is read to tell that the text is too long. PowerShell puts a byte order mark first.
    return sys.stdin.buffer.read(4 * limits.TEXT_CHARACTERS + 8).decode("utf-8-sig", "surrogateescape")


def here_document(command: str, text: str) -> str:
    """An example of a command that takes text, in the form that no shell expands."""
    return f"\b\nExample:\n  {command} <<'EOF'\n  {text}\n  EOF"


def example(*lines: str) -> str:
    """An epilog that click will not rewrap."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def open_workspace(root: str | None, cache: bool = True) -> Workspace:
    return Workspace(find_root(root), cache)


def paint(text: str, role: str) -> str:
    """Colour for a level, "good", "place" or "aside". `click.echo` strips it unless it writes to a terminal."""
    if os.environ.get("NO_COLOR"):
        return text
    return click.style(text, **_STYLES.get(role, {}))


def complete_id(ctx: click.Context, _parameter: click.Parameter, incomplete: str) -> list[str]:
    try:
        with open_workspace(ctx.params.get("root")) as workspace:
            return [fact_id for fact_id in workspace.memory.by_id if fact_id.startswith(incomplete)]
    except MemtendError:
        return []


def say(text: str, err: bool = False) -> None:
    """Print text that may come from the memory."""
    print(printable(text), file=sys.stderr if err else sys.stdout, flush=True)


def say_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", err=True)


def say_receipt(receipt: "Receipt", as_json: bool, err: bool = False) -> None:
    """Print what a write did."""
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
    warn(receipt.warnings)
