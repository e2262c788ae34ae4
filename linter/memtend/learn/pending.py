"""The proposals that still wait for a verdict."""

from collections.abc import Iterable

from memtend.core.errors import Refusal
from memtend.learn import recorded
from memtend.learn.ledger import Ledger
from memtend.learn.proposal import Proposal
from memtend.store import local_state, local_trust

_VERDICTS = "verdicts.json"


def waiting(root: str) -> int:
    """How many there are. Quick, and writes nothing."""
    try:
        return len(undecided(root, current(root)))
    except (Refusal, OSError):
        return 0


def current(root: str) -> Ledger:
    """The ledger as it would be with the whole spool mined. Writes nothing."""
    if not local_trust.is_local(root):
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
    known = recorded.held(root, {each.key for each in found})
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
