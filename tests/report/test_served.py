"""What `status` says the hooks have cost and done."""

import time

import pytest

from memtend.store import local_state, usage
from tests.support import CONTINUITY, Repo, continuity, fact, log


@pytest.fixture
def repo(tmp_path):
    facts = "".join(map(fact, ("was-used", "used-long-ago", "just-made", "never-shown")))
    repo = Repo.create(tmp_path / "shop", {CONTINUITY: continuity(facts)})
    local_state.prepare(str(repo.path))
    return repo


def test_only_a_later_use_of_a_shown_fact_counts(repo):
    assert "hooks here" not in repo.ok("status").out
    now = time.time() - 60
    usage.note(str(repo.path), now, "start", "é" * 500, ["was-used", "used-long-ago"])
    usage.note(str(repo.path), now, "tool", "x" * 200, ["was-used", "just-made"])
    opened = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime(now - 600))
    repo.write({"memory/sessions/2026-03-03-100000.md": log("- Referenced: used-long-ago")})
    repo.write({f"memory/sessions/{opened}.md": log("- Referenced: was-used, never-shown\n- Created: just-made")})
    served = repo.ok("status", "--json").json["served"]
    assert served["bytes_by_event"] == {"start": 1000, "tool": 200}
    assert (served["bytes"], served["facts_shown"], served["facts_named"]) == (1200, 3, 1)
    assert "3 facts shown, 1 then named by a log" in repo.ok("status").out


def test_the_record_is_bounded_and_outlives_damage(repo, monkeypatch):
    monkeypatch.setattr(usage, "MOST_BYTES", 1000)
    for number in range(200):
        usage.note(str(repo.path), number, "tool", "text", ["was-used"])
    assert (repo.path / usage.PATH).stat().st_size <= 1000
    repo.write({usage.PATH: repo.read(usage.PATH) + '\n{}\n[1,"to'})
    usage.note(str(repo.path), 200, "tool", "text", [])
    assert [each.time for each in usage.read(str(repo.path))][-3:] == [198, 199, 200]
