"""Moving facts into the archive and back. Their wording never changes on the way."""

from collections.abc import Sequence

from memtend.decay import Decay
from memtend.errors import Refusal
from memtend.model import layout
from memtend.model.facts import INVARIANTS, Fact
from memtend.model.memory import Memory
from memtend.plan import edits, footers, index, session
from memtend.plan.draft import Draft
from memtend.text import Splice, count

# A sub-heading in the archive names the section that the facts below it came from, so they can go back there.
_FROM = "From "
_DEFAULT_SECTION = "Key Decisions"


def archive(draft: Draft, fact_ids: Sequence[str]) -> None:
    """Archive facts on request, unless a review would only bring them back."""
    decay = Decay(draft.memory)
    facts = [draft.memory.find(fact_id) for fact_id in dict.fromkeys(fact_ids)]
    for fact in facts:
        _require_archivable(decay, fact)
    put_away(draft, facts, "on request")
    draft.result["archived"] = [fact.id for fact in facts]
    session.mention(draft, f"archived {', '.join(draft.result['archived'])}")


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
    if decay.is_in_use(fact):
        ago, window = count(standing.idle, "log"), decay.policy.archive_window
        raise Refusal(f'"{fact.id}" is in use: it was named {ago} ago, within archive_window {window}', retire)


def put_away(draft: Draft, facts: Sequence[Fact], occasion: str) -> None:
    """The facts must come from `draft.memory` as it is now."""
    if not facts:
        return
    path = layout.archive_path(draft.today)
    listings = [index.Listing(fact, reason(draft.memory, fact), path) for fact in facts]
    groups: dict[str, list[str]] = {}
    for fact in facts:
        title = "Open Threads" if fact.is_thread else fact.section or _DEFAULT_SECTION
        groups.setdefault(title, []).append(edits.portable(fact))
    edits.remove(draft, facts)

    if not (existing := draft.memory.source(path).text).strip():
        edits.append(draft, path, f"# Archive {layout.stem(path)}\n")
    elif not draft.memory.file(path).facts:
        draft.splice(path, [Splice(*match.span()) for match in edits.PLACEHOLDER().finditer(existing)])
    parts = [f"## {draft.today} — archived {occasion} ({draft.agent})\n"]
    for title, blocks in groups.items():
        parts += [f"### {_FROM}{title}\n", edits.listed(blocks)]
    edits.append(draft, path, "\n".join(parts))
    index.add(draft, listings)


def reason(memory: Memory, fact: Fact) -> str:
    if (successors := memory.successors.get(fact.id)) is not None:
        return f"superseded by {', '.join(successors)}" if successors else "invalidated"
    return "closed thread" if fact.is_closed else "faded"


def bring_back(draft: Draft, fact_ids: Sequence[str]) -> None:
    if not fact_ids:
        return
    memory = draft.memory
    facts = [memory.by_id[fact_id] for fact_id in dict.fromkeys(fact_ids)]
    wordings = {fact.id: fact.text for fact in facts}
    # A merge can have archived one fact twice. A copy with other wording stays, for a person to see.
    edits.remove(draft, [fact for fact in memory.archived if wordings.get(fact.id) == fact.text])
    index.drop(draft, wordings)
    for fact in facts:
        if fact.is_thread:
            draft.create(layout.thread_path(fact.id), edits.portable(fact))
        else:
            edits.place(draft, home_section(memory, fact), edits.portable(fact), fact.id)
    footers.refresh(draft, wordings)


def home_section(memory: Memory, fact: Fact) -> str:
    """The section of continuity where a fact stands, or stood before it was archived. Never the invariants."""
    title = fact.section
    if fact.is_archived:
        title = next((each.removeprefix(_FROM) for each in fact.headings if each.startswith(_FROM)), "")
    section = memory.continuity.section(title) if title else None
    return title if section and not section.is_titled(INVARIANTS) else _DEFAULT_SECTION
