"""Work for the next review. Most of it is only a note until one is due."""

from collections.abc import Iterable, Iterator

from memtend.core import layout
from memtend.core.facts import Fact
from memtend.core.footer import TIERS
from memtend.core.text import count
from memtend.lint.rule import NOTE, WARNING, Finding, Subject, about, rule

_REVIEW = "run: memtend review"


def _level_for_review(subject: Subject) -> str:
    return WARNING if subject.decay.review_due else NOTE


def _for_review(subject: Subject, facts: Iterable[Fact]) -> list[Fact]:
    """None of them where no review can run."""
    found = list(facts)
    return [] if not found or subject.memory.is_off_default else found


def _state_line(subject: Subject, key: str) -> int:
    entry = subject.memory.state_entry(key)
    return entry.line if entry else 1


@rule("review-overdue", WARNING, "A review is due", _REVIEW)
def review_overdue(subject: Subject) -> Iterator[Finding]:
    decay = subject.decay
    if len(decay.logs_since("last_review")) >= decay.policy.review_every and decay.review_due:
        yield Finding(layout.CONTINUITY, _state_line(subject, "last_review"), f"a review is due: {decay.review_due}")


@rule("overdue", WARNING, "A faded fact is still live", "memtend review archives it; memtend use ID keeps it")
def overdue(subject: Subject) -> Iterator[Finding]:
    decay = subject.decay
    for fact in _for_review(subject, filter(decay.is_overdue, subject.memory.live)):
        yield about(fact, f'"{fact.id}" has faded: {decay.standing(fact).reason}', level=_level_for_review(subject))


@rule("stale-metadata", WARNING, "A stored tier is not the computed one", "memtend review brings footers up to date")
def stale_metadata(subject: Subject) -> Iterator[Finding]:
    decay = subject.decay
    for fact in _for_review(subject, filter(decay.is_mislabelled, subject.memory.live)):
        if fact.id in subject.memory.laid.places:
            continue  # no review has had the chance to count it
        if fact.tier in TIERS:  # anything else is a footer error
            standing = decay.standing(fact)
            message = f'"{fact.id}" is labelled {fact.tier} but is {standing.tier}: {standing.reason}'
            yield about(fact, message, level=_level_for_review(subject))


@rule(
    "thread-stale",
    WARNING,
    "An open thread has stalled",
    "a person closes it (memtend thread close ID OUTCOME) or reaffirms it (memtend use ID)",
)
def thread_stale(subject: Subject) -> Iterator[Finding]:
    decay = subject.decay
    for thread in decay.stalled:
        idle, window = count(decay.standing(thread).idle, "log"), decay.policy.thread_stale_window
        level = NOTE if thread.id in decay.listed_as_stalled else _level_for_review(subject)
        message = f'thread "{thread.id}" has been idle for {idle} (thread_stale_window {window})'
        yield about(thread, message, level=level)


@rule("continuity-bloat", WARNING, "Live memory is past a size limit", _REVIEW)
def continuity_bloat(subject: Subject) -> Iterator[Finding]:
    units = {"continuity_max_facts": "decaying facts are live", "continuity_max_lines": "lines are in the file"}
    for key, size, limit in subject.decay.excesses:
        if key in units and not subject.memory.is_off_default:
            found = Finding(layout.CONTINUITY, 1, f"{size} {units[key]} ({key} {limit})")
            cure = f"a review could archive nothing yet: condense long facts, or raise {key}"
            yield found if subject.decay.has_room_to_make else found._replace(level=NOTE, help=cure)


@rule(
    "closed-thread-bloat",
    WARNING,
    "Closed threads take up too many lines",
    "condense each to 3 to 6 lines: outcome, references, one lesson; its logs keep the story",
)
def closed_thread_bloat(subject: Subject) -> Iterator[Finding]:
    for key, size, limit in subject.decay.excesses:
        if key == "closed_narrative_max_lines":
            longest = max((fact for fact in subject.memory.live if fact.is_closed), key=lambda fact: len(fact.block))
            message = f"closed threads take up {size} lines ({key} {limit})"
            yield Finding(longest.path, longest.line, message, detail=f'the longest is "{longest.id}"')


@rule("invariants-due", WARNING, "The core facts are due for a person's check", "memtend review opens a thread for it")
def invariants_due(subject: Subject) -> Iterator[Finding]:
    decay, key = subject.decay, "last_invariant_check"
    if decay.invariants_due and not subject.memory.is_off_default:
        logs, every = count(len(decay.logs_since(key)), "log"), decay.policy.verify_invariants_every
        message = f"{logs} since a person checked the core facts (verify_invariants_every {every})"
        yield Finding(layout.CONTINUITY, _state_line(subject, key), message, level=_level_for_review(subject))
