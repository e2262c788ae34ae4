"""`init` and `uninstall`. Everything is planned before anything is written, so a refusal leaves no trace."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal, UsageError
from memtend.setup import (
    adapters,
    ci_jobs,
    documents,
    harness_wiring,
    hook_files,
    hook_managers,
    markers,
    merge_driver,
    pointers,
    shipped,
    stack,
    tool,
    unignore,
)
from memtend.setup import seed as seeding
from memtend.setup.changes import BACKUPS, Changes
from memtend.setup.clone_hooks import CloneHooks
from memtend.setup.managed import RECORD, Managed
from memtend.setup.skills import Report, report
from memtend.store import git, journal, local_state, transaction
from memtend.store.local_trust import TOOL_SETTING
from memtend.write.writer import Receipt, Writer, diff

# What each clone's git configuration needs: a name, whether it is set, and how to set it.
_SETTINGS = (
    ("merge driver", merge_driver.is_active, merge_driver.activate),
    ("tool location", tool.is_recorded, tool.record),
)
# check-ignore refuses literal pathspecs, and takes its input as plain paths anyway.
_CHECK_IGNORE = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")


class Options(NamedTuple):
    harnesses: Sequence[str] = ()
    forges: Sequence[str] = ()
    source: str | None = None
    force: bool = False
    importable: Callable[[str], Sequence[str]] = lambda root: ()  # lists other tools' files, for a hint


class Wiring(NamedTuple):
    """A planned change to the work tree, and to the clone's hooks unless the root is not the repository's top."""

    managed: Managed
    clone: CloneHooks | None

    @property
    def hook_paths(self) -> list[str]:
        return [self.clone.shown(path) for path in self.clone.paths] if self.clone else []


class Setup(NamedTuple):
    """`clone` names what changed in this clone alone. `edited` holds, for each file kept, its diff from ours."""

    outcome: str
    files: Report
    clone: list[str]
    edited: dict[str, str]

    def as_json(self) -> dict[str, Any]:
        return {"outcome": self.outcome, **self.files.as_json(), "clone": self.clone, "edited": self.edited}


def init(root: str, options: Options, agent: str | None = None, dry_run: bool = False) -> Setup:
    _require_work_tree(root)
    recovery = "" if dry_run else _settle(root)
    is_new = not Changes(root).exists(layout.CONTINUITY)
    if is_new:
        _require_room(root)
    wiring = plan(root, options)
    _require_checked_out(root, [layout.CONTINUITY, RECORD, *wiring.managed.changes.paths])
    managed, changes = wiring.managed, wiring.managed.changes
    settings = {name: activate for name, is_set, activate in _SETTINGS if not is_set(root)}
    changes.notes += filter(None, [recovery])
    _advise(wiring, options.importable(root))
    seeded = _seed(changes, agent, dry_run) if is_new else None
    if not dry_run:
        wiring = _commit(wiring)
        settings = {name: activate for name, activate in settings.items() if _configure(changes, activate)}
        changes.say_skipped("memtend init")
    files = _with_memory(report(changes, dry_run), seeded)
    if not (dry_run and ".gitignore" in files.actions):  # git cannot see rules that are only planned
        _warn_ignored(root, files)
    clone = [*wiring.hook_paths, *settings]
    shared = any(not adapters.is_adapter_path(path) for path in files.changed)
    outcomes = {"enabled": is_new, "adopted": managed.is_first, "updated": shared, "activated": clone or files.changed}
    outcome = next((name for name, applies in outcomes.items() if applies), "unchanged")
    return Setup(outcome, files, clone, {path: _edit(changes, path, ours) for path, ours in managed.edited.items()})


def plan(root: str, options: Options) -> Wiring:
    """What `init` would change, the memory itself aside."""
    changes = Changes(root)
    managed = Managed(changes, options.force)
    wired = _wire_harnesses(changes, options.harnesses)
    pointers.add(managed, documents.install_protocol(managed), wired)
    documents.install_skills(managed)
    documents.add_git_lines(changes)
    clone = None
    if is_top(root):
        clone = hook_managers.wire(changes, hook_files.install(managed))
        ci_jobs.install(managed, options.forges, options.source, ci_jobs.remote_address(root))
    else:
        changes.todo.append(
            "this folder is not the top of its repository, so it got no git hooks and no CI job;"
            " have your own run: memtend lint --staged --strict --root FOLDER"
        )
    adapters.sync(changes)
    managed.save()
    return Wiring(managed, clone)


def uninstall(root: str, dry_run: bool = False) -> Setup:
    _require_work_tree(root)
    _require_checked_out(root, [RECORD])
    changes = Changes(root)
    changes.notes += filter(None, ["" if dry_run else _settle(root)])
    managed = Managed(changes)
    contents, notices = harness_wiring.unwire(root)
    _put_each(changes, contents)
    changes.notes += notices
    pointers.remove(managed)
    documents.remove_git_lines(changes)
    adapters.remove(changes)
    wiring = Wiring(managed, hook_managers.unwire(changes, hook_files.uninstall(managed)) if is_top(root) else None)
    managed.remove_rest()
    ci_jobs.uninstall(changes)
    changes.put(RECORD, None)
    settings = ["merge driver"] if merge_driver.is_active(root) else []
    if not dry_run:
        wiring = _commit(wiring)
        settings = settings if _configure(changes, _deactivate) else []
        changes.say_skipped("memtend uninstall")
        if not (changes.names(BACKUPS) or changes.names(journal.UNFINISHED) or local_state.is_tracked(root)):
            shutil.rmtree(os.path.join(root, local_state.FOLDER), ignore_errors=True)
    clone = [*wiring.hook_paths, *settings]
    return Setup("removed" if clone or changes.paths else "unchanged", report(changes, dry_run), clone, {})


def is_top(root: str) -> bool:
    return not git.line(root, "rev-parse", "--show-prefix")


def _require_work_tree(root: str) -> None:
    git.require_repository(root)
    if git.line(root, "rev-parse", "--is-inside-work-tree") != "true":
        raise UsageError("this is not a work tree", "run it in a clone that has the project's files")


def _require_checked_out(root: str, paths: Sequence[str]) -> None:
    """A file that a sparse checkout leaves out looks new, and writing it would replace the team's."""
    rows = git.split(git.attempt(root, "ls-files", "-z", "-t", "--", *paths))
    hidden = [row[2:] for row in rows if row[0] == "S" and not os.path.lexists(os.path.join(root, row[2:]))]
    if hidden:
        folders = " ".join(dict.fromkeys(path.partition("/")[0] for path in hidden))
        raise Refusal(f"this sparse checkout leaves out {hidden[0]}", f"run: git sparse-checkout add {folders}")


