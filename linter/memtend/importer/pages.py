"""Writing imported items as markdown pages: rules into the instructions, and history into dated pages.

Items keep the headings that they had, and are quoted so that they forge no others.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memtend.core import layout
from memtend.core.outline import MARKER
from memtend.core.statements import essence, terms
from memtend.core.text import Splice
from memtend.importer import blocks, ledger
from memtend.importer.blocks import Block
from memtend.importer.items import Item
from memtend.importer.ledger import StoredRule
from memtend.secrets.scanner import redact
from memtend.write import edits, quoting
from memtend.write.draft import Draft
from memtend.write.duplicates import similarity

# The level of the items' outermost headings.
_RULE_LEVEL, _HISTORY_LEVEL = 3, 2
_REWORDED = 0.6
# Past this many pairs, a source was rewritten rather than edited, and its rules are not matched up.
_MOST_COMPARED = 20_000
# Agents begin to cut their own instruction files short at this size.
_HEAVY_BYTES = 32 * 1024
_QUOTED_HEADING = r"(?m)^([ \t]*+>[ \t>]*+)(?=#{1,6}(?:[ \t]|$)|[-=]++[ \t]*$)"
_NO_ITEM = Item("", "", 0, 0)


class Rules(NamedTuple):
    """All of one source's rules, in order, and the keys of those that are new."""

    source: str
    items: Sequence[Item]
    new: Collection[str]


class History(NamedTuple):
    """One source's new history. `date` is for the items that have none."""

    source: str
    date: str
    items: Sequence[Item]


class _Place(NamedTuple):
    """After, or before, the block at this position of a section."""

    position: int
    is_before: bool = False


def add_rules(draft: Draft, batches: Sequence[Rules], imported: Collection[tuple[str, str]]) -> None:
    """Each source gets one section, which later imports extend. `imported` is the ledger's entries."""
    stored: dict[tuple[str, str], list[StoredRule]] = {}
    for rule in ledger.stored_rules(draft.memory):
        stored.setdefault((rule.source, essence(rule.item.scope)), []).append(rule)
    known = {source for source, _ in stored}
    splices: list[Splice] = []
    sections = []
    for rules in batches:
        if section := stored.get((rules.source, essence(rules.items[0].scope))):
            splices += _extend(draft, rules, _Section(rules.source, section), imported)
            continue
        if rules.source in known:
            draft.warnings.append(f"{rules.source} has a new scope and so a new section; delete the old one")
        sections.append(_new_section(rules))
    draft.splice(layout.INSTRUCTIONS, splices)
    if sections:
        title = [] if draft.memory.source(layout.INSTRUCTIONS).text.strip() else ["# Instructions\n"]
        edits.append(draft, layout.INSTRUCTIONS, "\n".join([*title, *sections]))
    _warn_if_heavy(draft)


def add_history(draft: Draft, batches: Sequence[History]) -> dict[str, list[str]]:
    """Returns the pages by source. They are searched, but never counted as logs."""
    pages: dict[str, list[str]] = {}
    additions: dict[str, list[str]] = {}
    for batch in batches:
        dated: dict[str, list[Item]] = {}
        for item in batch.items:
            dated.setdefault(item.date or batch.date, []).append(item)
        for date, items in dated.items():
            path = _history_path(batch.source, date)
            parts = additions.setdefault(path, [])
            title = _history_title(batch.source, date)
            if not draft.before.source(path).text.startswith(title):
                parts.append(f"\n{title}")
            parts.append(_rendered(batch.source, items, _HISTORY_LEVEL))
            pages.setdefault(batch.source, []).append(path)
    for path, parts in additions.items():
        _append_history(draft, path, "".join(parts))
    return pages


def _history_path(source: str, date: str) -> str:
    words = re.findall(r"[a-z0-9]+", source.lower().removesuffix(".md"))
    slug = "-".join(words)[-60:].strip("-") or "notes"
    return f"{layout.IMPORTED}{date}-{slug}.md"


def _history_title(source: str, date: str) -> str:
    day, time = date[:10], date[11:]
    when = f"{day} {time[:2]}:{time[2:4]}" if time else day
    return f"# {when}, imported from `{source}`\n"


def _append_history(draft: Draft, path: str, text: str) -> None:
    old = draft.before.source(path)
    if not old.text:
        text = text.lstrip()
    elif not old.text.endswith("\n"):
        text = f"\n{text}"
    draft.put(path, old.splice([Splice(len(old.text), len(old.text), text)]))


def _new_section(rules: Rules) -> str:
    text = f"## {ledger.SECTION}`{rules.source}`\n"
    if scope := rules.items[0].scope:
        text += f"\n{_quoted(scope)}\n"
    return text + _rendered(rules.source, [item for item in rules.items if item.key in rules.new], _RULE_LEVEL)


