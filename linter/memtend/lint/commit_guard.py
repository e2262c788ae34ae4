"""What git's hooks check. Before a commit: secrets, broken rules, and the errors that it would introduce."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from memtend.core import layout
from memtend.core.memory import Memory
from memtend.lint import engine, monorepo
from memtend.lint.rule import ERROR, WARNING, Change, Finding, Subject
from memtend.lint.rules import binding, change, code, files, inherited, safety, upkeep
from memtend.lint.run import staged_subject
from memtend.store import git, packages
from memtend.store.root import has_memory
from memtend.store.work_tree import WorkTree
from memtend.store.workspace import RecentWorkspace

_ADVICE_RULES = (
    change.undeclared_reference,
    change.fact_lost,
    change.log_rewritten,
    upkeep.review_overdue,
    upkeep.overdue,
    upkeep.stale_metadata,
    upkeep.continuity_bloat,
    files.skill,
)
# A file that breaks one of these was not scanned for secrets.
_UNSCANNED_RULES = (files.encoding, files.unreadable_file)


class Verdict(NamedTuple):
    """`secrets` are in files that the commit touches; `errors` are those that it introduces."""

    secrets: list[Finding]
    errors: list[Finding]
    advice: list[Finding]
    notices: Sequence[str]


def guard_all(root: str, merging: bool) -> Verdict:
    """The verdict of the root's memory, and of each memory below it that the commit touches."""
    check = guard_merge if merging else guard
    staged = git.start(root, "diff", "--cached", *git.CHANGED_NAMES)
    verdicts = {"": check(root)}
    paths = git.split(staged())
    for package in packages.holding(root, paths):
        verdicts[package] = check(packages.root_of(root, package))
    for path in paths:
        location = packages.root_of(root, path)
        if has_memory(location) and not os.path.islink(location):  # git lists a folder only if it is a submodule
            verdicts[f"{path}/"] = _guard_submodule(location)
    if len(verdicts) == 1:
        return verdicts[""]
    return Verdict(
        monorepo.joined(root, {package: each.secrets for package, each in verdicts.items()}),
        monorepo.joined(root, {package: each.errors for package, each in verdicts.items()}),
        monorepo.joined(root, {package: each.advice for package, each in verdicts.items()}),
        [f"{package}: {notice}".removeprefix(": ") for package, each in verdicts.items() for notice in each.notices],
    )


def guard(root: str) -> Verdict:
    """The verdict of one memory on what is staged."""
    with RecentWorkspace(root) as workspace:
        subject, notices = staged_subject(workspace, [code.code_drift])
        assert subject.change
        touched = set(subject.change.paths)
        own = _touched_only(subject, touched)
        secrets = engine.check(own, [safety.secret_material])
        findings = engine.check(own, [safety.suspicious_instruction])
        findings += engine.check(subject, [code.code_drift, inherited.broken_source])
        if any(map(layout.belongs, touched)) or subject.change.incoming:
            findings += engine.check(subject, [*engine.ERROR_RULES, *_ADVICE_RULES])
        else:
            findings += _in_paths(engine.check(subject, [files.encoding]), touched)
            findings += engine.check(subject, [binding.forbidden])
        errors = _blocking_errors(findings, subject.change)
    return Verdict(secrets, errors, _advice(findings, touched), notices)


def guard_merge(root: str) -> Verdict:
    """Secrets, and rules that only the merge itself breaks. Post-merge tells of the other errors."""
    with RecentWorkspace(root) as workspace:
        subject, notices = staged_subject(workspace)
        assert subject.change
        touched = set(subject.change.paths)
        secrets = engine.check(_touched_only(subject, touched), [safety.secret_material])
        errors = _in_paths(engine.check(subject, _UNSCANNED_RULES), touched)
        if subject.change.incoming:  # or all that the other side did would look new
            errors += [found for found in engine.check(subject, [binding.forbidden]) if found.level == ERROR]
    return Verdict(secrets, errors, [], notices)


def _guard_submodule(location: str) -> Verdict:
    """Its own hooks answer for the rest, but this commit would hand a credential there to everyone here."""
    leaks = engine.check(Subject(Memory(WorkTree(location))), [safety.secret_material])
    return Verdict([found for found in leaks if found.message.startswith(safety.CREDENTIAL)], [], [], [])


def _touched_only(subject: Subject, touched: set[str]) -> Subject:
    """Other files are not this commit's to answer for, and on a cold cache each would cost a scan."""
    own = Subject(subject.memory, configs=subject.configs)
    own.memory_paths = [path for path in subject.memory_paths if path in touched]
    return own


def _in_paths(findings: Sequence[Finding], paths: set[str]) -> list[Finding]:
    return [found for found in findings if found.path in paths]


def _blocking_errors(findings: Sequence[Finding], commit: Change) -> list[Finding]:
    """The errors that no parent had, and touched files that could not be scanned, even if they were as bad before."""
    errors = engine.introduced_errors(findings, commit.before)
    for side in commit.incoming:
        errors = engine.introduced_errors(errors, side.tip)
    touched = _in_paths(findings, set(commit.paths))
    return errors + [found for found in touched if engine.RULES[found.rule] in _UNSCANNED_RULES and found not in errors]


def _advice(findings: Sequence[Finding], touched: set[str]) -> list[Finding]:
    """The warnings, but for those about skills that the commit leaves alone."""
    warnings = [found for found in findings if found.level == WARNING]
    return [found for found in warnings if found.rule != files.skill.id or found.path in touched]
