"""Sorting the blocks of rule files and notes. A decision or a task must be marked as one; in doubt it is history."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from memtend.core import markdown
from memtend.core.text import one_line
from memtend.importer import blocks, decisions, sources
from memtend.importer.blocks import Block
from memtend.importer.items import FACT, HISTORY, PERSONAL, RULE, THREAD, Document, Item

# Titles, in lower-case words. Under the first, any item is still to do; under the second, only an unticked box is.
# "Next steps" is of the second kind, since a memory bank's are seldom struck out when they are done.
_TO_DO = r"(?:\w+ )?(?:to ?dos?(?: list| items)?|backlog|action items)"
_PLANS = rf"{_TO_DO}|(?:\w+ )?next steps?|what(?: s| is) (?:left|next).*"
_TASKS = rf"{_PLANS}|(?:\w+ )?(?:tasks|in progress)|(?:open|pending|remaining|upcoming) (?:work|items)"
_PERSONAL = r"(?:user(?: s)?|personal|my)(?: \w+)? (?:preferences|profile)"
_PAST = r"(?:recent|latest) (?:changes|work|updates)|change ?log|(?:session|work) (?:logs?|history)|done|completed.*"
_PREFERENCE = (
    r"(?i)\b(?:user(?:['’]s)? (?:\w+ )?(?:prefer\w*|likes|dislikes|hates|wants|name|machine|is an?|is running)"
    r"|I (?:prefer|like|hate)"
    r"|call me|greet (?:me|the user))\b"
)
_DONE = r"~~|[✅✔☑✓]|\((?i:done|completed?)\)"
# A plain item that is dated, is in the past tense, or says that it is finished or that there is none.
_NO_TASK = rf"{_DONE}|\d{{4}}-\d\d-\d\d|(?i:^\W*(?:\w+[^\We]ed|none|nothing|n/?a|tbd|no)\b|\b(?:done|completed)\b)|^\["
_GEMINIS_NOTES = "Gemini Added Memories"


def read(document: Document, found: Sequence[Block]) -> list[Item]:
    content = list(_content(found))
    openings = Counter(_words(block.text) for block in found if block.shape == blocks.HEADING)
    items: list[Item] = []
    for _, group in groupby(content, lambda block: block.headings):
        section = list(group)
        own = [_item(document, block, openings) for block in section]
        if document.form in (sources.NOTES, sources.RECORDS) and all(each.kind != PERSONAL for each in own):
            items += decisions.labelled(section)
        items += own
    return items


def history(found: Sequence[Block]) -> list[Item]:
    return [as_item(HISTORY, block) for block in _content(found)]


def as_item(kind: str, block: Block) -> Item:
    dates = (decisions.date_in(heading) for heading in reversed(block.headings))
    date = next(filter(None, dates), "") if kind == HISTORY else ""
    return Item(kind, block.text, block.line, block.last_line, block.headings, block.lead, block.marker, date=date)


def is_preference(text: str) -> bool:
    return re.search(_PREFERENCE, text) is not None


def _content(found: Sequence[Block]) -> Iterator[Block]:
    """All but the headings. One with nothing below it may be a sentence, or a `# comment` in a plain-text file."""
    for block, following in zip_longest(found, found[1:]):
        if block.shape != blocks.HEADING:
            yield block
            continue
        is_parent = following and following.headings[: len(block.headings)] == block.headings
        if not is_parent and blocks.word_count(block.text) > 3:
            yield block._replace(headings=block.headings[:-1])


def _item(document: Document, block: Block, openings: Counter[str]) -> Item:
    form, titles = document.form, [_words(title) for title in block.titles]
    plain = as_item(HISTORY, block)
    if block.shape == blocks.COMMENT:
        return plain._replace(kind=PERSONAL) if form == sources.PRIVATE else plain
    if _is_personal(form, block, titles):
        return Item(PERSONAL, f"{block.lead} {block.text}".strip(), block.line, block.last_line)
    if form == sources.DECISIONS:
        return Item(FACT, f"{block.lead} {block.text}".strip(), block.line, block.last_line, parts=(plain,))
    if any(re.fullmatch(_PAST, title) for title in titles):
        return plain
    if _is_open_task(block, [_words(sources.stem(document.name)), *titles], openings) and not plain.date:
        return Item(THREAD, _flattened(block.text), block.line, block.last_line, parts=(plain,))
    if fact := decisions.listed(block, sources.is_decision_log(document)):
        return fact._replace(parts=(plain,))
    return as_item(RULE, block) if form in (sources.RULES, sources.AUTO_MEMORY) and _can_be_rule(block) else plain


def _can_be_rule(block: Block) -> bool:
    """Not a plan, a finished task or an option that was set aside."""
    title = _words(block.titles[-1]) if block.titles else ""
    is_ticked = block.marker.endswith("[x] ") or re.search(_DONE, block.text)
    return not (re.fullmatch(_TASKS if is_ticked else _PLANS, title) or decisions.is_set_aside(block.titles))


def _words(title: str) -> str:
    return markdown.plain_title(re.sub(r"\([^()]*\)", "", title[:200]))


def _is_personal(form: str, block: Block, titles: Sequence[str]) -> bool:
    """In a rule file, "I prefer" is the team's rule. It is one person's only in what an agent noted down."""
    if form == sources.PRIVATE or any(re.fullmatch(_PERSONAL, title) for title in titles):
        return True
    return (form == sources.AUTO_MEMORY or _GEMINIS_NOTES in block.titles) and is_preference(block.text)


def _is_open_task(block: Block, titles: Sequence[str], openings: Counter[str]) -> bool:
    """A heading that comes again and again is a diary's, and what it lists may be long done."""
    if block.shape != blocks.ITEM or openings[titles[-1]] > 1 or not blocks.word_count(block.text):
        return False
    if block.marker.endswith("[ ] "):
        return re.fullmatch(_TASKS, titles[-1]) is not None and not re.search(_DONE, block.text)
    is_plain = not (block.marker.endswith("] ") or re.search(_NO_TASK, block.text))
    return is_plain and len(titles) <= 3 and re.fullmatch(_TO_DO, titles[-1]) is not None


def _flattened(text: str) -> str:
    """A task on one line: other tools take a thread with sub-bullets for a plain fact."""
    if "```" in text or "~~~" in text:
        return text
    first, *parts = [one_line(part) for part in re.split(r"\n[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]+", text)]
    if not parts:
        return first
    joint = " " if first.rstrip("*").endswith((":", ".")) else ": "
    return first + joint + "; ".join(part.rstrip(".") for part in parts)
