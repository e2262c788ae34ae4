"""`init` and `uninstall`. Everything is planned before anything is written, so a refusal leaves no trace."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal, UsageError
from memtend.core.text import count
from memtend.setup import (
    adapters,
    ci_jobs,
    cloud,
    git_files,
    git_hooks,
    harness_wiring,
    hook_managers,
    markers,
    merge_driver,
    pointers,
    seed,
    shipped,
)
from memtend.setup.changes import BACKUPS, Changes
from memtend.setup.git_hooks import CloneHooks
from memtend.setup.managed import RECORD, Managed, install_protocol, install_skills
from memtend.setup.skills import Report, report
from memtend.setup.stack.survey import Survey
from memtend.store import git, local_state, nesting, transaction
from memtend.store.local_state import TOOL_SETTING
from memtend.write.writer import Receipt, Writer, diff

# check-ignore refuses literal pathspecs, and takes its input as plain paths anyway.
_CHECK_IGNORE = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")


class Options(NamedTuple):
    harnesses: Sequence[str] = ()
    forges: Sequence[str] = ()
    source: str | None = None
    force: bool = False
    importable: Callable[[str], Sequence[str]] = lambda root: ()  # lists other tools' files, for a hint
    has_memory: bool = True  # false for the top of a monorepo where only packages have one
    detected: Sequence[str] = ()  # harnesses that a package shows signs of
    cloud: bool = False


class Wiring(NamedTuple):
    """A planned change to the work tree, and to the clone's hooks unless the root is not the repository's top."""

    managed: Managed
    clone: CloneHooks | None

    @property
    def hook_paths(self) -> list[str]:
        return [self.clone.shown(path) for path in self.clone.paths] if self.clone else []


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
    _require_work_tree(root)
    recovered = _recover(root, dry_run)
    is_new = options.has_memory and not Changes(root).exists(layout.CONTINUITY)
    if is_new:
        _require_room(root)
    wiring = plan(root, options)
    managed, changes = wiring.managed, wiring.managed.changes
    _require_checked_out(root, [layout.CONTINUITY, RECORD, *changes.paths])
    changes.notes += recovered
    _advise(wiring, options.importable(root))
    seeded = _seed(changes, agent, dry_run) if is_new else None
    if not dry_run:
        wiring = _commit(wiring)
    clone = [*wiring.hook_paths, *_activate_clone(changes, dry_run)]
    if not dry_run:
        changes.say_skipped("memtend init")
    files = _with_memory(report(changes, dry_run), seeded)
    only_planned = dry_run and ".gitignore" in files.actions  # git cannot see such rules
    if options.has_memory and not only_planned:
        _warn_ignored(root, files)
    edited = {path: _diff_from_ours(changes, path, ours) for path, ours in managed.edited.items()}
    return Setup("enabled" if is_new else _outcome(managed, files, clone), files, clone, edited)


def plan(root: str, options: Options) -> Wiring:
    """What `init` would change, the memory itself aside."""
    changes = Changes(root)
    managed = Managed(changes, options.force)
    at_top = is_top(root)
    address = ci_jobs.remote_address(root) if at_top else ""
    hosted = _choose_hosted(managed, options, address) if at_top and options.cloud else []
    options = options._replace(detected=[*options.detected, *(name for name in hosted if cloud.HOSTED[name].file)])
    wired = _wire_harnesses(changes, options) if at_top else _renew_harnesses(changes, options)
    teaches = options.has_memory and teaches_agents(managed)
    if teaches:
        pointers.add(managed, install_protocol(managed), wired)
        install_skills(managed)
    git_files.add_lines(changes, options.has_memory)
    clone = None
    if at_top:
        cloud.install(managed, hosted)
        clone = hook_managers.wire(changes, git_hooks.install(managed))
        ci_jobs.install(managed, options.forges, options.source, address)
        cloud.renew(managed)
    if options.has_memory:
        adapters.sync(changes)
    managed.save()
    return Wiring(managed, clone)


def uninstall(root: str, dry_run: bool = False) -> Setup:
    _require_work_tree(root)
    _require_checked_out(root, [RECORD])
    changes = Changes(root)
    changes.notes += _recover(root, dry_run)
    wiring = _plan_removal(changes)
    settings = ["merge driver"] if wiring.clone and merge_driver.is_active(root) else []
    if not wiring.clone:
        changes.notes.append("The hooks and the CI job serve the whole repository; remove them at its top.")
    if not dry_run:
        is_shared = not wiring.clone
        wiring = _commit(wiring)
        if is_shared or not _configure(changes, _deactivate_clone):
            settings = []
        changes.say_skipped("memtend uninstall")
        _remove_local_state(changes)
    clone = [*wiring.hook_paths, *settings]
    return Setup("removed" if clone or changes.paths else "unchanged", report(changes, dry_run), clone, {})


def teaches_agents(managed: Managed) -> bool:
    """Whether the protocol, the pointers and the built-in skills belong here. A memory above has them already."""
    return pointers.HUB in managed.recorded or not nesting.memories_above(managed.changes.root)


def is_top(root: str) -> bool:
    return not git.line(root, "rev-parse", "--show-prefix")


def first_few(names: Sequence[str]) -> str:
    """As in "a, b, c and 2 more"."""
    shown = ", ".join(names[:3])
    return f"{shown} and {len(names) - 3} more" if len(names) > 3 else shown


def _plan_removal(changes: Changes) -> Wiring:
    managed = Managed(changes)
    contents, notices = harness_wiring.unwire(changes.root)
    _put_each(changes, contents)
    changes.notes += notices
    cloud.uninstall(changes)
    pointers.remove(managed)
    git_files.remove_lines(changes)
    adapters.remove(changes)
    clone = None
    if is_top(changes.root):
        clone = hook_managers.unwire(changes, git_hooks.uninstall(managed))
    managed.remove_rest()
    ci_jobs.uninstall(changes)
    changes.put(RECORD, None)
    return Wiring(managed, clone)


def _remove_local_state(changes: Changes) -> None:
    """The folder stays if it holds the only copy of anything, or git tracks it."""
    if not (changes.names(BACKUPS) or changes.names(transaction.UNFINISHED) or local_state.is_tracked(changes.root)):
        shutil.rmtree(os.path.join(changes.root, local_state.FOLDER), ignore_errors=True)


def _outcome(managed: Managed, files: Report, clone: Sequence[str]) -> str:
    """One word for what `init` did where there was a memory already."""
    if managed.is_first:
        return "adopted"
    if any(not adapters.is_adapter_path(path) for path in files.changed):
        return "updated"
    return "activated" if clone or files.changed else "unchanged"


def _require_work_tree(root: str) -> None:
    git.require_repository(root)
    if git.line(root, "rev-parse", "--is-inside-work-tree") != "true":
        raise UsageError("this is not a work tree", "run it in a clone that has the project's files")


def _require_checked_out(root: str, paths: Sequence[str]) -> None:
    """A file that a sparse checkout leaves out looks new, and writing it would replace the team's."""
    hidden = []
    for row in git.split(git.attempt(root, "ls-files", "-z", "-t", "--", *paths)):
        tag, _, path = row.partition(" ")
        if tag == "S" and not os.path.lexists(os.path.join(root, path)):
            hidden.append(path)
    if hidden:
        folders = " ".join(dict.fromkeys(path.partition("/")[0] for path in hidden))
        raise Refusal(f"this sparse checkout leaves out {hidden[0]}", f"run: git sparse-checkout add {folders}")


