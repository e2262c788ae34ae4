"""The one scoring of facts, which search and the prompt hook share. Every weight is a named signal below."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import log, sqrt
from typing import TYPE_CHECKING, NamedTuple

from memtend.core.facts import Fact
from memtend.core.statements import STOP_WORDS, terms
from memtend.recall.query import Attempt, Term

if TYPE_CHECKING:  # the prompt hook reads no log, and does not load this
    from memtend.core.decay import Decay

# Signals in the text. They make up BM25, by which a rare word and a short fact count for more.
# A word among a fact's first counts this many times more, since its id and opening say what it is about.
TITLE = 3.0
# How far a long fact is marked down, from 0 to 1.
LENGTH = 0.6

# Signals beside the text. A score of 1 is one mention of a word that no other fact has, in a query of that word alone.
# Closeness in meaning, which is about 0.3 for a text on the same topic. It is there only after `memtend embed`.
MEANING = 6.0
# Being current. It decides among weak matches, and does little against a strong one.
CURRENT = 0.35
# Use by the logs that best match the query: similar work needs the same facts.
VOTES = 1.2
# Use in recent logs, as a share of the best match: work stays on a topic for some sessions.
ACTIVITY = 1.5

# The weight of a log in a list that holds facts too. A log says what was true once, and there are many of them.
LOG = 0.7

# A query whose words score this much in some fact is in the memory's own terms. Meaning then only adds to the list.
_STRONG = 1.3
# A fact that shares no word with the query must be this close in meaning.
_LEAST_CLOSENESS = 0.15
_TITLE_WORDS = 20
# How soon repeats of a word stop adding to the score: BM25's k1.
_SATURATION = 1.2
# Among few facts every word is rare, so a small memory counts as one of this many.
_FEWEST_FACTS = 20
_VOTERS = 10
# A few words look something up, and history has little say. This many describe a task, and it has its full weight.
_TASK_WORDS = 20
_ENDINGS = ("", "e", "s", "es", "ed", "ing")
# Letters that are doubled before an ending, as in "logged" and "running".
_DOUBLED = ("bb", "dd", "gg", "mm", "nn", "pp", "rr", "tt")


class WordMatches(NamedTuple):
    """`facts` says what each term earned in each fact that has one.

    `weights` says what each term is worth, beside `unit` for a word that only one fact has.
    """

    facts: dict[Fact, dict[Term, float]]
    weights: dict[Term, float]
    unit: float

    @property
    def scale(self) -> float:
        """The BM25 that makes a score of 1. The longer the query, the more it shares with any text by chance."""
        return self.unit * sqrt(max(1, sum(self.weights.values()) / self.unit))

    def scores(self) -> dict[Fact, float]:
        scale = self.scale
        return {fact: sum(earned.values()) / scale for fact, earned in self.facts.items()}


class History:
    """What the logs say of each fact. `matching_logs` are the scores of those that match a query of `words` words."""

    def __init__(self, decay: "Decay", matching_logs: Mapping[str, float] | None = None, words: int = 0) -> None:
        self._decay = decay
        self._ago = {each.path: ago for ago, each in enumerate(reversed(decay.memory.logs), 1)}
        scores = matching_logs or {}
        best = sorted(scores, key=lambda path: (scores[path], path), reverse=True)[:_VOTERS]
        total = sum(scores[path] for path in best) or 1
        self._voters = {path: scores[path] / total for path in best}
        self.weight = min(1, words / _TASK_WORDS) ** 2

    def activity(self, fact: Fact) -> float:
        """A use in the last log counts 1, in the one before 1/2, and so on. For an unused fact, creation counts."""
        uses = self._decay.naming(fact.id)
        if not uses:
            return 1 / (1 + self._decay.standing(fact).age)
        return sum(1 / self._ago[each.path] for each in uses)

    def votes(self, fact: Fact) -> float:
        """The share of the best-matching logs that used it, each weighted by its score."""
        return sum(self._voters.get(each.path, 0) for each in self._decay.naming(fact.id))


def match_words(attempt: Attempt, texts: Mapping[Fact, str]) -> WordMatches:
    """BM25 of the facts that match. `texts` holds each fact's id and text, as `query.searchable` gives them."""
    counter = _TermCounter(attempt.terms)
    counts = {fact: counter.count(text) for fact, text in texts.items()}
    spread: Counter[Term] = Counter()
    for found in counts.values():
        spread.update(found.keys())
    total = max(_FEWEST_FACTS, len(texts))
    weights = {term: _rarity(spread[term], total) for term in attempt.terms}

    usual_length = sum(map(len, texts.values())) / max(1, len(texts))
    fewest_terms = len(attempt.terms) if attempt.needs_all else 1
    earned = {}
    for fact, found in counts.items():
        if found and len(found) >= fewest_terms:
            earned[fact] = _bm25(found, weights, len(texts[fact]) / usual_length)
    return WordMatches(earned, weights, _rarity(1, total))


