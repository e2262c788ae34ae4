"""The memory's health, and one fact with its history, as data that is safe to show."""

from typing import Any

from memtend.core import escapes, layout, threads, wording
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.core.text import printable
from memtend.secrets.screening import (
    WITHHELD,
    Screens,
    is_suspect,
    leaks,
    safe_text,
    screened,
    scrubbed,
    sealed,
    suspects,
)
from memtend.store.workspace import Workspace


def show(workspace: Workspace, fact_id: str) -> dict[str, Any]:
    """`same_id` holds any other facts with this id, which a merge can leave."""
    memory = workspace.memory
    fact, *others = memory.find_all(fact_id)
    decay = Decay(memory)
    gone = workspace.gone(memory) if fact in memory.current else set()
    details = describe(decay, fact) | {
        "linked_from": [other.id for other in memory.by_id.values() if other is not fact and _links(other, fact.id)],
        "gone": [path for path in memory.mentions(fact).paths if path in gone],
        "same_id": [describe(decay, other) for other in others],
    }
    return sealed(details, memory)


def describe(decay: Decay, fact: Fact) -> dict[str, Any]:
    """A fact as JSON. Secrets are redacted, and suspicious text is withheld."""
    memory = decay.memory
    standing = decay.standing(fact)
    withheld = bool(suspects(memory, fact.path)) if fact.path == layout.VISION else is_suspect(memory, fact)
    text = WITHHELD if withheld else escapes.unquoted_comments(safe_text(memory, fact))
    fields = {} if withheld else {key: scrubbed(memory, fact.path, value) for key, value in fact.fields.items()}
    return {
        "id": fact.id,
        "kind": "vision" if fact.path == layout.VISION else "thread" if fact.is_thread else "fact",
        "path": fact.path,
        "line": fact.line,
        "section": "" if fact.is_archived else _section(memory, fact),
        "archived": fact.is_archived,
        "checkbox": fact.checkbox or None,
        "text": text,
        "tier": standing.tier,
        "reason": standing.reason,
        "created": fields.get("created"),
        "last_used": standing.last_used or None,
        "uses": standing.uses,
        "idle": standing.idle,
        "age": standing.age,
        "origin": fact.origin if fields.get("origin") and fact.origin in fields["origin"] else None,
        "supersedes": [old for old, successors in memory.successors.items() if fact.id in successors],
        "superseded_by": memory.successors.get(fact.id, []),
        "serves": wording.serves(text),
        "footer": fields,
        "sessions": [{"name": log.name, "agent": log_agent(memory, log)} for log in decay.naming(fact.id)],
    }


def _section(memory: Memory, fact: Fact) -> str:
    title = scrubbed(memory, fact.path, fact.section)
    return screened(title) if suspects(memory, fact.path) else title


def log_agent(memory: Memory, log: Log) -> str:
    """A log that is known to be clean need not be read for its agent's name."""
    return Screens(memory).agent(log) if leaks(memory, log.path) or suspects(memory, log.path) else printable(log.agent)


def _links(fact: Fact, target: str) -> bool:
    return f"[[{target}]]" in fact.text or target in wording.serves(fact.text)


def list_threads(workspace: Workspace, closed: bool = False) -> list[dict[str, Any]]:
    """Hand-offs, then goals, then other threads. Closed goals are always listed, to show what became of them."""
    memory = workspace.memory
    decay = Decay(memory)
    rows = []
    for fact in memory.live:
        if (
            fact.is_thread
            and fact.id not in memory.successors
            and (fact.is_open or closed or threads.is_blueprint(fact))
        ):
            row = describe(decay, fact)
            row |= {
                "headline": wording.headline(row["text"]),
                "state": threads.state(fact),
                "latest": threads.latest(row["text"]),
                "blueprint": threads.is_blueprint(fact),
                "handoff": threads.is_handoff(fact),
                "stalled": fact in decay.stalled,
            }
            rows.append(row)
    rows = sealed({"threads": rows}, memory)["threads"]
    return sorted(
        rows, key=lambda row: (not row["handoff"], not row["blueprint"], row["checkbox"] != "open", row["idle"])
    )
