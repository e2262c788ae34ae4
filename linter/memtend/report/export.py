"""The whole memory as JSON. docs/reporting.md documents every key, and the keys are permanent."""

from collections.abc import Mapping
from typing import Any

from memtend.core import layout, places, threads
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.recall.show import describe
from memtend.recall.waiting import waiting
from memtend.report import narrative
from memtend.report.streaming import Rows, release
from memtend.secrets.screening import (
    WITHHELD,
    redacted_excerpt,
    redactor,
    safe_document,
    safe_text,
    suspects,
    unreadable,
)

FORMAT = 1


def export(memory: Memory) -> dict[str, Any]:
    """`facts` and `sessions` are `Rows`, so the memory has to stay open while they are read."""
    redacted, decay, ids = redactor(memory), Decay(memory), spellings(memory)
    births = narrative.birth_logs(memory)
    facts = [*memory.file(layout.VISION).facts, *memory.live, *memory.archived]
    return {
        "format": FORMAT,
        "state": redacted(_state(memory)),
        "policy": redacted(memory.policy._asdict()),
        "facts": Rows(facts, lambda fact: redacted(_fact(decay, fact, births.get(fact.id))), "Reading facts"),
        "notes": redacted(_notes(memory)),
        "sessions": Rows(memory.logs, lambda log: redacted(session(memory, log, ids)), "Reading logs"),
        "skills": redacted(_skills(memory)),
        "documents": redacted([{"path": path, "text": safe_document(memory, path)} for path in _documents(memory)]),
        "waiting": redacted(waiting(memory)),
        "warnings": redacted(unreadable(memory)),
    }


def spellings(memory: Memory) -> dict[str, str]:
    return {fact_id.lower(): fact_id for fact_id in memory.by_id}


def session(memory: Memory, log: Log, ids: Mapping[str, str]) -> dict[str, Any]:
    """A log as JSON. `ids` are the memory's `spellings`, by the id in lower case."""
    text = safe_document(memory, log.path)
    labels = {reference.id.lower(): reference.label for reference in log.references}
    return {
        "name": log.name,
        "path": log.path,
        "time": layout.log_time(log.name),
        "agent": _agent(memory, log, text),
        "summary": narrative.what(text),
        "text": text,
        "references": [
            {"id": ids[name], "label": redacted_excerpt(memory, log.path, labels.get(name, ""))}
            for name in log.names
            if name in ids
        ],
        "unfinished": log.is_unfinished,
        "review": log.is_review,
    }


def _agent(memory: Memory, log: Log, safe: str) -> str:
    signature = redacted_excerpt(memory, log.path, log.agent)
    return narrative.agent_name(signature if signature in safe else "")


def _fact(decay: Decay, fact: Fact, birth: Log | None) -> dict[str, Any]:
    row = describe(decay, fact)
    row |= {
        "headline": narrative.headline(fact.path, row["text"]),
        "state": threads.state(fact) if fact.is_thread else None,
        "blueprint": fact.is_thread and threads.is_blueprint(fact),
        "handoff": fact.is_thread and threads.is_handoff(fact),
        "created_in": birth and birth.name,
        "sessions": [each["name"] for each in row["sessions"]],
    }
    release(fact)
    return row


def _state(memory: Memory) -> dict[str, str]:
    spans = suspects(memory, layout.CONTINUITY)
    state: dict[str, str] = {}
    for entry in memory.state:
        withheld = any(each.start < entry.end and entry.start < each.end for each in spans)
        state.setdefault(entry.key, WITHHELD if withheld else redacted_excerpt(memory, layout.CONTINUITY, entry.value))
    return state


def _notes(memory: Memory) -> list[dict[str, Any]]:
    state_lines = {entry.line for entry in memory.state}
    return [
        {
            "path": bullet.path,
            "line": places.on_disk(memory, bullet.path, bullet.line)[1],
            "section": redacted_excerpt(memory, bullet.path, bullet.section),
            "checkbox": bullet.checkbox or None,
            "text": safe_text(memory, bullet),
        }
        for file in (memory.continuity, *memory.thread_files, *memory.archive_files)
        for bullet in file.bullets
        if bullet.text and not (file is memory.continuity and bullet.line in state_lines)
    ]


def _skills(memory: Memory) -> list[dict[str, Any]]:
    return [
        {
            "name": skill.name,
            "path": skill.path,
            "description": redacted_excerpt(memory, skill.path, skill.description),
            "built_in": skill.is_built_in,
            "text": safe_document(memory, skill.path),
        }
        for skill in memory.skills
    ]


def _documents(memory: Memory) -> list[str]:
    """Markdown that no other key holds. The protocol's own documents are the tool's, not the project's."""
    held = {file.path for file in (memory.continuity, *memory.thread_files, *memory.archive_files)}
    held |= {log.path for log in memory.logs} | {*layout.PROTOCOL_DOCUMENTS, *memory.laid.fragments}
    return [
        path
        for path in memory.paths
        if layout.in_memory(path) and path.endswith(".md") and path not in held and not memory.fault(path)
    ]
