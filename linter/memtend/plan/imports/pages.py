"""Writing imported rules into instructions.md, and imported history into dated pages."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from memtend.model import layout
from memtend.model.terms import terms
from memtend.plan import edits, quoting
from memtend.plan.draft import Draft
from memtend.plan.imports import blocks, ledger
from memtend.plan.imports.blocks import Block
from memtend.plan.imports.items import Item
from memtend.plan.intake import essence, similarity
from memtend.redaction.scanner import redact
from memtend.text import Splice

_REWORDED = 0.6
# Past this many pairs, a source was rewritten rather than edited, and its rules are not matched up.
_MOST_COMPARED = 250_000

Place = tuple[tuple[str, ...], str]


class Rules(NamedTuple):
    """All of one source's rules, in order, and the keys of those that are new."""

    source: str
    items: Sequence[Item]
    new: Collection[str]


def add_rules(draft: Draft, batches: Sequence[Rules], imported: Collection[tuple[str, str]]) -> None:
    """`imported` is the ledger's entries. A new source gets a section; a known one has its section extended."""
    stored: dict[tuple[str, str], list[tuple[Block, Item]]] = {}
    for block, source, item in ledger.stored_rules(draft.memory):
        stored.setdefault((source, essence(item.scope)), []).append((block, item))
    known = {source for source, _ in stored}
    splices, sections = [], []
    for rules in batches:
        scope = rules.items[0].scope
        existing = stored.get((rules.source, essence(scope)), [])
        if existing:
            splices += _extend(draft, rules, existing, imported)
        else:
            if rules.source in known:
                draft.warnings.append(f"{rules.source} has a new scope and so a new section; delete the old one")
            new = [item for item in rules.items if item.key in rules.new]
            parts = (f"## {ledger.SECTION}`{rules.source}`", _quoted(scope), _rendered(rules.source, new, 3))
            sections.append("\n\n".join(filter(None, parts)) + "\n")
    draft.splice(layout.INSTRUCTIONS, splices)
    if sections:
        title = [] if draft.memory.source(layout.INSTRUCTIONS).text.strip() else ["# Instructions\n"]
        edits.append(draft, layout.INSTRUCTIONS, "\n".join([*title, *sections]))


def add_history(draft: Draft, batches: Sequence[tuple[str, str, Sequence[Item]]]) -> dict[str, list[str]]:
    """Each batch is a source, the date for items that have none, and the items. Returns the pages by source."""
    pages: dict[str, list[str]] = {}
    additions: dict[str, list[str]] = {}
    for source, changed, items in batches:
        slug = "-".join(re.findall(r"[a-z0-9]+", source.lower().removesuffix(".md")))[-60:].strip("-") or "notes"
        dated: dict[str, list[Item]] = {}
        for item in items:
            dated.setdefault(item.date or changed, []).append(item)
        for date, group in dated.items():
            path = f"{layout.IMPORTED}{date}-{slug}.md"
            title = f"# {date[:10]}{date[11:] and f' {date[11:13]}:{date[13:15]}'}, imported from `{source}`\n"
            is_titled = draft.before.source(path).text.startswith(title)
            additions.setdefault(path, []).extend([*([] if is_titled else [title]), _rendered(source, group, 2) + "\n"])
            pages.setdefault(source, []).append(path)
    for path, parts in additions.items():
        old = draft.before.source(path)
        gap = "" if not old.text else "\n" if old.text.endswith("\n") else "\n\n"
        draft.put(path, old.splice([Splice(len(old.text), len(old.text), gap + "\n".join(parts))]))
    return pages


def has_grown(old: str, new: str) -> bool:
    """Whether `new` is `old` with whole lines or clauses added after its first."""
    before, after = (re.findall(r"\w+|\n", text.casefold() + "\n") for text in (old, new))
    first = before[: before.index("\n")]
    remaining = iter(after)
    is_kept = bool(first) and after[: len(first)] == first and all(word in remaining for word in before)
    return is_kept and (
        new.count("\n") > old.count("\n") or essence(new).startswith((f"{essence(old)};", f"{essence(old)}:"))
    )


