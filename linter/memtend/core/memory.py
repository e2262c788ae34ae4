"""A whole memory, read lazily from a snapshot. Bad content never stops the loading."""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from memtend.core import archive_index, layout, logs, policy, skills, state, wording
from memtend.core.errors import Refusal, UnknownFact, Unreadable, did_you_mean
from memtend.core.facts import Fact, FactFile
from memtend.core.laid import Laid
from memtend.core.logs import Log, LogRow, Reference
from memtend.core.outline import Outline, outline
from memtend.core.policy import Policy, PolicyFault, PolicyRow
from memtend.core.skills import Skill
from memtend.core.snapshot import HELD_LOGS, ChangeSet, Overlay, Snapshot
from memtend.core.state import Entry
from memtend.core.text import Source

T = TypeVar("T")

# A log that is named in local time can be this far ahead.
_DAY_SECONDS = 24 * 3600


class Memo:
    """Results that depend on one file's content alone, by digest and kind. `store.cache` keeps them between runs."""

    def __init__(self) -> None:
        self.results: dict[str, dict[str, Any]] = {}

    def add(self, digest: str, kind: str, value: object, read: Callable[[], Source]) -> None:
        """`read` gives the text that the value came from."""
        self.results.setdefault(digest, {})[kind] = value


class FileFault(NamedTuple):
    """Why a file could not be read, or with `is_encoding` could not be read as text."""

    path: str
    line: int
    message: str
    help: str
    is_encoding: bool


class Mentions(NamedTuple):
    serves: list[str]
    paths: list[str]


