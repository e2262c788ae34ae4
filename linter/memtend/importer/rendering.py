"""Imported items as markdown, under the headings that they had, and quoted so that they forge no others."""

import re
from collections.abc import Sequence

from memtend.importer import blocks
from memtend.importer.items import Item
from memtend.secrets.scanner import redact
from memtend.write import quoting

_NOTHING = Item("", "", 0, 0)


def headings(source: str, item: Item) -> tuple[str, ...]:
    """Without a title that only repeats the file's name."""
    is_name = item.headings and "." in item.headings[0] and source.lower().endswith(item.headings[0].lower())
    return item.headings[1:] if is_name else item.headings


def rendered(source: str, items: Sequence[Item], level: int, last: Item = _NOTHING) -> str:
    """Whole lines, fit to follow those of the item `last`. `level` is that of the outermost headings."""
    parts: list[str] = []
    for item in items:
        opening = _headings_between(headings(source, last), headings(source, item), level)
        if item.lead and (opening or item.lead != last.lead):
            opening.append(quoted(item.lead))
        elif last.lead and item.marker and not (item.lead or opening or blocks.is_numbered(item.marker)):
            opening.append("* * *")  # so that it does not seem to follow from the other list's lead
        is_tight = item.marker and last.marker and not opening and "\n\n" not in last.text
        parts += ["" if is_tight else "\n", "\n\n".join([*opening, block(item)]), "\n"]
        last = item
    # A heading or a neighbour can show a word to be a secret.
    return redact("".join(parts))[0]


def block(item: Item) -> str:
    if not item.marker:
        return quoted(item.text)
    return item.marker + quoting.indented(quoting.item_text(item.text), " " * (item.marker.index(" ") + 1))


def quoted(text: str) -> str:
    """As a block of its own, which unlike a list item may open with a code fence, or quote a heading."""
    text = quoting.quoted(f".\n\n{text}")[3:]
    return re.sub(r"(?m)^([ \t]*+>[ \t>]*+)(?=#{1,6}(?:[ \t]|$)|[-=]++[ \t]*$)", r"\1\\", text)


def _headings_between(above: Sequence[str], wanted: Sequence[str], level: int) -> list[str]:
    shared = 0
    while shared < min(len(above), len(wanted)) and above[shared] == wanted[shared]:
        shared += 1
    # Going back up to a heading's own text takes that heading again.
    first = max(0, shared - 1) if len(above) > shared == len(wanted) else shared
    return [f"{'#' * min(level + at, 6)} {quoting.quoted_line(wanted[at])}" for at in range(first, len(wanted))]
