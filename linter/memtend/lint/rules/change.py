"""Rules about a change: they see the memory before it as well, and run with --staged and --range."""

from collections.abc import Iterator

from memtend.core import layout, wording
from memtend.core.facts import Fact
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.core.text import count
from memtend.lint.rule import WARNING, Finding, Subject, about, rule


@rule(
    "undeclared-reference",
    WARNING,
    "A change touches a fact that its logs do not name",
    "declare it with: memtend use ID",
)
def undeclared_reference(subject: Subject) -> Iterator[Finding]:
    if not (subject.change and subject.changed_logs):
        return
    memory, before = subject.memory, subject.change.before
    named = {name for log in subject.changed_logs for name in log.names}
    sides = [before, *(tip for _, tip in subject.change.incoming)]
    for fact in (*memory.live, *filter(None, [memory.vision])):
        if fact.id.lower() not in named and memory.digest(fact.path) != before.digest(fact.path):
            events = [_event(side.by_id.get(fact.id), fact) for side in sides]
            if all(events) and not (events[0] == "closed" and subject.decay.has_stalled(fact)):
                yield about(fact, f'"{fact.id}" was {events[0]}, but no log in this change names it')


def _event(old: Fact | None, new: Fact) -> str:
    """What happened to a fact that counts as using it, or ""."""
    if old is None:
        return "created"
    if old.checkbox != new.checkbox and new.is_thread:
        return "closed" if new.is_closed else "reopened"
    return "" if new.is_closed or _is_redaction(old.text, new.text) else "reworded"


@rule("fact-lost", WARNING, "An id left both live memory and the archive", "restore it from git; archive, never delete")
def fact_lost(subject: Subject) -> Iterator[Finding]:
    if not subject.change:
        return
    memory = subject.memory
    expected = {} if _same_facts(subject.change.before, memory) else dict(subject.change.before.by_id)
    for base, tip in subject.change.incoming:
        expected |= {fact_id: fact for fact_id, fact in tip.by_id.items() if fact_id not in base.by_id}
    for fact in expected.values():
        if fact.id not in memory.by_id:
            message = f'"{fact.id}" is neither live nor archived any more'
            yield Finding(fact.path, 1, message, fact=fact.id, detail=f"it was at line {fact.line}")


def _same_facts(before: Memory, after: Memory) -> bool:
    """Most commits touch only a log, and need no second set of facts."""
    return all(layout.is_log(path) or before.digest(path) == after.digest(path) for path in before.paths)


@rule("log-rewritten", WARNING, "A past log was changed or removed", "restore it from git, and write a new log instead")
def log_rewritten(subject: Subject) -> Iterator[Finding]:
    if not subject.change:
        return
    memory, before = subject.memory, subject.change.before
    paths = list(filter(layout.is_log, before.paths))
    latest = max(
        (path for path in paths if layout.log_time(layout.stem(path)) <= memory.horizon), key=layout.stem, default=""
    )
    moved = {memory.digest(log.path) for log in subject.changed_logs}
    for path in paths:
        if before.digest(path) == memory.digest(path) or before.digest(path) in moved:
            continue
        if not memory.has(path):
            yield Finding(path, 1, "log was removed")
        elif path != latest and not _awaits_its_author(before.log(path)):
            old, new = before.source(path).text, memory.source(path).text
            if not (_is_redaction(old, new) or before.fault(path)):
                pairs = enumerate(zip(old.split("\n"), new.split("\n"), strict=False), 1)
                line = next((number for number, (was, now) in pairs if was != now), old.count("\n") + 1)
                yield Finding(path, line, "past log was changed other than by redaction")


def _awaits_its_author(log: Log) -> bool:
    """An open log, or a stub that the reference's hook left to be filled in."""
    return log.is_unfinished or "auto-stub" in log.agent


def _is_redaction(old: str, new: str) -> bool:
    """Whether `new` is `old` but for wrapping, waivers, and stretches replaced by (REDACTED) or ~."""
    if wording.same(old, new):
        return True
    old, new = ("".join(_without_waivers(text).split()) for text in (old, new))
    first, *pieces = new.replace("(REDACTED)", "~").split("~")
    if not pieces or not old.startswith(first):
        return old == new
    position = len(first)
    for piece in pieces[:-1]:
        if (position := old.find(piece, position)) < 0:
            return False
        position += len(piece)
    return old[position:].endswith(pieces[-1])


def _without_waivers(text: str) -> str:
    first, *rest = text.split("<!-- lint:allow-secret-material")
    return "".join([first, *(part.partition("-->")[2] for part in rest)])


@rule("missing-log", WARNING, "A range changes the project and has no log", "record the work: memtend log 'SUMMARY'")
def missing_log(subject: Subject) -> Iterator[Finding]:
    change = subject.change
    if change and change.is_range and not subject.changed_logs:
        work = [path for path in change.paths if not layout.in_memory(path)]
        if work:
            yield Finding(layout.CONTINUITY, 1, f"this range changes {count(len(work), 'file')} and adds no log")


RULES = (undeclared_reference, fact_lost, log_rewritten, missing_log)