def _extend(
    draft: Draft, rules: Rules, existing: Sequence[tuple[Block, Item]], imported: Collection[tuple[str, str]]
) -> list[Splice]:
    """Put each new rule beside its neighbour in the source, or failing that at the end of the section."""
    content = [(block, item) for block, item in existing if block.shape != blocks.HEADING]
    by_key = {item.key: block for (block, _), item in zip(content, ledger.keyed(i for _, i in content), strict=True)}
    wanted = {item.key for item in rules.items}
    # As they were imported, and no longer in the source: earlier wordings, unless the source was just trimmed.
    earlier = [block for key, block in by_key.items() if key not in wanted and (key, rules.source) in imported]
    earlier = earlier if len(earlier) * len(rules.new) <= _MOST_COMPARED else []
    ends: dict[Place, int] = {((), ""): existing[0][0].end}
    ends |= {_place(rules.source, item): block.end for block, item in content}
    additions: dict[int, list[Item]] = {}
    splices, homeless = [], list[Item]()
    for item in rules.items:
        place = _place(rules.source, item)
        if item.key not in rules.new:
            if place in ends and (block := by_key.get(item.key)) and essence(block.lead) == place[1]:
                ends[place] = block.end
        elif grown := next((block for block in earlier if has_grown(block.text, item.text)), None):
            earlier.remove(grown)
            splices.append(Splice(grown.start, grown.end, _block(item) + "\n"))
        else:
            (additions.setdefault(ends[place], []) if place in ends else homeless).append(item)
            _warn_if_reworded(draft, rules.source, item, earlier)
    return splices + _insertions(draft, rules.source, additions, homeless, existing)


def _insertions(
    draft: Draft,
    source: str,
    additions: Mapping[int, Sequence[Item]],
    homeless: Sequence[Item],
    existing: Sequence[tuple[Block, Item]],
) -> list[Splice]:
    text = draft.memory.source(layout.INSTRUCTIONS).text
    list_ends = {block.end for block, _ in existing if block.shape == blocks.ITEM}
    texts = {
        at: ("" if at in list_ends and items[0].marker else "\n")
        + _rendered(source, [item._replace(headings=(), lead="") for item in items], 3)
        + ("\n" if items[-1].marker and at in list_ends else "\n" * (1 + (text[at : at + 1] not in "\n")))
        for at, items in additions.items()
    }
    # What has no heading must stand before the first one.
    for is_headed, group in groupby(
        sorted(homeless, key=lambda item: bool(_headings(source, item))), lambda item: bool(_headings(source, item))
    ):
        at = max(block.end for block, item in existing if is_headed or not item.headings)
        texts[at] = texts.get(at, "") + f"\n{_rendered(source, list(group), 3)}\n"
    return [Splice(at, at, ("" if text[at - 1] == "\n" else "\n") + added) for at, added in texts.items()]


def _warn_if_reworded(draft: Draft, source: str, item: Item, earlier: Sequence[Block]) -> None:
    new = terms(item.text[:300])
    for block in earlier:
        if similarity(new, terms(block.text[:300])) >= _REWORDED:
            old = f"{layout.INSTRUCTIONS}:{block.line}"
            draft.warnings.append(
                f"{source}:{item.line} seems to reword the rule that was at {old}; delete the old one"
            )
            return


def _place(source: str, item: Item) -> Place:
    return tuple(map(essence, _headings(source, item))), essence(item.lead)


def _headings(source: str, item: Item) -> tuple[str, ...]:
    """Without a title that only repeats the file's name."""
    is_name = item.headings and source.lower().endswith(item.headings[0].lower()) and "." in item.headings[0]
    return item.headings[1:] if is_name else item.headings


def _rendered(source: str, items: Sequence[Item], level: int) -> str:
    """Items under their headings and leads. A secret can take both to be known, so the whole is redacted again."""
    parts: list[str] = []
    last = Item("", "", 0, 0)
    for item in items:
        above, headings = _headings(source, last), _headings(source, item)
        shared = next((at for at, pair in enumerate(zip(above, headings, strict=False)) if pair[0] != pair[1]), None)
        # Going back up to a heading's own text takes that heading again.
        first = shared if shared is not None else len(above) if len(headings) >= len(above) else len(headings) - 1
        opening = [
            f"{'#' * min(level + depth, 6)} {quoting.quoted_line(title)}"
            for depth, title in enumerate(headings)
            if depth >= first
        ]
        if item.lead and (opening or item.lead != last.lead):
            opening.append(_quoted(item.lead))
        elif last.lead and item.marker and not (item.lead or opening or blocks.is_numbered(item.marker)):
            opening.append("* * *")  # so that it does not seem to follow from the other list's lead
        is_tight = item.marker and last.marker and not opening and "\n\n" not in last.text
        parts += ["\n" if is_tight else "\n\n", "\n\n".join([*opening, _block(item)])]
        last = item
    return redact("".join(parts[1:]))[0]


def _block(item: Item) -> str:
    if not item.marker:
        return _quoted(item.text)
    return item.marker + quoting.indented(quoting.item_text(item.text), " " * (item.marker.index(" ") + 1))


def _quoted(text: str) -> str:
    """Quoted as a block of its own, which unlike a list item may open with a code fence."""
    return quoting.quoted(f".\n\n{text}")[3:]
