"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from memtend.model.facts import Fact

if TYPE_CHECKING:
    from memtend.lint.subject import Subject

ERROR, WARNING, NOTE = LEVELS = ("error", "warning", "note")


class Finding(NamedTuple):
    """Where, what, and what to do. The engine fills in `rule`, and `level` and `help` where they are empty."""

    path: str
    line: int
    message: str
    column: int = 1
    fact: str | None = None
    detail: str = ""
    help: str = ""
    level: str = ""
    rule: str = ""


Check = Callable[["Subject"], Iterable[Finding]]


class Rule(NamedTuple):
    """`level` is the highest that it reports."""

    id: str
    level: str
    summary: str
    help: str
    check: Check


def rule(rule_id: str, level: str, summary: str, help: str) -> Callable[[Check], Rule]:
    return lambda check: Rule(rule_id, level, summary, help, check)


def about(fact: Fact, message: str, detail: str = "", help: str = "", level: str = "") -> Finding:
    """A finding at a fact's footer."""
    return Finding(fact.path, fact.footer_line, message, fact.footer_column, fact.id, detail, help, level)


def place(fact: Fact) -> str:
    return f"{fact.path}:{fact.footer_line}"
