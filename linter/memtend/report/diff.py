"""A change to the repository in terms of facts, as data that is safe to show."""

from typing import Any

from memtend.core import layout, places, wording
from memtend.core.facts import Fact
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.recall.waiting import waiting
from memtend.report import additions, export, fact_changes, narrative
from memtend.report.fact_changes import FactChange
from memtend.report.streaming import Rows, release
from memtend.secrets.screening import redactor, safe_document, safe_text, unreadable
from memtend.store import git
from memtend.store.workspace import Workspace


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
    """`changes` and `sessions` are `Rows`, so both memories have to stay open while they are read."""
    redacted, ids = redactor(before, after), export.spellings(after)
    changes = [change for change in _changes(before, after) if not _only_redacts(change, before, after)]
    logs = _new_logs(before, after)
    changed = {change.fact.id for change in changes}
    named = dict.fromkeys(ids[name] for log in logs for name in log.names if name in ids)
    return {
        "summary": {kind: sum(change.kind == kind for change in changes) for kind in fact_changes.KINDS},
        "changes": Rows(changes, lambda change: redacted(_row(change, before, after)), "Reading facts"),
        "sessions": Rows(logs, lambda log: redacted(_session(before, after, log, ids)), "Reading logs"),
        "used": redacted([_about(after, after.by_id[fact_id]) for fact_id in named if fact_id not in changed]),
        "files": redacted(_other_files(before, after, {log.path for log in logs})),
        "waiting": redacted(waiting(after)),
        "warnings": redacted([*unreadable(after), *(f"in the base, {line}" for line in unreadable(before))]),
    }


def _changes(before: Memory, after: Memory) -> list[FactChange]:
    """A fact whose footer changed may have gained a remark there, which is a rewording to whoever reads the file."""
    found = fact_changes.compare(before, after)
    told = {change.fact.id for change in found if change.kind in ("added", "reworded", "closed")}
    for fact in after.by_id.values():
        old = before.by_id.get(fact.id)
        if old and fact.id not in told and additions.remarks(old) != additions.remarks(fact):
            found.append(FactChange("reworded", fact, old))
    return sorted(found, key=lambda change: fact_changes.KINDS.index(change.kind))


def _only_redacts(change: FactChange, before: Memory, after: Memory) -> bool:
    if change.kind != "reworded":
        return False
    row = _row(change, before, after)
    return not fact_changes.is_reworded(row["was_verbatim"], row["verbatim"])


def _row(change: FactChange, before: Memory, after: Memory) -> dict[str, Any]:
    kind, fact, old = change
    memory = before if kind == "lost" else after
    row = {"change": kind, **_about(memory, fact), **additions.of_fact(memory, fact), "was": None, "was_verbatim": None}
    if old and kind in ("reworded", "closed"):
        row |= {"was": _text(before, old), "was_verbatim": additions.of_fact(before, old)["verbatim"]}
    release(fact)
    return row | {"superseded_by": after.successors.get(fact.id, [])}


def _about(memory: Memory, fact: Fact) -> dict[str, Any]:
    text = _text(memory, fact)
    path, line = places.on_disk(memory, fact.path, fact.line)
    return {
        "id": fact.id,
        "kind": "vision" if fact.path == layout.VISION else "thread" if fact.is_thread else "fact",
        "path": path,
        "line": line,
        "headline": narrative.headline(fact.path, text),
        "text": text,
        "serves": wording.serves(text),
    }


def _text(memory: Memory, fact: Fact) -> str:
    if fact.path == layout.VISION:
        return wording.without_comments(safe_document(memory, fact.path))
    return safe_text(memory, fact)


def _new_logs(before: Memory, after: Memory) -> list[Log]:
    """Logs that are new, or that were unfinished and have since been written to. A renamed log is not new."""
    known = {before.digest(log.path) for log in before.logs}
    finished = {log.path for log in before.logs if not log.is_unfinished}
    return [log for log in after.logs if log.path not in finished and after.digest(log.path) not in known]


def _session(before: Memory, after: Memory, log: Log, ids: dict[str, str]) -> dict[str, Any]:
    session = export.session(after, log, ids)
    return session | {"reasons": narrative.why(session["text"])} | additions.of_file(before, after, log.path)


def _other_files(before: Memory, after: Memory, new_logs: set[str]) -> list[dict[str, Any]]:
    """Changes that steer agents and are no fact: instructions, the policy, skills, and edits to past logs."""
    found = []
    old_logs, kept_logs = _log_digests(before), _log_digests(after)
    for path in sorted({*before.paths, *after.paths} - new_logs):
        if before.digest(path) == after.digest(path):
            continue
        change = _kind_of_change(before, after, path)
        if layout.is_log(path) and change == "added" and after.digest(path) in old_logs:
            continue  # renamed
        if layout.is_log(path) and change == "removed" and _is_spare(before, path, kept_logs):
            continue
        entry = {"path": path, "change": change} | additions.of_file(before, after, path)
        if _is_worth_listing(entry, before, after):
            found.append(entry)
    return found


def _log_digests(memory: Memory) -> set[str]:
    return {memory.digest(log.path) for log in memory.logs}


def _kind_of_change(before: Memory, after: Memory, path: str) -> str:
    if not before.has(path):
        return "added"
    return "changed" if after.has(path) else "removed"


def _is_spare(before: Memory, path: str, kept_logs: set[str]) -> bool:
    return before.log(path).is_unfinished or before.digest(path) in kept_logs


def _is_worth_listing(entry: dict[str, Any], before: Memory, after: Memory) -> bool:
    """Files of facts come and go with their facts. A checkout can differ from its commit in line endings alone."""
    path = entry["path"]
    if path == layout.FOLDED or path in (after if after.has(path) else before).laid.fragments:
        return False  # what a fragment does is listed with the facts
    if path.startswith((layout.THREADS, layout.ARCHIVE)):
        return bool(entry["added"])
    old, new = (additions.lines(memory, path) for memory in (before, after))
    return old != new or (path not in (layout.CONTINUITY, layout.VISION) and _differs_unseen(before, after, path))


def _differs_unseen(before: Memory, after: Memory, path: str) -> bool:
    """An empty or unreadable file, or a changed secret, has no line to show."""
    if before.has(path) != after.has(path):
        return True
    return before.source(path).text.split() != after.source(path).text.split()
