"""Facts that the code has made false."""

from collections.abc import Iterator

from memtend.lint.rule import WARNING, Finding, Subject, about, rule


@rule(
    "code-drift",
    WARNING,
    "A fact's recorded check no longer holds",
    "if the fact is out of date: memtend supersede ID 'TEXT'; if it is still true: memtend confirm ID",
)
def code_drift(subject: Subject) -> Iterator[Finding]:
    for fact, problems, cure in subject.drift:
        yield about(fact, f'"{fact.id}" no longer fits the code: {"; ".join(problems)}', help=cure)
