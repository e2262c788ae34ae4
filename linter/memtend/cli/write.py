"""The commands that record facts and logs, and the options that all writing commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from memtend.cli.common import (
    TEXT,
    agent_option,
    complete_id,
    dry_run_option,
    example,
    here_document,
    json_option,
    root_option,
    say_receipt,
)
from memtend.core import footer
from memtend.core.errors import UsageError
from memtend.store.packages import find_for_change
from memtend.store.root import find_root
from memtend.write import facts, finish_log, mend, reach
from memtend.write.personal import add_personal
from memtend.write.reach import Reach
from memtend.write.writer import Receipt, Writer

_REACH_OPTIONS = {
    "scope": ("GLOB", "Files that it is about, and where --forbid-text applies."),
    "forbid-command": ("WORDS", "Deny a command that has these words."),
    "forbid-text": ("TEXT", "Deny adding this text to a file."),
    "forbid-edit": ("GLOB", "Deny changing these files."),
}


def writes(command: Callable[..., Receipt]) -> Callable[..., None]:
    """Give a command the writers' options. It takes a `Writer` first, and its receipt is printed."""

    @wraps(command)
    def run(root: str | None, agent: str | None, dry_run: bool, as_json: bool, **arguments: Any) -> None:
        # A personal preference is the one write that needs no repository.
        find = find_for_change if arguments.get("everywhere") else find_root
        writer = Writer("" if arguments.get("personal") else find(root), agent, dry_run)
        say_receipt(command(writer, **arguments), as_json)

    for option in (root_option, json_option, dry_run_option, agent_option):
        run = option(run)
    return run


def reaches(command: Callable[..., Receipt]) -> Callable[..., Receipt]:
    """Give a command the options for a scope and for rules. It takes them together, as `given`."""

    @wraps(command)
    def run(writer: Writer, **arguments: Any) -> Receipt:
        values = {key: arguments.pop(key.replace("-", "_")) for key in _REACH_OPTIONS}
        return command(writer, given={key: each for key, each in values.items() if each}, **arguments)

    for key, (metavar, purpose) in reversed(_REACH_OPTIONS.items()):
        run = click.option(f"--{key}", metavar=metavar, multiple=True, help=f"{purpose} Repeatable.")(run)
    return run


@click.command(
    epilog=here_document("memtend add - --id retry-backoff", "Retries use jittered backoff, capped at 30 s.")
)
@click.argument("text", type=TEXT)
@click.option("--id", "fact_id", metavar="ID", help="Lower-case words joined by hyphens. By default, made from TEXT.")
@click.option("--kind", type=click.Choice(list(facts.SECTIONS)), help="Its section. The default is decision.")
@click.option("--personal", is_flag=True, help="Keep it as your own preference, outside the repository.")
@writes
@reaches
def add(writer: Writer, text: str, fact_id: str | None, kind: str | None, personal: bool, given: Reach) -> Receipt:
    """Record a lasting fact.

    Secrets and personal data are redacted. A TEXT of - is read from standard input.
    """
    if not personal:
        return writer.write(lambda draft: facts.add(draft, text, fact_id, kind, given))
    if given:
        raise UsageError("a personal preference has no scope and forbids nothing", "leave out --personal")
    if fact_id or kind not in (None, "preference"):
        raise UsageError("a personal preference has no id and no other kind", "leave out --id and --kind")
    return add_personal(text, writer.agent, writer.dry_run)


@click.command(
    epilog=here_document("memtend supersede retry-backoff - --id retry-limit", "Retries stop after five tries.")
)
@click.argument("old", shell_complete=complete_id)
@click.argument("text", type=TEXT, required=False)
@click.option("--id", "new", metavar="NEW", help="The new fact's id; without TEXT, an existing fact that replaces OLD.")
@writes
@reaches
def supersede(writer: Writer, old: str, text: str | None, new: str | None, given: Reach) -> Receipt:
    """Replace a fact, or without TEXT mark it false.

    The new fact keeps the scope of OLD unless you give one. It forbids only what you give.
    """
    return writer.write(lambda draft: facts.supersede(draft, old, text, new, given))


@click.command(epilog=example("memtend edit retry-backoff --scope 'src/net/**'", "memtend edit no-force --clear rules"))
@click.argument("fact_id", metavar="ID", shell_complete=complete_id)
@click.argument("text", type=TEXT, required=False)
@click.option(
    "--clear", type=click.Choice([*reach.KEYS, "rules"]), multiple=True, help="Remove its scope, or what it forbids."
)
@writes
@reaches
def edit(writer: Writer, fact_id: str, text: str | None, clear: tuple[str, ...], given: Reach) -> Receipt:
    """Mend a fact's wording, scope or rules.

    An option replaces all that the fact had for it. If the truth has changed, use supersede, which keeps the old fact.
    """
    cleared = [key for name in clear for key in (footer.FORBIDDING if name == "rules" else [name])]
    return writer.write(lambda draft: mend.edit(draft, fact_id, text, {**dict.fromkeys(cleared, ()), **given}))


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
