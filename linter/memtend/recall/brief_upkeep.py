"""What the brief says is due: damage to mend, changes to approve, reviews to run and lessons to judge."""

from collections.abc import Iterator, Sequence

from memtend.core import layout, logs
from memtend.core.decay import Decay
from memtend.core.facts import FactFile
from memtend.core.memory import Memory
from memtend.core.text import count, one_line, shorten
from memtend.recall.entries import Entry
from memtend.recall.waiting import waiting
from memtend.secrets.screening import SafeFiles, leaks

_UPKEEP = "Upkeep due"
_WITHHELD_NAMED = 300
_FAULTS_NAMED = 3


def due(screens: SafeFiles, decay: Decay, withheld: list[str], warnings: Sequence[str], proposals: int) -> list[Entry]:
    """`warnings` are about other memories, and `proposals` counts the lessons that wait for a verdict."""
    notices = list(warnings)
    if withheld:
        names = shorten(", ".join(withheld), _WITHHELD_NAMED)
        notices.append(
            f"{count(len(withheld), 'text')} withheld as suspicious-instruction, for a person to look at: {names}"
        )
    notices += [*_damage(screens), *_approvals_due(screens.memory), *_reviews_due(decay)]
    if proposals:
        lessons = count(proposals, "proposal")
        notices.append(f"Waiting for a verdict: {lessons} from captured work; `memtend learn` lists them.")
    return [Entry.fixed(_UPKEEP, f"- {line}") for line in notices]


def _damage(screens: SafeFiles) -> Iterator[str]:
    memory = screens.memory
    files: list[FactFile] = [memory.continuity, *memory.thread_files]
    paths = [*(file.path for file in files), *filter(memory.has, (layout.INSTRUCTIONS, layout.VISION))]
    unreadable = [memory.fault(path) for path in paths if memory.has(path)]
    for fault in list(filter(None, unreadable))[:_FAULTS_NAMED]:
        yield f"{screens[fault.path].name} {fault.message}, so this brief may be incomplete; cure: {fault.help}."
    if faults := sum(len(file.faults) for file in files):
        yield f"Fact footers have {count(faults, 'error')}, which `memtend lint` lists."
    if any(_has_conflict(file) for file in files):
        yield "Memory holds an unresolved merge conflict, so facts here may disagree; `memtend resolve` handles it."
    if any(leaks(memory, path) for path in paths):
        yield "Memory holds a secret or personal data, redacted here; `memtend redact` removes it."


def _approvals_due(memory: Memory) -> Iterator[str]:
    """Only the ids are told: what a proposal says must not steer an agent before a person has agreed."""
    if changes := [row["change"] for row in waiting(memory)]:
        listed = shorten("; ".join(changes), _WITHHELD_NAMED)
        yield f"Waiting for a person's approval, and not in force: {listed}. `memtend approve` lists them."


def _reviews_due(decay: Decay) -> Iterator[str]:
    if decay.review_due:
        yield f"A review is due: {one_line(decay.review_due)}; `memtend review` runs it."
    if decay.invariants_due and not decay.memory.is_off_default:
        yield "The invariants are due to be reconfirmed by a person; the next review opens a thread for that."
    if decay.stalled:
        stalled, window = count(len(decay.stalled), "thread"), decay.policy.thread_stale_window
        yield f"{stalled} stalled (no use in {window} sessions); a person closes or reaffirms each."


def _has_conflict(file: FactFile) -> bool:
    text = file.source.text
    return "<<<<<<< " in text and "\n<<<<<<< " in "\n" + logs.visible(text)
