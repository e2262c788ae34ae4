"""A write that cannot finish loses nothing, and never blocks a later one."""

import errno
import json

import pytest

from memtend.core.snapshot import blob_id
from memtend.setup import managed, shipped
from tests.store.obstacles import refusing
from tests.support import CONTINUITY, Repo, continuity, fact

SKILL = "---\nname: deploy\ndescription: Ship it.\n---\n\nRun the script.\n"


@pytest.fixture
def empty(tmp_path):
    return Repo.create(tmp_path / "empty")


def left_by_0_1_0(repo, contents):
    """The journal of a write that failed at its first step."""
    expected = {path: blob_id(repo.files()[path]) if path in repo.files() else "" for path in contents}
    steps = [[path, blob_id(text.encode())] for path, text in contents.items()]
    repo.write({f".memtend/staging/{number}": text for number, text in enumerate(contents.values())})
    repo.write({".memtend/journal.json": json.dumps({"expected": expected, "steps": steps})})


def test_init_does_the_rest_and_can_be_finished(empty):
    places = (".agents", ".claude/skills", ".gemini/settings.json", ".git/hooks")
    empty.write({".git/config.lock": ""})
    with refusing(*(empty.path / place for place in places)):
        result = empty.ok("init", "--harness", "gemini", "--json").json
        empty.ok("add", "Later writes work.")
    for place in (*places, ".git/config"):
        assert any(place in task and task.endswith("run: memtend init") for task in result["todo"]), place
        assert not any(path.startswith(place) for path in result["changed"] + result["clone"])
    assert {"AGENTS.md", "memory/PROTOCOL.md", ".kiro/skills/memory-lint/SKILL.md"} <= empty.files().keys()
    assert "skipped" not in empty.write({".git/config.lock": None}).ok("init", "--harness", "gemini").out
    assert ".agents/skills/memory-lint/SKILL.md" in empty.files() and "memtend" in empty.read(".git/hooks/pre-commit")


def test_a_file_in_a_folder_s_place_stops_only_that_folder(repo):
    repo.write({".agents": "mine\n", ".claude/skills/deploy/SKILL.md": SKILL})
    assert "a file stands where a folder should be" in repo.ok("import").err
    assert "in .agents/skills/" in repo.run("skills", "sync").err
    assert {"agent-skills/deploy/SKILL.md", ".kiro/skills/deploy/SKILL.md"} <= repo.files().keys()
    repo.ok("add", "Later writes work.")
    assert repo.read(".agents") == "mine\n"


def test_a_skill_stays_where_it_is_unless_its_copy_was_written(repo):
    before = repo.write({".claude/skills/deploy/SKILL.md": SKILL, ".claude/skills/deploy/run.sh": "true\n"}).files()
    with refusing(repo.path / "agent-skills/deploy/run.sh"):
        assert repo.run("skills", "adopt", ".claude/skills/deploy").code == 1
    assert repo.files() == before


def test_a_skipped_upgrade_is_not_taken_for_an_edit_and_an_uninstall_can_be_finished(empty, monkeypatch):
    empty.ok("init")
    older = shipped.read
    monkeypatch.setattr(shipped, "read", lambda path: older(path) + "# newer\n")
    with refusing(empty.path / ".githooks"):
        empty.ok("init")
    assert empty.ok("init", "--json").json["edited"] == {}
    assert empty.read(".githooks/pre-commit").endswith("# newer\n")
    with refusing(empty.path / ".githooks"):
        assert "run: memtend uninstall" in empty.write({".git/config.lock": ""}).ok("uninstall").out
    assert "AGENTS.md" not in empty.files() and managed.RECORD in empty.files()
    assert "merge driver" in empty.write({".git/config.lock": None}).ok("uninstall").out
    assert all(path.startswith("memory/") for path in empty.files())


@pytest.mark.parametrize("command", [["add", "New thing."], ["init"], ["skills", "sync"]])
def test_wiring_that_0_1_0_left_stuck_is_finished_as_far_as_it_can_be(repo, command):
    left_by_0_1_0(repo.write({".agents": ""}), {".agents/skills/x/SKILL.md": "x", "AGENTS.md": "Ours.\n"})
    result = repo.ok(*command)
    assert "skipped .agents/skills" in result.out + result.err
    assert repo.read("AGENTS.md").startswith("Ours.") and not (repo.path / ".memtend/journal.json").exists()


def test_a_write_to_memory_that_cannot_finish_is_taken_back(repo):
    before = repo.write({CONTINUITY: continuity(fact("a-b"))}).files()
    with refusing(repo.path / CONTINUITY):
        result = repo.run("archive", "a-b")
        assert result.code == 1 and CONTINUITY in result.err and repo.files() == before
        repo.ok("thread", "open", "Later writes work.")


def test_stuck_memory_waits_without_blocking_and_is_finished_later(repo):
    repo.write({CONTINUITY: continuity(fact("a-b"))})
    left_by_0_1_0(repo, {"memory/archive/2026-Q1.md": fact("a-b"), CONTINUITY: continuity()})
    with refusing(repo.path / "memory/archive"):
        assert "waits in .memtend/unfinished/" in repo.ok("log", "Later writes work.").err
    assert [each.id for each in repo.memory.live] == ["a-b"]
    assert "finished a write" in repo.ok("log", "Again.").err
    assert [each.id for each in repo.memory.archived] == ["a-b"] and not repo.memory.live


def test_stuck_memory_that_is_overtaken_keeps_its_text(repo):
    left_by_0_1_0(repo, {"memory/archive/2026-Q1.md": fact("only-here"), CONTINUITY: continuity()})
    with refusing(repo.path / "memory/archive"):
        repo.ok("add", "Later writes work.")
    assert "is in .memtend/unfinished/" in repo.ok("add", "So does this.").err
    assert "only-here" in next(repo.path.glob(".memtend/unfinished/*/0")).read_text()
    assert "interrupted" not in repo.ok("add", "It is said once.").err


def test_a_file_that_is_open_for_a_moment_is_waited_for(repo):
    with refusing(repo.path / CONTINUITY, code=errno.EACCES, times=2) as refused:
        repo.ok("add", "New thing.")
    assert (len(refused), len(repo.memory.live)) == (2, 1)
    repo.write({"agent-skills/deploy/SKILL.md": SKILL}).ok("skills", "sync")
    with refusing(repo.path / ".kiro", code=errno.EACCES, times=1) as refused:
        repo.write({"agent-skills/deploy/SKILL.md": None}).ok("skills", "sync")
    assert refused and not (repo.path / ".kiro").exists()
