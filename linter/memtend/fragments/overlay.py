"""The memory with its waiting fragments applied. Readers see this, and a fold writes exactly this."""

import re
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha1
from zlib import crc32

from memtend.core import footer, layout, state
from memtend.core.laid import FragmentFault, Laid
from memtend.core.memory import Memory
from memtend.core.text import Source
from memtend.fragments import format, merging, rewriting
from memtend.fragments.format import Change, FactChange, PageChange, StateChange, Version


def lay(memory: Memory, paths: Sequence[str]) -> Laid:
    """Apply these fragments in the order of their names. One that was folded before has come back, and is skipped."""
    changes: list[tuple[str, Change]] = []
    faults, read = [], []
    for path in sorted(paths):
        if memory.fault(path):
            continue
        try:
            if identity(path, memory.source(path)) not in memory.folded:
                changes += [(path, change) for change in format.parse(memory.source(path))]
            read.append(path)
        except format.Malformed as error:
            faults.append(FragmentFault(path, error.line, f"fragment {error.message}", error.help))
    outcome = _Outcome(memory)
    outcome.apply(changes)
    pages = [change for _, change in changes if isinstance(change, PageChange)]
    files = rewriting.rewritten(memory, outcome.versions, outcome.state, outcome.dates, pages)
    return Laid(files, outcome.places, outcome.added, read, faults)


def identity(path: str, source: Source) -> str:
    """What the list of folded fragments knows one by. Line endings and wrapping do not change it; other edits do."""
    words = re.sub(r"[\s>]+", "", f"{layout.stem(path)}\0{source.text}")
    return sha1(words.encode(errors="surrogateescape"), usedforsecurity=False).hexdigest()[:16]


class _Outcome:
    """What the changes make of each fact and state line that they touch."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.versions: dict[str, Version] = {}
        self.state: dict[str, str] = {}
        self.added: list[str] = []
        # By id or state key: the fragment and line that last changed it, and that fragment's date.
        self.places: dict[str, tuple[str, int]] = {}
        self.dates: dict[str, str] = {}
        self._rivals: dict[str, list[str]] = {}
        for fact in (*memory.live, *memory.archived):
            for other in footer.items(fact.fields, "clashes-with"):
                self._rivals.setdefault(other, []).append(fact.id)

    def apply(self, changes: Iterable[tuple[str, Change]]) -> None:
        of_facts = []
        for path, change in changes:
            if isinstance(change, StateChange):
                self._change_state(path, change)
            elif isinstance(change, FactChange):
                of_facts.append((path, change))
        # A fact has to exist before it can change, whatever its fragment is called.
        of_facts.sort(key=lambda each: each[1].was is not None)
        outdated = self._already_worded([change for _, change in of_facts])
        for number, (path, change) in enumerate(of_facts):
            self._change_fact(path, change, keep_wording=number in outdated)

    def _current(self, fact_id: str) -> Version | None:
        if fact_id in self.versions:
            return self.versions[fact_id]
        fact = self._memory.by_id.get(fact_id)
        return Version.of(fact) if fact and fact.path != layout.VISION else None

    def _already_worded(self, changes: Sequence[FactChange]) -> set[int]:
        """The changes that lead up to a stored wording, as after an interrupted fold. Replaying them would clash."""
        reached: dict[str, Version | None] = {}
        found = set()
        for number, (was, now, _) in reversed(list(enumerate(changes))):
            fact_id = now.fact.id
            if fact_id not in reached:
                reached[fact_id] = self._current(fact_id)
            if (later := reached[fact_id]) and merging.says_the_same(later.fact, now.fact):
                reached[fact_id] = was
                found.add(number)
        return found

    def _change_fact(self, path: str, change: FactChange, keep_wording: bool) -> None:
        was, now, _ = change
        current = self._current(now.fact.id) if keep_wording else self._target(change)
        if current is None:
            # Also for a change that was cherry-picked without the fragment that added its fact.
            self._add(path, change, now)
            return
        try:
            result = merging.merged(was, now, current, keep_wording)
        except merging.Clash:
            self._add_rival(path, change, current)
        else:
            if result != current:
                self._record(path, change, result)

    def _target(self, change: FactChange) -> Version | None:
        """A branch whose wording became a rival goes on calling it by the first id."""
        fact_id, seen = change.now.fact.id, change.was or change.now
        named = self._current(fact_id)
        for version in (named, *map(self._current, self._rivals.get(fact_id, ()))):
            if version and merging.says_the_same(version.fact, seen.fact):
                return version
        return named

    def _add_rival(self, path: str, change: FactChange, current: Version) -> None:
        """The later of two wordings becomes a fact of its own, which lint reports until one of them is retired."""
        fact = change.now.fact
        said = " ".join([*fact.text.split(), *merging.decided_fields(fact).values()])
        rival_id = f"{fact.id[:72]}-{crc32(said.encode()):08x}"[:-2]
        if self._current(rival_id):
            return
        fields: Mapping[str, str | None] = {"id": rival_id, "clashes-with": current.fact.id}
        if change.was:
            fields = {**fields, "supersedes": None}
        rival = Version(merging.with_footer(fact, fact, fields), change.now.section or current.section)
        self._rivals.setdefault(current.fact.id, []).append(rival_id)
        self._add(path, change, rival)

    def _add(self, path: str, change: FactChange, version: Version) -> None:
        self.added.append(version.fact.id)
        self._record(path, change, version)

    def _record(self, path: str, change: FactChange, version: Version) -> None:
        fact = version.fact
        self.versions[fact.id] = version
        self.places[fact.id] = (path, change.line)
        date = layout.stem(path)[:10]
        self.dates[fact.id] = date if footer.is_date(date) else change.now.fact.created

    def _change_state(self, path: str, change: StateChange) -> None:
        entry = self._memory.state_entry(change.key)
        stored = state.as_stored(self._memory.continuity, entry) if entry else ""
        self.state[change.key] = merging.merged_state(change, self.state.get(change.key, stored))
        self.places[f"{change.key}:"] = (path, change.line)
