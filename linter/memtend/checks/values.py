"""Comparing values as code spells them, so that `1_000`, `1000L` and `10 * 100` are one value."""

import math
import re

from memtend.core.text import pattern

_NUMBER = r"(0[xX][\da-fA-F_]++|0[bB][01_]++|0o[0-7_]++|\d[\d_]*+(?:\.\d[\d_]*+)?+(?:[eE][-+]?\d{1,3})?+)"
_SUFFIX = r"(?:[uUlL]{1,3}|[fFdD]|[iuf](?:8|16|32|64|128|size))?"
_TOKEN = pattern(
    rf"""(?:\b[rbuRL]|@)?(?P<quote>\"\"\"|'''|["'`])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)"""
    rf"|(?P<number>{_NUMBER}){_SUFFIX}(?!\w|\.(?![a-z]{{3}}))|\w[\w.]*+|[^\s\\]"
)
_SYNONYMS = {"none": "null", "nil": "null", "nullptr": "null", "null": "null", "true": "true", "false": "false"}
# Words that only say that a value is constant.
_DECORATION = pattern(r"\s+as\s+const$|\.freeze$")
_LONGEST_NUMBER = 40
# What only holds or converts a value: `frozenset(`, `List.of(`, `vec![`, `[]string{`, `.to_string()` or `new Set<>(`.
_WRAPPER = pattern(r"(?:new\s+)?\.?[^\W\d][\w.:]{0,80}+!?(?:<[\w, ]*>|\[\])?\s*+(?=[(\[{])")
_UNIT = pattern(r"(?i)nano|micro|milli|sec|minute|hour|day|week|month|year|[kmg]i?b(?:yte)?s?\b|not\b|^m(?:in|ax)")
_TIMES = {"ms|millis(?:econds?)?": 0.001, "s|secs?|seconds?": 1, "mins|minutes?": 60, "h|hours?": 3600, "days?": 86_400}
_LITERAL = r"""(-?\d[\w.]*+|"[^"]*+"|'[^']*+'|(?i:true|false)\b)"""
# `Field(default=5, ge=1)`, `getenv("PORT", 80)`, `env.PORT ?? 80` or `.unwrap_or(80)`.
_FALLBACK = pattern(
    rf"""(?:\bdefault\s*+[=:]|(?i:env|fetch|property)[\w.]{{0,40}}+\(\s*+["'][\w.]++["']\s*+,|\|\||\?[?:]|\bor\b|(?:unwrap_or|\.default)\()"""
    rf"\s*+{_LITERAL}\s*+(?:[,)]|$)"
)


def canonical(value: str) -> str:
    """Equal for two spellings that differ only in spacing, quotes, outer brackets or the way numbers are written."""
    value = _respelled(value)
    tokens = [_plain(token) for token in _TOKEN().finditer(value)]
    joined = re.sub(r",(?=[)\]}])", "", "".join(tokens))
    if value.startswith("(") and value.endswith(")"):
        joined = joined[1:-1]
    # A number or a version means the same with or without quotes.
    return _product(joined) or joined


def same(first: str, second: str) -> bool:
    """Whether two spellings give one value, perhaps in another container: `("a", "b")` and `frozenset({"a", "b"})`."""
    if canonical(first) == canonical(second):
        return True
    if (one := _seconds(first)) and (other := _seconds(second)):
        return math.isclose(one, other)
    return bool(literals(first)) and _contents(first) == _contents(second)


def _respelled(value: str) -> str:
    """Without what is peculiar to one language: `.5`, the shell's `$((2 * 60))` and Ruby's `%w[a b]`."""
    value = _DECORATION().sub("", value.strip())
    if words := re.fullmatch(r"%[wiWI][\[(](.*)[\])]", value):
        return str(words[1].split())
    return re.sub(r"^\.(?=\d+$)", "0.", re.sub(r"^\$\(\((.*)\)\)$", r"\1", value))


def _seconds(value: str) -> float:
    """The length of a time with one unit, such as `2 * time.Minute`, `ofSeconds(120)` or `120s`; else 0."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)]
    units = [size for word in words for names, size in _TIMES.items() if re.fullmatch(names, word)]
    amounts = re.findall(r"\d{1,20}(?:\.\d{1,20})?", value.replace("_", ""))
    is_product = len(amounts) == value.count("*") + 1 or len(amounts) == 1
    if len(units) != 1 or not is_product or re.search(r"[-+/,<]", value):
        return 0
    return units[0] * math.prod(map(float, amounts))


def _contents(value: str) -> str:
    bare = _WRAPPER().sub(lambda call: " ".join(_UNIT().findall(call[0].lower())) + " ", _respelled(value))
    tokens = (_plain(token) for token in _TOKEN().finditer(bare) if token[0] not in "()[]{},&")
    # A string that looks like a call is still a string.
    return "\0".join([*tokens, *literals(value)])


def fallback(value: str) -> str:
    """The default in an expression that reads a setting, or ""."""
    found = _FALLBACK().search(value) or re.fullmatch(r'"?\$\{[\w.-]+:-?([^{}]+)\}"?', value)
    return found[1] if found else ""


def literals(value: str) -> list[str]:
    """The strings, numbers and truth values in an expression, each in its canonical form."""
    found = []
    for token in _TOKEN().finditer(_respelled(value)):
        if token["quote"] or token["number"] or token[0].lower() in _SYNONYMS:
            found.append(_plain(token))
    return found


def number(text: str) -> float | None:
    """The number that a canonical value is, if it is one."""
    return float(text) if re.fullmatch(r"-?\d{1,40}(?:\.\d+)?(?:e-\d+)?", text) else None


def _plain(token: re.Match[str]) -> str:
    if token["quote"]:
        return re.sub(r"\\(?=[\"'])", "", token["text"])
    if token["number"] and len(token["number"]) <= _LONGEST_NUMBER:
        return _number_text(token["number"].replace("_", ""))
    return _SYNONYMS.get(token[0].lower(), token[0])


def _number_text(digits: str) -> str:
    if digits[:2].lower() in ("0x", "0b", "0o"):
        return str(int(digits, 0)) if digits[2:] else digits
    # Python 3.10 is not Python 3.1, and the mode 0644 is not 644.
    if "e" not in digits.lower():
        return re.sub(r"\.0+$", "", digits)
    amount = float(digits)
    return str(int(amount)) if amount.is_integer() else repr(amount)


def _product(text: str) -> str:
    """Works out `60*60` and `1<<20`; "" for anything else."""
    if shift := re.fullmatch(r"(\d{1,20})<<(\d\d?)", text):
        return str(int(shift[1]) << int(shift[2]))
    if re.fullmatch(r"\d{1,20}(?:\*\d{1,20}){1,8}", text):
        return str(math.prod(map(int, text.split("*"))))
    return ""
