"""`init --cloud`: the command with which a hosted agent's machine installs memtend, and the files that run it."""

import re
from collections.abc import Sequence
from functools import partial

from memtend.core.errors import Refusal, UsageError
from memtend.harnesses import settings
from memtend.harnesses.harness import Harness, Hosted, known
from memtend.setup import markers, shipped
from memtend.setup.changes import Changes
from memtend.setup.managed import RECORD, Managed

HOSTED = {harness.name: harness.hosted for harness in known() if harness.hosted}

_VENV = "$HOME/.local/memtend-venv"
# Our command, at the start of one of the user's.
_OURS = re.compile(rf"\Ash -ec '[^']*{re.escape(_VENV)}[^']*'(?:; |\Z)")


def choose(named: Sequence[str], forges: Sequence[str]) -> list[str]:
    """The named harnesses that have a hosted agent. With none named, all that can work on the project's forges."""
    if not named:
        return [name for name, hosted in HOSTED.items() if not (hosted.forge and forges) or hosted.forge in forges]
    if chosen := [name for name in HOSTED if name in named]:
        return chosen
    raise UsageError(f"memtend knows no hosted agent of {named[0]}", f"with --cloud, name one of: {', '.join(HOSTED)}")


def install(managed: Managed, chosen: Sequence[str]) -> None:
    if not chosen:
        return
    cure = "memtend init --cloud --from git+URL"
    if not managed.source:
        message = "hosted agents need somewhere to install memtend from, and it is in no package registry"
        raise UsageError(message, f"name its repository: {cure}")
    changes, line = managed.changes, _line(managed)
    for name in chosen:
        if HOSTED[name].file:
            _put_command(changes, HOSTED[name], line)
    if pages := [HOSTED[name].page for name in chosen if HOSTED[name].page]:
        changes.todo.append(f"paste this line into the environment's setup script for {' and '.join(pages)}:\n{line}")
    if managed.source.startswith(("/", "file:", "git+file:")):
        changes.todo.append(f"hosted agents install memtend from {managed.source}; if they cannot reach that: {cure}")


def renew(managed: Managed) -> None:
    """Keep the files that were set up before in step with the source."""
    for hosted in HOSTED.values():
        if managed.source and not managed.is_ahead and _is_set_up(managed.changes, hosted):
            _put_command(managed.changes, hosted, _line(managed))


def uninstall(changes: Changes) -> None:
    for hosted in HOSTED.values():
        if _is_set_up(changes, hosted):
            _put_command(changes, hosted, "")


def command(source: str, with_mcp: bool) -> str:
    """One line that needs no file of the project, since some machines are set up before it is checked out.

    `source` has passed the check for CI jobs, so it holds no quote, `$`, backtick or backslash.
    """
    if with_mcp:
        source = source.replace("git+file:///", "git+file://localhost/")  # after a name, older pips want a host
        source = f"memtend[mcp] @ {source}" if "://" in source else f"{source}[mcp]"
    steps = (
        # tomllib came with Python 3.11.
        'for py in python3 python3.13 python3.12 python3.11; do $py -Ic "import tomllib" 2>/dev/null && break; done',
        f'venv="{_VENV}"',
        '$py -Im venv "$venv"',
        f'"$venv/bin/pip" install -q -- "{source}"',
        'mkdir -p "$HOME/.local/bin"',
        'ln -sf "$venv/bin/memtend" "$HOME/.local/bin"',
        # That turns on the secret guard in this clone, and tells the hooks where memtend is.
        f'test ! -f {RECORD} || "$venv/bin/memtend" init',
    )
    return f"sh -ec '{'; '.join(steps)}'"


def _line(managed: Managed) -> str:
    return command(managed.source, with_mcp=any(_has_server(managed.changes, harness) for harness in known()))


def _has_server(changes: Changes, harness: Harness) -> bool:
    return any(re.search(r'"memtend"[^{}]{0,80}"mcp"', changes.peek(path)) for path in harness.servers)


def _is_set_up(changes: Changes, hosted: Hosted) -> bool:
    return bool(hosted.file) and _VENV in changes.peek(hosted.file)


def _put_command(changes: Changes, hosted: Hosted, line: str) -> None:
    """A `line` of "" takes ours out."""
    is_new = not changes.exists(hosted.file)
    put = _put_in_json if hosted.file.endswith(".json") else _put_in_workflow
    with changes.optional():
        put(changes, hosted, line)
        if is_new:
            changes.notes.append(f"Created {hosted.file}. {hosted.when_new}.")


def _put_in_workflow(changes: Changes, hosted: Hosted, line: str) -> None:
    """Our step is the last, so that it follows the checkout and its failure skips none of the project's."""
    path, step = hosted.file, f"- name: Install memtend\n  run: |\n    {line}"
    skeleton = shipped.render("setup-steps.yml", job=hosted.keys[1])
    if not line:
        markers.remove_item(changes, path, hosted.keys)
        if changes.peek(path) == skeleton:
            changes.put(path, None)
    elif not _is_set_up(changes, hosted):
        if changes.read(path) is None:
            changes.put(path, skeleton.encode())
        markers.add_item(changes, path, hosted.keys, step, last=True)
    elif line not in changes.peek(path):
        markers.replace_item(changes, path, hosted.keys, step)


def _put_in_json(changes: Changes, hosted: Hosted, line: str) -> None:
    data = changes.read(hosted.file)
    try:
        changes.put(hosted.file, settings.edited(hosted.file, data, partial(_prefix, key=hosted.keys[0], line=line)))
    except Refusal as error:
        # Someone who had to add it by hand is not asked again.
        if not (line and _is_set_up(changes, hosted)):
            cure = f'start its "{hosted.keys[0]}" with: {line}' if line else "take out memtend's command"
            raise Refusal(f"{hosted.file} {error.message}", f"{error.help}, or {cure}") from None


def _prefix(table: settings.Settings, key: str, line: str) -> None:
    """Ours goes first, since theirs may end in a comment or in another folder. Theirs runs even if ours fails."""
    present = table.get(key, "")
    if not isinstance(present, str):
        raise Refusal(f'has an "{key}" that is not a string', "mend it")
    theirs = _OURS.sub("", present)
    if _VENV in theirs:
        return  # they have moved or changed ours, so it is theirs
    table[key] = "; ".join(filter(None, (line, theirs)))
    if not table[key]:
        del table[key]
