"""Writing imported facts and threads, and which supersede which, with one edit to each file however many there are."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from memtend.core import footer, layout, wording
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.text import Splice, count
from memtend.importer import adrs, ledger
from memtend.importer.items import THREAD, Item, Record
from memtend.write import archive, edits, facts, ids, quoting, session_log
from memtend.write.draft import Draft

# Takes cited paths, and gives those that git once tracked and that are gone.
Gone = Callable[[Collection[str]], Collection[str]]
# The successor of each id that an import supersedes, or "" for one that is just no longer true.
_Successors = dict[str, str]

# This many stay live even in a memory that is full, since a review can make room for them.
_FEWEST_LIVE = 10


class Entry(NamedTuple):
    """A fact or thread of some source, new or not. `path` is the file to cite, or ""."""

    source: str
    path: str
    item: Item
    is_new: bool

    @property
    def source_field(self) -> str:
        """The `source` field of its footer."""
        record = self.item.record
        return f"{self.source}#{record.anchor}" if record and record.anchor else self.source


class Planned(NamedTuple):
    """A new entry, with the id and text that it is stored under."""

    entry: Entry
    id: str
    text: str

    @property
    def is_thread(self) -> bool:
        return self.entry.item.kind == THREAD


class _RecordFact(NamedTuple):
    """The fact that stands for a decision record. Records are numbered within a `series`: their log or folder."""

    id: str
    record: Record
    series: str


def add(draft: Draft, entries: Sequence[Entry], gone: Gone) -> list[Planned]:
    """Returns what was created or extended."""
    memory = draft.memory
    by_source = _by_source_field(memory)
    planned = _identify(memory, entries, by_source, gone)
    extended = [each for each in planned if each.id in memory.by_id]
    created = [each for each in planned if each.id not in memory.by_id]
    successors = _successors(memory, entries, created, by_source)
    if not (planned or successors):
        return []
    origin = session_log.begin(draft)
    draft.named.update(each.id for each in planned)
    _extend(draft, extended)
    _supersede(draft, {old: new for old, new in successors.items() if old in memory.by_id})
    _create(draft, created, successors, origin)
    return planned


def _by_source_field(memory: Memory) -> dict[str, list[Fact]]:
    """Superseded facts come last."""
    found: dict[str, list[Fact]] = {}
    for fact in sorted(memory.by_id.values(), key=lambda fact: fact.id in memory.successors):
        found.setdefault(fact.fields.get("source", ""), []).append(fact)
    return found


def _identify(memory: Memory, entries: Sequence[Entry], by_source: dict[str, list[Fact]], gone: Gone) -> list[Planned]:
    """An id for each new entry: that of the fact which it only adds to, or a free one."""
    new = [entry for entry in entries if entry.is_new]
    removed = _removed_paths(new, gone)
    unchanged = {entry.item.key for entry in entries if not entry.is_new}
    current = set(memory.current)
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    planned = []
    for entry in new:
        text = _wording(entry, removed)
        earlier = (fact for fact in by_source.get(entry.source_field, ()) if fact in current and fact.id not in taken)
        fact_id = _extended_id(entry.item, text, earlier, unchanged) or _free_id(memory, entry, taken, repeats)
        taken.add(fact_id)
        planned.append(Planned(entry, fact_id, text))
    return planned


def _removed_paths(entries: Sequence[Entry], gone: Gone) -> Collection[str]:
    cited: set[str] = set()
    for entry in entries:
        cited.update(wording.cited_paths(entry.item.text))
    return gone(cited)


def _extended_id(item: Item, text: str, earlier: Iterable[Fact], unchanged: Collection[str]) -> str:
    """The id of the fact that `text` only adds to, or "". `unchanged` are the keys of what the source still says."""
    if item.record:
        return ""
    for fact in earlier:
        is_alike = fact.is_thread == (item.kind == THREAD) and not fact.holes and ledger.is_extended(fact.text, text)
        if is_alike and ledger.fingerprint(Item(item.kind, fact.text, 0, 0)) not in unchanged:
            return fact.id
    return ""


def _free_id(memory: Memory, entry: Entry, taken: Collection[str], repeats: Counter[str]) -> str:
    fact_id = name = ids.derive(memory, _title(entry))
    while fact_id in taken:
        repeats[name] += 1
        fact_id = ids.numbered(memory, f"{name}-{repeats[name] + 1}")
    return fact_id


def _title(entry: Entry) -> str:
    """The words that an id is made from: a record's title or the text, without a timestamp."""
    title = re.match(r"\*\*(.{8,}?)\*\*", entry.item.text) if entry.item.record else None
    return re.sub(r"^\W*\d{4}-\d\d-\d\d[\d: ]*", "", title[1] if title else entry.item.text)


