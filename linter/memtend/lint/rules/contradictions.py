"""Facts that cannot both be true."""

from collections.abc import Iterator

from memtend.core.text import shorten
from memtend.lint.rule import WARNING, Finding, Subject, about, place, rule
from memtend.secrets.screening import is_suspect, leaks


@rule(
    "contradiction",
    WARNING,
    "Two current facts give one subject different values, or one negates the other",
    "run memtend supersede WRONG --id RIGHT; if both are true, memtend distinct ID ID",
)
def contradiction(subject: Subject) -> Iterator[Finding]:
    from memtend.checks.contradicting_pairs import contradictions  # the commit hook loads this rule and never runs it

    memory = subject.memory
    for old, new, evidence in contradictions(memory):
        detail = f'"{old.id}" is at {place(old)}'
        # A clause may hold part of a secret, which the scanner would not know without the rest.
        if not any(leaks(memory, fact.path) or is_suspect(memory, fact) for fact in (old, new)):
            detail = f'"{shorten(evidence.second, 120)}" against "{shorten(evidence.first, 120)}" at {place(old)}'
        cure = (
            f"if {new.id} is right: memtend supersede {old.id} --id {new.id}; "
            f"if {old.id} is: memtend supersede {new.id} --id {old.id}; "
            f"if both are: memtend distinct {old.id} {new.id}"
        )
        yield about(new, f'"{new.id}" and "{old.id}" {evidence.reason}', detail, cure)
