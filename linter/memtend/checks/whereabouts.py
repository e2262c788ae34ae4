"""Where a name or file that a fact claims seems to have gone."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from memtend.checks.code import Code
from memtend.checks.drift import NO_FILE, NO_NAME, ONLY_COMMENT, ONLY_USED, Failure, other_homes
from memtend.checks.items import PINS, USES
from memtend.store import renames

# Each lead costs a search and some lexing, and nobody reads more of them than this at once.
_MOST_LEADS = 100
_LIKENESS = 0.75


class Lead(NamedTuple):
    """A file that git saw renamed, another file that has the name, or a like name in the same file."""

    path: str = ""
    is_rename: bool = False
    name: str = ""

    @property
    def message(self) -> str:
        if self.is_rename:
            return f"git shows it renamed to {self.path}"
        if self.name:
            return f"it may now be called {self.name}"
        return f"it seems to have moved to {self.path}" if self.path else ""


def leads(failures: Sequence[Failure], code: Code, head: str = "") -> dict[Failure, Lead]:
    """`head` is the commit that `code` is of, if it is of one."""
    gone = {failure.check.path for failure in failures if failure.verdict == NO_FILE}
    renamed = renames.follow(code.root, gone, code.exists, head)
    found = {each: Lead(renamed[each.check.path], is_rename=True) for each in failures if each.check.path in renamed}
    lost = [each for each in failures if each.verdict in (NO_FILE, NO_NAME, ONLY_COMMENT, ONLY_USED)]
    return found | _name_leads([each for each in lost if each.check.name and each not in found][:_MOST_LEADS], code)


def _name_leads(lost: list[Failure], code: Code) -> dict[Failure, Lead]:
    # One that may move has been looked for already, and a name that is only used is in many files.
    sought = [each for each in lost if not each.check.may_move and each.check.kind != USES]
    code.search([each.check.name for each in sought])
    found = {}
    for failure in lost:
        home = next(other_homes(failure.check, code), "") if failure in sought else ""
        found[failure] = Lead(home) if home else Lead(name=_like_name(failure, code))
    return found


def _like_name(failure: Failure, code: Code) -> str:
    if failure.check.kind == PINS:
        return ""
    symbols, name = code.symbols(failure.check.path), failure.check.name.rpartition(".")[2]
    others = [other for other in symbols.names() if other != name]
    return next(filter(symbols.defines, get_close_matches(name, others, cutoff=_LIKENESS)), "")
