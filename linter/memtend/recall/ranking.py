"""Ordering what a query matched. docs/reading.md gives the measurements behind these weights."""

from collections.abc import Mapping, Sequence
from heapq import nlargest

from memtend.core.decay import Decay
from memtend.core.facts import Fact

# An id and a headline say what a fact is about; the rest is background.
TITLE = 3.0
# A log says what was true once, and there are many of them.
LOG = 0.7
# Beside a weight of 1 for the text: recent use, use by logs like the query, and not being archived.
_ACTIVITY = 1.5
_VOTES = 0.5
_LIVE = 0.2
_VOTERS = 10
# A few words look something up, and history has little say. This many describe a task, and it has its full weight.
_TASK_WORDS = 20


class Usage:
    """What the logs say of each fact."""

    def __init__(self, decay: Decay) -> None:
        self._decay = decay
        self._ago = {log.path: ago for ago, log in enumerate(reversed(decay.memory.logs), 1)}

    def activity(self, fact: Fact) -> float:
        """A use in the last log counts 1, in the one before 1/2, and so on. For an unused fact, creation counts."""
        uses = self._decay.naming(fact.id)
        return sum(1 / self._ago[log.path] for log in uses) if uses else 1 / (1 + self._decay.standing(fact).age)

    def votes(self, facts: Sequence[Fact], logs: Mapping[str, float]) -> list[float]:
        """For each fact, the scores of the best-matching logs that used it."""
        voters = dict(nlargest(_VOTERS, logs.items(), key=lambda each: (each[1], each[0])))
        return [sum(voters.get(log.path, 0) for log in self._decay.naming(fact.id)) for fact in facts]


def blend(text: Mapping[Fact, float], logs: Mapping[str, float], usage: Usage, words: int) -> dict[Fact, float]:
    """Text scores reordered by history, on the same scale. The best text match keeps its score, and so its place."""
    facts = list(text)
    best = max(text.values())
    say = min(1, words / _TASK_WORDS) ** 2
    signals = (
        (1.0, list(text.values())),
        (_ACTIVITY * say, [usage.activity(fact) for fact in facts]),
        (_VOTES * say, usage.votes(facts, logs)),
        (_LIVE, [float(not fact.is_archived) for fact in facts]),
    )
    total = sum(weight for weight, _ in signals)
    shares = [[weight * value / top for value in values] for weight, values in signals if (top := max(values))]
    blended = {fact: best * sum(parts) / total for fact, *parts in zip(facts, *shares, strict=True)}
    leader = max(facts, key=lambda fact: (text[fact], blended[fact]))
    return {fact: best if fact is leader else min(score, best * 0.999) for fact, score in blended.items()}
