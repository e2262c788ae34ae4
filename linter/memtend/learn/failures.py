"""Failure lessons: a command fails, something changes, and the same command passes."""

import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memtend.core import shell
from memtend.core.shell import Part
from memtend.harnesses.events import FAILED, PASSED, UNFINISHED, UNKNOWN
from memtend.learn import capture, roles, symptoms
from memtend.learn.capture import Record
from memtend.learn.proposal import FAILURE, Proposal, code

# With more than this between a failure and the pass, nobody can say what the fix was.
_MOST_CHANGES = 5
_MOST_RECORDS = 60
_ROUTINE = (["git", "commit"], ["git", "push"], ["git", "tag"])


class _Change(NamedTuple):
    """A command that was run or, with the role EDIT, a path that was edited."""

    role: str
    text: str
    purpose: str = ""
    operands: tuple[str, ...] = ()


class _Run(NamedTuple):
    """One run of the command `work[-1]`. `work` holds the working parts of its `line`, up to it."""

    position: int
    record: Record
    line: list[Part]
    work: list[Part]


def lessons(session: str, records: Sequence[Record]) -> Iterator[Proposal]:
    for runs in _runs_by_command(records).values():
        failed: list[_Run] = []
        for run in runs:
            if failed and _has_passed(run, failed[-1]):
                yield from _lessons_of_streak(session, records, failed, run)
                failed = []
            elif run.record.outcome not in (PASSED, UNFINISHED):
                failed.append(run)


def unresolved(records: Sequence[Record]) -> list[Record]:
    """The commands whose last run failed, oldest first."""
    ended = [record for record in records if record.outcome != UNFINISHED]
    last_runs = sorted((runs[-1] for runs in _runs_by_command(ended).values()), key=lambda run: run.position)
    return [run.record for run in last_runs if run.record.outcome == FAILED]


def _has_passed(run: _Run, last_failed: _Run) -> bool:
    """With no exit status, a run has passed once the symptom is gone."""
    return run.record.outcome == PASSED or (run.record.outcome == UNKNOWN and _symptom(run) != _symptom(last_failed))


def _lessons_of_streak(session: str, records: Sequence[Record], failed: list[_Run], passed: _Run) -> Iterator[Proposal]:
    """A lesson for each symptom that went away. Of several tries at one, the last is the one that worked."""
    began = failed[0].position
    for before, after in pairwise([*failed, passed]):
        if _symptom(before) == _symptom(after) or after.position - before.position > _MOST_RECORDS:
            continue
        own = _edited(records[max(0, began - _MOST_RECORDS) : began])
        fix = _fix(before, _changes(records, before, after), own)
        if 0 < len(fix) <= _MOST_CHANGES and not _is_doubtful(fix, own):
            yield _proposal(session, before, fix)


def _runs_by_command(records: Sequence[Record]) -> dict[tuple[str, ...], list[_Run]]:
    found: dict[tuple[str, ...], list[_Run]] = {}
    for position, record in enumerate(records):
        line = shell.parts(record.command)
        work = capture.working(line)
        running = set(shell.left_running(line))
        # Only the last command of a line that failed is blamed, but each one of a line that passed has passed.
        for count, part in enumerate(work, 1):
            if part not in running and (record.outcome == PASSED or count == len(work)):
                found.setdefault((part.folder, *part.words), []).append(_Run(position, record, line, work[:count]))
    return found


def _symptom(run: _Run) -> str:
    return symptoms.normal(run.record.errors[0]) if run.record.errors else ""


def _edited(records: Sequence[Record]) -> set[str]:
    paths: set[str] = set()
    for record in records:
        paths.update(record.paths)
        for part in shell.parts(record.command):
            paths.update(roles.edited(part))
    return paths


def _changes(records: Sequence[Record], before: _Run, after: _Run) -> list[_Change]:
    """What changed between two runs: in the records between them, and on the later one's own line."""
    found: list[_Change] = []
    for record in records[before.position + 1 : after.position]:
        found += _changes_by_record(record)
    old, new = before.work[-1], after.work[-1]
    tried = {part.words for part in before.line if roles.role(part) == roles.ACT}
    for part in after.line[: after.line.index(new)]:
        if part.words not in tried:
            found += _changes_by_part(part)
    if set(new.settings) - set(old.settings):
        found.append(_Change(roles.ACT, shell.standalone([new]), roles.SETS_UP))
    return list(dict.fromkeys(found))


