"""Sorting the blocks of a rule file or of notes into rules, decisions, tasks and history."""

import re
from collections import Counter
from collections.abc import Sequence

from memtend.core import footer, markdown, statements
from memtend.core.text import one_line
from memtend.importer import blocks, sources
from memtend.importer.blocks import Block
from memtend.importer.items import FACT, HISTORY, PERSONAL, RULE, THREAD, Document, Item, Reading, Skip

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
_TOPICS = ((PERSONAL, _PERSONAL), (THREAD, _TASKS), (FACT, _DECISIONS), ("lesson", _LESSONS), (HISTORY, _PAST))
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
_BLANK_CHECKLIST = 3

DONE = "done"


def read(document: Document, found: Sequence[Block], scope: str = "") -> Reading:
    boxes = Counter((block.headings, block.marker[-4:]) for block in found)
    reading: Reading = []
    for block, following in zip(found, [*found[1:], None], strict=False):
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


def bare(task: str) -> str:
    """What a task says, without the marks that say it is done."""
    return statements.essence(re.sub(_DONE, "", task).strip(" ~:-–—"))


def flattened(text: str) -> str:
    """A task on one line: other tools take a thread with sub-bullets for a plain fact."""
    if "```" in text or "~~~" in text:
        return text
    first, *parts = (one_line(part) for part in re.split(r"\n[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]+", text))
    joint = " " if first.rstrip("*").endswith((":", ".")) else ": "
    return first + joint + "; ".join(part.rstrip(".") for part in parts) if parts else first


def _is_childless(heading: Block, following: Block | None) -> bool:
    return not following or (following.shape == blocks.HEADING and len(following.headings) <= len(heading.headings))


def _item(document: Document, block: Block, scope: str, is_blank_checklist: bool) -> Item:
    item = Item(RULE, block.text, block.line, block.last_line, block.headings, block.lead, block.marker)
    kind, below = _kind(document, block, scope, is_blank_checklist)
    if kind == RULE:
        return item._replace(scope=scope)
    if kind in (HISTORY, DONE):
        return item._replace(kind=HISTORY, date=_date(block), section=kind)
    # On its own, an item needs the sub-headings that it stood under.
    text = flattened(block.text) if kind == THREAD else block.text
    if context := ", ".join(filter(None, (re.sub(r"^\W+|[*:\s]+$", "", one_line(title)) for title in below))):
        text = f"{context}: {text}"
    section = "failure" if kind == "lesson" else "decision"
    return Item(FACT if kind == "lesson" else kind, text, block.line, block.last_line, section=section)


def _kind(document: Document, block: Block, scope: str, is_blank_checklist: bool) -> tuple[str, Sequence[str]]:
    """Where a block goes, and the titles between it and the heading that decided so."""
    form = document.form
    if form in _ALL_OF_A_KIND:
        return _ALL_OF_A_KIND[form], [block.lead] if form == sources.PRIVATE else ()
    titles = [*block.headings, *filter(None, [block.lead])]
    topic, below = _topic(titles, form)
    is_item = block.shape == blocks.ITEM
    is_remembered = form in (sources.AUTO_MEMORY, sources.NOTES) or _GEMINIS_NOTES in titles
    if topic == PERSONAL or (is_remembered and is_preference(block.text)):
        return PERSONAL, below
    # A rule file for certain files only would lose that scope as a fact.
    if scope.startswith("Applies") and form == sources.RULES and not (topic == THREAD and block.marker.endswith("] ")):
        return RULE, ()
    if re.fullmatch(_NOTHING, block.text[:200]):
        return _default(document, block, titles), ()
    is_checklist = topic != THREAD and (
        any(re.search(_CHECKLIST, title) for title in titles[-2:]) or (form == sources.RULES and is_blank_checklist)
    )
    if is_item and not is_checklist:
        if block.marker.endswith("[ ] ") or re.search(_OPEN_BOX, block.text):
            return THREAD, below if topic == THREAD else ()
        if block.marker.endswith("[x] ") or (topic == THREAD and re.search(_DONE, block.text)):
            return DONE, ()
    if is_item and topic in (THREAD, "lesson"):
        return topic, below
    if topic == FACT and (is_item or below):
        return (HISTORY, ()) if re.search(_UNDECIDED, f"{block.lead} {block.text}") else (FACT, below)
    return HISTORY if topic == HISTORY else _default(document, block, titles), ()


_ALL_OF_A_KIND = {sources.PRIVATE: PERSONAL, sources.DECISIONS: FACT, sources.ARCHIVE: HISTORY}


def _topic(titles: Sequence[str], form: str) -> tuple[str, Sequence[str]]:
    for position in reversed(range(len(titles))):
        words = markdown.plain_title(re.sub(r"\([^()]*\)", "", titles[position][:200]))
        topic = next((topic for topic, pattern in _TOPICS if re.fullmatch(pattern, words)), "")
        if words == "decision" and form != sources.RULES:
            topic = FACT
        elif re.fullmatch(r"rationale|implementation details|(?:rejected )?alternatives.*|notes|update log", words):
            return "", ()
        if topic:
            # "Decisions:" can name a topic in passing; a lead that is a whole sentence adds nothing to an item.
            return topic, [title for title in titles[position + 1 :] if len(title.split()) <= 6 or _negates(title)]
    return "", ()


def _negates(title: str) -> bool:
    return re.search(r"(?i)\b(?:not|never|avoid|against|rejected)\b|n['’]t\b", title) is not None


def _default(document: Document, block: Block, titles: Sequence[str]) -> str:
    if document.form in (sources.RULES, sources.AUTO_MEMORY):
        return RULE
    if document.form != sources.NOTES or _date(block):
        return HISTORY
    names = (markdown.plain_title(title[:200]) for title in (document.name.rpartition("/")[2], *titles))
    is_rule = any(re.fullmatch(_RULES, name) for name in names) or re.search(_ORDER, block.lead or block.text[:300])
    return RULE if is_rule or re.search(_ORDER, block.text[:300]) else HISTORY


def _date(block: Block) -> str:
    """The date that opens a block, or stands in a heading above it."""
    for text in (block.text[:14], *reversed(block.headings)):
        if (date := re.search(r"\d{4}-\d\d-\d\d", text)) and footer.is_date(date[0]):
            return date[0]
    return ""
