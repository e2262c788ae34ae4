"""The commands that set a repository up: init, uninstall, doctor, ci, skills and import."""

import os
from collections import Counter
from collections.abc import Iterator

import click

from memtend.cli.common import (
    agent_option,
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
from memtend.core import layout
from memtend.core.errors import UsageError
from memtend.core.text import count, printable
from memtend.importer import run as importer
from memtend.importer import sources
from memtend.lint.ci import breaks_a_rule, detect_forge
from memtend.lint.ci import check as check_ci
from memtend.lint.forges import FORMATS
from memtend.lint.outcome import Outcome, describe, inert
from memtend.setup import skills
from memtend.setup.adapters import is_adapter_path
from memtend.setup.doctor import examine
from memtend.setup.harness_wiring import NAMES
from memtend.setup.init import Options, Setup, uninstall
from memtend.setup.monorepo import init_here
from memtend.setup.skills import Report
from memtend.store import files
from memtend.store.packages import find_for_change
from memtend.store.root import find_project, find_root
from memtend.write.writer import Writer

_FORGES = ("github", "gitlab", "azure")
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
    "--forge", multiple=True, type=click.Choice([*_FORGES, "none"]), help="Whose CI job. By default, the remote's."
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


@click.command(epilog=example("memtend ci --forge github"))
@click.option("--forge", type=click.Choice(_FORGES), help="Whose variables to read. By default, detected.")
@click.option("--strict", is_flag=True, help="Fail on errors and warnings, as AGENT_MEMORY_STRICT=1 does.")
@click.option("--report", type=click.Path(dir_okay=False), help="Also write a GitLab Code Quality report here.")
@json_option
@root_option
def ci(forge: str | None, strict: bool, report: str | None, as_json: bool, root: str | None) -> int:
    """Check the commits of this CI job's push or request.

    It fails when a rule that binds is broken. On all else it only advises, unless it is strict.
    """
    forge = forge or detect_forge(os.environ)
    strict = strict or os.environ.get("AGENT_MEMORY_STRICT") == "1"
    if report and not os.path.isdir(os.path.dirname(report) or "."):
        raise UsageError(f"the folder for {report} does not exist", "create it, or name another file")
    span, outcome = check_ci(find_for_change(root), forge, os.environ)
    if report:
        files.replace(report, FORMATS["gitlab"](outcome.findings).encode())
    if as_json:
        say_json(outcome.as_json() | {"base": span.base or None, "head": span.head})
    else:
        _say_ci(outcome, forge, strict)
    return int(outcome.fails(strict=True) if strict else breaks_a_rule(outcome))


@click.group("skills", epilog=example("memtend skills sync"))
def skills_group() -> None:
    """Make the skills in agent-skills/ visible to every vendor's agent."""


@skills_group.command(epilog=example("memtend skills sync --check"))
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if an adapter is missing or stale.")
@dry_run_option
@json_option
@root_option
def sync(check: bool, dry_run: bool, as_json: bool, root: str | None) -> int:
    """Write an adapter for each skill and vendor, and prune stale ones.

    Files that memtend did not generate are left alone. Exits 1 if a skill is too broken to get adapters.
    """
    report = skills.sync(find_project(root), dry_run or check)
    report = report if dry_run else report._replace(diff="")
    if check and report.actions and not as_json:
        states = {"created": "missing", "updated": "stale", "removed": "left over"}
        say("\n".join(f"{path}: {states[action]}" for path, action in report.actions.items()))
        say("  help: run: memtend skills sync")
        report = report._replace(actions={})
        _say_adapters(report, as_json)
        return 1
    _say_adapters(report, as_json, "Adapters are up to date.")
    return int(bool(report.todo or (check and report.actions)))


@skills_group.command(epilog=example("memtend skills adopt .claude/skills/deploy"))
@click.argument("path", type=click.Path())
@dry_run_option
@json_option
@root_option
def adopt(path: str, dry_run: bool, as_json: bool, root: str | None) -> None:
    """Move one vendor's skill, command or rule into agent-skills/."""
    project = find_project(root)
    location = path if root is None or os.path.lexists(path) else os.path.join(project, path)
    parent, name = os.path.split(os.path.abspath(location))
    relative = files.relative(os.path.join(os.path.realpath(parent), name), os.path.realpath(project))
    if relative.split("/")[0] in (os.pardir, os.curdir):
        raise UsageError(
            f"{path} is not inside the repository", f"copy it to {layout.SKILLS_FOLDER}, then: memtend skills sync"
        )
    _say_adapters(skills.adopt(project, relative, dry_run), as_json)


@click.command(
    "import",
    epilog=example("memtend import --dry-run", "memtend import ~/.claude/projects/PROJECT/memory docs/notes.md"),
)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--as",
    "form",
    type=click.Choice([sources.RULES, sources.DECISIONS, sources.ARCHIVE]),
    help="Read each PATH as this. By default its name and its headings decide.",
)
@agent_option
@dry_run_option
@json_option
@root_option
def import_command(
    paths: tuple[str, ...], form: str | None, agent: str | None, dry_run: bool, as_json: bool, root: str | None
) -> int:
    """Bring in other tools' rules and memory.

    With no PATH, it searches the repository for instruction files, rule folders, memory banks, Aider's history,
    skills and ADRs. A PATH is any markdown file or folder, such as Claude Code's auto memory, or another project
    with a memtend memory.

    Rules go to memory/instructions.md. Rules with globs and decisions that are marked as made become facts, open
    tasks become threads, and all else goes to memory/imported/ as history. The originals stay as they are, and
    another run adds only what is new. Exits 1 if a file could not be read; the others are still imported.
    """
    if form and not paths:
        raise click.UsageError("--as needs a PATH")
    receipt = importer.run(Writer(find_root(root), agent, dry_run), paths, form)
    say_receipt(receipt, as_json)
    return int(bool(receipt.result["failed"]))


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
    say("\n\n".join(filter(None, map("\n".join, parts))))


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


def _say_ci(outcome: Outcome, forge: str | None, strict: bool) -> None:
    has_annotations = forge in ("github", "azure")
    lines = [FORMATS[str(forge)](outcome.findings)] if has_annotations else list(describe(outcome.findings))
    lines += map(inert, [*outcome.all_notices, outcome.summary])
    click.echo("\n".join(filter(None, lines)))
    if outcome.fails(strict=True) and not (strict or breaks_a_rule(outcome)):
        say("This job only advises. To make it fail, set the CI variable AGENT_MEMORY_STRICT to 1.")


def _say_adapters(report: Report, as_json: bool, if_unchanged: str = "") -> None:
    if as_json:
        say_json(report.as_json())
        return
    lines = [report.diff, *report.notes]
    tallies = [f"{count(number, 'file')} {action}" for action, number in Counter(report.actions.values()).items()]
    if tallies:
        lines.append(f"{', '.join(tallies)}.")
    elif not report.todo:
        lines.append(if_unchanged)
    if report.diff:
        lines.append("Dry run: nothing was written.")
    for line in filter(None, lines):
        say(line)
    warn(report.todo)
