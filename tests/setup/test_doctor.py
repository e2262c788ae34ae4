import pytest

from memtend.setup import doctor, guard_probe
from tests.setup.scratch import failures
from tests.support import Repo, fact, log


def test_it_leaves_the_repository_as_it_was(enabled):
    enabled.write({"a.txt": "staged"}).git("add", "a.txt")

    def everything():
        return {path: path.read_bytes() for path in enabled.path.rglob("*") if path.is_file()}

    before = everything()
    assert enabled.ok("doctor").out.endswith("Everything is active.\n")
    assert everything() == before


@pytest.mark.parametrize(
    ("damage", "check", "cure", "init_mends"),
    [
        ("rm .git/hooks/pre-commit", "secret guard", "memtend init", True),
        ("rm .githooks/pre-commit.d/50-memtend", "secret guard", "memtend init", True),
        ("rm .git/hooks/pre-merge-commit", "other hooks", "pre-merge-commit", True),
        ("chmod -x .git/hooks/pre-commit", "secret guard", "memtend init", True),
        ("printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/pre-commit", "secret guard", "memtend init", True),
        ("git config core.hooksPath elsewhere", "secret guard", "memtend init", True),
        (
            "printf '#!/bin/sh\\n.githooks/pre-commit; true\\n' > .git/hooks/pre-commit",
            "secret guard",
            "exited 0",
            False,
        ),
        ("echo '#!/bin/sh' > .githooks/pre-commit.d/50-memtend", "secret guard", "init --force", False),
        ("git config agent-memory.secretguard advisory", "secret guard", "--unset", False),
        ("rm .git/hooks/post-commit", "other hooks", "memtend init", True),
        ("git config merge.memtend.driver true", "merge driver", "memtend init", True),
        ("echo Hello > AGENTS.md", "instructions", "memtend init", True),
        ("echo 'Be kind.' > CLAUDE.md", "agent hooks", "memtend init", True),
        ("rm -r .cursor", "skill adapters", "memtend skills sync", True),
        ("rm memory/DECAY.md", "managed files", "memtend init", True),
        ("echo '<<<<<<< ours' >> memory/continuity.md", "memory", "memtend lint", False),
    ],
)
def test_it_names_what_is_not_active_and_the_cure(enabled, damage, check, cure, init_mends):
    assert enabled.shell("sh", "-c", damage).code == 0
    assert cure in failures(enabled)[check]
    if init_mends:
        enabled.ok("init")
        assert enabled.ok("init", "--json").json["outcome"] == "unchanged"
        assert check != "secret guard" or guard_probe.probe_guard(str(enabled.path)).status == 1


def test_git_with_no_hook_command_still_runs_the_hook(enabled, monkeypatch):
    real = doctor.git.line
    monkeypatch.setattr(
        doctor.git, "line", lambda root, *words: "2.34" if words == ("version",) else real(root, *words)
    )
    status, output = guard_probe.probe_guard(str(enabled.path))
    assert status == 1 and "[secret-material]" in output


def test_a_new_linked_work_tree_passes_until_an_adapter_goes_stale(enabled, tmp_path):
    enabled.ok("init", "--harness", "claude", "--harness", "gemini", "--forge", "github")
    enabled.commit()
    enabled.git("worktree", "add", "-qb", "side", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    assert "memtend skills sync" in linked.ok("doctor").out
    linked.ok("skills", "sync")
    skill = "agent-skills/memory-lint/SKILL.md"
    linked.write({skill: "---\nname: memory-lint\ndescription: Changed.\n---\n"})
    assert list(failures(linked)) == ["skill adapters"]


@pytest.mark.parametrize(
    ("files", "rule", "fails"),
    [
        ({".git/info/exclude": "archive/\n"}, "memory-ignored", True),
        ({"memory/facts/x.md": fact("stray-fact")}, "unread-memory", False),
        ({"memory/sessions/2999-01-01-100000.md": log()}, "future-log", False),
    ],
)
def test_memory_that_cannot_be_seen_is_named_with_its_cure(enabled, files, rule, fails):
    found = next(each for each in enabled.write(files).run("lint", "--json").json["findings"] if each["rule"] == rule)
    result = enabled.run("doctor")
    assert result.code == fails
    assert f"{found['message']} [{rule}]\n" in result.out and f"help: {found['help']}\n" in result.out
