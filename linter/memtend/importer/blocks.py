"""A markdown file cut into its front matter and the blocks that are imported one by one: items, paragraphs and code."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from textwrap import dedent
from typing import Any, NamedTuple

from memtend.core import markdown, skills, wording
from memtend.core.errors import Refusal
from memtend.core.markdown import Span
from memtend.core.outline import MARKER
from memtend.core.text import Source, one_line
from memtend.importer.items import Item

HEADING, ITEM, PARAGRAPH, CODE, COMMENT = "heading", "item", "paragraph", "code", "comment"

_LONGEST_LEAD = 300
_SENTENCE_END = (".", "!", "?", "。")
# Tags around text that is not the file's own markdown: a sample, or a Cursor rule written in YAML.
_SAMPLE = "sample"
_SAMPLE_TAG = r"(?m)^ {0,3}<(/?)((?:\w+[-_])?examples?|template|rule)(?: [^<>\n]*+)?>[ \t]*+$(?=(\n[ \t]*+\w+:)?)"
_LINE = re.compile(r".+\n?")
_DATED = re.compile(r"\W{0,3}\d{4}-\d\d-\d\d")
# A log's entry, which unlike a date in a wrapped sentence has brackets or a time of day.
_ENTRY = re.compile(r"(?m)^(?:\[\d{4}-\d\d-\d\d[^\[\]\n]{0,20}\](?!\()|\d{4}-\d\d-\d\d[ T]\d\d?:\d\d[\d:]*+ [-–—] )")
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
_FILLED_LINES = re.compile(r"(?m)(?:^[^\S\n]*+\S.*+\n?)++")
_KEY_LINE = r"[ \t]*([\w-]+)[ \t]*:(.*)"
_CURSOR_HEADER = r"---[ \t]*\n(?:description|globs|alwaysApply):"
# MyST's, in colons or a fence; Sphinx's, with what is indented below; and images.
_DIRECTIVE = (
    r"(?m)^[ \t]*+(:{3,}+|`{3,}+(?=\{)).*+(?:\n(?![ \t]*+\1).*+)*+(?:\n.*+)?|^\.\. [\w:-]+::.*+(?:\n++[ \t].*+)*+"
    r"|^\([\w-]++\)=$|!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])|<img [^<>]*+>"
)
# A word, or two characters of a script that is written without spaces.
_WORD = r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W\d_][^\s\u3040-\u9fff]*+|`"

# Front matter by lower-case key.
Header = Mapping[str, list[str]]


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

    @property
    def titles(self) -> tuple[str, ...]:
        return (*self.headings, self.lead) if self.lead else self.headings


class _Extent(NamedTuple):
    """Where a block lies. `level` is a heading's."""

    start: int
    end: int
    shape: str
    level: int = 0


def split_header(text: str) -> tuple[Header, str]:
    """The front matter, and the text with blank lines in its place, so that line numbers hold."""
    header, body = _first_header(text)
    rest = body.lstrip()
    # Cursor puts front matter of its own, mostly empty, above that of a rule which was pasted in.
    if "alwaysapply" in header and re.match(_CURSOR_HEADER, rest):
        with suppress(Refusal):
            pasted, below = _first_header(rest)
            header = {**pasted, **{key: given for key, given in header.items() if given}}
            body = "\n" * (body.count("\n") - rest.count("\n")) + below
    return header, body


def header_value(header: Header, key: str) -> str:
    return one_line(", ".join(header.get(key, ())))


def blocks(source: Source) -> list[Block]:
    found: list[Block] = []
    titles: dict[int, str] = {}
    for extent in _extents(source):
        block = _block(source, extent)
        if block.shape == HEADING:
            titles = {level: title for level, title in titles.items() if level < extent.level}
            titles[extent.level] = block.text
        is_ruler = block.shape != HEADING and not re.search(r"[^\s*_=-]", block.text)
        if not is_ruler:
            _add(found, block._replace(headings=tuple(titles.values())), source)
    return found


def is_numbered(text: str) -> bool:
    return re.match(r"\d{1,9}[.)] ", text) is not None


