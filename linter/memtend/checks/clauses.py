"""A fact's English prose as clauses of words, reduced so that two wordings of one statement come out alike."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memtend.core.statements import STOP_WORDS, terms
from memtend.core.text import one_line, pattern

# A long fact states itself in its opening; the rest is background.
OPENING = 600
NUMBER, NAME, WORD, FILLER = "number", "name", "word", "filler"
IRREGULAR = {"used": "use", "using": "use", "kept": "keep", "built": "build", "written": "write", "sent": "send"}


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    stem = min(terms(IRREGULAR.get(word, word)), default=word)
    return re.sub(r"([bdgmnprt])\1$", r"\1", stem)  # "capped" is "cap"


def vocabulary(words: str) -> frozenset[str]:
    """The words, and the stem of each."""
    return frozenset(words.split()) | {_stem(word) for word in words.split()}


COPULAS = frozenset(("is", "are", "be", "=", ":"))
NEGATIONS = frozenset(("not", "no", "never"))
_VERBS = COPULAS | vocabulary("has have must may can should shall do does use run need require keep go live stay")
# Of the usual stop words, these change what a clause says.
QUALIFIERS = vocabulary("after before over when while if some")
_FILLERS = (STOP_WORDS - QUALIFIERS) | COPULAS | NEGATIONS
_FILLERS |= vocabulary("always now currently still every per via exactly please set equal get through constant value")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_MEASURES: dict[str, dict[str, float]] = {
    "s": {"ms msec millisecond": 0.001, "s sec second": 1, "min minute": 60, "h hr hour": 3600, "d day": 86400},
    "B": {"byte": 1, "kb kib": 1 << 10, "mb mib": 1 << 20, "gb gib": 1 << 30, "tb tib": 1 << 40},
    "%": {"% percent": 1},
}
_MEASURES["s"] |= {"week": 7 * 86400, "month": 30 * 86400, "year": 360 * 86400}  # so that 12 months make a year
_UNITS = {
    name + plural: (measure, size)
    for measure, sizes in _MEASURES.items()
    for names, size in sizes.items()
    for name in names.split()
    for plural in ("", "s")
}
_RESPELLINGS = (
    (r"[“”\"]|['’]s\b", ""),
    (r"\bcan(?:not|['’]t)\b", "can not"),
    (r"\bwon['’]t\b", "will not"),
    (r"n['’]t\b", " not"),
    (r"['’]re\b", " are"),
    (r"\bit (?:is )?(?:fine|ok|okay) to\b", "you may"),
    (r"\b(max|min)imum\b", r"\1"),
    (r"\bneed(s?)\b(?! to)", r"require\1"),
    (r"\bnightly(?= at |$)", "daily"),
    (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
    (r"\b(expires?|times? out) after\b", r"\1 in"),
    (r"\bcase[- ](?=(?:in)?sensitive)", "case"),
    (r"\b(?:no longer|avoid)\b", "not"),
    (r"\bused to be\b", "was"),
    (r"\b(every|for an?|after an?) (?=(?:second|minute|hour|day|week|month|year)\b)", r"\1 1 "),
    (r"\bat (least|most)\b", r"\1"),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"\b(is|are) (?:turned |switched )?on(?= by | in | for |$)", r"\1 enabled"),
    (r"\b(is|are) (?:turned |switched )?off(?= by | in | for |$)", r"\1 disabled"),
)
# "We raised the limit from 3 to 5" and "the limit was raised to 5" say that the limit is 5.
_CHANGED = r"(?:raised|lowered|increased|decreased|reduced|bumped|changed|switched|upgraded|cut)"
_CHANGE = pattern(
    rf"(?i)(?:we (?:have )?)?{_CHANGED} (.{{1,80}}?)(?: from \S+(?: \w+)?)? to "
    rf"|(.{{1,80}}?) (?:was|has been) {_CHANGED}(?: from \S+(?: \w+)?)? to "
)
_OCCASION = pattern(r" (?:after|following|last|yesterday|today)\b.*")
_CODE = pattern(r"(`[^`]*`)")
_ASSIGNMENT = pattern(r"([A-Za-z_-][\w.-]*) ?(?:=|: ) ?([\w./'\"-]+)")
_TOKEN = pattern(r"`[^`]+`|\([^()]*\)|[<>]=?|[~/]*\w+(?:[-./:@]\w+)*[/%+]?|[.!?](?= |$)|[,;:=—–]")
_QUANTITY = pattern(r"v?(\d{1,12}(?:\.\d{1,12})*|\d\d?:\d\d)(?:\.x)?-?([a-z%]*)")
# A reason, or what is ruled out as in "tabs, not spaces", is not what the clause asserts.
_TAILS = {
    tuple(tail.split()) for tail in ("instead of", "rather than", ", not", ", never", ", which", ", to", "so that")
} | {("per", "the"), ("due", "to"), ("according", "to"), (",", "as"), (",", "see")}
_PATH = pattern(r"`?(?:[\w.-]*/[\w./-]*|[\w-]+\.[a-z]{1,10})`?")


class Word(NamedTuple):
    """`text` is in lower case. A number's `stem` is its amount, and then any measure after a space."""

    text: str
    stem: str
    kind: str


