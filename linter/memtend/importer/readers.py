"""From a document to its items, by the reader that its place or its content calls for."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import dedent
from typing import NamedTuple

from memtend.core import footer, layout, limits, markdown
from memtend.core.errors import Refusal
from memtend.core.statements import terms
from memtend.core.text import Source, one_line
from memtend.importer import adrs, blocks, prose, sources
from memtend.importer.blocks import Block, Header, header_value
from memtend.importer.items import FACT, HISTORY, PERSONAL, RULE, Document, Item, Reading, Record, Skip

# Cursor and Windsurf; Copilot; Claude Code and Cline; Kiro.
_GLOB_KEYS = ("globs", "glob", "applyto", "paths", "filematchpattern")
# Windsurf; Kiro; Cursor.
_MODE_KEYS = ("trigger", "inclusion", "alwaysapply")
_ALWAYS = ("always_on", "always", "true")
_AGENT_DECIDES = ("model_decision", "auto")
_EVERY_FILE = {"*", "**", "**/*"}

# Names of files among decision records.
_TEMPLATE_NAME = r"(?i)(?:^|\d[-_]|adr[-_])template$|^template\b"
_LOG_NAME = r"(?i)^adrs?$|decisions|decision[-_]?log"
_GUIDE_NAME = r"(?i)readme|index|toc|summary"

# The kind of fact that each type of auto-memory note becomes.
_NOTE_TYPES = {"project": "decision", "feedback": "convention", "reference": "stack", "user": ""}
_LONGEST_FACT = 800
# "[Title](note.md) - what it is about"
_INDEX_LINE = r"\**\[[^\[\]]+\]\((?:\./)?[^()/:]+\.md\)\**(?:\s*[—–:-].*)?"

_CHAT_START = r"(?m)^[ \t]*# aider chat started at (\d{4}-\d\d-\d\d)[ T](\d\d):(\d\d):(\d\d)"
_STATUS_LINE = r">\s*(?:$|Tokens: |\^C |Aider v|(?:Main |Weak |Editor )?[Mm]odel: |Git repo: |Repo-map: |Cost: )"
_PIECE = limits.TEXT_CHARACTERS // 2


class _ChatLine(NamedTuple):
    number: int
    text: str

    @property
    def is_users(self) -> bool:
        return self.text.startswith("####")


def read(document: Document) -> Reading:
    """Raises `Refusal` for a file that cannot be made sense of."""
    form = document.form
    if form == sources.CHAT or (form == sources.NOTES and re.match(_CHAT_START, document.text.lstrip())):
        return _chat(document.text)
    if form == sources.OTHER_MARKUP:
        return [Skip(0, "not markdown; convert it, for example with pandoc")]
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
        if document.name.endswith(sources.AUTO_MEMORY_INDEX):
            return _note_index(document, found)
        document = document._replace(form=sources.NOTES)
    if found and document.form in (sources.RECORDS, sources.NOTES, sources.PROGRESS):
        return _records(document, header, found) or _prose(document, header, found)
    return _prose(document, header, found)


def _as_history(document: Document, found: Sequence[Block]) -> Reading:
    return prose.read(document._replace(form=sources.ARCHIVE), found)


# Rule files and plain notes.


def _prose(document: Document, header: Header, found: Sequence[Block]) -> Reading:
    scope = _scope(document, header)
    if scope and document.form == sources.NOTES:
        document = document._replace(form=sources.RULES)
    description = header_value(header, "description")
    if description and description.rstrip(".") not in scope and found:
        found = [Block(blocks.PARAGRAPH, description, start=0, end=0, line=1, last_line=1), *found]
    reading: Reading = []
    for each in prose.read(document, found, scope):
        reading.append(_without_import(document, each) if isinstance(each, Item) and each.kind == RULE else each)
    return reading


def _scope(document: Document, header: Header) -> str:
    """A sentence that says where and when the document's rules apply, or "" for everywhere and always."""
    mode = next((header_value(header, key).lower() for key in _MODE_KEYS if header.get(key)), "")
    globs = _globs(header)
    where = _where(document.folder, [] if mode in _ALWAYS else globs)
    when = _when(document, mode, header_value(header, "description"), bool(globs))
    words = " ".join(part for part in (where, document.scope, when) if part)
    return f"{prose.APPLIES}{words.rstrip('.')}." if words else ""


