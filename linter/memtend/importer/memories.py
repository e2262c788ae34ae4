"""Importing another memtend memory. Facts and threads keep their ids, states and footers; its logs become history."""

import os
from collections.abc import Iterator, Mapping

from memtend.core import footer, layout, markdown, placement, wording
from memtend.core.errors import Refusal, Unreadable
from memtend.core.facts import INVARIANTS, Fact
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.core.text import count
from memtend.importer import facts, sources
from memtend.importer.facts import Placed
from memtend.importer.items import DUPLICATE, FACT, KNOWN, NEW, THREAD, Document, Outcome, Skip
from memtend.importer.ledger import Ledger
from memtend.importer.old_ledger import digest
from memtend.secrets.injection import suspicious
from memtend.secrets.screening import SafeFiles
from memtend.store import files, laying, walk
from memtend.write import session_log
from memtend.write.draft import Draft

# What the name of a memory outside this repository starts with.
OUTSIDE = "memtend:"
_LINKS = {key for key, field in footer.FIELDS.items() if field.split is footer.linked_ids}


class Other:
    """A memory that is being imported. `name` is how the ledger and the footers call it."""

    def __init__(self, root: str, folder: str) -> None:
        self.name = walk.within(root, folder) or f"{OUTSIDE}{os.path.basename(os.path.dirname(folder))}"
        self.outcome = Outcome(self.name)
        self._folder = folder
        self.memory = laying.with_fragments(Memory(Overlay(dict(self._files()))))
        # Either could hide a fact, or that a fact is superseded.
        for fault in self.memory.faults:
            raise Refusal(f"{self._location(fault.path)}:{fault.line}: file {fault.message}", fault.help)
        for fact in (*self.memory.live, *self.memory.archived):
            if not footer.is_closed(fact.footer) or self.memory.is_ambiguous(fact.id):
                place = f"{self._location(fact.path)}:{fact.footer_line}"
                raise Refusal(f"{place}: this footer is malformed or repeats an id", "run memtend lint in that project")

    def documents(self) -> Iterator[tuple[Document, str]]:
        """All but its facts, each with its place on disk."""
        for path in self.memory.paths:
            text = self.memory.source(path).text
            if layout.holds_facts(path) or path == layout.VISION:
                own = self.memory.file(path).facts
                text = markdown.blanked(
                    text, [each.footer_span if path == layout.VISION else each.span for each in own]
                )
            elif not (layout.is_log(path) or layout.is_page(path, layout.IMPORTED) or path == layout.INSTRUCTIONS):
                continue
            if not path.startswith(layout.ARCHIVE):
                form = sources.RULES if path == layout.INSTRUCTIONS else sources.ARCHIVE
                name = f"{self.name}/{path.removeprefix(layout.MEMORY_FOLDER)}"
                location = self._location(path if self.memory.stored.has(path) else layout.CONTINUITY)
                yield Document(name, text, form, is_outside=self.name.startswith(OUTSIDE)), location

    def _files(self) -> Iterator[tuple[str, bytes]]:
        for name, is_link in walk.walk(self._folder, lambda _: True):
            if is_link:
                self.outcome.skip(f"{name} is a link")
            elif layout.holds_memory(path := layout.MEMORY_FOLDER + name):
                try:
                    yield path, files.read_regular(self._location(path))
                except Unreadable as error:
                    raise Refusal(f"{self._location(path)}: file {error.message}", error.help) from None

    def _location(self, path: str) -> str:
        return os.path.join(self._folder, path.removeprefix(layout.MEMORY_FOLDER))


def add(draft: Draft, held: Ledger, other: Other) -> None:
    """Ids that are taken here get a number. What was superseded there since an earlier import is here too."""
    theirs, outcome = other.memory, other.outcome
    names: dict[str, str] = {}
    new = []
    for fact in _safe_facts(other):
        verdict, names[fact.id] = _judge(draft, held, other, fact)
        outcome.verdicts[verdict] += 1
        if verdict == NEW:
            new.append(fact)
    retired = {
        names[old]: next((names[each] for each in successors if each in names), "")
        for old, successors in theirs.successors.items()
        if names.get(old) in draft.memory.by_id and names[old] not in draft.memory.successors
    }
    placed = [_placed(draft, other, fact, names) for fact in new]
    facts.store(draft, placed, retired, {names[fact.id] for fact in new if fact.is_archived})
    if waiting := sum(layout.is_page(path, layout.PROPOSALS) for path in theirs.paths):
        outcome.skip(f"{count(waiting, 'proposal')} that nobody has approved")


def _safe_facts(other: Other) -> Iterator[Fact]:
    screens = SafeFiles(other.memory)
    for fact in other.memory.by_id.values():
        if fact is other.memory.vision:
            continue
        if screens[fact.path].is_suspect(*fact.span) or suspicious(fact.text) or screens.id(fact) != fact.id:
            other.outcome.set_aside.append(Skip(0, f"looks unsafe, at {fact.path}:{fact.line}"))
        else:
            yield fact


def _judge(draft: Draft, held: Ledger, other: Other, fact: Fact) -> tuple[str, str]:
    """The verdict, and the id that the fact has here. The ledger's key ties their id to ours."""
    source, name, number = other.outcome.source, fact.id, 1
    while (digest(fact.id, name), source) not in held.entries:
        ours = draft.memory.by_id.get(name)
        is_same = ours and wording.same(ours.text, fact.text)
        is_free = not ours and not draft.memory.has(layout.thread_path(name))
        if is_same or (is_free and (name == fact.id or name not in other.memory.by_id)):
            held.entries.add((digest(fact.id, name), source))
            return DUPLICATE if is_same else NEW, name
        number += 1
        name = f"{fact.id}-{number}"
    return KNOWN, name


def _placed(draft: Draft, other: Other, fact: Fact, names: Mapping[str, str]) -> Placed:
    name, outcome = names[fact.id], other.outcome
    # The logs that the footer names do not count here.
    changes = {"id": name, "origin": session_log.begin(draft), "landed": None, "last_landed": None}
    changes["source"] = fact.fields.get("source", outcome.source)
    for key in _LINKS & fact.fields.keys():
        changes[key] = footer.joined(names.get(each, each) for each in footer.items(fact.fields, key))
    block = draft.admit(placement.portable(fact))
    *_, old = footer.find(block)
    block = block[: old.start] + footer.updated(block[old.start : old.end], changes) + block[old.end :]
    outcome.ids.append(name)
    outcome.added[THREAD if fact.is_thread else FACT] += 1
    if name != fact.id:
        draft.warnings.append(f'the id "{fact.id}" is taken here, so that of {outcome.source} is now {name}')
    section = INVARIANTS if fact.is_invariant else placement.own_section(fact) or placement.DEFAULT_SECTION
    return Placed(name, "" if fact.is_thread else section, f"{block}\n")
