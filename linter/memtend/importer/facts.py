"""Writing imported facts and threads, and which supersede which, with one edit to each file however many there are."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from memtend.core import footer, layout, placement
from memtend.core.decay import Decay
from memtend.core.memory import Memory
from memtend.core.text import count
from memtend.importer import sources
from memtend.importer.items import THREAD, Item
from memtend.write import archive, checks, edits, facts, ids, quoting, session_log
from memtend.write.draft import Draft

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
        record = self.item.record
        return f"{self.source}#{record.anchor}" if record and record.anchor else self.source

    @property
    def text(self) -> str:
        """Quoted, and with nothing that memory would take for a tag or a goal."""
        text = re.sub(r"\bserves:", r"serves\\:", quoting.item_text(self.item.text))
        text = re.sub(r"(?i)\A([*_ ]*)(?=\((?:blueprint|handoff))", r"\1\\", text)
        gap = " " if "\n" not in text or re.search(r"\(ADR-\d+\)$", text) else "\n\n"
        if gap == " " and re.match(r"[A-Za-z0-9`]", text[-1:]):
            gap = ". "
        return f"{text}{gap}See `{self.path}`." if self.path else text


class Placed(NamedTuple):
    """A fact's markdown and the title of its section, which is "" for a thread."""

    id: str
    section: str
    block: str


def add(draft: Draft, entries: Sequence[Entry]) -> dict[str, Entry]:
    """Returns the new entries by id."""
    new = _with_ids(draft.memory, [entry for entry in entries if entry.is_new])
    successors = _successors(draft.memory, entries, new)
    placed = [_placed(draft, fact_id, entry) for fact_id, entry in new.items()]
    excess = _excess(draft.memory, new, [each for each in placed if each.section and each.id not in successors])
    store(draft, placed, successors, excess | (new.keys() & successors.keys()))
    checks.record(draft, [fact_id for fact_id in new if fact_id not in successors])
    if scoped := sum(bool(entry.item.globs) for entry in new.values()):
        draft.messages.append(f"{count(scoped, 'fact')} with a scope will arrive when the files in it are touched")
    if excess:
        draft.messages.append(
            f"{count(len(excess), 'fact')} went to the archive, to keep {layout.CONTINUITY} within its limits; "
            "they still come with their files and in searches, and memtend use ID brings one back"
        )
    return new


def store(draft: Draft, placed: Sequence[Placed], successors: Mapping[str, str], archived: Collection[str]) -> None:
    """`successors` gives what replaces each retired id, or "" for one that is just no longer true."""
    sections: dict[str, list[str]] = {}
    for each in placed:
        draft.named.add(each.id)
        if each.section:
            sections.setdefault(each.section, []).append(each.block)
        else:
            draft.put(layout.thread_path(each.id), each.block.encode())
    for title, group in sections.items():
        draft.splice(layout.CONTINUITY, [placement.into_section(draft.memory.continuity, title, group)])
    if successors:
        _supersede(draft, successors)
    leaving = [draft.memory.by_id[each.id] for each in placed if each.id in archived]
    archive.put_away(draft, leaving, "on import")
    draft.result["archived"] += [fact.id for fact in leaving]
    # An archived fact that a log names would be brought back.
    if live := [each.id for each in placed if each.id not in archived]:
        session_log.declare(draft, session_log.CREATED, _as_one_entry(live))
        edits.refresh(draft, set(live))  # one with an old date is not new


def _with_ids(memory: Memory, entries: Iterable[Entry]) -> dict[str, Entry]:
    named: dict[str, Entry] = {}
    repeats: Counter[str] = Counter()
    for entry in entries:
        title = re.match(r"\*\*(.{8,}?)\*\*", entry.item.text) if entry.item.record else None
        fact_id = name = ids.derive(memory, title[1] if title else entry.item.text, entry.item.key)
        while fact_id in named:
            repeats[name] += 1
            fact_id = ids.numbered(memory, f"{name}-{repeats[name] + 1}")
        named[fact_id] = entry
    return named


def _placed(draft: Draft, fact_id: str, entry: Entry) -> Placed:
    item = entry.item
    created = min(item.date or draft.today, draft.today)
    fields = {"created": created, "origin": session_log.begin(draft), "source": entry.source_field}
    if item.globs:
        fields["scope"] = footer.listed(item.globs)
    body = f"{quoting.indented(entry.text)}\n  {footer.render(footer.new_fields(fact_id, draft.today, more=fields))}\n"
    if item.kind == THREAD:
        return Placed(fact_id, "", f"- [ ] {body}")
    return Placed(fact_id, facts.SECTIONS[item.section], f"- {body}")


