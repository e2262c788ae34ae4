"""Logs that decay cannot count properly. Past logs cannot be mended, so most of this looks only at recent ones."""

import re
from collections.abc import Iterator

from memtend.core import layout, logs
from memtend.core.errors import did_you_mean
from memtend.core.logs import Log
from memtend.lint.rule import WARNING, Finding, Subject, rule
from memtend.lint.rules.files import conflict_lines

_RENAME = "name it YYYY-MM-DD-HHMMSS.md, in UTC"
_TICKET_OR_FILE = r"[a-z]+-\d{3,}|.*\.[a-z]{2,4}"  # adr-0004, read-me.md
_SUGGESTIONS = 50  # each one is compared with every id


@rule("date-only-session", WARNING, "A log's name has no time", _RENAME)
def date_only_session(subject: Subject) -> Iterator[Finding]:
    for log in subject.memory.logs:
        if not log.has_time:
            yield Finding(log.path, 1, "log name has no time, so two people would write the same file")


@rule("session-format", WARNING, "A recent log lacks a part that readers need", _RENAME)
def session_format(subject: Subject) -> Iterator[Finding]:
    for path in subject.memory_paths:
        if not layout.is_log(path) and layout.is_page(path, layout.SESSIONS):
            yield Finding(path, 1, "name does not start with a date, so this is not counted as a log")
    for log in subject.decay.logs_since("last_review"):
        for line in conflict_lines(subject.memory, log.path):
            yield Finding(log.path, line, "log has a merge conflict marker", help="keep both sides; delete the markers")
        if not subject.memory.fault(log.path):
            yield from _missing_parts(log)


def _missing_parts(log: Log) -> Iterator[Finding]:
    if not log.has_title:
        yield Finding(log.path, 1, "log has no title", help='start it with "# Session (TIME)"')
    if not log.agent:
        yield Finding(log.path, 1, "log has no agent", help='add "**Agent:** NAME" below the title')
    if not log.has_references:
        cure = 'end it with "## Memory References" and the ids, or "(none)"'
        yield Finding(log.path, 1, "log has no Memory References", help=cure)


@rule("unknown-reference", WARNING, "A recent log names an id that does not exist", "correct the id, or remove it")
def unknown_reference(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    if any(not layout.is_log(fault.path) for fault in memory.faults):
        return  # the id may well be in the file that cannot be read
    known = {fact_id.lower() for fact_id in memory.by_id}
    found = 0
    for log in subject.decay.logs_since("last_review"):
        for label, word, line in log.references:
            is_known = word.lower() in known or label == logs.INHERITED.lower()
            if not is_known and _is_meant_as_id(word) and not subject.may_be_inherited(word):
                found += 1
                hint = did_you_mean(word, list(memory.by_id)) if found <= _SUGGESTIONS else ""
                yield Finding(log.path, line, f'no fact has the id "{word}"', fact=word, help=hint)


def _is_meant_as_id(word: str) -> bool:
    """Not a plain word, a date, a file, or a ticket such as ADR-0004."""
    return "-" in word and word[0].islower() and not re.fullmatch(_TICKET_OR_FILE, word)
