"""Our entries in a harness's settings, put in and taken out. All else in a file stays, and so does its style."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from memtend.core.errors import Refusal
from memtend.core.text import Source, Splice
from memtend.harnesses.events import COMPACT
from memtend.harnesses.harness import Harness
from memtend.store.local_state import TOOL_SETTING

SERVER = "memtend"
ALIAS = "alias.memtend=!"
_WIRED = f"git -c '{ALIAS}"
Settings = dict[str, Any]


def command(harness: Harness, kind: str) -> str:
    """Harnesses tie the user's approval to this string, so it names no machine's path and should not change.

    A harness may give it to sh, fish or PowerShell, so the search for memtend is a one-off git alias, which git runs
    with sh on every system.
    """
    return f"{_WIRED}{launcher(harness)}' memtend hook {kind} --harness {harness.name}; exit 0"


def launcher(harness: Harness) -> str:
    """A script that gives its arguments to the clone's own memtend, else to the one on PATH, else ends in silence.

    It has no double quotes, which Windows PowerShell drops, and no variable that a harness would fill in from the
    environment.
    """
    project = f" -C ${{{harness.project_variable}:-.}}" if harness.hooks_follow_agent else ""
    return (
        "unset GIT_DIR GIT_CONFIG_PARAMETERS; IFS=; "
        f"for memtend_at in $(git{project} config {TOOL_SETTING}) $(command -v memtend); "
        "do test -x $memtend_at && exec $memtend_at $@; done; true"
    )


def handlers(settings: Settings, event: str) -> Iterator[Settings]:
    """Our handlers for an event, by the harness's name of it."""
    for entry in _list_at(_table_at(dict(settings), "hooks").copy(), event):
        inner = entry.get("hooks") if isinstance(entry, dict) else None
        yield from filter(_is_ours, inner if isinstance(inner, list) else [entry])


def add_hooks(settings: Settings, harness: Harness, command: Callable[[Harness, str], str] = command) -> None:
    """A handler that is there keeps its place, and any timeout or matcher that the user gave it."""
    for key, value in harness.preamble.items():
        settings.setdefault(key, value)
    for kind, event in harness.events.items():
        present = list(handlers(settings, event))
        matcher = _matcher(harness, kind)
        for handler in present:
            if kind == COMPACT and not handler["command"].startswith(_WIRED):
                _give_matcher(settings["hooks"][event], handler, matcher)
            handler["command"] = command(harness, kind)
            _renew_matcher(settings["hooks"][event], handler, harness, matcher)
        if not present:
            entry = {**harness.handler, "command": command(harness, kind), **harness.handler_at.get(kind, {})}
            entry = {**matcher, "hooks": [entry]} if harness.grouped else {**matcher, **entry}
            _list_at(_table_at(settings, "hooks"), event).append(entry)


def _matcher(harness: Harness, kind: str) -> Settings:
    return {"matcher": harness.matchers[kind]} if kind in harness.matchers else {}


def _give_matcher(groups: list[Any], handler: Settings, matcher: Settings) -> None:
    """0.1.0 wrote none for a compaction. A group that the user has added to is theirs."""
    if (bare := {"hooks": [handler]}) in groups:
        groups[groups.index(bare)] = {**matcher, **bare}


def _renew_matcher(groups: list[Any], handler: Settings, harness: Harness, matcher: Settings) -> None:
    """Handlers of the user's that share the group keep the matcher that they had, so ours moves out."""
    for group in [each for each in groups if isinstance(each, dict) and each.get("matcher") != matcher.get("matcher")]:
        if group.get("matcher") in harness.former_matchers and handler in _list_at(dict(group), "hooks"):
            if len(group["hooks"]) == 1:
                group.update(matcher)
            else:
                group["hooks"].remove(handler)
                groups.append({**matcher, "hooks": [handler]})


def remove_hooks(settings: Settings, harness: Harness) -> None:
    """What holds nothing once ours are gone goes too."""
    events = [event for event in harness.events.values() if any(handlers(settings, event))]
    for event in events:
        settings["hooks"][event] = _without_ours(settings["hooks"][event])
        if not settings["hooks"][event]:
            del settings["hooks"][event]
    if events and not settings["hooks"]:
        del settings["hooks"]
        if settings == harness.preamble:
            settings.clear()


