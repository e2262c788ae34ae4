"""Running the rules."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from memtend.core.errors import UsageError, did_you_mean
from memtend.core.memory import Memory
from memtend.lint.rule import ERROR, LEVELS, Finding, Rule, Subject
from memtend.lint.rules import change, facts, files, safety, sessions, unseen, upkeep
from memtend.secrets.screening import scrubbed

_GROUPS = (files.RULES, unseen.RULES, facts.RULES, safety.RULES, change.RULES, sessions.RULES, upkeep.RULES)
RULES = {rule.id: rule for group in _GROUPS for rule in group}
ERROR_RULES = [rule for rule in RULES.values() if rule.level == ERROR]
# What rules have already yielded.
Found = Mapping[Rule, Sequence[Finding]]


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UsageError(f'no rule is called "{name}"', did_you_mean(name, list(RULES)) or f"rules: {', '.join(RULES)}")
    return RULES[name]


def choose(select: Collection[str] = (), ignore: Collection[str] = ()) -> list[Rule]:
    selected, ignored = ({rule_named(name).id for name in names} for names in (select, ignore))
    return [rule for rule in RULES.values() if rule.id in (selected or RULES) and rule.id not in ignored]


def check(subject: Subject, rules: Iterable[Rule] = RULES.values(), known: Found | None = None) -> list[Finding]:
    """Findings by level, then rule, then place. A rule in `known` is not run again."""
    findings = []
    for rule in rules:
        for found in sorted(
            known[rule] if known and rule in known else rule.check(subject),
            key=lambda found: (found.path, found.line, found.column),
        ):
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
    message, help, fact = (scrubbed(memory, found.path, text) for text in (found.message, found.help, found.fact or ""))
    return found._replace(message=message, help=help, fact=fact or None)
