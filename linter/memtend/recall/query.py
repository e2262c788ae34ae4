"""Words as search sees them, and a typed query as the terms to look for. Nothing in a query is an operator."""

import re
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple
from unicodedata import normalize

from memtend.core.errors import UsageError
from memtend.core.statements import STOP_WORDS, UNSPACED

LIMIT = 4000
WORD = re.compile(r"[^\W_]+")

# Thai, Lao, Myanmar and Khmer have no spaces either.
_UNSPACED = f"{UNSPACED}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
# As in "parseHeader" and "HTTPHeader". It opens with the capital, since `re` skips quickly to that.
_HUMPED = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|[A-Z][a-z]{2})")
# Letters with a stroke, and ligatures, which Unicode does not take apart.
_FOLDED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_MARKED = f"[\u0300-\u036f{''.join(_FOLDED)}]"
_LONGEST_NAME = 80
_SHORTEST_PREFIX = 4
# A project uses the same identifiers and signs again and again.
_REMEMBERED = 2**13
_PUNCTUATION_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


class Term(NamedTuple):
    """One word in any inflection, several that must follow one another, or the start of a word. All are folded."""

    words: tuple[str, ...]
    is_prefix: bool = False


class Attempt(NamedTuple):
    """A text matches if it has any of the terms, or with `needs_all` every one."""

    terms: list[Term]
    needs_all: bool = False


class Query(NamedTuple):
    """`attempts` go from strict to loose, and the first that finds anything is the answer.

    `names` are what could be an id, in lower case. An id, a path or an identifier `is_literal`: it has no synonyms.
    """

    words: list[str]
    names: list[str]
    attempts: list[Attempt]
    is_literal: bool


def parse(text: str) -> Query:
    if len(text) > LIMIT:
        raise UsageError(f"the text to search for is over {LIMIT:,} characters", "keep the words that matter")
    unspaced, rest = _split_unspaced(_normal(text))
    chunks = [chunk for chunk in rest.split() if WORD.search(chunk)]
    words = [word for word in _words(rest) if word not in STOP_WORDS]
    if len(chunks) == 1 and not unspaced and len(_words(rest)) > 1:
        attempts = _identifier_attempts(chunks[0], words)
    else:
        attempts = _sentence_attempts(chunks, words, unspaced)
    is_literal = not unspaced and (not words or (len(chunks) == 1 and not _is_plain_word(chunks[0])))
    asked = list(dict.fromkeys([*words, *_pairs(unspaced)]))
    return Query(asked, _names(text), [attempt for attempt in attempts if attempt.terms], is_literal)


def searchable(text: str) -> str:
    """A text as its folded words, then the parts of its identifiers, with one space between words."""
    pieces = text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACES).decode().split()
    words = [piece if piece.isascii() else _folded_words(piece) for piece in pieces]
    for piece in filter(_HUMPED.search, filterfalse(str.islower, pieces)):
        words.append(folded(" ".join(_humps(piece))))
    return " ".join(filter(None, words)).lower()


def aliases(text: str) -> str:
    """Spellings that SQLite cannot see: the parts of identifiers, and non-ASCII words spaced and folded."""
    chunks = normalize("NFC", text).split()
    foreign = map(_plain_spelling, filterfalse(str.isascii, chunks))
    identifiers = map(_parts, filter(_HUMPED.search, filterfalse(str.islower, chunks)))
    return " ".join(filter(None, [*foreign, *identifiers]))


