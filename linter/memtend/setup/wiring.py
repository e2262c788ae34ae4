"""Planning and writing all that connects a repository to memtend, the memory itself aside."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memtend.core.text import first_few as first_few
from memtend.setup import (
    adapters,
    ci_jobs,
    cloud,
    git_files,
    git_hooks,
    harness_wiring,
    hook_managers,
    pointers,
)
from memtend.setup.changes import Changes
from memtend.setup.git_hooks import CloneHooks
from memtend.setup.managed import RECORD, Managed, install_protocol, install_skills
from memtend.store import git, nesting, transaction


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


def plan_removal(changes: Changes) -> Wiring:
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


def recover(root: str, dry_run: bool) -> list[str]:
    """Finish an interrupted write, and return any note on it. That changes files, so it comes before any plan."""
    if dry_run or not transaction.is_pending(root):
        return []
    with transaction.locked(root) as note:
        return [note] if note else []


def commit(wiring: Wiring) -> Wiring:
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


def teaches_agents(managed: Managed) -> bool:
    """Whether the protocol, the pointers and the built-in skills belong here. A memory above has them already."""
    return pointers.HUB in managed.recorded or not nesting.memories_above(managed.changes.root)


def is_top(root: str) -> bool:
    return not git.line(root, "rev-parse", "--show-prefix")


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
