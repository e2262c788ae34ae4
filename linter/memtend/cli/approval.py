"""The commands with which a person settles what an agent proposed."""

import click

from memtend.cli.common import (
    TEXT,
    agent_option,
    dry_run_option,
    example,
    json_option,
    root_option,
    say,
    say_json,
    say_receipt,
)
from memtend.recall import waiting, waiting_anywhere
from memtend.write import approval
from memtend.write.writer import Writer


@click.command(epilog=example("memtend approve", "memtend approve no-force-push"))
@click.argument("ids", metavar="[ID]...", nargs=-1)
@agent_option
@dry_run_option
@json_option
@root_option
def approve(ids: tuple[str, ...], agent: str | None, dry_run: bool, as_json: bool, root: str | None) -> None:
    """Apply what an agent proposed, or without ID list what waits.

    With core_needs_approval, an agent's change to a core fact or a rule waits for this. An agent may only list.
    In a monorepo, without --root, it covers the proposals of every memory.
    """
    if ids:
        writer = Writer(waiting_anywhere.root_for(root, ids), agent, dry_run)
        say_receipt(writer.write(lambda draft: approval.approve(draft, ids)), as_json)
        return
    rows = waiting_anywhere.rows(root)
    if as_json:
        say_json({"waiting": rows})
    else:
        say(waiting.as_text(rows))


@click.command(epilog=example("memtend reject no-force-push --reason 'Release branches are rebased.'"))
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", type=TEXT, help="Why, for the log.")
@agent_option
@dry_run_option
@json_option
@root_option
def reject(
    ids: tuple[str, ...], reason: str | None, agent: str | None, dry_run: bool, as_json: bool, root: str | None
) -> None:
    """Drop what an agent proposed, with a record in the log.

    It is refused when an agent runs it.
    """
    writer = Writer(waiting_anywhere.root_for(root, ids), agent, dry_run)
    say_receipt(writer.write(lambda draft: approval.reject(draft, ids, reason)), as_json)
