"""A command line as the shell would split it: simple commands, their words without quotes, and their redirections.

Nothing is expanded, and a line that the shell would refuse is read as far as it goes. Each character is read once.
"""

import posixpath
import re

from memtend.core.text import pattern

# Stands in a word for the output of a substitution.
UNKNOWN = "$(…)"
# Brackets that lie deeper are read as plain separators, which keeps the stack small.
_DEEPEST = 40
_KEYWORDS = ("if", "then", "else", "elif", "fi", "do", "done", "while", "until", "!", "{", "}", "coproc")
_ARITHMETIC = r"\(\((?:[^()]|\([^()]*+\))*+\)\)"
_BETWEEN_WORDS = pattern(
    rf"(?P<blank>(?:[ \t\r]|\\\r?\n)++|#[^\n]*+|{_ARITHMETIC})"
    r"|(?P<redirection>\d?(?:<<<|<<-?|[<>]&|>[>|]|[<>](?!\())|&>>?)"
    r"|(?P<operator>;;&?|;&|&&|\|[|&]?|[;&\n()])"
)
# In each of these two, the group that matched says what the piece is.
_SUBSTITUTION = rf"\${_ARITHMETIC}|(?P<opening>\$\()|`(?P<ticked>(?:[^`\\]|\\.)*+)`?|\\\r?\n"
_BARE_PIECE = pattern(
    rf"""(?P<plain>[^ \t\r\n;|&()<>'"`$\\]++)|'(?P<single>[^']*+)'?|\$'(?P<ansi>(?:[^'\\]|\\.)*+)'?|(?P<quote>\$?")"""
    rf"|{_SUBSTITUTION}|(?P<process>[<>]\()|(?<==)\([^()]*+\)|\\(?P<escaped>.?)|(?P<dollar>\$)",
    re.DOTALL,
)
_QUOTED_PIECE = pattern(rf"""{_SUBSTITUTION}|\\(?P<escaped>["`$\\])|(?P<plain>[^"`$\\]++|.)""", re.DOTALL)


class Command:
    """One simple command. `fed` is its here-documents and here-strings, and `piped` the command before its `|`."""

    def __init__(self, folder: str, piped: "Command | None" = None) -> None:
        self.folder = folder
        self.piped = piped
        self.substituted: Command | None = None  # the first whose output is a whole word of this one
        self.words: list[str] = []
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.error_outputs: list[str] = []
        self.fed: list[str] = []


def commands(line: str, folder: str = "") -> list[Command]:
    """All of them, those in substitutions included, each with the folder that `cd` has led to."""
    reader = _Reader(line, folder, [], 0)
    reader.read_commands()
    return reader.found


def joined(folder: str, path: str) -> str:
    """A path given in `folder`. One that starts with a variable or `~` could be anywhere, and stays as it is."""
    return posixpath.normpath(path if path.startswith(("~", "$")) else posixpath.join(folder, path))


