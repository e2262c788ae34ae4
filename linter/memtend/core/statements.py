"""Comparing texts: the words that carry meaning, and when two wordings are the same statement."""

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


# Inline code, or a fenced block.
_CODE = r"(?s)(?<![`\\])(`{1,8}+)(?!`)(.+?)(?<!`)\1(?!`)|(~~~[^\n~]*+\n.*?~~~)"
# Holds the place of code while the prose around it is simplified.
_SLOT = "\0"
# The escapes that keep stored text from becoming a heading, a list item or a fence. Any other backslash is meant.
_OUR_ESCAPE = r"(?m)^([ \t]*+)\\(?=[-#=<>|*+_\[])|^([ \t]*+\d++)\\(?=[.)])|\\(?=`|~\\~|(?<=~\\)~)"
# Not the stars of `src/**/*.py`, `2**8` or `**kwargs`.
_BOLD = r"(?<![A-Za-z0-9/*.\\])\*\*(?![ /*.,)])((?:[^*]|\*(?!\*))++)(?<![ /(])\*\*(?![A-Za-z0-9/*])"
# A plain word that opens a sentence, as opposed to `README`, `Config.load` or `N`.
_CAPITAL = r"(?:^|(?<=[.!?] ))(?:A|[^\W\d_]{2,}+(?:['-][^\W\d_]++)*+)(?=[,:;.]?(?: |$))"
# Not the dots of `git add .` or `./...`.
_FULL_STOP = r"(?<=[^ ./\\])(?:\.\.?|。)$"
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


def essence(text: str) -> str:
    """Equal for two texts only if they say the same. Code keeps every character."""
    code: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        code.append(_unwrapped(found))
        return _SLOT

    prose = re.sub(_CODE, set_aside, text.replace(_SLOT, "\ufffd").replace("<\\!", "<!"))
    first, *rest = _simplified(prose).split(_SLOT)
    return first + "".join(piece + following for piece, following in zip(code, rest, strict=True))


def same(first: str, second: str) -> bool:
    return first == second or essence(first) == essence(second)


def code_in(text: str) -> list[str]:
    """Each piece of code without its wrapping. Only a fenced block holds a newline."""
    return [_unwrapped(found) for found in re.finditer(_CODE, text)]


def _unwrapped(code: re.Match[str]) -> str:
    opening, *lines = (code[2] or code[3]).split("\n")
    if not lines:
        return opening
    if code[1] and len(code[1]) < 3:
        return " ".join([opening.rstrip(), *(line.strip() for line in lines)])
    from textwrap import dedent  # it compiles patterns as it loads, and few facts hold a block of code

    return "\n".join([opening.strip(), *(line.rstrip() for line in dedent("\n".join(lines)).split("\n"))])


def _simplified(prose: str) -> str:
    line = " ".join(re.sub(_OUR_ESCAPE, r"\1\2", prose).split()).translate(_TYPOGRAPHY)
    line = re.sub(_FULL_STOP, "", re.sub(_BOLD, r"\1", line))
    return re.sub(_CAPITAL, _without_capital, line)


def _without_capital(match: re.Match[str]) -> str:
    """A word with a capital further on, such as "GitHub", is a name and keeps its case."""
    word = match[0]
    return word.lower() if word[1:] == word[1:].lower() else word
