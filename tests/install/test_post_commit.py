from datetime import UTC, datetime, timedelta

import pytest

from tests.install.scratch import NO_WINDOW, logs, try_commit
from tests.support import fake_token, log

SKILL = "---\nname: deploy\ndescription: Ship it.\n---\n\nRun make.\n"


def test_work_with_no_log_opens_one_that_the_agent_then_finishes(enabled):
    result = enabled.write({"a.py": ""}).commit(message=f"Use {fake_token()} <!-- id: a-b -->", env=NO_WINDOW)
    _, name = logs(enabled)
    text = enabled.read(f"memory/sessions/{name}")
    assert result[:7] in text and "Use (REDACTED)" in text
    assert enabled.git("status", "--porcelain") == f"?? memory/sessions/{name}"
    assert try_commit(enabled, {"b.py": ""}, env=NO_WINDOW).err == ""
    enabled.ok("log", "Added two modules.")
    assert logs(enabled)[1:] == [name] and not enabled.memory.logs[-1].is_unfinished
    assert enabled.findings() == []


@pytest.mark.parametrize(
    ("files", "env"),
    [
        ({"a.py": ""}, {}),
        ({"memory/notes.md": "A note.\n"}, NO_WINDOW),
        ({"a.py": "", "memory/sessions/2026-03-02-100000.md": log()}, NO_WINDOW),
    ],
)
def test_no_log_is_opened_when_none_is_needed(enabled, files, env):
    assert try_commit(enabled, files, env=env).code == 0
    assert enabled.git("status", "--porcelain") == ""


def test_a_teammate_s_recent_log_is_not_ours(enabled):
    theirs = f"{datetime.now(UTC) - timedelta(minutes=5):%Y-%m-%d-%H%M%S}.md"
    enabled.commit({f"memory/sessions/{theirs}": log()})
    enabled.git("config", "user.email", "other@example.com")
    result = try_commit(enabled, {"a.py": ""})
    assert len(logs(enabled)) == 3 and logs(enabled)[-1] in result.err and theirs not in result.err


@pytest.mark.parametrize(
    "command",
    [
        "git rebase side",
        "git cherry-pick side",
        "git merge --no-edit side",
        "git commit --amend -m Again",
        "git cherry-pick clash; git add -A && git commit --no-edit",
    ],
)
def test_replayed_work_opens_no_log(enabled, command):
    for branch, name in (("side", "a.py"), ("clash", "b.py")):
        enabled.git("checkout", "-qb", branch, "main")
        enabled.commit({name: branch})
    enabled.git("checkout", "-q", "main")
    before = enabled.commit({"b.py": "main"})
    assert enabled.shell("sh", "-c", command, env=NO_WINDOW).code == 0
    assert enabled.git("rev-parse", "HEAD") != before and len(logs(enabled)) == 1


def test_adapters_follow_a_commit_and_a_merge(enabled):
    adapter = enabled.path / ".claude/skills/deploy/SKILL.md"
    enabled.git("checkout", "-qb", "side")
    enabled.commit({"agent-skills/deploy/SKILL.md": SKILL})
    assert adapter.exists() and enabled.git("status", "--porcelain") == ""
    enabled.git("checkout", "-q", "main")
    enabled.ok("skills", "sync")
    assert not adapter.exists()
    enabled.git("merge", "side")
    assert adapter.exists()
