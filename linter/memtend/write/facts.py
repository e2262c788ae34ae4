"""Adding, replacing and using facts."""

from collections.abc import Mapping, Sequence

from memtend.checks.rules import rule_of
from memtend.core import footer, layout
from memtend.core.decay import Decay
from memtend.core.errors import Refusal, UsageError
from memtend.core.facts import INVARIANTS, Fact
from memtend.write import archive, checks, duplicates, edits, ids, inherited, quoting, reach, session_log
from memtend.write.draft import Draft
from memtend.write.reach import NOTHING, Reach

SECTIONS = {
    "decision": "Key Decisions",
    "convention": "Conventions",
    "invariant": INVARIANTS,
    "stack": "Stack & Tools",
    "preference": "User Preferences",
    "failure": "Failure Lessons",
    "procedure": "Procedures",
}
_CLOSED_AS_STALLED = "Closed the stalled thread `{}`."


def add(draft: Draft, text: str, fact_id: str | None = None, kind: str | None = None, given: Reach = NOTHING) -> None:
    kind = "decision" if kind is None else kind
    if kind not in SECTIONS:
        raise UsageError(f'"{kind}" is not a kind of fact', f"kinds: {', '.join(SECTIONS)}")
    text = quoting.item_text(draft.admit(text))
    duplicates.refuse_duplicate(draft.memory, text)
    fact_id = ids.choose(draft.memory, text, fact_id)
    create(draft, fact_id, text, SECTIONS[kind], reach.fields(given))
    draft.result["id"] = fact_id
    draft.messages.append(f"added {fact_id} to {SECTIONS[kind]}")
    tell_reach(draft, fact_id)
    checks.record_new(draft, fact_id)
    if kind == "invariant":
        draft.messages.append("an invariant is core and never decays, so a person should have agreed to it")
    duplicates.advise(draft, fact_id, text)
    inherited.advise(draft, fact_id)


def create(
    draft: Draft, fact_id: str, text: str, section: str | None, fields: Mapping[str, str] = {}, logged: bool = True
) -> None:
    """Write admitted, quoted text as a new fact, or with no section as an open thread in a file of its own."""
    tier = "core" if section == INVARIANTS else "working"
    if logged:
        fields = {**fields, "origin": session_log.begin(draft)}
    values = footer.new_fields(fact_id, draft.today, tier, fields)
    if logged:
        session_log.declare(draft, session_log.CREATED, [f"{fact_id} (tier: {values['tier']})"])
    checkbox = "" if section else "[ ] "
    block = f"- {checkbox}{quoting.indented(text)}\n  {footer.render(values)}\n"
    draft.named.add(fact_id)
    if section:
        edits.place(draft, section, block, fact_id)
    else:
        draft.create(layout.thread_path(fact_id), block)
        edits.lay_out_thread(draft, fact_id)


def tell_reach(draft: Draft, fact_id: str) -> None:
    fact = draft.memory.by_id[fact_id]
    if fact.is_rule:
        draft.rules.append(rule_of(fact))
        draft.messages.append(f"{fact_id} is a rule: {reach.described(fact.fields)}")
    elif fact.scope:
        draft.messages.append(f"{fact_id} is about {footer.listed(fact.scope)}")


