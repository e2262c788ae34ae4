"""`memtend init`, `doctor`, `uninstall` and `ci`."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from memtend.cli.common import example, json_option, paint, root_option
from memtend.cli.output import say, say_json
from memtend.cli.writing import agent_option, dry_run_option
from memtend.core.errors import UsageError
from memtend.core.text import count, printable
from memtend.importer.run import importable
from memtend.setup.harness_wiring import NAMES
from memtend.store.root import find_project, find_root

if TYPE_CHECKING:
    from memtend.setup.init import Setup

_FORGES = ("github", "gitlab", "azure")
_HEADLINES = {
    "enabled": "Enabled shared memory.",
    "adopted": "Adopted the memory that was here; no fact was changed.",
    "updated": "Brought the wiring up to date.",
    "activated": "Activated this clone.",
    "removed": "Removed memtend's wiring. memory/ is untouched.",
    "unchanged": "Nothing to change.",
}
# Folders whose files are counted rather than listed.
_FOLDED = ("memory/", ".githooks/", "agent-skills/", ".husky/")
_DIFF_LINES = 30


@click.command(epilog=example("memtend init", "memtend init --harness claude --forge github --from git+URL"))
@click.option(
    "--harness", multiple=True, type=click.Choice(NAMES), help="Wire this agent's hooks and MCP server. Repeatable."
)
@click.option(
    "--forge", multiple=True, type=click.Choice([*_FORGES, "none"]), help="Whose CI job. By default, the remote's."
)
@click.option("--from", "source", metavar="SOURCE", help="The git URL or path that CI installs memtend from.")
@click.option("--force", is_flag=True, help="Replace managed files that were edited, keeping a local copy.")
@agent_option
@dry_run_option
@json_option
@root_option
def init(
    harness: tuple[str, ...],
    forge: tuple[str, ...],
    source: str | None,
    force: bool,
    agent: str | None,
    dry_run: bool,
    as_json: bool,
    root: str | None,
) -> None:
    """Enable, adopt or upgrade a repository, or activate a fresh clone.

    It is safe to run again. It stages nothing, and leaves core.hooksPath alone.
    """
    from memtend.setup import init as enabling

    options = enabling.Options(harness, forge, source, force, importable)
    _print(enabling.init(find_project(root), options, agent, dry_run), as_json)


@click.command(epilog=example("memtend uninstall --dry-run"))
@dry_run_option
@json_option
@root_option
def uninstall(dry_run: bool, as_json: bool, root: str | None) -> None:
    """Remove the hooks, pointers, adapters and CI job, and keep the memory."""
    from memtend.setup import init as enabling

    _print(enabling.uninstall(find_project(root), dry_run), as_json)


@click.command(epilog=example("memtend doctor"))
@json_option
@root_option
def doctor(as_json: bool, root: str | None) -> int:
    """Prove that the wiring works, and exit 1 if some of it does not.

    Git runs the real pre-commit hook on a fake secret. Your index and history are left alone.
    """
    from memtend.setup.doctor import examine

    checks = examine(find_root(root))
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


@click.command(epilog=example("memtend ci --forge github"))
@click.option("--forge", type=click.Choice(_FORGES), help="Whose variables to read. By default, detected.")
@click.option("--strict", is_flag=True, help="Fail on errors and warnings, as AGENT_MEMORY_STRICT=1 does.")
@click.option("--report", type=click.Path(dir_okay=False), help="Also write a GitLab Code Quality report here.")
@json_option
@root_option
def ci(forge: str | None, strict: bool, report: str | None, as_json: bool, root: str | None) -> int:
    """Check the commits of this CI job's push or request.

    It only advises, and exits 0, unless it is strict.
    """
    from memtend.lint.ci import check, detect_forge
    from memtend.lint.forges import FORMATS
    from memtend.lint.outcome import describe, inert
    from memtend.store import files

    forge = forge or detect_forge(os.environ)
    strict = strict or os.environ.get("AGENT_MEMORY_STRICT") == "1"
    if report and not os.path.isdir(os.path.dirname(report) or "."):
        raise UsageError(f"the folder for {report} does not exist", "create it, or name another file")
    span, outcome = check(find_root(root), forge, os.environ)
    if report:
        files.replace(report, FORMATS["gitlab"](outcome.findings).encode())
    if as_json:
        say_json(outcome.as_json() | {"base": span.base or None, "head": span.head})
    else:
        lines = [FORMATS[forge](outcome.findings)] if forge in ("github", "azure") else list(describe(outcome.findings))
        click.echo("\n".join(filter(None, [*lines, *map(inert, [*outcome.all_notices, outcome.summary])])))
        if outcome.fails(strict=True) and not strict:
            say("This job only advises. To make it fail, set the CI variable AGENT_MEMORY_STRICT to 1.")
    return int(strict and outcome.fails(strict=True))


def _print(setup: "Setup", as_json: bool) -> None:
    if as_json:
        say_json(setup.as_json())
        return
    files = setup.files
    dry = ["Dry run: nothing was written. Without --dry-run it would report:"] if files.dry_run else []
    edits = [line for path, diff in setup.edited.items() for line in _edit(path, diff)]
    steps = [*files.todo, *_last_steps(setup)]
    is_stuck = files.skipped and setup.outcome == "unchanged"
    headline = "Nothing was changed." if is_stuck else _HEADLINES[setup.outcome]
    parts = [
        [files.diff],
        [*dry, headline, *(f"  {label:8} {text}" for label, text in _rows(setup))],
        files.notes,
        edits,
        ["Next:", *(f"  - {step}".replace("\n", "\n    ") for step in steps)] if steps else [],
    ]
    say("\n\n".join(filter(None, map("\n".join, parts))))


def _rows(setup: "Setup") -> Iterator[tuple[str, str]]:
    from memtend.setup.adapters import is_adapter_path

    actions = {path: action for path, action in setup.files.actions.items() if not is_adapter_path(path)}
    for action in ("created", "updated", "removed"):
        groups: dict[str, list[str]] = {}
        for path in (path for path in actions if actions[path] == action):
            groups.setdefault(next(filter(path.startswith, _FOLDED), path), []).append(path)
        for name, paths in groups.items():
            yield action, ", ".join(paths) if len(paths) <= 2 else f"{name} ({len(paths)} files)"
    hooks = ["git hooks"] if any("/" in each for each in setup.clone) else []
    local = [*hooks, *(each for each in setup.clone if "/" not in each)]
    if local := local + (["skill adapters"] if len(actions) < len(setup.files.actions) else []):
        yield "local", ", ".join(local)


def _edit(path: str, diff: str) -> list[str]:
    lines = diff.split("\n")[2:]
    more = [f"... and {count(len(lines) - _DIFF_LINES, 'more line')}"] if len(lines) > _DIFF_LINES else []
    heading = f"Kept {path}, which was edited. To take memtend's: memtend init --force. It differs like this:"
    return [heading, *(f"  {line}" for line in (*lines[:_DIFF_LINES], *more))]


def _last_steps(setup: "Setup") -> list[str]:
    steps = []
    if setup.outcome in ("enabled", "adopted", "updated", "removed"):
        steps.append("look over the changes with git status, and commit them")
    if setup.outcome not in ("removed", "unchanged"):
        steps.append("check that it all works: memtend doctor")
    return steps
