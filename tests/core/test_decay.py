from datetime import UTC, datetime

import pytest

from memtend.core.decay import Decay
from memtend.core.memory import Memory
from tests.support import CONTINUITY, continuity, fact, logs, memory_of

USE = "- Referenced: a-b"


def standing(text, *history):
    memory = memory_of({CONTINUITY: text, **logs(*history)})
    return Decay(memory).standing(memory.by_id["a-b"])


@pytest.mark.parametrize(
    ("history", "tier", "uses", "idle"),
    [
        ((USE, 2), "working", 1, 2),
        ((USE, 3), "active", 1, 3),
        ((USE, USE), "active", 2, 0),
        ((USE, 8), "active", 1, 8),
        ((USE, 9), "archive-candidate", 1, 9),
        ((USE, 30, USE), "active", 2, 0),
        ((3,), "working", 0, 3),
        ((9,), "archive-candidate", 0, 9),
    ],
)
def test_windows(history, tier, uses, idle):
    found = standing(continuity(fact("a-b")), *history)
    assert (found.tier, found.uses, found.idle) == (tier, uses, idle)


@pytest.mark.parametrize(
    ("text", "tier", "reason"),
    [
        (continuity(fact("a-b", tier="core")), "core", "a person"),
        (continuity(invariants=fact("a-b", tier="active")), "core", "Architectural Invariants"),
        (continuity(fact("a-b", "[ ] Open.", tier="active")), "active", "open thread"),
        (continuity(fact("a-b", tier="core", superseded_by="c-d")), "superseded", "by c-d"),
        (continuity(fact("a-b") + fact("c-d", supersedes="a-b")), "superseded", "by c-d"),
    ],
)
def test_what_never_decays(text, tier, reason):
    found = standing(text, USE, 50)
    assert (found.tier, found.decays) == (tier, False)
    assert reason in found.reason


def test_logs_of_the_day_it_was_created_do_not_age_a_fact():
    assert standing(continuity(fact("a-b", created="2026-03-04")), 5).age == 3


def test_a_size_limit_makes_a_review_due_only_with_something_to_archive():
    files = {
        CONTINUITY: continuity(fact("a-b")),
        "memory/decay-policy.md": "- continuity_max_facts: 0\n- review_every: 99",
    }
    assert not Decay(memory_of(files | logs(20))).review_due
    assert "continuity_max_facts" in Decay(memory_of(files | logs(21))).review_due


def test_a_rule_never_decays_until_it_is_superseded():
    assert not standing(continuity(fact("a-b", forbid_text="TODO")), 50).decays
    assert standing(continuity(fact("a-b", scope="src")), 50).decays
    assert standing(continuity(fact("a-b", tier="superseded", forbid_text="TODO")), 50).tier == "superseded"


@pytest.mark.parametrize(
    ("days", "today", "archivable"),
    [(0, (3, 25), ["a-b", "c-d"]), (30, (3, 25), []), (30, (4, 1), ["c-d"]), (30, (4, 2), ["a-b", "c-d"])],
)
def test_archive_min_days_counts_from_the_last_use_or_else_the_creation(days, today, archivable):
    files = {CONTINUITY: continuity(fact("a-b") + fact("c-d")), **logs(USE, 21)}
    snapshot = memory_of({**files, "memory/decay-policy.md": f"- archive_min_days: {days}\n"}).snapshot
    memory = Memory(snapshot, now=datetime(2026, *today, tzinfo=UTC).timestamp())
    assert [each.id for each in Decay(memory).archivable] == archivable
