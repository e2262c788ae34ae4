"""The facts and threads of an import, and which of them supersede which."""

from collections.abc import Sequence
from typing import NamedTuple

from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.importer import adrs
from memtend.importer.items import Item


class Entry(NamedTuple):
    """A fact or thread of some source, new or not. `path` is the file to cite, or ""."""

    source: str
    path: str
    item: Item
    is_new: bool

    @property
    def mark(self) -> str:
        """The `source` field of its footer."""
        record = self.item.record
        return f"{self.source}#{record.anchor}" if record and record.anchor else self.source


class Planned(NamedTuple):
    entry: Entry
    id: str
    text: str


def fates_of(
    memory: Memory, entries: Sequence[Entry], created: Sequence[Planned], marked: dict[str, list[Fact]]
) -> dict[str, str]:
    """The successor of each id that this import supersedes, or "" for one that is just no longer true."""
    fates: dict[str, str] = {}
    made = {each.entry: each.id for each in created}
    known: list[tuple[Entry, str]] = []
    names: dict[tuple[str, str], str] = {}
    for entry in entries:
        if record := entry.item.record:
            earlier = next((fact.id for fact in marked.get(entry.mark, ())), "")
            if not (fact_id := made.get(entry, earlier)):
                continue
            if earlier not in ("", fact_id):
                fates[earlier] = fact_id
            known.append((entry, fact_id))
            for name in (
                record.number and str(int(record.number)),
                "" if record.anchor else adrs.stem(entry.source),
            ):
                names[_series(entry), name] = fact_id
    for entry, fact_id in known:
        record = entry.item.record
        assert record
        if record.is_retired:
            successors = _resolved(entry, record.replaced_by, names)
            fates[fact_id] = next((each for each in reversed(successors) if each != fact_id), fates.get(fact_id, ""))
        for old in _resolved(entry, record.replaces, names):
            if old != fact_id and not fates.get(old):
                fates[old] = fact_id
    return {old: new for old, new in fates.items() if old not in memory.successors}


def _series(entry: Entry) -> str:
    """Records are numbered within their ledger or folder."""
    return entry.source if entry.mark != entry.source else entry.source.rpartition("/")[0]


def _resolved(entry: Entry, links: Sequence[str], names: dict[tuple[str, str], str]) -> list[str]:
    return [names[_series(entry), link] for link in links if (_series(entry), link) in names]