class Memory:
    """`now`, in seconds since the epoch, stands in for the clock, which tells what is recent or dated in the future.

    `off_default` says whether the work tree is off the default branch. It is asked only when the answer matters.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        memo: Memo | None = None,
        now: float | None = None,
        off_default: Callable[[], bool] = lambda: False,
    ) -> None:
        self._off_default = off_default
        self.laid = Laid()
        self.unread: Sequence[str] = ()  # the paths that `without` left out
        self._stored: Memory | None = None
        self._now = time.time() if now is None else now
        self.snapshot = snapshot
        self.memo = memo or Memo()
        self.paths = snapshot.paths
        self._listed = set(self.paths)
        self._sources: dict[str, Source] = {}
        self._held_logs: deque[str] = deque()
        self._files: dict[str, FactFile] = {}

    def changed(self, changes: ChangeSet) -> "Memory":
        """The memory as it would be after these changes."""
        memory = Memory(Overlay(changes, self.snapshot), self.memo, self._now, self._off_default)
        memory.laid, memory._stored, memory.unread = self.laid, self._stored, self.unread
        return memory

    def without(self, paths: Sequence[str]) -> "Memory":
        """A part of the memory, for a reader that has no time for these files."""
        if not paths:
            return self
        memory = self.changed(dict.fromkeys(paths))
        memory.unread = [*self.unread, *paths]
        return memory

    def with_fragments(self, laid: Laid) -> "Memory":
        memory = self.changed(laid.changes)
        memory.laid, memory._stored = laid, self
        return memory

    @property
    def lacks_archive(self) -> bool:
        """Whether some of the archive is among the unread files."""
        return min(self.unread, default="").startswith(layout.ARCHIVE)

    @property
    def stored(self) -> "Memory":
        """The files as they are, with no fragment laid over them."""
        return self._stored or self

    @property
    def is_off_default(self) -> bool:
        """Whether a write here may only add files, and so no review can run or be asked for."""
        return self.policy.fragments and self._off_default()

    @cached_property
    def folded(self) -> set[str]:
        """What reviews have taken in: the identities of fragments, and the names of branches' logs."""
        return set(self.source(layout.FOLDED).text.split())

    @cached_property
    def waiting_logs(self) -> list[Log]:
        """Logs from branches that no review has seen. However old their names, they count as the latest."""
        return [log for log in self.counted_logs if layout.is_unique_name(log.name) and log.name not in self.folded]

    def has(self, path: str) -> bool:
        return path in self._listed

    def digest(self, path: str) -> str:
        """Names a file's content; "" for one that is absent or unreadable."""
        try:
            return self.snapshot.digest(path) if path in self._listed else ""
        except Unreadable:
            return ""

    def source(self, path: str) -> Source:
        """A file's text; empty for one that is absent or unreadable."""
        if path not in self._sources:
            self._sources[path] = Source.decode(self.snapshot.read(path) if self.digest(path) else b"")
            if path.startswith(layout.SESSIONS):
                self._held_logs.append(path)
                if len(self._held_logs) > HELD_LOGS:
                    del self._sources[self._held_logs.popleft()]
        return self._sources[path]

    def derive(self, kind: str, path: str, compute: Callable[[Source], T]) -> T:
        """`compute` of a file's text, remembered under `kind`. The result must be JSON; tuples come back as lists."""
        digest = self.digest(path)
        known = self.memo.results.get(digest)
        if known is None or kind not in known:
            self.memo.add(digest, kind, compute(self.source(path)), partial(self.source, path))
        result: T = self.memo.results[digest][kind]
        return result

    def fault(self, path: str) -> FileFault | None:
        try:
            self.snapshot.digest(path)
        except Unreadable as error:
            return FileFault(path, 1, error.message, error.help, False)
        if path.endswith(".md") and (line := self.derive("undecodable", path, undecodable_line)):
            return FileFault(path, line, "is not UTF-8 text", "save it as UTF-8 (not UTF-16 or a code page)", True)
        return None

    @cached_property
    def faults(self) -> list[FileFault]:
        return [fault for fault in map(self.fault, self.paths) if fault]

    def file(self, path: str) -> FactFile:
        if path not in self._files:
            parsed = Outline(*self.derive("outline", path, outline))
            self._files[path] = FactFile(path, parsed, partial(self.source, path))
        return self._files[path]

    def is_parsed(self, path: str) -> bool:
        """Whether `file` would find its answer remembered."""
        return "outline" in self.memo.results.get(self.digest(path), ())

    @property
    def continuity(self) -> FactFile:
        return self.file(layout.CONTINUITY)

    @cached_property
    def thread_files(self) -> list[FactFile]:
        return [self.file(path) for path in self.paths if layout.is_page(path, layout.THREADS)]

    @cached_property
    def archive_files(self) -> list[FactFile]:
        return [self.file(path) for path in self.paths if layout.is_page(path, layout.ARCHIVE)]

    @cached_property
    def live(self) -> list[Fact]:
        """Facts and threads in continuity, then those in thread files."""
        return _facts_of([self.continuity, *self.thread_files])

    @cached_property
    def archived(self) -> list[Fact]:
        return _facts_of(self.archive_files)

    @property
    def vision(self) -> Fact | None:
        """The vision's footer. Its wording is the whole of that file."""
        facts = self.file(layout.VISION).facts
        return facts[0] if facts else None

    @cached_property
    def by_id(self) -> dict[str, Fact]:
        """Each id's first occurrence: live before archived, and the vision last."""
        facts: dict[str, Fact] = {}
        for fact in (*self.live, *self.archived, *self.file(layout.VISION).facts):
            facts.setdefault(fact.id, fact)
        return facts

    @cached_property
    def repeated(self) -> dict[str, list[Fact]]:
        """Every occurrence of each id that has more than one."""
        found: dict[str, list[Fact]] = {}
        for fact in (*self.live, *self.archived, *self.file(layout.VISION).facts):
            if (first := self.by_id[fact.id]) is not fact:
                found.setdefault(fact.id, [first]).append(fact)
        return found

    def is_ambiguous(self, fact_id: str) -> bool:
        """Whether the id names two facts. A copy in the archive that says the same is no second fact."""
        facts = self.repeated.get(fact_id, [])
        return not all(other.is_archived and wording.same(other.text, facts[0].text) for other in facts[1:])

    def find(self, fact_id: str) -> Fact:
        """The one fact that a user named. Every writer comes through here, so none acts on the wrong one of two."""
        facts = self.find_all(fact_id)
        if self.is_ambiguous(fact_id):
            places = " and ".join(f"{fact.path}:{fact.footer_line}" for fact in facts)
            raise Refusal(
                f'the id "{fact_id}" names {len(facts)} facts, at {places}',
                "give one of them another id in its footer; if one is only a copy, run: memtend lint --fix",
            )
        return facts[0]

    def find_all(self, fact_id: str) -> list[Fact]:
        """Every fact with the id that a user named, for readers."""
        if fact_id not in self.by_id:
            hint = did_you_mean(fact_id, list(self.by_id)) or "search for it with: memtend recall 'WORDS'"
            raise UnknownFact(fact_id, hint)
        return self.repeated.get(fact_id) or [self.by_id[fact_id]]

    @cached_property
    def successors(self) -> dict[str, list[str]]:
        """What replaced each superseded id, by a link at either end. A fact that was marked false has none."""
        found: dict[str, dict[str, None]] = {}  # each value is an ordered set
        for fact in (*self.live, *self.archived):
            if fact.tier == "superseded" or fact.superseded_by:
                found.setdefault(fact.id, {}).update(dict.fromkeys(fact.superseded_by))
            for old in fact.supersedes:
                if old != fact.id:
                    found.setdefault(old, {})[fact.id] = None
        return {old: list(new) for old, new in found.items()}

    @cached_property
    def circular(self) -> set[str]:
        """Superseded ids whose successors lead only round a circle, as when two branches each retired the other."""
        older: dict[str, list[str]] = {}
        for old, successors in self.successors.items():
            for new in successors:
                older.setdefault(new, []).append(old)
        # Walk back from the ids that have no successor. What is never reached is in a circle, or leads into one.
        waiting = [each for each in (*older, *self.successors) if not self.successors.get(each)]
        endless = set(self.successors).difference(waiting)
        while waiting:
            ended = endless.intersection(older.get(waiting.pop(), ()))
            endless -= ended
            waiting += ended
        return endless

    @cached_property
    def current(self) -> list[Fact]:
        """Live facts that claim to be true today: not superseded, and not closed threads."""
        return [fact for fact in self.live if not fact.is_closed and fact.id not in self.successors]

    def mentions(self, fact: Fact) -> Mentions:
        """What a fact's text points to, without reading that text when it is remembered."""

        def compute(_: Source) -> dict[str, Mentions]:
            texts = {str(each.footer_start): each.text for each in fact.file.facts}
            return {key: Mentions(wording.serves(text), wording.cited_paths(text)) for key, text in texts.items()}

        return Mentions(*self.derive("mentions", fact.path, compute)[str(fact.footer_start)])

    @cached_property
    def logs(self) -> list[Log]:
        """All of them, oldest first. Those dated in the future lead, so that none passes for the latest."""
        return self.future_logs + self.counted_logs

    @cached_property
    def counted_logs(self) -> list[Log]:
        """The logs that decay counts, oldest first."""
        by_name = self._logs_by_name
        return by_name[: bisect_right(by_name, self.horizon, key=lambda log: layout.log_time(log.name))]

    @property
    def future_logs(self) -> list[Log]:
        return self._logs_by_name[len(self.counted_logs) :]

    @cached_property
    def _logs_by_name(self) -> list[Log]:
        return sorted(map(self.log, filter(layout.is_log, self.paths)), key=lambda log: log.name)

    @cached_property
    def horizon(self) -> str:
        """The timestamp past which a date is in the future."""
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._now + _DAY_SECONDS))

    def date_before(self, days: int) -> str:
        """The date, in UTC, this many days ago."""
        return time.strftime("%Y-%m-%d", time.gmtime(max(0, self._now - days * _DAY_SECONDS)))

    def log(self, path: str) -> Log:
        return Log(path, LogRow(*self.derive("log", path, logs.parse)), self._references)

    def _references(self, path: str) -> list[Reference]:
        return self.derive("references", path, logs.list_references)

    @cached_property
    def state(self) -> list[Entry]:
        rows = self.derive("state", layout.CONTINUITY, lambda _: state.entries(self.continuity))
        return [Entry(*row) for row in rows]

    def state_entry(self, key: str) -> Entry | None:
        return next((entry for entry in self.state if entry.key == key), None)

    def state_value(self, key: str) -> str:
        entry = self.state_entry(key)
        return entry.value if entry else ""

    @cached_property
    def policy(self) -> Policy:
        return Policy(**self._policy_row().values)

    @property
    def policy_faults(self) -> list[PolicyFault]:
        return [PolicyFault(*row) for row in self._policy_row().faults]

    def _policy_row(self) -> PolicyRow:
        return PolicyRow(*self.derive("policy", layout.POLICY, policy.parse))

    @cached_property
    def index(self) -> list[archive_index.IndexEntry]:
        return [archive_index.IndexEntry(*row) for row in self.derive("index", layout.INDEX, archive_index.parse)]

    @cached_property
    def skills(self) -> list[Skill]:
        paths = [path for path in self.paths if layout.is_skill(path) and not self.fault(path)]
        return [Skill.of(path, self.derive("skill", path, skills.parse)) for path in paths]


def _facts_of(files: list[FactFile]) -> list[Fact]:
    facts = []
    for file in files:
        facts += file.facts
    return facts


def undecodable_line(source: Source) -> int:
    """The first line with a byte that is not UTF-8, or with a NUL as UTF-16 has; 0 if there is none."""
    try:
        source.text.encode()
    except UnicodeEncodeError as error:
        return source.line(error.start)
    return source.line(source.text.find("\0")) if "\0" in source.text else 0
