import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from memtend.recall import index
from memtend.recall.passages import Passage
from memtend.recall.volume import Volume
from memtend.store.cache_folder import cache_folder
from tests.support import CONTINUITY, continuity, fact, fake_token, log, logs

LOG = "memory/sessions/2026-03-02-100000.md"


@pytest.fixture
def filled(repo):
    facts = "".join(fact(f"animal-{n}", f"Otter number {n} {'swims ' * n}.") for n in range(6))
    repo.commit({CONTINUITY: continuity(facts), LOG: log(summary="Saw an otter."), **logs("- Referenced: animal-2")})
    return repo


def database(repo):
    return Path(cache_folder(str(repo.path)), "search.db")


def cached(home):
    return b"".join(path.read_bytes() for path in (home / "cache").rglob("*") if path.is_file()).lower()


def test_only_new_content_is_read(tmp_path):
    read = []

    def passages(key):
        read.append(key)
        return [Passage("logs", 0, 1, 0, 6, "", f"word {key}", "")]

    def found(*keys, version="old"):
        with closing(Volume([str(tmp_path / "folder/search.db")], version, keys)) as volume:
            volume.update(passages)
            return sorted(volume.text(match) for match in volume.search("word", 1))

    assert found("a", "b") == found("a", "b") == ["word a", "word b"]
    assert found("b", "c") == ["word b", "word c"]
    assert read == ["a", "b", "c"]
    found("b", version="newer")
    assert read == ["a", "b", "c", "b"]


@pytest.fixture
def indexed(monkeypatch):
    """The paths that are cut into passages. A volume holds four logs."""
    paths, passages = [], index.passages
    monkeypatch.setattr(index, "passages", lambda memory, path: paths.append(path) or passages(memory, path))
    monkeypatch.setattr(index, "VOLUME_LOGS", 4)
    monkeypatch.setattr(index, "_LATEST_LOGS", 2)
    return paths


def numbered(count, start=0):
    return {path: log(summary=f"Otter seen at weir{n}.") for n, path in enumerate(logs(count, start=start), start)}


@pytest.mark.parametrize("can_fork", [False, True] if sys.platform == "linux" else [False])
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_every_volume_is_searched_and_the_cache_changes_no_answer(repo, home, indexed, monkeypatch, can_fork):
    monkeypatch.setattr("memtend.store.forking.can_fork", lambda: can_fork)
    written = numbered(11)
    first = repo.write(written).ok("recall", "--json", "otter", "--limit", "20")
    assert sorted(each["path"] for each in first.json["results"]) == list(written)
    assert len(list(home.glob("cache/*/search-*.db"))) == 2 and (indexed == []) == can_fork
    assert repo.ok("recall", "--json", "otter", "--limit", "20") == first
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(home / ".gitconfig"))
    assert repo.ok("recall", "--json", "otter", "--limit", "20") == first


def test_a_clone_indexes_only_what_is_its_own(repo, tmp_path, indexed, monkeypatch):
    monkeypatch.setattr("memtend.store.forking.can_fork", lambda: False)
    repo.commit(numbered(11))
    repo.ok("recall", "otter")
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = type(repo)(tmp_path / "clone").write(numbered(1, start=11))
    indexed.clear()
    assert "weir0" in clone.ok("recall", "weir0").out and "weir11" in clone.ok("recall", "weir11").out
    assert repo.ok("recall", "weir11").out == ""
    assert indexed == list(numbered(1, start=11))


def test_a_volume_goes_when_its_logs_do(repo, home, indexed):
    repo.write(numbered(11)).ok("recall", "otter")
    repo.write(dict.fromkeys(numbered(8, start=3))).ok("recall", "otter")
    assert b"weir2" in cached(home) and b"weir5" not in cached(home)


def test_edits_and_branch_switches_are_noticed(filled):
    on_main = filled.ok("recall", "--json", "otter swims").out
    filled.git("checkout", "-q", "-b", "other")
    before = os.stat(filled.path / CONTINUITY)
    filled.commit({CONTINUITY: filled.read().replace("Otter", "Stoat"), LOG: None})
    os.utime(filled.path / CONTINUITY, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert filled.ok("recall", "otter").out == ""
    assert "animal-1" in filled.ok("recall", "stoat").out
    filled.git("checkout", "-q", "main")
    assert filled.ok("recall", "--json", "otter swims").out == on_main


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"junk" * 5000,
        lambda data: data.replace(b"Saw an", b"Ate an"),
    ],
)
def test_a_damaged_index_is_a_miss(filled, home, damage):
    expected = filled.ok("recall", "otter")
    for path in home.glob("cache/*/search.db"):
        path.write_bytes(damage(path.read_bytes()))
    assert filled.ok("recall", "otter") == expected
    assert b"Saw an" in database(filled).read_bytes()


def test_a_cache_that_cannot_be_written_is_a_miss(filled, home, monkeypatch):
    expected = filled.ok("recall", "otter")
    path = database(filled)
    path.unlink()
    path.mkdir()
    assert filled.ok("recall", "otter") == expected
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(home / ".gitconfig"))
    assert filled.ok("recall", "otter") == expected


def test_a_cache_folder_may_have_any_name(filled, home, monkeypatch):
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(home / "é 100%25 #1"))
    expected = filled.ok("recall", "otter")
    path = database(filled)
    written = path.stat().st_ino, path.stat().st_mtime_ns
    assert filled.ok("recall", "otter") == expected
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == written


def test_parallel_runs_agree(filled):
    with ThreadPoolExecutor(6) as pool:
        answers = set(pool.map(lambda _: filled.shell("memtend", "recall", "otter"), range(6)))
    assert answers == {filled.ok("recall", "otter")}


def test_the_cache_never_holds_a_secret(filled, home):
    token = fake_token()
    files = {CONTINUITY: continuity(fact("deploy-key", f"Otters deploy with {token}.")), LOG: log(summary=token)}
    filled.write(files).ok("recall", "otter")
    assert b"deploy" in cached(home) and token[4:].lower().encode() not in cached(home)
    assert filled.ok("recall", token).out == ""


def test_text_taken_out_of_memory_leaves_the_index(filled, home):
    """What the scanner did not recognise may still have been a secret."""
    filled.write({LOG: log(summary="Say xyzzyplugh at the door. " * 400)}).ok("recall", "otter")
    assert b"zzyplugh" in cached(home)
    filled.write({LOG: log(summary="Knock.")}).ok("recall", "otter")
    assert b"zzyplugh" not in cached(home)