def _where(folder: str, globs: Sequence[str]) -> str:
    if not globs or _EVERY_FILE.intersection(globs):
        return f"to {_code(folder + '**')}" if folder else ""
    listed = ", ".join(_code(glob) for glob in dict.fromkeys(globs))
    return f"to {listed} under {_code(folder)}" if folder else f"to {listed}"


def _when(document: Document, mode: str, description: str, has_globs: bool) -> str:
    if mode == "manual" or (mode == "false" and not (has_globs or description)):
        return "only on request"
    # Cursor leaves it to the agent when a rule has only a description.
    is_only_described = description and not has_globs and document.name.endswith(".mdc")
    if mode in _AGENT_DECIDES or (is_only_described and mode not in _ALWAYS):
        return f"when relevant: {description}" if description else "when relevant"
    return ""


def _globs(header: Header) -> list[str]:
    globs = []
    for key in _GLOB_KEYS:
        for value in header.get(key, ()):
            listed = value.partition(" #")[0].strip()
            if listed.startswith("[") and listed.endswith("]"):
                listed = listed[1:-1]
            # Commas part them, except within braces.
            globs += [glob.strip(" \"'") for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed)]
    return [glob for glob in globs if glob]


def _code(text: str) -> str:
    return f"`{one_line(text.replace('`', ''))}`"


def _without_import(document: Document, rule: Item) -> Item | Skip:
    """`@path` has a tool load that file. No tool does so from instructions.md, so it is put into words."""
    if not re.fullmatch(r"(?:@[\w./~-]+\.\w+\s*)+", rule.text):
        return rule
    folder = "" if document.is_outside else posixpath.dirname(document.name)
    paths = [posixpath.normpath(posixpath.join(folder, word[1:])) for word in rule.text.split()]
    if others := [path for path in paths if not (layout.in_memory(path) or sources.match(path))]:
        return rule._replace(text=f"Also read {', '.join(f'`{path}`' for path in others)}.")
    return Skip(rule.line, "a pointer to a file that is read in its own right")


# Decision records.


def _records(document: Document, header: Header, found: Sequence[Block]) -> Reading:
    """Empty if the document holds no decision record."""
    name = adrs.stem(document.name)
    if document.form == sources.RECORDS:
        if re.search(_TEMPLATE_NAME, name):
            return [Skip(0, "a template")]
        if adrs.has_numbered_name(document):
            return _one_record(document, header, found)
    records, rest = adrs.split_log(found, is_log=bool(re.search(_LOG_NAME, name)))
    if records and not _is_whole_file(records):
        return _decision_log(document, found, records, rest)
    if document.form == sources.RECORDS and re.fullmatch(_GUIDE_NAME, name):
        return [Skip(0, "a guide to the records, not one of them")]
    if records or _reads_as_record(document, header, found):
        return _one_record(document, header, found)
    return []


def _is_whole_file(records: Sequence[Sequence[Block]]) -> bool:
    """Whether there is only one record, and its heading is the file's title."""
    heading = records[0][0]
    return len(records) == 1 and len(heading.headings) == 1


def _reads_as_record(document: Document, header: Header, found: Sequence[Block]) -> bool:
    if document.form == sources.PROGRESS or re.search(_LOG_NAME, adrs.stem(document.name)):
        return False
    return adrs.is_record(header, found) or (document.form == sources.RECORDS and adrs.has_decision_heading(found))


def _one_record(document: Document, header: Header, found: Sequence[Block]) -> Reading:
    return [adrs.read(document, header, found, in_log=False), *_uncitable_reasons(document, found)]


def _decision_log(
    document: Document, found: Sequence[Block], records: Sequence[Sequence[Block]], rest: Sequence[Block]
) -> Reading:
    first_heading = records[0][0]
    opening = [block for block in rest if document.form == sources.RECORDS and block.line < first_heading.line]
    skips = [Skip(block.line, "the ledger's introduction") for block in opening if block.shape != blocks.HEADING]
    facts = [adrs.read(document, {}, record, in_log=True) for record in records]
    others = _uncitable_reasons(document, found) or prose.read(document, rest[len(opening) :])
    return [*skips, *facts, *others]