def _require_room(root: str) -> None:
    """All of memory/ is read as memory, so a folder that is something else cannot be shared with it."""
    logs = (layout.SESSIONS + name for name in Changes(root).names(layout.SESSIONS.rstrip("/")))
    if any(map(layout.is_log, logs)):
        raise Refusal(f"{layout.CONTINUITY} is missing", f"restore it with: git checkout HEAD -- {layout.CONTINUITY}")
    if git.attempt(root, "ls-files", "--deleted", "--", layout.CONTINUITY):
        cure = "restore it with: git checkout -- memory; or, to start afresh, first run: git rm -r memory"
        raise Refusal("git tracks a memory that is missing from the work tree", cure)
    for _, _, found in os.walk(os.path.join(root, layout.MEMORY)):
        for name in found:
            if not (name.endswith((".md", ".txt")) or name.startswith(".")):
                message = f"memory/ already holds something else ({name}), and the protocol needs that folder"
                raise Refusal(message, "rename it, or enable a sub-folder with: memtend init --root FOLDER")


def _wire_harnesses(changes: Changes, named: Sequence[str]) -> list[str]:
    """Only a harness that was asked for gets the MCP server."""
    detected = [name for name in harness_wiring.detect(changes.root) if name not in named]
    for names, mcp in ((detected, False), (list(dict.fromkeys(named)), True)):
        contents, notices = harness_wiring.wire(changes.root, names, mcp) if names else ({}, [])
        _put_each(changes, contents)
        changes.notes += [notice for notice in notices if notice not in changes.notes]
    return [*detected, *named]


def _put_each(changes: Changes, contents: Mapping[str, bytes | None]) -> None:
    for path, data in contents.items():
        with changes.optional():
            changes.put(path, data)


