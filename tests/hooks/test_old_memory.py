"""Hooks read a bounded part of an old memory, and say what they would have said of the whole."""

import pytest

from memtend.core import recent
from memtend.recall import touch, touch_build, touch_index
from memtend.store import files
from memtend.store.workspace import HookWorkspace
from tests.hooks.agents import Claude
from tests.support import CONTINUITY, continuity, fact, fake_token, log, logs, memory_of

POLICY = "memory/decay-policy.md"
HISTORY = logs("- Referenced: still-open, otter-diet", 58, "- Referenced: stoat-diet")
FIRST, *_, LAST = HISTORY


@pytest.fixture(autouse=True)
def short_window(monkeypatch):
    """The policy's longest window, of 40 logs, then decides."""
    monkeypatch.setattr(recent, "LOGS", 5)


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(touch_index, "SECONDS_BETWEEN_STEPS", 0)


@pytest.fixture
def old(repo):
    facts = fact("otter-diet", "Otters eat crayfish.") + fact("stoat-diet", "Stoats eat rabbits.")
    repo.commit({CONTINUITY: continuity(facts, threads=fact("still-open", "[ ] Count the voles.")), **HISTORY})
    return repo


@pytest.fixture
def read(monkeypatch):
    """The names of the files that are read."""
    names, read_regular = set(), files.read_regular
    monkeypatch.setattr(files, "read_regular", lambda at: names.add(at.rpartition("/")[2]) or read_regular(at))
    return names


def name(path):
    return path.rpartition("/")[2]


def test_the_start_hook_reads_no_old_log_and_gives_the_same_brief(old, read):
    said = Claude(old).send("start", source="startup")
    assert name(LAST) in read and name(FIRST) not in read
    assert "60 logs since the last review" in said and "1 thread stalled" in said
    assert said.startswith(old.ok("brief", "--agent", "Claude Code").out.strip())


@pytest.mark.parametrize(
    ("more", "left_out"),
    [
        ({}, 19),
        ({POLICY: "- archive_window: 50\n"}, 9),
        ({POLICY: "- archive_min_days: 100000\n"}, 0),
        ({"memory/sessions/2999-01-01-000000.md": log()}, 19),
        ({"memory/sessions/2020-01-01-000000-0123456789.md": log()}, 19),
        ({"memory/sessions/2020/2020-01-01-000000.md": log(), "memory/sessions/README.md": ""}, 20),
    ],
)
def test_a_log_on_which_a_tier_could_depend_is_never_old(more, left_out):
    found = recent.old_logs(memory_of({CONTINUITY: continuity(), **HISTORY, **more}))
    assert len(found) == left_out and (FIRST in found) == bool(left_out)


def test_a_hook_leaves_what_is_known_of_old_logs_in_the_cache(old, monkeypatch):
    old.run("lint")
    Claude(old.write(logs(1, start=60))).send("start", source="startup")
    monkeypatch.setattr("memtend.core.logs.parse", None)
    old.ok("status")


@pytest.fixture
def archive(old, monkeypatch):
    """A hook has room for one of the small files, and takes the large one alone."""
    monkeypatch.setattr("memtend.store.workspace.ARCHIVE_STEP_BYTES", 200)
    monkeypatch.setattr("memtend.store.watch.is_settled", lambda status: True)
    return old.write(
        {
            "memory/archive/2025-Q1.md": fact("heron-nest", "Herons nest in `birds.py`. " + "Truly. " * 40),
            "memory/archive/2025-Q2.md": fact("badger-sett", "Badgers dig setts in `birds.py`."),
            "memory/archive/2025-Q3.md": fact("beaver-dam", "Beavers build dams."),
        }
    )


def test_the_prompt_hook_answers_from_current_facts_and_catches_up_with_the_archive(archive):
    def prompt(text):
        return Claude(archive, session=text).send("prompt", prompt=text)

    first = prompt("do otters eat crayfish, do badgers dig setts")
    assert "otter-diet" in first and "badger-sett" not in first
    assert "badger-sett" in prompt("do badgers dig setts")
    assert "heron-nest" in prompt("where do herons nest")
    assert "older archive files" not in Claude(archive).send("start", source="startup")


def archive_of_next_hook(repo):
    with HookWorkspace(str(repo.path)) as workspace:
        return [fact.id for fact in workspace.memory.by_id.values() if fact.is_archived]


def test_large_archive_files_are_taken_one_a_call_once_the_current_facts_are_cached(archive, monkeypatch):
    monkeypatch.setattr("memtend.store.workspace.ARCHIVE_STEP_BYTES", 10)
    assert [len(archive_of_next_hook(archive)) for _ in range(4)] == [0, 1, 2, 3]


