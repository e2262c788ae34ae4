"""Writing imported rules into instructions.md: one section for each source, which later imports extend."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memtend.core import layout
from memtend.core.outline import MARKER
from memtend.core.terms import terms
from memtend.core.text import Splice
from memtend.importer import blocks, ledger, rendering
from memtend.importer.blocks import Block
from memtend.importer.items import Item
from memtend.write import edits
from memtend.write.draft import Draft
from memtend.write.duplicates import essence, similarity

_LEVEL = 3
_REWORDED = 0.6
# Past this many pairs, a source was rewritten rather than edited, and its rules are not matched up.
_MOST_COMPARED = 20_000
# Codex stops reading its own instruction files at this size.
_HEAVY_BYTES = 32 * 1024

Stored = Sequence[tuple[Block, Item]]


class Rules(NamedTuple):
    """All of one source's rules, in order, and the keys of those that are new."""

    source: str
    items: Sequence[Item]
    new: Collection[str]


def add(draft: Draft, batches: Sequence[Rules], imported: Collection[tuple[str, str]]) -> None:
    """`imported` is the ledger's entries."""
    stored: dict[tuple[str, str], list[tuple[Block, Item]]] = {}
    for block, source, item in ledger.stored_rules(draft.memory):
        stored.setdefault((source, essence(item.scope)), []).append((block, item))
    known = {source for source, _ in stored}
    splices: list[Splice] = []
    sections = []
    for rules in batches:
        scope = rules.items[0].scope
        if section := stored.get((rules.source, essence(scope))):
            splices += _extend(draft, rules, section, imported)
            continue
        if rules.source in known:
            draft.warnings.append(f"{rules.source} has a new scope and so a new section; delete the old one")
        new = rendering.rendered(rules.source, [item for item in rules.items if item.key in rules.new], _LEVEL)
        applies = scope and f"\n{rendering.quoted(scope)}\n"
        sections.append(f"## {ledger.SECTION}`{rules.source}`\n{applies}{new}")
    draft.splice(layout.INSTRUCTIONS, splices)
    if sections:
        title = [] if draft.memory.source(layout.INSTRUCTIONS).text.strip() else ["# Instructions\n"]
        edits.append(draft, layout.INSTRUCTIONS, "\n".join([*title, *sections]))
    if (size := len(draft.memory.source(layout.INSTRUCTIONS).text.encode(errors="replace"))) > _HEAVY_BYTES:
        draft.warnings.append(
            f"{layout.INSTRUCTIONS} is now {size // 1024} KiB, and agents read all of it in every session; "
            "delete the sections that are better left in their own files, and a later import will not bring them back"
        )


def _extend(draft: Draft, rules: Rules, section: Stored, imported: Collection[tuple[str, str]]) -> Iterator[Splice]:
    """Put each new rule after the one that it follows in the source."""
    content = [position for position, (block, _) in enumerate(section) if block.shape != blocks.HEADING]
    held = list(ledger.keyed(section[position][1] for position in content))
    positions = {item.key: position for item, position in zip(held, content, strict=True)}
    taken = {item.key for item in held if any((key, rules.source) in imported for key in (item.key, item.loose_key))}
    wanted = {item.key for item in rules.items}
    # As they were imported, and no longer in the source: earlier wordings, unless the source was just trimmed.
    earlier = [at for key, at in positions.items() if key not in wanted and key in taken]
    earlier = earlier if len(earlier) * len(rules.new) <= _MOST_COMPARED else []
    outline = _Outline(rules.source, section)
    additions: dict[tuple[int, bool], list[Item]] = {}
    previous = None
    for item in rules.items:
        if item.key not in rules.new:
            previous = positions.get(item.key, previous)
        elif grown := [at for at in earlier if ledger.has_grown(section[at][0].text, item.text)]:
            earlier.remove(previous := grown[0])
            yield Splice(section[previous][0].start, section[previous][0].end, rendering.block(item) + "\n")
        else:
            additions.setdefault(outline.place(item, previous), []).append(item)
            _warn_if_reworded(draft, rules.source, item, [section[at][0] for at in earlier])
    text = draft.memory.source(layout.INSTRUCTIONS).text
    for (position, goes_before), items in additions.items():
        block, neighbour = section[position]
        at = block.start if goes_before else block.end
        if goes_before:
            added = rendering.rendered(rules.source, items, _LEVEL, items[0]._replace(text=""))
        else:
            added = ("" if text[at - 1] == "\n" else "\n") + rendering.rendered(rules.source, items, _LEVEL, neighbour)
        is_listed = items[-1].marker and MARKER.match(text, at)
        yield Splice(at, at, added + ("" if is_listed or text[at : at + 1] in "\n" else "\n"))


class _Outline:
    """Where the headings and lists of a source's section are, as positions among its blocks."""

    def __init__(self, source: str, section: Stored) -> None:
        self.source = source
        self.paths = [self._path(item) for _, item in section]
        self.leads = [ledger.loosely(item.lead) for _, item in section]
        self.openings: dict[tuple[tuple[str, ...], str], int] = {}
        self.ends: dict[tuple[str, ...], int] = {}
        for position, path in enumerate(self.paths):
            self.openings.setdefault((path, self.leads[position]), position)
            self.ends |= {path[:depth]: position for depth in range(len(path) + 1)}
        if section[0][1].scope:
            self.openings[(), ""] = 1

    def place(self, item: Item, previous: int | None) -> tuple[int, bool]:
        """The block that the item goes next to, and whether it goes before it."""
        path, lead = self._path(item), ledger.loosely(item.lead)
        follows = previous if previous is not None and self.paths[previous] == path else None
        if lead and (path, lead) in self.openings and (follows is None or self.leads[follows] != lead):
            return self.openings[path, lead], True
        if follows is not None:
            return follows, False
        if (path, "") in self.openings:
            return self.openings[path, ""], False
        return next(self.ends[path[:depth]] for depth in range(len(path), -1, -1) if path[:depth] in self.ends), False

    def _path(self, item: Item) -> tuple[str, ...]:
        return tuple(map(ledger.loosely, rendering.headings(self.source, item)))


def _warn_if_reworded(draft: Draft, source: str, item: Item, earlier: Sequence[Block]) -> None:
    new = terms(item.text[:300])
    for block in earlier:
        if similarity(new, terms(block.text[:300])) >= _REWORDED:
            old = f"{layout.INSTRUCTIONS}:{block.line}"
            draft.warnings.append(
                f"{source}:{item.line} seems to reword the rule that was at {old}; delete the old one"
            )
            return
