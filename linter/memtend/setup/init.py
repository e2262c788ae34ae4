"""`init`. Everything is planned before anything is written, so a refusal leaves no trace."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.core.text import count, first_few
from memtend.setup import (
    adapters,
    ci_jobs,
    clone_settings,
    git_files,
    git_hooks,
    markers,
    seed,
)
from memtend.setup.changes import BACKUPS, Changes
from memtend.setup.managed import RECORD, Managed
from memtend.setup.preconditions import require_checked_out, require_room, require_work_tree
from memtend.setup.skills import Report, report
from memtend.setup.stack.survey import Survey
from memtend.setup.wiring import Options, Wiring, commit, is_top, plan, recover
from memtend.store import git, nesting
from memtend.write.writer import Receipt, Writer, diff

# check-ignore refuses literal pathspecs, and takes its input as plain paths anyway.
_CHECK_IGNORE = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")


class Setup(NamedTuple):
    """`clone` names what changed in this clone alone. `edited` holds, for each file kept, its diff from ours.

    For a package, `top` is what changed at the top of the repository.
    """

    outcome: str
    files: Report
    clone: list[str]
    edited: dict[str, str]
    top: "Setup | None" = None

    def with_top(self, top: "Setup") -> "Setup":
        outcome = self.outcome
        if outcome in ("unchanged", "activated") and top.outcome != "unchanged":
            outcome = "activated" if top.outcome == "activated" else "updated"
        return self._replace(outcome=outcome, top=top)

    def as_json(self) -> dict[str, Any]:
        own = {"outcome": self.outcome, **self.files.as_json(), "clone": self.clone, "edited": self.edited}
        return own | {"top": self.top.as_json()} if self.top else own


def init(root: str, options: Options, agent: str | None = None, dry_run: bool = False) -> Setup:
    require_work_tree(root)
    recovered = recover(root, dry_run)
    is_new = options.has_memory and not Changes(root).exists(layout.CONTINUITY)
    if is_new:
        require_room(root)
    wiring = plan(root, options)
    managed, changes = wiring.managed, wiring.managed.changes
    require_checked_out(root, [layout.CONTINUITY, RECORD, *changes.paths])
    changes.notes += recovered
    _advise(wiring, options.importable(root))
    seeded = _seed(changes, agent, dry_run) if is_new else None
    if not dry_run:
        wiring = commit(wiring)
    clone = [*wiring.hook_paths, *clone_settings.activate(changes, dry_run)]
    if not dry_run:
        changes.say_skipped("memtend init")
    files = _with_memory(report(changes, dry_run), seeded)
    only_planned = dry_run and ".gitignore" in files.actions  # git cannot see such rules
    if options.has_memory and not only_planned:
        _warn_ignored(root, files)
    edited = {path: _diff_from_ours(changes, path, ours) for path, ours in managed.edited.items()}
    return Setup("enabled" if is_new else _outcome(managed, files, clone), files, clone, edited)


def _outcome(managed: Managed, files: Report, clone: Sequence[str]) -> str:
    """One word for what `init` did where there was a memory already."""
    if managed.is_first:
        return "adopted"
    if any(not adapters.is_adapter_path(path) for path in files.changed):
        return "updated"
    return "activated" if clone or files.changed else "unchanged"


def _seed(changes: Changes, agent: str | None, dry_run: bool) -> Receipt:
    survey = Survey(changes.root)
    address = ci_jobs.remote_address(changes.root)
    project = seed.project_name(changes.root, address if is_top(changes.root) else "", survey.name)
    writer = Writer(changes.root, agent, dry_run)
    is_nested = bool(nesting.memories_above(changes.root))
    receipt = writer.write(partial(seed.seed, project=project, address=address, stack=survey.facts, nested=is_nested))
    if survey.facts:
        recorded = count(len(survey.facts), "fact")
        changes.notes.insert(0, f"Recorded {recorded} that the project's files state. To read them: memtend list")
    if survey.unparsed:
        changes.notes.append(f"Took no facts from what could not be parsed: {first_few(survey.unparsed)}")
    if layout.VISION in receipt.changed:
        changes.todo.insert(0, f"write the vision in {layout.VISION}; it is a draft until a person does")
    return receipt


def _with_memory(files: Report, seeded: Receipt | None) -> Report:
    """The report, with the files of a new memory added."""
    if seeded is None:
        return files
    actions = dict.fromkeys(seeded.changed, "created") | files.actions
    diffs = [each for each in (seeded.diff, files.diff) if each]
    return files._replace(actions=dict(sorted(actions.items())), diff="\n".join(diffs))


def _advise(wiring: Wiring, importable: Sequence[str]) -> None:
    managed, changes = wiring.managed, wiring.managed.changes
    if managed.foreign:
        kept = ", ".join(managed.foreign)
        changes.notes.append(f"Kept {kept}, which memtend did not write. To take memtend's: memtend init --force")
    if managed.force and any(path.startswith(BACKUPS) for path in changes.after):
        changes.notes.append(f"Copies of the files that were replaced are in {BACKUPS}/.")
    if wiring.hook_paths and (scripts := git_hooks.team_scripts(changes)):
        changes.notes.append(f"The hooks also run this repository's own {', '.join(scripts)}.")
    if importable:
        changes.notes.append(f"To bring {first_few(importable)} into memory: memtend import --dry-run")


def _warn_ignored(root: str, files: Report) -> None:
    """A file that git ignores works here and is missing in every other clone."""
    files.todo.extend(git_files.ignored_memory_tasks(root))
    ignored = _ignored_new_files(root, files)
    if len(ignored) > 4:
        # Name folders, to keep the command short. Forcing in the memory's would add what is ignored there on purpose.
        ignored = [path if layout.in_memory(path) else path.partition("/")[0] for path in ignored]
    if ignored:
        paths = " ".join(dict.fromkeys(ignored))
        files.todo.append(f"git ignores files that the team needs; share them with: git add -f {paths}")


def _ignored_new_files(root: str, files: Report) -> list[str]:
    """Memory has a check of its own, and adapters are ignored on purpose."""
    request = b""
    for path, action in files.actions.items():
        if action == "created" and not layout.holds_memory(path) and not adapters.is_adapter_path(path):
            request += os.fsencode(path) + b"\0"
    return git.split(git.attempt(root, *_CHECK_IGNORE, stdin=request)) if request else []


def _diff_from_ours(changes: Changes, path: str, ours: str) -> str:
    theirs = changes.peek(path)
    if ours.startswith(markers.MARKDOWN.begin) and (span := markers.find(theirs, markers.MARKDOWN)):
        start, end = span
        theirs = theirs[start:end]
    return diff({path: ours.encode()}, {path: theirs.encode(errors="replace")})
