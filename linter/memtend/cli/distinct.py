"""The command that settles a reported contradiction."""

import click

from memtend.cli.common import complete_id, example
from memtend.cli.write import writes
from memtend.write.distinct import mark_distinct
from memtend.write.writer import Receipt, Writer


@click.command(epilog=example("memtend distinct upload-timeout search-timeout"))
@click.argument("first", metavar="ID", shell_complete=complete_id)
@click.argument("second", metavar="ID", shell_complete=complete_id)
@writes
def distinct(writer: Writer, first: str, second: str) -> Receipt:
    """Say that two facts that look contradictory are both true.

    Each one's footer then names the other, and lint no longer reports the pair.
    """
    return writer.write(lambda draft: mark_distinct(draft, first, second))
