"""Settling that two facts which look contradictory are both true."""

from memtend.core import footer
from memtend.core.errors import UsageError
from memtend.write import edits
from memtend.write.draft import Draft
from memtend.write.facts import require_current


def mark_distinct(draft: Draft, first_id: str, second_id: str) -> None:
    """Name each fact in the other's footer. It opens no log, since that would age every fact."""
    if first_id == second_id:
        raise UsageError("a fact cannot be distinct from itself", "name the two facts that lint reported")
    updates = []
    for own, other in ((first_id, second_id), (second_id, first_id)):
        fact = require_current(draft, own)
        marked = footer.items(fact.fields, "distinct")
        if other not in marked:
            updates.append((fact, {"distinct": footer.joined([*marked, other])}))
    edits.set_fields(draft, updates)
    draft.result["ids"] = [first_id, second_id]
    draft.messages.append(f"{first_id} and {second_id} are {'now' if updates else 'already'} marked as both true")
