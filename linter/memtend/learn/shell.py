"""Just enough of the shell's grammar to see which commands a line runs, where, and which files it writes."""

import posixpath
import re
from typing import NamedTuple

ELIDED = "…"
_TOKEN = (
    r"""(?!#|\d>)(?:\(REDACTED\)|'[^']*+'|"(?:[^"\\]|\\.)*+"|\$\([^()]*+\)|\\.|[^\s;|&()>])++"""
    r"|#[^\n]*|\d?>&[\d-]|&&|\|\||&?\d?>>?|[;|&\n()]"
)
_HEREDOC = r"""(?<!<)<<-?[ \t]*\\?['"]?([A-Za-z_][\w-]*)"""
_OPERATORS = ("&&", "||", ";", "|", "&", "\n", "(", ")")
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
    found = []
    words: list[str] = []
    writes: list[str] = []
    outer: list[str] = []
    tokens = iter([*re.findall(_TOKEN, line.replace("\\\n", " ")), ""])
    for token in tokens:
        if token in _OPERATORS or not token:
            count = next((n for n, word in enumerate(words) if not _is_setting(word)), len(words))
            if words[:1] in (["cd"], ["pushd"]):
                folder = inside(folder, words[-1]) if words[1:] else ""
            elif words or writes:
                joint = ";" if token == "\n" else token
                found.append(Part(tuple(words[count:]), tuple(words[:count]), tuple(writes), folder, joint))
            elif token == "&" and found and found[-1].joint == ")":
                found[-1] = found[-1]._replace(joint=token)
            if token == "(":
                outer.append(folder)
            elif token == ")" and outer:
                folder = outer.pop()
            words, writes = [], []
        elif token.endswith(">"):
            writes += [target for target in [next(tokens, "")] if target and not target.startswith("/dev/")]
        elif token.startswith("<<<"):
            words.append(f"<<<{ELIDED}")
            if token == "<<<":
                next(tokens, "")
        elif not token.startswith("#") and token[-3:-1] != ">&" and (words or token not in _KEYWORDS):
            words.append(token)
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
        redirections = [word for target in part.writes for word in (">", target)]
        words += [*part.settings, *part.words, *redirections, ";" if part.joint in ("", "(", ")") else part.joint]
    return " ".join(words).removesuffix(" ;")


def standalone(line: list[Part]) -> str:
    """A command to give to a reader: it writes no output to a file, and leaves the shell in the root."""
    text = rendered([part._replace(joint="&&", writes=()) for part in line]).removesuffix(" &&")
    return f"({text})" if line[-1].folder else text


def inside(folder: str, path: str) -> str:
    """A path given in `folder`, as seen from the root, which is ""."""
    path = unquoted(path)
    joined = path if path.startswith(("~", "$")) else posixpath.join(folder, path)
    return "" if (normal := posixpath.normpath(joined)) == "." else normal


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


def _is_setting(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()
