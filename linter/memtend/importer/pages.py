"""Writing imported items as markdown pages: rules into the instructions, and history into dated pages.

Items keep the headings that they had, and are quoted so that they forge no others.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memtend.core import layout, placement
from memtend.core.outline import MARKER
from memtend.core.text import Source, Splice, shorten
from memtend.importer import blocks, ledger
from memtend.importer.items import Item, safe_line
from memtend.importer.ledger import StoredRule
from memtend.secrets.scanner import redact
from memtend.write import edits, quoting
from memtend.write.draft import Draft

# The level of the items' outermost headings.
_RULE_LEVEL, _HISTORY_LEVEL = 3, 2
# Agents begin to cut their own instruction files short at this size.
_HEAVY_BYTES = 32 * 1024
_QUOTED_HEADING = r"(?m)^([ \t]*+>[ \t>]*+)(?=#{1,6}(?:[ \t]|$)|[-=]++[ \t]*$)"
_NO_ITEM = Item("", "", 0, 0)


class Rules(NamedTuple):
    """All of one source's rules, in order, and the keys of those that are new."""

    source: str
    items: Sequence[Item]
    new: Collection[str]


def add_rules(draft: Draft, batches: Sequence[Rules]) -> None:
    """Each source gets one section, which later imports extend."""
    stored: dict[str, list[StoredRule]] = {}
    for rule in ledger.stored_rules(draft.memory):
        stored.setdefault(rule.source, []).append(rule)
    splices: list[Splice] = []
    sections = []
    for rules in batches:
        section = stored.get(rules.source)
        if section and not section[-1].item.scope:
            splices += _extend(draft, rules, section)
        else:
            new = [item for item in rules.items if item.key in rules.new]
            sections.append(f"## {ledger.SECTION}`{rules.source}`\n{_rendered(rules.source, new, _RULE_LEVEL)}")
    draft.splice(layout.INSTRUCTIONS, splices)
    if sections:
        title = [] if draft.memory.source(layout.INSTRUCTIONS).text.strip() else ["# Instructions\n"]
        edits.append(draft, layout.INSTRUCTIONS, "\n".join([*title, *sections]))
    _warn_if_heavy(draft)


def add_history(draft: Draft, source: str, items: Sequence[Item], date: str) -> list[str]:
    """Returns the pages, which are searched but never counted as logs. `date` is for the items that have none."""
    slug = "-".join(re.findall(r"[a-z0-9]+", source.lower().removesuffix(".md")))[-60:].strip("-") or "notes"
    dated: dict[str, list[Item]] = {}
    for item in items:
        dated.setdefault(item.date or date, []).append(item)
    paths = [f"{layout.IMPORTED}{when}-{slug}.md" for when in dated]
    for path, (when, group) in zip(paths, dated.items(), strict=True):
        time = f" {when[11:13]}:{when[13:15]}" if when[11:] else ""
        title = f"# {when[:10]}{time}, imported from `{source}`\n"
        old = Source.decode(draft.changes[path] or b"") if path in draft.changes else draft.before.source(path)
        text = ("" if old.text.startswith(title) else title) + _rendered(source, group, _HISTORY_LEVEL)
        draft.put(path, old.splice([placement.at_end(old.text, text.lstrip("\n"))]))
    return paths


def _warn_if_heavy(draft: Draft) -> None:
    size = len(draft.memory.source(layout.INSTRUCTIONS).text.encode(errors="replace"))
    if size > _HEAVY_BYTES:
        draft.warnings.append(
            f"{layout.INSTRUCTIONS} is now {size // 1024} KiB, and agents read all of it in every session; "
            "delete the sections that are better left in their own files, and a later import will not bring them back"
        )


