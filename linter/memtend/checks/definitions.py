"""Whether a name is being defined where it stands. A few rules about the words around it serve every language."""

import re
from typing import TYPE_CHECKING

from memtend.core.text import pattern

if TYPE_CHECKING:
    from memtend.checks.lexing import Lexed

# How far the rules look before and after a name.
CONTEXT = 300

# Languages that declare with a type and no keyword: `static int retry(`.
TYPE_FIRST = ("c", "cpp", "csharp", "java", "dart", "groovy", "objective-c", "protobuf", "php")
_TYPE_FIRST_FILES = (".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".java")
_SCRIPTS = ("javascript", "jsx", "typescript", "tsx")
# Languages in which `retry(...) {` can only be a definition.
_BARE_FUNCTIONS = (*TYPE_FIRST, *_SCRIPTS, "bash")

# These match what stands before a name.
_KEYWORD = pattern(
    r"(?:(?<![\w.])(?:def|defp|defmodule|class|fn|fun|func|function|sub|struct|union|enum|interface|trait|protocol"
    r"|record|type|typealias|object|module|mod|namespace|const|let|var|val|(?:let|static) mut|message|service"
    r"|macro_rules!|alias)(?:\s*\*\s*|\s+&?)|#\s*define\s+|\bfunc\s*\([^()]*\)\s*|\bdef\s+\w+\."
    r"|\bfun\s[^(=]*[.>]\s*|\bclass\s(?:[\w:]+::|[A-Z_]+\s)|\btypedef\s[^()]*\(\s*\*"
    r"|\b(?:attr_\w+|scope|define_method)[ (][:\w, ]*:|(?i:\b(?:table|view)\s+(?:if not exists\s+)?))\$?$"
)
_IMPORT = pattern(r"\s*(?:pub\s+)?(?:import|from|use|package|#\s*include)\s")
_TYPE = pattern(r"[\w\s<>\[\],.?*&:@\\]*(?:[\w>\]?]\s++|[\w>]\s*+[*&]++\s*+)(?:\w+::)*\$?")
_STATEMENT = pattern(
    r"\b(?:return|new|throw|throws|else|case|goto|await|yield|delete|in|is|as|if|while|switch|for|do|extends|echo"
    r"|implements|instanceof|assert|using)\b|\s[<>?:&]+\s"
)
_MODIFIERS = pattern(r"\s*(?:(?:pub(?:\(\w+\))?|public|private|protected|static|readonly|abstract)\s+)*[$#]?")
ENUM = pattern(r"\benum\b[^;(){}]*\{$")
_GO_LIST = pattern(r"\b(?:struct|interface|const|var|type)\s*[({]$")
_CLASS = pattern(r"\b(?:class|interface|type)\s[^;(){}]*\{$")
_ANNOTATION = pattern(r"(?<!else)(?<!try)(?<=[\w?]): *[&*]?$")
_NO_HEADING = pattern(r"|[{)\x01#].*|(?:public|private|protected):")

# These match what follows a name.
ASSIGNED = pattern(
    r"(?:\[\w*\]|\s*+\{\s*get;[^{}]*\}|[?!]?[ \t]*+:(?![:=])(?:[^=\n,;(){}\[\]]|\[[^\]\n]*\])+?)?"
    r"\s*+(?:[:?]|\|\|)?=(?![=>~])"
)
_REQUIRED = pattern(r"\s*=\s*(?:await import|require)\(")
_GIVEN = pattern(r"[\"'\]]*[ \t]*(?:[:?]?=(?!=)|\??:(?!:)|>)|[\"'],")
_USED_AS_TYPE = pattern(r"[ \t]+\w|[.>]")
_BODY = pattern(r"\s*(?::[^;{}=]+|(?:throws|const|noexcept|override|where)\b[^;{}]*)?\{")


def may_be_definition(path: str, text: str, start: int, end: int) -> bool:
    """A guess that needs no lexer. It is false where the name is only imported, called on something or passed on."""
    line = max(0, start - CONTEXT, text.rfind("\n", max(0, start - CONTEXT), start) + 1)
    head = re.split(r"[;{}]", text[line:start])[-1]
    if _KEYWORD().search(head):
        return True
    if _USED_AS_TYPE().match(text, end) and path.endswith(_TYPE_FIRST_FILES):
        return False
    if _GIVEN().match(text, end):
        return True
    if path.endswith((".py", ".rb")) or _STATEMENT().search(head) or _IMPORT().match(head):
        return False
    return not head.endswith((".", "(", "->", "!")) and "=" not in head and head.count("(") == head.count(")")


def has_keyword(source: "Lexed", start: int) -> bool:
    return not source.in_string(start) and _KEYWORD().search(source.head(start)) is not None


def is_definition(source: "Lexed", start: int, end: int) -> bool:
    head, tail, opening = source.head(start), source.tail(end), source.opening(start)
    is_import = _IMPORT().match(head) or _IMPORT().match(opening.rpartition("\n")[2]) or _REQUIRED().match(tail)
    if source.in_string(start) or is_import or _ANNOTATION().search(head):
        return False
    if keyword := _KEYWORD().search(head):
        # In C, `struct point *p` and `const Point p` only use the type.
        is_type = source.language in ("c", "cpp", "csharp") and re.match(r"[ \t]+[\w*&]|[*&]", tail)
        return not is_type or "define" in keyword[0] or keyword[0].startswith("class")
    if opening.endswith("(") and not _GO_LIST().search(opening):
        return False
    return (
        ASSIGNED().match(tail) is not None
        or _is_member(source.language, head, tail, opening)
        or _is_typed(source, start, end)
        or _has_body(source, head, end)
    )


def owners(source: "Lexed", start: int) -> set[str]:
    """The words before an offset on its line, and those declared by the lines that it is indented under."""
    *above, own = source.bare[:start].split("\n")
    found, depth = set(re.findall(r"\w+", own[-CONTEXT:])), len(own) - len(own.lstrip())
    for line in reversed(above):
        indent = len(line) - len(line.lstrip())
        if indent < depth and not _NO_HEADING().fullmatch(line.strip()):
            found.update(re.findall(r"\w+", re.split(r"\(|\bextends\b", line[:CONTEXT])[0]))
            depth = indent
    return found


def _is_member(language: str, head: str, tail: str, opening: str) -> bool:
    """A field, a key, an entry of an enum or of one of Go's lists, or a method with no body."""
    entry = head.rpartition(",")[2] if opening.endswith("{") else head
    if not (_MODIFIERS().fullmatch(entry) or entry.strip() == "case"):
        return False
    if ENUM().search(opening) or (language == "go" and _GO_LIST().search(opening)):
        return True
    if language in _SCRIPTS and _CLASS().search(opening) and re.match(r"\??[(<;]", tail):
        return True
    return entry.strip() != "case" and re.match(r"[?!]?:(?!:)", tail) is not None


def _is_typed(source: "Lexed", start: int, end: int) -> bool:
    if source.language not in TYPE_FIRST:
        return False
    before, tail = source.bare[max(0, start - CONTEXT) : start], source.tail(end)
    if before.rstrip(" ").endswith("}") and tail.startswith(";"):  # the end of a typedef
        return True
    # A formatter may leave the type on the line above.
    head = source.head(start) if source.head(start).strip() else re.split(r"[;{}]", before)[-1]
    head = re.sub(r"@\w+\([^()]*\)|(?<=\s)\([\w\s,?<>]+,[\w\s?<>]+\)", "T", head)
    has_type = _TYPE().fullmatch(head) and not _STATEMENT().search(head)
    return bool(has_type and re.match(r"(?:<[\w, ]*>)?\s*(?:[(;\[{]|=>)", tail))


def _has_body(source: "Lexed", head: str, end: int) -> bool:
    if source.language not in _BARE_FUNCTIONS or _STATEMENT().search(head):
        return False
    parameters = re.match(r"\s*(?:<[^()]*>)?\(", source.tail(end))
    if not (parameters and re.fullmatch(r"(?:[\w\s*#~]|::)*", head.rpartition(",")[2])):
        return False
    closing = source.closing(end + parameters.end() - 1)
    return closing is not None and _BODY().match(source.tail(closing + 1)) is not None