def folded(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    apart = normalize("NFD", text.casefold())
    return normalize("NFC", re.sub(_MARKED, lambda letter: _FOLDED.get(letter[0], ""), apart))


@lru_cache(maxsize=_REMEMBERED)
def _plain_spelling(chunk: str) -> str:
    plain = folded(_spaced(chunk))
    return plain if WORD.findall(plain) != WORD.findall(chunk.lower()) else ""


@lru_cache(maxsize=_REMEMBERED)
def _parts(chunk: str) -> str:
    return " ".join(" ".join(parts) for parts in map(_humps, WORD.findall(chunk)) if len(parts) > 1)


def _is_plain_word(chunk: str) -> bool:
    return chunk.rstrip(".,?!").isalpha() and not _HUMPED.search(chunk)


def _identifier_attempts(identifier: str, words: list[str]) -> list[Attempt]:
    """For one path or identifier, whose parts alone, such as "src" and "py", would match everything."""
    exact = Attempt(_terms(_phrases(identifier)))
    file_name = _words(identifier.replace("\\", "/").rstrip("/").rpartition("/")[2])
    if file_name != _words(identifier):
        return [exact, Attempt(_terms([file_name]))]
    return [exact, Attempt(_terms([[word] for word in words]), needs_all=True)]


def _sentence_attempts(chunks: list[str], words: list[str], unspaced: list[str]) -> list[Attempt]:
    phrases = [[word] for word in words]
    for chunk in chunks:
        phrases += _phrases(chunk)
    phrases += [list(run) for run in (*unspaced, *_pairs(unspaced))]
    if not phrases:  # nothing but stop words, which are taken as a quotation
        phrases = [_words(" ".join(chunks))]
    long_words = [word for word in dict.fromkeys(words) if word.isalpha() and len(word) >= _SHORTEST_PREFIX]
    return [Attempt(_terms(phrases)), Attempt([Term((word,), is_prefix=True) for word in long_words])]


def _terms(phrases: list[list[str]]) -> list[Term]:
    return list(dict.fromkeys(Term(tuple(phrase)) for phrase in phrases if phrase))


def _phrases(chunk: str) -> list[list[str]]:
    """`retry-backoff` and `parseHeader` as words that must follow one another."""
    found = [_words(chunk)]
    for word in WORD.findall(chunk):
        if _HUMPED.search(word):
            found.append(_words(" ".join(_humps(word))))
    return [phrase for phrase in found if len(phrase) > 1]


def _pairs(runs: list[str]) -> list[str]:
    """Neighbouring characters, which stand in for words in a script without spaces."""
    pairs = []
    for run in runs:
        pairs += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return pairs


def _names(text: str) -> list[str]:
    """A plain word counts as an id only when it is the whole text."""
    chunks = [chunk.strip("`'\"*[]().,;:?!") for chunk in text.lower().split()]
    return [chunk for chunk in chunks if len(chunks) == 1 or not chunk.isalnum()]


def _words(text: str) -> list[str]:
    return WORD.findall(folded(text))


@lru_cache(maxsize=1024)  # most of these are the same few dashes and arrows
def _folded_words(piece: str) -> str:
    return " ".join(_words(_spaced(piece)))


def _humps(word: str) -> list[str]:
    """The parts of `parseHTTPHeader`. A longer run of mixed case is data, not a name."""
    return re.split(_HUMP, word) if len(word) <= _LONGEST_NAME else [word]


def _normal(text: str) -> str:
    """One Unicode form, whichever keyboard the text came from."""
    return normalize("NFKC", text)


def _spaced(text: str) -> str:
    """Normal text in which each character of a script without spaces is a word."""
    text = _normal(text)
    if not _may_be_unspaced(text):
        return text
    return re.sub(f"[{_UNSPACED}]+", lambda run: f" {' '.join(run[0])} ", text)


def _split_unspaced(text: str) -> tuple[list[str], str]:
    """The stretches of a text that are in a script without spaces, and the text without them."""
    if not _may_be_unspaced(text):
        return [], text
    parts = re.split(f"([{_UNSPACED}]+)", text)
    return parts[1::2], " ".join(parts[::2])


def _may_be_unspaced(text: str) -> bool:
    """The full pattern is slow to compile, and dashes and arrows are no reason to."""
    return not text.isascii() and any("\u0e00" <= each < "\u1800" or "\u3040" <= each < "\ud800" for each in set(text))