def _extend(draft: Draft, rules: Rules, section: Sequence[StoredRule]) -> Iterator[Splice]:
    """Put each new rule in place of one that it only adds lines to, or after its neighbour in the source, or last."""
    stored = _by_key(section)
    said = {item.key for item in rules.items}
    dropped = {each.block.text.partition("\n")[0]: each.block for key, each in stored.items() if key not in said}
    additions: dict[tuple[int, Item], list[Item]] = {}
    for _, siblings in groupby(rules.items, lambda item: item.headings):
        place = section[-1].block.end, section[-1].item
        for item in siblings:
            if item.key in stored:
                place = stored[item.key].block.end, item
            elif item.key in rules.new and (old := _take_extended(dropped, item)):
                yield Splice(old.start, old.end, _block(item) + "\n")
            elif item.key in rules.new:
                additions.setdefault(place, []).append(item)
    text = draft.memory.source(layout.INSTRUCTIONS).text
    for (at, last), items in additions.items():
        yield _insertion(text, at, _rendered(rules.source, items, _RULE_LEVEL, last), bool(items[-1].marker))
    for line in dropped:
        words = shorten(safe_line(line), 60)
        draft.warnings.append(f'{rules.source} no longer says "{words}", but {layout.INSTRUCTIONS} does')


def _by_key(section: Sequence[StoredRule]) -> dict[str, StoredRule]:
    content = [each for each in section if each.block.shape != blocks.HEADING]
    return {item.key: each for item, each in zip(ledger.keyed(each.item for each in content), content, strict=True)}


def _insertion(text: str, at: int, added: str, ends_in_list: bool) -> Splice:
    """On lines of its own, and with a blank one below unless its list goes on there."""
    is_joined = (ends_in_list and MARKER.match(text, at)) or text[at : at + 1] in ("", "\n")
    return Splice(at, at, "\n" * (text[at - 1] != "\n") + added + ("" if is_joined else "\n"))


def _take_extended(dropped: dict[str, blocks.Block], item: Item) -> blocks.Block | None:
    """`dropped` is by first line."""
    lines = item.text.split("\n")
    for line in lines:
        if line in dropped and set(dropped[line].text.split("\n")) <= set(lines):
            return dropped.pop(line)
    return None


def _rendered(source: str, items: Sequence[Item], level: int, last: Item = _NO_ITEM) -> str:
    """Whole lines, fit to follow those of the item `last`. `level` is that of the outermost headings."""
    parts: list[str] = []
    for item in items:
        opening = _opening(source, last, item, level)
        is_tight = item.marker and last.marker and not opening and "\n\n" not in last.text
        if not is_tight:
            parts.append("\n")
        parts.append("\n\n".join([*opening, _block(item)]) + "\n")
        last = item
    # A heading or a neighbour can show a word to be a secret.
    return redact("".join(parts))[0]


def _opening(source: str, last: Item, item: Item, level: int) -> list[str]:
    """The headings and lead that must stand between two items."""
    headings = _headings_between(_headings(source, last), _headings(source, item), level)
    if item.lead:
        return [*headings, _quoted(item.lead)] if headings or item.lead != last.lead else []
    if last.lead and item.marker and not (headings or blocks.is_numbered(item.marker)):
        return ["* * *"]  # so that it does not seem to follow from the other list's lead
    return headings


def _headings(source: str, item: Item) -> tuple[str, ...]:
    """Without a title that only repeats the file's name."""
    is_name = item.headings and "." in item.headings[0] and source.lower().endswith(item.headings[0].lower())
    return item.headings[1:] if is_name else item.headings


def _headings_between(above: Sequence[str], wanted: Sequence[str], level: int) -> list[str]:
    shared = 0
    while shared < min(len(above), len(wanted)) and above[shared] == wanted[shared]:
        shared += 1
    # Going back up to a heading's own text takes that heading again.
    first = max(0, shared - 1) if len(above) > shared == len(wanted) else shared
    return [f"{'#' * min(level + at, 6)} {quoting.quoted_line(wanted[at])}" for at in range(first, len(wanted))]


def _block(item: Item) -> str:
    if not item.marker:
        return _quoted(item.text)
    return item.marker + quoting.indented(quoting.item_text(item.text), " " * (item.marker.index(" ") + 1))


def _quoted(text: str) -> str:
    """As a block of its own, which unlike a list item may open with a code fence, or quote a heading."""
    text = quoting.quoted(f".\n\n{text}")[3:]
    return re.sub(_QUOTED_HEADING, r"\1\\", text)
