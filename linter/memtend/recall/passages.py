"""Cutting a memory's files into the pieces that a search can return."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.core import layout, logs, markdown
from memtend.core.markdown import Span
from memtend.core.memory import Memory
from memtend.core.text import one_line
from memtend.recall.query import aliases, searchable
from memtend.secrets.screening import SafeFile

FACTS, LOGS, SKILLS, NOTES = KINDS = ("facts", "logs", "skills", "notes")
# Ends a passage that stops in the middle of its paragraph.
CUT = " …"
_IMPORTED = "imported"

# About the length of a typical fact, so that scores compare across kinds.
_PASSAGE = 800
# A skill opens with its name and description.
_SKILL_TITLE = 200
# A blank line, or the start of a bullet or a heading.
_BREAK = re.compile(r"\n(?:[ \t>]*+\n)++|\n(?=[-*+] |\d{1,9}[.)] |#{1,6} )")
_HEADING = re.compile(r"#{1,6} .*")
_LOG_HEADER = re.compile(r"^(?:# Session\b|\*\*Agent:\*\*|## Summary$).*", re.MULTILINE)
_LOG_HEADER_LENGTH = 300
# The lines of a skill's front matter that say nothing of its subject.
_BOOKKEEPING = r"(?m)^---$|^provenance:.*|^metadata:(?:\n[ \t].*)++"


class Passage(NamedTuple):
    """Passages of one file, kind and `place` compete for one result. `aliases` are other spellings of its words.

    A fact's `text` is its id and wording as `query.searchable` gives them. `start` and `end` are its span in the file.
    """

    kind: str
    place: int
    line: int
    start: int
    end: int
    title: str
    text: str
    aliases: str


def role_of(path: str) -> str:
    """How a file is read, or "" if it is not searched. A file of facts yields notes too."""
    if layout.is_log(path):
        return LOGS
    if path.startswith(layout.IMPORTED) and path.endswith((".md", ".txt")):
        return _IMPORTED
    if path == layout.CONTINUITY or layout.is_page(path, layout.THREADS) or layout.is_page(path, layout.ARCHIVE):
        return FACTS
    if path in (layout.INSTRUCTIONS, layout.VISION):
        return NOTES
    return SKILLS if layout.is_skill(path) else ""


def passages(memory: Memory, path: str) -> Iterator[Passage]:
    """The pieces of a file that a search can return. They are redacted, and depend only on its role and content."""
    screen, role, source = SafeFile(memory, path), role_of(path), memory.source(path)
    if screen.is_garbled:
        return
    if role == FACTS:
        for place, fact in enumerate(memory.file(path).facts):
            words = searchable(f"{screen.clean(fact.id)} {screen.clean(fact.text)}")
            yield Passage(FACTS, place, fact.line, *fact.span, "", words, "")
    kind = {FACTS: NOTES, _IMPORTED: LOGS}.get(role, role)
    prose = markdown.blanked(source.text, _not_prose(memory, path, role))
    for position, (start, end) in enumerate(_pieces(prose, join=role != FACTS)):
        body = screen.excerpt(prose, start, end) + (CUT if _goes_on(prose, end) else "")
        if any(map(str.isalnum, body)):
            # A log or a skill is about one thing, and yields one result.
            place = 0 if role in (LOGS, SKILLS) else position
            title = one_line(body)[:_SKILL_TITLE] if role == SKILLS and position == 0 else ""
            yield Passage(kind, place, source.line(start), start, end, title, body, aliases(body))


def _goes_on(prose: str, end: int) -> bool:
    return bool(prose[end : end + 2].partition("\n")[0].strip())


def _not_prose(memory: Memory, path: str, role: str) -> list[Span]:
    if role in (FACTS, NOTES):
        return [fact.span if role == FACTS else fact.footer_span for fact in memory.file(path).facts]
    if role == SKILLS:
        return [match.span() for match in re.finditer(_BOOKKEEPING, memory.source(path).text)]
    # Lists of ids say nothing to a reader. Ranking counts them as uses instead.
    text = logs.visible(memory.source(path).text)
    references = [(text.rfind("\n", 0, start) + 1, end) for start, end in logs.sections(text, logs.REFERENCES)]
    return references + [match.span() for match in _LOG_HEADER.finditer(text, 0, _LOG_HEADER_LENGTH)]


def _pieces(text: str, join: bool) -> list[Span]:
    """Paragraphs and bullets. With `join`, short ones under one heading go together; without, headings are left out."""
    pieces: list[Span] = []
    for start, end in _paragraphs(text):
        heading = _HEADING.match(text, start, end)
        if not join and heading:
            start = heading.end() + 1
        if join and pieces and not heading and end - pieces[-1][0] <= _PASSAGE:
            start = pieces.pop()[0]
        while end - start > 2 * _PASSAGE:
            gap = text.rfind(" ", start + _PASSAGE // 2, start + _PASSAGE)
            cut = gap if gap >= 0 else start + _PASSAGE
            pieces.append((start, cut))
            start = cut
        pieces.append((start, end))
    return pieces


def _paragraphs(text: str) -> Iterator[Span]:
    start = 0
    for gap in _BREAK.finditer(text + "\n\n"):
        paragraph = text[start : gap.start()]
        if words := paragraph.strip():
            start += len(paragraph) - len(paragraph.lstrip())
            yield start, start + len(words)
        start = gap.end()
