"""`memtend verify` and `memtend confirm`: facts against the code."""

from collections import Counter
from typing import Any

import click

from memtend.checks import verification
from memtend.checks.verification import DRIFTED, HOLDS, UNCHECKED
from memtend.cli.common import (
    agent_option,
    complete_id,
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
from memtend.sources import below
from memtend.store.root import find_root
from memtend.write import checks
from memtend.write.confirm import confirm
from memtend.write.writer import Receipt, Writer


@click.command("verify", epilog=example("memtend verify", "memtend verify --record --dry-run"))
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=complete_id)
@click.option("--record", is_flag=True, help="First give checks to the facts that have none.")
@agent_option
@dry_run_option
@json_option
@root_option
def verify_command(
    ids: tuple[str, ...], record: bool, agent: str | None, dry_run: bool, as_json: bool, root: str | None
) -> int:
    """Check facts against the code.

    Exits 1 if one no longer holds. With no ID, every current fact is checked.
    """
    writer = Writer(find_root(root), agent, dry_run)
    receipt = writer.write(lambda draft: checks.record_missing(draft, ids)) if record else None
    with open_workspace(root) as workspace:
        answer = verification.verify(workspace, ids)
    if as_json:
        say_json((receipt.as_json() if receipt else {}) | answer)
    else:
        if receipt:
            say_receipt(receipt, as_json=False)
        _print(answer["facts"], lists_all=bool(ids), suggests_record=not record)
        if not ids and (packages := below.find(writer.root)):
            say(below.advice(packages, "verify"))
    return int(any(row["state"] == DRIFTED for row in answer["facts"]))


@click.command("confirm", epilog=example("memtend confirm retry-backoff"))
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_id)
@writes
def confirm_command(writer: Writer, ids: tuple[str, ...]) -> Receipt:
    """Say that a fact is still true, and take its checks again from today's code."""
    return writer.write(lambda draft: confirm(draft, ids))


def _print(rows: list[dict[str, Any]], lists_all: bool, suggests_record: bool) -> None:
    for row in rows:
        if lists_all or row["failed"]:
            say("\n  ".join([f"{row['id']}: {row['state']}", *row["failed"]]))
        if row["help"]:
            say(f"  help: {row['help']}")
    states = Counter(row["state"] for row in rows)
    say(f"{states[HOLDS]} holding, {states[DRIFTED]} drifted, {states[UNCHECKED]} unchecked")
    if suggests_record and rows and states[UNCHECKED] == len(rows):
        say("  help: to take checks from what the facts say about the code: memtend verify --record")
