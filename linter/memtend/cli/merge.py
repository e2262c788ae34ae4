"""The commands that merge memory: merge-file and resolve."""

import click

from memtend.cli.common import (
    agent_option,
    dry_run_option,
    example,
    json_option,
    root_option,
    say_receipt,
)
from memtend.hooks import merge_driver
from memtend.merge.resolve import resolve
from memtend.store.root import find_root
from memtend.write.writer import Writer


@click.command("merge-file", epilog=example("memtend merge-file base.md ours.md theirs.md --path memory/continuity.md"))
@click.argument("files", metavar="BASE OURS THEIRS", nargs=3)
@click.option("--path", metavar="PATH", help="The file's name in the repository, which says what it holds.")
@click.option("--marker-size", metavar="N", default="7", help="The length of conflict markers.")
@click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")
@click.option("--root", metavar="PATH", help="Accepted and unused: no repository is needed.")
@json_option
def merge_file(
    files: tuple[str, str, str], path: str | None, marker_size: str, dry_run: bool, root: str | None, as_json: bool
) -> int:
    """Merge one memory file fact by fact; git's merge driver.

    The result replaces OURS. Exits 0 when it is clean, and 1 when a clash is left between conflict markers.
    """
    return merge_driver.merge_files(files, path or files[1], marker_size, dry_run, as_json)


@click.command(
    "resolve", epilog=example("git merge origin/main", "memtend resolve", "git add memory && git merge --continue")
)
@click.option("--keep-both", is_flag=True, help="Keep both wordings of a clash, and open a Contradiction thread.")
@click.option("--force", is_flag=True, help="Start again from git's versions, discarding what was settled by hand.")
@agent_option
@dry_run_option
@json_option
@root_option
def resolve_command(
    keep_both: bool, force: bool, agent: str | None, dry_run: bool, as_json: bool, root: str | None
) -> int:
    """Redo conflicted memory files fact by fact.

    For a merge, rebase, cherry-pick or stash pop that git has stopped. What you have already settled
    by hand stays. Nothing is staged or committed. Exits 1 if something is left for a person.
    """
    receipt = resolve(Writer(find_root(root), agent, dry_run), keep_both, force)
    say_receipt(receipt, as_json)
    return int(bool(receipt.result["conflicts"]))