def _wording(entry: Entry, removed: Collection[str]) -> str:
    """Quoted, and with nothing that memory would take for a tag, a goal or a citation to check."""

    def uncited(code: re.Match[str]) -> str:
        if any(path in removed for path in wording.cited_paths(code[0])):
            return f"{code[0][1:-1]} (since removed)"
        return code[0]

    text = re.sub(r"`[^`\n]+`", uncited, entry.item.text) if removed else entry.item.text
    text = re.sub(r"\bserves:", r"serves\\:", quoting.item_text(text))
    text = re.sub(r"(?i)\A([*_ ]*)(?=\((?:blueprint|handoff))", r"\1\\", text)
    return f"{text} See `{entry.path}`." if entry.path else text


def _successors(
    memory: Memory, entries: Sequence[Entry], created: Sequence[Planned], by_source: dict[str, list[Fact]]
) -> _Successors:
    """A changed record supersedes its earlier fact, and records supersede each other as their statuses say."""
    successors: _Successors = {}
    new_ids = {each.entry: each.id for each in created}
    records: list[_RecordFact] = []
    targets: dict[tuple[str, str], str] = {}
    for entry in entries:
        earlier = next((fact.id for fact in by_source.get(entry.source_field, ())), "")
        fact_id = new_ids.get(entry, earlier)
        if not (entry.item.record and fact_id):
            continue
        if earlier not in ("", fact_id):
            successors[earlier] = fact_id
        records.append(_record_fact(fact_id, entry.item.record, entry.source, targets))
    for each in records:
        _follow_links(each, targets, successors)
    return {old: new for old, new in successors.items() if old not in memory.successors}


def _record_fact(fact_id: str, record: Record, source: str, targets: dict[tuple[str, str], str]) -> _RecordFact:
    """Also enters it in `targets`, by its series and each name that a link may give: its number and its file's stem."""
    series = source if record.anchor else source.rpartition("/")[0]
    if record.number:
        targets[series, str(int(record.number))] = fact_id
    if not record.anchor:
        targets[series, adrs.stem(source)] = fact_id
    return _RecordFact(fact_id, record, series)


def _follow_links(fact: _RecordFact, targets: dict[tuple[str, str], str], successors: _Successors) -> None:
    def others(links: Sequence[str]) -> list[str]:
        linked = [targets.get((fact.series, link)) for link in links]
        return [each for each in linked if each and each != fact.id]

    if fact.record.is_retired:
        newer = others(fact.record.replaced_by)
        successors[fact.id] = newer[-1] if newer else successors.get(fact.id, "")
    for old in others(fact.record.replaces):
        if not successors.get(old):
            successors[old] = fact.id


def _extend(draft: Draft, extended: Sequence[Planned]) -> None:
    splices: dict[str, list[Splice]] = {}
    for each in extended:
        fact = draft.memory.by_id[each.id]
        splices.setdefault(fact.path, []).append(Splice(*fact.span, _block(each, fact.footer)))
    for path, changes in splices.items():
        draft.splice(path, changes)
    session_log.declare(draft, session_log.REFERENCED, _listed(each.id for each in extended))


def _supersede(draft: Draft, successors: _Successors) -> None:
    """Retire facts that an earlier import made."""
    edits.set_fields(draft, [(draft.memory.by_id[old], _retired(new)) for old, new in successors.items()])
    told = [f"{old} → {new}" if new else f"{old} (invalidated)" for old, new in successors.items()]
    session_log.declare(draft, session_log.SUPERSEDED, _listed(told))
    draft.messages += [f"superseded: {each}" for each in told]
    draft.result["superseded"] = list(successors)


def _retired(successor: str) -> dict[str, str]:
    fields = {"tier": "superseded"}
    if successor:
        fields["superseded-by"] = successor
    return fields