def _require_room(root: str) -> None:
    """Refuse to start a memory where one is missing files, or where its folder is used for something else."""
    logs = (layout.SESSIONS + name for name in Changes(root).names(layout.SESSIONS.rstrip("/")))
    if any(map(layout.is_log, logs)):
        raise Refusal(f"{layout.CONTINUITY} is missing", f"restore it with: git checkout HEAD -- {layout.CONTINUITY}")
    if git.attempt(root, "ls-files", "--deleted", "--", layout.CONTINUITY):
        cure = (
            f"restore it with: git checkout -- {layout.MEMORY};"
            f" or, to start afresh, first run: git rm -r {layout.MEMORY}"
        )
        raise Refusal("git tracks a memory that is missing from the work tree", cure)
    for _, _, found in os.walk(os.path.join(root, layout.MEMORY)):
        for name in found:
            if not (name.endswith((".md", ".txt")) or name.startswith(".")):
                message = f"{layout.MEMORY}/ already holds something else ({name}), and the protocol needs that folder"
                raise Refusal(message, "rename it, or enable a sub-folder with: memtend init --root FOLDER")


def _choose_hosted(managed: Managed, options: Options, address: str) -> list[str]:
    """Hosted agents install memtend from the source that CI does."""
    ci_jobs.choose_source(managed, options.source, has_job=True)
    forges = [forge for forge in options.forges if forge != "none"] or ci_jobs.detect(managed.changes, address)
    return cloud.choose(options.harnesses, forges)


def _wire_harnesses(changes: Changes, options: Options) -> list[str]:
    """Only a harness that was asked for gets the MCP server."""
    named = options.harnesses
    found = dict.fromkeys([*harness_wiring.detect(changes.root), *options.detected])
    detected = [name for name in found if name not in named]
    for names, mcp in ((detected, False), (list(dict.fromkeys(named)), True)):
        if names:
            contents, notices = harness_wiring.wire(changes.root, names, mcp)
            _put_each(changes, contents)
            changes.notes += [notice for notice in notices if notice not in changes.notes]
    return [*detected, *named]


def _renew_harnesses(changes: Changes, options: Options) -> list[str]:
    """0.1.0 wired a subfolder's own settings. An agent that starts there reads those, so they need every hook."""
    contents, notices = harness_wiring.wire(changes.root, harness_wiring.already_wired(changes.root), False)
    _put_each(changes, contents)
    changes.notes += notices
    return [*options.harnesses]


def _put_each(changes: Changes, contents: Mapping[str, bytes | None]) -> None:
    for path, data in contents.items():
        with changes.optional():
            changes.put(path, data)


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


def _recover(root: str, dry_run: bool) -> list[str]:
    """Finish an interrupted write, and return any note on it. That changes files, so it comes before any plan."""
    if dry_run or not transaction.is_pending(root):
        return []
    with transaction.locked(root) as note:
        return [note] if note else []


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


def _activate_clone(changes: Changes, dry_run: bool) -> list[str]:
    """Set what this clone's git configuration lacks, and return the names of those settings."""
    missing: dict[str, Callable[[str], None]] = {}
    if not merge_driver.is_active(changes.root):
        missing["merge driver"] = merge_driver.activate
    if git.line(changes.root, "config", "--local", "--get", TOOL_SETTING) != shipped.location():
        missing["tool location"] = _record_tool_location
    done = []
    for name, activate in missing.items():
        if dry_run or _configure(changes, activate):
            done.append(name)
    return done


def _record_tool_location(root: str) -> None:
    git.run(root, "config", "--local", "--replace-all", TOOL_SETTING, shipped.location())


def _deactivate_clone(root: str) -> None:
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
