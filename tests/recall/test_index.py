import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from memtend.recall import index
from memtend.recall.index import Passage, SearchIndex
from tests.support import CONTINUITY, continuity, fact, fake_token, log, logs

LOG = "memory/sessions/2026-03-02-100000.md"


@pytest.fixture
def filled(repo):
    facts = "".join(fact(f"animal-{n}", f"Otter number {n} {'swims ' * n}.") for n in range(6))
    repo.commit({CONTINUITY: continuity(facts), LOG: log(summary="Saw an otter."), **logs("- Referenced: animal-2")})
    return repo


def database(home):
    (path,) = (home / "cache").glob("*/search.db")
    return path


def cached(home):
    return b"".join(path.read_bytes() for path in (home / "cache").rglob("*") if path.is_file()).lower()


def test_only_new_content_is_read(tmp_path, monkeypatch):
    read = []

    def passages(key):
        read.append(key)
        return [Passage("logs", 0, 1, False, "", f"word {key}", "")]

    def found(*keys):
        index = SearchIndex(str(tmp_path), keys, passages)
        texts = sorted(index.text(match) for match in index.search("word", 1))
        index.close()
        return texts

    assert found("a", "b") == found("a", "b") == ["word a", "word b"]
    assert found("b", "c") == ["word b", "word c"]
    assert read == ["a", "b", "c"]
    monkeypatch.setattr(index, "code_version", lambda: "newer")
    found("b")
    assert read == ["a", "b", "c", "b"]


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
    database(home).write_bytes(damage(database(home).read_bytes()))
    assert filled.ok("recall", "otter") == expected
    assert b"Saw an" in database(home).read_bytes()


def test_a_cache_that_cannot_be_written_is_a_miss(filled, home, monkeypatch):
    expected = filled.ok("recall", "otter")
    path = database(home)
    path.unlink()
    path.mkdir()
    assert filled.ok("recall", "otter") == expected
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(home / ".gitconfig"))
    assert filled.ok("recall", "otter") == expected


def test_a_cache_folder_may_have_any_name(filled, home, monkeypatch):
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(home / "é 100%25 #1"))
    expected = filled.ok("recall", "otter")
    (path,) = home.glob("é*/*/search.db")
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
    assert b"zzyplugh" in database(home).read_bytes()
    filled.write({LOG: log(summary="Knock.")}).ok("recall", "otter")
    assert b"zzyplugh" not in database(home).read_bytes()
