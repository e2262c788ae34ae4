"""Writing imported facts and threads, with one edit to each file however many there are."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from memtend.core import footer, layout, wording
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.text import Splice, count
from memtend.importer.entries import Entry, Planned, fates_of
from memtend.importer.items import THREAD, Item
from memtend.importer.ledger import fingerprint, has_grown
from memtend.write import archive, edits, facts, ids, quoting, session_log
from memtend.write.draft import Draft

# Takes cited paths, and gives those that git once tracked and that are gone.
Gone = Callable[[Collection[str]], Collection[str]]

# This many stay live even in a memory that is full, since a review can make room for them.
_FEWEST_LIVE = 10


def add(draft: Draft, entries: Sequence[Entry], gone: Gone) -> list[Planned]:
    """Returns what was created or extended."""
    memory = draft.memory
    marked: dict[str, list[Fact]] = {}
    for fact in sorted(memory.by_id.values(), key=lambda fact: fact.id in memory.successors):
        marked.setdefault(fact.fields.get("source", ""), []).append(fact)
    planned = _identify(memory, entries, marked, gone)
    grown = [each for each in planned if each.id in memory.by_id]
    created = [each for each in planned if each.id not in memory.by_id]
    fates = fates_of(memory, entries, created, marked)
    if not (planned or fates):
        return []
    origin = session_log.begin(draft)
    draft.named.update(each.id for each in planned)
    _change(draft, grown, {old: new for old, new in fates.items() if old in memory.by_id})

    blocks = _blocks(draft, created, fates, origin)
    standing = [each for each in created if each.entry.item.kind != THREAD and each.id not in fates]
    excess = _excess(draft, standing, blocks)
    shelved = [each for each in created if each.id in fates or each.id in excess]
    live = [each for each in created if each.id not in fates and each.id not in excess]
    _place(draft, live, blocks)
    _archive(draft, shelved, blocks, fates)
    # An archived fact that a log names would be brought back.
    session_log.declare(draft, session_log.CREATED, _listed(each.id for each in live))
    draft.result["archived"] = [each.id for each in shelved]
    if any(each.entry.path for each in created):
        draft.messages.append("A decision record's fact holds its title and decision, and cites the file for the rest.")
    if excess:
        draft.messages.append(
            f"{count(len(excess), 'older fact')} went to the archive, to keep {layout.CONTINUITY} within its limits; "
            "recall finds them, and memtend use ID brings one back"
        )
    return planned


def _identify(memory: Memory, entries: Sequence[Entry], marked: dict[str, list[Fact]], gone: Gone) -> list[Planned]:
    """An id for each new entry: that of the fact which it only adds to, or a free one."""
    new = [entry for entry in entries if entry.is_new]
    removed = gone({path for entry in new for path in wording.cited_paths(entry.item.text)}) if new else ()
    unchanged = {entry.item.key for entry in entries if not entry.is_new}
    current = set(memory.current)
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    planned = []
    for entry in new:
        text = _wording(entry, removed)
        earlier = (
            fact.id
            for fact in marked.get(entry.mark, ())
            if fact in current
            and fact.is_thread == (entry.item.kind == THREAD)
            and not (entry.item.record or fact.holes or fact.id in taken)
            and has_grown(fact.text, text)
            and fingerprint(Item(entry.item.kind, fact.text, 0, 0)) not in unchanged
        )
        if not (fact_id := next(earlier, "")):
            fact_id = name = ids.derive(memory, _title(entry))
            while fact_id in taken:
                repeats[name] += 1
                fact_id = ids.numbered(memory, f"{name}-{repeats[name] + 1}")
        taken.add(fact_id)
        planned.append(Planned(entry, fact_id, text))
    return planned


def _title(entry: Entry) -> str:
    """The words that an id is made from: a record's title or the text, without a timestamp."""
    title = re.match(r"\*\*(.{8,}?)\*\*", entry.item.text) if entry.item.record else None
    return re.sub(r"^\W*\d{4}-\d\d-\d\d[\d: ]*", "", title[1] if title else entry.item.text)