class Clause(NamedTuple):
    """`asides` holds what stood in parentheses, and the file that a name is said to be in."""

    words: list[Word]
    asides: frozenset[str]
    quote: str
    is_change: bool

    @property
    def verb(self) -> int:
        """Where its verb seems to be, or the number of its words if it has none."""
        for position, word in enumerate(self.words):
            if word.text in _VERBS or word.text in NEGATIONS or (word.kind == WORD and word.stem in _VERBS):
                return position
        inflected = (n for n, word in enumerate(self.words) if n and word.kind == WORD and word.text.endswith("s"))
        return next(inflected, len(self.words))


def stems(words: list[Word]) -> list[str]:
    return [word.stem for word in words if word.kind != FILLER]


def clauses(text: str) -> Iterator[Clause]:
    """The clauses of a text's opening, up to any fenced code. A question, or one that is cut short, is left out."""
    prose = re.sub(r"(`[^`]*`)|\*\*", r"\1", text[:OPENING].partition("```")[0])
    prose = one_line(re.sub(r"\n[ \t]*+(?:[-*+] |\n)", "; ", prose)) + ("." if len(text) <= OPENING else "")
    tokens = list(_TOKEN().finditer(prose))
    start = 0
    for position, token in enumerate(tokens):
        following = tokens[position + 1][0] if position + 1 < len(tokens) else ""
        if _ends_clause(token[0], following, tokens[start:position]):
            if start < position and token[0] != "?":
                yield _clause(prose[tokens[start].start() : token.start()].rstrip(" ."))
            start = position + 1


def _respelled(prose: str) -> str:
    for old, new in _RESPELLINGS:
        prose = re.sub(old, new, prose, flags=re.IGNORECASE)
    return prose


def _ends_clause(token: str, following: str, before: list[re.Match[str]]) -> bool:
    if token == ",":
        # Not the last comma of a list.
        is_list = any(each[0] == "," for each in before)
        return following in ("but", "so", "because", "since") or (following == "and" and not is_list)
    if token == ":":
        # A label, as in "Staging: the timeout is 5 s", belongs to what follows.
        return any(each[0] in ("is", "are") for each in before)
    return token in (".", "!", "?", ";", "—", "–", "because")


def _clause(quote: str) -> Clause:
    change = _CHANGE().match(quote)
    said = f"{change[1] or change[2]} is {_OCCASION().sub('', quote[change.end() :])}" if change else quote
    parts = enumerate(_CODE().split(said))
    tokens = _TOKEN().findall("".join(part if position % 2 else _respelled(part) for position, part in parts))
    words, places = _body([token for token in tokens if token[0] != "("])
    return Clause(words, frozenset(stems(_remarks(tokens) + places)), quote, bool(change))


def _remarks(tokens: list[str]) -> list[Word]:
    """What stands in parentheses. A remark with a date says who decided and when, which narrows nothing."""
    remarks = [token[1:-1] for token in tokens if token[0] == "(" and not re.search(r"\d{4}-\d\d", token)]
    return [word for token in _TOKEN().findall(" ".join(remarks)) if token != "," for word in _words(token, False)]


def _without_ends(tokens: list[str]) -> list[str]:
    """Without a joining word at the start, or a reason at the end."""
    if tokens and tokens[0].lower() in ("and", "but", "so"):
        tokens = tokens[1:]
    return tokens[: next((n for n in range(1, len(tokens)) if tuple(tokens[n : n + 2]) in _TAILS), len(tokens))]


def _body(tokens: list[str]) -> tuple[list[Word], list[Word]]:
    """The words, and apart from them the files that names are said to be in."""
    words: list[Word] = []
    places: list[Word] = []
    for token in _without_ends(tokens):
        if words and words[-1].kind == NUMBER and token.lower() in _UNITS and words[-1].text[-1].isdigit():
            words[-1:] = _words(words[-1].text + token.lower(), False)
        elif _awaits_place(words) and _PATH().fullmatch(token):
            places += _words(token, False)
            words.pop()
        elif token != ",":
            words += _words(token, is_first=not words)
    return words, places


def _awaits_place(words: list[Word]) -> bool:
    return len(words) > 1 and words[-1].text == "in" and words[-2].kind in (NAME, NUMBER)


def _words(token: str, is_first: bool) -> list[Word]:
    bare = token.strip("`'\"")
    lower = bare.lower()
    if quantity := _QUANTITY().fullmatch(_NUMBERS.get(lower, lower)):
        return _quantity(*quantity.groups())
    if token[0] == "`":
        if pair := _ASSIGNMENT().fullmatch(token[1:-1]):
            return [*_words(f"`{pair[1]}`", False), Word("=", "=", FILLER), *_words(f"`{pair[2]}`", False)]
        return [Word(lower, _stem(lower), NAME)]
    if lower in _FILLERS:
        return [Word(lower, lower, FILLER)]
    if re.fullmatch(r"[a-z]+(?:-[a-z]+)+|[a-z]+(?:/[a-z]+){2,}", lower):
        return [Word(part, _stem(part), WORD) for part in re.split("[-/]", lower)]
    is_name = not bare.isalpha() or bare[is_first:] != lower[is_first:]
    return [Word(lower, _stem(lower), NAME if is_name else WORD)]


def _quantity(amount: str, unit: str) -> list[Word]:
    if unit in _UNITS and ":" not in amount and amount.count(".") < 2:
        measure, size = _UNITS[unit]
        return [Word(amount + unit, f"{float(amount) * size:.12g} {measure}", NUMBER)]
    return [Word(amount, amount, NUMBER), *([Word(unit, _stem(unit), WORD)] if unit else [])]
