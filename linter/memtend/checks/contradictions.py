"""Whether two facts give one subject different values or one negates the other."""

from difflib import SequenceMatcher
from typing import NamedTuple

from memtend.checks.assertions import NO, PERMISSION, VALUE, Assertion, assertions
from memtend.checks.clauses import OPENING, vocabulary
from memtend.checks.contradicting_pairs import in_series
from memtend.core import footer
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.statements import could_share

_ANYTHING = vocabulary("anything everything")
_CONDITIONS = vocabulary("without unless until except when while if before after during outside directly")


class Evidence(NamedTuple):
    """The clause of each text. `reason` completes "the two ..."."""

    reason: str
    first: str
    second: str


def conflict(first: str, second: str) -> Evidence | None:
    """Why two texts cannot both be true, if their wording shows it."""
    others: dict[tuple[str, str], list[Assertion]] = {}
    for other in assertions(second):
        others.setdefault((other.form, other.subject), []).append(other)
    own = {(one.form, one.subject, one.value) for one in assertions(first)}
    for one in assertions(first):
        rivals = others.get((one.form, one.subject), [])
        # A text that gives both values is listing cases.
        if one.form != PERMISSION and any(other.value == one.value for other in rivals):
            continue
        for other in rivals:
            is_shared = one.form != PERMISSION and (other.form, other.subject, other.value) in own
            if not is_shared and _same_circumstances(one, other) and _excludes(one, other):
                reason = "give one subject different values" if one.form == VALUE else "say the opposite"
                return Evidence(reason, one.quote, other.quote)
    return None


def between(first: Fact, second: Fact) -> Evidence | None:
    """The `conflict` of two facts, unless they are marked distinct or are kept for different parts of the project."""
    if first.is_thread or second.is_thread or first.id == second.id or are_distinct(first, second):
        return None
    if first.scope and second.scope and set(first.scope).isdisjoint(second.scope):
        return None
    evidence = conflict(first.text, second.text)
    if evidence and first.headings[1:] and second.headings[1:] and first.headings[1:] != second.headings[1:]:
        return None
    return evidence


def are_distinct(first: Fact, second: Fact) -> bool:
    """A mark at either end is enough, so that one written by hand works."""
    return second.id in footer.items(first.fields, "distinct") or first.id in footer.items(second.fields, "distinct")


def contradicted_by(memory: Memory, new: Fact) -> list[Fact]:
    """The facts that a new one conflicts with, live ones first. An archived fact counts, since it can come back."""
    subjects = [] if new.is_thread else [each.keywords for each in assertions(new.text)]
    found = []
    for fact in (*memory.live, *memory.archived):
        opening = fact.opening(2 * OPENING)
        could_conflict = any(could_share(words, opening, len(words)) for words in subjects)
        if could_conflict and fact.id not in memory.successors and between(fact, new):
            found.append(fact)
    series = in_series([new, *found])
    return [fact for fact in found if not series >= {new, fact}]


def _same_circumstances(one: Assertion, other: Assertion) -> bool:
    """Whether nothing around two clauses suggests that they speak of different things."""
    # Two changes of one value came one after the other.
    if one.settings != other.settings or (one.is_change and other.is_change):
        return False
    if one.asides and other.asides and not _mostly_shared(one.asides, other.asides):
        return False
    if one.topic and other.topic:
        return _mostly_shared(one.topic, other.topic)
    # A later clause may lean on its fact's opening, unless it says enough to stand alone.
    topic, subject = one.topic or other.topic, one.subject.split()
    return not topic or one.form == PERMISSION or len(subject) > 2 or "_" in one.subject or topic <= set(subject)


def _mostly_shared(first: frozenset[str], second: frozenset[str]) -> bool:
    return len(first & second) > 0.75 * min(len(first), len(second))


def _excludes(one: Assertion, other: Assertion) -> bool:
    if one.value == other.value:
        return False
    if one.form == PERMISSION:
        return _permits_the_forbidden(*((other, one) if one.value == NO else (one, other)))
    # Version 3.12.1 is a 3.12, and `src/db/models` is in `src/db`.
    shorter, longer = sorted((one.value.rstrip("/"), other.value.rstrip("/")), key=len)
    return not (longer + ".").startswith((shorter + ".", shorter + "/", shorter + " "))


def _permits_the_forbidden(allowed: Assertion, forbidden: Assertion) -> bool:
    """Whether two actions are one: either may add words, but neither swaps one, and the ban keeps its conditions."""
    if allowed.actor and forbidden.actor and allowed.actor != forbidden.actor:
        return False
    shared = 0
    for change, start, end, _, _ in SequenceMatcher(None, forbidden.action, allowed.action).get_opcodes():
        banned = set(forbidden.action[start:end])
        if change == "equal":
            shared += end - start
        elif change == "insert" and start == 1:
            return False  # a word before the object makes it another, as in "the fake payment API"
        elif banned & _CONDITIONS or (change == "replace" and not banned & _ANYTHING):
            return False
    return shared == len(forbidden.action) or (shared >= 4 and 2 * shared > len(forbidden.action))
