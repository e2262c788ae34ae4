"""Planning an import: which items of each document are safe to store and new, and the edits that add them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from memtend.core import layout
from memtend.core.statements import essence
from memtend.core.text import count, first_few
from memtend.importer import decisions, facts, ledger, memories, pages, sources, vetting
from memtend.importer.facts import Entry
from memtend.importer.items import FACT, HISTORY, NEW, PERSONAL, RULE, THREAD, Document, Item, Outcome, Skip
from memtend.importer.ledger import Judged, Ledger
from memtend.importer.old_ledger import unnumbered
from memtend.write import quoting, session_log
from memtend.write.draft import Draft


def plan(
    draft: Draft,
    held: Ledger,
    documents: Sequence[Document],
    last_changed: Callable[[Document], str],
    others: Sequence[memories.Other] = (),
) -> list[Outcome]:
    outcomes = {document: Outcome(document.name) for document in documents}
    entries = _add_pages(draft, held, outcomes, last_changed)
    was_open = session_log.is_open(draft)
    draft.result.update(archived=[], superseded=[])
    for other in others:
        memories.add(draft, held, other)
    everything = [*outcomes.values(), *(other.outcome for other in others)]
    by_source = {outcome.source: outcome for outcome in everything}
    for fact_id, entry in facts.add(draft, entries).items():
        by_source[entry.source].ids.append(fact_id)
    _log(draft, list(by_source.values()), was_open)
    _point_out_dropped(draft, entries, {outcome.source for outcome in outcomes.values() if outcome.added})
    if held.has_grown:
        draft.put(layout.IMPORT_LEDGER, held.render().encode())
    return everything


def _add_pages(
    draft: Draft, held: Ledger, outcomes: Mapping[Document, Outcome], last_changed: Callable[[Document], str]
) -> list[Entry]:
    """Add the new rules and history. Returns the facts and threads, new or not."""
    readings = {document: read(document, outcome) for document, outcome in outcomes.items()}
    rules: list[pages.Rules] = []
    entries: list[Entry] = []
    # Rules for every file come first, so that a copy with a narrower scope merges into them.
    for document in sorted(outcomes, key=lambda each: any(item.globs for item in readings[each])):
        outcome, items = outcomes[document], readings[document]
        judged = held.sift(outcome.source, items)
        new = _count_new(draft, outcome, judged)
        rules += _new_rules(outcome.source, items, new)
        if history := [item for item in new if item.kind == HISTORY]:
            date = decisions.date_in(sources.stem(document.name)) or last_changed(document)
            outcome.pages = pages.add_history(draft, outcome.source, history, date)
        entries += _entries(document, outcome.source, judged)
    if rules:
        pages.add_rules(draft, rules)
    return entries


def _new_rules(source: str, items: Sequence[Item], new: Sequence[Item]) -> list[pages.Rules]:
    keys = {item.key for item in new if item.kind == RULE}
    distinct = {item.key: item for item in items if item.kind == RULE}
    return [pages.Rules(source, list(distinct.values()), keys)] if keys else []


def read(document: Document, outcome: Outcome) -> list[Item]:
    """What may be stored, each item with its key. The rest is noted in the outcome."""
    items = []
    for item in vetting.safe_items(document, outcome):
        if item.kind != PERSONAL:
            items.append(item)
        elif document.is_named:
            outcome.personal.append(item)
        else:
            # A file that merely came with a clone must not reach the user's own settings.
            outcome.skipped.append(Skip(item.line, "personal; name the file to add it to your own preferences"))
    return list(ledger.keyed(items))


def _count_new(draft: Draft, outcome: Outcome, judged: Sequence[Judged]) -> list[Item]:
    new = [item for item, verdict in judged if verdict == NEW]
    outcome.verdicts.update(verdict for _, verdict in judged)
    outcome.added.update(item.kind for item in new)
    draft.redacted += [kind for item in new for kind in item.redacted]
    return new


def _entries(document: Document, source: str, judged: Sequence[Judged]) -> list[Entry]:
    path = "" if document.is_outside or source != document.name else source
    return [
        Entry(source, path if item.record and not item.globs else "", item, is_new=verdict == NEW)
        for item, verdict in judged
        if item.kind in (FACT, THREAD)
    ]


def _log(draft: Draft, outcomes: Sequence[Outcome], was_open: bool) -> None:
    """Only facts and threads need a log, as their origin. Opening one for rules or history would age every fact."""
    if names := [f"`{each.source}`" for each in outcomes if each.ids]:
        kinds = sum((each.added for each in outcomes), Counter[str]())
        more = f" and {count(len(names) - 5, 'other file')}" if len(names) > 5 else ""
        counts = " and ".join(count(kinds[kind], kind) for kind in (FACT, THREAD) if kinds[kind])
        summary = f"Imported {counts} from {', '.join(names[:5])}{more}."
    elif draft.result["superseded"]:
        summary = "Marked imported facts as superseded, as their sources now say."
    else:
        return
    (session_log.narrate if was_open else session_log.finish)(draft, quoting.quoted(summary))


def _point_out_dropped(draft: Draft, entries: Sequence[Entry], changed: set[str]) -> None:
    """A changed source no longer gives these: a task was ticked, say, or a record rejected. A person retires them."""
    said = {(each.source_field, "" if each.item.record else essence(each.text)) for each in entries}
    dropped: dict[tuple[str, str], list[str]] = {}
    for fact in draft.memory.current:
        source = fact.fields.get("source", "")
        is_said = (source, "") in said or (ledger.source_of(fact), essence(unnumbered(fact))) in said
        if ledger.source_of(fact) in changed and not (is_said or fact.is_closed):
            cure = "thread close ID OUTCOME" if fact.is_thread else "supersede ID"
            dropped.setdefault((ledger.source_of(fact), cure), []).append(fact.id)
    for (source, cure), ids in dropped.items():
        command = cure.replace("ID", ids[0]) if len(ids) == 1 else cure
        draft.warnings.append(f"{source} no longer gives {first_few(ids)}; to retire one: memtend {command}")
