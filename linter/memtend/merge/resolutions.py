"""What redoing a merge leaves to do in files other than the conflicted one."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from memtend.core import layout
from memtend.write import archive, edits, facts, ids, session_log
from memtend.write.draft import Draft

_LONGEST_STEM = 60


def move_log(draft: Draft, path: str, data: bytes) -> str:
    """Store a log whose name another has, a second later. Returns where. Its text stays as it is."""
    name = layout.stem(path)
    suffix = re.sub(r"\A.{10}(?:-\d{6})?", "", name)
    try:
        moment = datetime.fromisoformat(layout.log_time(name))
    except ValueError:
        moment = draft.now
    target = path
    while target == path or draft.memory.has(target):
        moment += timedelta(seconds=1)
        target = layout.log_path(f"{moment:%Y-%m-%d-%H%M%S}{suffix}")
    draft.put(target, data)
    return target


def follow_log(draft: Draft, old: str, new: str) -> None:
    """Facts that only the moved log names came from it, and their `origin` moves too."""
    memory = draft.memory
    own = set(memory.log(new).names) - set(memory.log(old).names)
    born = [fact for fact in (*memory.live, *memory.archived) if fact.origin == layout.stem(old)]
    moved = [fact for fact in born if fact.id.lower() in own and fact.footer.endswith("-->")]
    edits.set_fields(draft, [(fact, {"origin": layout.stem(new)}) for fact in moved])


def drop_archived_copies(draft: Draft, fact_ids: Collection[str]) -> None:
    """These facts are live, and what their copies said has been merged into them."""
    edits.remove(draft, [fact for fact in draft.memory.archived if fact.id in fact_ids])
    archive.drop_from_index(draft, fact_ids)


def open_contradiction(draft: Draft, fact_id: str, rivals: Sequence[str]) -> str:
    """Ask a person to choose between two wordings of a fact, or between its successors. Returns the thread's id."""
    names = " and ".join(f"`{each}`" for each in rivals)
    cure = "A person decides which holds, then runs `memtend supersede WRONG --id RIGHT`."
    if fact_id in rivals:
        problem = f"{names} are the wordings that two branches gave one fact."
    elif len(rivals) > 1:
        problem = f"two branches superseded `{fact_id}`, with {names}."
    else:
        problem = f"one branch marked `{fact_id}` as no longer true, and another superseded it with {names}."
        cure = "A person decides whether the successor holds, and supersedes it if not."
    thread_id = ids.numbered(draft.memory, f"contradiction-{fact_id.lower()[:_LONGEST_STEM].rstrip('.-')}")
    facts.create(draft, thread_id, f"Contradiction: {problem}\n{cure}", None)
    session_log.declare(draft, session_log.REFERENCED, [fact_id, *rivals])
    return thread_id
