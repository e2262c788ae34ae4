"""A change to the repository in terms of facts, as data that is safe to show."""

from typing import Any

from memtend.model import changes, layout, narrative, wording
from memtend.model.changes import FactChange
from memtend.model.facts import Fact
from memtend.model.memory import Memory
from memtend.redaction.screening import WITHHELD, safe_text
from memtend.store import git
from memtend.workspace import exporting
from memtend.workspace.disclosing import safe_document, sealed, unreadable
from memtend.workspace.reading import Workspace


def diff(workspace: Workspace, base: str, head: str = "") -> dict[str, Any]:
    """From where `head` left `base`, up to `head`; without one, up to the work tree. BASE..HEAD is understood too."""
    root = workspace.root
    to_work_tree = not head and ".." not in base
    base, head = git.range_ends(base, head)
    base, head = git.require_commit(root, base), git.require_commit(root, head)
    base = git.fork_point(root, base, head)
    before = workspace.at(base)
    after = workspace.memory if to_work_tree else workspace.at(head)
    return {"base": base, "head": None if to_work_tree else head} | compare(before, after)


def compare(before: Memory, after: Memory) -> dict[str, Any]:
    rows = [row for change in changes.compare(before, after) if (row := _row(change, before, after))]
    sessions = _new_sessions(before, after)
    changed = {row["id"] for row in rows}
    named = dict.fromkeys(reference["id"] for session in sessions for reference in session["references"])
    data = {
        "summary": {kind: sum(row["change"] == kind for row in rows) for kind in changes.KINDS},
        "changes": rows,
        "sessions": sessions,
        "used": [_about(after, after.by_id[fact_id]) for fact_id in named if fact_id not in changed],
        "files": _other_files(before, after),
        "warnings": [*unreadable(after), *(f"in the base, {line}" for line in unreadable(before))],
    }
    return sealed(data, before, after)


def _row(change: FactChange, before: Memory, after: Memory) -> dict[str, Any] | None:
    kind, fact, old = change
    row = _about(before if kind == "lost" else after, fact)
    was = _text(before, old) if old and kind in ("reworded", "closed") else None
    if kind == "reworded" and was != WITHHELD and wording.same(was or "", row["text"]):
        return None  # only a secret was redacted
    return {"change": kind, **row, "was": was, "superseded_by": after.successors.get(fact.id, [])}


def _about(memory: Memory, fact: Fact) -> dict[str, Any]:
    text = _text(memory, fact)
    return {
        "id": fact.id,
        "kind": "vision" if fact.path == layout.VISION else "thread" if fact.is_thread else "fact",
        "path": fact.path,
        "line": fact.line,
        "headline": narrative.headline(fact.path, text),
        "text": text,
        "serves": wording.serves(text),
    }


def _text(memory: Memory, fact: Fact) -> str:
    if fact.path == layout.VISION:
        return wording.without_comments(safe_document(memory, fact.path))
    return safe_text(memory, fact)


def _new_sessions(before: Memory, after: Memory) -> list[dict[str, Any]]:
    """Logs that are new, or that were unfinished and have since been written to. A renamed log is not new."""
    known = {before.digest(log.path) for log in before.logs}
    finished = {log.path for log in before.logs if not log.is_unfinished}
    ids = {fact_id.lower(): fact_id for fact_id in after.by_id}
    new = [log for log in after.logs if log.path not in finished and after.digest(log.path) not in known]
    sessions = [exporting.session(after, log, ids) for log in new]
    return [session | {"reasons": narrative.why(session["text"])} for session in sessions]


def _other_files(before: Memory, after: Memory) -> list[dict[str, str]]:
    """Changes that steer agents and are no fact: instructions, the policy, skills, and edits to past logs."""
    found = []
    kept = {after.digest(log.path) for log in after.logs}
    for path in sorted({*before.paths, *after.paths}):
        if before.digest(path) == after.digest(path) or path.startswith((layout.THREADS, layout.ARCHIVE)):
            continue
        if layout.is_log(path) and (
            not before.has(path) or before.log(path).is_unfinished or before.digest(path) in kept
        ):
            continue
        if _prose(before, path) != _prose(after, path):
            change = "added" if not before.has(path) else "changed" if after.has(path) else "removed"
            found.append({"path": path, "change": change})
    return found


def _prose(memory: Memory, path: str) -> list[str] | None:
    """The words of a file that no fact accounts for. A checkout can differ from its commit in line endings alone."""
    if not memory.has(path):
        return None
    if path == layout.CONTINUITY:
        stamps = {entry.line for entry in memory.state if entry.key.startswith("last_")}
        return [word for each in memory.continuity.bullets if each.line not in stamps for word in each.text.split()]
    return [] if path == layout.VISION and memory.vision else memory.source(path).text.split()
