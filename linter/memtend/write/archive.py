"""Moving facts into the archive and back, with their wording unchanged, and keeping its index in step."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memtend.core import archive_index, escapes, layout, placement, wording
from memtend.core.decay import Decay
from memtend.core.errors import Refusal
from memtend.core.facts import INVARIANTS, Fact
from memtend.core.memory import Memory
from memtend.core.text import Splice, count
from memtend.secrets.screening import safe_text
from memtend.write import edits, quoting, session_log
from memtend.write.draft import Draft


class Listing(NamedTuple):
    """One line of the index. `path` is the archive file that holds the fact."""

    fact: Fact
    reason: str
    path: str


def archive(draft: Draft, fact_ids: Sequence[str]) -> None:
    """Archive facts on request, unless a review would only bring them back."""
    decay = Decay(draft.memory)
    facts = [draft.memory.find(fact_id) for fact_id in dict.fromkeys(fact_ids)]
    for fact in facts:
        _require_archivable(decay, fact)
    put_away(draft, facts, "on request")
    draft.result["archived"] = [fact.id for fact in facts]
    session_log.mention(draft, f"archived {', '.join(draft.result['archived'])}")


def put_away(draft: Draft, facts: Sequence[Fact], occasion: str) -> None:
    """Move facts to this quarter's archive file. They must come from `draft.memory` as it is now."""
    if not facts:
        return
    path = layout.archive_path(draft.today)
    listings = [Listing(fact, reason(draft.memory, fact), path) for fact in facts]
    groups: dict[str, list[str]] = {}
    for fact in facts:
        title = "Open Threads" if fact.is_thread else fact.section or placement.DEFAULT_SECTION
        groups.setdefault(title, []).append(placement.portable(fact))
    edits.remove(draft, facts)
    heading = f"{draft.today} — archived {occasion} ({draft.agent})"
    draft.put(path, placement.archived(draft.memory.file(path), heading, groups))
    add_to_index(draft, listings)


def bring_back(draft: Draft, fact_ids: Sequence[str]) -> None:
    if not fact_ids:
        return
    memory = draft.memory
    facts = [memory.by_id[fact_id] for fact_id in dict.fromkeys(fact_ids)]
    wordings = {fact.id: fact.text for fact in facts}
    # A merge can have archived one fact twice. A copy with other wording stays, for a person to see.
    edits.remove(draft, [fact for fact in memory.archived if wordings.get(fact.id) == fact.text])
    drop_from_index(draft, wordings)
    for fact in facts:
        if fact.is_thread:
            draft.create(layout.thread_path(fact.id), placement.portable(fact))
        else:
            edits.place(draft, home_section(memory, fact), placement.portable(fact), fact.id)
    edits.refresh(draft, wordings)


def home_section(memory: Memory, fact: Fact) -> str:
    """The section of continuity where a fact stands, or stood before it was archived. Never the invariants."""
    title = placement.own_section(fact)
    section = memory.continuity.section(title) if title else None
    return title if section and not section.is_titled(INVARIANTS) else placement.DEFAULT_SECTION


def reason(memory: Memory, fact: Fact) -> str:
    """Why a fact is in the archive, as the index gives it."""
    return archive_index.reason(memory.successors.get(fact.id), fact.is_closed)


def add_to_index(draft: Draft, listings: Sequence[Listing]) -> None:
    if rows := [_index_row(draft, listing) for listing in listings]:
        draft.put(layout.INDEX, archive_index.updated(draft.memory.source(layout.INDEX), (), rows))


def drop_from_index(draft: Draft, fact_ids: Collection[str]) -> None:
    draft.splice(layout.INDEX, [Splice(entry.start, entry.end) for entry in draft.memory.index if entry.id in fact_ids])


def _require_archivable(decay: Decay, fact: Fact) -> None:
    standing = decay.standing(fact)
    retire = f"if it is no longer true: memtend supersede {fact.id}"
    if fact.path == layout.VISION:
        raise Refusal("the vision is core, and is set by a person", f"edit {layout.VISION}")
    if fact.is_archived:
        raise Refusal(f'"{fact.id}" is already archived, in {fact.path}')
    if fact.is_open and standing.tier != "superseded":
        raise Refusal(f'"{fact.id}" is an open thread', f"close it first: memtend thread close {fact.id} OUTCOME")
    if standing.tier == "core":
        raise Refusal(f'"{fact.id}" is core: {standing.reason}', retire)
    if fact.is_rule and standing.tier != "superseded":
        raise Refusal(f'"{fact.id}" is a rule, which binds until it is superseded', retire)
    if decay.is_in_use(fact):
        ago, window = count(standing.idle, "log"), decay.policy.archive_window
        raise Refusal(f'"{fact.id}" is in use: it was named {ago} ago, within archive_window {window}', retire)


def _index_row(draft: Draft, listing: Listing) -> archive_index.Row:
    fact = listing.fact
    text = safe_text(draft.before, draft.before.by_id.get(fact.id, fact))
    headline = quoting.item_text(escapes.unquoted_comments(wording.headline(text)) or fact.id)
    return archive_index.Row(fact.id, headline, listing.reason, listing.path, draft.today)
