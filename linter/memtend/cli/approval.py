"""The commands with which a person settles what an agent proposed."""

import click

from memtend.cli.common import (
    TEXT,
    agent_option,
    dry_run_option,
    example,
    json_option,
    open_workspace,
    root_option,
    say,
    say_json,
    say_receipt,
)
from memtend.cli.write import writes
from memtend.recall import waiting
from memtend.store.root import find_root
from memtend.write import approval
from memtend.write.writer import Receipt, Writer


@click.command(epilog=example("memtend approve", "memtend approve no-force-push"))
@click.argument("ids", metavar="[ID]...", nargs=-1)
@agent_option
@dry_run_option
@json_option
@root_option
def approve(ids: tuple[str, ...], agent: str | None, dry_run: bool, as_json: bool, root: str | None) -> None:
    """Apply what an agent proposed, or without ID list what waits.

    With core_needs_approval, an agent's change to a core fact or a rule waits for this. An agent may only list.
    """
    if ids:
        writer = Writer(find_root(root), agent, dry_run)
        say_receipt(writer.write(lambda draft: approval.approve(draft, ids)), as_json)
        return
    with open_workspace(root) as workspace:
        rows = waiting.waiting(workspace.memory)
    if as_json:
        say_json({"waiting": rows})
    else:
        say(waiting.as_text(rows))


@click.command(epilog=example("memtend reject no-force-push --reason 'Release branches are rebased.'"))
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", type=TEXT, help="Why, for the log.")
@writes
def reject(writer: Writer, ids: tuple[str, ...], reason: str | None) -> Receipt:
    """Drop what an agent proposed, with a record in the log.

    It is refused when an agent runs it.
    """
    return writer.write(lambda draft: approval.reject(draft, ids, reason))
