"""From a document to its items, by the reader that its place or its content calls for."""

import posixpath
import re
from collections.abc import Sequence
from textwrap import dedent

from memtend.core import layout, limits, markdown
from memtend.core.errors import Refusal
from memtend.core.statements import terms
from memtend.core.text import Source
from memtend.importer import adrs, blocks, chats, prose, scopes, sources
from memtend.importer.blocks import Block, Header, header_value
from memtend.importer.items import FACT, HISTORY, LONGEST_FACT, PERSONAL, RULE, Document, Item, Reading, Record, Skip

# Files among decision records that are none.
_NO_RECORD = r"(?i)^\D*template\b|\d[-_]template$|^(?:readme|index|toc|summary)$"
# The kind of fact that each type of auto-memory note becomes.
_NOTE_TYPES = {"project": "decision", "feedback": "convention", "reference": "stack", "user": ""}
# "[Title](note.md) - what it is about"
_INDEX_LINE = r"\**\[[^\[\]]+\]\((?:\./)?[^()/:]+\.md\)\**(?:\s*[—–:-].*)?"


def read(document: Document) -> Reading:
    """Raises `Refusal` for a file that cannot be made sense of."""
    form = document.form
    if form == sources.CHAT or (form == sources.NOTES and re.match(chats.START, document.text.lstrip())):
        return chats.read(document.text)
    header, body = blocks.split_header(dedent(document.text))
    document = document._replace(text=dedent(body))
    if any(item.depth >= limits.LIST_DEPTH for item in markdown.parse(document.text).items):
        raise Refusal(f"nests lists {limits.LIST_DEPTH} deep or more", "flatten them")
    return _markdown(document, header, blocks.blocks(Source(document.text)))


def _markdown(document: Document, header: Header, found: Sequence[Block]) -> Reading:
    is_note = "name" in header and header_value(header, "type").lower() in _NOTE_TYPES
    if is_note and document.form in (sources.AUTO_MEMORY, sources.NOTES):
        return _note(document, header, found)
    if document.form == sources.AUTO_MEMORY:
        return _untyped_notes(document, found)
    if not found:
        return []
    scope = scopes.of(document, header)
    if document.form == sources.RULES or (document.form == sources.NOTES and header and scope.sentence):
        return _rules(document._replace(form=sources.RULES), header, found, scope)
    if document.form in (sources.ARCHIVE, sources.RECORDS, sources.NOTES):
        return [*_front_matter(header), *_notes(document, header, found)]
    return list(prose.read(document, found))


def _front_matter(header: Header) -> list[Item]:
    return [Item(HISTORY, f"{key}: {header_value(header, key)}", 1, 1, marker="- ") for key in header if header[key]]


def _rules(document: Document, header: Header, found: Sequence[Block], scope: scopes.Scope) -> Reading:
    reading = [_without_import(document, each) if each.kind == RULE else each for each in prose.read(document, found)]
    description = header_value(header, "description")
    opening = [description] if description and description.rstrip(".") not in scope.sentence else []
    if not scope.sentence:
        return [*(Item(RULE, text, 1, 1) for text in opening), *reading]
    items = [each for each in reading if isinstance(each, Item)]
    # History has no other way to say where it applied.
    lead = () if scope.globs else (scope.sentence,)
    described = [Item(HISTORY, text, 1, 1, scope=scope.sentence) for text in opening]
    items = [item._replace(headings=(*lead, *item.headings)) for item in (*described, *items)]
    return [*scopes.applied(scope, items), *(each for each in reading if isinstance(each, Skip))]


def _without_import(document: Document, rule: Item) -> Item | Skip:
    """`@path` has a tool load that file. No tool does so from instructions.md, so it is put into words."""
    if not re.fullmatch(r"(?:@[\w./~-]+\.\w+\s*)+", rule.text):
        return rule
    folder = "" if document.is_outside else posixpath.dirname(document.name)
    paths = [posixpath.normpath(posixpath.join(folder, word[1:])) for word in rule.text.split()]
    if others := [path for path in paths if not (layout.in_memory(path) or sources.match(path))]:
        return rule._replace(text=f"Also read {', '.join(f'`{path}`' for path in others)}.")
    return Skip(rule.line, "a pointer to a file that is read in its own right")


def _notes(document: Document, header: Header, found: Sequence[Block]) -> Reading:
    """One decision record, a log of many, or plain notes."""
    is_guide = document.form == sources.RECORDS and re.search(_NO_RECORD, sources.stem(document.name))
    if document.form == sources.ARCHIVE or is_guide:
        return list(prose.history(found))
    records, rest = adrs.split_log(found, sources.is_decision_log(document))
    is_titled_as_record = len(records) == 1 and len(records[0][0].headings) == 1
    is_log = records and (document.form != sources.RECORDS or sources.is_decision_log(document))
    if is_titled_as_record or (not is_log and adrs.is_record(document, header, found)):
        return adrs.read(document, header, found, in_log=False)
    reading: Reading = [*prose.read(document, rest)]
    for record in records:
        reading += adrs.read(document, {}, record, in_log=True)
    return sorted(reading, key=lambda each: each.line)


# Claude Code's auto memory: an index, and one typed note to a file.


def _untyped_notes(document: Document, found: Sequence[Block]) -> Reading:
    if document.name.endswith(sources.AUTO_MEMORY_INDEX):
        return _note_index(document, found)
    return [each._replace(kind=HISTORY) if each.kind == RULE else each for each in prose.read(document, found)]


def _note_index(document: Document, found: Sequence[Block]) -> Reading:
    """Older memories keep the notes themselves here, and Claude loads them in every session."""
    links = {block for block in found if block.shape == blocks.ITEM and re.fullmatch(_INDEX_LINE, block.text)}
    rest = [block for block in found if block not in links and (block.shape != blocks.HEADING or not links)]
    skips = [Skip(block.line, "an index line; the note is read from its own file") for block in sorted(links)]
    return [*skips, *prose.read(document, rest)]


def _note(document: Document, header: Header, found: Sequence[Block]) -> Reading:
    """A note is one thing that was to be remembered. It is a fact if a fact can hold all of it."""
    description = header_value(header, "description")
    body = document.text.strip()
    if not (body or description):
        return []
    line, last_line = (found[0].line, found[-1].last_line) if found else (1, 1)
    section = _NOTE_TYPES[header_value(header, "type").lower()]
    if not section or (section == "convention" and prose.is_preference(f"{description}\n{body[:200]}")):
        return [Item(PERSONAL, body or description, line, last_line)]
    history = prose.history(found)
    text = _note_text(description, body)
    if len(text) > LONGEST_FACT:
        return [*_front_matter(header), *history]
    return [Item(FACT, text, line, last_line, section=section, record=Record(), parts=tuple(history))]


def _note_text(description: str, body: str) -> str:
    """The description is left out if the body says half of it."""
    adds_to_body = len(terms(description) - terms(body)) * 2 > len(terms(description))
    return f"{description}\n\n{body}".strip() if adds_to_body or not body else body
