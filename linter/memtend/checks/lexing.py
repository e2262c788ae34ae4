"""Telling code from comments and strings, with Pygments. It is slow to import, so only a cache miss comes here."""

import re
from bisect import bisect_left
from functools import cache, cached_property
from typing import NamedTuple

from pygments import lexers
from pygments.lexer import Lexer
from pygments.token import Comment, Other, String, _TokenType

from memtend.checks.definitions import CONTEXT

# Takes the place of each character of a string in `Lexed.bare`.
IN_STRING = "\x01"

# Looking a lexer up by file name reads every installed package's metadata, and some endings have several lexers.
_ENDINGS = {
    "python": "py pyi",
    "javascript": "js mjs cjs",
    "jsx": "jsx",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "java": "java",
    "kotlin": "kt kts",
    "go": "go",
    "rust": "rs",
    "c": "c",
    "cpp": "h cc cpp cxx hh hpp hxx",
    "csharp": "cs",
    "ruby": "rb rake gemspec",
    "php": "php",
    "bash": "sh bash zsh",
    "json": "json jsonc",
    "yaml": "yml yaml",
    "toml": "toml",
    "properties": "properties",
    "ini": "ini cfg",
    "xml": "xml csproj props",
    "sql": "sql",
    "text": "txt md rst",
}
_LANGUAGES = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
_INTERPRETERS = {"sh": "bash", "python": "python", "node": "javascript", "ruby": "ruby", "php": "php"}


class _Brackets(NamedTuple):
    """Where each bracket is, which one is open after it (or -1), and where each opening one closes."""

    offsets: list[int]
    innermost: list[int]
    closing: dict[int, int]


class Lexed:
    """Two views of a text, both with its offsets. `code` has no comments; `bare` has no strings either."""

    def __init__(self, language: str, code: str, bare: str) -> None:
        self.language = language
        self.code = code
        self.bare = bare

    def in_string(self, offset: int) -> bool:
        return self.bare[offset] != self.code[offset]

    def head(self, start: int) -> str:
        """What stands before an offset in its statement, on its line."""
        return re.split(r"[\n;{}]", self.bare[max(0, start - CONTEXT) : start])[-1]

    def tail(self, end: int) -> str:
        return self.bare[end : end + CONTEXT]

    def opening(self, offset: int) -> str:
        """The text that ends with the innermost bracket around an offset; "" if there is none."""
        brackets = self._brackets
        innermost = brackets.innermost[bisect_left(brackets.offsets, offset) - 1]
        return self.bare[max(0, innermost - CONTEXT) : innermost + 1]

    def closing(self, bracket: int) -> int | None:
        return self._brackets.closing.get(bracket)

    @cached_property
    def _brackets(self) -> _Brackets:
        found, stack = _Brackets([-1], [-1], {}), [-1]
        for bracket in re.finditer(r"[()\[\]{}]", self.bare):
            if bracket[0] in "([{":
                stack.append(bracket.start())
            elif len(stack) > 1:
                found.closing[stack.pop()] = bracket.start()
            found.offsets.append(bracket.start())
            found.innermost.append(stack[-1])
        return found


def lex(path: str, text: str) -> Lexed:
    language = _language(path, text)
    lexer = _lexer(language, "<?" not in text)
    code, bare = [], []
    for _, kind, piece in lexer.get_tokens_unprocessed(text if text.endswith("\n") else f"{text}\n"):
        role = _role(kind)
        kept = re.sub(r"[^\n]", " ", piece) if role is Comment else piece
        code.append(kept)
        bare.append(IN_STRING * len(piece) if role is String else kept)
    return Lexed(language, "".join(code), "".join(bare))


def _language(path: str, text: str) -> str:
    name = path.rpartition("/")[2]
    if known := _LANGUAGES.get(name.rpartition(".")[2].lower()):
        return known
    if name == ".env" or name.startswith(".env."):
        return "bash"
    if shebang := re.match(rf"#!.{{0,80}}?({'|'.join(_INTERPRETERS)})[\d.]*\b", text):
        return _INTERPRETERS[shebang[1]]
    found = lexers.find_lexer_class_for_filename(name)
    return found.aliases[0] if found and found.aliases else "text"


@cache
def _lexer(language: str, starts_in_code: bool) -> Lexer:
    """Without `startinline`, PHP's lexer waits for an opening tag. The others ignore it."""
    return lexers.get_lexer_by_name(language, startinline=starts_in_code)


@cache
def _role(kind: _TokenType) -> _TokenType | None:
    """Pygments files C's macros and Rust's attributes under comments, and docstrings and symbols under strings."""
    family = set(kind.split())  # the kind, and those that it is a case of
    if family & {Comment.Preproc, Comment.PreprocFile, String.Symbol}:
        return None
    if family & {Comment, String.Doc}:
        return Comment
    return String if family & {String, Other} else None
