"""The memory's health, and one fact with its history, as data that is safe to show."""

from collections import Counter
from typing import Any

from memtend.decay import Decay
from memtend.model import escapes, layout, threads, wording
from memtend.model.facts import Fact
from memtend.model.logs import Log
from memtend.model.memory import Memory
from memtend.redaction.screening import WITHHELD, Screens, is_suspect, leaks, safe_text, screened, scrubbed, suspects
from memtend.text import printable
from memtend.workspace.disclosing import sealed
from memtend.workspace.reading import Workspace


def status(workspace: Workspace) -> dict[str, Any]:
    from memtend.workspace.checking import lint_work_tree

    memory = workspace.memory
    decay = Decay(memory)
    tiers = Counter(decay.standing(fact).tier for fact in memory.live if not fact.is_thread)
    last = memory.counted_logs[-1] if memory.counted_logs else None
    return {
        "project": _state(memory, "project"),
        "status": _state(memory, "status"),
        "summary": lint_work_tree(workspace).as_json()["summary"],
        "tiers": {tier: tiers[tier] for tier in ("core", "active", "working", "archive-candidate", "superseded")},
        "threads": {
            "open": sum(fact.is_open for fact in memory.live),
            "closed": sum(fact.is_closed for fact in memory.live),
            "stalled": len(decay.stalled),
        },
        "last_session": last and {"name": last.name, "agent": _agent(memory, last)},
        "review": {
            "due": bool(decay.review_due),
            "reason": decay.review_due,
            "last": decay.stamp("last_review").date or None,
            "logs_since": len(decay.logs_since("last_review")),
            "every": decay.policy.review_every,
            "archivable": len(decay.archivable),
        },
    }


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
        "sessions": [{"name": log.name, "agent": _agent(memory, log)} for log in decay.naming(fact.id)],
    }


def _section(memory: Memory, fact: Fact) -> str:
    title = scrubbed(memory, fact.path, fact.section)
    return screened(title) if suspects(memory, fact.path) else title


def _agent(memory: Memory, log: Log) -> str:
    """A log that is known to be clean need not be read for its agent's name."""
    return Screens(memory).agent(log) if leaks(memory, log.path) or suspects(memory, log.path) else printable(log.agent)


def _links(fact: Fact, target: str) -> bool:
    return f"[[{target}]]" in fact.text or target in wording.serves(fact.text)


def _state(memory: Memory, key: str) -> str:
    entry = memory.state_entry(key)
    if entry and any(each.start < entry.end and entry.start < each.end for each in suspects(memory, layout.CONTINUITY)):
        return WITHHELD
    return scrubbed(memory, layout.CONTINUITY, memory.state_value(key))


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
