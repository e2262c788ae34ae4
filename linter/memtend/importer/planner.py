"""Planning an import: which items of each document are safe to store and new, and the edits that add them."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memtend.core import layout, markdown
from memtend.core.errors import MemtendError, Refusal
from memtend.core.text import Source, count, one_line, shorten
from memtend.importer import facts, ledger, pages, prose, readers
from memtend.importer.facts import Entry, Planned
from memtend.importer.items import (
    FACT,
    HISTORY,
    NEW,
    PERSONAL,
    RULE,
    THREAD,
    Document,
    Item,
    Outcome,
    Reading,
    Skip,
    label,
    safe_line,
)
from memtend.importer.ledger import Judged, Ledger
from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import REDACTED, scan
from memtend.write import quoting, session_log
from memtend.write.draft import Draft, admit

# Takes a document, and gives the date of its last change.
Dated = Callable[[Document], str]

_LONGEST_HEADING = 500
# The target of an inline link, or the file that a link's definition names. Either may have a title.
_RELATIVE_LINK = r'(?m)(\]\(|^\[[^\[\]^\n]++\]: (?=[^\s]*[./]\w))(mdc:)?([\w.][^\s():]*+)(?=(?: "[^"\n]*+")?(?:\)|$))'


class _Read(NamedTuple):
    document: Document
    outcome: Outcome
    items: list[Item]

    @property
    def is_scoped(self) -> bool:
        return any(item.scope for item in self.items)


class _Suspect(Skip):
    """Text that tries to command its reader. The reason never quotes it."""


def plan(draft: Draft, held: Ledger, documents: Sequence[Document], dated: Dated, gone: facts.Gone) -> list[Outcome]:
    readings = [_read(document) for document in documents]
    rules: list[pages.Rules] = []
    history: list[pages.History] = []
    entries: list[Entry] = []
    # Rules for every file come first, so that a copy with a narrower scope merges into them.
    for read in sorted(readings, key=lambda read: read.is_scoped):
        judged = held.sift(read.outcome.source, read.items)
        new = _count_new(draft, read.outcome, judged)
        rules += _new_rules(read, new)
        history += _new_history(draft, read, new, dated)
        entries += _entries(read, judged)

    outcomes = [read.outcome for read in readings]
    by_source = {outcome.source: outcome for outcome in outcomes}
    if rules:
        pages.add_rules(draft, rules, held.entries)
    for source, paths in pages.add_history(draft, history).items():
        by_source[source].pages = paths
    _add_facts(draft, entries, gone, by_source)
    _point_out_withdrawn(draft, outcomes, entries)
    if held.has_grown:
        draft.put(layout.IMPORT_LEDGER, held.render().encode())
    return outcomes


def has_news(held: Ledger, document: Document) -> bool:
    read = _read(document)
    return any(held.verdict(read.outcome.source, item) == NEW for item in read.items)


def _read(document: Document) -> _Read:
    """What may be stored, each item with its key. The rest is noted in the outcome."""
    outcome = Outcome(document.name)
    items = []
    for item in _safe_items(document, outcome):
        if item.kind != PERSONAL:
            items.append(item)
        elif document.is_named:
            outcome.personal.append(item)
        else:
            # A file that merely came with a clone must not reach the user's own settings.
            outcome.skipped.append(Skip(item.line, "personal; name the file to add it to your own preferences"))
    return _Read(document, outcome, list(ledger.keyed(items)))


def _count_new(draft: Draft, outcome: Outcome, judged: Sequence[Judged]) -> list[Item]:
    new = []
    for item, verdict in judged:
        outcome.verdicts[verdict] += 1
        if verdict == NEW:
            new.append(item)
            outcome.added[item.kind] += 1
            draft.redacted += item.redacted
    return new


def _new_rules(read: _Read, new: Sequence[Item]) -> Iterator[pages.Rules]:
    if keys := {item.key for item in new if item.kind == RULE}:
        distinct = {item.key: item for item in read.items if item.kind == RULE}
        yield pages.Rules(read.outcome.source, list(distinct.values()), keys)


def _new_history(draft: Draft, read: _Read, new: Sequence[Item], dated: Dated) -> Iterator[pages.History]:
    if past := [item for item in new if item.kind == HISTORY]:
        date = "" if all(item.date for item in past) else dated(read.document)
        _point_out_finished(draft, read.outcome.source, past)
        yield pages.History(read.outcome.source, date, past)


def _entries(read: _Read, judged: Sequence[Judged]) -> Iterator[Entry]:
    source = read.outcome.source
    can_cite = not read.document.is_outside and source == read.document.name
    for item, verdict in judged:
        if item.kind in (FACT, THREAD):
            yield Entry(source, source if can_cite and item.record else "", item, is_new=verdict == NEW)


def _add_facts(draft: Draft, entries: Sequence[Entry], gone: facts.Gone, by_source: dict[str, Outcome]) -> None:
    """Only facts and threads need a log, as their origin. Opening one for rules or history would age every fact."""
    was_open = session_log.is_open(draft)
    draft.result.update(archived=[], superseded=[])
    planned = facts.add(draft, entries, gone)
    for each in planned:
        by_source[each.entry.source].ids.append(each.id)
    if not (planned or draft.result["superseded"]):
        return
    summary = quoting.quoted(_summary(planned))
    if was_open:
        session_log.narrate(draft, summary)
    else:
        session_log.finish(draft, summary)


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
    accepted = {entry.source_field for entry in entries}
    for fact in draft.before.current:
        source = fact.fields.get("source", "")
        if source.partition("#")[0] in skipping and source not in accepted:
            draft.warnings.append(f"{source} is no longer accepted; if that is so: memtend supersede {fact.id}")


def _point_out_finished(draft: Draft, source: str, past: Sequence[Item]) -> None:
    """A ticked task does not close its thread, because closing takes an outcome."""
    ticked = {prose.bare_task(item.text) for item in past if item.section == prose.DONE}
    if not ticked:
        return
    for thread in draft.before.current:
        if thread.is_open and thread.fields.get("source") == source and prose.bare_task(thread.text) in ticked:
            draft.messages.append(f"{source} now has {thread.id} as done: memtend thread close {thread.id} OUTCOME")


def _safe_items(document: Document, outcome: Outcome) -> list[Item]:
    """The document's items, redacted. Suspicious ones are set aside in `outcome`."""
    items = []
    try:
        reading = readers.read(document)
        for each in _Vetter(document).vetted(reading):
            if isinstance(each, Item):
                items.append(each)
            elif isinstance(each, _Suspect):
                outcome.set_aside.append(each)
            else:
                outcome.skipped.append(each)
    except Refusal as error:
        outcome.fail(1, error.message, error.help)
    if suspicious(document.name):
        outcome.set_aside.append(Skip(0, "has a name that reads like an instruction"))
        return []
    return items


