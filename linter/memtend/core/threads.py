"""What a thread's text says of its state. It is kept in the text, where people see it and merges keep it."""

import re

from memtend.core import wording
from memtend.core.facts import Block
from memtend.core.text import one_line

BLUEPRINT = "blueprint"
HANDOFF = "handoff"
UPDATE, BLOCKED, CLOSED, DROPPED = "Update", "Blocked", "Closed", "Dropped"

# A line that a command added, such as "Blocked 2026-03-09: waiting for the vendor".
ENTRY = re.compile(rf"^[ \t]*({UPDATE}|{BLOCKED}|{CLOSED}|{DROPPED}) \d{{4}}-\d\d-\d\d: (.*)", re.MULTILINE)


def state(thread: Block) -> str:
    """One of "open", "blocked", "closed" and "dropped"."""
    dated = [label.lower() for label, _ in ENTRY.findall(thread.text)]
    labels = dated[-1:] or wording.tags(thread.text)
    special = "blocked" if thread.is_open else "dropped"
    return special if special in labels else thread.checkbox


def latest(text: str) -> str:
    """The first paragraph of the last dated entry of a thread's text, on one line, or ""."""
    starts = [entry.start() for entry in ENTRY.finditer(text)]
    if not starts:
        return ""
    first, *rest = text[starts[-1] :].split("\n")
    return one_line(" ".join([first, *rest[: wording.hanging_lines(rest)]]))


def is_blueprint(thread: Block) -> bool:
    return _has_tag(thread, BLUEPRINT)


def is_handoff(thread: Block) -> bool:
    return _has_tag(thread, HANDOFF)


def _has_tag(thread: Block, tag: str) -> bool:
    """Most threads lack the word, which spares working out their text."""
    return tag in thread.opening(thread.end).lower() and tag in wording.tags(thread.text)


def addressee(thread: Block) -> str:
    """The agent that a hand-off is for, or "" when it is for whoever comes next."""
    match = re.match(rf"\({HANDOFF}\s+to\s+([^()]+)\)", thread.text) if is_handoff(thread) else None
    return one_line(match[1]) if match else ""
