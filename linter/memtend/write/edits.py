"""The splices that planners are made of: placing and removing blocks, and setting fields."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from zlib import crc32

from memtend.core import footer, layout, state, wording
from memtend.core.decay import Decay
from memtend.core.errors import Refusal
from memtend.core.facts import Block, Fact, FactFile, Section
from memtend.core.markdown import PLACEHOLDER, Span
from memtend.core.memory import Memory
from memtend.core.text import Source, Splice
from memtend.write.draft import Draft

# The end of the line before a block's closing footer, unless that line is blank.
_BEFORE_FOOTER = r"(?<=[^\n])(?=\n  <!-- id:.*\n\Z)"


def set_fields(draft: Draft, updates: Iterable[tuple[Fact, Mapping[str, str | None]]]) -> None:
    """Set footer fields, or remove them for None. The facts must come from `draft.memory` as it is now."""
    splices: dict[str, list[Splice]] = {}
    for fact, fields in updates:
        if not footer.is_closed(fact.footer):
            raise Refusal(f"{fact.path}:{fact.footer_line}: the footer is malformed", f"write it as {footer.SHAPE}")
        splices.setdefault(fact.path, []).append(Splice(*fact.footer_span, footer.updated(fact.footer, fields)))
    for path, edits in splices.items():
        draft.splice(path, edits)


def set_state(draft: Draft, key: str, value: str) -> None:
    """Set one line of the project's state, which is added if need be."""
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
    if "\n\n" in block:
        block = _spaced(block)
    if section := file.section(title):
        edit = _into_section(file, section, block, fact_id)
    else:
        edit = _new_section(file, title, block)
    draft.splice(file.path, [edit])


def listed(blocks: Sequence[str]) -> str:
    """Blocks as one list that formatters leave alone: all tight, or all spaced."""
    if all(block.startswith("- ") and "\n\n" not in block for block in blocks):
        return "".join(blocks)
    return "\n".join(map(_spaced, blocks))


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
    return "".join(line.removeprefix(margin) for line in fact.block.splitlines(keepends=True))


def remove(draft: Draft, facts: Iterable[Fact]) -> None:
    """Take facts out of their files. Those nested in them stay, and move up a level."""
    by_path: dict[str, list[Fact]] = {}
    for fact in facts:
        by_path.setdefault(fact.path, []).append(fact)
    for path, leaving in sorted(by_path.items()):
        if _fills_its_file(leaving[0]):
            draft.put(path, None)
        else:
            draft.splice(path, _removals(leaving[0].file.source, leaving))


def remove_placeholders(draft: Draft, path: str) -> None:
    """Take out lines such as "(none yet)", from a file that is getting its first entry."""
    text = draft.memory.source(path).text
    draft.splice(path, [Splice(*match.span()) for match in PLACEHOLDER().finditer(text)])


def _new_section(file: FactFile, title: str, block: str) -> Splice:
    """The state goes first. Any other section goes before the open threads, or last."""
    text = file.source.text
    following = file.sections[0] if title == state.SECTION and file.sections else file.section("Open Threads")
    at = following.start if following else len(text)
    after = "\n" if following else ""
    return Splice(at, at, f"{_blank_line_after(text[:at])}## {title}\n\n{block}{after}")


def _into_section(file: FactFile, section: Section, block: str, fact_id: str) -> Splice:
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


def _fills_its_file(fact: Fact) -> bool:
    return fact.path.startswith(layout.THREADS) and len(fact.file.facts) == 1


def _margin(source: Source, start: int) -> str:
    line = source.text[start : source.line_end(start)]
    return line[: len(line) - len(line.lstrip(" \t>"))]


def _removals(source: Source, facts: Sequence[Fact]) -> list[Splice]:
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


def refresh(draft: Draft, only: Collection[str] | None = None) -> list[str]:
    """Recompute counters, tiers and missing origins of live facts. Returns the ids that changed."""
    decay = Decay(draft.memory)
    facts = [fact for fact in draft.memory.live if only is None or fact.id in only]
    return _set(draft, [(fact, _derived(decay, fact)) for fact in facts])


def mend_future_dates(draft: Draft) -> list[str]:
    """A fact that a wrong clock dated ahead would not age, so it starts from today. Returns the ids that changed."""
    memory = draft.memory
    if len(memory.future_logs) >= len(memory.counted_logs):
        return []  # the wrong clock may well be this one
    decay = Decay(memory)
    wanted = []
    for fact in memory.live:
        dates = {key: fact.fields.get(key, "") for key in footer.DATES}
        ahead = [key for key, date in dates.items() if footer.looks_like_date(date) and date > memory.horizon]
        if decay.standing(fact).tier not in footer.DECIDED_TIERS:
            wanted.append((fact, dict.fromkeys(ahead, draft.today)))
    return _set(draft, wanted)


def complete_links(draft: Draft) -> list[str]:
    """Write each supersession at both ends. Returns the ids that changed."""
    memory = draft.memory
    wanted: dict[Fact, dict[str, str]] = {}
    predecessors: dict[Fact, list[str]] = {}
    for old_id, successors in memory.successors.items():
        old = _only_fact(memory, old_id)
        if not old:
            continue
        wanted[old] = _retirement(old, successors)
        for new_id in successors:
            new = _only_fact(memory, new_id)
            if new and not new.is_archived and old_id not in new.supersedes:
                predecessors.setdefault(new, new.supersedes).append(old_id)
    for successor, old_ids in predecessors.items():
        wanted.setdefault(successor, {})["supersedes"] = footer.joined(old_ids)
    return _set(draft, list(wanted.items()))


def _only_fact(memory: Memory, fact_id: str) -> Fact | None:
    return None if memory.is_ambiguous(fact_id) else memory.by_id.get(fact_id)


def _retirement(old: Fact, successors: list[str]) -> dict[str, str]:
    """The fields that mark a fact as superseded. An archived one that names a successor keeps its tier."""
    fields = {}
    if not (old.is_archived and old.superseded_by):
        fields["tier"] = "superseded"
    if set(successors) - set(old.superseded_by):
        fields["superseded-by"] = footer.joined(successors)
    return fields


def _set(draft: Draft, wanted: list[tuple[Fact, dict[str, str]]]) -> list[str]:
    updates = [(fact, fields) for fact, fields in wanted if not fields.items() <= fact.fields.items()]
    set_fields(draft, updates)
    return [fact.id for fact, _ in updates]


def _derived(decay: Decay, fact: Fact) -> dict[str, str]:
    standing = decay.standing(fact)
    if standing.tier in footer.DECIDED_TIERS:
        return {}
    fields = {"uses": str(standing.uses)}
    if last_used := standing.last_used or fact.fields.get("last_used") or fact.created:
        fields["last_used"] = last_used
    if standing.decays:
        fields["tier"] = standing.tier
    if not fact.origin and (origin := _origin(decay, fact)):
        fields["origin"] = origin
    return fields


def _origin(decay: Decay, fact: Fact) -> str:
    """The log that says it created the fact, else the first that names it on the day it was created."""
    naming = decay.naming(fact.id)
    for log in naming:
        if any("creat" in each.label and each.id == fact.id for each in log.references):
            return log.name
    if naming and naming[0].date == fact.created:
        return naming[0].name
    return ""
