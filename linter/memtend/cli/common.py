"""Options and output that commands share."""

import os
from typing import TYPE_CHECKING

import click

from memtend.cli import stdin
from memtend.core.errors import MemtendError, UsageError
from memtend.store.root import find_root

if TYPE_CHECKING:
    from memtend.store.workspace import Workspace

root_option = click.option(
    "--root", metavar="PATH", help="The folder that holds memory/. By default, search upwards from here."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_READS_STDIN = "memtend.reads_stdin"
_STYLES = {"error": "red", "warning": "yellow", "note": "cyan", "good": "green"}


class Text(click.ParamType[str]):
    """A text argument, or "-" for standard input."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value != stdin.DASH or not (ctx and param) or ctx.resilient_parsing:
            return value
        label = param.opts[0] if isinstance(param, click.Option) else param.human_readable_name
        if first := ctx.meta.get(_READS_STDIN):
            raise UsageError(
                f"{first} and {label} are both -, and standard input holds only one text",
                "keep - for the longer one, and give the other in single quotes",
            )
        ctx.meta[_READS_STDIN] = label
        return stdin.read()


TEXT = Text()


def here_document(command: str, text: str) -> str:
    """An example of a command that takes text, in the form that no shell expands."""
    return f"\b\nExample:\n  {command} <<'EOF'\n  {text}\n  EOF"


def example(*lines: str) -> str:
    """An epilog that click will not rewrap."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def open_workspace(root: str | None, cache: bool = True) -> "Workspace":
    from memtend.store.workspace import Workspace

    return Workspace(find_root(root), cache)


def paint(text: str, role: str) -> str:
    """Colour for a level, "good", "place" or "aside". `click.echo` strips it unless it writes to a terminal."""
    if os.environ.get("NO_COLOR"):
        return text
    return click.style(text, fg=_STYLES.get(role), bold=role == "place" or None, dim=role == "aside" or None)


def complete_id(ctx: click.Context, _parameter: click.Parameter, incomplete: str) -> list[str]:
    try:
        with open_workspace(ctx.params.get("root")) as workspace:
            return [fact_id for fact_id in workspace.memory.by_id if fact_id.startswith(incomplete)]
    except MemtendError:
        return []
