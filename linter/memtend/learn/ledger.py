"""What the miners have made of the spool so far. It outlasts the raw events, and is as local as they are."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from memtend.learn import spool
from memtend.learn.proposal import FAILURE, Proposal
from memtend.store import local_state

if TYPE_CHECKING:
    from memtend.learn.capture import Record

GRACE_SECONDS = 7 * 86400
_FILE = "ledger.json"
_MOST_FAILURES = 100
_MOST_TRAILS = 100


class Ledger:
    """`mined` holds the state in which each spooled session was last read."""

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

    def mine(self, sessions: Sequence[tuple[str, Sequence["Record"]]]) -> None:
        """Pass whole sessions through every miner. Mining one again counts nothing twice."""
        from memtend.learn import failures, procedures

        found = {key: each for key, each in self.proposals.items() if each.kind == FAILURE}
        for session, records in sessions:
            for lesson in failures.lessons(session, records):
                known = found.get(lesson.key, lesson)
                newer = lesson if lesson.seen >= known.seen else known
                found[lesson.key] = newer._replace(sessions=list(dict.fromkeys([*known.sessions, session]))[-50:])
            self.trails[session], wording = procedures.trail(records)
            self.wording |= wording
        recent = sorted(self.trails.items(), key=lambda item: item[1][0])[-_MOST_TRAILS:]
        trails = {session: procedures.Trail(*trail) for session, trail in recent if trail[1]}
        # The wording of a command that no other session ran goes when the raw events do.
        spooled = procedures.common_steps({name: each for name, each in trails.items() if name in self.mined}, 1)
        wanted = procedures.common_steps(trails, 2) | spooled
        self.trails, self.wording = dict(trails), {step: text for step, text in self.wording.items() if step in wanted}
        kept = sorted(found.values(), key=lambda each: each.seen)[-_MOST_FAILURES:]
        everything = [*kept, *procedures.procedures(trails, self.wording)]
        self.proposals = {
            each.key: each for each in everything if self.proposals.get(each.key) == each or _is_sound(each)
        }


def update(root: str, now: float, more: Sequence[tuple[str, Sequence["Record"]]] = ()) -> Ledger:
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
    """A command's output is written by whoever wrote the command."""
    from memtend.secrets.injection import suspicious

    return not suspicious("\n".join([proposal.text.replace("`", ""), *proposal.evidence]))
