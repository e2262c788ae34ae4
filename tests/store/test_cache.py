"""The cache never changes an answer."""

import os

import pytest

from memtend import __version__
from memtend.store import cache_folder
from memtend.store.cache import code_version
from tests.support import CONTINUITY, continuity, fact, fake_token, log, logs

GOOD, BAD = continuity(fact("a-b") + fact("a-c")), continuity(fact("a-b") + fact("a-b"))
DUPLICATE = [("duplicate-id", "a-b")]


@pytest.fixture
def cache_file(repo, home):
    repo.write({CONTINUITY: BAD, **logs(2)}).run("lint")
    (path,) = (home / "cache").rglob("results.json")
    return path


@pytest.fixture
def settled(monkeypatch):
    """Files count as old at once, so that their timestamps are trusted."""
    monkeypatch.setattr("memtend.store.work_tree.SETTLED_NS", -(10**12))


def test_a_warm_run_parses_nothing(repo, cache_file, monkeypatch):
    monkeypatch.setattr("memtend.core.markdown.parse", None)
    assert repo.findings() == DUPLICATE


def test_a_same_size_edit_within_one_timestamp_tick(repo, monkeypatch):
    repo.write({CONTINUITY: GOOD})
    target, lstat = str(repo.path / CONTINUITY), os.lstat
    frozen = lstat(target)
    monkeypatch.setattr(os, "lstat", lambda path, **more: frozen if path == target else lstat(path, **more))
    assert repo.findings() == []
    assert repo.write({CONTINUITY: BAD}).findings() == DUPLICATE


def test_a_same_size_edit_that_restores_the_modification_time(repo, settled):
    before = os.stat(repo.write({CONTINUITY: GOOD}).path / CONTINUITY)
    assert repo.findings() == []
    os.utime(repo.write({CONTINUITY: BAD}).path / CONTINUITY, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.findings() == DUPLICATE


def test_branch_switches(repo, settled):
    repo.commit({CONTINUITY: GOOD})
    repo.git("checkout", "-qb", "bad")
    repo.commit({CONTINUITY: BAD})
    for branch, expected in [("bad", DUPLICATE), ("main", [])] * 2:
        repo.git("checkout", "-q", branch)
        assert repo.findings() == expected


def test_what_git_once_tracked_is_asked_again_when_head_moves(repo):
    repo.commit({CONTINUITY: continuity(fact("a-b", "See `src/a.py`."))})
    assert repo.findings() == []
    repo.commit({"src/a.py": ""})
    repo.commit({"src/a.py": None})
    assert repo.findings() == repo.findings() == [("stale-citation", "a-b")]
    repo.git("checkout", "-q", "--detach", "HEAD~2")
    assert repo.findings() == []


def test_another_version_does_not_use_it(repo, monkeypatch):
    with monkeypatch.context() as old:
        old.setattr("memtend.__version__", "0.0.1")
        old.setattr("memtend.core.footer.find", lambda text: [])
        assert repo.write({CONTINUITY: BAD}).findings() == []
    assert repo.findings() == DUPLICATE


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data.replace(b"a-b", b"a-z", 1)]
)
def test_a_corrupt_cache_is_a_miss(repo, cache_file, damage):
    cache_file.write_bytes(damage(cache_file.read_bytes()))
    assert repo.findings() == DUPLICATE


def test_a_cache_that_cannot_be_written(repo, monkeypatch):
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(repo.path / CONTINUITY / "below-a-file"))
    assert repo.write({CONTINUITY: BAD}).findings() == DUPLICATE


def test_no_cache_writes_none(repo, home):
    repo.ok("lint", "--no-cache")
    assert not (home / "cache").exists()


def test_it_holds_no_secret(repo, cache_file):
    token = fake_token()
    repo.write({CONTINUITY: continuity(fact("a-b", note=token)), next(iter(logs(1))): log(f"- Referenced: {token}")})
    assert repo.findings() == repo.findings() == [("secret-material", None)] * 2
    assert token[4:].lower().encode() not in cache_file.read_bytes().lower()


@pytest.mark.parametrize("package", ["core", "importer", "lint/rules", "added_later"])
def test_a_change_in_any_package_changes_the_code_version(tmp_path, monkeypatch, package):
    monkeypatch.setattr("memtend.__file__", str(tmp_path / "__init__.py"))
    module = tmp_path / package / "module.py"
    module.parent.mkdir(parents=True)
    module.write_text("old")
    before = code_version()
    assert code_version() == before
    module.write_text("newer")
    cache_folder._code_checksum.cache_clear()  # as in a new process
    assert code_version() != before


def test_another_wheel_of_the_same_version_changes_the_code_version(tmp_path, monkeypatch):
    monkeypatch.setattr("memtend.__file__", str(tmp_path / "memtend/__init__.py"))
    record = tmp_path / f"memtend-{__version__}.dist-info/RECORD"
    record.parent.mkdir()
    record.write_text("memtend/api.py,sha256=old,1\n")
    before = code_version()
    record.write_text("memtend/api.py,sha256=new,1\n")
    cache_folder._code_checksum.cache_clear()
    assert code_version() != before
