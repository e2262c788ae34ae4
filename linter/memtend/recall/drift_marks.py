"""What a reader is told about facts that the code has made false."""

from collections.abc import Mapping, Sequence

from memtend.core.text import one_line, shorten
from memtend.secrets.screening import safe_string
from memtend.store.workspace import Workspace

# For each drifted fact's id, what has changed. It is safe to show.
Drift = Mapping[str, Sequence[str]]

_LONGEST = 160


def drift_of(workspace: Workspace) -> Drift:
    if not any("checks" in fact.fields for fact in workspace.memory.current):
        return {}
    from memtend.checks.drift import drifted  # the prompt hook need not load it for a memory with no checks

    return {fact_id: [shown(each.message) for each in failures] for fact_id, failures in drifted(workspace).items()}


def shown(message: str) -> str:
    """A failed check's message quotes the code, which no scan of memory has covered."""
    return shorten(one_line(safe_string(message)), _LONGEST)


def marks(changes: Sequence[str]) -> list[str]:
    """One mark, or none for a fact that holds."""
    return [f"drifted: {change}" for change in changes[:1]]
