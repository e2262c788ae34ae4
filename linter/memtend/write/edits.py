"""The splices that planners are made of: placing and removing blocks, and setting fields."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from zlib import crc32

from memtend.core import footer, layout, state, wording
from memtend.core.errors import Refusal
from memtend.core.facts import Block, Fact, FactFile, Section
from memtend.core.markdown import PLACEHOLDER, Span
from memtend.core.text import Source, Splice
from memtend.write.draft import Draft


def set_fields(draft: Draft, updates: Iterable[tuple[Fact, Mapping[str, str | None]]]) -> None:
    """The facts must come from `draft.memory` as it is now."""
    splices: dict[str, list[Splice]] = {}
    for fact, fields in updates:
        if not (fact.footer.startswith("<!--") and fact.footer.endswith("-->")):
            raise Refusal(f"{fact.path}:{fact.footer_line}: the footer is malformed", f"write it as {footer.SHAPE}")
        splices.setdefault(fact.path, []).append(Splice(*fact.footer_span, footer.updated(fact.footer, fields)))
    for path, edits in splices.items():
        draft.splice(path, edits)


def set_state(draft: Draft, key: str, value: str) -> None:
    if entry := draft.memory.state_entry(key):
        gap = "" if draft.memory.continuity.source.text[entry.start - 1] in " \t" else " "
        draft.splice(layout.CONTINUITY, [Splice(entry.start, entry.end, gap + value)])
    else:
        place(draft, state.SECTION, f"- **{key}:** {value}\n")


def append(draft: Draft, path: str, text: str) -> None:
    """Add a paragraph or section at the end of a file."""
    existing = draft.memory.source(path).text
    draft.splice(path, [Splice(len(existing), len(existing), _blank_line_after(existing) + text)])


def place(draft: Draft, title: str, block: str, fact_id: str = "") -> None:
    """Put a block in a section of continuity, which is added if need be. With no id it goes last.

    Its place among the bullets depends on the id, so that two branches seldom insert at the same
    line, and a forge can merge them as text.
    """
    file = draft.memory.continuity
    text = file.source.text
    block = _spaced(block) if "\n\n" in block else block
    if not (section := file.section(title)):
        following = file.sections[0] if title == state.SECTION and file.sections else file.section("Open Threads")
        at = following.start if following else len(text)
        addition = f"{_blank_line_after(text[:at])}## {title}\n\n{block}" + ("\n" if following else "")
        draft.splice(file.path, [Splice(at, at, addition)])
        return
    start, end = body = _own_body(file, section)
    blocks = _blocks(file, body)
    has_facts = any(isinstance(each, Fact) for each in blocks)
    placeholders = () if has_facts else PLACEHOLDER().finditer(text, *body)
    if placeholder := next((each for each in placeholders if all(one.span == each.span() for one in blocks)), None):
        draft.splice(file.path, [Splice(*placeholder.span(), block)])
    elif blocks:
        draft.splice(file.path, [_between(text, blocks, block, fact_id)])
    else:
        at = file.source.line_end(len(text[:end].rstrip()) - 1)
        addition = _blank_line_after(text[:at]) + block + ("\n" if text[at : at + 1] not in "\n" else "")
        draft.splice(file.path, [Splice(max(at, start), max(at, start), addition)])


def _own_body(file: FactFile, section: Section) -> Span:
    """What stands under a heading, before any sub-heading."""
    return section.body, next((each.start for each in file.sections if each.start > section.start), section.end)


def _blocks(file: FactFile, body: Span) -> list[Block]:
    blocks: list[Block] = [*file.facts, *file.bullets]
    return sorted((each for each in blocks if body[0] <= each.start < body[1]), key=lambda each: each.start)


def _between(text: str, blocks: Sequence[Block], block: str, fact_id: str) -> Splice:
    # Before an indented or numbered item, a new bullet would adopt it or restart the count.
    starts = [each.start for each in blocks if text[each.start] in "-*+"]
    spaced = sum(text[start - 2 : start] == "\n\n" for start in starts[1:]) * 2 >= len(starts) > 1
    gap = "\n" if spaced else ""
    slot = crc32(fact_id.encode()) % (len(starts) + 1) if fact_id else len(starts)
    # mdformat spaces every part of a list that has one blank line, and prettier sets a spaced item apart.
    if any(isinstance(each, Fact) and _has_spaced_footer(each) for each in blocks):
        block = _spaced(block)
    if slot < len(starts):
        return Splice(starts[slot], starts[slot], block + ("\n" if "\n\n" in block else gap))
    last = max(blocks, key=lambda each: each.end)
    end = last.end
    gap = "\n" if "\n\n" in text[last.start : end] else gap
    return Splice(end, end, ("" if text[end - 1] == "\n" else "\n") + gap + block)


def _has_spaced_footer(fact: Fact) -> bool:
    return fact.file.source.text.endswith("\n\n  ", 0, fact.footer_span[0])


def _spaced(block: str) -> str:
    """With a blank line before the footer that ends it, unless it is a thread, which has a shape of its own."""
    return re.sub(r"(?<=[^\n])(?=\n  <!-- id:.*\n\Z)", "\n", block) if not block.startswith("- [") else block


def listed(blocks: Sequence[str]) -> str:
    """Blocks as one list that formatters leave alone: all tight, or all spaced."""
    if all(block.startswith("- ") and "\n\n" not in block for block in blocks):
        return "".join(blocks)
    return "\n".join(map(_spaced, blocks))


def _blank_line_after(text: str) -> str:
    return "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"


def lay_out_thread(draft: Draft, thread_id: str) -> None:
    """Give a new thread the one shape that both prettier and mdformat leave alone.

    The first paragraph hangs under its own first word. If it is the only one, so does the footer.
    """
    thread = draft.memory.by_id[thread_id]
    first, *rest = thread.file.source.text[thread.start : thread.footer_span[0]].rstrip().split("\n")
    hanging = wording.hanging_lines(rest)
    lines = [first, *(f"    {line}" for line in rest[:hanging]), *rest[hanging:]]
    gap = "\n\n  " if rest[hanging:] else "\n      "
    draft.splice(thread.path, [Splice(thread.start, thread.footer_span[0], "\n".join(lines) + gap)])


def portable(fact: Fact) -> str:
    """A fact's block, fit to stand at the top level of another file. A thread file moves whole."""
    if _fills_its_file(fact):
        return fact.file.source.text.strip("\n") + "\n"
    margin = _margin(fact.file.source, fact.start)
    return "".join(line.removeprefix(margin) for line in fact.block.splitlines(keepends=True)) if margin else fact.block


