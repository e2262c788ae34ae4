"""`memtend report`, `memtend diff` and `memtend export`."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

import click

from memtend.cli.common import example, json_option, open_workspace, root_option
from memtend.cli.output import say, say_json
from memtend.core.errors import UsageError
from memtend.store.root import find_root

T = TypeVar("T")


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

    It shows health, facts, threads, sessions, growth, the next review and who wrote what. Secrets are redacted.
    """
    from datetime import UTC, datetime
    from pathlib import Path

    from memtend.report import survey as surveying
    from memtend.report.page import render

    if output == "-" and (launch or as_json):
        raise UsageError("--output - prints the page itself", "leave out --json and --open, or name a file")
    root = find_root(root)
    location = "" if output == "-" else surveying.destination(root, output)
    _stage("Reading the memory")
    survey = surveying.survey(root, _progress)
    _stage("Writing the page")
    page = render(survey, datetime.now(UTC))
    _stage("")
    if not location:
        click.echo(page.html.decode(), nl=False)
        return
    surveying.save(location, page.html)
    if as_json:
        concerns = [{"level": each.level, "title": each.title, "facts": each.facts} for each in page.concerns]
        say_json({"path": location, "bytes": len(page.html), "verdict": page.verdict, "concerns": concerns})
    else:
        say("\n".join([page.verdict, *(f"  {each.title}" for each in page.concerns), f"wrote {location}"]))
    if launch:
        click.launch(Path(location).as_uri())


@click.command(epilog=example("memtend diff HEAD", "memtend diff origin/main HEAD --format markdown"))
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
def diff(base: str, head: str | None, form: str | None, as_json: bool, root: str | None) -> None:
    """Show a change in terms of facts.

    It runs from where HEAD left BASE. Without HEAD it runs up to the work tree.
    """
    from memtend.report import diff as comparing
    from memtend.report import diff_text

    if as_json and form not in (None, "json"):
        raise UsageError(f"--json and --format {form} disagree", "give one of them")
    with open_workspace(root) as workspace:
        change = comparing.diff(workspace, base, head or "")
    if as_json or form == "json":
        say_json(change)
    else:
        say(diff_text.as_markdown(change) if form == "markdown" else diff_text.as_text(change))
    _warn(change["warnings"])


@click.command(epilog=example("memtend export > memory.json"))
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON, as it does anyway.")
@root_option
def export(root: str | None) -> None:
    """Print the whole memory as JSON, with secrets redacted."""
    from memtend.report import export as exporting

    with open_workspace(root) as workspace:
        data = exporting.export(workspace.memory)
    say_json(data)
    _warn(data["warnings"])


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", err=True)


def _stage(label: str) -> None:
    """On a terminal, replace the line of progress."""
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{label}", err=True, nl=False)


def _progress(commits: Sequence[T]) -> Iterator[T]:
    for number, commit in enumerate(commits, 1):
        _stage(f"Measuring the history: {number} of {len(commits)} commits")
        yield commit