def add_server(settings: Settings, table: str, entry: Mapping[str, Any], preamble: Mapping[str, Any]) -> None:
    if not settings:
        settings.update(preamble)
    _table_at(settings, table).setdefault(SERVER, dict(entry))


def remove_server(settings: Settings, table: str, entry: Mapping[str, Any], preamble: Mapping[str, Any]) -> None:
    """An entry that the user has changed is theirs."""
    if _table_at(dict(settings), table).get(SERVER) == entry:
        del settings[table][SERVER]
        if not settings[table]:
            del settings[table]
        if settings == preamble:
            settings.clear()


def parse(path: str, data: bytes | None) -> Settings:
    """Refuses what could not be written back whole, such as JSON with comments."""
    try:
        text = (data or b"").decode("utf-8-sig")
        if path.endswith(".toml"):
            return tomllib.loads(text)
        settings = json.loads((text.strip() and text) or "{}", object_pairs_hook=_unique)
    except UnicodeDecodeError:
        raise Refusal("is not UTF-8 text", "save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise Refusal(f"is not plain JSON at line {error.lineno}", "mend it, or take its comments out") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(f"cannot be parsed: {error}", "mend it") from None
    if not isinstance(settings, dict):
        raise Refusal("is not a JSON object", "mend it")
    return settings


def edited(path: str, data: bytes | None, edit: Callable[[Settings], None]) -> bytes | None:
    """The file after an edit of its settings; None if none are left."""
    before = parse(path, data)
    after = deepcopy(before)
    edit(after)
    if after == before:
        return data
    source = Source.decode(data or b"")
    text = _toml(source.text, before, after) if path.endswith(".toml") else _json(source.text, after)
    return source.splice([Splice(0, len(source.text), text)]) if text.strip() else None


def _json(old: str, settings: Settings) -> str:
    indent = re.search(r'\n([ \t]+)"', old)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) if settings else ""
    text = re.sub(r'\[\n(?:[ \t]*".*\n)+[ \t]*\]', lambda found: _array(found[0], old), text)
    # Half a surrogate pair can only be written as the escape that it came as.
    return text.encode(errors="backslashreplace").decode() + (old[len(old.rstrip()) :] if old.strip() else "\n")


def _array(spread: str, old: str) -> str:
    """A list of strings stays on one line if it was, and our own arguments start so, as formatters want them."""
    items = json.loads(spread)
    line = json.dumps(items, ensure_ascii=False)
    return line if spread not in old and (line in old or "mcp" in items[:2]) else spread


def _toml(old: str, before: Settings, after: Settings) -> str:
    """Only our server's table is ever added or removed."""
    import tomlkit  # slow to load, and a hook that reads settings never edits them

    document = tomlkit.parse(old)
    is_inline = False
    for table in before | after:
        if before.get(table) == after.get(table):
            continue
        is_inline = isinstance(document.get(table), tomlkit.items.InlineTable)
        if table not in after:
            document.pop(table, None)
        elif SERVER in after[table]:
            document.setdefault(table, tomlkit.table(is_super_table=True))[SERVER] = after[table][SERVER]
        else:
            del document[table][SERVER]
    # The blank line that stood before our table goes with it.
    text = document.as_string().rstrip("\n") + "\n"
    # An inline table would be restyled. After dotted keys, a new table would take in the keys that follow them.
    if is_inline or tomllib.loads(text) != after:
        raise Refusal("lists its servers in a form that memtend cannot edit", "give each server a [table] of its own")
    return text


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and str(handler.get("command")).startswith((_WIRED, "memtend hook "))


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        inner = entry.get("hooks") if isinstance(entry, dict) else None
        if isinstance(inner, list) and any(map(_is_ours, inner)):
            others = [handler for handler in inner if not _is_ours(handler)]
            kept += [{**entry, "hooks": others}] if others else []
        elif not _is_ours(entry):
            kept.append(entry)
    return kept


def _table_at(settings: Settings, key: str) -> Settings:
    if not isinstance(table := settings.setdefault(key, {}), dict):
        raise Refusal(f'has a "{key}" that is not an object', "mend it")
    return table


def _list_at(hooks: Settings, event: str) -> list[Any]:
    if not isinstance(entries := hooks.setdefault(event, []), list):
        raise Refusal(f'has a "{event}" that is not a list', "mend it")
    return entries


def _unique(pairs: list[tuple[str, Any]]) -> Settings:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("one object has the same key twice")
    return table
