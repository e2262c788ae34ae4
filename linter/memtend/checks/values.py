"""Comparing values as code spells them, so that `1_000`, `1000L` and `10 * 100` are one value."""

import math
import re

_NUMBER = r"(0[xX][\da-fA-F_]++|0[bB][01_]++|0o[0-7_]++|\d[\d_]*+(?:\.\d[\d_]*+)?+(?:[eE][-+]?\d{1,3})?+)"
_SUFFIX = r"(?:[uUlL]{1,3}|[fFdD]|[iuf](?:8|16|32|64|128|size))?"
_TOKEN = re.compile(
    rf"""(?:\b[rbuRL]|@)?(?P<quote>\"\"\"|'''|["'`])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)"""
    rf"|(?P<number>{_NUMBER}){_SUFFIX}(?![\w.])|\w[\w.]*+|[^\s\\]"
)
_SYNONYMS = {"none": "null", "nil": "null", "nullptr": "null", "null": "null", "true": "true", "false": "false"}
# Words that only say that a value is constant.
_DECORATION = re.compile(r"\s+as\s+const$|\.freeze$")
_LONGEST_NUMBER = 40


def canonical(value: str) -> str:
    """Equal for two spellings that differ only in spacing, quotes, outer brackets or the way numbers are written."""
    value = _DECORATION.sub("", value.strip())
    tokens = [_plain(token) for token in _TOKEN.finditer(value)]
    joined = re.sub(r",(?=[)\]}])", "", "".join(tokens))
    if value.startswith("(") and value.endswith(")"):
        joined = joined[1:-1]
    # A number or a version means the same with or without quotes.
    return _product(joined) or joined


def literals(value: str) -> list[str]:
    """The strings, numbers and truth values in an expression, each in its canonical form."""
    found = []
    for token in _TOKEN.finditer(value):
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
