"""Finding the harnesses that a repository uses, and wiring memtend into their settings. Nothing here writes."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from memtend.core.errors import Refusal, UsageError
from memtend.core.text import printable
from memtend.harnesses import settings
from memtend.harnesses.events import BEFORE_TOOL
from memtend.harnesses.harness import Harness, agent_name, with_settings
from memtend.setup import harness_script
from memtend.store import files, hook_faults, portability

WIRED = with_settings()
NAMES = tuple(WIRED)

_Contents = dict[str, bytes | None]
_Edit = tuple[str, Callable[[bytes | None], bytes | None]]  # a path, and what becomes of its content


def detect(root: str) -> list[str]:
    """Harnesses that have files of the team's own here, and the one that is running this command."""
    running = agent_name()
    return [name for name, row in WIRED.items() if row.agent == running or any(_shows(root, at) for at in row.signs)]


def already_wired(root: str) -> list[str]:
    return [name for name, row in WIRED.items() if _mentions_us(root, row.settings)]


def wire(root: str, names: Iterable[str], mcp: bool) -> tuple[_Contents, list[str]]:
    """The new content of each file that must change, and what to tell the user."""
    harnesses = [_named(name) for name in dict.fromkeys(names)]
    edits = [_hook_edit(row, settings.add_hooks, harness_script.put) for row in harnesses]
    if mcp:
        edits += _server_edits(harnesses, settings.add_server)
    changes, notices = _apply(root, edits, "init")
    return changes, notices + [row.trust for row in harnesses if row.trust and row.settings in changes]


def unwire(root: str) -> tuple[_Contents, list[str]]:
    """Like `wire`. A file that held nothing but our entries is deleted."""
    edits = [_hook_edit(row, settings.remove_hooks, harness_script.remove) for row in WIRED.values()]
    edits += _server_edits(WIRED.values(), settings.remove_server)
    return _apply(root, [(path, edit) for path, edit in edits if _mentions_us(root, path)], "uninstall")


def probe(root: str) -> list[tuple[str, str]]:
    """Run each installed hook on a sample, and tell of faults in real use.

    Gives a label for each check, and "" or the problem with its cure.
    """
    from memtend.setup import harness_probe

    results = harness_probe.check(root, [WIRED[name] for name in already_wired(root)])
    return results + [(f"hook {event}", _fault(event, fault)) for event, fault in hook_faults.take(root).items()]


def _fault(event: str, fault: str) -> str:
    effect = "the tool ran unchecked" if event == BEFORE_TOOL else "the agent was told nothing"
    return printable(f"it failed {fault}, so {effect}; if doctor tells of it again after more work, please report it")


def _mentions_us(root: str, path: str) -> bool:
    return "memtend" in _text(root, path)


def _named(name: str) -> Harness:
    if name not in WIRED:
        raise UsageError(f'"{name}" is not a harness that memtend knows', f"harnesses: {', '.join(NAMES)}")
    return WIRED[name]


def _hook_edit(harness: Harness, in_settings: Callable[..., None], in_script: Callable[..., bytes | None]) -> _Edit:
    if harness.script:
        return harness.settings, partial(in_script, harness)
    return _settings_edit(harness.settings, partial(in_settings, harness=harness))


def _settings_edit(path: str, edit: Callable[[settings.Settings], None]) -> _Edit:
    return path, partial(settings.edited, path, edit=edit)


def _server_edits(harnesses: Iterable[Harness], edit: Callable[..., None]) -> list[_Edit]:
    edits: list[_Edit] = []
    for harness in harnesses:
        for path, tables in harness.servers.items():
            for table, entry in tables.items():
                change = partial(edit, table=table, entry=entry, preamble=harness.server_preamble)
                edits.append(_settings_edit(path, change))
    return edits


def _apply(root: str, edits: Iterable[_Edit], again: str) -> tuple[_Contents, list[str]]:
    changes: _Contents = {}
    notices: dict[str, str] = {}
    for path, edit in edits:
        try:
            portability.locate(root, path)
            old = changes[path] if path in changes else files.read_optional(root, path)
            if (new := edit(old)) != old:
                changes[path] = new
        except Refusal as error:
            problem = error.message.removeprefix(f"{path} ")
            notices[path] = f"left {path} as it is: {problem}; {error.help}, then run memtend {again} again"
    return {path: data for path, data in changes.items() if path not in notices}, list(notices.values())


def _shows(root: str, sign: str) -> bool:
    """The pointers and adapters that memtend writes for every harness show nothing."""
    from memtend.setup.adapters import is_generated
    from memtend.setup.markers import without_pointers

    location = os.path.join(root, sign)
    if os.path.islink(location):
        return True
    if os.path.isdir(location):
        is_empty = os.access(location, os.R_OK) and not os.listdir(location)
        return is_empty or any(not is_generated(_text(root, path)) for path in _below(root, sign))
    text = _text(root, sign)
    return bool(without_pointers(text).strip()) or text.strip() in ("@AGENTS.md", "@./AGENTS.md")


def _below(root: str, folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(os.path.join(root, folder)):
        for name in set(names) - {".gitignore"}:
            yield os.path.relpath(os.path.join(parent, name), root).replace(os.sep, "/")


def _text(root: str, path: str) -> str:
    try:
        return (files.read_optional(root, path) or b"").decode("utf-8-sig", "replace")
    except Refusal:
        return ""
