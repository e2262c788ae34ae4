"""Where a block goes in a file, and the splices that put it there, replace it or take it out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from zlib import crc32

from memtend.core import layout, state
from memtend.core.facts import Block, Fact, FactFile, Section
from memtend.core.markdown import PLACEHOLDER, Span
from memtend.core.text import Source, Splice

DEFAULT_SECTION = "Key Decisions"
# A sub-heading in the archive names the section that the facts below it came from, so they can go back there.
_FROM = "From "
# The end of the line before a block's closing footer, unless that line is blank.
_BEFORE_FOOTER = r"(?<=[^\n])(?=\n  <!-- id:.*\n\Z)"


def own_section(fact: Fact) -> str:
    """The section where a fact stands, or stood before it was archived; "" if the archive does not say."""
    if not fact.is_archived:
        return fact.section
    return next((each.removeprefix(_FROM) for each in fact.headings if each.startswith(_FROM)), "")


def into_section(file: FactFile, title: str, blocks: Sequence[str], fact_id: str = "") -> Splice:
    """Put blocks in a section, which is added if need be. The id picks their place in its list; with none, the end."""
    block = listed(blocks) if len(blocks) > 1 or "\n\n" in blocks[0] else blocks[0]
    section = file.section(title)
    return _within(file, section, block, fact_id) if section else _new_section(file, title, block)


def state_line(file: FactFile, entries: Sequence[state.Entry], key: str, value: str) -> Splice:
    """Set one line of the project's state, which is added if need be."""
    for entry in entries:
        if entry.key == key:
            gap = "" if file.source.text[entry.start - 1] in " \t" else " "
            return Splice(entry.start, entry.end, gap + value)
    return into_section(file, state.SECTION, [f"- **{key}:** {value}\n"])


def at_end(existing: str, text: str) -> Splice:
    """Add a paragraph or section after the existing text."""
    return Splice(len(existing), len(existing), _blank_line_after(existing) + text)


def without_placeholders(source: Source) -> Source:
    """Without lines such as "(none yet)", for a file that is getting its first entry."""
    return Source.decode(source.splice(Splice(*match.span()) for match in PLACEHOLDER().finditer(source.text)))


def archived(file: FactFile, occasion: str, groups: Mapping[str, Sequence[str]]) -> bytes:
    """An archive file with blocks added under a new heading. They are grouped by the section that they came from."""
    source = file.source if file.facts else without_placeholders(file.source)
    parts = [] if file.source.text.strip() else [f"# Archive {layout.stem(file.path)}\n"]
    parts.append(f"## {occasion}\n")
    for title, blocks in groups.items():
        parts += [f"### {_FROM}{title}\n", listed(blocks)]
    return source.splice([at_end(source.text, "\n".join(parts))])


