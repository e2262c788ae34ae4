"""What one file defines, uses and sets. A few rules about the words around a name serve every language."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from memtend.checks import config_files

if TYPE_CHECKING:
    from memtend.checks.lexing import Lexed

# How far the rules look before and after a name, and the longest value that is read.
_CONTEXT = 300
_LONGEST_VALUE = 2000
_MOST_MEMBERS = 200

# Languages that declare with a type and no keyword: `static int retry(`.
_TYPE_FIRST = ("c", "cpp", "csharp", "java", "dart", "groovy", "objective-c", "protobuf")
# Languages in which `retry(...) {` can only be a definition.
_BARE_FUNCTIONS = (*_TYPE_FIRST, "javascript", "jsx", "typescript", "tsx", "bash")
_WITH_BARE_DECLARATIONS = tuple(f".{ending}" for ending in ["c", "h", "cc", "cpp", "hpp", "cs", "java", "go", "js", "mjs", "ts", "tsx", "sh", "rs", "kt"])

# These match the end of what stands before a name on its line.
_KEYWORD = re.compile(
    r"(?:\b(?:def|defp|defmodule|class|fn|fun|func|function|sub|struct|union|enum|interface|trait|protocol|record"
    r"|type|typealias|object|module|mod|namespace|const|let|var|val|mut|message|service|macro_rules!|alias)"
    r"(?:\s*\*\s*|\s+&?)|#\s*define\s+|\bfunc\s*\([^()]*\)\s*|\bdef\s+\w+\.|\bfun\s[^(=]*[.>]\s*|\bclass\s[\w:]+::"
    r"|\b(?:attr_\w+|scope|define_method)[ (][:\w, ]*:|(?i:\b(?:table|view)\s+(?:if not exists\s+)?))\$?$"
)
_IMPORT = re.compile(r"\s*(?:pub\s+)?(?:import|from|use|package|#\s*include)\s")
_TYPE = re.compile(r"[\w\s<>\[\],.?*&:@]*(?:[\w>\]?]\s+|[\w>]\s*[*&]+\s*)(?:\w+::)*")
_STATEMENT = re.compile(
    r"\b(?:return|new|throw|throws|else|case|goto|await|yield|delete|in|is|as|if|while|switch|for|extends"
    r"|implements|instanceof|assert|using)\b|\s[<>?:&]+\s"
)
_MODIFIERS = re.compile(r"\s*(?:(?:pub(?:\(\w+\))?|public|private|protected|static|readonly|declare)\s+)*[$#]?")
_MEMBER_LIST = re.compile(r"\benum\b[^;(){}]*\{$")
_GO_LIST = re.compile(r"\b(?:struct|interface|const|var|type)\s*[({]$")

# These match what follows a name.
_ASSIGNED = re.compile(
    r"(?:\[\w*\]|\s*\{\s*get;[^{}]*\}|[?!]?[ \t]*:(?![:=])(?:[^=\n,;(){}\[\]]|\[[^\]\n]*\])+?)?"
    r"\s*(?:[:?]|\|\|)?=(?![=>~])"
)
_GO_ASSIGNED = re.compile(r"[ \t]+[\w.*\[\]]+[ \t]*=(?!=)")
_KEYED = re.compile(r"[ \t]*(?::(?!:)|=>)")
_AFTER_QUOTED_KEY = re.compile(r"[\"']\s*(?:\]\s*=(?!=)|:|=>)")
_BODY = re.compile(r"\s*(?::[^;{}=]+|(?:throws|const|noexcept|override|where)\b[^;{}]*)?\{")
_GIVEN = re.compile(r"[\"'\]]*[ \t]*(?:[:?]?=(?!=)|:(?!:)|>)|[\"'],")
_NO_HEADING = re.compile(r"|[{)\x01#].*|(?:public|private|protected):")
_CONTINUED = re.compile(r"\s*(?:[.+*?|]|&&)")


def word(name: str) -> re.Pattern[str]:
    """Finds a name where it is not part of a longer one."""
    edge = r"[\w-]" if "-" in name else r"\w"
    return re.compile(rf"{re.escape(name)}(?<!{edge}.{{{len(name)}}})(?!{edge})")


def read(path: str, text: str) -> "Program | Config":
    entries = config_files.entries(path, text)
    return Program(path, text) if entries is None else Config(entries)


class Config:
    """A name is a key, with as many of the keys above it as it takes: `timeout`, or `server.timeout`."""

    def __init__(self, entries: list[tuple[str, str]]) -> None:
        self.entries = entries

    def matching(self, name: str) -> list[tuple[str, str]]:
        return [(key, value) for key, value in self.entries if f".{key}".endswith(f".{name}")]

    def defines(self, name: str) -> bool:
        return bool(self.matching(name))

    may_define = defines

    def uses(self, name: str) -> bool:
        found = word(name)
        return any(found.search(key) or found.search(value) for key, value in self.entries)

    def values(self, name: str) -> list[str]:
        return [value for _, value in self.matching(name) if value]

    def names(self) -> list[str]:
        return list(dict.fromkeys(key.rpartition(".")[2] for key, _ in self.entries))


class Program:
    """Source code. It is lexed only once a name is known to be in its text."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._text = text

    @cached_property
    def _lexed(self) -> "Lexed":
        from memtend.checks.lexing import lex  # Pygments is slow to import

        return lex(self._path, self._text)

    def uses(self, name: str) -> bool:
        return any(self._occurrences(name))

    def defines(self, name: str) -> bool:
        return any(self._is_definition(*found.span()) for found in self._members(name))

    def may_define(self, name: str) -> bool:
        """A guess that needs no lexer. It is false where the name is only imported, called or passed on."""
        for found in word(name.rpartition(".")[2]).finditer(self._text):
            head = self._text[max(0, found.start() - _CONTEXT) : found.start()].rpartition("\n")[2]
            if _KEYWORD.search(head) or _GIVEN.match(self._text, found.end()):
                return True
            is_bare = self._path.endswith(_WITH_BARE_DECLARATIONS) and _TYPE.fullmatch(f"x {head}")
            if is_bare and not _STATEMENT.search(head) and not _IMPORT.match(head):
                return True
        return False

    def declares(self, name: str) -> bool:
        """Defines it with a keyword such as `class`, which no mere variable has."""
        return any(_KEYWORD.search(self._head(found.start())) for found in self._members(name))

    def values(self, name: str) -> list[str]:
        """What the name is given, as the code spells it. A constant of this file also counts as its own value."""
        found = self._own_values(name)
        constants = [value for value in found if value != name and re.fullmatch(r"[A-Z]\w+", value)]
        return found + [value for constant in constants[:5] for value in self._own_values(constant)]

    def names(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"[^\W\d]\w*", self._text)))

    def _occurrences(self, name: str) -> Iterator[re.Match[str]]:
        return word(name).finditer(self._lexed.code if name in self._text else "")

    def _members(self, name: str) -> Iterator[re.Match[str]]:
        """`Client.send` is also a `send` inside `Client` or a class that it extends, or in a module of that name."""
        yield from self._occurrences(name)
        owner, _, member = name.rpartition(".")
        owner = owner.rpartition(".")[2]
        if owner in re.split(r"[/.]", self._path):
            yield from self._occurrences(member) if owner and member else ()
        elif owner and member and owner in self._text:
            heading = rf"\b(?:class|interface|trait) {re.escape(owner)}\b([^{{\n]{{0,{_CONTEXT}}})"
            bases = re.findall(r"\b[A-Z]\w*", " ".join(re.findall(heading, self._lexed.bare)))
            owners = {owner, *bases}
            yield from (
                found
                for found in islice(self._occurrences(member), _MOST_MEMBERS)
                if owners & self._owners(found.start())
            )

    def _owners(self, start: int) -> set[str]:
        """The words before an offset on its line, and those that the lines which it is indented under declare."""
        *above, own = self._lexed.bare[:start].split("\n")
        found, depth = set(re.findall(r"\w+", own)), len(own) - len(own.lstrip())
        for line in reversed(above):
            indent = len(line) - len(line.lstrip())
            if indent < depth and not _NO_HEADING.fullmatch(line.strip()):
                found.update(re.findall(r"\w+", re.split(r"\(|\bextends\b", line)[0]))
                depth = indent
        return found

    def _head(self, start: int) -> str:
        """What stands before an offset in its statement, on its line."""
        return re.split(r"[\n;{}]", self._lexed.bare[max(0, start - _CONTEXT) : start])[-1]

    def _tail(self, end: int) -> str:
        return self._lexed.bare[end : end + _CONTEXT]

    def _in_string(self, start: int) -> bool:
        return self._lexed.bare[start] != self._lexed.code[start]

    def _is_definition(self, start: int, end: int) -> bool:
        head, tail, opening = self._head(start), self._tail(end), self._opening(start)
        if self._in_string(start) or _IMPORT.match(head) or _IMPORT.match(opening.rpartition("\n")[2]):
            return False
        if keyword := _KEYWORD.search(head):
            # In C, `struct point *p` and `const Point p` only use the type.
            is_type = self._lexed.language in ("c", "cpp", "csharp") and re.match(r"[ \t]+[\w*&]|[*&]", tail)
            return not is_type or "define" in keyword[0] or keyword[0].startswith("class")
        if self._is_member(head, opening):
            return True
        if opening.endswith("("):
            return self._lexed.language == "php" and "function" in opening and bool(_ASSIGNED.match(tail))
        is_field = _MODIFIERS.fullmatch(head) and re.match(r"[?!]?:(?!:)", tail)
        return bool(is_field or _ASSIGNED.match(tail)) or self._is_typed(start, end) or self._has_body(head, end)

    def _is_member(self, head: str, opening: str) -> bool:
        """An entry of an enum, or of one of Go's lists of declarations."""
        if head.rpartition(",")[2].strip() not in ("", "case"):
            return False
        return bool(_MEMBER_LIST.search(opening) or (self._lexed.language == "go" and _GO_LIST.search(opening)))

    def _is_typed(self, start: int, end: int) -> bool:
        if self._lexed.language not in _TYPE_FIRST:
            return False
        head, tail = re.sub(r"@\w+\([^()]*\)", "", self._head(start)), self._tail(end)
        ends_typedef = tail.startswith(";") and self._lexed.bare[max(0, start - 4) : start].rstrip().endswith("}")
        has_type = _TYPE.fullmatch(head) and not _STATEMENT.search(head)
        return ends_typedef or bool(has_type and re.match(r"(?:<[\w, ]*>)?\s*(?:[(;\[{]|=>)", tail))

    def _has_body(self, head: str, end: int) -> bool:
        if self._lexed.language not in _BARE_FUNCTIONS or _STATEMENT.search(head):
            return False
        parameters = re.match(r"\s*(?:<[^()]*>)?\(", self._tail(end))
        if not (parameters and re.fullmatch(r"(?:[\w\s*#~]|::)*", head.rpartition(",")[2])):
            return False
        closing = self._brackets.closing.get(end + parameters.end() - 1)
        return closing is not None and _BODY.match(self._tail(closing + 1)) is not None

    @cached_property
    def _brackets(self) -> "_Brackets":
        return _Brackets(self._lexed.bare)

    def _opening(self, offset: int) -> str:
        """The text that ends with the innermost bracket around an offset; "" if there is none."""
        bracket = self._brackets.around(offset)
        return self._lexed.bare[max(0, bracket - _CONTEXT) : bracket + 1]

    def _own_values(self, name: str) -> list[str]:
        starts = (self._value_start(*found.span()) for found in self._members(name))
        values = (self._value(start) for start in starts if start)
        return list(dict.fromkeys(value for value in values if value))

    def _value_start(self, start: int, end: int) -> int:
        """Where the value of the name at this span begins, or 0 if it is given none there."""
        language, code = self._lexed.language, self._lexed.code
        tail = code[end : end + _CONTEXT]
        if code[start - 2 : start] == "${":
            found = re.match(r":?[-=]", tail)
        elif self._in_string(start):
            found = self._after_quoted_name(start, tail)
        elif re.fullmatch(r"\s*(?:#\s*define|ENV)\s+", self._head(start)):
            found = re.match(r"[ \t=]", tail)
        elif language == "xml":
            found = re.match(r"[>=]", tail) if code[start - 1] != "/" else None
        else:
            found = _ASSIGNED.match(self._tail(end)) or (_GO_ASSIGNED.match(tail) if language == "go" else None)
            found = found or (_KEYED.match(tail) if self._can_be_key(start) else None)
        return end + found.end() if found else 0

    def _after_quoted_name(self, start: int, tail: str) -> re.Match[str] | None:
        """A key of a dictionary, or a call such as `define("PORT", 80)` or `getenv("PORT", 80)`."""
        before = self._lexed.code[max(0, start - _CONTEXT) : start]
        if re.search(r"(?i)(?:define|env|get|fetch|property|default)\w*\(\s*[\"']$", before):
            return re.match(r"[\"']\s*,", tail)
        return _AFTER_QUOTED_KEY.match(tail) if before.endswith(('"', "'")) else None

    def _can_be_key(self, start: int) -> bool:
        return self._lexed.language == "csharp" or not re.split(r"[,(\[]", self._head(start))[-1].strip(" \t:")

    def _value(self, start: int) -> str:
        """The expression that starts here, on one line."""
        bare, language = self._lexed.bare, self._lexed.language
        ends = {"bash": r"[\s;)}]", "xml": r"[<>\n]"}.get(language, r"[\n;,)\]}]")
        marks = re.compile(rf"[(\[{{]|{ends}")
        position, limit = start, start + _LONGEST_VALUE
        while mark := marks.search(bare, position, limit):
            if mark[0] in "([{":
                position = self._brackets.closing.get(mark.start(), limit) + 1
            elif mark[0] == "\n" and self._goes_on(start, mark.start()):
                position = mark.end()
            else:
                return self._spelled(start, mark.start())
        return ""

    def _goes_on(self, start: int, newline: int) -> bool:
        so_far = self._lexed.bare[start:newline].strip()
        if so_far.endswith("\\"):
            return True
        if self._lexed.language in ("bash", "make", "docker", "python"):
            return False
        return not so_far or so_far[-1] in "+*|&.?" or _CONTINUED.match(self._tail(newline)) is not None

    def _spelled(self, start: int, end: int) -> str:
        """In a shell, the end of `"${PORT:-80}"` may lie inside a string."""
        text = self._lexed.code[start:end]
        if self._lexed.language == "bash" and text.count("}") > text.count("{"):
            text = text.rpartition("}")[0]
        return re.sub(r"\\?\n\s*", " ", text).strip()


class _Brackets:
    """Where each bracket of a text closes, and which one is open at any offset."""

    def __init__(self, bare: str) -> None:
        self.closing: dict[int, int] = {}
        self._offsets = [-1]
        self._innermost = [-1]
        stack = [-1]
        for bracket in re.finditer(r"[()\[\]{}]", bare):
            if bracket[0] in "([{":
                stack.append(bracket.start())
            elif len(stack) > 1:
                self.closing[stack.pop()] = bracket.start()
            self._offsets.append(bracket.start())
            self._innermost.append(stack[-1])

    def around(self, offset: int) -> int:
        """The offset of the innermost open bracket, or -1."""
        return self._innermost[bisect_left(self._offsets, offset) - 1]
