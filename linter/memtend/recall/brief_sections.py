"""The parts of a brief that are not facts: status, vision, instructions, the last session and upkeep."""

import re
from collections.abc import Iterator

from memtend.core import layout, logs, markdown, wording
from memtend.core.decay import Decay
from memtend.core.facts import FactFile
from memtend.core.logs import Log
from memtend.core.text import count, one_line, shorten
from memtend.recall import headlines
from memtend.recall.budget import HEADLINE, NAME, WHOLE, Entry
from memtend.recall.entries import whole
from memtend.secrets.screening import WITHHELD, Screens, leaks

UPKEEP = "Upkeep due"

_STATUS = {NAME: 100, HEADLINE: 240, WHOLE: 600}
_SUMMARY = {NAME: 160, HEADLINE: 480, WHOLE: 1200}
_SECTIONS = 200
_LOOK_BACK = 10
_FAULTS_NAMED = 3


def project(screens: Screens) -> list[Entry]:
    found = [(key, _state(screens, key)) for key in ("project", "status")]
    entries = [_line(key.capitalize(), value) for key, value in found if value]
    if line := headlines.vision(screens):
        vision = screens.memory.vision
        entries.append(_line(f"Vision ({screens.id(vision)})" if vision else "Vision", line, shortest=HEADLINE))
    return entries


def _state(screens: Screens, key: str) -> str:
    screen, entry = screens[layout.CONTINUITY], screens.memory.state_entry(key)
    if not entry:
        return ""
    return WITHHELD if screen.is_suspect(entry.start, entry.end) else headlines.plain(screen.clean(entry.value))


def _line(label: str, text: str, shortest: int = NAME) -> Entry:
    return Entry("Project", lambda level: f"- {label}: {shorten(text, _STATUS[max(level, shortest)])}")


def instructions(screens: Screens) -> list[Entry]:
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
            return f"- {path}, in full:\n  {whole(body)}"
        titles = [headlines.plain(screen.clean(each.title)) for each in memory.file(path).sections if not each.parents]
        sections = f" Sections: {shorten('; '.join(titles), _SECTIONS)}" if titles and level == HEADLINE else ""
        return f"- The project's rules are in {path}, and are not repeated here.{sections}"

    return [Entry("Standing instructions", form)]


def last_session(screens: Screens, agent: str) -> list[Entry]:
    """The last log that tells of work. One that is unfinished, or only a review, is passed over."""
    recent = screens.memory.logs[: -_LOOK_BACK - 1 : -1]
    told = ((log, summary) for log in recent if not log.is_unfinished and (summary := _summary(screens, log)))
    log, summary = next(told, (recent[0], "(no account of work)") if recent else (None, ""))
    if not log:
        return []
    writer = screens.agent(log) or "an unnamed agent"
    other = ", another agent" if agent and not is_same_agent(agent, writer) else ""
    label = f"{screens[log.path].name}, by {writer}{other}"
    entries = [Entry("Last session", lambda level: f"- {label}: {headlines.opening(summary, _SUMMARY[level])}")]
    if recent[0].is_unfinished and recent[0] is not log:
        newer = f"- A later log has no summary yet: {screens[recent[0].path].name}"
        entries.append(Entry("Last session", lambda _: newer))
    return entries


def _summary(screens: Screens, log: Log) -> str:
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


def upkeep(screens: Screens, decay: Decay, proposals: int) -> list[Entry]:
    due = list(_due(screens, decay))
    if proposals:
        due.append(
            f"Waiting for a verdict: {count(proposals, 'proposal')} from captured work; `memtend learn` lists them."
        )
    return [_fixed(UPKEEP, f"- {line}") for line in due]


def _fixed(heading: str, line: str) -> Entry:
    return Entry(heading, lambda _: line)


def _due(screens: Screens, decay: Decay) -> Iterator[str]:
    memory = screens.memory
    files: list[FactFile] = [memory.continuity, *memory.thread_files]
    paths = [*(file.path for file in files), *filter(memory.has, (layout.INSTRUCTIONS, layout.VISION))]
    for fault in [fault for path in paths if memory.has(path) and (fault := memory.fault(path))][:_FAULTS_NAMED]:
        yield f"{screens[fault.path].name} {fault.message}, so this brief may be incomplete; cure: {fault.help}."
    if faults := sum(len(file.faults) for file in files):
        yield f"Fact footers have {count(faults, 'error')}, which `memtend lint` lists."
    if any(_has_conflict(file) for file in files):
        yield "Memory holds an unresolved merge conflict, so facts here may disagree; `memtend resolve` handles it."
    if any(leaks(memory, path) for path in paths):
        yield "Memory holds a secret or personal data, redacted here; `memtend redact` removes it."
    if decay.review_due:
        yield f"A review is due: {one_line(decay.review_due)}; `memtend review` runs it."
    if decay.invariants_due:
        yield "The invariants are due to be reconfirmed by a person; the next review opens a thread for that."
    if decay.stalled:
        stalled, window = count(len(decay.stalled), "thread"), decay.policy.thread_stale_window
        yield f"{stalled} stalled (no use in {window} sessions); a person closes or reaffirms each."


def _has_conflict(file: FactFile) -> bool:
    text = file.source.text
    return "<<<<<<< " in text and "\n<<<<<<< " in "\n" + logs.visible(text)