def relevance(words: WordMatches, closeness: Mapping[Fact, float]) -> dict[Fact, float]:
    """How well each fact matches, in words and in meaning. Those that do neither are left out."""
    scores = words.scores()
    closest = max(closeness.values(), default=0)
    words_decide = max(scores.values(), default=0) >= _STRONG
    for fact, close in closeness.items():
        if fact in scores:
            scores[fact] += MEANING * (closest if words_decide else close)
        elif close >= _LEAST_CLOSENESS:
            scores[fact] = MEANING * close
    return scores


def rank(
    words: WordMatches, closeness: Mapping[Fact, float], current: Collection[Fact], history: History | None = None
) -> dict[Fact, float]:
    """The scores that order the facts. The best match stays first, whatever the other signals say."""
    matches = relevance(words, closeness)
    if not matches:
        return {}
    totals = {fact: match + (CURRENT if fact in current else 0) for fact, match in matches.items()}
    if history:
        activity = {fact: history.activity(fact) for fact in matches}
        per_use = ACTIVITY * history.weight * max(words.scores().values(), default=0) / max(activity.values())
        for fact in matches:
            totals[fact] += per_use * activity[fact] + VOTES * history.votes(fact)
    leader = max(matches, key=lambda fact: (matches[fact], totals[fact]))
    totals[leader] = max(totals.values()) * 1.001
    return totals


def prose_weight(is_log: bool, facts: int, passages: int) -> float:
    """What puts the index's score for prose on the scale of facts: a word looks rarer among many passages."""
    scale = _rarity(1, max(_FEWEST_FACTS, facts)) / _rarity(1, max(_FEWEST_FACTS, passages))
    return scale * (LOG if is_log else 1)


def _rarity(facts_with_term: int, total: int) -> float:
    having = max(1, facts_with_term)
    return log(1 + (total - having + 0.5) / (having + 0.5))


def _bm25(counts: Mapping[Term, float], weights: Mapping[Term, float], relative_length: float) -> dict[Term, float]:
    damping = _SATURATION * (1 - LENGTH + LENGTH * relative_length)
    return {term: weights[term] * count * (_SATURATION + 1) / (count + damping) for term, count in counts.items()}


class _TermCounter:
    """Counts a query's terms in a text. It inflects the few words asked for, which is quicker than stemming a text."""

    def __init__(self, wanted: Sequence[Term]) -> None:
        self._by_spelling: dict[str, Term] = {}
        self._by_substring: dict[str, Term] = {}
        for term in wanted:
            if term.is_prefix:
                self._by_substring[f" {term.words[0]}"] = term
            elif len(term.words) > 1:
                self._by_substring[f" {' '.join(term.words)} "] = term
            else:
                self._by_spelling.update(dict.fromkeys(_inflections(term.words[0]), term))

    def count(self, text: str) -> dict[Term, float]:
        words = text.split()
        opening = words[:_TITLE_WORDS]
        counts: dict[Term, float] = {}
        for weight, part in ((1.0, words), (TITLE, opening)):
            for word in filter(self._by_spelling.__contains__, part):
                term = self._by_spelling[word]
                counts[term] = counts.get(term, 0) + weight
        if self._by_substring:
            whole, title = f" {text} ", f" {' '.join(opening)} "
            for substring, term in self._by_substring.items():
                if substring in whole:
                    counts[term] = whole.count(substring) + TITLE * title.count(substring)
        return counts


def _inflections(word: str) -> set[str]:
    """The word, and the spellings that have its stem: "retry", "retries", "retried" and "retrying"."""
    stems = terms(word)
    if not (stems and word.isascii() and len(word) > 1):
        return {word}
    stem = stems.pop()
    spellings = {stem + ending for ending in _ENDINGS} | {f"{stem}{stem[-1]}ed", f"{stem}{stem[-1]}ing"}
    if stem.endswith(_DOUBLED) and word.endswith(("ed", "ing")):
        spellings |= {stem[:-1], f"{stem[:-1]}s"}
    if stem.endswith("y"):
        spellings |= {f"{stem[:-1]}ies", f"{stem[:-1]}ied"}
    if word == f"{stem}e":  # "plane" is no form of "plan"
        spellings -= {stem, f"{stem}s"}
    return {word} | (spellings - STOP_WORDS)