def as_text(found: Iterable[Block | Item]) -> str:
    """Markdown again, with each list's lead."""
    parts, lead, marker, line = [], "", "", -1
    for block in found:
        is_new_list = block.lead not in ("", lead)
        if is_new_list:
            parts.append(f"\n\n{block.lead}")
        is_heading = isinstance(block, Block) and block.shape == HEADING
        text = block.text.replace("\n", "\n" + " " * (block.marker.find(" ") + 1))
        is_tight = (marker or is_new_list) if block.marker else (block.line == line + 1 and not (marker or is_heading))
        parts += ["\n" if is_tight else "\n\n", "# " * is_heading, block.marker, text]
        lead, marker, line = block.lead, block.marker, block.last_line
    return "".join(parts).strip()


def with_bold_headings(text: str) -> str:
    for heading in reversed(markdown.parse(text).headings):
        title = text[heading.start : heading.end].strip().partition("\n")[0].strip("# ").replace("**", "")
        text = f"{text[: heading.start]}**{title}**\n\n{text[heading.end :].lstrip()}"
    return text.strip()


def without_code(text: str) -> str:
    return markdown.blanked(text, markdown.fences(text))


def without_directives(text: str) -> str:
    return re.sub(_DIRECTIVE, "", text)


def word_count(text: str) -> int:
    """Of its prose: not of code blocks, directives, tags, or lines that are only a link. Inline code is one word."""
    prose = without_code(without_directives(text))
    prose = re.sub(r"(?m)^[ \t*\d.-]*+\[[^\[\]]*+\](?:\([^()]*+\)\W*+$|: \S++$)|<[^<>\n]*+>", "", prose)
    return len(re.findall(_WORD, re.sub(r"`[^`\n]*+`", "` ", prose)))


def _first_header(text: str) -> tuple[Header, str]:
    fields, end, fault = skills.front_matter(text)
    body = "\n" * text.count("\n", 0, end) + text[end:]
    if not fault:
        return _as_lists(fields), body
    lines = [line for line in text[: end or 500].strip().split("\n")[1:] if line.strip()[:1] not in ("", "#")]
    if not (text.lstrip().startswith("---") and lines and re.match(_KEY_LINE, lines[0])):
        return {}, text  # at most a horizontal rule
    if not end:
        raise Refusal(fault.message, fault.help)
    return _not_yaml(lines[:-1]), body


def _as_lists(fields: Mapping[Any, Any]) -> Header:
    """Each value as a list of texts. The keys under `metadata` count as the file's own."""
    nested = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    header = {}
    for key, given in {**nested, **fields}.items():
        values = given if isinstance(given, list) else [given]
        scalars = [each for each in values if not isinstance(each, list | dict | set | tuple)]
        header[str(key).lower()] = [str(each) for each in scalars if each not in (None, "")]
    return header


def _not_yaml(lines: list[str]) -> Header:
    """Cursor writes `globs: *.ts`, which YAML refuses, and other tools have copied it."""
    header: dict[str, list[str]] = {}
    values: list[str] = []
    for line in lines:
        if field := re.match(_KEY_LINE, line):
            values = header.setdefault(field[1].lower(), [])
        rest = (field[2] if field else line).strip().removeprefix("- ").strip()
        if rest not in ("", "|", ">", "|-", ">-"):
            is_quoted = rest[0] == rest[-1] and rest[0] in "\"'"
            values.append(rest[1:-1] if is_quoted else rest)
    return header


def _block(source: Source, extent: _Extent) -> Block:
    start, end = extent.start, extent.end
    raw = source.text[start:end]
    block = Block(extent.shape, dedent(raw).strip(), start, end, source.line(start), source.line(end - 1))
    if extent.shape == HEADING:
        title = raw.strip().partition("\n")[0].strip(" \t#")
        return block._replace(text=re.sub(r"\{#[\w-]+\}$", "", title).strip())
    if extent.shape == ITEM:
        return block._replace(text=wording.of_block(raw), marker=_marker(block.text))
    if extent.shape == _SAMPLE:
        longest_run = max(map(len, re.findall("`+", raw)), default=0)
        fence = "`" * max(3, longest_run + 1)
        return block._replace(shape=CODE, text=f"{fence}\n{block.text}\n{fence}")
    return block