def _seed(changes: Changes, agent: str | None, dry_run: bool) -> Receipt:
    manifests = stack.read(changes)
    address = ci_jobs.remote_address(changes.root)
    named = (each.project for each in manifests if "/" not in each.path)
    project = next(filter(None, [*named, address, os.path.basename(changes.root)]), "project").rpartition("/")[2]
    sentences = [(each.language, each.sentence) for each in manifests]
    seed = partial(seeding.seed, render=shipped.render, project=project, address=address, stack=sentences)
    receipt = Writer(changes.root, agent, dry_run).write(seed)
    if layout.VISION in receipt.changed:
        changes.todo.insert(0, f"write the vision in {layout.VISION}; it is a draft until a person does")
    return receipt


def _with_memory(files: Report, seeded: Receipt | None) -> Report:
    if seeded is None:
        return files
    actions = dict(sorted((dict.fromkeys(seeded.changed, "created") | files.actions).items()))
    return files._replace(actions=actions, diff="\n".join(filter(None, [seeded.diff, files.diff])))


def _settle(root: str) -> str:
    """Finishing an interrupted write changes files, so it comes before any plan."""
    if not journal.is_pending(root):
        return ""
    with transaction.locked(root) as recovery:
        return recovery


def _commit(wiring: Wiring) -> Wiring:
    """Returns what was written."""
    changes = wiring.managed.changes
    with transaction.locked(changes.root):
        wiring.managed.commit()
        if wiring.clone:
            try:
                wiring.clone.commit()
            except OSError as error:
                changes.skipped[wiring.clone.shown("").rstrip("/")] = error.strerror or str(error)
                return wiring._replace(clone=None)
    return wiring


def _configure(changes: Changes, change: Callable[[str], None]) -> bool:
    """Whether git's settings could be changed. Agents' sandboxes often protect them."""
    try:
        change(changes.root)
    except Refusal:
        changes.skipped[git.line(changes.root, "rev-parse", "--git-path", "config")] = "git could not change it"
        return False
    return True


def _deactivate(root: str) -> None:
    merge_driver.deactivate(root)
    tool.forget(root)
    if git.line(root, "config", "--local", "--get-regexp", rf"^(merge\.{merge_driver.NAME}\.|{TOOL_SETTING}$)"):
        raise Refusal("memtend's settings are still there")


def _advise(wiring: Wiring, importable: Sequence[str]) -> None:
    managed, changes = wiring.managed, wiring.managed.changes
    if managed.foreign:
        kept = ", ".join(managed.foreign)
        changes.notes.append(f"Kept {kept}, which memtend did not write. To take memtend's: memtend init --force")
    if managed.force and any(path.startswith(BACKUPS) for path in changes.after):
        changes.notes.append(f"Copies of the files that were replaced are in {BACKUPS}/.")
    if wiring.hook_paths and (scripts := hook_files.team_scripts(changes)):
        changes.notes.append(f"The hooks also run this repository's own {', '.join(scripts)}.")
    if importable:
        more = f" and {len(importable) - 3} more" if len(importable) > 3 else ""
        changes.notes.append(f"To bring {', '.join(importable[:3])}{more} into memory: memtend import --dry-run")


def _warn_ignored(root: str, files: Report) -> None:
    """A file that git ignores works here and is missing in every other clone."""
    files.todo.extend(unignore.tasks(root))
    shared = [path for path, action in files.actions.items() if action == "created" and not layout.holds_memory(path)]
    request = b"".join(os.fsencode(path) + b"\0" for path in shared if not adapters.is_adapter_path(path))
    if request and (ignored := git.split(git.attempt(root, *_CHECK_IGNORE, stdin=request))):
        # Forcing a whole folder of memory in would also add what is ignored there on purpose.
        tops = dict.fromkeys(
            path if len(ignored) <= 4 or layout.in_memory(path) else path.partition("/")[0] for path in ignored
        )
        files.todo.append(f"git ignores files that the team needs; share them with: git add -f {' '.join(tops)}")


def _edit(changes: Changes, path: str, ours: str) -> str:
    theirs = changes.peek(path)
    if ours.startswith(markers.MARKDOWN.begin) and (span := markers.find(theirs, markers.MARKDOWN)):
        theirs = theirs[slice(*span)]
    return diff({path: ours.encode()}, {path: theirs.encode(errors="replace")})
