"""The result of one lint run, and its text and JSON forms."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from memtend.core.text import count, printable
from memtend.lint.rule import ERROR, LEVELS, NOTE, WARNING, Finding
from memtend.lint.rules.safety import CREDENTIAL, ROTATE

# Takes text and what it is: a level, "place" or "aside".
Paint = Callable[[str, str], str]

_NOTES_SHOWN = 3


def unpainted(text: str, _role: str) -> str:
    return text


class Outcome(NamedTuple):
    """`notices` are said once per run. `scanned` is set when files were scanned instead of a memory."""

    findings: Sequence[Finding]
    live: int = 0
    archived: int = 0
    sessions: int = 0
    notices: Sequence[str] = ()
    scanned: int | None = None

    def tally(self, level: str) -> int:
        return sum(found.level == level for found in self.findings)

    def fails(self, strict: bool = False) -> bool:
        return bool(self.tally(ERROR) or (strict and self.tally(WARNING)))

    @property
    def all_notices(self) -> list[str]:
        leaked = any(found.message.startswith(CREDENTIAL) for found in self.findings)
        return [*self.notices, ROTATE] if leaked else [*self.notices]

    def as_json(self) -> dict[str, Any]:
        sizes = {"live": self.live, "archived": self.archived, "sessions": self.sessions}
        keys = ("rule", "level", "path", "line", "column", "fact", "message", "detail", "help")
        return {
            "summary": sizes | {f"{level}s": self.tally(level) for level in LEVELS},
            "findings": [{key: getattr(found, key) for key in keys} for found in self.findings],
            "notices": self.all_notices,
        }

    def as_text(self, fold: bool = True, paint: Paint = unpainted) -> str:
        return "\n".join([*describe(self.findings, fold, paint), self.closing])

    @property
    def closing(self) -> str:
        return "\n".join(map(inert, [*self.all_notices, self.summary]))

    @property
    def summary(self) -> str:
        tallies = [count(self.tally(level), level) for level in LEVELS if level != NOTE or self.tally(NOTE)]
        if self.scanned is not None:
            return f"{count(self.scanned, 'file')} scanned: {', '.join(tallies)}"
        return f"{self.live} live, {self.archived} archived, {count(self.sessions, 'session')}: {', '.join(tallies)}"


def describe(findings: Sequence[Finding], fold: bool = True, paint: Paint = unpainted) -> Iterator[str]:
    """Lines for a person. A run of findings with one cure gets one help line."""
    for (level, rule, help), run in groupby(findings, lambda found: (found.level, found.rule, found.help)):
        alike = list(run)
        is_folded = fold and level == NOTE and len(alike) > _NOTES_SHOWN
        for found in alike[:1] if is_folded else alike:
            place = paint(inert(f"{found.path}:{found.line}:{found.column}:"), "place")
            yield f"{place} {paint(f'{level}:', level)} {inert(found.message)} {paint(f'[{rule}]', 'aside')}"
            if found.detail:
                yield f"  {inert(found.detail)}"
        if is_folded:
            yield f"  and {len(alike) - 1} more like it; --verbose lists them"
        yield paint(f"  help: {inert(help)}", "aside")


def inert(text: str) -> str:
    """One line that neither a terminal nor a CI runner takes for a command."""
    line = printable(text).replace("\n", " ").replace("##vso[", "## vso[").replace("##[", "## [")
    return f"./{line}" if line.lstrip().startswith("::") else line