class _Reader:
    def __init__(self, text: str, folder: str, found: list[Command], depth: int) -> None:
        self.text = text
        self.folder = folder
        self.found = found
        self.depth = depth
        self.at = 0
        self.last_folder = folder
        # Here-documents whose bodies start on the next line: the command, the closing word, what may
        # indent that word, and whether the body is expanded.
        self.awaited: list[tuple[Command, str, str, bool]] = []

    def read_commands(self, *, is_bracketed: bool = False) -> None:
        command = Command(self.folder)
        in_pattern = False  # of a `case`, up to its `)`
        while self.at < len(self.text):
            match = _BETWEEN_WORDS().match(self.text, self.at)
            if not match:
                word = self._word_of(command)
                in_pattern = word != "esac" if in_pattern else _add_word(command, word)
                continue
            self.at = match.end()
            if match.lastgroup == "redirection":
                self._redirect(command, match[0])
            elif match.lastgroup == "operator" and in_pattern:
                in_pattern = match[0] != ")"
            elif match[0] == ")" and is_bracketed:
                break
            elif match.lastgroup == "operator":
                command = self._after(command, match[0])
                in_pattern = match[0].startswith((";;", ";&"))
        self._finish(command)

    def _after(self, command: Command, operator: str) -> Command:
        """Ends a command, and starts the next."""
        if operator == "(":
            if command.words != ["time"]:
                command.words.clear()  # the name of a function that is being defined
            self._bracketed()
            return command
        self._finish(command)
        if operator == "\n":
            self._read_documents()
        if operator in ("|", "|&"):
            return Command(self.folder, command)
        goes_on = operator == "\n" and not command.words
        return Command(self.folder, command.piped if goes_on else None)

    def _finish(self, command: Command) -> None:
        words = command.words
        if words or command.outputs or command.error_outputs or command.inputs:
            self.found.append(command)
        if words[:1] == ["popd"] or words == ["cd", "-"]:
            self.folder, self.last_folder = self.last_folder, self.folder
        elif words[:1] in (["cd"], ["pushd"]):
            target = joined(self.folder, words[-1] if words[1:] else "~")
            # No real path is this long, and an endless row of `cd` must not cost more at each step.
            self.folder, self.last_folder = target if len(target) < 1024 else UNKNOWN, self.folder

    def _bracketed(self) -> None:
        if self.depth < _DEEPEST:
            folder = self.folder
            self.depth += 1
            self.read_commands(is_bracketed=True)
            self.depth -= 1
            self.folder = folder

    def _redirect(self, command: Command, written: str) -> None:
        operator = written.lstrip("0123456789")
        outputs = command.error_outputs if written.startswith("2") else command.outputs
        while self.text[self.at : self.at + 1] in (" ", "\t"):
            self.at += 1
        start = self.at
        target = self._word()
        if not target or command.words[:1] == ["[["]:
            return
        if operator == "<<<":
            command.fed.append(target)
        elif operator.startswith("<<"):
            indent = "\t" if operator == "<<-" else ""
            self.awaited.append((command, target, indent, target == self.text[start : self.at]))
        elif not (operator.endswith("&") and (target.isdigit() or target == "-")):
            (command.inputs if "<" in operator else outputs).append(target)

    def _read_documents(self) -> None:
        awaited, self.awaited = self.awaited, []
        for command, closing, indent, expands in awaited:
            rows = []
            while self.at < len(self.text):
                end = self.text.find("\n", self.at) + 1 or len(self.text)
                row = self.text[self.at : end]
                if row.lstrip(indent).rstrip("\r\n") == closing or (self.depth and row.startswith(f"{closing})")):
                    self.at += row.index(closing) + len(closing)
                    break
                rows.append(row)
                self.at = end
            body = "".join(rows)
            if expands and self.depth < _DEEPEST:
                body = self._inner(body)._quoted(closing="")
            command.fed.append(body)

    def _inner(self, text: str) -> "_Reader":
        return _Reader(text, self.folder, self.found, self.depth + 1)

    def _word_of(self, command: Command) -> str:
        known = len(self.found)
        word = self._word()
        if word == UNKNOWN and len(self.found) > known and not command.substituted:
            command.substituted = self.found[-1]
        return word

    def _word(self) -> str:
        pieces = []
        while match := _BARE_PIECE().match(self.text, self.at):
            self.at = match.end()
            pieces.append(self._piece(match))
        return "".join(pieces)

    def _quoted(self, closing: str = '"') -> str:
        pieces = []
        while match := _QUOTED_PIECE().match(self.text, self.at):
            self.at = match.end()
            if match[0] == closing:
                break
            pieces.append(self._piece(match))
        return "".join(pieces)

    def _piece(self, match: re.Match[str]) -> str:
        kind = match.lastgroup
        if kind is None:  # a continued line, arithmetic or an array
            return "" if match[0].startswith("\\") else UNKNOWN
        if kind == "quote":
            return self._quoted()
        if kind == "ansi":
            return match[kind].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
        if kind in ("opening", "process"):
            self._bracketed()
        elif kind != "ticked":
            return match[kind]
        elif self.depth < _DEEPEST:
            self._inner(re.sub(r"\\([`$\\])", r"\1", match[kind])).read_commands()
        return UNKNOWN


def _add_word(command: Command, word: str) -> bool:
    """Keywords are left out. Returns whether the patterns of a `case` begin here."""
    words = command.words
    if words or word not in _KEYWORDS:
        words.append(word)
    opens_case = len(words) == 3 and words[0] == "case" and word == "in"
    if opens_case or (len(words) == 2 and words[0] == "function") or words == ["time", "{"]:
        words.clear()
    return opens_case