class _Vetter:
    """Searches the whole text for secrets and prompt injection, since a block on its own may not show what it is."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._source = source = Source(document.text)
        self._suspicions = suspicious(source.text)
        lines: set[int] = set()
        for each in self._suspicions:
            lines.update(range(source.line(each.start), source.line(each.end - 1) + 1))
        self._suspect_lines = sorted(lines)
        self._secrets = [each for each in scan(source.text, waivers=False) if not each.personal]
        # Headings, leads and scopes as they may be stored; None for a suspicious one.
        self._titles: dict[str, str | None] = {"": ""}

    def vetted(self, reading: Reading) -> Iterator[Item | Skip]:
        for suspicion in self._suspicions:
            yield _Suspect(self._source.line(suspicion.start), suspicion.reason)
        for each in reading:
            if isinstance(each, Skip):
                reason = "its status is not accepted" if suspicious(each.reason) else safe_line(each.reason)
                yield each._replace(reason=reason)
            elif not self._is_suspect(each):
                try:
                    yield self._admitted(each)
                except MemtendError as error:
                    yield Skip(each.line, f"{error.message}; {error.help}")

    def _is_suspect(self, item: Item) -> bool:
        position = bisect_left(self._suspect_lines, item.line)
        return position < len(self._suspect_lines) and self._suspect_lines[position] <= item.last_line

    def _admitted(self, item: Item) -> Item | Skip:
        context = [*item.headings, item.lead, item.scope]
        kinds_in_titles = self._vet_titles(context)
        if any(self._titles[title] is None for title in context):
            return Skip(item.line, "it stands under a heading or description that was set aside")
        # Cutting and joining can make an order of what was only quoted.
        if found := suspicious(item.text):
            return _Suspect(item.line, found[0].reason)
        text, kinds = self._redacted(item)
        *headings, lead, scope = [self._titles[title] or "" for title in context]
        return item._replace(
            text=_relinked(text, self._document, item.kind),
            headings=tuple(shorten(one_line(heading), _LONGEST_HEADING) for heading in headings if heading),
            lead=lead,
            scope=scope,
            redacted=(*kinds_in_titles, *kinds),
        )

    def _vet_titles(self, titles: Sequence[str]) -> list[str]:
        """Returns the kinds of secret in those that had not been seen yet."""
        found: list[str] = []
        for title in titles:
            if title in self._titles:
                continue
            if suspicious(title):
                self._titles[title] = None
            else:
                self._titles[title], kinds = admit(title)
                found += kinds
        return found

    def _redacted(self, item: Item) -> tuple[str, list[str]]:
        """Also without those credentials that only their surroundings in the file gave away."""
        text, kinds = admit(item.text)
        first = bisect_left(self._secrets, item.line, key=lambda each: self._source.line(each.end - 1))
        last = bisect_left(self._secrets, item.last_line + 1, key=lambda each: self._source.line(each.start))
        if last - first <= len(kinds):
            return text, kinds
        for secret in self._secrets[first:last]:
            before = text
            for line in self._source.text[secret.start : secret.end].split("\n"):
                if line.strip():
                    text = text.replace(line.strip(), REDACTED)
            if text != before:
                kinds.append(secret.kind)
        return text, kinds


def _relinked(text: str, document: Document, kind: str) -> str:
    """Relative links, made to work from the folder that the text moves to. `mdc:` links start at the root."""
    if document.is_outside or kind == PERSONAL or ("](" not in text and "]: " not in text):
        return text
    to_root = "../.." if kind == HISTORY else ".."
    structure = markdown.parse(text)
    code = sorted(structure.fences + structure.inline_code)

    def moved(link: re.Match[str]) -> str:
        if markdown.inside(link.start(), code):
            return link[0]
        opening, from_root, target = link.groups()
        folder = "" if from_root else label(posixpath.dirname(document.name))
        return f"{opening}{posixpath.normpath(posixpath.join(to_root, folder, target))}"

    return re.sub(_RELATIVE_LINK, moved, text)
