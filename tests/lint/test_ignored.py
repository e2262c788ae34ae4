"""Memory that git ignores."""

import pytest

from memtend.store.ignored import Ignored, ignored_paths
from tests.support import CONTINUITY, SKELETON, Repo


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
