"""What the steps of an import hand to each other: documents, the items cut from them, and each source's outcome."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memtend.core.text import one_line, printable
from memtend.secrets.scanner import redact

# Where an item goes.
RULE, FACT, THREAD, HISTORY, SKILL, PERSONAL = "rule", "fact", "thread", "history", "skill", "personal"
# What the ledger says of an item: not seen yet, imported from this source before, or in the memory from elsewhere.
NEW, KNOWN, DUPLICATE = "new", "known", "duplicate"

# In characters. More than this is a document, and not a statement.
LONGEST_FACT = 2000

_LINES_SHOWN = 5


class Document(NamedTuple):
    """A source file. `name` is its path in the repository, or with `is_outside` a label that gives no folder away.

    `form` is one of the forms in `sources`. `scope` says where its rules apply, if its place alone limits them.
    """

    name: str
    text: str
    form: str
    scope: str = ""
    folder: str = ""
    is_outside: bool = False
    is_named: bool = False


class Record(NamedTuple):
    """What ties a fact to one ADR or note, so that a later import can follow a change to it.

    Links are ADR numbers or file stems.
    """

    anchor: str = ""
    number: str = ""
    is_retired: bool = False
    replaces: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()


class Item(NamedTuple):
    """One rule, fact, task or piece of history, from `line` to `last_line` of its document.

    `lead` is the line that introduces its list, `marker` its bullet or number, `section` a fact's kind.
    `scope` says in words where it applies, and `globs` are a fact's files. `key` is its fingerprint.
    A fact's or task's `parts` are the blocks that it was made of, which are kept as history if it cannot be stored.
    """

    kind: str
    text: str
    line: int
    last_line: int
    headings: tuple[str, ...] = ()
    lead: str = ""
    marker: str = ""
    scope: str = ""
    date: str = ""
    section: str = "decision"
    record: Record | None = None
    key: str = ""
    redacted: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()
    parts: tuple["Item", ...] = ()


class Skip(NamedTuple):
    """Something that was not imported, or with `is_record` only as history. Line 0 stands for the whole file."""

    line: int
    reason: str
    is_record: bool = False


Reading = list[Item | Skip]


class Outcome:
    """What became of one source. `added` counts items by kind, and `verdicts` by what the ledger said."""

    def __init__(self, name: str) -> None:
        self.source = label(name)
        self.added: Counter[str] = Counter()
        self.verdicts: Counter[str] = Counter()
        self.ids: list[str] = []
        self.pages: list[str] = []
        self.personal: list[Item] = []
        self.skipped: list[Skip] = []
        self.set_aside: list[Skip] = []
        self.failures: list[Skip] = []

    def fail(self, line: int, message: str, cure: str) -> "Outcome":
        self.failures.append(Skip(line, safe_line(f"{message}; {cure}" if cure else message)))
        return self

    def skip(self, reason: str) -> "Outcome":
        self.skipped.append(Skip(0, safe_line(reason)))
        return self

    def place(self, lines: Sequence[int]) -> str:
        """As in "notes.md:3,9"."""
        shown = [str(line) for line in lines[:_LINES_SHOWN] if line]
        if len(lines) > _LINES_SHOWN:
            shown.append("…")
        return f"{self.source}:{','.join(shown)}" if shown else self.source


def safe_line(text: str) -> str:
    """One line that may be printed or stored."""
    return redact(one_line(printable(text.encode(errors="replace").decode())))[0]


def anchor(title: str) -> str:
    """Names a part of a source in a footer."""
    return "-".join(re.findall(r"\w+", redact(title)[0].lower())[:12])


def label(name: str) -> str:
    """A source's name as memory holds it, percent-encoded so that it stays within a footer, a heading or a line."""
    return re.sub(r"[^\w./@+:~()-]", _percent_encoded, safe_line(name))


def _percent_encoded(character: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in character[0].encode())
