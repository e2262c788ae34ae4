"""Whoever stands at the top of a monorepo is told of the packages' memories, and of what waits or changed there."""

import json
import re

import pytest

from tests.hooks.agents import Claude
from tests.support import CONTINUITY, Repo


def add_packages(repo):
    for package in ("apps/api", "apps/web"):
        repo.write({f"{package}/main.py": ""}).ok("init", "--root", package)
    repo.commit()
    return repo


@pytest.fixture
def top(empty):
    empty.ok("init")
    return add_packages(empty)


@pytest.fixture
def bare_top(empty):
    return add_packages(empty)


@pytest.fixture
def empty(tmp_path):
    return Repo.create(tmp_path / "mono", {"README.md": "# Shop\n"})


def propose(repo, root, monkeypatch, text="Never use eval."):
    with monkeypatch.context() as patch:
        patch.setenv("AI_AGENT", "Codex")
        repo.ok("add", text, "--id", "no-eval", "--forbid-text", "eval(", "--root", root)


def test_commands_that_keep_to_the_top_name_the_packages(top):
    for command in (["brief"], ["status"], ["verify"], ["recall", "zebra"]):
        result = top.ok(*command)
        assert "apps/api, apps/web" in result.out + result.err
    assert "apps/web" not in top.ok("brief", "--root", "apps/api").out


def test_a_vendored_memory_is_no_package(top):
    policy = "memory/decay-policy.md"
    top.commit({policy: top.read(policy) + "- extends: apps/web\n"})
    assert top.ok("status", "--json").json["packages"] == ["apps/api"]


def test_a_top_with_no_memory_points_to_the_packages(bare_top):
    refused = bare_top.run("brief")
    assert refused.code == 2
    assert "apps/api, apps/web" in refused.err and "memtend init" not in refused.err
    assert "apps/api, apps/web" in Claude(bare_top).send("start", source="startup")


@pytest.mark.parametrize("layout", ["top", "bare_top"])
def test_a_packages_proposal_is_listed_and_settled_from_the_top(layout, request, monkeypatch):
    repo = request.getfixturevalue(layout)
    propose(repo, "apps/api", monkeypatch)
    assert [(row["id"], row["root"]) for row in repo.ok("approve", "--json").json["waiting"]] == [
        ("no-eval", "apps/api")
    ]
    assert repo.run("approve", "no-eval", "--root", "apps/web").code == 2
    repo.ok("approve", "no-eval")
    assert "Never use eval." in repo.read(f"apps/api/{CONTINUITY}")


def test_one_id_in_two_packages_needs_a_root_unless_one_is_the_nearest(top, monkeypatch):
    propose(top, "apps/api", monkeypatch)
    propose(top, "apps/web", monkeypatch, "No eval here.")
    assert "apps/api, apps/web" in top.run("reject", "no-eval").err
    Repo(top.path / "apps/web").ok("reject", "no-eval")
    assert [row["text"] for row in top.ok("approve", "--json").json["waiting"]] == ["Never use eval."]


@pytest.mark.parametrize("layout", ["top", "bare_top"])
@pytest.mark.parametrize("ends", [["main"], ["main", "HEAD"]])
def test_a_diff_at_the_top_shows_what_changed_in_packages(layout, ends, request):
    repo = request.getfixturevalue(layout)
    repo.git("switch", "-qc", "topic")
    repo.ok("add", "Amounts are whole cents.", "--id", "whole-cents", "--root", "apps/api")
    if ends[1:]:
        repo.commit()
    text = repo.ok("diff", *ends).out
    assert text.startswith("== apps/api ==") and "whole-cents" in text and "no fact changed" not in text
    assert "# apps/api" in repo.ok("diff", *ends, "--format", "markdown").out
    printed = repo.ok("diff", *ends, "--json")
    assert list(printed.json["packages"]) == ["apps/api"]
    assert printed.json["packages"]["apps/api"]["changes"][0]["id"] == "whole-cents"
    assert printed.out == json.dumps(printed.json, indent=2) + "\n"


def test_a_new_fact_is_compared_with_inherited_ones(top):
    top.ok("add", "Releases are cut on Tuesdays.", "--id", "release-day")
    api, web = Repo(top.path / "apps/api"), Repo(top.path / "apps/web")
    assert 'repeats "release-day"' in web.ok("add", "Releases are cut on Tuesdays.").err
    assert "release-day" not in api.ok("add", "Invoices are sent on Fridays.").err
    (similar,) = api.ok("add", "Releases are cut on Fridays.", "--id", "api-day", "--json").json["similar"][-1:]
    assert (similar["id"], similar["relation"]) == ("release-day", "may conflict with")
    api.ok(*similar["command"].split()[1:])
    assert "release-day" not in api.ok("supersede", "api-day", "Releases are cut on Mondays.").err


def test_a_packages_brief_points_to_the_instructions_above(top):
    assert "top of the repository: memory/instructions.md" in top.ok("brief", "--root", "apps/api").out
    assert "top of the repository" not in top.ok("brief").out


def test_import_at_the_top_leaves_a_packages_files_to_it(top):
    top.write({"apps/api/CLAUDE.md": "- Always use pnpm.\n", "tools/CLAUDE.md": "- Always use ruff.\n"})
    assert "has a memory of its own" in top.ok("import").out
    assert "Always use ruff." in top.read() and "pnpm" not in top.read()
    top.ok("import", "apps/api/CLAUDE.md")
    assert "pnpm" in top.read()


def test_withdrawing_an_override_says_how_to_get_the_inherited_fact_back(top):
    top.ok("add", "Releases are cut on Tuesdays.", "--id", "release-day")
    api = Repo(top.path / "apps/api")
    api.ok("supersede", "release-day", "The API ships daily.", "--id", "api-day")
    assert '"release-day" still does not apply' in api.ok("supersede", "api-day").err
    api.write({CONTINUITY: re.sub(r" \| (supersedes|inherited): release-day", "", api.read())})
    assert "Tuesdays" in api.ok("brief").out
