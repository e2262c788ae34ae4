"""Our marked block in a file that is otherwise the user's: as plain lines, or as one item in a YAML list or mapping.

The user's comments and layout stay, and taking the block out again restores the file.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from textwrap import dedent, indent
from typing import NamedTuple

import yaml

from memtend.core import layout, markdown
from memtend.core.errors import Refusal
from memtend.core.text import Source, Splice
from memtend.setup.changes import Changes


class Style(NamedTuple):
    begin: str
    end: str


class _Pair(NamedTuple):
    """One entry of a YAML mapping."""

    key: yaml.Node
    node: yaml.Node


# The way down to a YAML value, such as ["pre-commit", "commands"].
Keys = Sequence[str]

MARKDOWN = Style("<!-- memtend:begin -->", "<!-- memtend:end -->")
HASH = Style("# memtend:begin", "# memtend:end")

# Lines with which the reference sends an agent to its protocol, or imports the memory, such as "@AGENTS.md".
_REFERENCE_POINTER = re.compile(
    rf"^[ \t]*+(?:@(?:\./)?(?:AGENTS\.md|{layout.MEMORY}/\S+\.md)[ \t]*+"
    rf"|.{{0,120}}{re.escape(layout.PROTOCOL)}.{{0,120}})(?:\n|\Z)",
    re.M,
)


def find(text: str, style: Style, path: str = "") -> tuple[int, int] | None:
    """The block's whole lines. One that is never closed is refused if `path` is given, and otherwise is no block."""
    if style.begin not in text:
        return None
    shown = markdown.blanked(text, markdown.fences(text)) if style is MARKDOWN else text
    begin, end = (re.compile(rf"^[ \t]*+{re.escape(marker)}[ \t]*+(?:\n|\Z)", re.M) for marker in style)
    if not (opening := begin.search(shown)):
        return None
    if closing := end.search(shown, opening.end()):
        return opening.start(), closing.end()
    if path:
        line = Source(text).line(opening.start())
        raise Refusal(f"{path}:{line}: memtend's block is never closed", f"end it with the line: {style.end}")
    return None


def block(body: str, style: Style, margin: str = "") -> str:
    return "".join(f"{margin}{line}\n" if line else "\n" for line in (style.begin, *body.splitlines(), style.end))


def placed(source: Source, body: str, style: Style, path: str, at: int | None = None) -> bytes:
    """The file with the block brought up to date, or added at the offset `at`, by default the end."""
    text, new = source.text, block(body, style)
    if span := find(text, style, path):
        start, end = span
        if text[start:end].split() == new.split():
            return source.splice([])
        return source.splice([Splice(start, end, new)])
    if at is not None and at < len(text):
        return source.splice([Splice(at, at, f"{new}\n" if style is MARKDOWN else new)])
    return source.splice([Splice(len(text), len(text), f"\n{new}" if text else new)])


def removed(source: Source, style: Style, path: str) -> bytes:
    """The file without the block, or the line break that `placed` added beside it."""
    if not (span := find(source.text, style, path)):
        return source.splice([])
    start, end = span
    if start > 0 and end == len(source.text):
        start -= 1
    elif style is MARKDOWN and start == 0 and source.text.startswith("\n", end):
        end += 1
    return source.splice([Splice(start, end)])


def without_pointers(text: str) -> str:
    """An instruction file without our block or the reference's pointer lines."""
    text = Source(text).text
    if span := find(text, MARKDOWN):
        start, end = span
        text = text[:start] + text[end:]
    return _REFERENCE_POINTER.sub("", text)


def add_item(changes: Changes, path: str, keys: Keys, item: str, last: bool = False) -> None:
    """Add a YAML item, which starts with "- " or its own key. It goes first, so no failing hook can stop it.

    With `last` it goes at the end of a list, which must be there.
    """
    source = changes.source(path)
    with suppress(yaml.YAMLError, RecursionError):
        data = source.splice([(_appending if last else _insertion)(source, keys, item)])
        if _size(Source.decode(data).text, keys, item) == _size(source.text, keys, item) + 1:
            changes.put(path, data)
            return
    cure = f'add this under "{".".join(keys)}" yourself: {" ".join(item.split())}'
    raise Refusal(f"{path} is not YAML that memtend can safely edit", cure)


def remove_item(changes: Changes, path: str, keys: Keys, required: bool = False) -> None:
    """A key with nothing left goes too, unless the file's format requires it."""
    if not (span := _marked_item(changes, path, keys)):
        return
    with suppress(yaml.YAMLError, RecursionError):
        source = Source.decode(changes.source(path).splice([Splice(*span)]))
        for depth in range(len(keys), 0, -1):
            pair = _pair(source.text, keys[:depth])
            if pair and not pair.node.value:
                source = Source.decode(source.splice([_key_removal(source, pair.key, depth == 1, required)]))
        changes.put(path, source.splice([]) or None)


