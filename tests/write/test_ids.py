"""Ids that name two facts, and ids that are refused."""

import re

import pytest

import memtend
from tests.support import CONTINUITY, continuity, fact, fake_token, logs

ARCHIVE, THREAD = "memory/archive/2026-Q1.md", "memory/open-threads/thread-a-b.md"
ONE, TWO = fact("a-b", "[ ] Use pears."), fact("a-b", "[ ] Use plums.")
TWICE = {
    "live twice": {CONTINUITY: continuity(ONE + TWO)},
    "in two files": {CONTINUITY: continuity(ONE), THREAD: TWO},
    "live and archived": {THREAD: ONE, ARCHIVE: TWO},
    "archived twice": {ARCHIVE: ONE + TWO},
}
WRITES = [
    ["supersede", "a-b", "Use figs."],
    ["supersede", "other-one", "--id", "a-b"],
    ["use", "a-b"],
    ["log", "Worked.", "--used", "a-b"],
    ["archive", "a-b"],
    ["reactivate", "a-b"],
    ["thread", "update", "a-b", "Half done."],
    ["thread", "close", "a-b", "Done."],
    ["thread", "open", "Buy figs.", "--serves", "a-b"],
]


@pytest.mark.parametrize("files", TWICE.values(), ids=TWICE)
def test_every_writer_refuses_an_id_that_names_two_facts(repo, files):
    repo.write(files).ok("add", "Other writes still work.", "--id", "other-one")
    before, memory = repo.files(), repo.memory
    places = [f"{each.path}:{each.footer_line}" for each in (*memory.live, *memory.archived) if each.id == "a-b"]
    for command in WRITES:
        result = repo.run(*command)
        assert (result.code, " and ".join(places) in result.err, "another id" in result.err) == (1, True, True), command
    with pytest.raises(memtend.MemtendError, match="names 2 facts"):
        memtend.open_memory(repo.path).supersede("a-b")
    assert repo.files() == before
    shown = repo.ok("show", "a-b", "--json").json
    assert [each["text"] for each in (shown, *shown["same_id"])] == ["Use pears.", "Use plums."]


def test_a_review_does_not_pick_one_of_two_archived_facts(repo):
    repo.write({**TWICE["archived twice"], **logs("- a-b")})
    assert repo.ok("review", "--json").json["reactivated"] == []
    assert len(repo.memory.archived) == 2


def test_an_exact_copy_is_cured_by_fix(repo):
    assert "lint --fix" in repo.write({CONTINUITY: continuity(ONE * 2)}).run("use", "a-b").err
    repo.ok("lint", "--fix")
    repo.ok("use", "a-b")


@pytest.mark.parametrize(
    ("given", "offered"),
    [
        ("auth", "auth-tokens-expire"),
        ("Auth_Flow", "auth-flow"),
        ("authFlow", "auth-flow"),
        ("v1.2", "v1-2"),
        ("a-b", "a-b-2"),
        ("A B", "a-b-2"),
        ("認証", "auth-tokens-expire-hourly"),
        ("long-" + "x" * 90, "long-" + "x" * 75),
        (None, "auth-tokens-expire-hourly"),
    ],
)
def test_a_refused_id_comes_with_one_that_works(repo, given, offered):
    add = ("add", "Auth tokens expire hourly.", "--id")
    result = repo.write({CONTINUITY: continuity(fact("a-b"))}).run(*add, given or fake_token())
    assert re.findall(r"--id ([\w.-]+)", result.err) == [offered]
    assert fake_token() not in result.err
    repo.ok(*add, offered)


@pytest.mark.parametrize("files", TWICE.values(), ids=TWICE)
def test_readers_show_both(repo, files):
    repo.write(files)
    for command in ("show", "recall"):
        shown = repo.ok(command, "a-b").out
        assert ("pears" in shown, "plums" in shown) == (True, True), command
    assert "Use plums." in repo.ok("recall", "plums").out
