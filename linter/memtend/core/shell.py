"""Just enough of the shell's grammar to see which commands a line runs, where, and which files it writes."""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

ELIDED = "…"
# A word with its quotes, a comment, a redirection or an operator.
_TOKEN = (
    r"""(?!#|\d>)(?:\(REDACTED\)|'[^']*+'|"(?:[^"\\]|\\.)*+"|\$\([^()]*+\)|\\.|[^\s;|&()>])++"""
    r"|#[^\n]*|\d?>&[\d-]|&&|\|\||&?\d?>>?|[;|&\n()]"
)
_HEREDOC = r"""(?<!<)<<-?[ \t]*\\?['"]?([A-Za-z_][\w-]*)"""
_OPERATORS = ("&&", "||", ";", "|", "&", "\n", "(", ")")
_END = ""
_KEYWORDS = ("if", "then", "else", "elif", "do", "while", "until", "!", "{", "time")


class Part(NamedTuple):
    """One simple command. `settings` are the NAME=value words before it, and `joint` is the operator after it."""

    words: tuple[str, ...]
    settings: tuple[str, ...]
    writes: tuple[str, ...]
    folder: str
    joint: str


def parts(line: str, folder: str = "") -> list[Part]:
    """A `cd` is no part: it moves those after it. The bodies of here-documents must have been taken out."""
    found: list[Part] = []
    outer_folders: list[str] = []
    for words, writes, joint in _commands(line):
        if words[:1] in (["cd"], ["pushd"]):
            folder = inside(folder, words[-1]) if words[1:] else ""
        elif words or writes:
            found.append(_part(words, writes, folder, joint))
        elif joint == "&":
            _send_subshell_to_background(found)
        if joint == "(":
            outer_folders.append(folder)
        elif joint == ")" and outer_folders:
            folder = outer_folders.pop()
    return found


def left_running(line: list[Part]) -> list[Part]:
    """The parts that `&` sends to the background, unless a later `wait` sees them end."""
    running: list[Part] = []
    job: list[Part] = []
    for part in line:
        if part.words[:1] == ("wait",):
            running = []
        job.append(part)
        if part.joint == "&":
            running += job
        if part.joint not in ("&&", "||", "|"):
            job = []
    return running


def rendered(line: list[Part], folder: str = "") -> str:
    """A command line that `parts` reads back as these, from `folder`."""
    words: list[str] = []
    for part in line:
        if part.folder != folder:
            target = part.folder if not folder or part.folder[:1] in "/~$" else posixpath.relpath(part.folder, folder)
            words += ["cd", f'"{target}"' if " " in target else target, "&&"]
            folder = part.folder
        words += [*part.settings, *part.words]
        words += [f"> {path}" for path in part.writes]
        words.append(";" if part.joint in (_END, "(", ")") else part.joint)
    return " ".join(words).removesuffix(" ;")


def standalone(line: list[Part]) -> str:
    """A command to give to a reader: it writes no output to a file, and leaves the shell in the root."""
    text = rendered([part._replace(joint="&&", writes=()) for part in line]).removesuffix(" &&")
    return f"({text})" if line[-1].folder else text


def inside(folder: str, path: str) -> str:
    """A path given in `folder`, as seen from the root, which is ""."""
    path = unquoted(path)
    joined = path if path.startswith(("~", "$")) else posixpath.join(folder, path)
    normal = posixpath.normpath(joined)
    return "" if normal == "." else normal


def unquoted(word: str) -> str:
    return word.strip("'\"")


def without_documents(line: str) -> str:
    """The line without the bodies of its here-documents."""
    if "<<" not in line:
        return line
    kept = []
    awaited: list[str] = []
    for row in line.split("\n"):
        if not awaited:
            kept.append(row)
            awaited = re.findall(_HEREDOC, row)[::-1]
        elif row.strip() == awaited[-1]:
            awaited.pop()
    return "\n".join(kept)


def _commands(line: str) -> Iterator[tuple[list[str], list[str], str]]:
    """The words and the written files between one operator and the next, and that next operator."""
    words: list[str] = []
    writes: list[str] = []
    tokens = iter([*re.findall(_TOKEN, line.replace("\\\n", " ")), _END])
    for token in tokens:
        if token in _OPERATORS or token == _END:
            yield words, writes, token
            words, writes = [], []
        elif token.endswith(">"):
            target = next(tokens, "")
            if target and not target.startswith("/dev/"):
                writes.append(target)
        elif token.startswith("<<<"):
            words.append(f"<<<{ELIDED}")
            if token == "<<<":
                next(tokens, "")
        elif _is_word(token, is_first=not words):
            words.append(token)


def _is_word(token: str, *, is_first: bool) -> bool:
    """Not a comment, a redirection such as `2>&1`, or a keyword such as `then`."""
    return not token.startswith("#") and token[-3:-1] != ">&" and not (is_first and token in _KEYWORDS)


def _part(words: list[str], writes: list[str], folder: str, joint: str) -> Part:
    settings = tuple(takewhile(_is_setting, words))
    return Part(tuple(words[len(settings) :]), settings, tuple(writes), folder, ";" if joint == "\n" else joint)


def _send_subshell_to_background(found: list[Part]) -> None:
    """In `(server) &`, the `&` belongs to the last part before the bracket."""
    if found and found[-1].joint == ")":
        found[-1] = found[-1]._replace(joint="&")


def _is_setting(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()
