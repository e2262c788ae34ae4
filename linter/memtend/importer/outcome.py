"""What became of each source of an import, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from memtend.core import layout
from memtend.core.text import count
from memtend.importer import ledger, vetting
from memtend.importer.items import FACT, HISTORY, PERSONAL, RULE, SKILL, THREAD, Item, Skip

# Each kind's noun in a message, and its key in JSON.
_KINDS = {
    RULE: ("rule", "rules"),
    FACT: ("fact", "facts"),
    THREAD: ("thread", "threads"),
    HISTORY: ("history item", "history"),
    SKILL: ("skill", "skills"),
    PERSONAL: ("personal preference", "preferences"),
}
_LINES_SHOWN = 5


class Outcome:
    def __init__(self, name: str) -> None:
        self.source = vetting.label(name)
        self.added: Counter[str] = Counter()
        self.verdicts: Counter[str] = Counter()
        self.ids: list[str] = []
        self.pages: list[str] = []
        self.personal: list[Item] = []
        self.skipped: list[Skip] = []
        self.set_aside: list[Skip] = []
        self.failures: list[Skip] = []

    def fail(self, line: int, message: str, cure: str) -> "Outcome":
        self.failures.append(Skip(line, vetting.shown(f"{message}; {cure}" if cure else message)))
        return self

    def skip(self, reason: str) -> "Outcome":
        self.skipped.append(Skip(0, vetting.shown(reason)))
        return self

    def place(self, lines: Sequence[int]) -> str:
        shown = [str(line) for line in lines[:_LINES_SHOWN] if line] + ["…"] * (len(lines) > _LINES_SHOWN)
        return f"{self.source}:{','.join(shown)}" if shown else self.source


def messages(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        merged = outcome.verdicts[ledger.DUPLICATE]
        if parts := [*_counts(outcome.added), *([f"{count(merged, 'duplicate')} merged"] if merged else [])]:
            yield f"{outcome.source}: {', '.join(parts)}"
    for outcome in outcomes:
        reasons: dict[str, list[int]] = {}
        for line, reason, _ in sorted(outcome.skipped):
            reasons.setdefault(reason, []).append(line)
        yield from (f"skipped {outcome.place(lines)}: {reason}" for reason, lines in reasons.items())
    added = _total(outcomes)
    known = sum(outcome.verdicts[ledger.KNOWN] for outcome in outcomes)
    summary = f"imported {', '.join(_counts(added))}" if added else "nothing new to import"
    yield f"{summary}; {count(known, 'item')} came in earlier" if known else summary
    if added[RULE]:
        yield f"The originals are unchanged. Read {layout.INSTRUCTIONS}, then trim them, or agents get each rule twice."


def warnings(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        for line, reason, _ in outcome.set_aside:
            yield f"{outcome.place([line])}: set aside, because it {reason}; a person should remove or reword it"
        yield from (f"{outcome.place([line])}: not imported: {reason}" for line, reason, _ in outcome.failures)


def as_json(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    def listed(field: str) -> list[dict[str, Any]]:
        return [
            {"source": outcome.source, "line": line or None, "reason": reason}
            for outcome in outcomes
            for line, reason, _ in sorted(getattr(outcome, field))
        ]

    def tally(added: Counter[str], verdicts: Counter[str]) -> dict[str, int]:
        kinds = {key: added[kind] for kind, (_, key) in _KINDS.items()}
        return kinds | {"duplicates": verdicts[ledger.DUPLICATE], "known": verdicts[ledger.KNOWN]}

    return {
        "summary": tally(_total(outcomes), sum((outcome.verdicts for outcome in outcomes), Counter())),
        "sources": [
            {"source": each.source, **tally(each.added, each.verdicts), "ids": each.ids, "pages": each.pages}
            for each in outcomes
        ],
        "skipped": listed("skipped"),
        "set_aside": listed("set_aside"),
        "failed": listed("failures"),
    }


def _total(outcomes: Sequence[Outcome]) -> Counter[str]:
    return sum((outcome.added for outcome in outcomes), Counter())


def _counts(added: Counter[str]) -> list[str]:
    return [count(added[kind], noun) for kind, (noun, _) in _KINDS.items() if added[kind]]
