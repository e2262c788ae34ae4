"""The command that lists facts."""

import click

from memtend.cli.common import example, json_option, open_workspace, root_option, say, say_json, warn
from memtend.core import footer
from memtend.core.text import count
from memtend.report import listing
from memtend.secrets.screening import unreadable


@click.command("list", epilog=example("memtend list --kind rule", "memtend list --for src/net/retry.py"))
@click.option("--kind", type=click.Choice(listing.KINDS), help="Only this kind. Threads are listed only on request.")
@click.option("--tier", type=click.Choice(footer.TIERS), help="Only this tier.")
@click.option("--archived", is_flag=True, help="List the archive instead.")
@click.option("--for", "path", metavar="PATH", help="Only the facts about this file, the most specific first.")
@json_option
@root_option
def list_command(
    kind: str | None, tier: str | None, archived: bool, path: str | None, as_json: bool, root: str | None
) -> None:
    """List the current facts, with their tiers, scopes and rules."""
    with open_workspace(root) as workspace:
        found = listing.list_facts(workspace, kind, tier, archived, path)
        warn(unreadable(workspace.memory))
        # The hooks deliver these too, so a list without them would mislead.
        hides_archive = path is not None and not (archived or tier or as_json)
        faded = listing.list_facts(workspace, kind, None, True, path)["facts"] if hides_archive else []
    if as_json:
        say_json(found)
    else:
        say(listing.as_text(found["facts"]))
    if faded:
        say(f"\n--archived lists {count(len(faded), 'more fact')} about it")