def _warn_if_heavy(draft: Draft) -> None:
    size = len(draft.memory.source(layout.INSTRUCTIONS).text.encode(errors="replace"))
    if size > _HEAVY_BYTES:
        draft.warnings.append(
            f"{layout.INSTRUCTIONS} is now {size // 1024} KiB, and agents read all of it in every session; "
            "delete the sections that are better left in their own files, and a later import will not bring them back"
        )


class _Section:
    """One source's section of the instructions. Its headings, lists and rules are known by position."""

    def __init__(self, source: str, stored: Sequence[StoredRule]) -> None:
        self.source = source
        self.stored = stored
        self._paths = [self._path(each.item) for each in stored]
        self._leads = [ledger.loosely(each.item.lead) for each in stored]
        self._openings: dict[tuple[tuple[str, ...], str], int] = {}
        self._ends: dict[tuple[str, ...], int] = {}
        for position, path in enumerate(self._paths):
            self._openings.setdefault((path, self._leads[position]), position)
            for depth in range(len(path) + 1):
                self._ends[path[:depth]] = position
        if stored[0].item.scope:
            self._openings[(), ""] = 1  # after the sentence that gives the scope
        content = [position for position, each in enumerate(stored) if each.block.shape != blocks.HEADING]
        self._rules = list(ledger.keyed(stored[position].item for position in content))
        self.positions = {item.key: position for item, position in zip(self._rules, content, strict=True)}

    def dropped(self, rules: Rules, imported: Collection[tuple[str, str]]) -> list[int]:
        """The rules that were imported and are no longer in the source. They may be earlier wordings of new ones."""
        taken = set()
        for item in self._rules:
            if (item.key, self.source) in imported or (item.loose_key, self.source) in imported:
                taken.add(item.key)
        gone = taken - {item.key for item in rules.items}
        positions = [position for key, position in self.positions.items() if key in gone]
        return positions if len(positions) * len(rules.new) <= _MOST_COMPARED else []

    def place(self, item: Item, previous: int | None) -> _Place:
        """Where a new rule goes. `previous` is the position of the one before it in the source."""
        path, lead = self._path(item), ledger.loosely(item.lead)
        if previous is not None and self._paths[previous] != path:
            previous = None
        if lead and (path, lead) in self._openings and (previous is None or self._leads[previous] != lead):
            return _Place(self._openings[path, lead], is_before=True)
        if previous is not None:
            return _Place(previous)
        return self._under_heading(path)

    def _under_heading(self, path: tuple[str, ...]) -> _Place:
        """At the top of that heading's text, or else at the end of the nearest heading above it."""
        if (path, "") in self._openings:
            return _Place(self._openings[path, ""])
        while path not in self._ends:
            path = path[:-1]
        return _Place(self._ends[path])

    def _path(self, item: Item) -> tuple[str, ...]:
        return tuple(ledger.loosely(heading) for heading in _headings(self.source, item))


def _extend(draft: Draft, rules: Rules, section: _Section, imported: Collection[tuple[str, str]]) -> Iterator[Splice]:
    """Put each new rule after the one that it follows in the source, or in place of the one that it extends."""
    dropped = {position: section.stored[position].block for position in section.dropped(rules, imported)}
    additions: dict[_Place, list[Item]] = {}
    previous = None
    for item in rules.items:
        if item.key not in rules.new:
            previous = section.positions.get(item.key, previous)
        elif extended := [position for position, old in dropped.items() if ledger.is_extended(old.text, item.text)]:
            previous = extended[0]
            block = dropped.pop(previous)
            yield Splice(block.start, block.end, _block(item) + "\n")
        else:
            additions.setdefault(section.place(item, previous), []).append(item)
            _warn_if_reworded(draft, rules.source, item, list(dropped.values()))
    text = draft.memory.source(layout.INSTRUCTIONS).text
    for place, items in additions.items():
        yield _insertion(text, section, place, items)


def _insertion(text: str, section: _Section, place: _Place, items: Sequence[Item]) -> Splice:
    neighbour = section.stored[place.position]
    if place.is_before:
        at = neighbour.block.start
        added = _rendered(section.source, items, _RULE_LEVEL, items[0]._replace(text=""))
    else:
        at = neighbour.block.end
        added = _rendered(section.source, items, _RULE_LEVEL, neighbour.item)
        if text[at - 1] != "\n":
            added = "\n" + added
    continues_list = items[-1].marker and MARKER.match(text, at)
    if not continues_list and text[at : at + 1] not in ("", "\n"):
        added += "\n"
    return Splice(at, at, added)


def _warn_if_reworded(draft: Draft, source: str, item: Item, earlier: Sequence[Block]) -> None:
    new = terms(item.text[:300])
    for block in earlier:
        if similarity(new, terms(block.text[:300])) >= _REWORDED:
            old = f"{layout.INSTRUCTIONS}:{block.line}"
            draft.warnings.append(
                f"{source}:{item.line} seems to reword the rule that was at {old}; delete the old one"
            )
            return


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
