"""Fragments as readers meet them, also when a person or an agent with no tool wrote them."""

import json

import pytest

from memtend.store.cache import cache_folder
from tests.support import CONTINUITY, Repo, fact, fake_token

PATH = "memory/fragments/2026-03-04-100000-sam.md"
UTC = fact("use-utc", "Store times in UTC; see `src/clock.py`.")
ADD = f"## Add to Conventions\n\n{UTC}"
WAS = fact("retry-limit", "Retry twice.")


@pytest.mark.parametrize("text", [ADD, "\ufeff" + ADD.replace("\n", "\r\n"), f"# Why\n\nBecause.\n\n{ADD}".rstrip()])
def test_one_written_by_hand_is_read_and_folded(team, text):
    team.write({PATH: text})
    assert team.show("use-utc")["section"] == "Conventions" and team.findings() == []
    team.fold()
    assert "## Conventions\n\n- Store times in UTC" in team.read()


def test_every_reader_sees_it_and_names_its_real_place(team):
    hook = json.dumps({"cwd": str(team.path), "session_id": "s", "tool_name": "Read", "hook_event_name": "PostToolUse",
                       "tool_input": {"file_path": str(team.path / "src/clock.py")}}).encode()  # fmt: skip
    team.write({"src/clock.py": ""})
    for warming in (["recall", "times"], ["brief"], ["lint"]):
        team.run(*warming)
    team.run("hook", "tool", "--harness", "claude", stdin=hook)
    team.write({PATH: ADD.replace("Conventions", "Architectural Invariants")})
    assert "use-utc" in team.run("hook", "tool", "--harness", "claude", stdin=hook).out
    assert "Store times in UTC" in team.ok("brief").out
    assert f"{PATH}:3" in team.ok("recall", "times").out
    assert f"{PATH}:3" in team.ok("recall", "--for", "src/clock.py").out
    assert PATH not in [each["path"] for each in team.ok("export").json["documents"]]
    moved_down = team.show("cache-size")
    assert "ten pages" in team.read(moved_down["path"]).split("\n")[moved_down["line"] - 1]
    team.commit()
    assert team.ok("diff", "HEAD~1").out.count("Store times in UTC") <= 2
    assert team.findings("--range", "HEAD~1") == [("missing-log", None)]
    assert team.ok("lint", "--no-cache").out == team.ok("lint").out


def test_a_secret_is_reported_once_where_it_stands_and_is_not_cached(team):
    team.write({PATH: ADD.replace("UTC;", f"{fake_token()};")})
    found = team.finding("secret-material")
    assert (found["path"], found["line"]) == (PATH, 3)
    assert fake_token() not in team.ok("brief").out + team.ok("export").out
    assert not any(fake_token().encode() in data for data in Repo(cache_folder(str(team.path))).files().values())


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 1),
        (UTC, 2),
        (f"## Conventions\n\n{UTC}", 1),
        (f"{ADD}\n## Was\n\n{WAS}", 6),
        (f"## Now\n\n{WAS}", 1),
        (f"## Was\n\n{WAS}\n## Now\n\n{UTC}", 6),
        ("## Add\n\n- No footer.\n", 1),
        (f"{ADD}- No footer.\n", 5),
        (ADD.replace("tier: working", "tier: banana"), 4),
        ("## Add to Project State\n\nbeta\n", 1),
    ],
)
def test_a_malformed_one_is_an_error_and_is_neither_applied_nor_deleted(team, text, line):
    team.write({PATH: text})
    found = team.finding("fragment")
    assert (found["path"], found["line"], found["level"]) == (PATH, line, "error")
    assert "use-utc" not in team.facts()
    assert team.run("review").code == 1 and team.fragments() == [PATH]


def test_one_that_cannot_be_decoded_is_named(team):
    team.write({PATH: ADD.encode("utf-16")})
    assert team.finding("encoding")["path"] == PATH and team.run("review").code == 1


def test_a_name_that_is_used_again_is_a_new_fragment(team):
    team.write({PATH: ADD}).fold()
    team.write({PATH: f"## Add\n\n{fact('in-cents')}"}).fold()
    assert {"use-utc", "in-cents"} <= team.facts().keys()


def test_a_missing_continuity_is_not_hidden(team):
    team.write({PATH: ADD, CONTINUITY: None})
    assert team.finding("unreadable-file")["path"] == CONTINUITY
