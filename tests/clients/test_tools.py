"""Facts on touch, rules and subagents, in each real client."""

import pytest

CENTS = "Amounts are whole cents"
REASON = "Releases go through the pipeline"
FORKED_SKILL = "---\nname: survey\ndescription: Look around.\ncontext: fork\n---\nSurvey the billing code.\n"


@pytest.fixture
def shop(agent):
    agent.repo.write({"billing/tax.py": "RATE = 5\n", "release.sh": "touch released\n"})
    agent.repo.ok("add", f"{CENTS}.", "--scope", "billing/**")
    agent.repo.commit()
    return agent


def counts(requests, text):
    return [request.count(text) for request in requests]


def test_reading_a_file_brings_its_fact_once_and_another_file_nothing(shop):
    requests = shop.session(["read", "app.py"], ["read", "billing/tax.py"], ["shell", "cat billing/tax.py"])
    assert counts(requests, CENTS) == [0, 0, 1, 1]
    assert counts(requests, "BEGIN MEMORY")[0] == counts(requests, "BEGIN MEMORY")[1]


def test_a_plain_shell_command_brings_the_fact_too(shop):
    assert counts(shop.session(["shell", "sed -n 1p billing/tax.py"]), CENTS) == [0, 1]


def test_a_forbidden_command_does_not_run_and_the_next_one_does(shop):
    shop.repo.ok("add", f"{REASON}.", "--id", "no-release", "--forbid-command", "sh release.sh")
    shop.repo.commit()
    requests = shop.session(["shell", "touch began && sh release.sh"], ["shell", "echo 'sh release.sh' > allowed"])
    assert "The rule no-release" not in requests[0]
    assert REASON in requests[1].partition("The rule no-release")[2][:200]
    assert [(shop.repo.path / name).exists() for name in ("began", "released", "allowed")] == [False, False, True]


def test_a_tool_that_crashes_blocks_nothing(shop, tmp_path):
    broken = tmp_path / "broken"
    broken.write_text("#!/bin/sh\necho Traceback >&2\nexit 2\n")
    broken.chmod(0o755)
    shop.repo.git("config", "memtend.path", str(broken))
    shop.session(["shell", "touch allowed"])
    assert (shop.repo.path / "allowed").exists()


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_patch_that_adds_forbidden_text_is_not_applied(shop):
    def patch(name, line):
        return ["shell", f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch\nEOF"]

    shop.repo.ok("add", "Use the logger.", "--id", "no-print", "--forbid-text", "print(")
    shop.repo.commit()
    requests = shop.session(patch("loud.py", "print(1)"), patch("billing/quiet.py", "log(1)"))
    assert "The rule no-print" in requests[1] and counts(requests, CENTS)[:3] == [0, 0, 1]
    assert [(shop.repo.path / name).exists() for name in ("loud.py", "billing/quiet.py")] == [False, True]


@pytest.mark.parametrize("agent", ["copilot"], indirect=True)
def test_a_client_that_runs_two_sets_of_settings_is_denied_and_told_once(shop):
    shop.repo.ok("init", "--harness", "claude")
    shop.repo.ok("add", f"{REASON}.", "--id", "no-release", "--forbid-command", "sh release.sh")
    shop.repo.commit()
    requests = shop.session(["shell", "sh release.sh"], ["shell", "cat billing/tax.py"])
    assert counts(requests, "The rule no-release")[:2] == [0, 1] and counts(requests, CENTS) == [0, 0, 1]
    assert not (shop.repo.path / "released").exists()


# The scripted model cannot start a subagent. In Claude Code a prompt can, through a skill.
@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_a_subagent_gets_its_brief_its_facts_and_the_rules(shop):
    shop.repo.ok("add", "Tenants never share a table.", "--kind", "invariant")
    shop.repo.ok("add", f"{REASON}.", "--id", "no-release", "--forbid-command", "sh release.sh")
    shop.repo.ok("thread", "open", "Move to the new tax bands.")
    shop.repo.write({".claude/skills/survey/SKILL.md": FORKED_SKILL})
    requests = shop.session(["read", "billing/tax.py"], ["shell", "sh release.sh"], prompt="/survey")[:3]
    assert "Survey the billing code" in requests[0] and "new tax bands" not in requests[0]
    assert counts(requests, "Tenants never share a table") == [1, 1, 1]
    assert counts(requests, CENTS) == [0, 1, 1]
    assert "The rule no-release" in requests[2] and not (shop.repo.path / "released").exists()
