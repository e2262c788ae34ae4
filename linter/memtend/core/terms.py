"""The words of a text that carry its meaning."""

import re

_STOP_WORDS = """
    a about after all also am an and any are as at be because been before being both but by can could did do does
    each for from had has have here how i if in into is it its just may me might must my no not of on only or our
    over s shall should so some such t than that the their them then there these they this those to too us very was
    we were what when where which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# Scripts that are written without spaces between words: kana, Han and Hangul.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


def terms(text: str) -> set[str]:
    """Rough stems, for telling whether two short texts are about the same thing."""
    found = {_stem(word) for word in set(re.findall(r"[^\W_]+", text.lower())) - STOP_WORDS}
    # Text without spaces is compared by pairs of characters.
    unspaced = [word for word in found if max(word) >= UNSPACED[0]]
    for word in unspaced:
        found.remove(word)
        found.update(word[position : position + 2] for position in range(max(1, len(word) - 1)))
    return found


def could_share(wanted: set[str], text: str, least: int) -> bool:
    """A quick test that never fails where `terms(text)` has this many of the wanted ones."""
    lower = text.lower()
    return sum(term.removesuffix("y") in lower for term in wanted) >= least


def _stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    for ending in ("ing", "ed", "s"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word.removesuffix(ending).removesuffix("e")
    return word.removesuffix("e") if len(word) > 2 else word
