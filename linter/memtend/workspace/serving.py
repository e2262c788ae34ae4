"""Serving a memory to an agent: the brief, search, and the facts that bear on a prompt."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from memtend.model import wording
from memtend.model.facts import Fact
from memtend.model.terms import terms
from memtend.recall.fence import fenced
from memtend.redaction.screening import safe_text
from memtend.workspace.reading import Workspace


class Brief(NamedTuple):
    text: str
    shown: list[str]

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def brief(workspace: Workspace, budget: int = 8000, task: str = "", agent: str = "") -> Brief:
    return _listed(workspace, workspace.memory.current, budget)


def recall(workspace: Workspace, query: str, kinds: Sequence[str] = (), limit: int = 10) -> list[dict[str, Any]]:
    memory = workspace.memory
    return [
        {"id": f.id, "kind": "fact", "path": f.path, "line": f.line, "text": safe_text(memory, f), "score": shared}
        for f in memory.by_id.values()
        if (shared := len(terms(query) & terms(f.text)))
    ][:limit]


def relevant(
    workspace: Workspace, prompt: str, exclude: Collection[str] = (), limit: int = 5, budget: int = 2000
) -> Brief:
    facts = [f for f in workspace.memory.current if f.id not in exclude and len(terms(prompt) & terms(f.text)) > 1]
    return _listed(workspace, facts[:limit], budget) if facts else Brief("", [])


def _listed(workspace: Workspace, facts: Sequence[Fact], budget: int) -> Brief:
    lines = [f"- {fact.id}: {wording.headline(safe_text(workspace.memory, fact))}" for fact in facts]
    while lines and len(fenced("\n".join(lines)).encode()) > budget:
        lines.pop()
    return Brief(fenced("\n".join(lines)), [fact.id for fact in facts[: len(lines)]])
