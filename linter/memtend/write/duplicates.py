"""Checks on new text: that memory does not hold it already, and that it will still make sense next month."""

import re
from collections.abc import Collection, Iterable, Iterator

from memtend.core import escapes, layout, statements
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.statements import could_share, terms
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


def refuse_duplicate(memory: Memory, text: str) -> None:
    """Refuse text that a fact already says. What was closed or superseded may come up again."""
    current = (fact for fact in memory.by_id.values() if not fact.is_closed and fact.id not in memory.successors)
    if fact := _worded_alike(current, text):
        where = "in the archive" if fact.is_archived else f"at {fact.path}:{fact.line}"
        purpose = "bring it back" if fact.is_archived else "say that it mattered"
        raise Refusal(f'memory already says this: "{fact.id}", {where}', f"to {purpose}: memtend use {fact.id}")


def similarity(first: set[str], second: set[str]) -> float:
    """From 0 to 1, the share of their terms that two texts have in common."""
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0


def advise(draft: Draft, fact_id: str, text: str, is_thread: bool = False, known: Collection[str] = ()) -> None:
    """Warn about a fact that has just been planned. `known` are ids that it is meant to resemble."""
    memory = draft.before
    draft.result["similar"] = []
    for fact in _similar(memory, text, is_thread):
        if fact.id not in known and not fact.is_closed:
            _warn_of_similar(draft, fact_id, text, fact)
    retired = (memory.by_id[old] for old in memory.successors if old in memory.by_id and old not in known)
    if twin := _worded_alike(retired, text):
        draft.warnings.append(f'"{twin.id}" said the same, and was superseded; see why: memtend show {twin.id}')
    draft.warnings += wording_warnings(text, is_thread)
    if not is_thread:
        _warn_of_many_facts(draft)


def wording_warnings(text: str, is_thread: bool) -> Iterator[str]:
    if date := re.search(_RELATIVE_DATE, text.lower()):
        yield f'"{date[0]}" is a relative date, and will mislead later; prefer YYYY-MM-DD'
    if not is_thread and (activity := re.search(_ACTIVITY, text.lower())):
        yield f'"{activity[0]}" is current activity, not a lasting fact; that belongs in: memtend thread open'
    for suspicion in suspicious(text)[:1]:
        yield f"suspicious text ({suspicion.reason}): agents will not be shown it until it is reworded"


def _worded_alike(facts: Iterable[Fact], text: str) -> Fact | None:
    wanted = statements.essence(escapes.removed(text))
    longest = 4 * len(text) + 100  # indents and markup do not add more, and most facts then need not be read
    for fact in facts:
        could_match = fact.holes or fact.footer_span[0] - fact.start <= longest
        if could_match and statements.essence(fact.text) == wanted:
            return fact
    return None


def _similar(memory: Memory, text: str, is_thread: bool) -> list[Fact]:
    """Facts about the same thing, live or archived, the closest first."""
    new = terms(text[:_OPENING])
    scores = {}
    for fact in memory.by_id.values():
        if fact.is_thread == is_thread and fact.id not in memory.successors and fact.path != layout.VISION:
            score = _score(new, fact)
            if score >= _SIMILAR:
                scores[fact] = score
    return sorted(scores, key=lambda fact: -scores[fact])[:_MOST_NAMED]


def _score(new: set[str], fact: Fact) -> float:
    """How well new terms match a fact's opening or its headline, or restate a part of it."""
    least_shared = max(1, min(2, len(new) - 1))
    if not could_share(new, fact.opening(2 * _OPENING), least_shared):
        return 0.0
    old = terms(fact.text[:_OPENING])
    shared = len(new & old)
    if shared < least_shared:
        return 0.0
    restated = shared / len(new) if shared >= 4 else 0.0
    return max(similarity(new, old), similarity(new, terms(fact.headline())), restated - 0.25)


def _warn_of_similar(draft: Draft, new_id: str, text: str, fact: Fact) -> None:
    relation = "may conflict with" if _disagrees(text, fact) else "nearly repeats"
    command = f"memtend supersede {fact.id} --id {new_id}"
    shown = shorten(one_line(safe_text(draft.before, fact)), 120)
    name = f'archived "{fact.id}"' if fact.is_archived else f'"{fact.id}"'
    draft.warnings.append(f"this {relation} {name}: {shown}\n  if it replaces that: {command}")
    draft.result["similar"].append({"id": fact.id, "relation": relation, "command": command})


def _warn_of_many_facts(draft: Draft) -> None:
    new = [fact for fact in draft.memory.live if fact.origin == draft.log and not fact.is_thread]
    if len(new) > _FACTS_PER_SESSION:
        draft.warnings.append(f"that makes {len(new)} new facts in one session; keep to what will matter in a month")


def _disagrees(text: str, fact: Fact) -> bool:
    """Whether similar texts may conflict.

    They may if one negates the other, if each has a term that the other lacks, or if the same words differ
    only in order, case or signs.
    """
    new, old = text[:_OPENING].lower(), fact.text[:_OPENING].lower()
    if bool(re.search(_NEGATION, new)) != bool(re.search(_NEGATION, old)):
        return True
    if terms(new) == terms(old):
        return len(text.split()) == len(fact.text.split())
    return bool(terms(new) - terms(old)) and bool(terms(old) - terms(new))
