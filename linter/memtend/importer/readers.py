"""From a document to its items, by the reader that its place or its content calls for."""

import posixpath
import re
from collections.abc import Sequence
from textwrap import dedent

from memtend.core import layout, limits, markdown
from memtend.core.errors import Refusal
from memtend.core.text import Source
from memtend.importer import adrs, auto_memory, blocks, chats, headers, prose, sources
from memtend.importer.blocks import Block
from memtend.importer.items import RULE, Document, Item, Reading, Skip


def read(document: Document) -> Reading:
    """Raises `Refusal` for a file that cannot be made sense of."""
    form = document.form
    if form == sources.CHAT or (form == sources.NOTES and re.match(chats.SESSION, document.text.lstrip())):
        return chats.read(document.text)
    if form == sources.OTHER_MARKUP:
        return [Skip(0, "not markdown; convert it, for example with pandoc")]
    header, body = headers.split(dedent(document.text))
    document = document._replace(text=dedent(body))
    if any(item.depth >= limits.LIST_DEPTH for item in markdown.parse(document.text).items):
        raise Refusal(f"nests lists {limits.LIST_DEPTH} deep or more", "flatten them")
    found = blocks.blocks(Source(document.text))
    if form in (sources.AUTO_MEMORY, sources.NOTES) and auto_memory.is_note(header):
        return auto_memory.read_note(document, header, found)
    if form == sources.AUTO_MEMORY:
        if document.name.endswith(auto_memory.INDEX):
            return auto_memory.read_index(document, found)
        document = document._replace(form=sources.NOTES)
    may_hold_records = form in (sources.RECORDS, sources.NOTES, sources.PROGRESS) and found
    reading = _records(document, header, found) if may_hold_records else None
    return _prose(document, header, found) if reading is None else reading


def _records(document: Document, header: headers.Header, found: Sequence[Block]) -> Reading | None:
    """None if the document holds no decision record."""
    name = adrs.stem(document.name)
    is_filed = document.form == sources.RECORDS
    is_numbered = is_filed and adrs.has_numbered_name(document)
    if is_filed and re.search(r"(?i)(?:^|\d[-_]|adr[-_])template$|^template\b", name):
        return [Skip(0, "a template")]
    is_ledger = re.search(r"(?i)^adrs?$|decisions|decision[-_]?log", name) is not None
    entries, rest = ([], []) if is_numbered else adrs.entries(found, is_ledger)
    # A fact cites its record for the reasons. One outside the repository cannot be cited, so they become history.
    reasons = prose.read(document._replace(form=sources.ARCHIVE), found) if document.is_outside else []
    if entries and not (len(entries) == 1 and len(entries[0][0].headings) == 1):
        reading: Reading = [adrs.read(document, {}, entry, in_ledger=True) for entry in entries]
        opening = [block for block in rest if is_filed and block.line < entries[0][0].line]
        skips = [Skip(block.line, "the ledger's introduction") for block in opening if block.shape != blocks.HEADING]
        return [*skips, *reading, *(reasons or prose.read(document, rest[len(opening) :]))]
    if is_filed and re.fullmatch(r"(?i)readme|index|toc|summary", name):
        return [Skip(0, "a guide to the records, not one of them")]
    stands_alone = adrs.is_record(header, found) or (is_filed and adrs.has_decision_heading(found))
    if is_numbered or entries or (stands_alone and not is_ledger and document.form != sources.PROGRESS):
        return [adrs.read(document, header, found, in_ledger=False), *reasons]
    return None


def _prose(document: Document, header: headers.Header, found: Sequence[Block]) -> Reading:
    scope = headers.scope(document, header)
    if scope and document.form == sources.NOTES:
        document = document._replace(form=sources.RULES)
    reading: Reading = []
    description = headers.value(header, "description")
    if description and description.rstrip(".") not in scope and found:
        found = [Block(blocks.PARAGRAPH, description, 0, 0, 1, 1), *found]
    for each in prose.read(document, found, scope):
        reading.append(_without_import(document, each) if isinstance(each, Item) and each.kind == RULE else each)
    return reading


def _without_import(document: Document, rule: Item) -> Item | Skip:
    """`@path` has a tool load that file. No tool does so from instructions.md, so it is put into words."""
    if not re.fullmatch(r"(?:@[\w./~-]+\.\w+\s*)+", rule.text):
        return rule
    folder = "" if document.is_outside else posixpath.dirname(document.name)
    paths = [posixpath.normpath(posixpath.join(folder, word[1:])) for word in rule.text.split()]
    if others := [path for path in paths if not (layout.in_memory(path) or sources.match(path))]:
        return rule._replace(text=f"Also read {', '.join(f'`{path}`' for path in others)}.")
    return Skip(rule.line, "a pointer to a file that is read in its own right")
