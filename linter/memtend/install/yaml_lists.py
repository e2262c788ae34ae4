"""One marked item in a top-level list of someone else's YAML file. Their comments and layout stay."""

from contextlib import suppress
from textwrap import dedent, indent

import yaml

from memtend.errors import Refusal
from memtend.install import markers
from memtend.install.changes import Changes
from memtend.text import Source, Splice


def add(changes: Changes, path: str, key: str, item: str) -> None:
    """`item` starts with "- ". It goes first, so that no failure of theirs can keep it from running."""
    source = changes.source(path)
    if markers.find(source.text, markers.HASH, path):
        return
    with suppress(yaml.YAMLError, RecursionError):
        entry = _entry(source.text, key)
        data = source.splice([_insertion(source, key, entry, item)])
        if len(_items(_entry(Source.decode(data).text, key))) == len(_items(entry)) + 1:
            changes.put(path, data)
            return
    flat = " ".join(item.split())
    raise Refusal(f"{path} is not YAML that memtend can safely edit", f'add this under "{key}:" yourself: {flat}')


def remove(changes: Changes, path: str, key: str, required: bool = False) -> None:
    """A key with nothing left goes too, unless the file's format requires it."""
    if not markers.find(changes.peek(path), markers.HASH, path):
        return
    source = changes.source(path)
    span = markers.find(source.text, markers.HASH)
    source = Source.decode(source.splice([Splice(*span)] if span else []))
    edits = []
    with suppress(yaml.YAMLError, RecursionError):
        if (entry := _entry(source.text, key)) and not _items(entry):
            start, end = entry[0].start_mark.index, source.line_end(entry[0].start_mark.index)
            added_newline = start > 0 and end == len(source.text)
            edits.append(Splice(start, end, f"{key}: []\n") if required else Splice(start - added_newline, end))
    changes.put(path, source.splice(edits) or None)


def scalars(text: str, key: str) -> list[str] | None:
    """The plain values in the list under a top-level key, or None if the key cannot be found."""
    with suppress(yaml.YAMLError, RecursionError):
        if entry := _entry(text, key):
            return [node.value for node in _items(entry) if isinstance(node, yaml.ScalarNode)]
    return None


Entry = tuple[yaml.Node, yaml.Node]


def _entry(text: str, key: str) -> Entry | None:
    """Nodes rather than values: they know where they stand, and a vendor's own tags do them no harm."""
    document = yaml.compose(text, yaml.SafeLoader)
    pairs = document.value if isinstance(document, yaml.MappingNode) else []
    return next(((name, value) for name, value in pairs if name.value == key), None)


def _items(entry: Entry | None) -> list[yaml.Node]:
    if entry is None or not entry[1].value:
        return []
    return list(entry[1].value) if isinstance(entry[1], yaml.SequenceNode) else [entry[1]]


def _insertion(source: Source, key: str, entry: Entry | None, item: str) -> Splice:
    text, ours = source.text, markers.block(item, markers.HASH, "  ")
    if entry is None:
        return Splice(len(text), len(text), ("\n" if text else "") + f"{key}:\n{ours}")
    name, value = entry
    if isinstance(value, yaml.SequenceNode) and not value.flow_style:
        at = source.line_start(value.start_mark.index)
        return Splice(at, at, markers.block(item, markers.HASH, " " * value.start_mark.column))
    # A single value, or a list in brackets, is written again as a list of lines.
    theirs = "".join(f"  - {indent(_text(text, node), '    ').strip()}\n" for node in _items(entry))
    end = len(text[: value.end_mark.index].rstrip())
    return Splice(name.end_mark.index, end, f":\n{ours}{theirs}".removesuffix("\n"))


def _text(text: str, node: yaml.Node) -> str:
    return dedent(" " * node.start_mark.column + text[node.start_mark.index : node.end_mark.index])
