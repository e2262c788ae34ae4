"""A person's verdict on proposals: applying them, or dropping them with a record."""

from collections.abc import Sequence

from memtend.core import footer, layout, proposals, wording
from memtend.core.errors import Refusal, UsageError, did_you_mean
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.proposals import Proposal
from memtend.recall.waiting import waiting
from memtend.secrets.screening import safe_string
from memtend.write import archive, duplicates, edits, facts, mend, quoting, session_log
from memtend.write.draft import Draft

# These tell of the day on which a fact came into force, which is not the day on which it was proposed.
_HISTORY = ("id", "created", "last_used", "uses", "origin")


def approve(draft: Draft, names: Sequence[str]) -> None:
    """Apply them in the order given, all or none."""
    chosen = _choose(draft, names, "approve")
    for handle, proposal in chosen.items():
        if obstacle := proposals.obstacle(draft.memory, proposal):
            raise Refusal(
                f"{proposal.path} cannot be applied: {obstacle}",
                f"nothing was written; run memtend reject {handle}, and make the change again if it is still wanted",
            )
        _apply(draft, proposal)
        _settle(draft, proposal, "Approved")
        for fact in proposal.new.values():
            if not proposals.is_retired(fact):
                facts.tell_reach(draft, fact.id)
    draft.result.update(approved=list(chosen), waiting=waiting(draft.memory))


def reject(draft: Draft, names: Sequence[str], reason: str | None = None) -> None:
    """The log keeps what was proposed, so that an agent can find out that it was turned down."""
    chosen = _choose(draft, names, "reject")
    for proposal in chosen.values():
        subject = proposal.subject
        said = f"It said: {safe_string(wording.headline(subject.text, 300))}" if subject else ""
        _settle(draft, proposal, "Rejected", said, "" if reason is None else f"Reason: {draft.admit(reason)}")
    draft.result.update(rejected=list(chosen), waiting=waiting(draft.memory))


def sweep(draft: Draft) -> None:
    """Delete the proposals that were settled where a write could only add files, and the files that say so."""
    for path, marks in proposals.settled(draft.memory).items():
        if len(marks) == 1:  # two verdicts wait for a person
            draft.put(path, None)
            draft.put(marks[0], None)


def _choose(draft: Draft, names: Sequence[str], verb: str) -> dict[str, Proposal]:
    if draft.is_by_agent:
        raise Refusal(
            f"only a person can {verb} a proposal, and this command was run by an agent",
            f"ask the user to run memtend {verb} in their own terminal",
        )
    return dict(_find(draft.memory, name) for name in names)


def _find(memory: Memory, name: str) -> tuple[str, Proposal]:
    """By its id, its file, or any fact that only one proposal touches."""
    handles = proposals.handles(proposals.waiting(memory))
    found = [handle for handle, each in handles.items() if name == handle or layout.stem(name) == each.name]
    found = found or [handle for handle, each in handles.items() if name in each.new]
    if not found:
        hint = did_you_mean(name, list(handles)) or "to list those that wait: memtend approve"
        raise UsageError(f'no waiting proposal has the id "{name}"', hint)
    if found[1:]:
        raise UsageError(f'{len(found)} proposals are about "{name}"', f"name one of {', '.join(found)}")
    return found[0], handles[found[0]]


def _apply(draft: Draft, proposal: Proposal) -> None:
    for fact_id, new in proposal.new.items():
        if old := proposal.old.get(fact_id):
            _change(draft, old, new)
        else:
            duplicates.refuse_duplicate(draft.memory, new.markup)
            fields = {key: value for key, value in new.fields.items() if key not in _HISTORY}
            facts.create(draft, fact_id, new.markup, new.section, fields)


def _change(draft: Draft, old: Fact, new: Fact) -> None:
    """Only what the proposal changes is written, so whatever else the footer has gained since then stays."""
    present = draft.memory.find(new.id)
    if proposals.is_retired(new):
        successors = footer.joined(new.superseded_by)
        entry = f"{new.id} → {successors}" if successors else f"{new.id} (invalidated)"
        session_log.declare(draft, session_log.SUPERSEDED, [entry])
    else:
        facts.use(draft, [new.id])
    keys = [
        key for key in old.fields | new.fields if key not in _HISTORY and old.fields.get(key) != new.fields.get(key)
    ]
    edits.set_fields(draft, [(draft.memory.by_id[new.id], {key: new.fields.get(key) for key in keys})])
    if old.markup != new.markup:
        mend.reword(draft, new.id, new.markup)
    if old.is_invariant != new.is_invariant:
        mend.move(draft, new.id, new.section if new.is_invariant else archive.home_section(draft.memory, present))
    edits.refresh(draft, [new.id])


def _settle(draft: Draft, proposal: Proposal, verdict: str, *remarks: str) -> None:
    what = safe_string("; ".join(proposals.actions(proposal))) or "a proposal that could not be read"
    record = f"{verdict} what {safe_string(proposal.agent)} proposed: {what}."
    session_log.narrate(draft, quoting.quoted_line(" ".join([record, *remarks])))
    draft.messages.append(f"{verdict.lower()}: {what}")
    if draft.memory.is_off_default:
        # The same on every branch, so that two which agree merge cleanly.
        mark = proposals.mark_path(proposal.path, verdict.lower())
        draft.create(mark, f"{verdict}. The next review deletes both files.\n")
    else:
        draft.put(proposal.path, None)
