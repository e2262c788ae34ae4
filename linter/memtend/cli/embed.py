"""The command that turns on search by meaning."""

import click

from memtend.cli.common import example, json_option, root_option, say, say_json
from memtend.core.errors import UsageError
from memtend.setup.embed import DEFAULT_MODEL, embed
from memtend.store.root import find_root


@click.command("embed", epilog=example("memtend embed", "memtend embed --model ~/models/all-MiniLM-L6-v2"))
@click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    help="A folder with an ONNX sentence model, or OWNER/NAME[@REVISION] on Hugging Face. "
    f"By default the one in use, or {DEFAULT_MODEL}.",
)
@click.option("--off", is_flag=True, help="Go back to searching by words alone.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and fetch and write nothing.")
@json_option
@root_option
def embed_command(model: str | None, off: bool, dry_run: bool, as_json: bool, root: str | None) -> None:
    """Turn on search by meaning for this user.

    It needs the extra `semantic`. This is the only command that uses the network: it fetches a model, which then runs
    on this machine. Inside a repository it also encodes that memory's facts.
    """
    outcome = embed(_memory_if_any(root), model, off, dry_run)
    if as_json:
        say_json(outcome.as_json())
    else:
        say(outcome.as_text())


def _memory_if_any(given: str | None) -> str | None:
    try:
        return find_root(given)
    except UsageError:
        if given is not None:
            raise
        return None
