import pytest

from memtend.store.branches import position
from tests.support import Repo


def is_default(repo):
    return not position(str(repo.path)).is_off_default


def started(path, first, *others):
    repo = Repo.create(path)
    repo.git("symbolic-ref", "HEAD", f"refs/heads/{first}")
    assert is_default(repo)
    repo.commit()
    for name in others:
        repo.git("branch", name)
    return repo


def clone(origin, *options):
    origin.git("clone", "-q", *options, origin.path.as_uri(), "../clone")
    return Repo(origin.path.parent / "clone")


@pytest.mark.parametrize(
    ("branches", "expected"),
    [
        (["develop"], True),
        (["master", "topic"], True),
        (["topic", "main"], False),
        (["develop", "topic"], False),
        (["master", "main"], False),
    ],
)
def test_with_no_remote(tmp_path, branches, expected):
    repo = started(tmp_path, *branches)
    assert is_default(repo) == expected
    repo.git("config", "memtend.defaultBranch", branches[0])
    assert is_default(repo)


def test_the_remote_s_head_decides(tmp_path):
    repo = clone(started(tmp_path / "origin", "develop", "main"))
    assert is_default(repo)
    repo.git("worktree", "add", "-q", "../linked", "main")
    assert not is_default(Repo(tmp_path / "linked"))


def test_a_shallow_checkout_of_one_branch(tmp_path):
    assert not is_default(clone(started(tmp_path / "origin", "main", "topic"), "--depth=1", "--branch=topic"))


def test_a_detached_head_is_off_it_unless_its_own_pipeline_says_otherwise(tmp_path, monkeypatch):
    repo = started(tmp_path, "develop", "topic")
    repo.git("switch", "-q", "--detach")
    monkeypatch.setenv("CI_DEFAULT_BRANCH", "develop")
    monkeypatch.setenv("CI_COMMIT_BRANCH", "develop")
    monkeypatch.setenv("CI_COMMIT_SHA", "0" * 40)
    assert not is_default(repo)
    monkeypatch.setenv("CI_COMMIT_SHA", repo.git("rev-parse", "HEAD"))
    assert is_default(repo)
    monkeypatch.setenv("CI_COMMIT_BRANCH", "topic")
    assert not is_default(repo)


def test_outside_a_repository_there_is_nothing_to_merge(tmp_path):
    assert is_default(Repo(tmp_path))
