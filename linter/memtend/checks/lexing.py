"""Telling code from comments and strings, with Pygments. It is slow to import, so only a cache miss comes here."""

import re
from functools import cache
from typing import NamedTuple

from pygments import lexers
from pygments.lexer import Lexer
from pygments.token import Comment, Other, String, _TokenType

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


class Lexed(NamedTuple):
    """Two views of a text, both with its offsets. `code` has no comments; `bare` has no strings either."""

    language: str
    code: str
    bare: str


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
    if kind in Comment.Preproc or kind in Comment.PreprocFile or kind in String.Symbol:
        return None
    if kind in Comment or kind in String.Doc:
        return Comment
    return String if kind in String or kind in Other else None
