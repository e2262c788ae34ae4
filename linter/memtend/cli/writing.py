"""What the commands that write have in common: their options, their input and their report."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from memtend.cli.common import json_option, root_option
from memtend.cli.output import report
from memtend.store.root import find_root

if TYPE_CHECKING:
    from memtend.write.writer import Receipt

agent_option = click.option("--agent", metavar="NAME", help="Who is writing. By default MEMTEND_AGENT, or detected.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")


def writes(command: Callable[..., "Receipt"]) -> Callable[..., None]:
    """Give a command the writers' options. It takes a `Writer` first, and its receipt is printed."""

    @wraps(command)
    def run(root: str | None, agent: str | None, dry_run: bool, as_json: bool, **arguments: Any) -> None:
        from memtend.write.writer import Writer

        # A personal preference is the one write that needs no repository.
        writer: Writer = Writer("" if arguments.get("personal") else find_root(root), agent, dry_run)
        report(command(writer, **arguments), as_json)

    for option in (root_option, json_option, dry_run_option, agent_option):
        run = option(run)
    return run
