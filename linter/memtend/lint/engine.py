"""Choosing rules and running them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from memtend.core import layout, places
from memtend.core.errors import UsageError, did_you_mean
from memtend.core.memory import Memory
from memtend.lint.rule import ERROR, LEVELS, REGISTERED, Finding, Rule, Subject
from memtend.lint.rules import (
    binding,
    change,
    code,
    contradictions,
    facts,
    files,
    fragments,
    inherited,
    safety,
    sessions,
    unseen,
    upkeep,
)
from memtend.secrets.screening import redacted_excerpt

# Findings are listed in this order of topics, and within a topic in the order of its file.
_TOPICS = [
    module.__name__
    for module in (
        files,
        unseen,
        fragments,
        inherited,
        facts,
        code,
        contradictions,
        safety,
        binding,
        change,
        sessions,
        upkeep,
    )
]
RULES = {rule.id: rule for rule in sorted(REGISTERED, key=lambda rule: _TOPICS.index(rule.check.__module__))}
ERROR_RULES = [rule for rule in RULES.values() if rule.level == ERROR]
_PLACE = rf"({layout.MEMORY_FOLDER}\S+\.md):([1-9]\d{{0,8}})"
# What rules have already yielded.
Found = Mapping[Rule, Sequence[Finding]]


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UsageError(f'no rule is called "{name}"', did_you_mean(name, list(RULES)) or f"rules: {', '.join(RULES)}")
    return RULES[name]


def choose(select: Collection[str] = (), ignore: Collection[str] = ()) -> list[Rule]:
    """The selected rules, or all if none is, without the ignored ones."""
    for name in (*select, *ignore):
        rule_named(name)  # refuses one that is unknown
    return [rule for rule in RULES.values() if rule.id in (select or RULES) and rule.id not in ignore]


def check(subject: Subject, rules: Iterable[Rule] = RULES.values(), known: Found | None = None) -> list[Finding]:
    """Findings by level, then rule, then place. A rule in `known` is not run again."""
    findings = []
    for rule in rules:
        yielded = known[rule] if known and rule in known else rule.check(subject)
        for found in sorted(yielded, key=lambda found: (found.path, found.line, found.column)):
            complete = found._replace(rule=rule.id, level=found.level or rule.level, help=found.help or rule.help)
            findings.append(_without_secrets(subject.memory, complete))
    if subject.memory.laid.files:
        findings = _on_disk(subject.memory, findings)
    return sorted(findings, key=lambda found: LEVELS.index(found.level))


def introduced_errors(findings: Sequence[Finding], before: Memory) -> list[Finding]:
    """The errors among these findings that `before` did not have, wherever they have moved to."""
    errors = [found for found in findings if found.level == ERROR]
    rules = [RULES[name] for name in dict.fromkeys(found.rule for found in errors)]
    known = Counter(map(_identity, check(Subject(before), rules)))
    fresh = []
    for found in errors:
        known[_identity(found)] -= 1
        if known[_identity(found)] < 0:
            fresh.append(found)
    return fresh


def _identity(found: Finding) -> tuple[str, str, str]:
    return found.rule, found.fact or found.path, found.message


def _on_disk(memory: Memory, findings: Sequence[Finding]) -> list[Finding]:
    """Name the fragment that a line came from. What was found there too is given once."""

    def real(place: re.Match[str]) -> str:
        return "{}:{}".format(*places.on_disk(memory, place[1], int(place[2])))

    direct = {(each.path, each.line, each.message) for each in findings if each.path not in memory.laid.files}
    placed = []
    for found in findings:
        path, line = places.on_disk(memory, found.path, found.line)
        if path == found.path or (path, line, found.message) not in direct:
            placed.append(found._replace(path=path, line=line, detail=re.sub(_PLACE, real, found.detail)))
    return placed


def _without_secrets(memory: Memory, found: Finding) -> Finding:
    """A message may quote a bad value, and that value may be a secret."""
    if found.rule == safety.secret_material.id or not memory.has(found.path):
        return found
    return found._replace(
        message=redacted_excerpt(memory, found.path, found.message),
        help=redacted_excerpt(memory, found.path, found.help),
        fact=redacted_excerpt(memory, found.path, found.fact or "") or None,
    )
