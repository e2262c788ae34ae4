"""`memtend status`: the state of a memory at a glance."""

from collections import Counter
from typing import Any

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.memory import Memory
from memtend.lint.run import lint_work_tree
from memtend.recall.show import log_agent
from memtend.recall.waiting import waiting
from memtend.report.served import served
from memtend.secrets.screening import WITHHELD, redacted_excerpt, suspects
from memtend.sources import below
from memtend.store.workspace import Workspace


def status(workspace: Workspace) -> dict[str, Any]:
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
        "last_session": last and {"name": last.name, "agent": log_agent(memory, last)},
        "review": {
            "due": bool(decay.review_due),
            "reason": decay.review_due,
            "last": decay.stamp("last_review").date or None,
            "logs_since": len(decay.logs_since("last_review")),
            "every": decay.policy.review_every,
            "fragments": len(memory.laid.fragments),
            "archivable": len(decay.archivable),
        },
        "waiting": waiting(memory),
        "packages": below.find(workspace.root),
        "served": served(workspace.root, memory),
    }


def _state(memory: Memory, key: str) -> str:
    entry = memory.state_entry(key)
    if entry and any(each.start < entry.end and entry.start < each.end for each in suspects(memory, layout.CONTINUITY)):
        return WITHHELD
    return redacted_excerpt(memory, layout.CONTINUITY, memory.state_value(key))
