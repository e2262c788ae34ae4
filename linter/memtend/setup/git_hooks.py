"""Git hook scripts: ours in `.githooks/`, and the call to them that goes into anyone else's.

Each event has a dispatcher, such as `.githooks/pre-commit`, which runs the fragments in `.githooks/pre-commit.d/`.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.text import Source
from memtend.setup import markers, shipped
from memtend.setup.changes import BACKUPS, Changes
from memtend.setup.managed import Managed
from memtend.store import files, git


class CloneHooks(Changes):
    """Changes to this clone's hooks folder. It lies in .git, where no transaction writes.

    Hooks here are the user's own, so one may be a link: it is read through, and moved as a link.
    """

    def __init__(self, folder: str, work_tree: Changes) -> None:
        super().__init__(folder)
        self._top = work_tree.root
        self.notes, self.todo = work_tree.notes, work_tree.todo
        self.moves: list[tuple[str, str]] = []

    def peek(self, path: str) -> str:
        if path in self.before:
            return super().peek(path)
        with suppress(Refusal):
            return Source.decode(files.read_regular(os.path.realpath(os.path.join(self.root, path)))).text
        return ""

    def exists(self, path: str) -> bool:
        return self.read(path) is not None if path in self.before else super().exists(path)

    def move(self, old: str, new: str) -> None:
        self.moves.append((old, new))
        self.before.update({old: None, new: b""})

    def shown(self, path: str) -> str:
        location = os.path.join(self.root, path)
        relative = files.relative(location, os.path.realpath(self._top))
        return (location if relative.startswith("..") else relative).replace(os.sep, "/")

    @property
    def paths(self) -> list[str]:
        return sorted(set(self.after).union(*self.moves))

    def commit(self) -> None:
        for old, new in self.moves:
            files.rename(os.path.join(self.root, old), os.path.join(self.root, new))
        for path, data in self.after.items():
            location = os.path.join(self.root, path)
            if data is None:
                files.remove(location)
                continue
            os.makedirs(self.root, exist_ok=True)
            mode = os.stat(location).st_mode if os.path.exists(location) else 0o644
            files.replace(location, data)
            files.set_mode(location, mode | 0o111 if path in self.executable else mode)


# The events that can stop a commit. Git runs the second in place of the first for a merge with no conflict.
GUARDS = ("pre-commit", "pre-merge-commit")
EVENTS = (*GUARDS, "post-commit", "post-merge", "post-rewrite")
FOLDER = ".githooks"
FRAGMENT = "50-memtend"

_SHEBANG = "#!/bin/sh\n"
_MOVED_SUFFIX = ".before-memtend"
# "#!/bin/sh", "#!/usr/bin/env bash"
_SHELL = re.compile(r"#![ \t]*\S*/(?:env[ \t]+(?:-S[ \t]+)?)?(?:ba|da|k|z|a)?sh\b.*\n")
# Older husky hooks start by sourcing a script that runs the whole hook again.
_PREAMBLE = re.compile(r"(?:#!.*\n)?(?:(?:.*\n){0,3}\. .*husky\.sh.*\n)?")
# A script that looks at its own file name, as in `basename "$0"`.
_OWN_NAME = re.compile(r"basename|\$\{0##|argv\[0\]\)\.(?:name|stem)|__file__\)\.(?:name|stem)")
_REFERENCE = re.compile(r"agent-memory|AGENT_MEMORY_")
# Enough for a 50- fragment in a repository that bears the reference's stamp.
_REFERENCE_WORK = re.compile(r"memory|secret|session", re.IGNORECASE)
# A script that names a folder of fragments, as in "$0.d" or "pre-commit.d".
_RUNS_FRAGMENTS = re.compile(r"(?:commit|merge|rewrite|\$0|\$\w+|[})])[\"']?\.d\b")


class Entry(NamedTuple):
    """The script to call for an event, from the top of the work tree, which is where git runs hooks.

    Ours are handed to sh, since a commit made with core.fileMode=false has no executable bit.
    """

    path: str
    by_sh: bool = True

    @property
    def command(self) -> str:
        return f"sh {self.path}" if self.by_sh else self.path

    @property
    def can_run(self) -> str:
        """An expression for sh's `test`."""
        return f"{'-f' if self.by_sh else '-x'} {self.path}"


Entries = dict[str, Entry]


class HookFolders(NamedTuple):
    """`own` is the clone's hooks folder. `live` is where git looks, and `inside` its path in the work tree, or ""."""

    own: str
    live: str
    inside: str

    @classmethod
    def of(cls, root: str) -> "HookFolders":
        common = os.path.realpath(os.path.join(root, git.line(root, "rev-parse", "--git-common-dir")))
        live = os.path.realpath(os.path.join(root, git.line(root, "rev-parse", "--git-path", "hooks")))
        if _below(live, common):
            return cls(live, live, "")
        return cls(os.path.join(common, "hooks"), live, _below(live, os.path.realpath(root)))

    @property
    def is_outside(self) -> bool:
        """Whether core.hooksPath leads out of the repository."""
        return self.live != self.own and not self.inside

    @property
    def is_husky(self) -> bool:
        """Husky points git at a generated folder named `_`, inside the folder of the team's scripts."""
        return self.inside.endswith("/_")

    @property
    def husky(self) -> str:
        """The folder of the team's husky scripts."""
        return self.inside.removesuffix("/_") if self.is_husky else ".husky"


