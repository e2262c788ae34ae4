"""Words as the index sees them. SQLite stems, folds case and drops accents; this adds what it cannot see."""

import re

from memtend.core.terms import STOP_WORDS, UNSPACED

WORD = re.compile(r"[^\W_]+")
# Thai, Lao, Myanmar and Khmer have no spaces either.
_UNSPACED = f"{UNSPACED}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_HUMPED = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
# Letters with a stroke, and ligatures, which Unicode does not take apart.
_FOLDED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_MARKED = f"[\u0300-\u036f{''.join(_FOLDED)}]"
_LONGEST_NAME = 80


def humps(word: str) -> list[str]:
    """The parts of `parseHTTPHeader`. A longer run of mixed case is data, not a name."""
    return re.split(_HUMP, word) if len(word) <= _LONGEST_NAME else [word]


def normal(text: str) -> str:
    """One Unicode form, whichever keyboard the text came from."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFKC", text)


def spaced(text: str) -> str:
    """Normal text in which each character of a script without spaces is a word."""
    text = normal(text)
    return re.sub(f"[{_UNSPACED}]+", lambda run: f" {' '.join(run[0])} ", text) if _may_be_unspaced(text) else text


def folded(word: str) -> str:
    """Lower case, without accents."""
    if word.isascii():
        return word.lower()
    from unicodedata import normalize

    apart = normalize("NFD", word.casefold())
    return normalize("NFC", re.sub(_MARKED, lambda letter: _FOLDED.get(letter[0], ""), apart))


def runs(text: str) -> tuple[list[str], str]:
    """The stretches of a text that are in a script without spaces, and the text without them."""
    if not _may_be_unspaced(text):
        return [], text
    parts = re.split(f"([{_UNSPACED}]+)", text)
    return parts[1::2], " ".join(parts[::2])


def _may_be_unspaced(text: str) -> bool:
    """The full pattern is slow to compile, and dashes and arrows are no reason to."""
    return not text.isascii() and any("\u0e00" <= each < "\u1800" or "\u3040" <= each < "\ud800" for each in set(text))


def aliases(text: str) -> str:
    """Other spellings of a text's words: the parts of its identifiers, and its non-ASCII words spaced and folded."""
    from unicodedata import normalize

    found = []
    for chunk in normalize("NFC", text).split():
        if not chunk.isascii() and WORD.findall(plain := folded(spaced(chunk))) != WORD.findall(chunk.lower()):
            found.append(plain)
        if not chunk.islower() and _HUMPED.search(chunk):
            found += [" ".join(parts) for word in WORD.findall(chunk) if len(parts := humps(word)) > 1]
    return " ".join(found)


def meaningful(words: list[str]) -> list[str]:
    return [word for word in words if word not in STOP_WORDS]
