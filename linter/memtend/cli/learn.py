"""The command that shows and settles proposed lessons."""

import click

from memtend.cli.common import (
    agent_option,
    complete_id,
    dry_run_option,
    example,
    json_option,
    paint,
    root_option,
    say,
    say_json,
    say_receipt,
    warn,
)
from memtend.core.text import count, printable
from memtend.learn.accept import decide, proposals
from memtend.learn.proposal import Proposal
from memtend.store.root import find_root
from memtend.write.writer import Writer

_AT_A_TIME = 3
_FILE = click.Path(exists=True, dir_okay=False)


@click.command(epilog=example("memtend learn", "memtend learn --accept f3a9c01b7e --dismiss p52d07c4e1"))
@click.option("--accept", metavar="KEY", multiple=True, help="Record this proposal as a fact.")
@click.option("--dismiss", metavar="KEY", multiple=True, help="Never propose this again.")
@click.option("--transcript", type=_FILE, multiple=True, help="Also read this Claude Code or Codex transcript.")
@click.option(
    "--skill", metavar="ID", multiple=True, shell_complete=complete_id, help="Draft a skill from a procedure."
)
@agent_option
@dry_run_option
@json_option
@root_option
def learn(
    accept: tuple[str, ...],
    dismiss: tuple[str, ...],
    transcript: tuple[str, ...],
    skill: tuple[str, ...],
    agent: str | None,
    dry_run: bool,
    as_json: bool,
    root: str | None,
) -> None:
    """Show lessons proposed from captured work.

    They are failures with their fixes, and procedures, three at a time. Nothing enters memory until it is accepted.
    """
    root = find_root(root)
    waiting, warnings = proposals(root, transcript, dry_run)
    warn(warnings)
    receipt = None
    if accept or dismiss or skill:
        receipt = decide(Writer(root, agent, dry_run), waiting, accept, dismiss, skill)
        waiting = [each for each in waiting if each.key not in (*accept, *dismiss)]
    if as_json:
        shown = [each.as_json() for each in waiting[:_AT_A_TIME]]
        say_json({**(receipt.as_json() if receipt else {}), "proposals": shown, "waiting": len(waiting)})
    elif receipt:
        say_receipt(receipt, as_json=False)
        if waiting:
            say(f"{count(len(waiting), 'more proposal')} to see: memtend learn")
    else:
        _show(waiting)


def _show(waiting: list[Proposal]) -> None:
    if not waiting:
        say("No proposals wait. They come from work under a harness's hooks, or from --transcript FILE.")
        return
    for each in waiting[:_AT_A_TIME]:
        about = f"{each.kind}, seen in {count(len(each.sessions), 'session')}"
        click.echo(f"{paint(printable(each.key), 'place')}  {paint(printable(about), 'aside')}")
        say("\n".join([f"  {each.text}", *(f"    {line}" for line in each.evidence), ""]))
    if len(waiting) > _AT_A_TIME:
        say(f"{len(waiting) - _AT_A_TIME} more will follow once these are settled.")
    say("Record one with: memtend learn --accept KEY\nDrop one for good with: memtend learn --dismiss KEY")
