"""The tool hooks' index is used while it is fresh and sound, and only then."""

import os
import time
from pathlib import Path

import pytest

from memtend.recall import touch, touch_build, touch_index
from memtend.store import local_state
from memtend.store.cache import cache_folder
from tests.support import CONTINUITY, Repo, continuity, fact, fake_token


@pytest.fixture
def repo(tmp_path):
    repo = Repo.create(tmp_path / "shop", {CONTINUITY: continuity(fact("one", "`a.py` is slow."))})
    repo.commit()
    return repo


@pytest.fixture
def builds(monkeypatch):
    calls, build = [], touch_build.build
    monkeypatch.setattr(touch_build, "build", lambda root: calls.append(root) or build(root))
    return calls


def shown(repo, path="a.py"):
    time.sleep(0.04)  # an index of files that have only just changed is not saved
    return touch.for_paths(str(repo.path), [path]).shown


def saved(repo):
    return Path(cache_folder(str(repo.path)), "touch.index")


def test_it_is_built_once_and_a_new_log_does_not_outdate_it(repo, builds):
    assert shown(repo) == ["one"]
    repo.write({"memory/sessions/2026-03-03-100000.md": "# Session\n"})
    assert shown(repo) == ["one"]
    assert len(builds) == 1


def test_an_edit_that_keeps_size_and_time_is_seen_and_so_is_a_checkout(repo):
    assert shown(repo) == ["one"]
    before = (repo.path / CONTINUITY).stat()
    repo.write({CONTINUITY: repo.read().replace("a.py", "b.py")})
    os.utime(repo.path / CONTINUITY, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (shown(repo), shown(repo, "b.py")) == ([], ["one"])
    repo.git("checkout", ".")
    assert shown(repo) == ["one"]


def test_a_thread_counts_while_it_is_open(repo):
    assert shown(repo, "b.py") == []
    for box, expected in (("[ ]", ["port"]), ("[x]", [])):
        repo.write({"memory/open-threads/thread-port.md": fact("port", f"{box} Port `b.py`.")})
        assert shown(repo, "b.py") == expected


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"a.py", b"c.py")]
)
def test_damage_is_a_miss(repo, damage):
    shown(repo)
    whole = saved(repo).read_bytes()
    saved(repo).write_bytes(damage(whole))
    assert shown(repo) == ["one"]
    assert saved(repo).read_bytes() == whole


def test_without_a_cache_folder_it_lies_in_the_local_state(repo, builds, monkeypatch):
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(repo.path / CONTINUITY))  # a file, in which no folder can be made
    assert shown(repo) == ["one"]
    local_state.prepare(str(repo.path))
    assert shown(repo) == shown(repo) == ["one"]
    assert len(builds) == 2
    assert repo.git("status", "--porcelain") == ""


def test_rules_come_back_as_they_went_in(repo, builds):
    repo.write({CONTINUITY: continuity(fact("no-force", "History is shared.", forbid_command="git push --force"))})
    shown(repo)
    ((rule,),) = touch_index.rules(str(repo.path)).values()
    assert (rule.id, rule.text, rule.commands) == ("no-force", "History is shared.", ["git push --force"])
    assert len(builds) == 1


def test_no_secret_is_saved_and_a_rule_that_holds_one_still_binds(repo):
    token = fake_token()
    repo.write({CONTINUITY: continuity(fact("one", f"`a.py` had `{token}`.", forbid_text=token, scope=token))})
    assert shown(repo) == ["one"]
    assert token[4:].encode() not in saved(repo).read_bytes()
    ((rule,),) = touch_index.rules(str(repo.path)).values()
    assert rule.texts == [token]
    assert token not in rule.text
