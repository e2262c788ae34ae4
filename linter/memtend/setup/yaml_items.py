"""One marked item in a list or mapping of someone else's YAML file. Their comments and layout stay."""

from collections.abc import Sequence
from contextlib import suppress
from textwrap import dedent, indent

import yaml

from memtend.core.errors import Refusal
from memtend.core.text import Source, Splice
from memtend.setup import markers
from memtend.setup.changes import Changes

Keys = Sequence[str]
Entry = tuple[yaml.Node, yaml.Node]


def add(changes: Changes, path: str, keys: Keys, item: str) -> None:
    """`item` starts with "- " or with its own key. It goes first, so that no failure of theirs can stop it."""
    source = changes.source(path)
    with suppress(yaml.YAMLError, RecursionError):
        data = source.splice([_insertion(source, keys, item)])
        if _size(Source.decode(data).text, keys, item) == _size(source.text, keys, item) + 1:
            changes.put(path, data)
            return
    cure = f'add this under "{".".join(keys)}" yourself: {" ".join(item.split())}'
    raise Refusal(f"{path} is not YAML that memtend can safely edit", cure)


def remove(changes: Changes, path: str, keys: Keys, required: bool = False) -> None:
    """A key with nothing left goes too, unless the file's format requires it."""
    if not (span := _marked_item(changes, path, keys)):
        return
    with suppress(yaml.YAMLError, RecursionError):
        source = Source.decode(changes.source(path).splice([Splice(*span)]))
        for depth in range(len(keys), 0, -1):
            if (entry := _entry(source.text, keys[:depth])) and not entry[1].value:
                source = Source.decode(source.splice([_key_removal(source, entry[0], depth == 1, required)]))
        changes.put(path, source.splice([]) or None)


def replace(changes: Changes, path: str, keys: Keys, item: str) -> None:
    """Write our item again where it stands, if it is there."""
    if span := _marked_item(changes, path, keys):
        source = changes.source(path)
        old = source.text[slice(*span)]
        # A formatter may have moved the markers, so the item's own first line gives the depth.
        first = next((line for line in old.split("\n") if line.strip()[:1] not in ("", "#")), old)
        margin = first[: len(first) - len(first.lstrip())]
        changes.put(path, source.splice([Splice(*span, markers.block(item, markers.HASH, margin))]))


def _marked_item(changes: Changes, path: str, keys: Keys) -> tuple[int, int] | None:
    if not markers.find(changes.peek(path), markers.HASH, path):
        return None
    source = changes.source(path)
    with suppress(yaml.YAMLError, RecursionError):
        if entry := _entry(source.text, keys):
            at = source.line_end(entry[0].start_mark.index)
            span = markers.find(source.text[at:], markers.HASH)
            if span and at + span[0] <= entry[1].end_mark.index:
                return at + span[0], at + span[1]
    return None


def scalars(text: str, keys: Keys) -> list[str]:
    """The plain values in a list."""
    with suppress(yaml.YAMLError, RecursionError):
        return [node.value for node in _list(_entry(text, keys)) if isinstance(node, yaml.ScalarNode)]
    return []


def _trail(text: str, keys: Keys) -> list[Entry]:
    """The entries along the keys, as far as they exist. Nodes know their place, and a vendor's tags do them no harm."""
    node = yaml.compose(text, yaml.SafeLoader)
    trail: list[Entry] = []
    for key in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        if not (entry := next((pair for pair in pairs if pair[0].value == key), None)):
            break
        trail.append(entry)
        node = entry[1]
    return trail


def _entry(text: str, keys: Keys) -> Entry | None:
    trail = _trail(text, keys)
    return trail[-1] if len(trail) == len(keys) else None


def _list(entry: Entry | None) -> list[yaml.Node]:
    """A single value counts as a list of one."""
    if entry is None or not entry[1].value:
        return []
    return list(entry[1].value) if isinstance(entry[1], yaml.SequenceNode) else [entry[1]]


def _size(text: str, keys: Keys, item: str) -> int:
    entry = _entry(text, keys)
    return len(_list(entry) if item.startswith("- ") or entry is None else entry[1].value)


def _insertion(source: Source, keys: Keys, item: str) -> Splice:
    text, trail = source.text, _trail(source.text, keys)
    new = markers.block(item, markers.HASH)
    for key in reversed(keys[len(trail) :]):
        new = f"{key}:\n{indent(new, '  ')}"
    if not trail:
        return Splice(len(text), len(text), f"\n{new}" if text else new)
    name, value = trail[-1]
    if value.start_mark.index < name.start_mark.index:
        raise yaml.YAMLError("an alias: the value is shared with another key")
    kind = yaml.SequenceNode if new.startswith(f"{markers.HASH.begin}\n- ") else yaml.MappingNode
    if isinstance(value, kind) and isinstance(value, yaml.CollectionNode) and not value.flow_style:
        first = value.start_mark if kind is yaml.SequenceNode else value.value[0][0].start_mark
        at = source.line_start(first.index)
        return Splice(at, at, indent(new, " " * first.column))
    # A single value, or a list in brackets, is written again as a list of lines.
    new += "".join(f"- {indent(_text(text, node), '  ').strip()}\n" for node in _list(trail[-1]))
    end = len(text[: value.end_mark.index].rstrip())
    return Splice(name.end_mark.index, end, f":\n{indent(new, ' ' * (name.start_mark.column + 2))}".rstrip())


def _key_removal(source: Source, name: yaml.Node, is_top: bool, required: bool) -> Splice:
    start, end = source.line_start(name.start_mark.index), source.line_end(name.start_mark.index)
    if required:
        return Splice(start, end, f"{name.value}: []\n")
    added_newline = is_top and start > 0 and end == len(source.text)
    return Splice(start - added_newline, end)


def _text(text: str, node: yaml.Node) -> str:
    return dedent(" " * node.start_mark.column + text[node.start_mark.index : node.end_mark.index])
