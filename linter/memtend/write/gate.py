"""The one place where an agent's change to a core fact or a rule is turned into a proposal.

It compares memory before and after a planned write, so it does not matter which command planned it.
"""

import os

from memtend.core import footer, layout, proposals
from memtend.core.errors import Refusal
from memtend.core.facts import INVARIANTS, Fact
from memtend.core.memory import Memory
from memtend.core.proposals import Proposal
from memtend.core.text import Source
from memtend.secrets.scanner import redact
from memtend.write import archive, edits, quoting, session_log, verify
from memtend.write.draft import Draft

_NAME_CHARACTERS = 60


def hold_for_approval(draft: Draft) -> None:
    """If the draft needs a person's approval, replace all that it does with a proposal."""
    if not _applies(draft):
        return
    before, after = draft.before, draft.memory
    touched = _touched(draft)
    guarded = [fact_id for fact_id in touched if _needs_approval(before, after, fact_id)]
    if not guarded or _only_redacts(draft):
        return
    held = _with_links(before, after, guarded, touched)
    if len(held) < len(touched) or not _can_wait_whole(draft, held):
        raise Refusal(
            f'this would change "{guarded[0]}", which needs a person\'s approval, along with other things',
            "nothing was written; change that fact in a command of its own, or ask a person to run this one",
        )
    verify.verify(draft)  # what could never be applied is refused now, while the agent can still mend it
    old = [_quote(before, before.by_id[fact_id]) for fact_id in held if fact_id in before.by_id]
    new = [_quote(after, after.by_id[fact_id]) for fact_id in held]
    draft.discard()
    _propose(draft, old, new)


def guards(draft: Draft, fact_id: str) -> bool:
    """Whether a change to this fact would have to wait. Upkeep passes over such a fact, so that the rest is done."""
    return _applies(draft) and _in_force(draft.before, fact_id) is not None


def _applies(draft: Draft) -> bool:
    return draft.is_by_agent and draft.before.policy.core_needs_approval


def _touched(draft: Draft) -> list[str]:
    """The ids whose block, file or section the draft changes, or that it supersedes from afar."""
    before, after = draft.before, draft.memory
    old, new = (
        {(fact.id, fact.path, fact.is_invariant, fact.block) for fact in verify.facts_in(memory, draft.changes)}
        for memory in (before, after)
    )
    changed = {fact_id for fact_id, *_ in old ^ new} | (before.successors.keys() ^ after.successors.keys())
    if layout.VISION in draft.changes and before.vision:
        changed.add(before.vision.id)
    return sorted(changed)


def _only_redacts(draft: Draft) -> bool:
    """Taking a secret out must never wait."""
    paths = [path for path in draft.changes if layout.holds_facts(path) or path == layout.VISION]
    texts = ((draft.before.source(path).text, draft.memory.source(path).text) for path in paths)
    return bool(paths) and all(redact(old, waivers=True)[0] == new for old, new in texts)


def _needs_approval(before: Memory, after: Memory, fact_id: str) -> bool:
    old, new = _in_force(before, fact_id), _in_force(after, fact_id)
    if not (old and new):
        # A vision that `init` seeds is a blank for a person to fill in.
        return bool(old or (new and new.path != layout.VISION))
    # To drop a check is to say that the fact holds although the code has changed.
    drops_checks = not set(footer.items(old.fields, "checks")) <= set(footer.items(new.fields, "checks"))
    return drops_checks or not proposals.say_the_same(old, new) or (old.path == layout.VISION and old.text != new.text)


def _in_force(memory: Memory, fact_id: str) -> Fact | None:
    """The fact, if it is the vision, or a core fact or a rule that holds."""
    fact = memory.by_id.get(fact_id)
    if not fact or fact.is_archived or fact_id in memory.successors:
        return None
    return fact if fact.is_rule or fact.path == layout.VISION or (fact.is_core and not fact.is_thread) else None


def _with_links(before: Memory, after: Memory, guarded: list[str], touched: list[str]) -> list[str]:
    """A supersession waits whole, whichever end of it is guarded."""
    held = set(guarded)
    for old, successors in after.successors.items():
        if old not in before.successors and not held.isdisjoint([old, *successors]):
            held.update([old, *successors])
    return [fact_id for fact_id in touched if fact_id in held]


def _can_wait_whole(draft: Draft, held: list[str]) -> bool:
    """Whether a proposal can say all that the draft does. It holds facts, and nothing else."""
    before, after = draft.before, draft.memory
    if not all(_fits_a_proposal(after, fact_id) for fact_id in held):
        return False
    same_state = [(each.key, each.value) for each in before.state] == [(each.key, each.value) for each in after.state]
    open_log = layout.log_path(draft.log) if session_log.is_open(draft) else ""
    return same_state and all(layout.holds_facts(path) or path in (layout.INDEX, open_log) for path in draft.changes)


def _fits_a_proposal(after: Memory, fact_id: str) -> bool:
    fact = after.by_id.get(fact_id)
    if not fact or fact.is_thread or fact.path == layout.VISION:
        return False
    return not fact.is_archived or fact.id in after.successors


def _quote(memory: Memory, fact: Fact) -> tuple[str, str]:
    return INVARIANTS if fact.is_invariant else archive.home_section(memory, fact), edits.portable(fact)


def _propose(draft: Draft, old: list[tuple[str, str]], new: list[tuple[str, str]]) -> None:
    untitled = proposals.parse("", Source.decode(proposals.render("", "", "", old, new).encode()))
    title = "; ".join(proposals.actions(untitled))
    proposal = next((each for each in proposals.waiting(draft.memory) if _is_repeat(each, untitled)), None)
    if proposal:
        draft.messages.append(f"already proposed, in {proposal.path}: {title}")
    else:
        assert untitled.subject
        # Random, so that no other branch chooses the same name.
        path = f"{layout.PROPOSALS}{untitled.subject.id[:_NAME_CHARACTERS]}-{os.urandom(4).hex()}.md"
        draft.create(path, proposals.render(title, quoting.quoted_line(draft.agent), draft.today, old, new))
        session_log.narrate(draft, f"Proposed, for a person to approve: {title}.")
        draft.messages.append(f"proposed, in {path}: {title}")
        proposal = untitled._replace(path=path)
    handles = proposals.handles(proposals.waiting(draft.memory))
    handle = next(key for key, each in handles.items() if each.path == proposal.path)
    draft.result["proposal"] = handle
    draft.messages += [
        "Nothing has changed yet: a core fact or a rule needs a person's approval, and what was in force still is.",
        f"Ask the user to run, in their own terminal: memtend approve {handle}",
    ]


def _is_repeat(first: Proposal, second: Proposal) -> bool:
    def same(ours: dict[str, Fact], theirs: dict[str, Fact]) -> bool:
        return ours.keys() == theirs.keys() and all(_is_same_version(ours[key], theirs[key]) for key in ours)

    return same(first.old, second.old) and same(first.new, second.new)


def _is_same_version(first: Fact, second: Fact) -> bool:
    same_fate = footer.fate(first.fields) == footer.fate(second.fields)
    return (
        same_fate
        and first.fields.get("checks") == second.fields.get("checks")
        and proposals.say_the_same(first, second)
    )