def replacing(fact: Fact, block: str) -> list[Splice]:
    """Put a `portable` block where a fact stands. Facts that are nested in it stay, and follow the block."""
    source = fact.file.source
    if fills_its_file(fact):
        return [Splice(0, len(source.text), block)]
    margin = _margin(source, fact.start)
    lines = [margin + line if line.strip() else margin.rstrip() + line for line in block.splitlines(keepends=True)]
    edges = [fact.start, *(edge for hole in sorted(fact.holes) for edge in hole), fact.end]
    first, *rest = (Splice(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [first._replace(text="".join(lines)), *(each for each in rest if each.start < each.end)]


def listed(blocks: Sequence[str]) -> str:
    """Blocks as one list that formatters leave alone: all tight, or all spaced."""
    if all(block.startswith("- ") and "\n\n" not in block for block in blocks):
        return "".join(blocks)
    return "\n".join(map(_spaced, blocks))


def portable(fact: Fact) -> str:
    """A fact's block, fit to stand at the top level of another file. A thread file moves whole."""
    if fills_its_file(fact):
        return fact.file.source.text.strip("\n") + "\n"
    margin = _margin(fact.file.source, fact.start)
    return "".join(line.removeprefix(margin) for line in fact.block.splitlines(keepends=True))


def _new_section(file: FactFile, title: str, block: str) -> Splice:
    """The state goes first. Any other section goes before the open threads, or last."""
    text = file.source.text
    following = file.sections[0] if title == state.SECTION and file.sections else file.section("Open Threads")
    at = following.start if following else len(text)
    after = "\n" if following else ""
    return Splice(at, at, f"{_blank_line_after(text[:at])}## {title}\n\n{block}{after}")


def _within(file: FactFile, section: Section, block: str, fact_id: str) -> Splice:
    text = file.source.text
    start, end = _own_body(file, section)
    blocks = _blocks(file, start, end)
    if placeholder := _placeholder(text, start, end, blocks):
        return Splice(*placeholder, block)
    if blocks:
        return _among(text, blocks, block, fact_id)
    after_prose = file.source.line_end(len(text[:end].rstrip()) - 1)
    after = "" if text[after_prose : after_prose + 1] in ("", "\n") else "\n"
    at = max(after_prose, start)
    return Splice(at, at, _blank_line_after(text[:after_prose]) + block + after)


def _own_body(file: FactFile, section: Section) -> Span:
    """What stands under a heading, before any sub-heading."""
    for later in file.sections:
        if later.start > section.start:
            return section.body, later.start
    return section.body, section.end


def _blocks(file: FactFile, start: int, end: int) -> list[Block]:
    blocks: list[Block] = [*file.facts, *file.bullets]
    return sorted((each for each in blocks if start <= each.start < end), key=lambda each: each.start)


def _placeholder(text: str, start: int, end: int, blocks: Sequence[Block]) -> Span | None:
    """A line such as "(none yet)", if the section has no fact and no other bullet."""
    if any(isinstance(each, Fact) for each in blocks):
        return None
    for match in PLACEHOLDER().finditer(text, start, end):
        if all(each.span == match.span() for each in blocks):
            return match.span()
    return None


def _among(text: str, blocks: Sequence[Block], block: str, fact_id: str) -> Splice:
    """Insert a block into a list, at the place that its id picks, and spaced as the list is."""
    # Before an indented or numbered item, a new bullet would adopt it or restart the count.
    starts = [each.start for each in blocks if text[each.start] in "-*+"]
    gap = "\n" if _is_spaced_list(text, starts) else ""
    slot = crc32(fact_id.encode()) % (len(starts) + 1) if fact_id else len(starts)
    # mdformat spaces every part of a list that has one blank line, and prettier sets a spaced item apart.
    if any(map(_has_spaced_footer, blocks)):
        block = _spaced(block)
    if slot < len(starts):
        return Splice(starts[slot], starts[slot], block + ("\n" if "\n\n" in block else gap))
    last = max(blocks, key=lambda each: each.end)
    if "\n\n" in text[last.start : last.end]:
        gap = "\n"
    if text[last.end - 1] != "\n":
        gap += "\n"
    return Splice(last.end, last.end, gap + block)


def _is_spaced_list(text: str, starts: Sequence[int]) -> bool:
    """Whether at least half of its items follow a blank line."""
    spaced = sum(text[start - 2 : start] == "\n\n" for start in starts[1:])
    return len(starts) > 1 and 2 * spaced >= len(starts)


def _has_spaced_footer(block: Block) -> bool:
    return isinstance(block, Fact) and block.file.source.text.endswith("\n\n  ", 0, block.footer_span[0])


def _spaced(block: str) -> str:
    """With a blank line before the footer that ends it, unless it is a thread, which has a shape of its own."""
    return block if block.startswith("- [") else re.sub(_BEFORE_FOOTER, "\n", block)


def _blank_line_after(text: str) -> str:
    """The newlines that the text needs, to end in a blank line."""
    if not text or text.endswith("\n\n"):
        return ""
    return "\n" if text.endswith("\n") else "\n\n"


def fills_its_file(fact: Fact) -> bool:
    return fact.path.startswith(layout.THREADS) and len(fact.file.facts) == 1


def _margin(source: Source, start: int) -> str:
    line = source.text[start : source.line_end(start)]
    return line[: len(line) - len(line.lstrip(" \t>"))]


def removals(source: Source, facts: Sequence[Fact]) -> list[Splice]:
    """Facts that are nested in these stay, and move up a level."""
    # Both are keyed by the offset at which a line starts.
    replaced: dict[int, str] = {}
    outdents: Counter[int] = Counter()
    for fact in facts:
        nested = _nested_outdents(source, fact)
        outdents.update(nested)
        for line in _line_starts(source.text, fact.start, fact.end):
            if line not in nested:
                replaced[line] = ""
        replaced.update(_spacing_after_removal(source.text, fact))
    splices = [Splice(line, source.line_end(line), new) for line, new in replaced.items()]
    for line, width in outdents.items():
        if line not in replaced:
            opening = source.text[line : line + width]
            splices.append(Splice(line, line + len(opening) - len(opening.lstrip(" \t"))))
    return splices


def _nested_outdents(source: Source, fact: Fact) -> dict[int, int]:
    """For each line of the facts nested in this one, how far left it moves."""
    outdents = {}
    for start, end in fact.holes:
        deeper = len(_margin(source, start)) - len(_margin(source, fact.start))
        for line in _line_starts(source.text, start, end):
            outdents[line] = max(0, deeper)
    return outdents


def _spacing_after_removal(text: str, fact: Fact) -> dict[int, str]:
    """Lines to replace, so that the neighbours of a removed fact keep their meaning and spacing."""
    following = text[fact.end : fact.end + 1]
    if text[fact.start] == "1" and following.isdigit() and text[fact.start - 2] != "\n":
        return {fact.start: "\n"}  # only a list that starts at 1 may follow a paragraph directly
    if not fact.holes and text[fact.start - 2 : fact.start] == "\n\n" and following == "\n":
        return {fact.end: ""}  # one of the two blank lines around it
    return {}


def _line_starts(text: str, start: int, end: int) -> list[int]:
    return [start, *(start + match.end() for match in re.finditer("\n", text[start : end - 1]))]
