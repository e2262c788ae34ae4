"""Sorting the blocks of a rule file or of notes into rules, decisions, tasks and history."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from memtend.core import footer, markdown, statements
from memtend.core.text import one_line
from memtend.importer import blocks, sources
from memtend.importer.blocks import Block
from memtend.importer.items import FACT, HISTORY, PERSONAL, RULE, THREAD, Document, Item, Reading, Skip

# Two more kinds of block: a finished task, which is stored as history, and a lesson, which is stored as a fact.
DONE, _LESSON = "done", "lesson"
# How the sentence opens that gives a rule file's scope.
APPLIES = "Applies "

_ALL_OF_A_KIND = {sources.DECISIONS: FACT, sources.ARCHIVE: HISTORY}

# What a heading, in lower-case words, says of the blocks below it. The nearest one that says anything decides.
_TASKS = (
    r"(?:\w+ )?(?:to ?dos?(?: list| items)?|backlog|next (?:steps?|tasks|actions|up|milestones?(?: goals)?)"
    r"|action items|in progress|work in progress|follow ups?)"
    r"|(?:open|pending|remaining|current|upcoming|outstanding|active) "
    r"(?:tasks?|work|items)|what s (?:left|next).*|what is left.*|next steps.*"
)
_DECISIONS = (
    r"(?!.*\b(?:open|pending|proposed|rejected|making|of|for|how|when|record|document|historical|superseded)\b)"
    r"(?:\w+ ){0,3}decisions(?: made| taken| log| and \w+| considerations| rationale)?|decision log|key decision points"
)
_LESSONS = r"lessons learn(?:ed|t)"
_PERSONAL = r"(?:user(?: s)?|personal|my)(?: \w+)? (?:preferences|profile)"
_PAST = (
    r"(?:recent|latest) (?:changes|work|updates)|change ?log|(?:session|work) (?:logs?|history)|done|completed(?: \w+)?"
)
_RULES = r".*\b(?:rules|conventions|guidelines|standards|style|instructions|principles|practices)\b.*"
_TOPICS = ((PERSONAL, _PERSONAL), (THREAD, _TASKS), (FACT, _DECISIONS), (_LESSON, _LESSONS), (HISTORY, _PAST))
# What stands under these only explains, whatever the headings further up say.
_COMMENTARY = r"rationale|implementation details|(?:rejected )?alternatives.*|notes|update log"
# Boxes under these are ticked anew for each change, so they are rules.
_CHECKLIST = r"(?i)check|before|after|review|definition of done|verif|template|criteria|pull request|\bPRs?\b|ensure"
_UNDECIDED = (
    r"(?i)\b(?:considering|being considered|under consideration|evaluating|exploring|whether to|undecided|TBD"
    r"|need to decide|status\W{1,6}(?:proposed|rejected|pending))\b|\?\W{0,4}$"
)
_ORDER = (
    r"(?i)^\W{0,4}(?:(?:we|you) )?(?:always|never|do not|don['’]t|use|prefer|avoid|keep|run|write|only|ensure)\b"
    r"|\b(?:must|should (?:always|never|not))\b"
)
_PREFERENCE = (
    r"(?i)\b(?:user(?:['’]s)? (?:\w+ )?(?:prefer\w*|likes|dislikes|hates|wants|name|machine|is an?|is running)"
    r"|I (?:prefer|like|hate)"
    r"|call me|greet (?:me|the user))\b"
)
_NOTHING = r"(?i)\W*(?:none|nothing|n/?a|tbd)(?: yet| currently| at (?:this time|present|the moment))?\W*|\[[^\]]*\]"
_OPEN_BOX = r"(?m)^\s*+(?:[-*+]|\d+[.)]) \[ \] "
_DONE = r"^(?:~~|✅|✔|☑|✓)|(?:✅|\((?i:done|completed?)\))\W{0,4}$"
_GEMINIS_NOTES = "Gemini Added Memories"
# This many boxes under a heading, with none ticked, are a checklist.
_BLANK_CHECKLIST = 3


class _Kind(NamedTuple):
    """Where a block goes, and the titles between it and the heading that decided so."""

    name: str
    subtitles: Sequence[str] = ()


def read(document: Document, found: Sequence[Block], scope: str = "") -> Reading:
    boxes = Counter((block.headings, block.marker[-4:]) for block in found)
    reading: Reading = []
    for block, following in zip_longest(found, found[1:]):
        if block.shape == blocks.COMMENT:
            reading.append(Skip(block.line, "an HTML comment"))
        elif block.shape != blocks.HEADING:
            is_blank = boxes[block.headings, "[ ] "] >= _BLANK_CHECKLIST and not boxes[block.headings, "[x] "]
            reading.append(_item(document, block, scope, is_blank))
        elif _is_childless(block, following) and len(block.text.split()) > 3:
            # A sentence typed as a heading, or a `# comment` in a plain-text file.
            reading.append(_item(document, block._replace(headings=block.headings[:-1]), scope, False))
    return reading


def is_preference(text: str) -> bool:
    return re.search(_PREFERENCE, text) is not None


def bare_task(task: str) -> str:
    """What a task says, without the marks that say it is done."""
    return statements.essence(re.sub(_DONE, "", task).strip(" ~:-–—"))


def _flattened(text: str) -> str:
    """A task on one line: other tools take a thread with sub-bullets for a plain fact."""
    if "```" in text or "~~~" in text:
        return text
    first, *parts = [one_line(part) for part in re.split(r"\n[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]+", text)]
    if not parts:
        return first
    joint = " " if first.rstrip("*").endswith((":", ".")) else ": "
    return first + joint + "; ".join(part.rstrip(".") for part in parts)


def _is_childless(heading: Block, following: Block | None) -> bool:
    return not following or (following.shape == blocks.HEADING and len(following.headings) <= len(heading.headings))


def _item(document: Document, block: Block, scope: str, is_blank_checklist: bool) -> Item:
    item = Item(RULE, block.text, block.line, block.last_line, block.headings, block.lead, block.marker)
    kind = _kind(document, block, scope, is_blank_checklist)
    if kind.name == RULE:
        return item._replace(scope=scope)
    if kind.name in (HISTORY, DONE):
        return item._replace(kind=HISTORY, date=_date(block), section=kind.name)
    text = _flattened(block.text) if kind.name == THREAD else block.text
    # On its own, an item needs the sub-headings that it stood under.
    subtitles = [re.sub(r"^\W+|[*:\s]+$", "", one_line(title)) for title in kind.subtitles]
    if context := ", ".join(title for title in subtitles if title):
        text = f"{context}: {text}"
    if kind.name == _LESSON:
        return Item(FACT, text, block.line, block.last_line, section="failure")
    return Item(kind.name, text, block.line, block.last_line)


def _kind(document: Document, block: Block, scope: str, is_blank_checklist: bool) -> _Kind:
    form = document.form
    if form == sources.PRIVATE:
        return _Kind(PERSONAL, [block.lead])
    if form in _ALL_OF_A_KIND:
        return _Kind(_ALL_OF_A_KIND[form])
    topic = _topic(_titles(block), form)
    if topic.name == PERSONAL or _is_noted_preference(block, form):
        return _Kind(PERSONAL, topic.subtitles)
    if _needs_scope(block, form, scope, topic):
        return _Kind(RULE)
    if re.fullmatch(_NOTHING, block.text[:200]):
        return _default(document, block)
    task = _task(block, topic, is_blank_checklist and form == sources.RULES)
    return task or _by_topic(block, topic) or _default(document, block)


def _titles(block: Block) -> list[str]:
    return [*block.headings, block.lead] if block.lead else list(block.headings)


def _is_noted_preference(block: Block, form: str) -> bool:
    """Only in what an agent noted down. In a rule file, "I prefer" is the team's rule."""
    is_noted = form in (sources.AUTO_MEMORY, sources.NOTES) or _GEMINIS_NOTES in _titles(block)
    return is_noted and is_preference(block.text)


