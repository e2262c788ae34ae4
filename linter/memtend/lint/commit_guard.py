"""The guard's verdict on what is about to be committed."""

from collections.abc import Sequence
from typing import NamedTuple

from memtend.core import layout
from memtend.lint import engine
from memtend.lint.rule import WARNING, Finding, Subject
from memtend.lint.rules import change, files, safety, upkeep
from memtend.lint.run import staged_subject
from memtend.store.workspace import Workspace

_ADVICE = (
    change.undeclared_reference,
    change.fact_lost,
    change.log_rewritten,
    upkeep.review_overdue,
    upkeep.overdue,
    upkeep.stale_metadata,
    upkeep.continuity_bloat,
    files.skill,
)


class Verdict(NamedTuple):
    """`secrets` are in files that the commit touches; `errors` are those that it introduces."""

    secrets: list[Finding]
    errors: list[Finding]
    advice: list[Finding]
    notices: Sequence[str]


def guard(root: str) -> Verdict:
    with Workspace(root) as workspace:
        subject, notices = staged_subject(workspace)
        assert subject.change
        touched = set(subject.change.paths)
        own = _narrowed(subject, touched)
        secrets = engine.check(own, [safety.secret_material])
        findings = engine.check(own, [safety.suspicious_instruction])
        if any(map(layout.belongs, touched)) or subject.change.incoming:
            findings += engine.check(subject, [*engine.ERROR_RULES, *_ADVICE])
        else:
            findings += [found for found in engine.check(subject, [files.encoding]) if found.path in touched]
        errors = engine.introduced_errors(findings, subject.change.before)
        for _, tip in subject.change.incoming:
            errors = engine.introduced_errors(errors, tip)
    # A file that could not be read was not scanned, even if it was as bad before.
    unscanned = (files.encoding.id, files.unreadable_file.id)
    errors += [each for each in findings if each.rule in unscanned and each.path in touched and each not in errors]
    advice = [
        each for each in findings if each.level == WARNING and (each.rule != files.skill.id or each.path in touched)
    ]
    return Verdict(secrets, errors, advice, notices)


def guard_merge(root: str) -> Verdict:
    """Secrets only. Git has not yet recorded the other side, so its errors would look new; post-merge tells of them."""
    with Workspace(root) as workspace:
        subject, notices = staged_subject(workspace)
        assert subject.change
        touched = set(subject.change.paths)
        secrets = engine.check(_narrowed(subject, touched), [safety.secret_material])
        unscanned = engine.check(subject, [files.encoding, files.unreadable_file])
    return Verdict(secrets, [found for found in unscanned if found.path in touched], [], notices)


def _narrowed(subject: Subject, touched: set[str]) -> Subject:
    """Other files are not this commit's to answer for, and on a cold cache each would cost a scan."""
    own = Subject(subject.memory, configs=subject.configs)
    own.memory_paths = [path for path in subject.memory_paths if path in touched]
    return own
