"""Checks on new text: that memory does not hold it already, and that it will still make sense next month."""

import re
from collections.abc import Collection, Iterable, Iterator

from memtend.core import escapes, layout, statements
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.terms import could_share, terms
from memtend.core.text import one_line, shorten
from memtend.secrets.injection import suspicious
from memtend.secrets.screening import safe_text
from memtend.write.draft import Draft

_FACTS_PER_SESSION = 3
_SIMILAR = 0.5
_MOST_NAMED = 3
# A long fact is compared by its opening, which states it; the rest is background.
_OPENING = 300

_RELATIVE_DATE = (
    r"\b(?:yesterday|today|tonight|tomorrow|recently|(?:last|next|this) (?:week|month|year|sprint|quarter|morning|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day)|(?:days?|weeks?|months?) ago)\b"
)
_ACTIVITY = (
    r"\b(?:(?:currently|now|still|am|are|i'm|we're) (?:working on|debugging|investigating)|in progress|right now)\b"
)
_NEGATION = r"\b(?:no|not|never|without|cannot|avoid|stop|disabled?|\w+n['’]t)\b"


def essence(text: str) -> str:
    """Equal for two texts only if they are the same statement."""
    return statements.essence(text)


def duplicate_of(memory: Memory, text: str) -> Fact | None:
    """The fact with just this wording. What was closed or superseded may come up again."""
    facts = (fact for fact in memory.by_id.values() if not fact.is_closed and fact.id not in memory.successors)
    return _worded_alike(facts, text)


def _worded_alike(facts: Iterable[Fact], text: str) -> Fact | None:
    wanted = essence(escapes.removed(text))
    longest = 4 * len(text) + 100  # indents and markup do not add more, and most facts then need not be read
    near = (fact for fact in facts if fact.holes or fact.footer_span[0] - fact.start <= longest)
    return next((fact for fact in near if essence(fact.text) == wanted), None)


def refuse_duplicate(memory: Memory, text: str) -> None:
    if fact := duplicate_of(memory, text):
        where = "in the archive" if fact.is_archived else f"at {fact.path}:{fact.line}"
        purpose = "bring it back" if fact.is_archived else "say that it mattered"
        raise Refusal(f'memory already says this: "{fact.id}", {where}', f"to {purpose}: memtend use {fact.id}")


def similarity(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0


def similar(memory: Memory, text: str, is_thread: bool = False) -> list[Fact]:
    """Facts about the same thing, live or archived, the closest first."""
    new = terms(text[:_OPENING])
    least = max(1, min(2, len(new) - 1))
    scored = []
    for fact in memory.by_id.values():
        is_rival = fact.is_thread == is_thread and fact.id not in memory.successors and fact.path != layout.VISION
        if is_rival and could_share(new, fact.opening(2 * _OPENING), least):
            old = terms(fact.text[:_OPENING])
            if len(shared := new & old) >= least:
                restated = len(shared) / len(new) if len(shared) >= 4 else 0.0
                score = max(similarity(new, old), similarity(new, terms(fact.headline())), restated - 0.25)
                scored.append((score, fact))
    return [fact for score, fact in sorted(scored, key=lambda pair: -pair[0]) if score >= _SIMILAR][:_MOST_NAMED]


def advise(draft: Draft, fact_id: str, text: str, is_thread: bool = False, known: Collection[str] = ()) -> None:
    """Warn about a fact that has just been planned. `known` are ids that it is meant to resemble."""
    memory = draft.before
    draft.result["similar"] = []
    for fact in similar(memory, text, is_thread):
        if fact.id not in known and not fact.is_closed:
            relation = "may conflict with" if _disagrees(text, fact) else "nearly repeats"
            command = f"memtend supersede {fact.id} --id {fact_id}"
            shown = shorten(one_line(safe_text(memory, fact)), 120)
            name = f'{"archived " if fact.is_archived else ""}"{fact.id}"'
            draft.warnings.append(f"this {relation} {name}: {shown}\n  if it replaces that: {command}")
            draft.result["similar"].append({"id": fact.id, "relation": relation, "command": command})
    retired = (memory.by_id[old] for old in memory.successors if old in memory.by_id and old not in known)
    if twin := _worded_alike(retired, text):
        draft.warnings.append(f'"{twin.id}" said the same, and was superseded; see why: memtend show {twin.id}')
    draft.warnings += wording_warnings(text, is_thread)
    if not is_thread:
        new = [fact for fact in draft.memory.live if fact.origin == draft.log and not fact.is_thread]
        if len(new) > _FACTS_PER_SESSION:
            draft.warnings.append(
                f"that makes {len(new)} new facts in one session; keep to what will matter in a month"
            )


def wording_warnings(text: str, is_thread: bool) -> Iterator[str]:
    if date := re.search(_RELATIVE_DATE, text.lower()):
        yield f'"{date[0]}" is a relative date, and will mislead later; prefer YYYY-MM-DD'
    if not is_thread and (activity := re.search(_ACTIVITY, text.lower())):
        yield f'"{activity[0]}" is current activity, not a lasting fact; that belongs in: memtend thread open'
    for suspicion in suspicious(text)[:1]:
        yield f"suspicious text ({suspicion.reason}): agents will not be shown it until it is reworded"


def _disagrees(text: str, fact: Fact) -> bool:
    """One negates the other, or each has a word or number where the other has a different one, or the same
    words are set in another order, in another case or around other signs.
    """
    new, old = text[:_OPENING].lower(), fact.text[:_OPENING].lower()
    if bool(re.search(_NEGATION, new)) != bool(re.search(_NEGATION, old)):
        return True
    if terms(new) == terms(old):
        return len(text.split()) == len(fact.text.split())
    return bool(terms(new) - terms(old)) and bool(terms(old) - terms(new))