def _uncitable_reasons(document: Document, found: Sequence[Block]) -> Reading:
    """A fact cites its record for the reasons. One outside the repository cannot be cited, so they become history."""
    return _as_history(document, found) if document.is_outside else []


# Claude Code's auto memory: an index, and one typed note to a file.


def _note_index(document: Document, found: Sequence[Block]) -> Reading:
    """Older memories keep the notes themselves here, and Claude loads them in every session."""
    links = {block for block in found if block.shape == blocks.ITEM and re.fullmatch(_INDEX_LINE, block.text)}
    rest = [block for block in found if block not in links and (block.shape != blocks.HEADING or not links)]
    skips = [Skip(block.line, "an index line; the note is read from its own file") for block in sorted(links)]
    return [*skips, *prose.read(document, rest)]


def _note(document: Document, header: Header, found: Sequence[Block]) -> Reading:
    """A long note becomes a fact that holds its description, and history that holds the rest."""
    description = header_value(header, "description")
    body = document.text.strip()
    if not (body or description):
        return []
    line, last_line = (found[0].line, found[-1].last_line) if found else (1, 1)
    section = _NOTE_TYPES[header_value(header, "type").lower()]
    if not section or (section == "convention" and prose.is_preference(f"{description}\n{body[:200]}")):
        return [Item(PERSONAL, body or description, line, last_line)]
    fact = Item(FACT, _note_text(description, body), line, last_line, section=section, record=Record())
    if len(fact.text) <= _LONGEST_FACT:
        return [fact]
    history = _as_history(document, found)
    return [fact._replace(text=description or _first_text(history)), *history]


def _note_text(description: str, body: str) -> str:
    """The description is left out if the body says half of it."""
    adds_to_body = len(terms(description) - terms(body)) * 2 > len(terms(description))
    return f"{description}\n\n{body}".strip() if adds_to_body or not body else body


def _first_text(reading: Reading) -> str:
    return next((each.text for each in reading if isinstance(each, Item)), "")


# Aider's chat history: sessions under dated headings, in which each line that the user typed starts with ####.


def _chat(text: str) -> Reading:
    """One item for each request with its answer. Code fences are no guide: an interrupted answer leaves one open."""
    reading: Reading = []
    for date, lines in _turns(text):
        kept = [line for line in lines if not re.match(_STATUS_LINE, line.text)]
        if not lines[0].is_users:
            kept = [line for line in kept if not line.text.startswith(">")]
        if any(line.text.strip("# \t") for line in kept):
            for piece in _pieces(kept):
                reading.append(Item(HISTORY, _spoken(piece), piece[0].number, piece[-1].number, date=date))
    return [*reading, Skip(0, "Aider's start-up and token-count lines")]


def _turns(text: str) -> Iterator[tuple[str, list[_ChatLine]]]:
    date = ""
    turn: list[_ChatLine] = []
    for number, raw in enumerate(text.split("\n"), 1):
        line = _ChatLine(number, raw)
        session = re.match(_CHAT_START, raw)
        if turn and (session or (line.is_users and not turn[-1].is_users)):
            yield date, turn
            turn = []
        if session:
            day, *time = session.groups()
            date = f"{day}-{''.join(time)}" if footer.is_date(day) else ""
        else:
            turn.append(line)
    if turn:
        yield date, turn


def _pieces(lines: list[_ChatLine]) -> Iterator[list[_ChatLine]]:
    """A long turn in parts, each small enough to store."""
    start = size = 0
    for position, line in enumerate(lines):
        if size > _PIECE:
            yield lines[start:position]
            start, size = position, 0
        size += len(line.text) + 1
    yield lines[start:]


def _spoken(lines: list[_ChatLine]) -> str:
    parts = []
    for is_users, group in groupby(lines, lambda line: line.is_users):
        if is_users:
            parts.append("**User:** " + "\n".join(line.text[5:] for line in group).strip())
        elif answer := "\n".join(line.text for line in group).strip():
            parts.append(answer)
    return "\n\n".join(parts)
