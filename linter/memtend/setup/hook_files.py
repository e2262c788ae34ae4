"""`.githooks/`: our dispatchers and fragments, in place of the reference's and beside the team's own."""

import re

from memtend.core import layout
from memtend.setup import hook_chain, shipped
from memtend.setup.changes import BACKUPS, Changes
from memtend.setup.hook_chain import EVENTS, FOLDER, Entries, Entry
from memtend.setup.hook_managers import Places
from memtend.setup.managed import Managed

_FRAGMENT = "50-memtend"
_REFERENCE = re.compile(r"agent-memory|AGENT_MEMORY_")
# Enough for a 50- fragment in a repository that bears the reference's stamp.
_REFERENCE_WORK = re.compile(r"memory|secret|session", re.IGNORECASE)
_RUNS_FRAGMENTS = re.compile(r"(?:commit|merge|rewrite|\$0|\$\w+|[})])[\"']?\.d\b")


def install(managed: Managed) -> Entries:
    changes = managed.changes
    managed.install(f"{FOLDER}/memtend.sh", shipped.read(f"{FOLDER}/memtend.sh"))
    retired = [path for event in EVENTS for path in _others(changes, event) if _is_reference_fragment(managed, path)]
    for path in retired:
        changes.back_up(path)
        changes.put(path, None)
    run_by_git = Places.of(changes.root).inside == FOLDER
    for path in (f"{FOLDER}/init.sh", *(f"{FOLDER}/{event}" for event in EVENTS)):
        text = changes.peek(path)
        is_reference = managed.is_first and "memtend" not in text and _is_reference_script(text, bool(retired))
        retired += [path] if is_reference else []
        if is_reference or not changes.exists(path) or path in managed.recorded or text == shipped.read(path):
            _install_script(managed, path, run_by_git or is_reference, is_reference)
    if retired:
        changes.notes.append(f"Replaced agent-memory's hooks, so that one guard runs. Copies are in {BACKUPS}/.")
    return {event: _install_fragment(managed, event) for event in EVENTS}


def _install_script(managed: Managed, path: str, needs_bit: bool, replace: bool = False) -> None:
    """A bit that the team's commit lacks and nothing needs is left off, or every clone would show a change."""
    executable = needs_bit or not managed.changes.exists(path)
    managed.install(path, shipped.read(path), executable=executable, replace=replace)


def _install_fragment(managed: Managed, event: str) -> Entry:
    """Returns what a hook should call: the dispatcher, or just our fragment if the team's own hook has that name."""
    changes, dispatcher = managed.changes, f"{FOLDER}/{event}"
    fragment = f"{dispatcher}.d/{_FRAGMENT}"
    text, is_ours = changes.peek(dispatcher), dispatcher in managed.files
    dispatches = is_ours or bool(_RUNS_FRAGMENTS.search(text) and fragment not in text)
    _install_script(managed, fragment, needs_bit=dispatches and text != shipped.read(dispatcher))
    if dispatches:
        return Entry(dispatcher, by_sh=is_ours and text.startswith("#!/bin/sh\n"))
    with changes.optional():
        hook_chain.chain(changes, dispatcher, event, Entry(fragment))
    return Entry(fragment)


def uninstall(managed: Managed) -> list[str]:
    """Keeps the dispatchers that the team's own fragments need, and returns their events."""
    needed = [event for event in EVENTS if _others(managed.changes, event)]
    for event in EVENTS:
        hook_chain.unchain(managed.changes, f"{FOLDER}/{event}", event)
        # Even an edited fragment must go, or it would go on calling the tool.
        if text := managed.changes.peek(fragment := f"{FOLDER}/{event}.d/{_FRAGMENT}"):
            managed.back_up_edit(fragment, text)
            managed.changes.put(fragment, None)
    for event in needed:
        managed.keep(f"{FOLDER}/{event}")
        managed.changes.notes.append(f"Kept {FOLDER}/{event} active, for your own scripts in {FOLDER}/{event}.d/.")
    return needed


def team_scripts(changes: Changes) -> list[str]:
    """What the dispatchers run besides our fragments."""
    return [path for event in EVENTS for path in _others(changes, event) if changes.is_executable(path)]


def _others(changes: Changes, event: str) -> list[str]:
    folder = f"{FOLDER}/{event}.d"
    paths = (f"{folder}/{name}" for name in changes.names(folder) if name != _FRAGMENT)
    return list(filter(changes.exists, paths))


def _is_reference_fragment(managed: Managed, path: str) -> bool:
    name, text = path.rpartition("/")[2], managed.changes.peek(path)
    stamped = managed.is_first and managed.changes.exists(layout.VERSION_STAMP)
    sign = _REFERENCE.search(name + text) or (stamped and _REFERENCE_WORK.search(name + text))
    return name.startswith("50-") and bool(text and sign)


def _is_reference_script(text: str, had_fragments: bool) -> bool:
    does_its_job = _RUNS_FRAGMENTS.search(text) or "core.hooksPath .githooks" in text
    return bool(_REFERENCE.search(text) or (had_fragments and does_its_job))
