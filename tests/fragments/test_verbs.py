"""The writers that touch more than facts: each only adds files on a branch, which `Team.branch` asserts."""

import json
import random

import pytest

from memtend.core import layout
from memtend.core.text import Source
from memtend.fragments import format, pages
from tests.fragments.team import FILES, POLICY, Team
from tests.support import CONTINUITY, continuity, fact

RULES = "# Rules\n\n## Style\n\n- Indent with tabs.\n{}\n## Tests\n\n- Run the tests before a commit.\n"
PROGRESS = "# Progress\n\n## Done\n\n- [x] {}\n"


@pytest.mark.parametrize("folds_between", [False, True])
def test_two_branches_import_into_the_same_pages(team, folds_between):
    team.write({"CLAUDE.md": RULES.format("")}).ok("import")
    team.commit()
    news = {"a": "Never log card numbers.", "b": "Name files in lower case."}
    for name, rule in news.items():
        with team.branch(name):
            team.write({"CLAUDE.md": RULES.format(f"- {rule}\n"), "memory-bank/progress.md": PROGRESS.format(rule)})
            team.ok("import")
            assert team.ok("import", "--json").json["changed"] == []
            team.write({"CLAUDE.md": RULES.format(""), "memory-bank/progress.md": None})
    team.land("a")
    if folds_between:
        team.fold()
    team.land("b")
    for _ in range(2):
        assert team.findings() == []
        for rule in news.values():
            found = team.ok("recall", rule, "--json").json["results"]
            assert found and all(rule in each["text"] and each["path"] in team.files() for each in found)
            assert team.ok("recall", rule, "--in", "logs", "--json").json["results"]
            assert team.write({"CLAUDE.md": RULES.format(f"- {rule}\n")}).ok("import", "--json").json["changed"] == []
        team.fold()
    style = team.read(layout.INSTRUCTIONS).partition("Tests")[0]
    assert [style.count(rule) for rule in ("Indent with tabs.", *news.values())] == [1, 1, 1]


def test_a_record_that_two_branches_import_is_one_fact(team):
    record = "# 1. Use PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will store orders in PostgreSQL.\n"
    team.commit({"docs/adr/0001-use-postgresql.md": record})
    team.on("a", ["import"])
    team.on("b", ["import"])
    team.land("a", "b")
    assert sum("PostgreSQL" in each["text"] for each in team.facts().values()) == 1 and team.findings() == []


def test_the_branch_that_starts_a_memory_imports_in_place(tmp_path):
    team = Team.create(tmp_path, {"CLAUDE.md": RULES.format("")})
    with team.branch("a"):
        team.write(FILES | {layout.INSTRUCTIONS: "# Instructions\n"}).ok("import")
        assert "Indent with tabs." in team.read(layout.INSTRUCTIONS)


@pytest.mark.parametrize("seed", range(40))
def test_a_change_to_a_page_gives_the_planned_lines_and_is_not_applied_twice(seed):
    draw = random.Random(seed)
    old = ["# Instructions", *draw.choices(["", "- Twice.", "> Quoted.", "## Heading", "```"], k=12), "- Last."]
    new = list(old)
    for number in range(3):
        new.insert(draw.randint(1, len(new)), f"- Rule {number}.")
    text, planned = ("\n".join(lines) + "\n" for lines in (old, new))
    fragment = format.render("Codex", list(pages.changes(layout.INSTRUCTIONS, text, planned)))
    for change in format.parse(Source(fragment)) * 2:
        text = Source(text).splice(pages.splices(text, change)).decode()
    assert text.split() == planned.split()


@pytest.mark.parametrize("path", ["memory/decay-policy.md", "memory/imported/../../x.md", "memory/sessions/a.md"])
def test_a_fragment_can_change_no_other_file(team, path):
    team.write({"memory/fragments/mine.md": f"## Add to {path}\n\n- fragments: false\n"})
    assert team.finding("fragment")["line"] == 1 and team.run("review").code == 1


def test_checks_and_settled_pairs(team):
    cited = fact("pool-size", "`POOL_SIZE` is set in `src/pool.py`.") + fact("retry-limit") + fact("cache-size")
    team.commit({CONTINUITY: continuity(cited), "src/pool.py": "POOL_SIZE = 4\n"})
    team.on(
        "a", ["verify", "--record"], ["pin", "cache-size"], ["unpin", "cache-size"], ["note", "Mind the pool today."]
    )
    team.on("b", ["confirm", "pool-size"], ["distinct", "pool-size", "cache-size"], ["note", "Mind the pool."])
    team.land("a", "b")
    for _ in range(2):
        assert team.ok("verify", "pool-size", "--json").json["facts"][0]["state"] == "holds"
        assert "distinct" in team.show("pool-size")["footer"] | team.show("cache-size")["footer"]
        assert team.show("cache-size")["tier"] != "core" and team.findings() == []
        team.fold()


def test_one_branch_approves_what_another_rejects(team, monkeypatch):
    team.commit({POLICY: "- fragments: true\n- core_needs_approval: true\n"})
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        team.on("proposal", ["pin", "retry-limit"])
    team.land("proposal")
    team.on("a", ["approve", "retry-limit"])
    team.on("b", ["reject", "retry-limit"])
    team.land("a", "b")
    team.fold()
    found = team.finding("branch-clash")
    assert team.show("retry-limit")["tier"] == "core"
    team.write({found["message"].rpartition(" ")[2]: None}).fold()
    assert team.findings() == [] and not any(path.startswith(layout.PROPOSALS) for path in team.files())


def test_a_rule_binds_from_its_fragment(team):
    call = {"cwd": str(team.path), "session_id": "s", "tool_name": "Bash", "tool_input": {"command": "npm install"}}
    hook = ("hook", "before-tool", "--harness", "claude")
    assert "deny" not in team.run(*hook, stdin=json.dumps(call).encode()).out
    team.on("a", ["add", "Install with pnpm.", "--forbid-command", "npm install", "--forbid-edit", "vendor/**"])
    team.land("a")
    assert "deny" in team.run(*hook, stdin=json.dumps(call).encode()).out
    team.write({"vendor/lib.js": "x\n"}).git("add", "-A")
    assert "forbidden" in dict(team.findings("--staged"))


def test_what_hooks_and_learn_write(team):
    call = {"cwd": str(team.path), "session_id": "s", "tool_name": "Bash"}
    failed = {"tool_input": {"command": "python app.py"}}
    failed["error"] = "Exit code 1\nModuleNotFoundError: No module named 'flask'"
    team.git("switch", "-qc", "a")
    team.run("hook", "tool-failure", stdin=json.dumps(call | failed).encode())
    for command in ("pip install flask", "python app.py"):
        passed = {"tool_input": {"command": command}, "tool_response": {"stdout": "ok"}}
        team.run("hook", "tool", stdin=json.dumps(call | passed).encode())
    with team.branch("a"):
        team.commit({"app.py": "print(1)\n" * 30}, message="Add the app")
        team.ok("hook", "post-commit")
        assert layout.is_unique_name(team.memory.logs[-1].name)
        (lesson,) = team.ok("learn", "--json").json["proposals"]
        team.ok("learn", "--accept", lesson["key"])
    team.land("a")
    assert "pip install flask" in team.ok("recall", "flask").out
