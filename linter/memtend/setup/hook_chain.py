"""Making one hook file call ours first, whoever wrote it and in whatever language."""

import re
from typing import NamedTuple

from memtend.core.errors import Refusal
from memtend.setup import markers
from memtend.setup.changes import Changes

# The events that can stop a commit. Git runs the second in place of the first for a merge with no conflict.
GUARDS = ("pre-commit", "pre-merge-commit")
EVENTS = (*GUARDS, "post-commit", "post-merge", "post-rewrite")
FOLDER = ".githooks"

_SHEBANG = "#!/bin/sh\n"
_ASIDE = ".before-memtend"
_SHELL = re.compile(r"#![ \t]*\S*/(?:env[ \t]+(?:-S[ \t]+)?)?(?:ba|da|k|z|a)?sh\b.*\n")
# Older husky hooks start by sourcing a script that runs the whole hook again.
_PREAMBLE = re.compile(r"(?:#!.*\n)?(?:(?:.*\n){0,3}\. .*husky\.sh.*\n)?")
_OWN_NAME = re.compile(r"basename|\$\{0##|argv\[0\]\)\.(?:name|stem)|__file__\)\.(?:name|stem)")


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


def call(event: str, entry: Entry, condition: str = "") -> str:
    """One line of sh. Standard input is left for the hook that follows."""
    ending = "exit" if event in GUARDS else "true"
    return f'if {condition}[ {entry.can_run} ]; then {entry.command} "$@" </dev/null || {ending}; fi'


def chain(changes: Changes, path: str, event: str, entry: Entry, sourced: bool = False) -> None:
    """A shell script gains a marked block; any other hook moves to a sibling name, behind a wrapper.

    `sourced` says that a manager hands the file to sh, so that it needs no first line and no mode.
    """
    text = changes.peek(path)
    body = _body(event, entry)
    aside = _aside(path, event)
    wrapper = f'{body}\ntheirs="$(dirname "$0")/{event}{_ASIDE}"\n[ ! -x "$theirs" ] || exec "$theirs" "$@"'
    is_chained = markers.find(text, markers.HASH, path) is not None
    if is_chained and not changes.is_linked(path):
        body = wrapper if f"{event}{_ASIDE}" in text else body
        changes.put(path, markers.placed(changes.source(path), body, markers.HASH, path), not sourced)
    elif is_chained or calls(text, entry.path):
        return
    elif not changes.exists(path):
        changes.put(path, (_SHEBANG + markers.block(body, markers.HASH)).encode(), executable=True)
    elif sourced or (_SHELL.match(text) and changes.is_executable(path) and not changes.is_linked(path)):
        source = changes.source(path)
        preamble = _PREAMBLE.match(source.text)
        changes.put(path, markers.placed(source, body, markers.HASH, path, preamble.end() if preamble else 0))
    elif _OWN_NAME.search(text) and changes.is_executable(path):
        cure = f"have it run: {entry.command}"
        raise Refusal(f"{changes.shown(path)} goes by its own name, so it cannot be wrapped", cure)
    else:
        changes.move(path, _free(changes, aside))
        changes.put(path, (_SHEBANG + markers.block(wrapper, markers.HASH)).encode(), executable=True)
        changes.notes.append(f"Moved your {event} hook to {changes.shown(aside)}; it runs after memtend's.")


def unchain(changes: Changes, path: str, event: str) -> None:
    if changes.is_linked(path) or not markers.find(changes.peek(path), markers.HASH, path):
        return
    rest = markers.removed(changes.source(path), markers.HASH, path)
    if rest.strip() != _SHEBANG.strip().encode():
        changes.put(path, rest)
    elif changes.exists(aside := _aside(path, event)):
        changes.move(aside, path)
    else:
        changes.put(path, None)


def calls(text: str, command: str) -> bool:
    """Whether a person has already added the call, outside a comment."""
    return re.search(rf"(?m)^[^#\n]*{re.escape(command)}(?![\w.-])", text) is not None


def _body(event: str, entry: Entry) -> str:
    lines = [call(event, entry)]
    if event == "pre-commit":
        warning = f"{entry.path} cannot run, so this commit was NOT checked. Run memtend init, or memtend uninstall"
        lines.append(f'if [ ! {entry.can_run} ] && [ -d memory/sessions ]; then echo "memtend: {warning}" >&2; fi')
    # In a checkout with CRLF, the comment takes the carriage return that sh would read as part of `fi`.
    return "\n".join(f"{line} # memtend" for line in lines)


def _aside(path: str, event: str) -> str:
    return f"{path.rpartition('/')[0]}/{event}{_ASIDE}".removeprefix("/")


def _free(changes: Changes, aside: str) -> str:
    """Their installer may have put the hook back over our wrapper. The copy that it replaces is still kept."""
    spare = aside
    while changes.exists(spare):
        spare += "~"
    if spare != aside:
        changes.move(aside, spare)
    return aside
