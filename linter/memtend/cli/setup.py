"""The commands that set a repository up: init, uninstall and doctor."""

from collections.abc import Iterator

import click

from memtend.cli.ci import FORGES
from memtend.cli.common import (
    agent_option,
    dry_run_option,
    example,
    json_option,
    paint,
    root_option,
    say,
    say_json,
)
from memtend.core import layout
from memtend.core.text import count, printable
from memtend.importer import run as importer
from memtend.setup.adapters import is_adapter_path
from memtend.setup.doctor import examine
from memtend.setup.harness_wiring import NAMES
from memtend.setup.init import Setup
from memtend.setup.monorepo import init_here
from memtend.setup.uninstall import uninstall
from memtend.setup.wiring import Options
from memtend.store.packages import find_for_change
from memtend.store.root import find_project

_HEADLINES = {
    "enabled": "Enabled shared memory.",
    "adopted": "Adopted the memory that was here; no fact was changed.",
    "updated": "Brought the wiring up to date.",
    "activated": "Activated this clone.",
    "removed": f"Removed memtend's wiring. {layout.MEMORY_FOLDER} is untouched.",
    "unchanged": "Nothing to change.",
}
# Folders whose files are counted rather than listed.
_FOLDED = (layout.MEMORY_FOLDER, ".githooks/", layout.SKILLS_FOLDER, ".husky/")
_DIFF_LINES = 30


@click.command("init", epilog=example("memtend init", "memtend init --harness claude --forge github --from git+URL"))
@click.option(
    "--harness", multiple=True, type=click.Choice(NAMES), help="Wire this agent's hooks and MCP server. Repeatable."
)
@click.option(
    "--forge", multiple=True, type=click.Choice([*FORGES, "none"]), help="Whose CI job. By default, the remote's."
)
@click.option("--from", "source", metavar="SOURCE", help="The git URL or path that CI and hosted agents install from.")
@click.option("--cloud", is_flag=True, help="Have hosted agents install memtend: those of --harness, else all.")
@click.option("--force", is_flag=True, help="Replace managed files that were edited, keeping a local copy.")
@agent_option
@dry_run_option
@json_option
@root_option
def init_command(
    harness: tuple[str, ...],
    forge: tuple[str, ...],
    source: str | None,
    cloud: bool,
    force: bool,
    agent: str | None,
    dry_run: bool,
    as_json: bool,
    root: str | None,
) -> None:
    """Enable, adopt or upgrade a repository, or activate a fresh clone.

    It is safe to run again. It stages nothing, and leaves core.hooksPath alone.
    In a package of a monorepo, or with --root FOLDER, it gives that folder a memory of its own.
    """
    options = Options(harness, forge, source, force, importer.importable, cloud=cloud)
    _say_setup(init_here(root, options, agent, dry_run), as_json)


@click.command("uninstall", epilog=example("memtend uninstall --dry-run"))
@dry_run_option
@json_option
@root_option
def uninstall_command(dry_run: bool, as_json: bool, root: str | None) -> None:
    """Remove the hooks, pointers, adapters and CI job, and keep the memory."""
    _say_setup(uninstall(find_project(root), dry_run), as_json)


@click.command(epilog=example("memtend doctor"))
@json_option
@root_option
def doctor(as_json: bool, root: str | None) -> int:
    """Prove that the wiring works, and exit 1 if some of it does not.

    Git runs the real pre-commit hook on a fake secret. Your index and history are left alone.
    """
    checks = examine(find_for_change(root))
    failed = sum(not check.ok for check in checks)
    if as_json:
        say_json({"ok": not failed, "checks": [check._asdict() for check in checks]})
        return int(bool(failed))
    width = max(len(check.name) for check in checks)
    for check in checks:
        mark = paint("ok  ", "good") if check.ok else paint("FAIL", "error")
        click.echo(f"{mark}  {printable(f'{check.name:{width}}  {check.detail}')}")
    say(f"\n{failed} of {count(len(checks), 'check')} failed." if failed else "\nEverything is active.")
    return int(bool(failed))


def _say_setup(setup: Setup, as_json: bool) -> None:
    if as_json:
        say_json(setup.as_json())
        return
    files = setup.files
    dry = ["Dry run: nothing was written. Without --dry-run it would report:"] if files.dry_run else []
    edits = []
    for path, diff in setup.edited.items():
        edits += _kept_edit(path, diff)
    steps = [*files.todo, *_top_steps(setup.top), *_last_steps(setup)]
    is_stuck = files.skipped and setup.outcome == "unchanged"
    headline = "Nothing was changed." if is_stuck else _HEADLINES[setup.outcome]
    parts = [
        [files.diff],
        [*dry, headline, *(f"  {label:8} {text}" for label, text in _rows(setup))],
        files.notes,
        edits,
        _top_lines(setup.top),
        ["Next:", *(f"  - {step}".replace("\n", "\n    ") for step in steps)] if steps else [],
    ]
    paragraphs = ["\n".join(lines) for lines in parts]
    say("\n\n".join(paragraph for paragraph in paragraphs if paragraph))


def _top_lines(top: Setup | None) -> list[str]:
    if not top:
        return []
    lines = [f"  {label:8} {text}" for label, text in _rows(top)] + top.files.notes
    for path, diff in top.edited.items():
        lines += _kept_edit(path, diff)
    return list(filter(None, ["At the top of the repository:", top.files.diff, *lines])) if lines else []


def _top_steps(top: Setup | None) -> list[str]:
    return [f"at the top: {step}" for step in top.files.todo] if top else []


def _rows(setup: Setup) -> Iterator[tuple[str, str]]:
    """What changed, by action. Files that only this clone has come last."""
    tracked = {path: action for path, action in setup.files.actions.items() if not is_adapter_path(path)}
    for action in ("created", "updated", "removed"):
        for text in _folded([path for path in tracked if tracked[path] == action]):
            yield action, text
    has_adapters = len(tracked) < len(setup.files.actions)
    if local := _local_changes(setup, has_adapters):
        yield "local", ", ".join(local)


def _local_changes(setup: Setup, has_adapters: bool) -> list[str]:
    local = [each for each in setup.clone if "/" not in each]
    if len(local) < len(setup.clone):
        local.insert(0, "git hooks")
    if has_adapters:
        local.append("skill adapters")
    return local


def _folded(paths: list[str]) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        name = path[: path.index("/") + 1] if path.startswith(_FOLDED) else path
        groups.setdefault(name, []).append(path)
    for name, group in groups.items():
        yield ", ".join(group) if len(group) <= 2 else f"{name} ({len(group)} files)"


def _kept_edit(path: str, diff: str) -> list[str]:
    lines = diff.split("\n")[2:]
    more = [f"... and {count(len(lines) - _DIFF_LINES, 'more line')}"] if len(lines) > _DIFF_LINES else []
    heading = f"Kept {path}, which was edited. To take memtend's: memtend init --force. It differs like this:"
    return [heading, *(f"  {line}" for line in (*lines[:_DIFF_LINES], *more))]


def _last_steps(setup: Setup) -> list[str]:
    steps = []
    if setup.outcome in ("enabled", "adopted", "updated", "removed"):
        steps.append("look over the changes with git status, and commit them")
    if setup.outcome not in ("removed", "unchanged"):
        steps.append("check that it all works: memtend doctor")
    if setup.outcome == "enabled":
        steps.append("ask your agent to run the harvest-knowledge skill, which records what your documents know")
    return steps
