"""Writes that name a fact of another memory. That memory is never written to: all that is recorded is recorded here."""

from collections.abc import Sequence

from memtend.checks.contradictions import contradicted_by
from memtend.core import footer, logs
from memtend.core.errors import MemtendError, Refusal, UnknownFact
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.text import one_line, shorten
from memtend.secrets.screening import safe_string, safe_text
from memtend.sources import saved
from memtend.sources.other import PERSONAL, SIBLING, Found, Item, Other, mark
from memtend.sources.seen import Seen, package_with, seen
from memtend.store import files
from memtend.store.workspace import Workspace
from memtend.write import duplicates, session_log
from memtend.write.draft import Draft

_MOST_NAMED = 3


def find(draft: Draft, fact_id: str) -> Fact | None:
    """The inherited fact with this id, unless this memory has the id or has superseded it."""
    if fact_id in draft.memory.by_id or not draft.root:
        return None
    return Seen(draft.memory, saved.inherited(draft.root)).by_id.get(fact_id)


def declare_uses(draft: Draft, fact_ids: Sequence[str], amend: bool) -> list[str]:
    """Settle the ids that are not this memory's, and return the rest.

    An agent names whatever it was shown, so an id that no log here may hold is passed over, and is no error.
    """
    rest = []
    for fact_id in dict.fromkeys(fact_ids):
        if find(draft, fact_id):
            log = session_log.own_log(draft) if amend or session_log.is_open(draft) else None
            session_log.declare(draft, logs.INHERITED, [] if log and fact_id.lower() in log.names else [fact_id], amend)
        elif fact_id not in draft.memory.by_id and (where := _whereabouts(draft.root, fact_id)):
            draft.warnings.append(f'"{fact_id}" is not in the log: it {where}')
            draft.result.setdefault("not_logged", []).append(fact_id)
        else:
            rest.append(fact_id)
    return rest


def explained(root: str, error: UnknownFact) -> MemtendError:
    """A better error, if the id is one that a reader here is shown."""
    if where := _whereabouts(root, error.fact_id):
        return Refusal(f'"{error.fact_id}" cannot be changed here: it {where}', "nothing was written")
    return error


def check_overrides(draft: Draft) -> None:
    """Tell of each inherited fact that a write puts out of force here. Only a person may do that to a rule."""
    new = _spoken_for(draft.memory) - _spoken_for(draft.before) - draft.before.by_id.keys()
    others = saved.inherited(draft.root).others if new else []
    if not any(item.id in new for other in others for item in map(Item._make, other.items)):
        return
    before = Seen(draft.before, Found(others, [], {}))
    for fact in before.foreign:
        if fact.id in new and not fact.is_archived:
            whose = f'"{fact.id}", {before.marks(fact)[0]},'
            if (fact.is_rule or fact.is_core) and draft.is_by_agent and draft.before.policy.core_needs_approval:
                raise Refusal(
                    f"{whose} is a core fact or a rule, and only a person may override it",
                    "nothing was written; ask the user to run this command in their own terminal",
                )
            draft.messages.append(
                f"{whose} no longer {'binds' if fact.is_rule else 'applies'} here; it is unchanged there"
            )


def advise(draft: Draft, fact_id: str) -> None:
    """Warn if a new fact repeats or contradicts an inherited one. An agent is shown both, and lint compares neither."""
    found = saved.inherited(draft.root) if draft.root else None
    if not (found and found.others):
        return
    memory, new = Seen(draft.memory, found), draft.memory.by_id[fact_id]
    theirs = [fact for fact in memory.foreign if not (fact.is_archived or fact.is_thread)]
    twin = duplicates.worded_alike(theirs, new.text)
    rivals = [fact for fact in contradicted_by(memory, new) if fact in theirs]
    for fact in [twin] if twin else rivals[:_MOST_NAMED]:
        relation, command = "repeats" if twin else "may conflict with", f"memtend supersede {fact.id} --id {fact_id}"
        said = f'"{fact.id}", {memory.marks(fact)[0]}: {shorten(one_line(safe_text(memory, fact)), 120)}'
        draft.warnings.append(f"this {relation} {said}\n  if it replaces that here: {command}")
        draft.result.setdefault("similar", []).append({"id": fact.id, "relation": relation, "command": command})


def still_overridden(fact: Fact) -> list[str]:
    """Marking a fact false does not revive what it superseded, which surprises whoever wants that back."""
    cure = f"to have it again, take it out of supersedes and inherited in the footer of {fact.id}"
    return [
        f'the inherited "{each}" still does not apply here; {cure}' for each in footer.items(fact.fields, "inherited")
    ]


def links(fact_ids: Sequence[str], fact: Fact | None = None) -> dict[str, str]:
    """The footer fields by which a fact supersedes inherited ones. The second tells lint not to look for them here."""
    fields = fact.fields if fact else {}
    return {key: footer.joined([*footer.items(fields, key), *fact_ids]) for key in ("supersedes", "inherited")}


def _spoken_for(memory: Memory) -> set[str]:
    return {*(fact.id for fact in memory.live), *memory.successors}


def _whereabouts(root: str, fact_id: str) -> str:
    """Where a fact is that this memory does not have, to follow "it"; or ""."""
    if not root:
        return ""
    with Workspace(root) as workspace:
        memory = seen(workspace)
        if fact_id in memory.successors and fact_id not in memory.by_id:
            return f"is superseded here by {', '.join(memory.successors[fact_id])}"
        if fact_id in memory.by_id and (other := memory.other_at(memory.by_id[fact_id].path)):
            return _where(other, fact_id)
    if package := package_with(root, fact_id):
        path = safe_string(files.relative(package, root))
        return f"belongs to {path}; run the command there, or add: --root {path}"
    return ""


def _where(other: Other, fact_id: str) -> str:
    if other.kind == PERSONAL:
        return "is a personal preference, and stays out of the repository"
    if other.kind == SIBLING:
        return f"is {mark(other.kind, other.name)}"
    return f"is {mark(other.kind, other.name)}; to replace it here only: memtend supersede {fact_id} 'WHAT HOLDS HERE'"
