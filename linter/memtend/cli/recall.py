"""The commands that serve the memory: brief, recall, show and mcp."""

import click

from memtend.cli.common import (
    TEXT,
    complete_id,
    example,
    here_document,
    json_option,
    open_workspace,
    read_text,
    root_option,
    say,
    say_json,
    warn,
)
from memtend.core.errors import Refusal
from memtend.recall import serve
from memtend.store import nesting


@click.command(epilog=here_document("memtend brief --budget 4000 --task -", "Cap the retry delay."))
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=serve.BUDGET,
    show_default=True,
    metavar="BYTES",
    help="The most to print.",
)
@click.option(
    "--task", type=TEXT, default="", metavar="TEXT", help="The work in hand, which steers the choice of facts."
)
@click.option("--agent", default="", metavar="NAME", help="The reader. Notes left for others are then shortened first.")
@json_option
@root_option
def brief(budget: int, task: str, agent: str, as_json: bool, root: str | None) -> None:
    """Print what an agent needs at the start of a session."""
    from memtend.learn import pending  # a search need not load it

    with open_workspace(root) as workspace:
        result = serve.brief(workspace, budget, task, agent, proposals=pending.waiting(workspace.root))
    if as_json:
        say_json(result.as_json())
    elif result.text:
        say(result.text)


@click.command(
    epilog=example(
        "memtend recall retry backoff",
        "memtend recall --in logs --limit 3 src/queue.py",
        "memtend recall --for src/queue.py",
    )
)
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--for",
    "path",
    type=click.Path(readable=False),
    metavar="PATH",
    help="The facts about this file or folder, the most specific first. A QUERY narrows them.",
)
@click.option(
    "--in",
    "kinds",
    multiple=True,
    type=click.Choice(["facts", "logs", "skills", "notes"]),
    help="Search only these; may be repeated. Facts include threads and the archive. "
    "Notes are the instructions, the vision and bullets with no footer.",
)
@click.option(
    "--limit", type=click.IntRange(min=1), default=serve.RESULTS, show_default=True, metavar="N", help="Most results."
)
@json_option
@root_option
def recall(
    words: tuple[str, ...], path: str | None, kinds: tuple[str, ...], limit: int, as_json: bool, root: str | None
) -> None:
    """Search facts, threads, the archive, logs, skills and notes.

    A QUERY of - is read from standard input.
    """
    query = read_text(" ".join(words))
    if path and root is None and not nesting.nearest_memory("."):
        root = nesting.nearest_memory(path) or None  # the top of a monorepo need not have a memory
    with open_workspace(root) as workspace:
        if path is not None:
            from memtend.recall.about_path import as_typed  # a search need not load it

            path = as_typed(workspace.root, path)
        results = serve.recall(workspace, query, kinds, limit, path)
        warnings = serve.unsearched(workspace)
        hints = [] if results or path or as_json else serve.where_else(workspace)
    warn(warnings)
    if as_json:
        say_json({"results": results, "warnings": warnings})
    elif results:
        say(serve.results_as_text(results))
    else:
        say("\n".join(["nothing in memory matches", *hints]), err=True)


@click.command("show", epilog=example("memtend show retry-backoff"))
@click.argument("fact_id", metavar="ID", shell_complete=complete_id)
@json_option
@root_option
def show_command(fact_id: str, as_json: bool, root: str | None) -> None:
    """Show one fact with its history, and why it has its tier."""
    from memtend.recall import show  # the brief and a search need not load it

    with open_workspace(root) as workspace:
        fact = show.show(workspace, fact_id)
    if as_json:
        say_json(fact)
    else:
        say(show.fact_as_text(fact))


@click.command(epilog=example("memtend mcp --root /path/to/project", "memtend mcp --write"))
@click.option("--write", is_flag=True, help="Also offer the tools add, supersede, thread, use and log.")
@click.option("--agent", metavar="NAME", help="The writer's name in logs. By default, the client's own.")
@root_option
def mcp(write: bool, agent: str | None, root: str | None) -> None:
    """Serve the memory to an MCP client on standard input and output.

    It is read-only without --write.
    """
    try:
        from memtend.mcp import serve as run_server  # an optional extra, and slow to load
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        cure = 'install memtend with its extra: pip install "PATH[mcp]" or pip install "memtend[mcp] @ git+URL"'
        raise Refusal(
            "the MCP server needs version 2 of the mcp package, which is not installed",
            f"{cure}, where PATH or URL is memtend's repository",
        ) from None
    if write:
        from memtend import mcp_write  # a read-only server never loads the write path

        mcp_write.serve(root, agent)
    else:
        run_server(root)
