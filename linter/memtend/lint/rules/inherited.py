"""The lint rules about the memories that this one inherits from."""

from collections.abc import Iterator

from memtend.core import layout
from memtend.lint.rule import WARNING, Finding, Subject, rule


@rule("broken-source", WARNING, "An extended memory, or one above, cannot be read", "correct extends in the policy")
def broken_source(subject: Subject) -> Iterator[Finding]:
    path = layout.POLICY if subject.memory.has(layout.POLICY) else layout.CONTINUITY
    for problem in subject.inherited.problems:
        if problem.is_shared:
            yield Finding(path, problem.line or 1, problem.message, help=problem.help)