def _needs_scope(block: Block, form: str, scope: str, topic: _Kind) -> bool:
    """A rule file for certain files only would lose that scope as a fact. Only a plain task leaves it."""
    is_task = topic.name == THREAD and block.marker.endswith("] ")
    return form == sources.RULES and scope.startswith(APPLIES) and not is_task


def _task(block: Block, topic: _Kind, is_checklist: bool) -> _Kind | None:
    """An open or finished task, if the block's box or mark makes it one."""
    if block.shape != blocks.ITEM:
        return None
    is_open = block.marker.endswith("[ ] ") or re.search(_OPEN_BOX, block.text)
    is_ticked = block.marker.endswith("[x] ")
    if topic.name == THREAD:
        return _listed_task(block, topic, bool(is_open), is_ticked)
    if is_checklist or any(re.search(_CHECKLIST, title) for title in _titles(block)[-2:]):
        return None
    if is_open:
        return _Kind(THREAD)
    return _Kind(DONE) if is_ticked else None


def _listed_task(block: Block, topic: _Kind, is_open: bool, is_ticked: bool) -> _Kind:
    """Under a heading for tasks, an item is open unless it is marked as done."""
    is_done = is_ticked or re.search(_DONE, block.text)
    return _Kind(DONE) if is_done and not is_open else topic


