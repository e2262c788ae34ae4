"""What the brief says of the project: its state and vision, its instructions, and the last session."""

import re
from collections.abc import Sequence

from memtend.core import layout, logs, markdown, wording
from memtend.core.logs import Log
from memtend.core.text import shorten
from memtend.recall import entries, headlines
from memtend.recall.brief_elsewhere import INSTRUCTIONS
from memtend.recall.entries import HEADLINE, NAME, WHOLE, Entry
from memtend.secrets.screening import WITHHELD, SafeFiles

# The most characters at each level.
_STATUS = {NAME: 100, HEADLINE: 240, WHOLE: 600}
_SUMMARY = {NAME: 160, HEADLINE: 480, WHOLE: 1200}
_SECTIONS = 200
_LOOK_BACK = 10


def overview(screens: SafeFiles) -> list[Entry]:
    found = []
    for key in ("project", "status"):
        if value := _state(screens, key):
            found.append(_project_line(key.capitalize(), value))
    if line := headlines.vision(screens):
        vision = screens.memory.vision
        found.append(_project_line(f"Vision ({screens.id(vision)})" if vision else "Vision", line, shortest=HEADLINE))
    return found


def _state(screens: SafeFiles, key: str) -> str:
    screen, entry = screens[layout.CONTINUITY], screens.memory.state_entry(key)
    if not entry:
        return ""
    return WITHHELD if screen.is_suspect(entry.start, entry.end) else headlines.plain(screen.clean(entry.value))


def _project_line(label: str, text: str, shortest: int = NAME) -> Entry:
    return Entry("Project", lambda level: f"- {label}: {shorten(text, _STATUS[max(level, shortest)])}")


def instructions(screens: SafeFiles) -> list[Entry]:
    """A pointer, then the pointer with the file's sections, then the file."""
    memory, screen, path = screens.memory, screens[layout.INSTRUCTIONS], layout.INSTRUCTIONS
    text = memory.source(path).text
    if screen.is_garbled or not headlines.opening(text, _SECTIONS):
        return []

    def form(level: int) -> str:
        if screen.is_suspect(0, len(text)):
            return f"- {path}: {WITHHELD}"
        if level == WHOLE:
            body = re.sub(r"\A# .*", "", wording.without_comments(screen.clean(text))).strip()
            return f"- {path}, in full:\n  {entries.whole(body)}"
        titles = [headlines.plain(screen.clean(each.title)) for each in memory.file(path).sections if not each.parents]
        sections = f" Sections: {shorten('; '.join(titles), _SECTIONS)}" if titles and level == HEADLINE else ""
        return f"- The project's rules are in {path}, and are not repeated here.{sections}"

    return [Entry(INSTRUCTIONS, form)]


def last_session(screens: SafeFiles, agent: str) -> list[Entry]:
    newest_first = screens.memory.logs[-_LOOK_BACK:][::-1]
    if not newest_first:
        return []
    log, summary = _last_work(screens, newest_first)
    writer = screens.agent(log) or "an unnamed agent"
    other = ", another agent" if agent and not is_same_agent(agent, writer) else ""
    label = f"{screens[log.path].name}, by {writer}{other}"
    found = [Entry("Last session", lambda level: f"- {label}: {headlines.opening(summary, _SUMMARY[level])}")]
    newest = newest_first[0]
    if newest.is_unfinished and newest is not log:
        found.append(Entry.fixed("Last session", f"- A later log has no summary yet: {screens[newest.path].name}"))
    return found


def _last_work(screens: SafeFiles, newest_first: Sequence[Log]) -> tuple[Log, str]:
    """The last log that tells of work, and its summary. One that is unfinished, or only a review, is passed over."""
    for log in newest_first:
        if not log.is_unfinished and (summary := _summary(screens, log)):
            return log, summary
    return newest_first[0], "(no account of work)"


def _summary(screens: SafeFiles, log: Log) -> str:
    screen, source = screens[log.path], screens.memory.source(log.path)
    if screen.is_garbled or not screens.memory.digest(log.path):
        return "(the log cannot be read)"
    if screen.is_suspect(0, len(source.text)):
        return WITHHELD
    text = screen.clean(logs.summary(source))
    text = markdown.blanked(text, logs.sections(logs.visible(text), logs.REVIEW))
    return text if headlines.opening(text, _SUMMARY[NAME]) not in ("", logs.ONLY_A_REVIEW) else ""


def is_same_agent(first: str, second: str) -> bool:
    """Whether the words of one name are among those of the other, as with "claude" and "Claude Code"."""
    one, other = (set(re.findall(r"[^\W_]+", name.lower())) for name in (first, second))
    return one <= other or other <= one
