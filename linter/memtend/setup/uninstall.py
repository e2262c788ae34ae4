"""`uninstall`: removing the wiring, and keeping the memory."""

import os
import shutil

from memtend.core.text import first_few as first_few
from memtend.setup import (
    clone_settings,
    merge_driver,
)
from memtend.setup.changes import BACKUPS, Changes
from memtend.setup.init import Setup
from memtend.setup.managed import RECORD
from memtend.setup.preconditions import require_checked_out, require_work_tree
from memtend.setup.skills import report
from memtend.setup.wiring import commit, plan_removal, recover
from memtend.store import local_state, transaction


def uninstall(root: str, dry_run: bool = False) -> Setup:
    require_work_tree(root)
    require_checked_out(root, [RECORD])
    changes = Changes(root)
    changes.notes += recover(root, dry_run)
    wiring = plan_removal(changes)
    settings = ["merge driver"] if wiring.clone and merge_driver.is_active(root) else []
    if not wiring.clone:
        changes.notes.append("The hooks and the CI job serve the whole repository; remove them at its top.")
    if not dry_run:
        is_shared = not wiring.clone
        wiring = commit(wiring)
        if is_shared or not clone_settings.deactivate(changes):
            settings = []
        changes.say_skipped("memtend uninstall")
        _remove_local_state(changes)
    clone = [*wiring.hook_paths, *settings]
    return Setup("removed" if clone or changes.paths else "unchanged", report(changes, dry_run), clone, {})


def _remove_local_state(changes: Changes) -> None:
    """The folder stays if it holds the only copy of anything, or git tracks it."""
    if not (changes.names(BACKUPS) or changes.names(transaction.UNFINISHED) or local_state.is_tracked(changes.root)):
        shutil.rmtree(os.path.join(changes.root, local_state.FOLDER), ignore_errors=True)