def _by_topic(block: Block, topic: _Kind) -> _Kind | None:
    is_item = block.shape == blocks.ITEM
    if topic.name == _LESSON and is_item:
        return topic
    if topic.name == FACT and (is_item or topic.subtitles):
        return _Kind(HISTORY) if re.search(_UNDECIDED, f"{block.lead} {block.text}") else topic
    return _Kind(HISTORY) if topic.name == HISTORY else None


def _topic(titles: Sequence[str], form: str) -> _Kind:
    """What the nearest telling title says of a block. Its name is "" if none tells."""
    for position in reversed(range(len(titles))):
        words = markdown.plain_title(re.sub(r"\([^()]*\)", "", titles[position][:200]))
        if re.fullmatch(_COMMENTARY, words):
            break
        if topic := _topic_of_title(words, form):
            # A lead that is a whole sentence adds nothing to an item, unless it negates it.
            below = titles[position + 1 :]
            return _Kind(topic, [title for title in below if len(title.split()) <= 6 or _negates(title)])
    return _Kind("")


def _topic_of_title(words: str, form: str) -> str:
    if words == "decision" and form != sources.RULES:
        return FACT
    return next((topic for topic, pattern in _TOPICS if re.fullmatch(pattern, words)), "")


def _negates(title: str) -> bool:
    return re.search(r"(?i)\b(?:not|never|avoid|against|rejected)\b|n['’]t\b", title) is not None


def _default(document: Document, block: Block) -> _Kind:
    if document.form in (sources.RULES, sources.AUTO_MEMORY):
        return _Kind(RULE)
    if document.form != sources.NOTES or _date(block):
        return _Kind(HISTORY)
    names = [document.name.rpartition("/")[2], *_titles(block)]
    is_among_rules = any(re.fullmatch(_RULES, markdown.plain_title(name[:200])) for name in names)
    is_order = re.search(_ORDER, block.lead) or re.search(_ORDER, block.text[:300])
    return _Kind(RULE if is_among_rules or is_order else HISTORY)


def _date(block: Block) -> str:
    """The date that opens a block, or stands in a heading above it."""
    for text in (block.text[:14], *reversed(block.headings)):
        if (date := re.search(r"\d{4}-\d\d-\d\d", text)) and footer.is_date(date[0]):
            return date[0]
    return ""
