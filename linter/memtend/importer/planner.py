"""Planning an import: which items of each document are new, and the edits that add them."""

from collections import Counter
from collections.abc import Callable, Sequence

from memtend.core.errors import Refusal
from memtend.core.text import count
from memtend.importer import history, instructions, ledger, prose, readers, vetting, write_facts
from memtend.importer.entries import Entry, Planned
from memtend.importer.items import FACT, HISTORY, PERSONAL, RULE, THREAD, Document, Item, Skip
from memtend.importer.ledger import Ledger
from memtend.importer.outcome import Outcome
from memtend.secrets.injection import suspicious
from memtend.write import quoting, session_log
from memtend.write.draft import Draft

# Takes a document, and gives the date of its last change.
Dated = Callable[[Document], str]


def items_of(document: Document, outcome: Outcome) -> list[Item]:
    """What may be stored, each with its key. The rest is noted in `outcome`."""
    items = []
    try:
        for each in vetting.vetted(document, readers.read(document)):
            if isinstance(each, Item):
                items.append(each)
            else:
                (outcome.set_aside if isinstance(each, vetting.Suspect) else outcome.skipped).append(each)
    except Refusal as error:
        outcome.fail(1, error.message, error.help)
    if suspicious(document.name):
        outcome.set_aside.append(Skip(0, "has a name that reads like an instruction"))
        return []
    for item in items:
        if item.kind == PERSONAL and document.is_named:
            outcome.personal.append(item)
        elif item.kind == PERSONAL:
            # A file that merely came with a clone must not reach the user's own settings.
            outcome.skipped.append(Skip(item.line, "personal; name the file to add it to your own preferences"))
    return list(ledger.keyed(item for item in items if item.kind != PERSONAL))


def has_news(held: Ledger, document: Document) -> bool:
    outcome = Outcome(document.name)
    return any(held.verdict(outcome.source, item) == ledger.NEW for item in items_of(document, outcome))


def plan(
    draft: Draft, held: Ledger, documents: Sequence[Document], dated: Dated, gone: write_facts.Gone
) -> list[Outcome]:
    outcomes = [Outcome(document.name) for document in documents]
    read = [(each, outcome, items_of(each, outcome)) for each, outcome in zip(documents, outcomes, strict=True)]
    rules, pasts, entries = [], [], []
    # Rules for every file come first, so that a copy with a narrower scope merges into them.
    for document, outcome, items in sorted(read, key=lambda each: any(item.scope for item in each[2])):
        sifted = held.sift(outcome.source, items)
        new = [item for item, verdict in sifted if verdict == ledger.NEW]
        outcome.verdicts = Counter(verdict for _, verdict in sifted)
        outcome.added.update(item.kind for item in new)
        draft.redacted += [kind for item in new for kind in item.redacted]
        if keys := {item.key for item in new if item.kind == RULE}:
            own = {item.key: item for item in items if item.kind == RULE}
            rules.append(instructions.Rules(outcome.source, list(own.values()), keys))
        if past := [item for item in new if item.kind == HISTORY]:
            pasts.append((outcome.source, "" if all(item.date for item in past) else dated(document), past))
            _point_out_finished(draft, outcome.source, past)
        cited = "" if document.is_outside or outcome.source != document.name else document.name
        entries += [
            Entry(outcome.source, cited if item.record else "", item, verdict == ledger.NEW)
            for item, verdict in sifted
            if item.kind in (FACT, THREAD)
        ]

    by_source = {outcome.source: outcome for outcome in outcomes}
    if rules:
        instructions.add(draft, rules, held.entries)
    for source, paths in history.add(draft, pasts).items():
        by_source[source].pages = paths
    _add_facts(draft, entries, gone, by_source)
    _point_out_withdrawn(draft, outcomes, entries)
    if held.has_grown:
        draft.put(ledger.PATH, held.render().encode())
    return outcomes


def _add_facts(draft: Draft, entries: Sequence[Entry], gone: write_facts.Gone, by_source: dict[str, Outcome]) -> None:
    """Only facts and threads need a log, as their origin. Opening one for rules or history would age every fact."""
    was_open = session_log.is_open(draft)
    draft.result |= {"archived": [], "superseded": []}
    planned = write_facts.add(draft, entries, gone)
    for each in planned:
        by_source[each.entry.source].ids.append(each.id)
    if planned or draft.result["superseded"]:
        (session_log.narrate if was_open else session_log.finish)(draft, quoting.quoted(_summary(planned)))


def _summary(planned: Sequence[Planned]) -> str:
    if not planned:
        return "Marked imported facts as superseded, as their sources now say."
    kinds = Counter(each.entry.item.kind for each in planned)
    names = list(dict.fromkeys(f"`{each.entry.source}`" for each in planned))
    more = f" and {count(len(names) - 5, 'other file')}" if len(names) > 5 else ""
    counts = " and ".join(count(kinds[kind], kind) for kind in (FACT, THREAD) if kinds[kind])
    return f"Imported {counts} from {', '.join(names[:5])}{more}."


def _point_out_withdrawn(draft: Draft, outcomes: Sequence[Outcome], entries: Sequence[Entry]) -> None:
    """A record that was imported and is now skipped, say as rejected, has left a fact that may be false."""
    skipping = {outcome.source for outcome in outcomes if any(skip.is_record for skip in outcome.skipped)}
    marks = {entry.mark for entry in entries}
    for fact in draft.before.current:
        mark = fact.fields.get("source", "")
        if mark.partition("#")[0] in skipping and mark not in marks:
            draft.warnings.append(f"{mark} is no longer accepted; if that is so: memtend supersede {fact.id}")


def _point_out_finished(draft: Draft, source: str, past: Sequence[Item]) -> None:
    """Closing a thread takes an outcome, which a tick does not give."""
    ticked = {prose.bare(item.text) for item in past if item.section == prose.DONE}
    for thread in draft.before.current if ticked else ():
        if thread.is_open and thread.fields.get("source") == source and prose.bare(thread.text) in ticked:
            draft.messages.append(f"{source} now has {thread.id} as done: memtend thread close {thread.id} OUTCOME")