def install(managed: Managed) -> Entries:
    """Put our scripts in place of the reference's, and beside the team's own."""
    managed.install(f"{FOLDER}/memtend.sh", shipped.read(f"{FOLDER}/memtend.sh"))
    had_fragments = _remove_reference_fragments(managed)
    had_scripts = _install_dispatchers(managed, had_fragments)
    if had_fragments or had_scripts:
        note = f"Replaced agent-memory's hooks, so that one guard runs. Copies are in {BACKUPS}/."
        managed.changes.notes.append(note)
    return {event: _install_fragment(managed, event) for event in EVENTS}


def uninstall(managed: Managed) -> list[str]:
    """Keeps the dispatchers that the team's own fragments need, and returns their events."""
    needed = [event for event in EVENTS if _other_fragments(managed.changes, event)]
    for event in EVENTS:
        unchain(managed.changes, f"{FOLDER}/{event}", event)
        # Even an edited fragment must go, or it would go on calling the tool.
        fragment = f"{FOLDER}/{event}.d/{FRAGMENT}"
        if text := managed.changes.peek(fragment):
            managed.back_up_edit(fragment, text)
            managed.changes.put(fragment, None)
    for event in needed:
        managed.keep(f"{FOLDER}/{event}")
        managed.changes.notes.append(f"Kept {FOLDER}/{event} active, for your own scripts in {FOLDER}/{event}.d/.")
    return needed


def team_scripts(changes: Changes) -> list[str]:
    """What the dispatchers run besides our fragments."""
    scripts: list[str] = []
    for event in EVENTS:
        scripts += [path for path in _other_fragments(changes, event) if changes.is_executable(path)]
    return scripts


def chain(changes: Changes, path: str, event: str, entry: Entry, sourced: bool = False) -> None:
    """Make a hook call ours first. A shell script gains a marked block; any other hook is wrapped.

    `sourced` says that a manager hands the file to sh, so that it needs no first line and no mode.
    """
    text = changes.peek(path)
    if markers.find(text, markers.HASH, path):
        if not changes.is_linked(path):
            body = _wrapper(event, entry) if f"{event}{_MOVED_SUFFIX}" in text else _body(event, entry)
            changes.put(path, markers.placed(changes.source(path), body, markers.HASH, path), executable=not sourced)
    elif calls(text, entry.path):
        return
    elif not changes.exists(path):
        _put_script(changes, path, _body(event, entry))
    elif sourced or _is_shell_script(changes, path):
        source = changes.source(path)
        preamble = _PREAMBLE.match(source.text)
        at = preamble.end() if preamble else 0
        changes.put(path, markers.placed(source, _body(event, entry), markers.HASH, path, at))
    else:
        _wrap(changes, path, event, entry)


def unchain(changes: Changes, path: str, event: str) -> None:
    if changes.is_linked(path) or not markers.find(changes.peek(path), markers.HASH, path):
        return
    rest = markers.removed(changes.source(path), markers.HASH, path)
    if rest.strip() != _SHEBANG.strip().encode():
        changes.put(path, rest)
    elif changes.exists(moved := _moved_path(path, event)):
        changes.move(moved, path)
    else:
        changes.put(path, None)


def call_line(event: str, entry: Entry, condition: str = "") -> str:
    """One line of sh. Standard input is left for the hook that follows."""
    ending = "exit" if event in GUARDS else "true"
    return f'if {condition}[ {entry.can_run} ]; then {entry.command} "$@" </dev/null || {ending}; fi'


def calls(text: str, command: str) -> bool:
    """Whether a person has already added the call, outside a comment."""
    return re.search(rf"(?m)^[^#\n]*{re.escape(command)}(?![\w.-])", text) is not None


def _remove_reference_fragments(managed: Managed) -> bool:
    """Returns whether there were any."""
    changes = managed.changes
    found: list[str] = []
    for event in EVENTS:
        found += [path for path in _other_fragments(changes, event) if _is_reference_fragment(managed, path)]
    for path in found:
        changes.back_up(path)
        changes.put(path, None)
    return bool(found)


def _install_dispatchers(managed: Managed, had_fragments: bool) -> bool:
    """A script of the team's own stays. Returns whether any of the reference's was replaced."""
    changes = managed.changes
    run_by_git = HookFolders.of(changes.root).inside == FOLDER
    replaced = False
    for name in ("init.sh", *EVENTS):
        path = f"{FOLDER}/{name}"
        text = changes.peek(path)
        if managed.is_first and _is_reference_script(text, had_fragments or replaced):
            _install_script(managed, path, needs_bit=True, replace=True)
            replaced = True
        elif not changes.exists(path) or path in managed.recorded or text == shipped.read(path):
            _install_script(managed, path, needs_bit=run_by_git)
    return replaced