def _add(found: list[Block], block: Block, source: Source) -> None:
    """Append the block, or join it to the words that introduce it."""
    if not found:
        found.append(block)
        return
    last = found[-1]
    if last.shape == PARAGRAPH and _illustrates(block, last):
        gap = "\n\n" if "\n" in source.text[last.end : block.start] else "\n"
        found[-1] = last._replace(text=last.text + gap + block.text, end=block.end, last_line=block.last_line)
    elif block.shape == ITEM and last.shape == PARAGRAPH and _is_lead(last):
        found[-1] = block._replace(lead=last.text)
    elif block.shape == ITEM and last.shape == ITEM:
        _add_item(found, block)
    else:
        found.append(block)


def _illustrates(block: Block, paragraph: Block) -> bool:
    """Code or a table means little without the words before it."""
    return block.shape == CODE or (block.text.startswith("|") and _is_lead(paragraph))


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
    """Whether it introduces what follows: it ends in a colon, or is a heading typed without its #."""
    text = paragraph.text.rstrip("*_ ")
    if len(text) > _LONGEST_LEAD or "```" in text or "~~~" in text:
        return False
    if text.endswith((":", "：")):
        return True
    return len(text) < 60 and not re.search(r"[\n:@]", text) and text[-1:] not in ".!?。"


def _marker(item: str) -> str:
    """Such as "- ", "2. " or "- [x] "."""
    marker = MARKER.match(item)
    assert marker
    number = re.match(r"\d+[.)]", item)
    bullet = number[0] if number else "-"
    if not marker[1]:
        return f"{bullet} "
    return f"{bullet} [x] " if marker[1] in "xX" else f"{bullet} [ ] "


def _extents(source: Source) -> Iterator[_Extent]:
    """Every block in order. What lies between the marked-up ones is paragraphs."""
    text = source.text
    done = 0
    for extent in sorted(_marked_up(text)):
        if extent.start < done or source.column(extent.start) >= 200:
            continue
        line_start = source.line_start(extent.start)
        if text[line_start : extent.start].strip():
            continue  # it is inside a quotation or a sentence
        yield from _paragraphs(text, done, line_start)
        done = source.line_end(extent.start + len(text[extent.start : extent.end].rstrip()) - 1)
        yield extent._replace(start=line_start, end=done)
    yield from _paragraphs(text, done, len(text))


def _marked_up(text: str) -> list[_Extent]:
    structure = markdown.parse(text)
    code = sorted(structure.fences + structure.open_fences)
    # Several lines above a ruler are a heading only to CommonMark.
    headings = [each for each in structure.headings if text[each.start : each.end].strip().count("\n") < 2]
    found = [_Extent(heading.start, heading.end, HEADING, heading.level) for heading in headings]
    items = [item for item in structure.items if item.parent < 0]
    # To CommonMark, an entry right below a bullet goes on with that bullet.
    found += [_Extent(*next(_cut_at_entries(text, item.start, item.end)), ITEM) for item in items]
    found += [_Extent(start, end, CODE) for start, end in code]
    found += [_Extent(start, end, _SAMPLE) for start, end in _samples(text, code)]
    found += [_Extent(start, end, COMMENT) for start, end in markdown.comments(text) if _LINE_END.match(text, end)]
    return found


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


def _paragraphs(text: str, start: int, end: int) -> Iterator[_Extent]:
    """Plain-text files often give one rule or dated entry a line, so a run of those is cut at each line."""
    filled = _FILLED_LINES.finditer(text, start, end)
    for paragraph in (span for each in filled for span in _cut_at_entries(text, *each.span())):
        lines = list(_LINE.finditer(text, *paragraph))
        is_one_a_line = all(
            (line[0].rstrip().endswith(_SENTENCE_END) and not following[0][0].islower()) or _DATED.match(following[0])
            for line, following in pairwise(lines)
        )
        for span in [line.span() for line in lines] if is_one_a_line else [paragraph]:
            yield _Extent(*span, PARAGRAPH)


def _cut_at_entries(text: str, start: int, end: int) -> Iterator[Span]:
    return pairwise([start, *(entry.start() for entry in _ENTRY.finditer(text, start + 1, end)), end])
