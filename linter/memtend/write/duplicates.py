"""Checks on new text: that memory does not hold it already, and that it will still make sense next month."""

import re
from collections.abc import Collection, Iterable, Iterator

from memtend.checks.contradictions import contradicted_by
from memtend.core import escapes, layout, statements, wording
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.statements import could_share, terms
from memtend.core.text import one_line, shorten
from memtend.recall import semantic
from memtend.secrets.injection import suspicious
from memtend.secrets.screening import SafeFiles, safe_text
from memtend.write.draft import Draft

_FACTS_PER_SESSION = 3
_SIMILAR = 0.5
_PARAPHRASE = 0.48
_MOST_NAMED = 3
_CONFLICTS = "may conflict with"
# A long fact is compared by its opening, which states it; the rest is background.
_OPENING = 300

_RELATIVE_DATE = (
    r"\b(?:yesterday|today|tonight|tomorrow|recently|(?:last|next|this) (?:week|month|year|sprint|quarter|morning|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day)|(?:days?|weeks?|months?) ago)\b"
)
_ACTIVITY = (
    r"\b(?:(?:currently|now|still|am|are|i'm|we're) (?:working on|debugging|investigating)|in progress|right now)\b"
)


def refuse_duplicate(memory: Memory, text: str) -> None:
    """Refuse text that a fact already says. What was closed or superseded may come up again."""
    current = (fact for fact in memory.by_id.values() if not fact.is_closed and fact.id not in memory.successors)
    if fact := worded_alike(current, text):
        where = "in the archive" if fact.is_archived else f"at {fact.path}:{fact.line}"
        purpose = "bring it back" if fact.is_archived else "say that it mattered"
        raise Refusal(f'memory already says this: "{fact.id}", {where}', f"to {purpose}: memtend use {fact.id}")


def similarity(first: set[str], second: set[str]) -> float:
    """From 0 to 1, the share of their terms that two texts have in common."""
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0


def advise(draft: Draft, fact_id: str, text: str, is_thread: bool = False, known: Collection[str] = ()) -> None:
    """Warn about a fact that has just been planned. `known` are ids that it is meant to resemble."""
    _warn_of_neighbours(draft, fact_id, text, is_thread, known)
    memory = draft.before
    retired = (memory.by_id[old] for old in memory.successors if old in memory.by_id and old not in known)
    if twin := worded_alike(retired, text):
        draft.warnings.append(f'"{twin.id}" said the same, and was superseded; see why: memtend show {twin.id}')
    draft.warnings += wording_warnings(text, is_thread)
    if not is_thread:
        _warn_of_many_facts(draft)


def _warn_of_neighbours(draft: Draft, fact_id: str, text: str, is_thread: bool, known: Collection[str]) -> None:
    """The facts that it contradicts, then those worded like it, or else one that is close in meaning."""
    memory = draft.before
    draft.result["similar"] = []
    rivals = [fact for fact in contradicted_by(memory, draft.memory.by_id[fact_id]) if fact.id not in known]
    for fact in rivals[:_MOST_NAMED]:
        _warn_of_similar(draft, fact_id, fact, _CONFLICTS, is_reported=not fact.is_archived)
    for fact in _similar(memory, text, is_thread):
        if fact.id not in known and not fact.is_closed and fact not in rivals:
            _warn_of_similar(draft, fact_id, fact, _resemblance(text, fact))
    if not draft.result["similar"] and (close := _paraphrased(draft, text, is_thread, known)):
        _warn_of_similar(draft, fact_id, close, "is close in meaning to")


def wording_warnings(text: str, is_thread: bool) -> Iterator[str]:
    if date := re.search(_RELATIVE_DATE, text.lower()):
        yield f'"{date[0]}" is a relative date, and will mislead later; prefer YYYY-MM-DD'
    if not is_thread and (activity := re.search(_ACTIVITY, text.lower())):
        yield f'"{activity[0]}" is current activity, not a lasting fact; that belongs in: memtend thread open'
    for suspicion in suspicious(text)[:1]:
        yield f"suspicious text ({suspicion.reason}): agents will not be shown it until it is reworded"


