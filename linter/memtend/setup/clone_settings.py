"""The settings in one clone's git configuration: the merge driver, and where memtend is installed."""

from collections.abc import Callable

from memtend.core.errors import Refusal
from memtend.core.text import first_few as first_few
from memtend.setup import (
    merge_driver,
    shipped,
)
from memtend.setup.changes import Changes
from memtend.store import git
from memtend.store.local_state import TOOL_SETTING


def activate(changes: Changes, dry_run: bool) -> list[str]:
    """Set what this clone's git configuration lacks, and return the names of those settings."""
    missing: dict[str, Callable[[str], None]] = {}
    if not merge_driver.is_active(changes.root):
        missing["merge driver"] = merge_driver.activate
    if git.line(changes.root, "config", "--local", "--get", TOOL_SETTING) != shipped.location():
        missing["tool location"] = _record_tool_location
    done = []
    for name, change in missing.items():
        if dry_run or _configure(changes, change):
            done.append(name)
    return done


def deactivate(changes: Changes) -> bool:
    """Whether the settings could be removed."""
    return _configure(changes, _unset)


def _record_tool_location(root: str) -> None:
    git.run(root, "config", "--local", "--replace-all", TOOL_SETTING, shipped.location())


def _unset(root: str) -> None:
    merge_driver.deactivate(root)
    git.attempt(root, "config", "--local", "--unset-all", TOOL_SETTING)
    if git.line(root, "config", "--local", "--get-regexp", rf"^(merge\.{merge_driver.NAME}\.|{TOOL_SETTING}$)"):
        raise Refusal("memtend's settings are still there")


def _configure(changes: Changes, change: Callable[[str], None]) -> bool:
    """Whether git's settings could be changed. Agents' sandboxes often protect them."""
    try:
        change(changes.root)
    except Refusal:
        changes.skipped[git.line(changes.root, "rev-parse", "--git-path", "config")] = "git could not change it"
        return False
    return True
