"""The commands that keep a memory small and clean."""

import click

from memtend.cli.common import complete_id, example
from memtend.cli.writing import writes
from memtend.write import archive as archiving
from memtend.write import facts, threads
from memtend.write import redact as redact_module
from memtend.write import review as review_module
from memtend.write.writer import Receipt, Writer

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_id)


@click.command(epilog=example("memtend review --if-due"))
@click.option("--if-due", is_flag=True, help="Do nothing unless a review is due.")
@writes
def review(writer: Writer, if_due: bool) -> Receipt:
    """Recount uses, archive what has faded, and say what needs a person."""
    return review_module.review(writer, if_due)


@click.command(epilog=example("memtend archive retry-backoff"))
@_ids
@writes
def archive(writer: Writer, ids: tuple[str, ...]) -> Receipt:
    """Move facts to the archive.

    Core facts, open threads and facts that recent logs name are refused.
    """
    return writer.write(lambda draft: archiving.archive(draft, ids))


@click.command(epilog=example("memtend reactivate retry-backoff"))
@_ids
@writes
def reactivate(writer: Writer, ids: tuple[str, ...]) -> Receipt:
    """Bring facts back from the archive."""
    return writer.write(lambda draft: facts.reactivate(draft, ids))


@click.command(epilog=example("memtend redact --dry-run"))
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@writes
def redact(writer: Writer, paths: tuple[str, ...]) -> Receipt:
    """Replace secrets and personal data in place.

    By default in all of memory/. In other files only credentials are replaced.
    """
    return redact_module.redact(writer, paths)


@click.command(epilog=example("memtend migrate"))
@writes
def migrate(writer: Writer) -> Receipt:
    """Move threads out of continuity.md into files of their own."""
    return writer.write(threads.migrate)
