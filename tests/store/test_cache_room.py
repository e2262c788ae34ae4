"""Work trees share the cache, and it stays small."""

import json
import os
import time

import pytest

from memtend.core.errors import Refusal
from memtend.core.memory import Memory
from memtend.store import cache_room
from memtend.store.work_tree import WorkTree
from tests.support import CONTINUITY, continuity, fact, log, logs


@pytest.mark.parametrize("making", [("clone", "-q", "."), ("worktree", "add", "-q")])
def test_a_clone_or_a_work_tree_parses_nothing(repo, tmp_path, monkeypatch, making):
    repo.commit({CONTINUITY: continuity(fact("a-b")), **logs(2)})
    expected = repo.ok("recall", "a-b")
    repo.git(*making, str(tmp_path / "clone"))
    monkeypatch.setattr("memtend.core.markdown.parse", None)
    monkeypatch.setattr("memtend.core.logs.parse", None)
    assert type(repo)(tmp_path / "clone").ok("recall", "a-b") == expected


def test_results_for_content_that_is_gone_take_bounded_room(repo, home, monkeypatch):
    monkeypatch.setattr("memtend.store.cache._SPARE_BYTES", 0)
    for number in range(8):
        repo.write({CONTINUITY: continuity(fact(f"version-{number}"))}).run("lint")
    (path,) = home.glob("cache/*/results.json")
    kept = json.dumps(json.loads(path.read_text().partition("\n")[2]))
    assert "version-7" in kept and "version-6" in kept and "version-3" not in kept


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 250), ("MOST_FOLDERS", 3), ("MOST_IDLE_DAYS", 25)])
def test_the_folders_idle_for_longest_go_and_nothing_of_anothers(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(cache_room, limit, value)
    for days, path in enumerate(["a" * 16, "b" * 16, "c" * 16, "d" * 16, "photos"], 1):
        (tmp_path / "base" / path).mkdir(parents=True)
        (tmp_path / "base" / path / "search.db").write_bytes(b"x" * 100)
        if path == "d" * 16:
            (tmp_path / "base" / path / "letter.txt").write_text("Dear")
        for each in (tmp_path / "base" / path / "search.db", tmp_path / "base" / path):
            os.utime(each, (time.time() - days * 864000,) * 2)
    cache_room.save(str(tmp_path / "base" / ("e" * 16) / "files.json"), b"new")
    left = sorted(f"{path.parent.name[0]}/{path.name}" for path in tmp_path.glob("base/*/*"))
    assert left == ["a/search.db", "b/search.db", "d/letter.txt", "e/files.json", "p/search.db"]


def test_a_log_that_was_let_go_is_read_again_and_must_not_have_changed(repo, monkeypatch):
    monkeypatch.setattr("memtend.core.memory.HELD_LOGS", 1)
    monkeypatch.setattr("memtend.store.work_tree.HELD_LOGS", 1)
    first, second, third = logs(3)
    memory = Memory(WorkTree(str(repo.write(logs(3)).path)))
    texts = [memory.source(path).text for path in (first, second, third)]
    repo.write({second: log(summary="Changed.")})
    assert memory.source(first).text == texts[0]
    with pytest.raises(Refusal, match="changed while"):
        memory.source(second)