def _changes_by_record(record: Record) -> list[_Change]:
    found = [_Change(roles.EDIT, path) for path in record.paths if not roles.is_scratch(path)]
    for part in shell.parts(record.command):
        found += [each for each in _changes_by_part(part) if record.outcome != FAILED or each.role != roles.ACT]
    return found


def _changes_by_part(part: Part) -> list[_Change]:
    role, words = roles.role(part), roles.program(part)
    if role == roles.EDIT:
        return [_Change(role, path) for path in roles.edited(part)]
    if role in (roles.LOOK, roles.CHECK) or words[:2] in _ROUTINE or roles.only_asks(part):
        return []
    return [_Change(role, shell.standalone([part]), roles.purpose(part), tuple(roles.operands(part)))]


def _fix(run: _Run, changes: list[_Change], own: set[str]) -> list[_Change]:
    """The changes that would help whoever meets this failure next; none if it was everyday work on the code.

    `own` are the paths that the session had edited before the failure: editing one again mends its own slip.
    """
    if not _has_telling_symptom(run.record):
        return []
    symptom = run.record.errors[0]
    of_setting = symptoms.blames_setting(symptom)
    if any(_changes_code(each, own) for each in changes):
        # The code gets the credit, unless the symptom and a command both point elsewhere.
        return _acts(changes, roles.SETS_UP, roles.ON_TOPIC) if of_setting else []
    if symptoms.blames_code(symptom):
        edits_setup = any(each.role == roles.EDIT for each in changes)
        return [] if edits_setup else _acts(changes, roles.SETS_UP, roles.BUILDS)
    return _fix_of_setup(run, changes, of_setting)


def _fix_of_setup(run: _Run, changes: list[_Change], of_setting: bool) -> list[_Change]:
    """The fix when only commands were run and set-up files edited."""
    may_be_flaky = not of_setting and roles.role(run.work[-1]) == roles.CHECK
    if may_be_flaky or run.record.outcome == UNKNOWN:
        return [each for each in changes if _is_likely_cure(each, of_setting)]
    # An unknown program is more often a probe than a cure.
    known = [each for each in changes if each.purpose != roles.FOREIGN]
    return changes if of_setting and len(changes) == 1 else known


def _has_telling_symptom(failure: Record) -> bool:
    """Not a line such as "the build failed", which would match every later failure, nor a passing fault."""
    if not failure.errors or symptoms.is_summary(failure.errors[0]):
        return False
    return symptoms.blames_setting(failure.errors[0]) or not any(map(symptoms.is_transient, failure.errors))


def _changes_code(change: _Change, own: set[str]) -> bool:
    if change.role == roles.EDIT:
        return roles.is_code(change.text) or change.text in own
    return change.role != roles.ACT


def _acts(changes: list[_Change], *purposes: str) -> list[_Change]:
    return [each for each in changes if each.role == roles.ACT and each.purpose in purposes]


def _is_likely_cure(change: _Change, of_setting: bool) -> bool:
    if change.purpose == roles.ON_TOPIC:
        return of_setting
    return change.role == roles.EDIT or change.purpose in (roles.SETS_UP, roles.BUILDS)


def _is_doubtful(fix: list[_Change], own: set[str]) -> bool:
    """A step may have been a probe, or all of them served scratch files or what the session had just written."""
    if len(fix) > 1 and any(each.purpose in roles.UNSURE for each in fix):
        return True
    return all(
        any(path.startswith(roles.SCRATCH_FOLDERS) or (path in own and roles.is_code(path)) for path in each.operands)
        for each in fix
    )


def _proposal(session: str, run: _Run, fix: list[_Change]) -> Proposal:
    failure = run.record
    command, symptom = shell.standalone(run.work), failure.errors[0]
    evidence = [f"{time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime(failure.time))}: failed: {command}"]
    evidence += [f"said: {line}" for line in failure.errors[:3]]
    steps = []
    for change in fix:
        do, did = ("edit", "edited") if change.role == roles.EDIT else ("run", "ran")
        steps.append(f"{do} {code(change.text)}")
        evidence.append(f"{did}: {change.text}")
    return Proposal(
        key=capture.signatures(failure)[0],
        kind=FAILURE,
        text=f"When {code(command)} fails with {code(symptom)}: {', then '.join(steps)}.",
        title=_title(run.work[-1], symptom),
        evidence=[*evidence, f"passed: {command}"],
        sessions=[session],
        seen=failure.time,
        steps=[],
    )


def _title(command: Part, symptom: str) -> str:
    words = symptoms.normal(symptom).split()
    telling = [word for word in words if "0" not in word and not word.endswith(("error", "exception"))]
    return " ".join([*roles.program(command)[:1], *telling])
