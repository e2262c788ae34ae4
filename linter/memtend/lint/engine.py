"""Choosing rules and running them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from memtend.core.errors import UsageError, did_you_mean
from memtend.core.memory import Memory
from memtend.lint.rule import ERROR, LEVELS, REGISTERED, Finding, Rule, Subject
from memtend.lint.rules import binding, change, contradictions, facts, files, safety, sessions, unseen, upkeep
from memtend.secrets.screening import redacted_excerpt

# Findings are listed in this order of topics, and within a topic in the order of its file.
_TOPICS = [
    module.__name__ for module in (files, unseen, facts, contradictions, safety, binding, change, sessions, upkeep)
]
RULES = {rule.id: rule for rule in sorted(REGISTERED, key=lambda rule: _TOPICS.index(rule.check.__module__))}
ERROR_RULES = [rule for rule in RULES.values() if rule.level == ERROR]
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


def _without_secrets(memory: Memory, found: Finding) -> Finding:
    """A message may quote a bad value, and that value may be a secret."""
    if found.rule == safety.secret_material.id or not memory.has(found.path):
        return found
    return found._replace(
        message=redacted_excerpt(memory, found.path, found.message),
        help=redacted_excerpt(memory, found.path, found.help),
        fact=redacted_excerpt(memory, found.path, found.fact or "") or None,
    )
