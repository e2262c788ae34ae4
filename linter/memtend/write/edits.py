"""The splices that planners are made of: placing and removing blocks, and setting fields."""

from collections.abc import Collection, Iterable, Mapping

from memtend.core import footer, layout, placement, wording
from memtend.core.decay import Decay
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.placement import portable as portable
from memtend.core.text import Splice
from memtend.write.draft import Draft


def set_fields(draft: Draft, updates: Iterable[tuple[Fact, Mapping[str, str | None]]]) -> None:
    """Set footer fields, or remove them for None. The facts must come from `draft.memory` as it is now."""
    splices: dict[str, list[Splice]] = {}
    for fact, fields in updates:
        if not footer.is_closed(fact.footer):
            raise Refusal(f"{fact.path}:{fact.footer_line}: the footer is malformed", f"write it as {footer.SHAPE}")
        splices.setdefault(fact.path, []).append(Splice(*fact.footer_span, footer.updated(fact.footer, fields)))
    for path, edits in splices.items():
        draft.splice(path, edits)


def set_state(draft: Draft, key: str, value: str) -> None:
    """Set one line of the project's state, which is added if need be."""
    memory = draft.memory
    draft.splice(layout.CONTINUITY, [placement.state_line(memory.continuity, memory.state, key, value)])


def append(draft: Draft, path: str, text: str) -> None:
    """Add a paragraph or section at the end of a file."""
    draft.splice(path, [placement.at_end(draft.memory.source(path).text, text)])


def place(draft: Draft, title: str, block: str, fact_id: str = "") -> None:
    """Put a block in a section of continuity, which is added if need be. With no id it goes last.

    Its place among the bullets depends on the id, so that two branches seldom insert at the same
    line, and a forge can merge them as text.
    """
    draft.splice(layout.CONTINUITY, [placement.into_section(draft.memory.continuity, title, [block], fact_id)])


def lay_out_thread(draft: Draft, thread_id: str) -> None:
    """Give a new thread the one shape that both prettier and mdformat leave alone.

    The first paragraph hangs under its own first word. If it is the only one, so does the footer.
    """
    thread = draft.memory.by_id[thread_id]
    first, *rest = thread.file.source.text[thread.start : thread.footer_span[0]].rstrip().split("\n")
    hanging = wording.hanging_lines(rest)
    lines = [first, *(f"    {line}" for line in rest[:hanging]), *rest[hanging:]]
    gap = "\n\n  " if rest[hanging:] else "\n      "
    draft.splice(thread.path, [Splice(thread.start, thread.footer_span[0], "\n".join(lines) + gap)])


def remove(draft: Draft, facts: Iterable[Fact]) -> None:
    """Take facts out of their files. Those nested in them stay, and move up a level."""
    by_path: dict[str, list[Fact]] = {}
    for fact in facts:
        by_path.setdefault(fact.path, []).append(fact)
    for path, leaving in sorted(by_path.items()):
        if placement.fills_its_file(leaving[0]):
            draft.put(path, None)
        else:
            draft.splice(path, placement.removals(leaving[0].file.source, leaving))


def refresh(draft: Draft, only: Collection[str] | None = None) -> list[str]:
    """Recompute counters, tiers and missing origins of live facts. Returns the ids that changed."""
    decay = Decay(draft.memory)
    facts = [fact for fact in draft.memory.live if only is None or fact.id in only]
    return _set(draft, [(fact, _derived(decay, fact)) for fact in facts])


def is_out_of_date(decay: Decay, fact: Fact) -> bool:
    """Whether `refresh` would change its footer."""
    return not _derived(decay, fact).items() <= fact.fields.items()


def mend_future_dates(draft: Draft) -> list[str]:
    """A fact that a wrong clock dated ahead would not age, so it starts from today. Returns the ids that changed."""
    memory = draft.memory
    if len(memory.future_logs) >= len(memory.counted_logs):
        return []  # the wrong clock may well be this one
    decay = Decay(memory)
    wanted = []
    for fact in memory.live:
        dates = {key: fact.fields.get(key, "") for key in footer.DATES}
        ahead = [key for key, date in dates.items() if footer.looks_like_date(date) and date > memory.horizon]
        if decay.standing(fact).tier not in footer.DECIDED_TIERS:
            wanted.append((fact, dict.fromkeys(ahead, draft.today)))
    return _set(draft, wanted)


def complete_links(draft: Draft) -> list[str]:
    """Write each supersession at both ends. Returns the ids that changed."""
    memory = draft.memory
    wanted: dict[Fact, dict[str, str]] = {}
    predecessors: dict[Fact, list[str]] = {}
    for old_id, successors in memory.successors.items():
        old = _only_fact(memory, old_id)
        if not old:
            continue
        wanted[old] = _retirement(old, successors)
        for new_id in successors:
            new = _only_fact(memory, new_id)
            if new and not new.is_archived and old_id not in new.supersedes:
                predecessors.setdefault(new, new.supersedes).append(old_id)
    for successor, old_ids in predecessors.items():
        wanted.setdefault(successor, {})["supersedes"] = footer.joined(old_ids)
    return _set(draft, list(wanted.items()))


def _only_fact(memory: Memory, fact_id: str) -> Fact | None:
    return None if memory.is_ambiguous(fact_id) else memory.by_id.get(fact_id)


def _retirement(old: Fact, successors: list[str]) -> dict[str, str]:
    """The fields that mark a fact as superseded. An archived one that names a successor keeps its tier."""
    fields = {}
    if not (old.is_archived and old.superseded_by):
        fields["tier"] = "superseded"
    if set(successors) - set(old.superseded_by):
        fields["superseded-by"] = footer.joined(successors)
    return fields


def _set(draft: Draft, wanted: list[tuple[Fact, dict[str, str]]]) -> list[str]:
    updates = [(fact, fields) for fact, fields in wanted if not fields.items() <= fact.fields.items()]
    set_fields(draft, updates)
    return [fact.id for fact, _ in updates]


def _derived(decay: Decay, fact: Fact) -> dict[str, str]:
    standing = decay.standing(fact)
    if standing.tier in footer.DECIDED_TIERS:
        return {}
    fields = {"uses": str(standing.uses)}
    if last_used := standing.last_used or fact.fields.get("last_used") or fact.created:
        fields["last_used"] = last_used
    if standing.decays:
        fields["tier"] = standing.tier
    if not fact.origin and (origin := _origin(decay, fact)):
        fields["origin"] = origin
    return fields


def _origin(decay: Decay, fact: Fact) -> str:
    """The log that says it created the fact, else the first that names it on the day it was created."""
    naming = decay.naming(fact.id)
    for log in naming:
        if any("creat" in each.label and each.id == fact.id for each in log.references):
            return log.name
    if naming and naming[0].date == fact.created:
        return naming[0].name
    return ""
