"""The CommonMark structure that memory files rely on: headings, list items, code and comments."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from memtend.core.text import pattern

Span = tuple[int, int]

# Links, entities and underscores never change block structure, and parsing them is most of the work.
_INERT = bytes.maketrans(b"?<[]&!\0", b"%%%%%%%")

_FILLER = (
    r"(?: (?:is|has|been|archived|recorded|defined|added|here|yet|currently|open|so far|for now|right now|to date"
    r"|at (?:this time|present|the moment)))"
)
# What a memory lists. "No decisions yet" is a placeholder, while "No tests yet" is a fact.
_LISTED = r"(?:fact|decision|convention|invariant|procedure|preference|thread|task|question|entrie|item|note|session)s"
_NOTHING = rf"(?:none|empty|nothing|n/?a|tbd|no (?:(?:open|key|archived) )?{_LISTED}(?={_FILLER})){_FILLER}*+"
_IN_PARENTHESES = rf"\((?:{_NOTHING}|no \w+ (?:yet|archived){_FILLER}*+)(?: ?[—–;,.-][^()\n]*)?\)"
# A line that stands in for an empty list: "- None yet.", "_TBD_". Only in parentheses may it go on to explain itself.
PLACEHOLDER = pattern(
    rf"^[ \t]*+(?:[-*+|][ \t]++)?[_*`]*+(?:{_IN_PARENTHESES}|{_NOTHING})[.!…_*`| \t]*+(?:\n|\Z)",
    re.IGNORECASE | re.MULTILINE,
)


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    title: str


class Item(NamedTuple):
    """A list item, from its marker. `parent` is a position in `Structure.items`, or -1."""

    start: int
    end: int
    parent: int
    depth: int


class Structure(NamedTuple):
    headings: list[Heading]
    items: list[Item]
    fences: list[Span]
    inline_code: list[Span]
    open_fences: list[Span]
    indented_code: list[Span]


def parse(text: str) -> Structure:
    import pyromark  # not at the top: a hook that finds its files cached parses nothing

    found = Structure([], [], [], [], [], [])
    parents = [-1]
    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(_masked(text))
    for event, where in events:
        if event == "SoftBreak" or "Text" in event:
            continue
        start, end = where["start"], where["end"]
        if event == {"End": "Item"}:
            parents.pop()
        elif event == {"Start": "Item"}:
            found.items.append(Item(_marker_start(text, start), end, parents[-1], len(parents)))
            parents.append(len(found.items) - 1)
        elif "Code" in event:
            found.inline_code.append((start, end))
        elif "Start" in event and isinstance(event["Start"], dict):
            _add_block(found, text, event["Start"], (start, end), in_list=len(parents) > 1)
    return found


def fences(text: str) -> list[Span]:
    """Closed code fences. Most files have none, and need no parse."""
    return parse(text).fences if "```" in text or "~~~" in text else []


def comments(text: str) -> Iterator[Span]:
    """HTML comments that close before another one opens."""
    start = text.find("<!--")
    while start >= 0:
        following = text.find("<!--", start + 4)
        end = text.find("-->", start + 4, following if following >= 0 else None)
        if end >= 0 and not is_escaped(text, start):
            yield start, end + 3
        start = following


def is_placeholder(text: str) -> bool:
    """Whether a text, with or without its bullet, is blank or just one `PLACEHOLDER`."""
    return not text.strip(" \t\n()_*.") or PLACEHOLDER().fullmatch(text.strip()) is not None


def is_escaped(text: str, offset: int) -> bool:
    """Whether an odd number of backslashes stands before this character."""
    start = offset
    while start and text[start - 1] == "\\":
        start -= 1
    return (offset - start) % 2 == 1


def blanked(text: str, spans: Sequence[Span]) -> str:
    """The text with these spans turned to spaces, so that offsets and line numbers hold."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            parts += [text[done:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
            done = end
    return "".join([*parts, text[done:]])


def inside(offset: int, spans: Sequence[Span]) -> bool:
    """Whether one of these sorted, disjoint spans holds the offset."""
    position = bisect_right(spans, offset, key=lambda span: span[0])
    return position > 0 and offset < spans[position - 1][1]


def plain_title(title: str) -> str:
    """A heading's words in lower case, so that emphasis, emoji and numbering do not hide a section."""
    return " ".join(re.findall(r"[^\W\d_]+", title.lower()))


def _masked(text: str) -> str:
    """An ASCII stand-in of the same length, because the parser reports byte offsets.

    Only whole comments stay HTML: a stray `<details>` or an unclosed `<!--` would swallow the bullets below it.
    """
    data = bytearray(text.replace("\xa0", " ").encode("ascii", "replace").translate(_INERT).replace(b"**", b"%%"))
    for start, _ in comments(text):
        data[start : start + 2] = b"<!"
    return data.decode()


def _marker_start(text: str, start: int) -> int:
    """After a tab, the start that the parser reports can fall short of the marker."""
    while text[start] in " \t\n":
        start += 1
    return start


def _add_block(found: Structure, text: str, tag: dict[str, Any], span: Span, in_list: bool) -> None:
    """Record a heading or a code block. A heading in a list or a quote opens no section."""
    start, end = span
    if "Heading" in tag:
        if not (in_list or text.endswith((">", "> "), 0, start)):
            title = text[start:end].partition("\n")[0].strip(" \t#")
            level = int(tag["Heading"]["level"].removeprefix("H"))
            found.headings.append(Heading(start, end, level, title))
    elif "CodeBlock" in tag:
        if tag["CodeBlock"] == "Indented":
            found.indented_code.append(span)
        elif _is_closed(text[start:end]):
            found.fences.append(span)
        else:
            found.open_fences.append(span)


def _is_closed(block: str) -> bool:
    first, _, rest = block.strip().partition("\n")
    fence = first[: len(first) - len(first.lstrip(first[0]))]
    last = rest.rpartition("\n")[2].strip(" \t>")
    return last.startswith(fence) and not last.strip(fence[0])
