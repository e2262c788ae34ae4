"""The commands that make skills visible to each agent: skills sync and skills adopt."""

import os
from collections import Counter

import click

from memtend.cli.common import (
    dry_run_option,
    example,
    json_option,
    root_option,
    say,
    say_json,
    warn,
)
from memtend.core import layout
from memtend.core.errors import UsageError
from memtend.core.text import count
from memtend.setup import skills
from memtend.setup.skills import Report
from memtend.store import files
from memtend.store.root import find_project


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
