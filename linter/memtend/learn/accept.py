"""Proposals: mining for them, and carrying out the verdicts."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtend.core.errors import UsageError, did_you_mean
from memtend.learn import ledger, pending, spool
from memtend.learn.proposal import FIELD, Proposal
from memtend.store import local_trust

if TYPE_CHECKING:
    from memtend.write.draft import Draft
    from memtend.write.writer import Receipt, Writer


def proposals(root: str, transcripts: Sequence[str] = (), dry_run: bool = False) -> tuple[list[Proposal], list[str]]:
    """All that wait once the spool and these transcripts are mined, and warnings. A transcript is never spooled."""
    from memtend.learn.transcripts import read

    found = [read(path, root) for path in transcripts]
    sessions = [(spool.session_name(each.session), each.records) for each in found]
    if dry_run:
        mined = pending.current(root)
        mined.mine(sessions)
    else:
        local_trust.captures(root)
        mined = ledger.update(root, time.time(), sessions)
    return pending.undecided(root, mined), [each.warning for each in found if each.warning]


def decide(
    writer: "Writer", waiting: Sequence[Proposal], accept: Sequence[str], dismiss: Sequence[str], skills: Sequence[str]
) -> "Receipt":
    """Either every verdict is carried out or none is. `skills` are ids of procedures, or keys that are accepted."""
    from memtend.learn import lessons

    if both := set(accept) & set(dismiss):
        raise UsageError(f"{min(both)} is both accepted and dismissed", "choose one")
    accepted, dismissed = _named(waiting, accept), _named(waiting, dismiss)

    def plan(draft: "Draft") -> None:
        ids = {
            each.key: lessons.record(draft, each.kind, each.text, each.title, {FIELD: each.key}) for each in accepted
        }
        draft.messages += [f"dismissed {each.key}" for each in dismissed]
        draft.result |= {
            "accepted": [{"key": key, "id": fact_id} for key, fact_id in ids.items()],
            "dismissed": [each.key for each in dismissed],
            "skills": [lessons.draft_skill(draft, ids.get(name, name)) for name in dict.fromkeys(skills)],
        }

    receipt = writer.write(plan)
    if not writer.dry_run:
        with spool.lock(writer.root, "ledger"):
            pending.settle(writer.root, accepted, dismissed)
    return receipt


def _named(waiting: Sequence[Proposal], keys: Sequence[str]) -> list[Proposal]:
    by_key = {each.key: each for each in waiting}
    for key in keys:
        if key not in by_key:
            hint = did_you_mean(key, list(by_key)) or "memtend learn lists those that wait"
            raise UsageError(f'no waiting proposal has the key "{key}"', hint)
    return [by_key[key] for key in dict.fromkeys(keys)]
