"""What an import reads, and what it makes of it."""

from typing import NamedTuple

# Where an item goes.
RULE, FACT, THREAD, HISTORY, SKILL, PERSONAL = "rule", "fact", "thread", "history", "skill", "personal"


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
    formalizes: tuple[str, ...] = ()


class Item(NamedTuple):
    """One rule, fact, task or piece of history, from `line` to `last_line` of its document.

    `lead` is the line that introduces its list, `marker` its bullet or number, `section` a fact's kind.
    `key` is its fingerprint, and `loose_key` the one that a ledger of 0.1.0 would hold.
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
    loose_key: str = ""


class Skip(NamedTuple):
    """Something that was not imported. Line 0 stands for the whole file."""

    line: int
    reason: str
    is_record: bool = False


Reading = list[Item | Skip]