def supersede(
    draft: Draft, old_id: str, text: str | None = None, new_id: str | None = None, given: Reach = NOTHING
) -> None:
    """Replace a fact with new text, or with the existing fact `new_id`; given neither, mark it false."""
    if theirs := inherited.find(draft, old_id):
        _supersede_inherited(draft, theirs, text, new_id, given)
        return
    old = require_current(draft, old_id)
    if text is not None:
        new_id = _create_successor(draft, old, text, new_id, given)
    elif given:
        raise UsageError("a scope or a rule needs the TEXT of a new fact", "to change an existing one: memtend edit ID")
    elif new_id is not None:
        _link_successor(draft, old_id, new_id)
    edits.set_fields(draft, [(draft.memory.by_id[old_id], {"tier": "superseded", "superseded-by": new_id})])
    if new_id:
        session_log.declare(draft, session_log.SUPERSEDED, [f"{old_id} → {new_id}"])
        draft.messages.append(f"{new_id} supersedes {old_id}")
    else:
        session_log.declare(draft, session_log.SUPERSEDED, [f"{old_id} (invalidated)"])
        draft.messages.append(f"marked {old_id} as no longer true")
        draft.warnings += inherited.still_overridden(old)
    draft.result.update(id=new_id, superseded=old_id)
    if new_id and text is not None:
        tell_reach(draft, new_id)
        checks.record_new(draft, new_id)
    if old.is_rule:
        _tell_of_lifted_rule(draft, old, new_id)
    if old.is_core:
        draft.messages.append(f"{old_id} was core, so a person should have agreed to this")
        if new_id and not (old.is_thread or draft.memory.by_id[new_id].is_core):
            draft.messages.append(f"{new_id} is not core; to keep it from fading: memtend pin {new_id}")


def _supersede_inherited(draft: Draft, old: Fact, text: str | None, new_id: str | None, given: Reach) -> None:
    """The link is in the successor alone, so there must be one. A scope from another root is not kept."""
    if text is not None:
        text = quoting.item_text(draft.admit(text))
        duplicates.refuse_duplicate(draft.memory, text)
        new_id = ids.choose(draft.memory, text, new_id)
        section = next((title for title in SECTIONS.values() if old.is_under(title)), SECTIONS["decision"])
        create(draft, new_id, text, section, {**inherited.links([old.id]), **reach.fields(given)})
        tell_reach(draft, new_id)
        checks.record_new(draft, new_id)
    elif new_id is None or given:
        raise UsageError(f'"{old.id}" is inherited, so only a fact here can take its place', "give that fact as TEXT")
    else:
        use(draft, [require_current(draft, new_id).id])
        new = draft.memory.by_id[new_id]
        edits.set_fields(draft, [(new, inherited.links([old.id], new))])
    session_log.declare(draft, session_log.SUPERSEDED, [f"{old.id} → {new_id}"])
    draft.messages.append(f"{new_id} supersedes {old.id}")
    draft.result.update(id=new_id, superseded=old.id)


def require_current(draft: Draft, fact_id: str) -> Fact:
    """A fact or thread that may still be changed."""
    fact = draft.memory.find(fact_id)
    if fact.path == layout.VISION:
        raise Refusal("the vision is set by a person", f"edit {layout.VISION}")
    if fact_id in draft.memory.successors:
        successors = ", ".join(draft.memory.successors[fact_id])
        if successors:
            raise Refusal(f'"{fact_id}" is superseded by {successors}', "name the successor instead")
        raise Refusal(f'"{fact_id}" was marked as no longer true', "record what is true now with: memtend add")
    return fact


def use(draft: Draft, fact_ids: Sequence[str], amend: bool = False) -> None:
    """Record uses in the log. An archived fact comes back, unless it is superseded."""
    memory = draft.memory
    facts = [memory.find(fact_id) for fact_id in inherited.declare_uses(draft, fact_ids, amend)]
    revived = [fact.id for fact in facts if fact.is_archived and fact.id not in memory.successors]
    session_log.declare(draft, session_log.REACTIVATED, revived, amend)
    used = [fact.id for fact in facts if not was_closed_as_stalled(draft, fact.id)]
    session_log.declare(draft, session_log.REFERENCED, used, amend)
    archive.bring_back(draft, revived)
    draft.messages += [f"brought {fact_id} back from the archive" for fact_id in revived]
    draft.result["reactivated"] = revived
    for fact in facts:
        _warn_if_superseded(draft, fact.id)


