"""Claude Code's auto memory: MEMORY.md as an index, and one typed note to a file."""

import re
from collections.abc import Sequence

from memtend.core.terms import terms
from memtend.importer import blocks, headers, prose, sources
from memtend.importer.blocks import Block
from memtend.importer.items import FACT, HISTORY, PERSONAL, Document, Item, Reading, Record, Skip

INDEX = "MEMORY.md"
# The kind of fact that each type of note becomes.
TYPES = {"project": "decision", "feedback": "convention", "reference": "stack", "user": ""}

_LONGEST_FACT = 800
_INDEX_LINE = r"\**\[[^\[\]]+\]\((?:\./)?[^()/:]+\.md\)\**(?:\s*[—–:-].*)?"


def is_note(header: headers.Header) -> bool:
    return headers.value(header, "type").lower() in TYPES and "name" in header


def read_index(document: Document, found: Sequence[Block]) -> Reading:
    """Older memories keep the notes themselves here, and Claude loads them in every session."""
    links = {block for block in found if block.shape == blocks.ITEM and re.fullmatch(_INDEX_LINE, block.text)}
    rest = [block for block in found if block not in links and (block.shape != blocks.HEADING or not links)]
    skips = [Skip(block.line, "an index line; the note is read from its own file") for block in sorted(links)]
    return [*skips, *prose.read(document, rest)]


def read_note(document: Document, header: headers.Header, found: Sequence[Block]) -> Reading:
    """A long note becomes a fact that holds its description, and history that holds the rest."""
    description = headers.value(header, "description")
    body = document.text.strip()
    if not (body or description):
        return []
    line, last_line = (found[0].line, found[-1].last_line) if found else (1, 1)
    adds_to_body = len(terms(description) - terms(body)) * 2 > len(terms(description))
    whole = f"{description}\n\n{body}".strip() if adds_to_body or not body else body
    section = TYPES[headers.value(header, "type").lower()]
    if not section or (section == "convention" and prose.is_preference(f"{description}\n{body[:200]}")):
        return [Item(PERSONAL, body or description, line, last_line)]
    fact = Item(FACT, whole, line, last_line, section=section, record=Record())
    if len(whole) <= _LONGEST_FACT:
        return [fact]
    history = prose.read(document._replace(form=sources.ARCHIVE), found)
    opening = next((each.text for each in history if isinstance(each, Item) and each.kind == HISTORY), "")
    return [fact._replace(text=description or opening), *history]
