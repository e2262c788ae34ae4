"""The commands that keep a memory in order: review, pinning, the archive, redaction and migration."""

import click

from memtend.cli.common import (
    complete_id,
    example,
)
from memtend.cli.write import writes
from memtend.write import facts, fold, mend, threads
from memtend.write.archive import archive
from memtend.write.redact import redact
from memtend.write.review import review
from memtend.write.review_all import review_all
from memtend.write.writer import Receipt, Writer

_id = click.argument("fact_id", metavar="ID", shell_complete=complete_id)
_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_id)


@click.command(epilog=example("memtend pin retry-backoff"))
@_id
@writes
def pin(writer: Writer, fact_id: str) -> Receipt:
    """Make a fact core, so that it never decays."""
    return writer.write(lambda draft: mend.pin(draft, fact_id))


@click.command(epilog=example("memtend unpin retry-backoff"))
@_id
@writes
def unpin(writer: Writer, fact_id: str) -> Receipt:
    """Let a core fact decay again.

    An invariant moves to Key Decisions.
    """
    return writer.write(lambda draft: mend.unpin(draft, fact_id))


@click.command("review", epilog=example("memtend review --if-due"))
@click.option("--if-due", is_flag=True, help="Do nothing unless a review is due.")
@click.option("--all", "everywhere", is_flag=True, help="Review each package's memory too, in a monorepo.")
@writes
def review_command(writer: Writer, if_due: bool, everywhere: bool) -> Receipt:
    """Recount uses, archive what has faded, and say what needs a person."""
    return review_all(writer, if_due) if everywhere else review(writer, if_due)


@click.command("archive", epilog=example("memtend archive retry-backoff"))
@_ids
@writes
def archive_command(writer: Writer, ids: tuple[str, ...]) -> Receipt:
    """Move facts to the archive.

    Core facts, rules, open threads and facts that recent logs name are refused.
    """
    return writer.write(lambda draft: archive(draft, ids))


@click.command(epilog=example("memtend reactivate retry-backoff"))
@_ids
@writes
def reactivate(writer: Writer, ids: tuple[str, ...]) -> Receipt:
    """Bring facts back from the archive."""
    return writer.write(lambda draft: facts.reactivate(draft, ids))


@click.command("redact", epilog=example("memtend redact --dry-run"))
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@writes
def redact_command(writer: Writer, paths: tuple[str, ...]) -> Receipt:
    """Replace secrets and personal data in place.

    By default in all of memory/. In other files only credentials are replaced.
    """
    return redact(writer, paths)


@click.command(epilog=example("memtend migrate"))
@click.option("--fragments", is_flag=True, help="Instead, turn on fragments: a branch then only adds files.")
@writes
def migrate(writer: Writer, fragments: bool) -> Receipt:
    """Move threads out of continuity.md into files of their own."""
    return writer.write(fold.turn_on if fragments else threads.migrate, in_place=True)
