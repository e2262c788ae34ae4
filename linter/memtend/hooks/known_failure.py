"""The recorded fix for a failure that has come back."""

from collections.abc import Collection

from memtend.core.text import one_line
from memtend.learn.proposal import FIELD
from memtend.recall.fence import fenced
from memtend.secrets.screening import safe_text
from memtend.store.workspace import Workspace

_MOST = 2
_FACT_BYTES = 900


def recorded_fix(root: str, signatures: Collection[str]) -> tuple[str, list[str]]:
    """Fenced text and the ids in it. An archived lesson still counts; a superseded one never does."""
    with Workspace(root) as workspace:
        memory = workspace.memory
        known = [fact for fact in memory.by_id.values() if fact.fields.get(FIELD) in signatures]
        facts = [fact for fact in known if fact.id not in memory.successors][:_MOST]
        lines = [f"- {fact.id}: {_cut(one_line(safe_text(memory, fact)))}" for fact in facts]
    if not facts:
        return "", []
    text = f"This failure has been seen in this project before.\n{fenced(chr(10).join(lines))}"
    return f"{text}\nIf that helps, `memtend use {facts[0].id}` says so.", [fact.id for fact in facts]


def _cut(text: str) -> str:
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= _FACT_BYTES else data[:_FACT_BYTES].decode(errors="ignore") + "…"
