"""Options and output that commands share."""

import os
from typing import TYPE_CHECKING

import click

from memtend.errors import MemtendError
from memtend.store.root import find_root

if TYPE_CHECKING:
    from memtend.workspace.reading import Workspace

root_option = click.option(
    "--root", metavar="PATH", help="The folder that holds memory/. By default, search upwards from here."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_STYLES = {"error": "red", "warning": "yellow", "note": "cyan", "good": "green"}


def example(*lines: str) -> str:
    """An epilog that click will not rewrap."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def open_workspace(root: str | None, cache: bool = True) -> "Workspace":
    from memtend.workspace.reading import Workspace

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
