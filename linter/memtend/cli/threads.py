"""`memtend thread` and `memtend note`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from memtend.cli.common import TEXT, complete_id, example, here_document, json_option, open_workspace, root_option
from memtend.cli.output import say, say_json
from memtend.cli.writing import writes
from memtend.core.text import count, shorten
from memtend.recall.show import list_threads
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
def listing(closed: bool, as_json: bool, root: str | None) -> None:
    """List hand-offs, goals and open threads, with the sessions that advanced them."""
    with open_workspace(root) as workspace:
        rows = list_threads(workspace, closed)
    if as_json:
        say_json({"threads": rows})
        return
    groups = groupby(rows, lambda row: "Hand-offs" if row["handoff"] else "Goals" if row["blueprint"] else "Threads")
    parts = ["\n".join([title, *(line for row in group for line in _lines(row, rows))]) for title, group in groups]
    say("\n\n".join(parts) or "no open threads")


def _lines(row: dict[str, Any], rows: list[dict[str, Any]]) -> Iterator[str]:
    marks = [row["state"] != "open" and row["state"], row["stalled"] and "stalled"]
    yield f"  {row['id']}{''.join(f' [{mark}]' for mark in marks if mark)}: {row['headline']}"
    if row["latest"]:
        yield f"      {shorten(row['latest'], 110)}"
    sessions = [session["name"] for session in row["sessions"]]
    servants = [other["id"] for other in rows if row["id"] in other["serves"]]
    details = [
        f"serves {', '.join(row['serves'])}" if row["serves"] else "",
        f"served by {', '.join(servants)}" if servants else "",
        f"{count(len(sessions), 'session')}, latest {', '.join(sessions[:-3:-1])}" if sessions else "no log names it",
    ]
    yield f"      {'; '.join(filter(None, details))}"


@click.command(epilog=here_document("memtend note - --to Codex", "The migration is written but has not been run."))
@click.argument("text", type=TEXT)
@click.option("--to", type=TEXT, metavar="AGENT", help="Who it is for. By default, whoever comes next.")
@writes
def note(writer: Writer, text: str, to: str | None) -> Receipt:
    """Leave a hand-off, shown first in the next brief."""
    return writer.write(lambda draft: threads.note(draft, text, to))
