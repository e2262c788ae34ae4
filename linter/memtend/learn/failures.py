"""Failure lessons: a command fails, something changes, and the same command passes."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.harnesses.events import FAILED, PASSED, UNFINISHED, UNKNOWN
from memtend.learn import capture, purposes, roles, shell, symptoms
from memtend.learn.capture import Record
from memtend.learn.proposal import FAILURE, Proposal, code
from memtend.learn.shell import Part

# With more than this between a failure and the pass, nobody can say what the fix was.
_MOST_CHANGES = 5
_MOST_RECORDS = 60
_ROUTINE = (["git", "commit"], ["git", "push"], ["git", "tag"])


class Change(NamedTuple):
    """A command that was run or, with the role EDIT, a path that was edited."""

    role: str
    text: str
    purpose: str = ""
    operands: tuple[str, ...] = ()


class _Run(NamedTuple):
    position: int
    record: Record
    line: list[Part]
    work: list[Part]


def lessons(session: str, records: Sequence[Record]) -> Iterator[Proposal]:
    for runs in _runs_by_command(records).values():
        failed: list[_Run] = []
        for run in runs:
            # With no status, a run has passed once the symptom is gone.
            cleared = run.record.outcome == UNKNOWN and failed and _symptom(run) != _symptom(failed[-1])
            if run.record.outcome == PASSED or cleared:
                # Of several tries at one symptom, the last is the one that worked.
                for before, after in zip(failed, [*failed[1:], run], strict=False):
                    if _symptom(before) != _symptom(after) and after.position - before.position <= _MOST_RECORDS:
                        own = _edited(records[max(0, failed[0].position - _MOST_RECORDS) : failed[0].position])
                        yield from _lesson(session, before, _changes(records, before, after), own)
                failed = []
            elif run.record.outcome != UNFINISHED:
                failed.append(run)


def unresolved(records: Sequence[Record]) -> list[Record]:
    """The commands whose last run failed, oldest first."""
    ended = [record for record in records if record.outcome != UNFINISHED]
    last = sorted(runs[-1][:2] for runs in _runs_by_command(ended).values())
    return [record for _, record in last if record.outcome == FAILED]


def _runs_by_command(records: Sequence[Record]) -> dict[tuple[str, ...], list[_Run]]:
    found: dict[tuple[str, ...], list[_Run]] = {}
    for position, record in enumerate(records):
        line = shell.parts(record.command)
        work = capture.working(line)
        running = set(shell.left_running(line))
        # Only the last command of a line that failed is blamed, but each one of a line that passed has passed.
        for count in range(1 if record.outcome == PASSED else len(work) or 1, len(work) + 1):
            if work[count - 1] in running:
                continue
            name = (work[count - 1].folder, *work[count - 1].words)
            found.setdefault(name, []).append(_Run(position, record, line, work[:count]))
    return found


def _symptom(run: _Run) -> str:
    return symptoms.normal(run.record.errors[0]) if run.record.errors else ""


def _edited(records: Sequence[Record]) -> set[str]:
    by_shell = (path for record in records for part in shell.parts(record.command) for path in roles.edited(part))
    return {*by_shell, *(path for record in records for path in record.paths)}


def _changes(records: Sequence[Record], before: _Run, after: _Run) -> list[Change]:
    found: list[Change] = []
    for record in records[before.position + 1 : after.position]:
        found += [Change(roles.EDIT, path) for path in record.paths if not roles.is_scratch(path)]
        for part in shell.parts(record.command):
            found += [each for each in _change(part) if record.outcome != FAILED or each.role != roles.ACT]
    old, new = before.work[-1], after.work[-1]
    tried = {part.words for part in before.line if roles.role(part) == roles.ACT}
    found += [each for part in after.line[: after.line.index(new)] if part.words not in tried for each in _change(part)]
    if set(new.settings) - set(old.settings):
        found.append(Change(roles.ACT, shell.standalone([new]), purposes.SETS_UP))
    return list(dict.fromkeys(found))


def _change(part: Part) -> list[Change]:
    role, words = roles.role(part), roles.program(part)
    if role == roles.EDIT:
        return [Change(role, path) for path in roles.edited(part)]
    if role in (roles.LOOK, roles.CHECK) or words[:2] in _ROUTINE or purposes.only_asks(part):
        return []
    return [Change(role, shell.standalone([part]), purposes.purpose(part), tuple(purposes.operands(part)))]


def _fix(run: _Run, changes: list[Change], own: set[str]) -> list[Change]:
    """The changes that would help whoever meets this failure next; none if it was everyday work on the code.

    `own` are the paths that the session had edited before the failure: editing one again mends its own slip.
    """
    failure = run.record
    symptom = failure.errors[0]
    of_setting = symptoms.blames_setting(symptom)
    acts = [each for each in changes if each.role == roles.ACT]
    setting_up = (purposes.SETS_UP, purposes.ON_TOPIC) if of_setting else (purposes.SETS_UP,)
    plain = [each for each in acts if each.purpose in (*setting_up, purposes.BUILDS)]
    setup = [each for each in changes if each.role == roles.EDIT and not (roles.is_code(each.text) or each.text in own)]
    if not of_setting and any(map(symptoms.is_transient, failure.errors)):
        return []
    if len(acts) + len(setup) < len(changes):
        # The code changed too, and gets the credit unless the symptom and a command both point elsewhere.
        return [each for each in acts if each.purpose in setting_up] if of_setting else []
    if symptoms.blames_code(symptom):
        return [] if setup else plain
    if failure.outcome == UNKNOWN or (not of_setting and roles.role(run.work[-1]) == roles.CHECK):
        return [each for each in changes if each in plain or each in setup]  # it may be flaky, or not have failed
    # An unknown program is more often a probe than a cure.
    known = [each for each in changes if each.purpose != purposes.FOREIGN]
    return known or (changes if of_setting and len(changes) == 1 else [])


def _is_doubtful(fix: list[Change], own: set[str]) -> bool:
    """A step may have been a probe, or all of them served scratch files or what the session had just written."""
    if len(fix) > 1 and any(each.purpose in purposes.UNSURE for each in fix):
        return True
    return all(
        any(path.startswith(roles.SCRATCH_FOLDERS) or (path in own and roles.is_code(path)) for path in each.operands)
        for each in fix
    )


def _lesson(session: str, run: _Run, changes: list[Change], own: set[str]) -> Iterator[Proposal]:
    failure = run.record
    # A line such as "the build failed" would match every later failure.
    fix = _fix(run, changes, own) if failure.errors and not symptoms.is_summary(failure.errors[0]) else []
    if not 0 < len(fix) <= _MOST_CHANGES or _is_doubtful(fix, own):
        return
    command, symptom = shell.standalone(run.work), failure.errors[0]
    steps = [(("edit", "edited") if each.role == roles.EDIT else ("run", "ran"), each.text) for each in fix]
    cure = ", then ".join(f"{verbs[0]} {code(text)}" for verbs, text in steps)
    evidence = [
        f"{time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime(failure.time))}: failed: {command}",
        *(f"said: {line}" for line in failure.errors[:3]),
        *(f"{verbs[1]}: {text}" for verbs, text in steps),
        f"passed: {command}",
    ]
    text = f"When {code(command)} fails with {code(symptom)}: {cure}."
    words = [word for word in symptoms.normal(symptom).split() if not word.endswith(("error", "exception"))]
    title = " ".join([*roles.program(run.work[-1])[:1], *(word for word in words if "0" not in word)])
    yield Proposal(capture.signatures(failure)[0], FAILURE, text, title, evidence, [session], failure.time, [])
