"""Turning what was typed into FTS5 expressions. Every word is quoted, so nothing in a query is an operator."""

from typing import NamedTuple

from memtend.core.errors import UsageError
from memtend.recall.words import WORD, folded, humps, meaningful, normal, runs

LIMIT = 4000
_SHORTEST_PREFIX = 4


class Query(NamedTuple):
    """`attempts` go from strict to loose, and the first that finds anything is the answer."""

    words: list[str]
    names: list[str]
    attempts: list[str]


def parse(text: str) -> Query:
    if len(text) > LIMIT:
        raise UsageError(f"the text to search for is over {LIMIT:,} characters", "keep the words that matter")
    unspaced, rest = runs(normal(text))
    chunks = [chunk for chunk in rest.split() if WORD.search(chunk)]
    words = meaningful([word for chunk in chunks for word in _words(chunk)])
    pairs = [run[at : at + 2] for run in unspaced for at in range(max(1, len(run) - 1))]
    phrases = [phrase for chunk in chunks for phrase in _phrases(chunk)]
    if len(chunks) == 1 and not unspaced and len(parts := _words(chunks[0])) > 1:
        # One path or identifier: its parts alone, such as "src" and "py", would match everything.
        name = _words(chunks[0].replace("\\", "/").rstrip("/").rpartition("/")[2])
        loose = _any([name]) if name != parts else " AND ".join(map(_quoted, words))
        attempts = [_any(phrases), loose]
    else:
        spelt = [list(run) for run in (*unspaced, *pairs)]
        # A query of nothing but stop words is taken as a quotation.
        exact = _any([*([word] for word in words), *phrases, *spelt]) or _any([_words(rest)])
        prefixes = [word for word in words if word.isalpha() and len(word) >= _SHORTEST_PREFIX]
        attempts = [exact, " OR ".join(f"{_quoted(word)}*" for word in prefixes)]
    return Query(list(dict.fromkeys([*words, *pairs])), names(text), [each for each in attempts if each])


def names(text: str) -> list[str]:
    """What could be an id, in lower case. A plain word counts only when it is the whole text."""
    chunks = [chunk.strip("`'\"*[]().,;:?!") for chunk in text.lower().split()]
    return [chunk for chunk in chunks if len(chunks) == 1 or not chunk.isalnum()]


def _words(text: str) -> list[str]:
    return WORD.findall(folded(text))


def _phrases(chunk: str) -> list[list[str]]:
    """`retry-backoff` and `parseHeader` as words that must follow one another."""
    found = [_words(chunk), *(_words(" ".join(humps(word))) for word in WORD.findall(chunk))]
    return [phrase for phrase in found if len(phrase) > 1]


def _any(phrases: list[list[str]]) -> str:
    return " OR ".join(dict.fromkeys(_quoted(" ".join(phrase)) for phrase in phrases if phrase))


def _quoted(words: str) -> str:
    return f'"{words}"'
