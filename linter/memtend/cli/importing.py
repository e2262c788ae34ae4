"""The command that brings in other tools' files."""

import click

from memtend.cli.common import (
    agent_option,
    dry_run_option,
    example,
    json_option,
    root_option,
    say_receipt,
)
from memtend.importer import run as importer
from memtend.importer import sources
from memtend.store.root import find_root
from memtend.write.writer import Writer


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
def import_command(
    paths: tuple[str, ...], form: str | None, agent: str | None, dry_run: bool, as_json: bool, root: str | None
) -> int:
    """Bring in other tools' rules and memory.

    With no PATH, it searches the repository for instruction files, rule folders, memory banks, Aider's history,
    skills and ADRs. A PATH is any markdown file or folder, such as Claude Code's auto memory, or another project
    with a memtend memory.

    Rules go to memory/instructions.md. Rules with globs and decisions that are marked as made become facts, open
    tasks become threads, and all else goes to memory/imported/ as history. The originals stay as they are, and
    another run adds only what is new. Exits 1 if a file could not be read; the others are still imported.
    """
    if form and not paths:
        raise click.UsageError("--as needs a PATH")
    receipt = importer.run(Writer(find_root(root), agent, dry_run), paths, form)
    say_receipt(receipt, as_json)
    return int(bool(receipt.result["failed"]))
