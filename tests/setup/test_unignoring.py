"""init brings memory back from ignore rules that were meant for something else."""

import pytest

from memtend.store.ignored import ignored_paths
from tests.support import Repo, fact

PRIVATE = {
    "src/memory/a.md": "",
    "src/archive/a.md": "",
    "src/sessions/a.md": "",
    "memory/my notes [1].md": "",
    "memory/archive/old.txt": "",
    "memory/open-threads/thread-my-secret.md": fact("my-secret", "[ ] Mine."),
}


def ignored(repo, *paths):
    return set(repo.shell("git", "check-ignore", "-z", "--stdin", stdin="\0".join(paths)).out.split("\0")[:-1])


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        (".gitignore", "archive/\nsessions/"),
        (".gitignore", "memory/"),
        (".gitignore", "*.md\n20*"),
        (".gitignore", "# memtend:begin\n/review-scratch/\n# memtend:end\n/memory/*"),
        (".git/info/exclude", "*"),
        ("../global", "memory\n*.md"),
    ],
)
def test_memory_comes_back_and_nothing_else_does(repo, source, rules):
    repo.git("config", "core.excludesFile", str(repo.path.parent / "global"))
    repo.write({source: f"*secret*\n*.local.md\nmemory/sessions/*-mine.md\n{rules}\n", **PRIVATE})
    others = [*PRIVATE, "memory/open-threads/thread-x.local.md", "memory/sessions/2026-03-02-mine.md"]
    before, hidden = repo.files(), ignored(repo, *others)
    assert "+!/memory/" in repo.ok("init", "--dry-run").out and repo.files() == before
    assert "thread-my-secret.md" in repo.ok("init").out
    assert ignored_paths(str(repo.path)) == [] and not ignored(repo, "memory/PROTOCOL.md")
    assert ignored(repo, *others) == hidden
    assert repo.ok("init", "--json").json["changed"] == []


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"memory/.gitignore": "# ours\narchive/\n"}, "memory/.gitignore:2"),
        ({".gitignore": "/memory/sessions/\n"}, ".gitignore:1"),
    ],
)
def test_a_rule_that_is_meant_for_memory_is_named_and_kept(repo, files, said):
    assert said in repo.write(files).ok("init").out
    assert "!" not in repo.read(".gitignore")


def test_below_the_top_of_the_repository(empty):
    empty.write({".gitignore": "archive/\nhidden/\n", "app/a": "", "hidden/a": ""})
    empty.ok("init", "--root", "app")
    assert ignored_paths(str(empty.path / "app")) == []
    assert "../.gitignore:2" in empty.ok("init", "--root", "hidden").out
    assert "!" not in Repo(empty.path / "hidden").read(".gitignore")