def declare_closing(draft: Draft, thread: Fact) -> None:
    """Log that a thread was closed. That is a use of it, unless it had stalled: the next review may then archive it.

    Any id under Memory References counts as a use, so a stalled thread is named in the log's text instead.
    """
    if not thread.is_archived and Decay(draft.memory).has_stalled(thread):
        session_log.narrate(draft, _CLOSED_AS_STALLED.format(thread.id))
    else:
        session_log.declare(draft, session_log.CLOSED, [thread.id])
        use(draft, [thread.id])


def was_closed_as_stalled(draft: Draft, fact_id: str) -> bool:
    """Whether this session closed it as stalled. Agents declare what they close, and that must not count as a use."""
    log = session_log.own_log(draft)
    return log is not None and _CLOSED_AS_STALLED.format(fact_id) in draft.memory.source(log.path).text


def declare_use(draft: Draft, fact_ids: Sequence[str], amend: bool = False) -> None:
    """The planner of `memtend use`."""
    use(draft, fact_ids, amend)
    draft.result["ids"] = [each for each in dict.fromkeys(fact_ids) if each not in draft.result.get("not_logged", ())]
    draft.messages.append(f"declared {', '.join(draft.result['ids']) or 'nothing'}")


def reactivate(draft: Draft, fact_ids: Sequence[str]) -> None:
    for fact_id in fact_ids:
        if not require_current(draft, fact_id).is_archived:
            raise Refusal(f'"{fact_id}" is not archived', f"to keep it from fading: memtend use {fact_id}")
    use(draft, fact_ids)


def _create_successor(draft: Draft, old: Fact, text: str, new_id: str | None, given: Reach) -> str:
    """The successor is of the same kind as the old fact, stands in the same section, and is about the same files.

    It forbids only what is given: new wording may well allow what the old rule denied.
    """
    if old.is_thread and given:
        raise UsageError(f'"{old.id}" is a thread, which has no scope and forbids nothing', "use: memtend add")
    kept = {reach.SCOPE: footer.listed(old.scope)} if old.scope and reach.SCOPE not in given else {}
    text = draft.admit(text)
    if old.is_thread:
        text, section = quoting.thread_text(text), None
    else:
        text = quoting.item_text(text)
        section = INVARIANTS if old.is_invariant else archive.home_section(draft.memory, old)
    duplicates.refuse_duplicate(draft.memory, text)
    new_id = ids.choose(draft.memory, text, new_id)
    create(draft, new_id, text, section, {"supersedes": old.id, **kept, **reach.fields(given)})
    if kept:
        draft.messages.append(f"kept the scope of {old.id}; to drop it: memtend edit {new_id} --clear scope")
    duplicates.advise(draft, new_id, text, old.is_thread, known=[old.id])
    inherited.advise(draft, new_id)
    return new_id


def _tell_of_lifted_rule(draft: Draft, old: Fact, new_id: str | None) -> None:
    draft.messages.append(f"{old.id} no longer binds")
    if new_id and not draft.memory.by_id[new_id].is_rule:
        options = reach.described(old.fields, footer.FORBIDDING)
        draft.messages.append(f"{new_id} forbids nothing; to carry the rule over: memtend edit {new_id} {options}")


def _link_successor(draft: Draft, old_id: str, new_id: str) -> None:
    if new_id == old_id:
        raise UsageError("a fact cannot supersede itself", "give the new wording as TEXT")
    use(draft, [require_current(draft, new_id).id])
    new = draft.memory.by_id[new_id]
    edits.set_fields(draft, [(new, {"supersedes": footer.joined([*new.supersedes, old_id])})])


def _warn_if_superseded(draft: Draft, fact_id: str) -> None:
    successors = draft.memory.successors.get(fact_id)
    if successors is not None:
        fate = f"superseded by {', '.join(successors)}" if successors else "marked as no longer true"
        draft.warnings.append(f'"{fact_id}" is {fate}; do not rely on it')
