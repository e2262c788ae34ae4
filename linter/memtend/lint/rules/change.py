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
    parents = [before, *(side.tip for side in subject.change.incoming)]
    facts = [*memory.live, memory.vision] if memory.vision else memory.live
    for fact in facts:
        if fact.id.lower() in named or memory.digest(fact.path) == before.digest(fact.path):
            continue
        if event := _event_to_declare(subject, parents, fact):
            yield about(fact, f'"{fact.id}" was {event}, but no log in this change names it')


def _event_to_declare(subject: Subject, parents: list[Memory], fact: Fact) -> str:
    """What this change itself did to the fact, or "". Closing a stalled thread is not using it."""
    events = [_event(parent.by_id.get(fact.id), fact) for parent in parents]
    if not all(events) or (events[0] == "closed" and subject.decay.has_stalled(fact)):
        return ""
    return events[0]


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
    for side in subject.change.incoming:
        for fact in side.tip.by_id.values():
            if fact.id not in side.base.by_id:
                expected[fact.id] = fact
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
    latest = _latest_log(paths, memory.horizon)
    moved = {memory.digest(log.path) for log in subject.changed_logs}
    for path in paths:
        if before.digest(path) == memory.digest(path) or before.digest(path) in moved:
            continue
        if not memory.has(path):
            yield Finding(path, 1, "log was removed")
        elif path != latest and (line := _rewritten_line(before, memory, path)):
            yield Finding(path, line, "past log was changed other than by redaction")


def _latest_log(paths: list[str], horizon: str) -> str:
    """The newest log that is not dated in the future. It may still be edited."""
    past = [path for path in paths if layout.log_time(layout.stem(path)) <= horizon]
    return max(past, key=layout.stem, default="")


def _rewritten_line(before: Memory, after: Memory, path: str) -> int:
    """The first line of a log that differs; 0 if the change is allowed."""
    old, new = before.source(path).text, after.source(path).text
    if _awaits_its_author(before.log(path)) or _is_redaction(old, new) or before.fault(path):
        return 0
    old_lines = old.split("\n")
    for number, (was, now) in enumerate(zip(old_lines, new.split("\n"), strict=False), 1):
        if was != now:
            return number
    return len(old_lines)


def _awaits_its_author(log: Log) -> bool:
    """An open log, or a stub that the reference's hook left to be filled in."""
    return log.is_unfinished or "auto-stub" in log.agent


def _is_redaction(old: str, new: str) -> bool:
    """Whether `new` is `old` but for wrapping, waivers, and stretches replaced by (REDACTED) or ~."""
    if wording.same(old, new):
        return True
    old = "".join(_without_waivers(old).split())
    new = "".join(_without_waivers(new).split())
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
