"""The manual of `memtend hook`. Real calls never get here: `__main__` routes them before click is imported."""

import click

from memtend.cli.common import example, root_option
from memtend.harnesses.harness import with_settings


@click.command(epilog=example("""echo '{"session_id": "s1"}' | memtend hook start"""))
@click.argument("event")
@click.option(
    "--harness", type=click.Choice(list(with_settings())), help="The harness in whose settings this call stands."
)
@click.option("--plugin", is_flag=True, help="The call stands in the plugin, which may fire beside those settings.")
@root_option
def hook(event: str, harness: str | None, plugin: bool, root: str | None) -> int:
    """Handle an event from git or from an agent harness.

    memtend init wires these. Harness events read JSON on standard input, and always exit 0.

    \b
    Harness events:
      start         Give the agent the brief, and any checkpoint
      prompt        Give it the facts that bear on the prompt
      subagent      Give a subagent a small brief
      before-tool   Deny what a rule forbids; give the facts about a file or command
      tool          Capture a command or an edit; give a file's facts, or a failure's fix
      tool-failure  The same, for a harness that reports failures apart
      compact       Save a checkpoint for the next start
      stop          Name the facts that its edits made false, and ask once for a log
      end           Mine what was captured for lessons

    \b
    Git events:
      pre-commit        Check what is staged, and block secrets
      pre-merge-commit  Block secrets that a merge brings in, and rules that it breaks
      post-commit       Write a stub log for work that has none; refresh skill adapters
      post-merge        Say what a merge left wrong in the memory
      post-rewrite      The same, after a rebase
    """
    from memtend.hooks.main import run

    options = [*(["--harness", harness] if harness else []), *(["--plugin"] if plugin else [])]
    return run([event, *options, *(["--root", root] if root else [])])
