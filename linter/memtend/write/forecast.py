"""What the next review would do, worked out without writing it.

A dry run holds several versions of every file that it edits, which is too much for a report on a large memory.
"""

from collections.abc import Iterable
from typing import NamedTuple

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.memory import Memory
from memtend.lint.rule import ERROR, Finding
from memtend.write import edits, review


class Forecast(NamedTuple):
    """Lists of ids. `held_back` gives the paths that keep each. `refusal` says why no review could run, or is ""."""

    archived: list[str]
    reactivated: list[str]
    refreshed: list[str]
    held_back: dict[str, list[str]]
    stalled: list[str]
    core_candidates: list[str]
    refusal: str = ""


def forecast(memory: Memory, findings: Iterable[Finding], worked_on: review.WorkedOn) -> Forecast:
    """`findings` are lint's, for this memory."""
    if refusal := _refusal(memory, findings):
        return Forecast([], [], [], {}, [], [], refusal)
    decay = Decay(_with_own_log(memory))
    held_back = review.still_worked_on(decay, worked_on).held_back
    return Forecast(
        archived=[fact.id for fact in decay.archivable if fact.id not in held_back],
        reactivated=[fact.id for fact in decay.revivable],
        refreshed=[fact.id for fact in (*decay.memory.live, *decay.revivable) if edits.is_out_of_date(decay, fact)],
        held_back=held_back,
        stalled=[thread.id for thread in decay.stalled],
        core_candidates=[fact.id for fact in decay.core_candidates],
    )


def _refusal(memory: Memory, findings: Iterable[Finding]) -> str:
    if memory.is_off_default:
        return review.OFF_DEFAULT
    for fault in memory.faults:
        if layout.in_memory(fault.path):
            return f"{fault.path}:{fault.line}: file {fault.message}"
    # A review drops a spare copy of a fact by itself.
    mended = () if any(map(memory.is_ambiguous, memory.repeated)) else review.MENDED_FIRST
    for found in findings:
        if found.level == ERROR and found.rule in review.BLOCKING_RULES and found.rule not in mended:
            return f"mend this first: {found.path}:{found.line}: {found.message} [{found.rule}]"
    return ""


def _with_own_log(memory: Memory) -> Memory:
    """A review opens a log, which makes every fact one log more idle."""
    if not Decay(memory).logs_since("last_review"):
        return memory
    name = max(f"{memory.date_before(0)}-000000", f"{memory.counted_logs[-1].name[:17]}-review")
    return memory.changed({layout.log_path(name): b"# Session\n"})
