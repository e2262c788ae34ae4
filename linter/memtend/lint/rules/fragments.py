"""What branches have left behind: fragments that cannot be read, and changes that clash."""

from collections.abc import Iterator

from memtend.core import layout, state
from memtend.core.footer import items
from memtend.core.laid import FragmentFault
from memtend.lint.rule import ERROR, NOTE, WARNING, Finding, Subject, about, place, rule
from memtend.secrets.screening import safe_string


@rule("fragment", ERROR, "A fragment cannot be read, so it is not applied", "mend it, or delete it")
def malformed_fragment(subject: Subject) -> Iterator[Finding]:
    for path, line, message, cure in map(FragmentFault._make, subject.memory.laid.faults):
        yield Finding(path, line, message, help=cure)


@rule(
    "branch-clash",
    WARNING,
    "Two branches changed one thing, each in its own way",
    "a person decides which holds, then runs: memtend supersede WRONG --id RIGHT",
)
def branch_clash(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for fact in memory.current:
        for other_id in items(fact.fields, "clashes-with"):
            other = memory.by_id.get(other_id)
            if other and other_id not in memory.successors and other_id not in items(fact.fields, "distinct"):
                sides = [f'"{each.id}" at {place(each)} says: {safe_string(each.headline())}' for each in (other, fact)]
                yield about(
                    fact, f'two branches disagree on "{other_id}"; one side is now "{fact.id}"', "; ".join(sides)
                )
    for entry in memory.state:
        if state.BESIDE in entry.value:
            cure = "keep one of them on that line; for the status: memtend log SUMMARY --status TEXT"
            message = f"two branches each set {entry.key}, and both are kept"
            yield Finding(
                layout.CONTINUITY, entry.line, message, detail=safe_string(entry.value), help=cure, level=NOTE
            )
