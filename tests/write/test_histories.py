"""Long runs of commands."""

import random
import time
from functools import partial

import pytest

from tests.support import CONTINUITY, SKELETON, Repo

DAY = 86400
WORDS = "cache queue retry index token schema worker backup deploy invoice search locale".split()  # noqa: SIM905


@pytest.fixture
def clock(monkeypatch):
    now = [1_772_000_000.0]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


def sentence(chance):
    return f"The {' '.join(chance.sample(WORDS, 3))} came with ticket T{chance.randrange(10**4)}."


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_of_commands_loses_an_id_or_causes_an_error(tmp_path, clock, seed):
    chance = random.Random(seed)
    policy = "- working_window: 1\n- active_window: 1\n- archive_window: 2\n- thread_stale_window: 3\n"
    newline = "\r\n" if seed % 2 else "\n"
    repo = Repo.create(tmp_path, {CONTINUITY: SKELETON.replace("\n", newline), "memory/decay-policy.md": policy})
    known, text, worked = ["no-such"], partial(sentence, chance), set()
    for _ in range(120):
        one, other = chance.choice(known), chance.choice(known)
        command = chance.choice(
            [
                ["add", text(), "--kind", chance.choice(["decision", "invariant", "failure"])],
                *[["supersede", one, text()], ["supersede", one], ["supersede", one, "--id", other]],
                *[["thread", "open", text()], ["thread", "update", one, text()], ["thread", "close", one, text()]],
                *[["note", text()], ["use", one, other], ["archive", one, other], ["reactivate", one]],
                *[["log", text()]] * 4,
                *[["review"], ["review"], ["migrate"], ["redact"], ["lint", "--fix"]],
            ]
        )
        clock[0] += chance.choice([0, 60, DAY])
        result = repo.run(*command, "--agent", chance.choice(["Codex", "Codex", "Cursor"]))
        assert result.code in (0, 1, 2), result
        assert "this write would" not in result.err, command
        worked |= {command[0]} if result.code == 0 else set()
        assert set(known[1:]) <= repo.memory.by_id.keys(), command
        known[1:] = repo.memory.by_id
        assert repo.run("lint").code == 0, command
    assert worked >= {"add", "supersede", "thread", "use", "log", "review"}
    assert repo.memory.archived


def test_sixty_sessions_that_review_when_due_are_strictly_clean(repo, clock):
    chance = random.Random(7)
    repo.ok("add", "Money is counted in cents.", "--kind", "invariant")
    repo.ok("thread", "open", "Nobody will get to this.")
    repo.commit()
    for session in range(60):
        clock[0] += DAY / 2
        facts = [
            each.id
            for each in repo.memory.by_id.values()
            if not each.is_thread and each.tier not in ("core", "superseded")
        ]
        repo.ok("add", sentence(chance))
        if facts and session % 2:
            repo.ok("use", chance.choice(facts))
        if facts and session % 7 == 0:
            repo.ok("supersede", chance.choice(facts), sentence(chance))
        if session % 5 == 0:
            repo.ok("thread", "open", sentence(chance), "--id", f"task-{session // 5}")
        if session % 5 == 3:
            repo.ok("thread", "close", f"task-{session // 5}", "Shipped.")
        repo.ok("log", f"Session {session}.")
        repo.ok("review", "--if-due")
        repo.commit({"code.py": str(session)})
        repo.ok("lint", "--strict", "--range", "HEAD~1")
    assert len(repo.memory.archived) > 30
    assert {each.id.rpartition("-")[0] for each in repo.memory.live} >= {"close-stalled-threads", "reverify-invariants"}
