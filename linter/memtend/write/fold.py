"""Folding: what readers have been seeing becomes the stored memory, and the fragments go."""

from memtend.core import footer, layout, policy
from memtend.core.decay import Decay
from memtend.fragments import overlay
from memtend.write import edits
from memtend.write.draft import Draft

_HEADER = "# The fragments and logs that reviews have taken in. One that a branch brings back is not applied again.\n"


def turn_on(draft: Draft) -> None:
    """The planner of `memtend migrate --fragments`. Only the setting changes."""
    draft.result["fragments"] = True
    if draft.memory.policy.fragments:
        draft.messages.append("fragments are on already")
        return
    source = draft.memory.source(layout.POLICY)
    if splices := policy.switching_on(source, "fragments"):
        draft.splice(layout.POLICY, splices)
    else:
        title = "## Branches" if source.text.strip() else "# Decay policy"
        edits.append(draft, layout.POLICY, f"{title}\n\n- fragments: true # {policy.MEANINGS['fragments']}\n")
    draft.messages += [
        f"turned on fragments in {layout.POLICY}; commit that, and have everyone upgrade: 0.1.0 cannot read them",
        "to add the scheduled review to the CI job: memtend init",
    ]


def fold(draft: Draft) -> None:
    """The draft already shows what the fragments say. The writer stores that, since `draft.folds` asks it to."""
    memory = draft.memory
    fragments = memory.laid.fragments
    names = [overlay.identity(path, memory.source(path)) for path in fragments]
    names += [log.name for log in memory.waiting_logs]
    draft.result["folded"] = len(fragments)
    if not names:
        return
    draft.folds = True
    _start_clocks(draft)
    # The list also keeps the folder in being. Were it to vanish, git could take it for renamed, and stop a merge.
    listed = memory.source(layout.FOLDED).text or _HEADER
    lines = [listed.rstrip("\n"), *(name for name in names if name not in memory.folded)]
    draft.put(layout.FOLDED, "\n".join([*lines, ""]).encode())
    for path in fragments:
        draft.put(path, None)


def _start_clocks(draft: Draft) -> None:
    """Time on a branch does not count, so a fact that one added or used ages from the latest log."""
    memory = draft.memory
    if not memory.counted_logs:
        return
    decay, latest = Decay(memory), memory.counted_logs[-1].name
    added = set(memory.laid.added)
    updates = []
    for fact in memory.by_id.values():
        came_by_branch = fact.id in added or decay.is_used_on_branch(fact)
        if came_by_branch and decay.standing(fact).tier not in footer.DECIDED_TIERS:
            updates.append((fact, {"landed" if fact.id in added else "last_landed": latest}))
    edits.set_fields(draft, updates)
