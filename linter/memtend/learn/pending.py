"""What has been mined from the spool, and which proposals still wait for a verdict."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from memtend.core.errors import Refusal
from memtend.learn import proposal, spool
from memtend.learn.proposal import FAILURE, Proposal
from memtend.store import local_state

if TYPE_CHECKING:
    from memtend.learn.capture import Record

GRACE_SECONDS = 7 * 86400
_FILE = "ledger.json"
_MOST_FAILURES = 100
_MOST_SESSIONS = 50
_MOST_TRAILS = 100

_Sessions = Sequence[tuple[str, Sequence["Record"]]]


class Ledger:
    """What has been mined so far. It outlasts the raw events, and is as local as they are.

    `mined` holds each spooled session's time and size when it was last read. The miners and the scanner are imported
    where they are called, because every brief loads this and most find nothing new to mine.
    """

    def __init__(self, stored: dict[str, Any] | None = None) -> None:
        self.mined: dict[str, list[float]] = {}
        self.proposals: dict[str, Proposal] = {}
        self.trails: dict[str, tuple[int, str]] = {}
        self.wording: dict[str, str] = {}
        # A damaged ledger is an empty one, and whatever is still in the spool is mined again.
        with suppress(KeyError, TypeError, ValueError, AttributeError):
            if stored:
                self.proposals, self.trails, self.wording, self.mined = (
                    {row[0]: Proposal(*row) for row in stored["proposals"]},
                    {name: (int(seen), str(steps)) for name, (seen, steps) in stored["trails"].items()},
                    dict(stored["wording"]),
                    dict(stored["mined"]),
                )

    @classmethod
    def load(cls, root: str) -> "Ledger":
        return cls(local_state.load(root, _FILE))

    def save(self, root: str) -> None:
        local_state.save(root, _FILE, {**vars(self), "proposals": list(self.proposals.values())})

    def catch_up(self, root: str) -> bool:
        """Mine the sessions that have grown, and say whether there were any. Writes nothing."""
        present = {session: list(state) for session, state in spool.sessions(root).items()}
        if present == self.mined:
            return False
        from memtend.learn.capture import restored

        grown = [session for session, state in present.items() if self.mined.get(session) != state]
        self.mined = present
        self.mine([(session, restored(spool.read(root, session))) for session in grown])
        return True

    def mine(self, sessions: _Sessions) -> None:
        """Pass whole sessions through every miner. Mining one again counts nothing twice."""
        found = [*self._mine_failures(sessions), *self._mine_procedures(sessions)]
        self.proposals = {each.key: each for each in found if self.proposals.get(each.key) == each or _is_sound(each)}

    def _mine_failures(self, sessions: _Sessions) -> list[Proposal]:
        """The latest lessons, old and new. One that is seen again takes its newer wording."""
        from memtend.learn import failures

        found = {key: each for key, each in self.proposals.items() if each.kind == FAILURE}
        for session, records in sessions:
            for lesson in failures.lessons(session, records):
                known = found.get(lesson.key, lesson)
                newer = lesson if lesson.seen >= known.seen else known
                seen_in = list(dict.fromkeys([*known.sessions, session]))
                found[lesson.key] = newer._replace(sessions=seen_in[-_MOST_SESSIONS:])
        return sorted(found.values(), key=lambda each: each.seen)[-_MOST_FAILURES:]

    def _mine_procedures(self, sessions: _Sessions) -> list[Proposal]:
        """Add the sessions' trails, forget the oldest, and find the procedures in those that are left."""
        from memtend.learn import procedures

        for session, records in sessions:
            self.trails[session], wording = procedures.trail(records)
            self.wording.update(wording)
        stored = {session: procedures.Trail(*trail) for session, trail in self.trails.items()}
        recent = sorted(stored, key=lambda session: stored[session].seen)[-_MOST_TRAILS:]
        trails = {session: stored[session] for session in recent if stored[session].steps}
        # The wording of a command that no other session ran goes when the raw events do.
        spooled = {session: trail for session, trail in trails.items() if session in self.mined}
        wanted = procedures.common_steps(trails, 2) | procedures.common_steps(spooled, 1)
        self.trails = dict(trails)
        self.wording = {step: text for step, text in self.wording.items() if step in wanted}
        return list(procedures.procedures(trails, self.wording))


def update(root: str, now: float, more: _Sessions = ()) -> Ledger:
    """Mine the spool and `more`, then delete raw events whose grace is over. The folder must have been prepared."""
    with spool.lock(root, "ledger"):
        ledger = Ledger.load(root)
        has_news = ledger.catch_up(root)
        if more:
            ledger.mine(more)
        if has_news or more:
            ledger.save(root)
        if expired := [session for session, (grown, _) in ledger.mined.items() if now - grown > GRACE_SECONDS]:
            with spool.lock(root):
                for session, state in spool.sessions(root).items():
                    if session in expired and list(state) == ledger.mined[session]:
                        spool.remove(root, session)
            ledger.catch_up(root)
            ledger.save(root)
    return ledger


def _is_sound(proposal: Proposal) -> bool:
    """Whether it is free of planted instructions. It quotes a command's output, which anyone may have written."""
    from memtend.secrets.injection import suspicious

    return not suspicious("\n".join([proposal.text.replace("`", ""), *proposal.evidence]))


_VERDICTS = "verdicts.json"


def waiting(root: str) -> int:
    """How many there are. Quick, and writes nothing."""
    try:
        return len(undecided(root, current(root)))
    except (Refusal, OSError):
        return 0


def current(root: str) -> Ledger:
    """The ledger as it would be with the whole spool mined. Writes nothing."""
    if not local_state.is_local(root):
        return Ledger()
    ledger = Ledger.load(root)
    ledger.catch_up(root)
    return ledger


def undecided(root: str, ledger: Ledger) -> list[Proposal]:
    """Those seen in the most sessions first, then the latest."""
    if not ledger.proposals:
        return []
    verdicts = local_state.load(root, _VERDICTS)
    found = [each for each in ledger.proposals.values() if not _is_settled(each, verdicts)]
    known = proposal.held(root, {each.key for each in found})
    return sorted((each for each in found if each.key not in known), key=lambda each: (-len(each.sessions), -each.seen))


def settle(root: str, accepted: Iterable[Proposal], dismissed: Iterable[Proposal]) -> None:
    """Store the verdicts. Call it under the ledger's lock."""
    verdicts = local_state.load(root, _VERDICTS)
    for each in accepted:
        verdicts[each.key] = {"until": each.seen, "steps": each.steps}
    for each in dismissed:
        verdicts[each.key] = {"until": None, "steps": each.steps}
    local_state.save(root, _VERDICTS, verdicts)


def _is_settled(proposal: Proposal, verdicts: dict[str, object]) -> bool:
    """A failure that was accepted is proposed again only if it comes back after its lesson is superseded or gone."""
    for key, verdict in verdicts.items():
        match verdict:
            case {"steps": [_, *_] as steps} if proposal.steps:
                from memtend.learn.procedures import overlaps  # seldom needed, and every brief loads this module

                if overlaps(proposal.steps, steps):
                    return True
            case {"until": int() | None as until} if key == proposal.key:
                return until is None or proposal.seen <= until
    return False
