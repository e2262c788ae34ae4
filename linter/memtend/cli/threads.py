"""The commands for work in flight: threads and hand-off notes."""

import click

from memtend.cli.common import (
    TEXT,
    complete_id,
    example,
    here_document,
    json_option,
    open_workspace,
    root_option,
    say,
    say_json,
)
from memtend.cli.write import writes
from memtend.recall import show
from memtend.write import threads
from memtend.write.writer import Receipt, Writer


@click.group(epilog=example("memtend thread list"))
def thread() -> None:
    """Open, update, close and list work in flight and goals."""


@thread.command("open", epilog=here_document("memtend thread open - --id outage-drill", "Run an outage drill."))
@click.argument("text", type=TEXT)
@click.option("--id", "thread_id", metavar="ID", help="By default, made from TEXT.")
@click.option("--blueprint", is_flag=True, help="It is a goal: a gap between today and the vision.")
@click.option("--serves", metavar="ID", shell_complete=complete_id, help="Its goal. A blueprint serves the vision.")
@writes
def open_thread(writer: Writer, text: str, thread_id: str | None, blueprint: bool, serves: str | None) -> Receipt:
    """Start a thread, which never decays while it is open."""
    return writer.write(lambda draft: threads.open_thread(draft, text, thread_id, blueprint, serves))


@thread.command(epilog=here_document("memtend thread update outage-drill - --blocked", "Waiting for a staging slot."))
@click.argument("thread_id", metavar="ID", shell_complete=complete_id)
@click.argument("text", type=TEXT)
@click.option("--blocked", is_flag=True, help="It cannot go on. The next update without this unblocks it.")
@writes
def update(writer: Writer, thread_id: str, text: str, blocked: bool) -> Receipt:
    """Add a dated line of progress."""
    return writer.write(lambda draft: threads.update(draft, thread_id, text, blocked))


@thread.command(epilog=here_document("memtend thread close outage-drill -", "Passed; failover took 40 s."))
@click.argument("thread_id", metavar="ID", shell_complete=complete_id)
@click.argument("outcome", type=TEXT)
@click.option("--dropped", is_flag=True, help="It was given up, not done.")
@writes
def close(writer: Writer, thread_id: str, outcome: str, dropped: bool) -> Receipt:
    """Tick a thread, and record how it ended."""
    return writer.write(lambda draft: threads.close(draft, thread_id, outcome, dropped))


@thread.command("list", epilog=example("memtend thread list --all"))
@click.option("--all", "closed", is_flag=True, help="List closed threads too.")
@json_option
@root_option
def list_threads(closed: bool, as_json: bool, root: str | None) -> None:
    """List hand-offs, goals and open threads, with the sessions that advanced them."""
    with open_workspace(root) as workspace:
        rows = show.list_threads(workspace, closed)
    if as_json:
        say_json({"threads": rows})
    else:
        say(show.threads_as_text(rows))


@click.command(epilog=here_document("memtend note - --to Codex", "The migration is written but has not been run."))
@click.argument("text", type=TEXT)
@click.option("--to", type=TEXT, metavar="AGENT", help="Who it is for. By default, whoever comes next.")
@writes
def note(writer: Writer, text: str, to: str | None) -> Receipt:
    """Leave a hand-off, shown first in the next brief."""
    return writer.write(lambda draft: threads.note(draft, text, to))
