"""Memory that git ignores."""

import pytest

from memtend.store.ignored import Ignored, ignored_paths
from tests.support import CONTINUITY, SKELETON, Repo, continuity, fact, logs


@pytest.mark.parametrize(
    "pattern", ["archive/", "sessions/", "memory/", "open-threads", "imported/", "*.md", "INDEX.md", "20*", "thread-*"]
)
def test_a_place_is_found_before_anything_is_written_there(repo, pattern):
    repo.commit()
    repo.write({".gitignore": f"# Build\n{pattern}\n"})
    assert {each[1:] for each in ignored_paths(str(repo.path))} == {(".gitignore", 2, pattern)}


@pytest.mark.parametrize(
    "patterns", ["/archive/", "archive/\n!memory/archive/", "*.md\n!memory/**", ".*.swp\n.DS_Store\n*~\n._*", "mine.md"]
)
def test_harmless_patterns(repo, patterns):
    litter = ["memory/.DS_Store", "memory/.continuity.md.swp", "memory/archive/._2026-Q1.md", "memory/mine.md"]
    repo.write({".gitignore": patterns} | dict.fromkeys(litter, ""))
    assert ignored_paths(str(repo.path), repo.memory.paths) == []


def test_a_tracked_file_is_not_lost(repo):
    repo.write({".gitignore": "continuity.md\n"})
    assert ignored_paths(str(repo.path)) == [Ignored(CONTINUITY, ".gitignore", 1, "continuity.md")]
    repo.git("add", "-f", CONTINUITY)
    assert ignored_paths(str(repo.path)) == []


def test_the_ignore_file_is_named_from_the_root(tmp_path):
    path = "memory/open-threads/thread-é[1].md"
    repo = Repo.create(tmp_path, {f"app/{CONTINUITY}": SKELETON, ".gitignore": "thread-é*\n"})
    assert ignored_paths(str(repo.path / "app"), [path]) == [Ignored(path, "../.gitignore", 1, "thread-é*")]


def test_nothing_is_ignored_outside_a_repository(tmp_path):
    Repo(tmp_path).write({CONTINUITY: SKELETON, ".gitignore": "memory/\n"})
    assert ignored_paths(str(tmp_path)) == []


@pytest.mark.parametrize("options", [[], ["--staged"], ["--no-cache"]])
def test_lint_names_the_line_and_the_cure_once(repo, options):
    repo.commit({".gitignore": "dist/\narchive/\n"})
    result = repo.run("lint", "--json", *options)
    (found,) = result.json["findings"]
    assert (result.code, found["rule"], found["path"], found["line"]) == (1, "memory-ignored", ".gitignore", 2)
    assert ("memory/archive/" in found["message"], "memtend init" in found["help"]) == (True, True)


def test_lint_sees_one_ignored_file_and_a_global_pattern(repo, home):
    Repo(home).write({".config/git/ignore": "*secret*\n"})
    assert repo.findings() == []
    repo.write({"memory/open-threads/thread-rotate-secret.md": fact("rotate-secret", "[ ] Do.")})
    assert repo.findings() == [("memory-ignored", None)]


def test_only_a_write_that_lands_there_warns_and_it_is_made(repo):
    repo.commit({".gitignore": "archive/\n", CONTINUITY: continuity(fact("a-b")), **logs(25)})
    assert repo.ok("add", "Money is counted in cents.", "--json").json["warnings"] == []
    result = repo.ok("review", "--json").json
    (warning,) = result["warnings"]
    assert (result["archived"], ".gitignore:1" in warning, "[memory-ignored]" in warning) == (["a-b"], True, True)


def test_the_commit_hook_advises_even_if_no_memory_is_staged(repo):
    repo.commit({".gitignore": "memory/\n"})
    assert "[memory-ignored]" in repo.ok("hook", "pre-commit").err
    assert repo.write({".gitignore": ""}).ok("hook", "pre-commit").err == ""
