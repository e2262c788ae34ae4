"""The command that brings in other tools' rules and memory."""

import click

from memtend.cli.common import example, json_option, root_option
from memtend.cli.output import report
from memtend.cli.writing import agent_option, dry_run_option
from memtend.importer import sources
from memtend.store.root import find_root


@click.command(
    "import",
    epilog=example("memtend import --dry-run", "memtend import ~/.claude/projects/PROJECT/memory docs/notes.md"),
)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--as",
    "form",
    type=click.Choice([sources.RULES, sources.DECISIONS, sources.ARCHIVE]),
    help="Read each PATH as this. By default its name and its headings decide.",
)
@agent_option
@dry_run_option
@json_option
@root_option
def import_(
    paths: tuple[str, ...], form: str | None, agent: str | None, dry_run: bool, as_json: bool, root: str | None
) -> int:
    """Bring in other tools' rules and memory.

    With no PATH, it searches the repository for instruction files, rule folders, memory banks, Aider's history,
    skills and ADRs. A PATH is any markdown file or folder, such as Claude Code's auto memory.

    Rules go to memory/instructions.md, decisions become facts, open tasks become threads, and history goes to
    memory/imported/. The originals stay as they are, and another run adds only what is new. Exits 1 if a file
    could not be read; the others are still imported.
    """
    from memtend.importer import run
    from memtend.write.writer import Writer

    if form and not paths:
        raise click.UsageError("--as needs a PATH")
    receipt = run.run(Writer(find_root(root), agent, dry_run), paths, form)
    report(receipt, as_json)
    return int(bool(receipt.result["failed"]))
