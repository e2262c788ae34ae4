"""Checkouts as Windows and macOS make them."""

import errno
import ntpath
import os

import pytest

from memtend.core.errors import Refusal
from memtend.setup import markers, pointers
from memtend.setup.changes import Changes
from memtend.store import files, walk
from memtend.store.portability import NewPaths
from tests.store.obstacles import commit_links
from tests.support import CONTINUITY, continuity, fact


@pytest.mark.parametrize(
    ("real", "links"),
    [
        ("AGENTS.md", {"CLAUDE.md": "AGENTS.md", "GEMINI.md": "CLAUDE.md", ".claude/CLAUDE.md": "../AGENTS.md"}),
        ("CLAUDE.md", {"AGENTS.md": "CLAUDE.md", ".claude/skills": "../agent-skills", ".gitignore": "ignores"}),
        ("AGENTS.md", {".gemini/settings.json": "../team.json", ".claude": "tools", "GEMINI.md": "GEMINI.md"}),
    ],
)
def test_a_link_checked_out_as_a_file_keeps_its_text(repo, real, links):
    commit_links(repo.write({real: "Be kind.\n"}), links)
    assert "skipped" not in repo.ok("init", "--harness", "claude", "--harness", "gemini").out
    assert repo.read(real).count("memtend:begin") == 1 and not pointers.missing(Changes(str(repo.path)))
    assert {path: repo.read(path) for path in links} == links
    repo.ok("uninstall")
    assert repo.git("status", "--porcelain", "--untracked-files=no") == ""


def test_a_link_that_0_1_0_wrote_into_is_mended(repo):
    commit_links(repo.write({"AGENTS.md": "Be kind.\n"}), {"CLAUDE.md": "AGENTS.md"})
    repo.write({"CLAUDE.md": "AGENTS.md\n" + markers.block("Read the memory.", markers.MARKDOWN)}).ok("init")
    assert repo.read("CLAUDE.md") == "AGENTS.md"


def test_memory_is_not_written_into_a_link_s_text(repo):
    commit_links(repo, {CONTINUITY: "../notes.md"})
    assert "is a link in git" in repo.run("add", "New thing.").err
    assert repo.read() == "../notes.md"


@pytest.mark.parametrize("other", [{}, {"memory/open-threads/thread-AUTH-x.md": "Notes.\n"}])
def test_migrate_makes_no_two_names_that_differ_only_in_case(repo, other):
    threads = fact("auth-x", "[ ] Rotate keys.") + ("" if other else fact("Auth-x", "[ ] Add a login page."))
    before = repo.write({CONTINUITY: continuity(threads=threads), **other}).files()
    result = repo.run("migrate")
    assert result.code == 1 and "one name on macOS" in result.err and repo.files() == before


@pytest.mark.parametrize(("first", "second"), [("caf\u00e9.md", "cafe\u0301.md"), ("Docs/a.md", "docs/b.md")])
def test_folders_and_unicode_forms_clash_too(tmp_path, first, second):
    paths = NewPaths(str(tmp_path))
    paths.claim(first)
    paths.claim(first)
    with pytest.raises(Refusal, match="one name"):
        paths.claim(second)


def test_init_makes_no_twin_of_a_file(repo):
    repo.write({"agents.md": "Be kind.\n"}).ok("init")
    assert [name for name in os.listdir(repo.path) if name.lower() == "agents.md"] in (["agents.md"], ["AGENTS.md"])


def test_the_state_folder_is_known_in_any_case(repo):
    repo.commit({".MEMTEND/journal.json": "{}"})
    result = repo.run("add", "New thing.")
    assert result.code == 1 and "git rm -r .MEMTEND" in result.err
    assert [path for path, _ in walk.walk(str(repo.path), lambda _: True)] == [CONTINUITY]


def test_a_path_on_another_drive_is_outside(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", "\\")
        found = [files.relative(each, "D:\\repo") for each in ("C:\\tool\\a.md", "D:\\repo\\b\\a.md")]
    assert found == ["../C:/tool/a.md", "b/a.md"]


def test_the_state_folder_may_be_on_another_mount(repo, monkeypatch):
    def replace(source, target, real=os.replace):
        if (".memtend" in str(source)) != (".memtend" in str(target)):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    repo.ok("add", "New thing.")
    assert "skipped" not in repo.ok("init").out
    assert len(repo.memory.live) == 1 and os.access(repo.path / ".githooks/pre-commit", os.X_OK)
    assert not list(repo.path.rglob("*.tmp"))


@pytest.mark.parametrize("fails", [True, False])
def test_a_file_system_without_modes(repo, monkeypatch, fails):
    def chmod(*_, **__):
        if fails:
            raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "chmod", chmod)
    repo.ok("add", "New thing.")
    assert ".githooks/pre-commit" in repo.ok("init", "--json").json["changed"]
    assert repo.ok("init", "--json").json["changed"] == []