def replace_item(changes: Changes, path: str, keys: Keys, item: str) -> None:
    """Write our item again where it stands, if it is there."""
    if span := _marked_item(changes, path, keys):
        start, end = span
        source = changes.source(path)
        margin = _margin(source.text[start:end])
        changes.put(path, source.splice([Splice(start, end, block(item, HASH, margin))]))


def yaml_scalars(text: str, keys: Keys) -> list[str]:
    """The plain values in a list."""
    with suppress(yaml.YAMLError, RecursionError):
        return [node.value for node in _list(_pair(text, keys)) if isinstance(node, yaml.ScalarNode)]
    return []


def _margin(marked: str) -> str:
    """The indentation of a block's item. The markers are no guide, as a formatter may have moved them."""
    lines = [line for line in marked.split("\n") if line.strip()[:1] not in ("", "#")]
    first = lines[0] if lines else marked
    return first.removesuffix(first.lstrip())


def _marked_item(changes: Changes, path: str, keys: Keys) -> tuple[int, int] | None:
    """The span of our block, if it lies under these keys."""
    if not find(changes.peek(path), HASH, path):
        return None
    source = changes.source(path)
    with suppress(yaml.YAMLError, RecursionError):
        if pair := _pair(source.text, keys):
            at = source.line_end(pair.key.start_mark.index)
            if span := find(source.text[at:], HASH):
                start, end = span
                if at + start <= pair.node.end_mark.index:
                    return at + start, at + end
    return None


def _trail(text: str, keys: Keys) -> list[_Pair]:
    """The pairs along the keys, as far as they exist. Unlike loaded values, nodes have offsets and allow any tag."""
    node = yaml.compose(text, yaml.SafeLoader)
    trail = []
    for key in keys:
        if not isinstance(node, yaml.MappingNode):
            break
        matches = [_Pair(name, value) for name, value in node.value if name.value == key]
        if not matches:
            break
        trail.append(matches[0])
        node = matches[0].node
    return trail


def _pair(text: str, keys: Keys) -> _Pair | None:
    trail = _trail(text, keys)
    return trail[-1] if len(trail) == len(keys) else None


def _list(pair: _Pair | None) -> list[yaml.Node]:
    """A single value counts as a list of one."""
    if pair is None or not pair.node.value:
        return []
    return list(pair.node.value) if isinstance(pair.node, yaml.SequenceNode) else [pair.node]


def _size(text: str, keys: Keys, item: str) -> int:
    """How many items of this one's kind are under the keys."""
    pair = _pair(text, keys)
    if pair is None or item.startswith("- "):
        return len(_list(pair))
    return len(pair.node.value)


def _insertion(source: Source, keys: Keys, item: str) -> Splice:
    """The edit that adds our item, with any of the keys that are missing."""
    text, trail = source.text, _trail(source.text, keys)
    new = block(item, HASH)
    for key in reversed(keys[len(trail) :]):
        new = f"{key}:\n{indent(new, '  ')}"
    if not trail:
        return Splice(len(text), len(text), f"\n{new}" if text else new)
    return _insertion_under(source, trail[-1], new)


def _appending(source: Source, keys: Keys, item: str) -> Splice:
    pair = _pair(source.text, keys)
    if not (pair and isinstance(pair.node, yaml.SequenceNode)) or pair.node.flow_style:
        raise yaml.YAMLError("no list of lines")
    end = len(source.text[: pair.node.end_mark.index].rstrip())
    return Splice(end, end, "\n" + block(item, HASH, " " * pair.node.start_mark.column).rstrip())


def _insertion_under(source: Source, pair: _Pair, new: str) -> Splice:
    key, node = pair
    if node.start_mark.index < key.start_mark.index:
        raise yaml.YAMLError("an alias: the value is shared with another key")
    kind = yaml.SequenceNode if new.startswith(f"{HASH.begin}\n- ") else yaml.MappingNode
    if isinstance(node, kind) and isinstance(node, yaml.CollectionNode) and not node.flow_style:
        first = node if kind is yaml.SequenceNode else _Pair(*node.value[0]).key
        at = source.line_start(first.start_mark.index)
        return Splice(at, at, indent(new, " " * first.start_mark.column))
    # A single value, or a list in brackets, is written again as a list of lines.
    for each in _list(pair):
        new += f"- {indent(_node_text(source.text, each), '  ').strip()}\n"
    end = len(source.text[: node.end_mark.index].rstrip())
    margin = " " * (key.start_mark.column + 2)
    return Splice(key.end_mark.index, end, f":\n{indent(new, margin)}".rstrip())


def _key_removal(source: Source, key: yaml.Node, is_top: bool, required: bool) -> Splice:
    start, end = source.line_start(key.start_mark.index), source.line_end(key.start_mark.index)
    if required:
        return Splice(start, end, f"{key.value}: []\n")
    if is_top and start > 0 and end == len(source.text):
        start -= 1  # the line break that was added before the key
    return Splice(start, end)


def _node_text(text: str, node: yaml.Node) -> str:
    return dedent(" " * node.start_mark.column + text[node.start_mark.index : node.end_mark.index])
