"""One fact with its history, and the list of threads: as data that is safe to show, and as text."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from memtend.core import escapes, footer, layout, places, threads, wording
from memtend.core.decay import Decay
from memtend.core.errors import UsageError
from memtend.core.facts import Fact
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.core.text import count, printable, shorten
from memtend.recall import elsewhere
from memtend.recall.drift_marks import drift_of
from memtend.secrets.screening import (
    WITHHELD,
    SafeFiles,
    is_suspect,
    leaks,
    redacted_excerpt,
    redacted_json,
    safe_string,
    safe_text,
    suspects,
)
from memtend.sources.other import PACKAGE, SIBLING, mark
from memtend.sources.seen import package_with, seen
from memtend.store import nesting
from memtend.store.workspace import Workspace

Json = dict[str, Any]

_SESSIONS_SHOWN = 5
_LATEST = 110


def show(workspace: Workspace, fact_id: str) -> Json:
    """`same_id` holds any other facts with this id, which a merge can leave."""
    memory = workspace.memory
    if fact_id not in memory.by_id or (memory.by_id[fact_id].is_archived and _is_inherited(workspace, fact_id)):
        return _from_elsewhere(workspace, fact_id)
    fact, *others = memory.find_all(fact_id)
    decay = Decay(memory)
    gone = workspace.gone(memory) if fact in memory.current else set()
    details = describe(decay, fact)
    changes = drift_of(workspace).get(fact.id, ())
    details |= {
        "drifted": bool(changes),
        "drift": list(changes) if details["text"] != WITHHELD else [],
        "linked_from": [other.id for other in memory.by_id.values() if other is not fact and _links(other, fact.id)],
        "gone": [path for path in memory.mentions(fact).paths if path in gone],
        "same_id": [describe(decay, other) for other in others],
        "source": None,
        "source_kind": None,
    }
    return redacted_json(details, memory)


def _is_inherited(workspace: Workspace, fact_id: str) -> bool:
    return any(fact.id == fact_id for fact in seen(workspace).foreign)


def _from_elsewhere(workspace: Workspace, fact_id: str) -> Json:
    """A fact of a memory that this one sees, or of a package. An inherited fact's history is here, or is not known."""
    memory = seen(workspace)
    if fact_id in memory.successors and fact_id not in memory.by_id:
        heirs = ", ".join(memory.successors[fact_id])
        raise UsageError(f'"{fact_id}" is superseded here by {heirs}', f"see: memtend show {heirs.split(',')[0]}")
    if fact_id not in memory.by_id and (package := package_with(workspace.root, fact_id)):
        with Workspace(package) as its:
            shown = show(its, fact_id)
        whose = {} if shown["source"] else {"source": safe_string(nesting.name_of(package)), "source_kind": PACKAGE}
        return shown | whose | {"path": elsewhere.shown_path(os.path.join(package, shown["path"]), workspace.root)}
    fact = memory.find_all(fact_id)[0]
    changes = elsewhere.drift_above(memory, [fact]).get(fact.id, [])
    details = _placed(workspace, describe(Decay(memory), fact), fact)
    return details | {"drifted": bool(changes), "drift": list(changes), "linked_from": [], "gone": [], "same_id": []}


def _placed(workspace: Workspace, row: Json, fact: Fact) -> Json:
    """Another memory's fact does not decay here, so its tier is the one that its footer gives."""
    row |= elsewhere.whereabouts(seen(workspace), workspace.root, fact.path, fact.id)
    if row["source"]:
        row |= {"tier": fact.tier or "core", "reason": "it does not decay here", "origin": None}
    return row


