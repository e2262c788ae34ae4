"""Ids that are in the wrong place, and links that lead nowhere."""

from collections.abc import Iterator

from memtend.checks import decision_log
from memtend.core import layout, wording
from memtend.core.archive_index import IndexEntry
from memtend.core.errors import did_you_mean
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.text import count
from memtend.lint.rule import ERROR, NOTE, WARNING, Finding, Subject, about, place, rule

_FIX = "run: memtend lint --fix"


@rule("duplicate-id", ERROR, "Two live facts share an id", f"give one another id; for an exact copy, {_FIX}")
def duplicate_id(subject: Subject) -> Iterator[Finding]:
    for fact in subject.memory.live:
        if (first := subject.memory.by_id[fact.id]) is not fact:
            yield about(fact, f'id "{fact.id}" is already defined', f"first defined at {place(first)}")


@rule("both", ERROR, "An id is live and archived", f"if the wordings agree, {_FIX}; else keep the right one")
def both(subject: Subject) -> Iterator[Finding]:
    for fact in subject.memory.archived:
        if not (live := subject.memory.by_id[fact.id]).is_archived:
            yield about(live, f'"{fact.id}" is both live and archived', f"archived at {place(fact)}")


@rule("over-archived", ERROR, "An archived fact is in use", f"to bring it back, {_FIX}")
def over_archived(subject: Subject) -> Iterator[Finding]:
    decay = subject.decay
    for fact in decay.revivable:
        idle, window = decay.standing(fact).idle, decay.policy.archive_window
        detail = f"named by {decay.naming(fact.id)[-1].path}, {count(idle, 'log')} ago (archive_window {window})"
        cure = f"two facts have this id: give one another, then {_FIX}" if subject.memory.is_ambiguous(fact.id) else ""
        found = about(fact, f'"{fact.id}" is archived but still in use', detail, cure)
        # With fragments, a branch may use what the default branch has archived since, and nobody is at fault.
        is_expected = decay.policy.fragments and not cure
        yield found._replace(level=NOTE, help="the next review brings it back") if is_expected else found


@rule("dangling", WARNING, "A supersession link leads nowhere", "correct the id, or restore that fact from git")
def dangling(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for fact in (*memory.live, *memory.archived):
        for verb, targets in (("supersedes", fact.supersedes), ("is superseded by", fact.superseded_by)):
            for target in targets:
                if target not in memory.by_id and not subject.may_be_inherited(target):
                    yield about(fact, f'"{fact.id}" {verb} "{target}", which does not exist')
    for fact in (*memory.live, *memory.archived):
        if fact.id in memory.circular:
            cure = "a person decides which holds, and removes the links and the tier that retire it"
            yield about(fact, f'"{fact.id}" is superseded in a circle, so nothing replaces it', help=cure)


@rule(
    "split-supersession",
    WARNING,
    "A fact has two live successors",
    "a person decides which holds, then runs: memtend supersede WRONG --id RIGHT",
)
def split_supersession(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for old, successors in memory.successors.items():
        facts = [memory.by_id[new] for new in successors if new in memory.by_id and new not in memory.successors]
        if len(live := [fact for fact in facts if not fact.is_archived]) > 1:
            names = " and ".join(f'"{fact.id}"' for fact in live)
            yield about(memory.by_id.get(old, live[0]), f'"{old}" is superseded by both {names}')


@rule("blueprint-trace", WARNING, "A goal that a fact serves does not exist", "name the vision's id, or a thread's")
def blueprint_trace(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for fact in memory.live:
        for goal in memory.mentions(fact).serves:
            if goal not in memory.by_id:
                hint = did_you_mean(goal, list(memory.by_id))
                yield about(fact, f'"{fact.id}" serves "{goal}", which does not exist', help=hint)


@rule("stale-citation", WARNING, "A fact cites a file that is gone", "correct the path, or supersede the fact")
def stale_citation(subject: Subject) -> Iterator[Finding]:
    yield from _decision_links(subject)
    if not subject.gone:
        return
    memory = subject.memory
    for fact in memory.current:
        for path in memory.mentions(fact).paths:
            if path in subject.gone:
                yield about(fact, f'"{fact.id}" cites {path}, which git once tracked and is now gone')


def _decision_links(subject: Subject) -> Iterator[Finding]:
    """A record that stands must formalize a fact that does, and the other way round."""
    if subject.decision_log:
        yield from _records_without_facts(subject)
        yield from _facts_without_records(subject)


def _records_without_facts(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    standing = [record for record in subject.decision_log if not record.is_retired]
    for record in standing:
        for line, fact_id in record.links:
            if fact_id not in memory.by_id or fact_id in memory.successors:
                fate = "is superseded" if fact_id in memory.successors else "does not exist"
                message = f'ADR-{record.number:04} formalizes "{fact_id}", which {fate}'
                cure = "name the fact that holds now, or mark the record as superseded"
                yield Finding(decision_log.PATH, line, message, fact=fact_id, help=cure)


def _facts_without_records(subject: Subject) -> Iterator[Finding]:
    known = {record.number for record in subject.decision_log}
    standing = {record.number for record in subject.decision_log if not record.is_retired}
    for fact in subject.memory.current:
        for number in sorted(set(decision_log.cited_numbers(fact.text)) - standing):
            fate = "has been retired" if number in known else f"is not in {decision_log.PATH}"
            cure = "cite the record that holds now, or supersede the fact"
            yield about(fact, f'"{fact.id}" cites ADR-{number:04}, which {fate}', help=cure)


@rule("archive-index", WARNING, "The archive and its index disagree", _FIX)
def archive_index(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    if any(fault.path.startswith(layout.ARCHIVE) for fault in memory.faults):
        return  # what is in an unreadable file would seem to be missing
    archived: dict[str, Fact] = {}
    for fact in memory.archived:
        if (first := archived.setdefault(fact.id, fact)) is not fact:
            cure = "" if wording.same(first.text, fact.text) else "the wordings differ: keep the right one"
            yield about(fact, f'"{fact.id}" is archived twice', f"also at {place(first)}", cure)
    listed = set()
    for entry in memory.index:
        if entry.id in listed:
            yield _at_entry(entry, "is listed twice")
        else:
            yield from _wrong_entry(memory, entry, archived.get(entry.id))
        if entry.id in memory.by_id:
            listed.add(entry.id)
    for fact in archived.values():
        if fact.id not in listed:
            yield about(fact, f'"{fact.id}" is archived, but {layout.INDEX} does not list it')


def _wrong_entry(memory: Memory, entry: IndexEntry, archived: Fact | None) -> Iterator[Finding]:
    if archived:
        if not entry.fits(archived.path):
            yield _at_entry(entry, f"is listed in {entry.file}, but is in {archived.path}")
    elif entry.id in memory.by_id:
        yield _at_entry(entry, "is listed as archived, but is live")
    # Where the file has bullets without footers, the line may stand for one of those.
    elif entry.file and not memory.file(layout.ARCHIVE + entry.file).bullets:
        cure = "restore the fact from git, or delete this line"
        yield _at_entry(entry, f"is listed in {entry.file}, but is not there", cure)


def _at_entry(entry: IndexEntry, problem: str, help: str = "") -> Finding:
    return Finding(layout.INDEX, entry.line, f'"{entry.id}" {problem}', fact=entry.id, help=help)