def remove(draft: Draft, facts: Iterable[Fact]) -> None:
    """Take facts out of their files. Those nested in them stay, and move up a level."""
    for path, group in groupby(sorted(facts, key=lambda fact: fact.path), lambda fact: fact.path):
        leaving = list(group)
        if _fills_its_file(leaving[0]):
            draft.put(path, None)
        else:
            draft.splice(path, _removals(leaving))


def _fills_its_file(fact: Fact) -> bool:
    return fact.path.startswith(layout.THREADS) and len(fact.file.facts) == 1


def _margin(source: Source, start: int) -> str:
    line = source.text[start : source.line_end(start)]
    return line[: len(line) - len(line.lstrip(" \t>"))]


def _removals(facts: Sequence[Fact]) -> list[Splice]:
    file = facts[0].file
    source, text = file.source, file.source.text

    def lines(start: int, end: int) -> list[int]:
        return [start, *(match.end() + start for match in re.finditer("\n", text[start : end - 1]))]

    replaced: dict[int, str] = {}
    outdent: Counter[int] = Counter()
    for fact in facts:
        kept = {line for hole in fact.holes for line in lines(*hole)}
        replaced |= {line: "" for line in lines(*fact.span) if line not in kept}
        for hole in fact.holes:
            deeper = len(_margin(source, hole[0])) - len(_margin(source, fact.start))
            outdent.update(dict.fromkeys(lines(*hole), max(0, deeper)))
        if text[fact.start] == "1" and text[fact.end : fact.end + 1].isdigit() and text[fact.start - 2] != "\n":
            replaced[fact.start] = "\n"  # only a list that starts at 1 may follow a paragraph directly
        elif not fact.holes and text[fact.start - 2 : fact.start] == "\n\n" and text[fact.end : fact.end + 1] == "\n":
            replaced[fact.end] = ""
    splices = [Splice(line, source.line_end(line), new) for line, new in replaced.items()]
    for line, width in outdent.items():
        if line not in replaced:
            opening = text[line : line + width]
            splices.append(Splice(line, line + len(opening) - len(opening.lstrip(" \t"))))
    return splices