def _create(draft: Draft, created: Sequence[Planned], successors: _Successors, origin: str) -> None:
    """Superseded facts, and those that continuity has no room for, go straight to the archive."""
    blocks = _blocks(draft, created, successors, origin)
    excess = _excess(draft, [each for each in created if not (each.is_thread or each.id in successors)], blocks)
    live, archived = [], []
    for each in created:
        if each.id in successors or each.id in excess:
            archived.append(each)
        else:
            live.append(each)
    _place(draft, live, blocks)
    _archive(draft, archived, blocks, successors)
    # An archived fact that a log names would be brought back.
    session_log.declare(draft, session_log.CREATED, _listed(each.id for each in live))
    draft.result["archived"] = [each.id for each in archived]
    _explain(draft, created, len(excess))


def _explain(draft: Draft, created: Sequence[Planned], excess: int) -> None:
    if any(each.entry.path for each in created):
        draft.messages.append("A decision record's fact holds its title and decision, and cites the file for the rest.")
    if excess:
        draft.messages.append(
            f"{count(excess, 'older fact')} went to the archive, to keep {layout.CONTINUITY} within its limits; "
            "recall finds them, and memtend use ID brings one back"
        )


def _blocks(draft: Draft, created: Sequence[Planned], successors: _Successors, origin: str) -> dict[str, str]:
    """The markdown of each, by id."""
    predecessors: dict[str, list[str]] = {}
    for old, new in successors.items():
        predecessors.setdefault(new, []).append(old)
    shared = {"created": draft.today, "last_used": draft.today, "uses": "1", "tier": "working", "origin": origin}
    blocks = {}
    for each in created:
        fields = {"id": each.id, **shared, "source": each.entry.source_field}
        if each.id in predecessors:
            fields["supersedes"] = ", ".join(predecessors[each.id])
        if each.id in successors:
            fields.update(_retired(successors[each.id]))
        blocks[each.id] = _block(each, footer.render(fields))
    return blocks


def _block(each: Planned, comment: str) -> str:
    marker = "- [ ] " if each.is_thread else "- "
    return f"{marker}{quoting.indented(each.text)}\n  {comment}\n"


def _excess(draft: Draft, standing: Sequence[Planned], blocks: dict[str, str]) -> set[str]:
    """The ids that continuity has no room for. Records are filed in order, so the last ones are kept."""
    memory = draft.memory
    decay = Decay(memory)
    room = memory.policy.continuity_max_facts - sum(decay.standing(fact).decays for fact in memory.live)
    lines = memory.policy.continuity_max_lines - memory.continuity.source.text.count("\n") - 20
    excess = set()
    for kept, each in enumerate(sorted(standing, key=_recency)[::-1]):
        lines -= blocks[each.id].count("\n")
        if kept >= _FEWEST_LIVE and (kept >= room or lines < 0):
            excess.add(each.id)
    return excess


def _recency(each: Planned) -> tuple[bool, int]:
    """An ADR can be read in its own file, so other facts come first."""
    record = each.entry.item.record
    return (False, int(record.number)) if record and record.number else (True, 0)


def _by_section(planned: Iterable[Planned], blocks: dict[str, str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for each in planned:
        sections.setdefault(facts.SECTIONS[each.entry.item.section], []).append(blocks[each.id])
    return sections


def _place(draft: Draft, live: Sequence[Planned], blocks: dict[str, str]) -> None:
    for title, group in _by_section((each for each in live if not each.is_thread), blocks).items():
        edits.place(draft, title, "".join(group))
    for each in live:
        if each.is_thread:
            draft.put(layout.thread_path(each.id), blocks[each.id].encode())


def _archive(draft: Draft, archived: Sequence[Planned], blocks: dict[str, str], successors: _Successors) -> None:
    if not archived:
        return
    path = layout.archive_path(draft.today)
    parts = [] if draft.memory.source(path).text.strip() else [f"# Archive {layout.stem(path)}\n"]
    parts.append(f"## {draft.today} — archived on import ({draft.agent})\n")
    for title, group in _by_section(archived, blocks).items():
        parts += [f"### From {title}\n", *group]
    edits.append(draft, path, "\n".join(parts))
    listings = []
    for each in archived:
        fact = draft.memory.by_id[each.id]
        reason = archive.reason(draft.memory, fact) if fact.id in successors else "imported"
        listings.append(archive.Listing(fact, reason, path))
    archive.add_to_index(draft, listings)


def _listed(entries: Iterable[str]) -> list[str]:
    """As one wrapped entry, because the log is read again for each entry that is declared."""
    line = textwrap.fill(
        ", ".join(entries), 110, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return [line] if line else []