def describe(decay: Decay, fact: Fact) -> Json:
    """A fact as JSON. Secrets are redacted, and suspicious text is withheld."""
    memory = decay.memory
    standing = decay.standing(fact)
    text, fields = _screened_content(memory, fact)
    path, line = places.on_disk(memory, fact.path, fact.line)
    return {
        "id": fact.id,
        "kind": _kind(fact),
        "path": path,
        "line": line,
        "section": "" if fact.is_archived else _section(memory, fact),
        "archived": fact.is_archived,
        "checkbox": fact.checkbox or None,
        "text": text,
        "tier": standing.tier,
        "reason": standing.reason,
        **footer.exported(fields),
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


def log_agent(memory: Memory, log: Log) -> str:
    """A log that is known to be clean need not be read for its agent's name."""
    return (
        SafeFiles(memory).agent(log) if leaks(memory, log.path) or suspects(memory, log.path) else printable(log.agent)
    )


def list_threads(workspace: Workspace, closed: bool = False) -> list[Json]:
    """Hand-offs, then goals, then other threads. Closed goals are always listed, to show what became of them.

    The threads that other work trees have opened come last.
    """
    memory = workspace.memory
    decay = Decay(memory)
    rows = []
    for fact in memory.live:
        if not fact.is_thread or fact.id in memory.successors:
            continue
        if fact.is_open or closed or threads.is_blueprint(fact):
            rows.append(_placed(workspace, _describe_thread(decay, fact), fact))
    rows = list(redacted_json({"threads": rows}, memory)["threads"])
    rows.sort(key=lambda row: (not row["handoff"], not row["blueprint"], row["checkbox"] != "open", row["idle"]))
    return rows + _unmerged_threads(workspace)


def _unmerged_threads(workspace: Workspace) -> list[Json]:
    memory = seen(workspace)
    decay = Decay(memory)
    rows = [_placed(workspace, _describe_thread(decay, fact), fact) for fact in memory.foreign if fact.is_open]
    return [row | {"stalled": False} for row in rows if row["source_kind"] == SIBLING]


def fact_as_text(fact: Json) -> str:
    """What `show` returned, for a person."""
    parts = [_one_fact_as_text(fact)]
    for other in fact["same_id"]:
        parts.append("Another fact has the same id; memtend lint says how to mend that.")
        parts.append(_one_fact_as_text({"linked_from": [], "gone": [], "drifted": False, "drift": [], **other}))
    return "\n\n".join(parts)


def threads_as_text(rows: list[Json]) -> str:
    """What `list_threads` returned, for a person."""
    parts = []
    for title, group in groupby(rows, _thread_group):
        lines = [title]
        for row in group:
            lines += _thread_lines(row, rows)
        parts.append("\n".join(lines))
    return "\n\n".join(parts) or "no open threads"


def session_as_text(session: dict[str, str]) -> str:
    return f"{session['name']} ({session['agent'] or 'unknown agent'})"


def table(rows: Iterable[tuple[str, str]]) -> str:
    """Labels beside their values. Rows with no value are left out."""
    return "\n".join(f"{label:<14}{value}" for label, value in rows if value)


def _screened_content(memory: Memory, fact: Fact) -> tuple[str, dict[str, str]]:
    """A fact's text and footer fields. The vision's fact stands for its whole file."""
    is_withheld = suspects(memory, fact.path) if fact.path == layout.VISION else is_suspect(memory, fact)
    if is_withheld:
        return WITHHELD, {}
    fields = {key: redacted_excerpt(memory, fact.path, value) for key, value in fact.fields.items()}
    return escapes.unquoted_comments(safe_text(memory, fact)), fields


def _kind(fact: Fact) -> str:
    if fact.path == layout.VISION:
        return "vision"
    return "thread" if fact.is_thread else "fact"


def _section(memory: Memory, fact: Fact) -> str:
    title = redacted_excerpt(memory, fact.path, fact.section)
    return safe_string(title) if suspects(memory, fact.path) else title


def _links(fact: Fact, target: str) -> bool:
    return f"[[{target}]]" in fact.text or target in wording.serves(fact.text)


def _describe_thread(decay: Decay, fact: Fact) -> Json:
    row = describe(decay, fact)
    return row | {
        "headline": wording.headline(row["text"]),
        "state": threads.state(fact),
        "latest": threads.latest(row["text"]),
        "blueprint": threads.is_blueprint(fact),
        "handoff": threads.is_handoff(fact),
        "stalled": fact in decay.stalled,
    }


def _one_fact_as_text(fact: Json) -> str:
    marks = []
    if fact["tier"] == "superseded":
        marks.append("SUPERSEDED")
    if fact["drifted"]:
        marks.append("DRIFTED")
    if fact["archived"]:
        marks.append("archived")
    if fact["checkbox"]:
        marks.append(fact["checkbox"])
    whose = f", {mark(fact['source_kind'], fact['source'])}" if fact.get("source") else ""
    text = "\n".join(f"  {line}".rstrip() for line in fact["text"].split("\n"))
    return f"{fact['id']} ({' '.join([*marks, fact['kind']])}{whose})\n\n{text}\n\n{table(_fact_rows(fact))}"


def _fact_rows(fact: Json) -> Iterator[tuple[str, str]]:
    yield "where", f"{fact['path']}:{fact['line']}" + (f", under {fact['section']}" if fact["section"] else "")
    stored = fact["footer"].get("tier", fact["tier"])
    disagreement = f"; its footer says {stored}" if stored != fact["tier"] else ""
    yield "tier", f"{fact['tier']}: {fact['reason']}{disagreement}"
    yield "created", f"{fact['created'] or ''}" + (f", in session {fact['origin']}" if fact["origin"] else "")
    for label in ("supersedes", "superseded_by", "serves", "linked_from"):
        yield label.replace("_", " "), ", ".join(fact[label])
    yield "cites, gone", ", ".join(fact["gone"])
    for change in fact["drift"]:
        yield "drifted", change
    sessions = fact["sessions"]
    yield "used by", count(len(sessions), "session") + (", the latest:" if len(sessions) > _SESSIONS_SHOWN else "")
    for session in sessions[::-1][:_SESSIONS_SHOWN]:
        yield "", session_as_text(session)


def _thread_group(row: Json) -> str:
    if row["source"]:
        return f"In the work tree of {row['source']}, not merged"
    if row["handoff"]:
        return "Hand-offs"
    return "Goals" if row["blueprint"] else "Threads"


def _thread_lines(row: Json, rows: list[Json]) -> Iterator[str]:
    state = f" [{row['state']}]" if row["state"] != "open" else ""
    stalled = " [stalled]" if row["stalled"] else ""
    yield f"  {row['id']}{state}{stalled}: {row['headline']}"
    if row["latest"]:
        yield f"      {shorten(row['latest'], _LATEST)}"
    yield f"      {'; '.join(_thread_details(row, rows))}"


def _thread_details(row: Json, rows: list[Json]) -> Iterator[str]:
    if row["serves"]:
        yield f"serves {', '.join(row['serves'])}"
    served_by = [other["id"] for other in rows if row["id"] in other["serves"]]
    if served_by:
        yield f"served by {', '.join(served_by)}"
    newest_first = [session["name"] for session in reversed(row["sessions"])]
    if newest_first:
        yield f"{count(len(newest_first), 'session')}, latest {', '.join(newest_first[:2])}"
    else:
        yield "no log here names it" if row["source"] else "no log names it"
