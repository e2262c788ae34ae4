"""The value that a name is given where it stands in source code."""

import re
from typing import TYPE_CHECKING

from memtend.checks.definitions import ASSIGNED, CONTEXT, ENUM
from memtend.core.text import pattern

if TYPE_CHECKING:
    from memtend.checks.lexing import Lexed

_LONGEST_VALUE = 2000

_GO_ASSIGNED = pattern(r"[ \t]++[\w.*\[\]]++[ \t]*+=(?!=)")
_KEYED = pattern(r"[ \t]*+(?::(?!:)|=>)")
_AFTER_QUOTED_KEY = pattern(r"[\"']\s*+(?:\]\s*+=(?!=)|:|=>)")
# A call whose second argument is the value of its first: `define("PORT", 80)` or `getenv("PORT", 80)`.
_WITH_DEFAULT = pattern(r"(?i)(?:define|env|get|fetch|property|default|flags?(?:\(\))?\.)\w*+\(\s*+[\"']$")
# The rest of `add_argument("--port", type=int, default=80)`.
_TO_DEFAULT = pattern(r"""["'](?:[^()]|\([^()]*+\))*?\bdefault\s*+[=:]""")
_CONTINUED = pattern(r"\s*+(?:[.+?|]|&&|\* )")
_ENDS = {"bash": r"[\s;)}]", "docker": r"\s", "xml": r"[<>\s]"}
# Languages in which only a backslash or a bracket continues a line.
_BY_LINE = ("bash", "make", "docker", "python", "yaml", "toml", "text")


def value_at(source: "Lexed", start: int, end: int) -> str:
    """The expression on one line, without its comments; "" if the name at this span is given none."""
    if (paired := _in_parallel(source, start, end)) is not None:
        return paired
    link = _link(source, start, end)
    return _expression(source, end + link.end()) if link else ""


def _in_parallel(source: "Lexed", start: int, end: int) -> str | None:
    """A name's share of `low, high = 1, 9`, or None if it is in no such statement."""
    before = re.fullmatch(r"\s*+(?:const |var )?((?:\w++, )*+)", source.head(start))
    after = re.match(r"((?:, \w++)*+) :?= ([^\n()\[\]{}]++)\n", source.code[end : end + CONTEXT])
    if not (before and after and source.language in ("go", "python", "ruby")) or source.opening(start).endswith("("):
        return None
    position, given = before[1].count(","), after[2].split(",")
    count = position + after[1].count(",") + 1
    return None if count == 1 else given[position].strip() if len(given) == count else ""


def _link(source: "Lexed", start: int, end: int) -> re.Match[str] | None:
    """What stands between the name and its value."""
    before, tail = source.code[max(0, start - CONTEXT) : start], source.code[end : end + CONTEXT]
    if before.endswith("${"):
        return re.match(r":?[-=]" if source.language == "bash" else ":", tail)
    if _WITH_DEFAULT().search(before):
        return re.match(r"[\"']\s*,", tail)
    if source.in_string(start):
        after = _TO_DEFAULT() if source.code.startswith("--", start) else _AFTER_QUOTED_KEY()
        return after.match(tail) if before.endswith(('"', "'")) else None
    if re.fullmatch(r"\s*(?:#\s*define|ENV)\s+", source.head(start)):
        return re.match(r"[ \t]+|=", tail)
    if source.language == "xml":
        return None if before.endswith("/") else re.match(r"[>=]", tail)
    if (
        tail.startswith("(")
        and ENUM().search(source.opening(start))
        and source.head(start).rpartition(",")[2].strip() == ""
    ):
        return re.match("", tail)  # the arguments of `FREE(3)`
    return ASSIGNED().match(source.tail(end)) or _own_link(source.language, source.head(start), tail)


def _own_link(language: str, head: str, tail: str) -> re.Match[str] | None:
    """A key's colon, Go's type, or the brace of C++."""
    if language == "go" and (typed := _GO_ASSIGNED().match(tail)):
        return typed
    if language == "ruby" and not head.strip() and (setting := re.match(r" (?=\d)", tail)):
        return setting
    if language == "cmake" and head.strip().lower() == "set(":
        return re.match(r"\s+", tail)
    if language == "cpp" and "const" in head and tail.startswith("{"):
        return re.match(r"\{", tail)
    opens_entry = not re.split(r"[,(\[]", head)[-1].strip(" \t:")
    return (
        _KEYED().match(tail)
        if opens_entry or language == "csharp" or (language == "ruby" and tail.startswith((": ", " =>")))
        else None
    )


def _expression(source: "Lexed", start: int) -> str:
    marks = re.compile(r"[(\[{]|" + _ENDS.get(source.language, r"[\n;,)\]}]"))
    position, limit = start, start + _LONGEST_VALUE
    while mark := marks.search(source.bare, position, limit):
        if mark[0] in "([{":
            position = (source.closing(mark.start()) or limit) + 1
        elif mark[0] == "\n" and _goes_on(source, start, mark.start()):
            position = mark.end()
        else:
            return _spelled(source.code[start : mark.start()], source.code[start - 2 : start])
    return ""


def _goes_on(source: "Lexed", start: int, newline: int) -> bool:
    so_far = source.bare[start:newline].strip()
    if so_far.endswith("\\") or source.language in _BY_LINE:
        return so_far.endswith("\\")
    return not so_far or so_far[-1] in "+*|&.?" or _CONTINUED().match(source.tail(newline)) is not None


def _spelled(text: str, link: str) -> str:
    """The brace that ends `"${PORT:-80}"` may lie inside a string."""
    if link.endswith((":", ":-", ":=")) and text.count("}") > text.count("{"):
        text = text.rpartition("}")[0]
    text = re.sub(r"\\?\n\s*", " ", text).strip()
    return re.sub(r"\s+(?=[)\]]$)|(?<=^[(\[])\s+", "", text)
