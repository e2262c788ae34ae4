"""The commands that record facts and sessions."""

import click

from memtend.cli.common import TEXT, complete_id, example, here_document
from memtend.cli.writing import writes
from memtend.core.errors import UsageError
from memtend.write import facts, finish_log
from memtend.write import personal as upkeep
from memtend.write.writer import Receipt, Writer


@click.command(
    epilog=here_document("memtend add - --id retry-backoff", "Retries use jittered backoff, capped at 30 s.")
)
@click.argument("text", type=TEXT)
@click.option("--id", "fact_id", metavar="ID", help="Lower-case words joined by hyphens. By default, made from TEXT.")
@click.option("--kind", type=click.Choice(list(facts.SECTIONS)), help="Its section. The default is decision.")
@click.option("--personal", is_flag=True, help="Keep it as your own preference, outside the repository.")
@writes
def add(writer: Writer, text: str, fact_id: str | None, kind: str | None, personal: bool) -> Receipt:
    """Record a lasting fact.

    Secrets and personal data are redacted. A TEXT of - is read from standard input.
    """
    if not personal:
        return writer.write(lambda draft: facts.add(draft, text, fact_id, kind))
    if fact_id or kind not in (None, "preference"):
        raise UsageError("a personal preference has no id and no other kind", "leave out --id and --kind")
    return upkeep.add_personal(text, writer.agent, writer.dry_run)


@click.command(
    epilog=here_document("memtend supersede retry-backoff - --id retry-limit", "Retries stop after five tries.")
)
@click.argument("old", shell_complete=complete_id)
@click.argument("text", type=TEXT, required=False)
@click.option("--id", "new", metavar="NEW", help="The new fact's id; without TEXT, an existing fact that replaces OLD.")
@writes
def supersede(writer: Writer, old: str, text: str | None, new: str | None) -> Receipt:
    """Replace a fact, or without TEXT mark it false."""
    return writer.write(lambda draft: facts.supersede(draft, old, text, new))


@click.command(epilog=example("memtend use retry-backoff"))
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_id)
@click.option("--amend", is_flag=True, help="Declare them in the log that you have just finished.")
@writes
def use(writer: Writer, ids: tuple[str, ...], amend: bool) -> Receipt:
    """Declare that facts shaped a decision.

    That keeps them from fading, and brings an archived one back.
    """
    return writer.write(lambda draft: facts.declare_use(draft, ids, amend))


@click.command(epilog=here_document("memtend log - --used retry-backoff", "Capped retries after the outage drill."))
@click.argument("summary", type=TEXT)
@click.option("--used", metavar="ID", multiple=True, shell_complete=complete_id, help="A fact that shaped the work.")
@click.option("--status", type=TEXT, help="The project's new status, in one line.")
@writes
def log(writer: Writer, summary: str, used: tuple[str, ...], status: str | None) -> Receipt:
    """Finish this session's log."""
    return finish_log.finish_log(writer, summary, used, status)