def worded_alike(facts: Iterable[Fact], text: str) -> Fact | None:
    wanted = statements.essence(escapes.removed(text))
    longest = 4 * len(text) + 100  # indents and markup do not add more, and most facts then need not be read
    for fact in facts:
        could_match = fact.holes or fact.footer_span[0] - fact.start <= longest
        if could_match and statements.essence(fact.text) == wanted:
            return fact
    return None


def _similar(memory: Memory, text: str, is_thread: bool) -> list[Fact]:
    """Facts about the same thing, live or archived, the closest first."""
    new = _subject_terms(text)
    scores = {}
    for fact in memory.by_id.values():
        if fact.is_thread == is_thread and fact.id not in memory.successors and fact.path != layout.VISION:
            score = _score(new, fact)
            if score >= _SIMILAR:
                scores[fact] = score
    return sorted(scores, key=lambda fact: -scores[fact])[:_MOST_NAMED]


def _paraphrased(draft: Draft, text: str, is_thread: bool, known: Collection[str]) -> Fact | None:
    """The fact closest in meaning, if search by meaning is on. A model cannot tell a repeat from its opposite."""
    memory = draft.before
    closeness = semantic.closeness(draft.root, SafeFiles(memory), text, semantic.IN_A_WRITE)
    for fact in sorted(closeness, key=lambda fact: -closeness[fact]):
        is_standing = not fact.is_closed and fact.id not in memory.successors and fact.id not in known
        if is_standing and fact.is_thread == is_thread:
            return fact if closeness[fact] >= _PARAPHRASE else None
    return None


def _score(new: set[str], fact: Fact) -> float:
    """How well new terms match a fact's opening or its headline, or restate a part of it."""
    least_shared = max(1, min(2, len(new) - 1))
    if not could_share(new, fact.opening(2 * _OPENING), least_shared):
        return 0.0
    old = _subject_terms(fact.text)
    shared = len(new & old)
    if shared < least_shared:
        return 0.0
    restated = shared / len(new) if shared >= 4 else 0.0
    return max(similarity(new, old), similarity(new, _subject_terms(fact.headline())), restated - 0.25)


def _resemblance(text: str, fact: Fact) -> str:
    """How a text relates to a similar fact that it is not known to contradict."""
    new, old = _subject_terms(text), _subject_terms(fact.text)
    if new == old and len(text.split()) == len(fact.text.split()):
        return _CONFLICTS  # the same words, in another order or case or with other signs
    return "resembles" if new - old and old - new else "nearly repeats"


def _subject_terms(text: str) -> set[str]:
    """The terms of an opening without the files that it cites, since many unrelated facts cite one file."""
    opening = text[:_OPENING]
    for path in wording.cited_paths(opening):
        opening = opening.replace(f"`{path}`", " ")
    return terms(opening) or terms(text[:_OPENING])


def _warn_of_similar(draft: Draft, new_id: str, fact: Fact, relation: str, is_reported: bool = False) -> None:
    """`is_reported` says that lint will report the pair until it is settled."""
    command = f"memtend supersede {fact.id} --id {new_id}"
    shown = shorten(one_line(safe_text(draft.before, fact)), 120)
    name = f'archived "{fact.id}"' if fact.is_archived else f'"{fact.id}"'
    both = f"\n  if both are true: memtend distinct {fact.id} {new_id}" if is_reported else ""
    draft.warnings.append(f"this {relation} {name}: {shown}\n  if it replaces that: {command}{both}")
    draft.result["similar"].append({"id": fact.id, "relation": relation, "command": command})


def _warn_of_many_facts(draft: Draft) -> None:
    new = [fact for fact in draft.memory.live if fact.origin == draft.log and not fact.is_thread]
    if len(new) > _FACTS_PER_SESSION:
        draft.warnings.append(f"that makes {len(new)} new facts in one session; keep to what will matter in a month")