def test_a_large_archive_file_with_a_secret_is_not_parsed_by_every_hook(archive):
    archive.write({"memory/archive/2025-Q1.md": fact("heron-nest", f"{fake_token()} " + "Truly. " * 40)})
    assert ["heron-nest" in archive_of_next_hook(archive) for _ in range(4)] == [False, False, True, False]


def test_the_brief_says_when_archive_files_wait_and_a_typed_command_catches_up(archive):
    assert "older archive files" in Claude(archive).send("start", source="startup")
    archive.ok("status")
    assert len(archive_of_next_hook(archive)) == 3


def test_an_archive_file_with_a_secret_keeps_no_other_waiting(archive):
    archive.write({"memory/archive/2025-Q3.md": fact("beaver-dam", fake_token())})
    for _ in range(2):
        with HookWorkspace(str(archive.path)) as workspace:
            ids = list(workspace.memory.by_id)
    assert "badger-sett" in ids


def test_facts_on_touch_catch_up_too_and_a_typed_command_waits_for_all(archive):
    def told(session):
        return Claude(archive, session).send("tool", tool_name="Read", tool_input={"file_path": "birds.py"})

    assert told("one") == ""
    assert "badger-sett" in (second := told("two")) and "heron-nest" not in second
    assert "heron-nest" in archive.ok("recall", "--for", "birds.py").out
    assert "heron-nest" in told("three")


def test_archived_facts_are_worked_out_a_few_at_a_time_and_only_once(old, monkeypatch):
    def found():
        return len(touch.about_paths(str(old.path), ["birds.py"]))

    monkeypatch.setattr("memtend.store.watch.is_settled", lambda status: True)
    monkeypatch.setattr("memtend.recall.touch_archive.STEP", 2)
    old.write({"memory/archive/2025-Q1.md": "".join(fact(f"bird-{n}", "See `birds.py`.") for n in range(5))})
    assert [found() for _ in range(4)] == [2, 4, 5, 5]
    old.write({CONTINUITY: continuity(fact("bird-new", "Also `birds.py`."))})
    assert found() == 6


def test_a_step_is_not_followed_at_once_by_another_and_a_typed_command_still_gets_all(archive, monkeypatch):
    monkeypatch.setattr(touch_index, "SECONDS_BETWEEN_STEPS", 3600)
    assert [len(touch.about_paths(str(archive.path), ["birds.py"])) for _ in range(3)] == [0, 0, 0]
    assert "heron-nest" in archive.ok("recall", "--for", "birds.py").out


def test_steps_do_not_work_out_the_current_facts_again(archive, monkeypatch):
    seen, links = [], touch_build._links
    monkeypatch.setattr(touch_build, "_links", lambda screens, fact: seen.append(fact.id) or links(screens, fact))
    assert [len(touch.about_paths(str(archive.path), ["birds.py"])) for _ in range(3)] == [0, 1, 2]
    assert seen.count("otter-diet") == 1


def test_a_large_archive_is_sifted_before_it_is_scored(old, monkeypatch):
    monkeypatch.setattr("memtend.recall.relevant._MOST_ARCHIVED", 2)
    others = "".join(fact(f"other-{n}") for n in range(9))
    old.write({"memory/archive/2025-Q1.md": fact("old-one", "Herons nested by the weir.") + others})
    assert "old-one" in Claude(old).send("prompt", prompt="are herons still by the weir")
    assert "other-0" in Claude(old).send("prompt", prompt="what about other-0")


def test_catching_up_ends_where_nothing_can_be_saved(archive, monkeypatch):
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(archive.path / CONTINUITY))
    with HookWorkspace(str(archive.path)) as workspace:
        assert workspace.memory.lacks_archive and workspace.is_catching_up
    assert not workspace.is_catching_up


def test_the_commit_guard_reads_an_old_log_only_if_the_commit_touches_it(old, monkeypatch):
    parsed, parse = [], recent.Memory.log
    monkeypatch.setattr(recent.Memory, "log", lambda memory, path: parsed.append(path) or parse(memory, path))
    old.write(logs(1, start=60)).git("add", "-A")
    assert old.run("hook", "pre-commit").code == 0 and LAST in parsed and FIRST not in parsed
    old.write({FIRST: log(summary=fake_token())}).git("add", "-A")
    blocked = old.run("hook", "pre-commit")
    assert blocked.code == 1 and FIRST in blocked.err
    old.write({FIRST: None}).git("add", "-A")
    assert "log was removed" in old.run("hook", "pre-commit").err
