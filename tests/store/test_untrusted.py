"""A cloned repository may have been written by anyone."""

import json
import os

import pytest

from memtend.core import limits
from memtend.core.snapshot import blob_id
from tests.support import CONTINUITY, SKELETON, continuity, fact, log, logs

READERS = [
    ["lint"],
    ["status"],
    ["brief"],
    ["recall", "outside"],
    ["export"],
    ["thread", "list"],
    ["import", "--dry-run"],
]
WRITERS = [["add", "New thing."], ["thread", "open", "Do it."], ["log", "Done."], ["review"], ["migrate"], ["redact"]]

pytestmark = pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    for name in ("continuity.md", "2026-03-02-100000.md", "SKILL.md", "thread-a-b.md"):
        (folder / name).write_text(fact("a-b", "[ ] Private outside words."))
    return folder


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("memory/vision.md", "continuity.md"),
        ("memory/instructions.md", "continuity.md"),
        ("memory/sessions", "."),
        ("memory/open-threads", "."),
        ("memory/archive", "."),
        ("agent-skills/x", "."),
        ("agent-skills/x/SKILL.md", "SKILL.md"),
        ("CLAUDE.md", "continuity.md"),
        (".memtend", "."),
        (".memtend/lock", "continuity.md"),
        (".memtend/staging", "."),
        (".memtend/sittings.json", "continuity.md"),
    ],
)
def test_no_link_is_followed(repo, outside, link, target):
    (repo.path / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / link).symlink_to(outside / target)
    before = {path.name: path.read_bytes() for path in outside.iterdir()}
    for command in (*READERS, *WRITERS, ["init"], ["report"]):
        result = repo.run(*command)
        assert result.code != 3, result
        assert "Private outside" not in result.out + result.err, command
    assert {path.name: path.read_bytes() for path in outside.iterdir()} == before


def test_a_link_is_reported_in_the_work_tree_and_in_git(repo, outside):
    (repo.path / "memory/vision.md").symlink_to(outside / "continuity.md")
    repo.commit()
    assert repo.findings() == repo.findings("--staged") == [("unreadable-file", None)]


def test_memory_itself_as_a_link(repo, outside):
    repo.write({CONTINUITY: None})
    (repo.path / "memory").rmdir()
    (repo.path / "memory").symlink_to(outside)
    assert "memory is a link" in repo.run("show", "a-b").err


def test_an_id_cannot_name_a_path(repo, tmp_path):
    repo.write({CONTINUITY: continuity(fact("x/../../../../escaped", "[ ] Do it."))})
    assert repo.findings() == [("footer", "x/../../../../escaped")]
    repo.ok("migrate")
    assert [path.name for path in tmp_path.iterdir()] == ["repo"]


def planted_journal(path):
    journal = {"expected": {path: ""}, "steps": [[path, blob_id(b"planted")]]}
    return {".memtend/journal.json": json.dumps(journal), ".memtend/staging/0": "planted"}


def test_a_tracked_state_folder_is_refused(repo):
    repo.commit(planted_journal("planted.txt"))
    result = repo.run("add", "New thing.")
    assert (result.code, "git rm -r .memtend" in result.err) == (1, True)
    assert not (repo.path / "planted.txt").exists()


@pytest.mark.parametrize("path", ["../planted", ".git/hooks/planted"])
def test_a_journal_cannot_reach_outside(repo, path):
    repo.write(planted_journal(path)).ok("add", "New thing.")
    assert not (repo.path / path).exists()


def test_files_named_like_our_imports_are_not_run(repo):
    trap = "open('sprung', 'w')"
    repo.write({f"{name}.py": trap for name in ("click", "json", "pyromark", "memtend", "yaml", "sitecustomize")})
    for command in (
        ["memtend", "init", "--harness", "claude"],
        ["git", "add", "-A"],
        ["git", "commit", "-m", "Enable"],
    ):
        assert repo.shell(*command).code == 0
    assert repo.shell("memtend", "doctor").code == 0
    assert not (repo.path / "sprung").exists()


@pytest.mark.parametrize("command", [["lint", "--range", "HEAD", "--"], ["diff", "--"], ["diff", "--", "HEAD"]])
def test_a_revision_is_never_an_option(repo, command):
    repo.commit()
    assert repo.run(*command, "--output=written").code == 2
    assert not list(repo.path.glob("written*"))


def test_terminal_escapes_never_reach_the_terminal(repo):
    escape = "\x1b]0;title\x07\x1b[2J\x9b"
    text = continuity(fact("a-b", f"[ ] Paint {escape} it.", tier=escape)).replace("beta", escape)
    repo.commit()
    repo.write({CONTINUITY: text, f"memory/sessions/2026-03-02{escape}.md": log("- a-b", escape, escape)})
    for command in (*READERS, ["show", "a-b"], ["recall", "paint"], ["diff", "HEAD"], ["migrate", "--dry-run"]):
        result = repo.shell("memtend", *command)
        assert not {"\x1b", "\x07", "\x9b"} & set(result.out + result.err), command


def test_limits_give_a_clear_refusal(repo, monkeypatch):
    assert "over 100,000 characters" in repo.run("add", "-", stdin=b"a " * 10**6).err
    repo.write({"memory/notes.md": b"a" * (limits.FILE_BYTES + 1)})
    assert "memory/notes.md:1:1: error: file is larger than the limit of 16 MiB" in repo.run("lint").out
    repo.git("add", "-A")
    assert "memory/notes.md is larger than the limit" in repo.run("lint", "--staged").err
    monkeypatch.setattr(limits, "FILES", 3)
    assert "more than 3 files" in repo.write({"memory/notes.md": None, CONTINUITY: SKELETON, **logs(3)}).run("lint").err
