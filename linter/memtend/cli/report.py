"""The commands that describe the memory as a whole: status, report, diff and export."""

import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from memtend.cli.common import (
    example,
    json_option,
    open_workspace,
    root_option,
    say,
    say_json,
    warn,
)
from memtend.core.errors import UsageError
from memtend.core.text import count, printable, shorten
from memtend.recall import show
from memtend.report import diff_packages
from memtend.report.export import export
from memtend.report.output import destination, save
from memtend.report.status import status
from memtend.report.streaming import json_pieces
from memtend.report.survey import survey
from memtend.sources import below
from memtend.store import progress
from memtend.store.packages import find_for_change
from memtend.store.root import find_root


@click.command("status", epilog=example("memtend status"))
@json_option
@root_option
def status_command(as_json: bool, root: str | None) -> None:
    """Show the memory's size and health, and what upkeep is due."""
    with open_workspace(root) as workspace:
        health = status(workspace)
    if as_json:
        say_json(health)
    else:
        say(show.table(_status_rows(health)))


@click.command(epilog=example("memtend report --open", "memtend report --output public/memory.html"))
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Where to write it, or - for standard output. By default .memtend/report.html, which git ignores.",
)
@click.option("--open", "launch", is_flag=True, help="Open it in your browser.")
@json_option
@root_option
def report(output: str | None, launch: bool, as_json: bool, root: str | None) -> None:
    """Write the memory as one HTML page that works offline.

    It opens on what needs a person. It also shows facts, the code that they cover, threads, sessions, growth, the
    next review and who wrote what. Secrets are redacted.
    """
    from memtend.report.page import render  # its template engine would slow the other commands here

    if output == "-" and (launch or as_json):
        raise UsageError("--output - prints the page itself", "leave out --json and --open, or name a file")
    root = find_root(root)
    location = "" if output == "-" else destination(root, output)
    page = render(survey(root), datetime.now(UTC))
    if not location:
        _print(page.html, end="")
        return
    size = save(location, page.html)
    if as_json:
        concerns = [each.as_json() for each in page.concerns]
        say_json({"path": location, "bytes": size, "verdict": page.verdict, "concerns": concerns})
    else:
        say("\n".join([page.verdict, *(f"  {each.title}" for each in page.concerns), f"wrote {location}"]))
    if launch:
        click.launch(Path(location).as_uri())


@click.command("diff", epilog=example("memtend diff HEAD", "memtend diff origin/main HEAD --format markdown"))
@click.argument("base")
@click.argument("head", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown"]),
    help="The default is text. Markdown is a request description, with What and Why.",
)
@json_option
@root_option
def diff_command(base: str, head: str | None, form: str | None, as_json: bool, root: str | None) -> None:
    """Show a change in terms of facts.

    It runs from where HEAD left BASE. Without HEAD it runs up to the work tree.
    In a monorepo it goes on to each package whose memory changed.
    """
    if as_json and form not in (None, "json"):
        raise UsageError(f"--json and --format {form} disagree", "give one of them")
    with diff_packages.opened(find_for_change(root), base, head or "") as change:
        if as_json or form == "json":
            _print(json_pieces(change))
        else:
            lines = diff_packages.as_lines(change, is_markdown=form == "markdown")
            _print((f"{printable(line)}\n" for line in lines), end="")
    warn(diff_packages.warnings(change))


@click.command("export", epilog=example("memtend export > memory.json"))
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON, as it does anyway.")
@root_option
def export_command(root: str | None) -> None:
    """Print the whole memory as JSON, with secrets redacted."""
    with open_workspace(root) as workspace:
        data = export(workspace.memory)
        _print(json_pieces(data))
    warn(data["warnings"])


def _print(pieces: Iterable[str], end: str = "\n") -> None:
    with progress.while_printing():
        sys.stdout.writelines(pieces)
    print(end=end, flush=True)


def _status_rows(health: dict[str, Any]) -> Iterator[tuple[str, str]]:
    summary, threads, last = health["summary"], health["threads"], health["last_session"]
    yield "project", health["project"]
    yield "status", shorten(health["status"], 200)
    yield "memory", f"{summary['live']} live, {summary['archived']} archived, {count(summary['sessions'], 'session')}"
    yield "facts", ", ".join(f"{number} {tier}" for tier, number in health["tiers"].items() if number) or "none"
    stalled = f" ({threads['stalled']} stalled)" if threads["stalled"] else ""
    yield "threads", f"{threads['open']} open{stalled}, {threads['closed']} closed"
    yield "last session", show.session_as_text(last) if last else "none yet"
    yield "review", _review_state(health["review"])
    if waiting := health["waiting"]:
        changes = shorten("; ".join(each["change"] for each in waiting), 200)
        yield "waiting", f"{count(len(waiting), 'proposal')}: {changes}; run: memtend approve"
    tallies = ", ".join(count(summary[f"{level}s"], level) for level in ("error", "warning", "note"))
    yield "lint", f"{tallies}; run: memtend lint" if summary["errors"] or summary["warnings"] else tallies
    if found := health["packages"]:
        yield "packages", f"{below.named(found)}: not counted above; for one, add: --root FOLDER"
    if (served := health["served"])["injections"]:
        cost = f"{served['bytes']:,} bytes in {count(served['injections'], 'message')}"
        use = f"{count(served['facts_shown'], 'fact')} shown, {served['facts_named']} then named by a log"
        yield "hooks here", f"{cost} since {served['since']}; {use}"


def _review_state(review: dict[str, Any]) -> str:
    if review["due"]:
        return f"due: {review['reason']}, {review['archivable']} to archive; run: memtend review"
    return f"due in {count(review['every'] - review['logs_since'], 'log')}; last: {review['last'] or 'never'}"
