import errno
import itertools
import os
import shutil
import subprocess
import sys

import pytest

from memtend.core.errors import Refusal
from memtend.write.writer import Writer
from tests.support import CONTINUITY, Repo, continuity, fact, fake_token, logs

IDS = {"fades-away", "comes-back", "stays-put", "old-thread"}

# Runs a review, and dies without any clean-up just before the chosen change to the disk.
DYING = """
import os, sys
from memtend.__main__ import run
left = int(sys.argv[1])
def counted(real):
    def call(*arguments, **more):
        global left
        if ".memtend" in str(arguments) or "memory" in str(arguments) or real.__name__ == "fsync":
            left -= 1
            if left < 0:
                os._exit(137)
        return real(*arguments, **more)
    return call
os.replace, os.unlink, os.fsync = map(counted, (os.replace, os.unlink, os.fsync))
sys.exit(run(["review"]))
"""


def crossing(folder):
    """A memory whose review moves facts both ways between continuity and this quarter's archive."""
    repo = Repo.create(folder, {CONTINUITY: continuity(fact("fades-away") + fact("comes-back"))})
    repo.ok("archive", "comes-back")
    repo.write({CONTINUITY: repo.read() + fact("stays-put", tier="core"), **logs(25, "- Referenced: comes-back")})
    return repo.write({"memory/open-threads/thread-old-thread.md": fact("old-thread", "[x] Done.")})


def assert_recovers(repo):
    assert set(repo.memory.by_id) == IDS
    repo.ok("review")
    assert {each.id for each in repo.memory.archived} == {"fades-away", "old-thread"}
    assert len(repo.memory.live) == 2
    assert repo.findings() == []


def killed_at_each_step(tmp_path):
    for step in itertools.count():
        repo = crossing(tmp_path / str(step))
        if repo.shell(sys.executable, "-c", DYING, str(step)).code != 137:
            assert step > 10
            return
        yield repo


def test_a_kill_at_any_step_loses_nothing_even_if_the_journal_goes_too(tmp_path):
    for repo in killed_at_each_step(tmp_path):
        copy = Repo(shutil.copytree(repo.path, f"{repo.path}-copy", ignore=shutil.ignore_patterns(".memtend")))
        assert_recovers(repo)
        assert_recovers(copy)


def test_a_full_disk_at_any_step_loses_nothing(tmp_path, monkeypatch):
    def failing(real, calls, step):
        def call(*arguments):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        return call

    failures = 0
    for step in range(20):
        repo, calls = crossing(tmp_path / str(step)), itertools.count()
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", failing(os.replace, calls, step))
            patch.setattr(os, "fsync", failing(os.fsync, calls, step))
            result = repo.run("review")
        assert result.code == 0 or "No space left" in result.err
        failures += result.code
        assert_recovers(repo)
    assert 10 < failures < 20


def test_an_edit_after_a_crash_is_not_overwritten(tmp_path):
    repo = next(each for each in killed_at_each_step(tmp_path) if (each.path / ".memtend/journal.json").exists())
    repo.write({CONTINUITY: repo.read() + fact("by-hand", tier="core")})
    assert "dropped an interrupted write" in repo.ok("review").err
    assert set(repo.memory.by_id) == IDS | {"by-hand"}


def test_twenty_processes_at_once(repo):
    commands = [["memtend", "add", f"Fact number {number}.", "--id", f"fact-{number}"] for number in range(20)]
    running = [
        subprocess.Popen(command, cwd=repo.path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for command in commands
    ]
    assert [process.wait() for process in running] == [0] * 20
    assert (len(repo.memory.live), len(repo.memory.logs), repo.findings()) == (20, 1, [])


@pytest.mark.parametrize(
    ("planned", "reason"),
    [
        (continuity(), "would lose"),
        (continuity(fact("a-b", "Other words.")), "would change"),
        (continuity(fact("a-b") + fact("c-d")), "would change"),
        (continuity(fact("a-b", tier="banana")), "would cause an error"),
        (continuity(fact("a-b") + f"\n{fake_token()}\n"), "would store a secret"),
    ],
)
def test_a_faulty_plan_is_refused(repo, planned, reason):
    before = repo.write({CONTINUITY: continuity(fact("a-b"))}).files()
    with pytest.raises(Refusal, match=reason):
        Writer(str(repo.path)).write(lambda draft: draft.put(CONTINUITY, planned.encode()))
    assert repo.files() == before


def test_an_edit_during_planning_is_not_overwritten(repo):
    def plan(draft):
        draft.put(CONTINUITY, b"# Ours\n")
        repo.write({CONTINUITY: "# Theirs\n"})

    with pytest.raises(Refusal, match="changed while"):
        Writer(str(repo.path)).write(plan)
    assert repo.read() == "# Theirs\n"


def test_an_old_error_does_not_block_a_write_but_an_unreadable_file_does(repo):
    repo.write({CONTINUITY: continuity(fact("a-b", tier="banana"))}).ok("add", "New thing.")
    result = repo.write({"memory/vision.md": "Café".encode("cp1252")}).run("add", "More.")
    assert (result.code, "memory/vision.md:1" in result.err, "UTF-8" in result.err) == (1, True, True)