def _wording(entry: Entry, removed: Collection[str]) -> str:
    """Quoted, and with nothing that memory would take for a tag, a goal or a citation to check."""

    def uncited(code: re.Match[str]) -> str:
        return (
            f"{code[0][1:-1]} (since removed)"
            if any(path in removed for path in wording.cited_paths(code[0]))
            else code[0]
        )

    text = re.sub(r"`[^`\n]+`", uncited, entry.item.text) if removed else entry.item.text
    text = re.sub(r"\bserves:", r"serves\\:", quoting.item_text(text))
    text = re.sub(r"(?i)\A([*_ ]*)(?=\((?:blueprint|handoff))", r"\1\\", text)
    return f"{text} See `{entry.path}`." if entry.path else text


def _change(draft: Draft, grown: Sequence[Planned], fates: dict[str, str]) -> None:
    """Follow what has changed in the sources of facts that an earlier import made."""
    memory = draft.memory
    splices: dict[str, list[Splice]] = {}
    for each in grown:
        fact = memory.by_id[each.id]
        splices.setdefault(fact.path, []).append(Splice(*fact.span, _block(each, fact.footer)))
    for path, changes in splices.items():
        draft.splice(path, changes)
    updates = [(draft.memory.by_id[old], _retired(new)) for old, new in fates.items()]
    edits.set_fields(draft, updates)
    session_log.declare(draft, session_log.REFERENCED, _listed(each.id for each in grown))
    told = [f"{old} → {new}" if new else f"{old} (invalidated)" for old, new in fates.items()]
    session_log.declare(draft, session_log.SUPERSEDED, _listed(told))
    draft.messages += [f"superseded: {each}" for each in told]
    draft.result["superseded"] = list(fates)


def _retired(successor: str) -> dict[str, str]:
    return {"tier": "superseded", **({"superseded-by": successor} if successor else {})}


def _blocks(draft: Draft, created: Sequence[Planned], fates: dict[str, str], origin: str) -> dict[str, str]:
    predecessors: dict[str, list[str]] = {}
    for old, new in fates.items():
        predecessors.setdefault(new, []).append(old)
    blocks = {}
    for each in created:
        fields = {"id": each.id, "created": draft.today, "last_used": draft.today, "uses": "1", "tier": "working"}
        fields |= {"origin": origin, "source": each.entry.mark}
        fields |= {"supersedes": ", ".join(predecessors[each.id])} if each.id in predecessors else {}
        blocks[each.id] = _block(each, footer.render(fields | (_retired(fates[each.id]) if each.id in fates else {})))
    return blocks


def _block(each: Planned, comment: str) -> str:
    return f"- {'[ ] ' if each.entry.item.kind == THREAD else ''}{quoting.indented(each.text)}\n  {comment}\n"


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
    for title, group in _by_section((each for each in live if each.entry.item.kind != THREAD), blocks).items():
        edits.place(draft, title, "".join(group))
    for each in live:
        if each.entry.item.kind == THREAD:
            draft.put(layout.thread_path(each.id), blocks[each.id].encode())


def _archive(draft: Draft, shelved: Sequence[Planned], blocks: dict[str, str], fates: dict[str, str]) -> None:
    if not shelved:
        return
    path = layout.archive_path(draft.today)
    parts = [] if draft.memory.source(path).text.strip() else [f"# Archive {layout.stem(path)}\n"]
    parts.append(f"## {draft.today} — archived on import ({draft.agent})\n")
    for title, group in _by_section(shelved, blocks).items():
        parts += [f"### From {title}\n", *group]
    edits.append(draft, path, "\n".join(parts))
    stored = [draft.memory.by_id[each.id] for each in shelved]
    reasons = [archive.reason(draft.memory, fact) if fact.id in fates else "imported" for fact in stored]
    archive.add_to_index(
        draft, [archive.Listing(fact, reason, path) for fact, reason in zip(stored, reasons, strict=True)]
    )


def _listed(entries: Iterable[str]) -> list[str]:
    """As one wrapped entry, because the log is read again for each entry that is declared."""
    line = textwrap.fill(
        ", ".join(entries), 110, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return [line] if line else []