def _successors(memory: Memory, entries: Sequence[Entry], new: Mapping[str, Entry]) -> dict[str, str]:
    """A changed record supersedes its earlier fact, and records supersede each other as their statuses say."""
    current_last = sorted(memory.by_id.values(), key=lambda fact: fact.id not in memory.successors)
    stored = {fact.fields.get("source"): fact.id for fact in current_last}
    new_ids = {entry: fact_id for fact_id, entry in new.items()}
    named = Counter(entry.source_field for entry in entries)
    successors: dict[str, str] = {}
    records: dict[str, Entry] = {}
    for entry in entries:
        # Where two parts of a source have one name, neither can be told to replace a fact.
        earlier = stored.get(entry.source_field, "") if named[entry.source_field] == 1 else ""
        if entry.item.record and (fact_id := new_ids.get(entry, earlier)):
            records[fact_id] = entry
            if earlier not in ("", fact_id):
                successors[earlier] = fact_id
    successors |= _stated_successors(records)
    return {old: successor for old, successor in successors.items() if old not in memory.successors}


def _stated_successors(records: Mapping[str, Entry]) -> dict[str, str]:
    """A link gives a record's number or its file's stem, and holds within one log or folder."""
    series: dict[str, dict[str, str]] = {}
    linked = []
    for fact_id, entry in records.items():
        record = entry.item.record
        assert record
        names = series.setdefault(entry.source if record.anchor else entry.source.rpartition("/")[0], {})
        names[str(int(record.number)) if record.number else ""] = names[sources.stem(entry.source)] = fact_id
        linked.append((fact_id, record, names))
    successors: dict[str, str] = {}
    for fact_id, record, names in linked:
        newer = [names[link] for link in record.replaced_by if names.get(link, fact_id) != fact_id]
        older = [names[link] for link in record.replaces if names.get(link, fact_id) != fact_id]
        if record.is_retired:
            successors[fact_id] = newer[-1] if newer else successors.get(fact_id, "")
        successors |= {old: successors.get(old) or fact_id for old in older}
    return successors


def _supersede(draft: Draft, successors: Mapping[str, str]) -> None:
    by_id = draft.memory.by_id
    fields: dict[str, dict[str, str]] = {}
    predecessors: dict[str, list[str]] = {}
    for old, new in successors.items():
        fields.setdefault(old, {})["tier"] = "superseded"
        if new in by_id:
            fields[old]["superseded-by"] = new
            predecessors.setdefault(new, by_id[new].supersedes).append(old)
            fields.setdefault(new, {})["supersedes"] = footer.joined(dict.fromkeys(predecessors[new]))
    edits.set_fields(draft, [(by_id[fact_id], changes) for fact_id, changes in fields.items()])
    if earlier := [old for old in successors if old in draft.before.by_id]:
        told = [f"{old} → {successors[old]}" if successors[old] else f"{old} (invalidated)" for old in earlier]
        session_log.declare(draft, session_log.SUPERSEDED, _as_one_entry(told))
        draft.messages += [f"superseded: {each}" for each in told]
        draft.result["superseded"] += earlier


def _excess(memory: Memory, new: Mapping[str, Entry], standing: Sequence[Placed]) -> set[str]:
    """The ids that continuity has no room for."""
    decay = Decay(memory)
    room = memory.policy.continuity_max_facts - sum(decay.standing(fact).decays for fact in memory.live)
    lines = memory.policy.continuity_max_lines - memory.continuity.source.text.count("\n") - 20
    excess = set()
    for kept, each in enumerate(sorted(standing, key=lambda each: _priority(new[each.id].item), reverse=True)):
        lines -= each.block.count("\n")
        if kept >= _FEWEST_LIVE and (kept >= room or lines < 0):
            excess.add(each.id)
    return excess


def _priority(item: Item) -> tuple[bool, bool, str, int]:
    """Records, then other decisions, each the latest first. Scoped rules lose least: they come from the archive too."""
    number = int(item.record.number or 0) if item.record else 0
    return bool(item.record) and not item.globs, not item.globs, "" if number else item.date, number


def _as_one_entry(entries: Iterable[str]) -> list[str]:
    """The log is read again for each entry that is declared."""
    line = ", ".join(entries)
    return [textwrap.fill(line, 110, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)]
