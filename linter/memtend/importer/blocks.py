"""Markdown cut into the blocks that are imported one by one: list items, paragraphs and code."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from memtend.core import markdown, wording
from memtend.core.markdown import Span
from memtend.core.outline import MARKER
from memtend.core.text import Source

HEADING, ITEM, PARAGRAPH, CODE, COMMENT = "heading", "item", "paragraph", "code", "comment"

_LONGEST_LEAD = 300
_SENTENCE_END = (".", "!", "?", "。")
# Tags around text that is not the file's own markdown: a sample, or a Cursor rule written in YAML.
_SAMPLE = "sample"
_SAMPLE_TAG = r"(?m)^ {0,3}<(/?)((?:\w+[-_])?examples?|template|rule)(?: [^<>\n]*+)?>[ \t]*+$(?=(\n[ \t]*+\w+:)?)"


class Block(NamedTuple):
    """Whole lines, `start` to `end`. `headings` are those above it; a heading's include its own.

    An item's `text` has no `marker`, and its `lead` is the line that introduces its list.
    """

    shape: str
    text: str
    start: int
    end: int
    line: int
    last_line: int
    headings: tuple[str, ...] = ()
    marker: str = ""
    lead: str = ""


def blocks(source: Source) -> list[Block]:
    found: list[Block] = []
    above: list[tuple[int, str]] = []
    for shape, (start, end), level in _spans(source):
        raw = source.text[start:end]
        block = Block(shape, dedent(raw).strip(), start, end, source.line(start), source.line(end - 1))
        if shape == HEADING:
            title = re.sub(r"\{#[\w-]+\}$", "", raw.strip().partition("\n")[0].strip(" \t#")).strip()
            above = [*(each for each in above if each[0] < level), (level, title)]
            block = block._replace(text=title)
        elif shape == ITEM:
            block = block._replace(text=wording.of_block(raw), marker=_marker(block.text))
        elif shape == _SAMPLE:
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", raw)), default=0))
            block = block._replace(shape=CODE, text=f"{fence}\n{block.text}\n{fence}")
        block = block._replace(headings=tuple(title for _, title in above))
        if shape == HEADING or re.search(r"[^\s*_=-]", block.text):
            _add(found, block, source)
    return found


def _add(found: list[Block], block: Block, source: Source) -> None:
    """Code or a table means little without the words before it, and a list item without its lead."""
    last = found[-1] if found else None
    is_exhibit = block.shape == CODE or block.text.startswith("|")
    if last and last.shape == PARAGRAPH and is_exhibit and (block.shape == CODE or _is_lead(last)):
        gap = "\n\n" if "\n" in source.text[last.end : block.start] else "\n"
        found[-1] = last._replace(text=last.text + gap + block.text, end=block.end, last_line=block.last_line)
    elif last and block.shape == ITEM and last.shape == PARAGRAPH and _is_lead(last):
        found[-1] = block._replace(lead=last.text)
    elif last and block.shape == ITEM and last.shape == ITEM:
        _add_item(found, block)
    else:
        found.append(block)


def is_numbered(text: str) -> bool:
    return re.match(r"\d{1,9}[.)] ", text) is not None


def _add_item(found: list[Block], item: Block) -> None:
    """People often leave the bullets of a numbered point unindented, which makes that point their lead."""
    last = found[-1]
    if is_numbered(item.marker):
        found.append(item._replace(lead="" if is_numbered(last.lead) else last.lead))
    elif is_numbered(last.marker) and not last.lead and _is_lead(last):
        found[-1] = item._replace(lead=last.marker + last.text)
    else:
        found.append(item._replace(lead=last.lead))


def _is_lead(paragraph: Block) -> bool:
    """It ends in a colon, or is a heading typed without its #."""
    text = paragraph.text.rstrip("*_ ")
    if len(text) > _LONGEST_LEAD or "```" in text or "~~~" in text:
        return False
    return text.endswith((":", "：")) or (
        len(text) < 60 and not re.search(r"[\n:@]", text) and text[-1:] not in ".!?。"
    )


def _marker(item: str) -> str:
    marker = MARKER.match(item)
    assert marker
    number = re.match(r"\d+[.)]", item)
    box = "" if not marker[1] else "[x] " if marker[1] in "xX" else "[ ] "
    return f"{number[0] if number else '-'} {box}"


def _spans(source: Source) -> Iterator[tuple[str, Span, int]]:
    text = source.text
    structure = markdown.parse(text)
    code = sorted(structure.fences + structure.open_fences)
    marked = [(heading.start, heading.end, HEADING, heading.level) for heading in structure.headings]
    marked += [(item.start, item.end, ITEM, 0) for item in structure.items if item.parent < 0]
    marked += [(start, end, CODE, 0) for start, end in code]
    marked += [(start, end, _SAMPLE, 0) for start, end in _samples(text, code)]
    marked += [
        (start, end, COMMENT, 0)
        for start, end in markdown.comments(text)
        if re.compile(r"[ \t]*(?:\n|\Z)").match(text, end)
    ]
    done = 0
    for start, end, shape, level in sorted(marked):
        # What does not start its line is inside a quotation or a sentence.
        if (
            start >= done
            and source.column(start) < 200
            and not text[(first := source.line_start(start)) : start].strip()
        ):
            yield from _paragraphs(text, done, first)
            done = source.line_end(start + len(text[start:end].rstrip()) - 1)
            yield shape, (first, done), level
    yield from _paragraphs(text, done, len(text))


def _samples(text: str, code: list[Span]) -> Iterator[Span]:
    """Cut up as markdown, a sample's comments would become headings, and its boxes tasks."""
    opened: dict[str, int] = {}
    for tag in re.finditer(_SAMPLE_TAG, text):
        closes, name, is_yaml = tag.groups()
        if markdown.inside(tag.start(), code):
            continue
        if closes and name in opened:
            yield opened.pop(name), tag.end()
        elif not closes and (is_yaml or name != "rule"):
            opened[name] = tag.start()


def _paragraphs(text: str, start: int, end: int) -> Iterator[tuple[str, Span, int]]:
    """Plain-text rule files often give one rule a line, so a run of whole sentences is cut at each line."""
    for paragraph in re.compile(r"(?:^[^\S\n]*+\S.*+\n?)++", re.MULTILINE).finditer(text, start, end):
        lines = list(re.compile(r".+\n?").finditer(text, *paragraph.span()))
        if all(line[0].rstrip().endswith(_SENTENCE_END) for line in lines[:-1]):
            yield from ((PARAGRAPH, line.span(), 0) for line in lines)
        else:
            yield PARAGRAPH, paragraph.span(), 0
