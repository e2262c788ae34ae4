"""What branches have left behind: fragments that cannot be read, and changes that clash."""

from collections.abc import Iterator

from memtend.core import layout, proposals, state
from memtend.core.footer import items
from memtend.core.laid import FragmentFault
from memtend.core.memory import Memory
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
    for clashes in (_two_wordings, _pinned_and_superseded, _two_state_values, _two_verdicts):
        yield from clashes(subject.memory)


@rule(
    "reverted-fact",
    WARNING,
    "A fact outlives the branch that added it",
    "if it went with that change, run: memtend supersede ID; if it still holds: memtend use ID",
)
def reverted_fact(subject: Subject) -> Iterator[Finding]:
    """Reverting a branch after its fragments were folded takes away only its logs."""
    memory = subject.memory
    for fact in memory.current:
        path = layout.log_path(fact.origin)
        if not layout.is_unique_name(fact.origin) or memory.has(path) or fact.origin not in memory.folded:
            continue
        # With no older log left, the team has pruned its logs.
        if memory.logs and memory.logs[0].name < fact.origin and not subject.decay.naming(fact.id):
            yield about(fact, f'"{fact.id}" came with {path}, which is gone, as after a revert')


def _two_wordings(memory: Memory) -> Iterator[Finding]:
    for fact in memory.current:
        for other_id in items(fact.fields, "clashes-with"):
            other = memory.by_id.get(other_id)
            if other and other_id not in memory.successors and other_id not in items(fact.fields, "distinct"):
                sides = [f'"{each.id}" at {place(each)} says: {safe_string(each.headline())}' for each in (other, fact)]
                yield about(
                    fact, f'two branches disagree on "{other_id}"; one side is now "{fact.id}"', "; ".join(sides)
                )


def _pinned_and_superseded(memory: Memory) -> Iterator[Finding]:
    """Such a fact names itself in `clashes-with`. It is settled once no live successor lacks the pin."""
    for old_id, successors in memory.successors.items():
        old = memory.by_id.get(old_id)
        if not old or old_id not in items(old.fields, "clashes-with"):
            continue
        if not (successors or old.is_archived):
            cure = "it is retired; if it still holds, a person adds it again and pins it"
            yield about(old, f'one branch pinned "{old_id}", and another marked it as no longer true', help=cure)
        for new in memory.current:
            if new.id in successors and not new.is_core:
                message = f'one branch pinned "{old_id}", and another superseded it with "{new.id}"'
                cure = f"a person runs memtend pin {new.id}, supersedes that, or takes clashes-with out of {old_id}"
                yield about(new, message, help=cure)


def _two_state_values(memory: Memory) -> Iterator[Finding]:
    for entry in memory.state:
        if state.BESIDE in entry.value:
            cure = "keep one of them on that line; for the status: memtend log SUMMARY --status TEXT"
            message = f"two branches each set {entry.key}, and both are kept"
            yield Finding(
                layout.CONTINUITY, entry.line, message, detail=safe_string(entry.value), help=cure, level=NOTE
            )


def _two_verdicts(memory: Memory) -> Iterator[Finding]:
    for marks in proposals.settled(memory).values():
        if len(marks) > 1:
            cure = "the approval is in force; a person deletes one of the two files, and undoes the change if need be"
            yield Finding(marks[0], 1, f"one branch approved what another rejected, in {marks[1]}", help=cure)