def _install_script(managed: Managed, path: str, needs_bit: bool, replace: bool = False) -> None:
    """An existing file is made executable only if it needs to be, or every clone would show a change of mode."""
    executable = needs_bit or not managed.changes.exists(path)
    managed.install(path, shipped.read(path), executable=executable, replace=replace)


def _install_fragment(managed: Managed, event: str) -> Entry:
    """Returns what a hook should call: the dispatcher, or just our fragment if the team's own hook has that name."""
    changes, dispatcher = managed.changes, f"{FOLDER}/{event}"
    fragment = f"{dispatcher}.d/{FRAGMENT}"
    text, is_ours = changes.peek(dispatcher), dispatcher in managed.files
    dispatches = is_ours or bool(_RUNS_FRAGMENTS.search(text) and fragment not in text)
    _install_script(managed, fragment, needs_bit=dispatches and text != shipped.read(dispatcher))
    if dispatches:
        return Entry(dispatcher, by_sh=is_ours and text.startswith("#!/bin/sh\n"))
    with changes.optional():
        chain(changes, dispatcher, event, Entry(fragment))
    return Entry(fragment)


def _other_fragments(changes: Changes, event: str) -> list[str]:
    folder = f"{FOLDER}/{event}.d"
    paths = (f"{folder}/{name}" for name in changes.names(folder) if name != FRAGMENT)
    return list(filter(changes.exists, paths))


def _is_reference_fragment(managed: Managed, path: str) -> bool:
    name, text = path.rpartition("/")[2], managed.changes.peek(path)
    if not (name.startswith("50-") and text):
        return False
    if _REFERENCE.search(name + text):
        return True
    is_stamped = managed.is_first and managed.changes.exists(layout.VERSION_STAMP)
    return is_stamped and bool(_REFERENCE_WORK.search(name + text))


def _is_reference_script(text: str, found_others: bool) -> bool:
    """One that does not name the reference counts only if some of the reference's other files were found."""
    if "memtend" in text:
        return False
    does_its_job = _RUNS_FRAGMENTS.search(text) or "core.hooksPath .githooks" in text
    return bool(_REFERENCE.search(text) or (found_others and does_its_job))


def _is_shell_script(changes: Changes, path: str) -> bool:
    return bool(_SHELL.match(changes.peek(path))) and changes.is_executable(path) and not changes.is_linked(path)


def _wrap(changes: Changes, path: str, event: str, entry: Entry) -> None:
    """Move a hook to a sibling name, and put a script in its place that runs ours and then it."""
    if _OWN_NAME.search(changes.peek(path)) and changes.is_executable(path):
        cure = f"have it run: {entry.command}"
        raise Refusal(f"{changes.shown(path)} goes by its own name, so it cannot be wrapped", cure)
    moved = _moved_path(path, event)
    _make_room(changes, moved)
    changes.move(path, moved)
    _put_script(changes, path, _wrapper(event, entry))
    changes.notes.append(f"Moved your {event} hook to {changes.shown(moved)}; it runs after memtend's.")


def _make_room(changes: Changes, path: str) -> None:
    """Rename a hook that was moved here earlier. That happens when its installer overwrites our wrapper."""
    spare = path
    while changes.exists(spare):
        spare += "~"
    if spare != path:
        changes.move(path, spare)


def _put_script(changes: Changes, path: str, body: str) -> None:
    changes.put(path, (_SHEBANG + markers.block(body, markers.HASH)).encode(), executable=True)


def _body(event: str, entry: Entry) -> str:
    lines = [call_line(event, entry)]
    if event == "pre-commit":
        warning = f"{entry.path} cannot run, so this commit was NOT checked. Run memtend init, or memtend uninstall"
        logs = layout.SESSIONS.rstrip("/")
        lines.append(f'if [ ! {entry.can_run} ] && [ -d {logs} ]; then echo "memtend: {warning}" >&2; fi')
    # In a checkout with CRLF, the comment takes the carriage return that sh would read as part of `fi`.
    return "\n".join(f"{line} # memtend" for line in lines)


def _wrapper(event: str, entry: Entry) -> str:
    find_theirs = f'theirs="$(dirname "$0")/{event}{_MOVED_SUFFIX}"'
    return "\n".join([_body(event, entry), find_theirs, '[ ! -x "$theirs" ] || exec "$theirs" "$@"'])


def _moved_path(path: str, event: str) -> str:
    return f"{path.rpartition('/')[0]}/{event}{_MOVED_SUFFIX}".removeprefix("/")


def _below(location: str, folder: str) -> str:
    """The path from a folder to something inside it, or ""."""
    prefix = os.path.join(folder, "")
    return location.removeprefix(prefix).replace(os.sep, "/") if location.startswith(prefix) else ""
