"""`confirm`: someone has read a fact against the code, and it is still true."""

from collections.abc import Sequence

from memtend.write import checks, facts
from memtend.write.draft import Draft


def confirm(draft: Draft, fact_ids: Sequence[str]) -> None:
    """It counts as a use, so the log tells who vouched for the fact."""
    ids = [facts.require_current(draft, fact_id).id for fact_id in dict.fromkeys(fact_ids)]
    facts.use(draft, ids)
    taken = checks.retake(draft, [draft.memory.by_id[fact_id] for fact_id in ids])
    draft.result.update(ids=ids, checks={fact_id: [check.item for check in own] for fact_id, own in taken.items()})
    for fact_id, listed in draft.result["checks"].items():
        outcome = f"checks: {', '.join(listed)}" if listed else "nothing in it can be checked against the code"
        draft.messages.append(f"confirmed {fact_id}; {outcome}")
