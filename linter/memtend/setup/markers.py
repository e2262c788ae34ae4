"""Our marked block in a file that is otherwise the user's. Taking it out again restores the file."""

import re
from typing import NamedTuple

from memtend.core import markdown
from memtend.core.errors import Refusal
from memtend.core.text import Source, Splice


class Style(NamedTuple):
    begin: str
    end: str


MARKDOWN = Style("<!-- memtend:begin -->", "<!-- memtend:end -->")
HASH = Style("# memtend:begin", "# memtend:end")

# Lines with which the reference sends an agent to its protocol, or imports the memory.
_REFERENCE_POINTER = re.compile(
    r"^[ \t]*+(?:@(?:\./)?(?:AGENTS\.md|memory/\S+\.md)[ \t]*+|.{0,120}memory/PROTOCOL\.md.{0,120})(?:\n|\Z)", re.M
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


def block(body: str, style: Style, indent: str = "") -> str:
    return "".join(f"{indent}{line}\n" if line else "\n" for line in (style.begin, *body.splitlines(), style.end))


def placed(source: Source, body: str, style: Style, path: str, at: int | None = None) -> bytes:
    """The file with the block brought up to date, or added at the offset `at`, by default the end."""
    text, new = source.text, block(body, style)
    if span := find(text, style, path):
        return source.splice([] if text[slice(*span)].split() == new.split() else [Splice(*span, new)])
    if at is not None and at < len(text):
        return source.splice([Splice(at, at, f"{new}\n" if style is MARKDOWN else new)])
    return source.splice([Splice(len(text), len(text), f"\n{new}" if text else new)])


def removed(source: Source, style: Style, path: str) -> bytes:
    if not (span := find(source.text, style, path)):
        return source.splice([])
    start, end = span
    added_newline = start > 0 and end == len(source.text)
    added_gap = style is MARKDOWN and start == 0 and source.text.startswith("\n", end)
    return source.splice([Splice(start - added_newline, end + added_gap)])


def without_pointers(text: str) -> str:
    """An instruction file without our block or the reference's pointer lines."""
    text = Source(text).text
    if span := find(text, MARKDOWN):
        text = text[: span[0]] + text[span[1] :]
    return _REFERENCE_POINTER.sub("", text)
