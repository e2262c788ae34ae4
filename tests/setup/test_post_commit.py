from datetime import UTC, datetime, timedelta

import pytest

from tests.setup.scratch import NO_WINDOW, logs, try_commit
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


@pytest.mark.parametrize(
    ("path", "old", "new", "subject", "is_trivial"),
    [
        ("README.md", "Run teh tests.\n", "Run the tests.\n", "Work", True),
        ("docs/a b.rst", "It is is quick\n", "It is fast.\n", "Work", True),
        ("README.md", "登录前校验用护身份。\n", "登录前校验用户身份。\n", "Work", True),
        ("a.py", "# Recieve it.\nx = 1\n", "# Receive it.\nx = 1\n", "Work", True),
        ("a.py", "x=1  \n", "x = 1\n", "Work", True),
        ("a.py", "# The the end.\n", "# The end.\n", "Fix a typo", True),
        ("a.py", "timeout = 50\n", "timeout = 500\n", "Work", False),
        ("a.py", "if a < b: pass\n", "if a <= b: pass\n", "Work", False),
        ("a.py", "verify = True\n", "verify = False\n", "Work", False),
        ("README.md", "Hello.\n", "Hello.\nWe now deploy from tags only.\n", "Fix a typo, and more", False),
        ("README.md", "Hello.\n", None, "Work", False),
        ("a.bin", b"\0teh", b"\0the", "Work", False),
    ],
)
def test_a_trivial_commit_opens_no_log(enabled, path, old, new, subject, is_trivial):
    enabled.commit({path: old})
    enabled.write({path: new}).commit(message=subject, env=NO_WINDOW)
    assert len(logs(enabled)) == (1 if is_trivial else 2)
