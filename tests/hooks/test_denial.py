"""Rules before a tool runs, in each harness's payloads and replies."""

import json

import pytest

from memtend.hooks import agent_tools
from memtend.setup import harness_wiring
from tests.hooks.agents import ALL, DENIED, Claude, Codex, Copilot, Cursor
from tests.support import CONTINUITY, Repo, continuity, fact

RULES = (
    fact("no-force", "Others build on pushed commits.", **{"forbid-command": "git push --force"})
    + fact("no-print", "Use the logger.", scope="src/**", **{"forbid-text": "print("})
    + fact("no-vendor", "Patch it upstream.", **{"forbid-edit": "vendor/**"})
)
OLD = "def total(rows):\n    print(rows)\n    show(rows)\n    return 1  # allowed by no-print\n"
NOTEBOOK = json.dumps({"cells": [{"source": ["print(1)\n", "x = 1"]}]})


@pytest.fixture
def project(repo):
    files = {"src/app.py": OLD, "src/book.ipynb": NOTEBOOK, "vendor/lib.py": "1\n"}
    repo.commit({CONTINUITY: continuity(RULES), **files})
    return repo


def broken_rule(told):
    return told.split()[3] if told.startswith(DENIED) else ""


@pytest.mark.parametrize("kind", ALL)
def test_each_harness_is_denied_in_its_own_words_and_never_allowed(project, kind):
    agent = kind(project)
    for _ in range(2):
        told = agent.before(agent.command_call("cd src && git push origin main --force"))
        assert broken_rule(told) == "no-force" and "Others build on pushed commits." in told
    assert broken_rule(agent.before(agent.edit_call("src/new.py", "print(2)"))) == "no-print"
    assert broken_rule(agent.before(agent.edit_call(str(project.path / "vendor/lib.py"), "2"))) == "no-vendor"
    agent.answers.clear()
    agent.before(agent.command_call('echo "git push --force"'))
    agent.before(agent.edit_call("tool.py", "print(2)"))
    agent.before(agent.read_call("vendor/lib.py"))
    assert "permission" not in json.dumps(agent.answers) and "decision" not in json.dumps(agent.answers)


def edit(old, new, **more):
    return {"file_path": "src/app.py", "old_string": old, "new_string": new, **more}


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


UPDATE = "*** Update File: src/app.py"


@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        ("Edit", edit("show", "print"), "no-print"),
        ("Edit", edit("rows", "print(rows)", replace_all=True), "no-print"),
        ("Edit", edit("print(rows)\n    show(rows)", "print(rows)\n    show(rows, 2)"), ""),
        ("Edit", edit("(rows)", "(items)", replace_all=True), "no-print"),
        ("Edit", edit("print(rows)", "log(rows)"), ""),
        ("Edit", edit("return 1", "return print(1)"), ""),
        ("MultiEdit", {"file_path": "src/app.py", "edits": [edit("total", "sum"), edit("show", "print")]}, "no-print"),
        ("Write", {"file_path": "src/app.py", "content": f"\ufeff{OLD}x = 2\n".replace("\n", "\r\n")}, ""),
        ("Write", {"file_path": "src/app.py", "content": f"{OLD}    print(rows)\n"}, "no-print"),
        ("Write", {"file_path": "src/../vendor/new.py", "content": ""}, "no-vendor"),
        ("Write", {"file_path": "../vendor/lib.py", "content": "print(1)"}, ""),
        ("NotebookEdit", {"notebook_path": "src/book.ipynb", "new_source": "print(1)\nx = 2"}, ""),
        ("NotebookEdit", {"notebook_path": "src/book.ipynb", "new_source": "print(2)"}, "no-print"),
        ("apply_patch", {"command": patch(UPDATE, "@@", "     print(rows)", "+    log(rows)")}, ""),
        ("apply_patch", {"command": patch(UPDATE, "@@", "-    show(rows)", "+    print(2)")}, "no-print"),
        ("apply_patch", {"command": patch("*** Add File: a.py", "+print(1)", UPDATE, "+x = 1")}, ""),
        ("apply_patch", {"command": patch("*** Delete File: vendor/lib.py")}, "no-vendor"),
        ("apply_patch", patch(UPDATE, "*** Move to: vendor/app.py"), "no-vendor"),
        (
            "Bash",
            {"command": f"cd src && apply_patch <<'P'\n{patch('*** Add File: a.py', '+print(1)')}\nP"},
            "no-print",
        ),
        ("Bash", {"command": f"apply_patch <<'P'\n{patch(UPDATE, '+x = 1')}\nP\ngit push --force"}, "no-force"),
        ("Bash", {"command": f"apply_patch <<'P'\n{patch(UPDATE, '+git push --force')}\nP"}, ""),
        ("Bash", {"command": "echo 2 > vendor/lib.py"}, "no-vendor"),
        ("run_shell_command", {"command": "rm lib.py", "dir_path": "vendor"}, "no-vendor"),
        ("edit", {"path": "src/app.py", "old_str": "show", "new_str": "print"}, "no-print"),
        ("str_replace_editor", {"command": "view", "path": "vendor/lib.py"}, ""),
        ("Delete", {"path": "vendor/lib.py"}, "no-vendor"),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "src/app.py", "oldString": "show", "newString": "print"}]},
            "no-print",
        ),
        ("WebFetch", {"command": "git push --force"}, ""),
    ],
)
def test_only_what_an_edit_adds_counts(project, tool, arguments, rule):
    agent = Claude(project)
    assert broken_rule(agent.before(agent.call(tool, arguments))) == rule


def test_paths_start_where_the_agent_is_and_links_are_followed(project):
    (project.path / "lib.py").symlink_to("vendor/lib.py")
    agent = Codex(project)
    assert broken_rule(agent.before(agent.edit_call("lib.py", "2"))) == "no-vendor"
    agent.cwd = str(project.path / "src")
    assert broken_rule(agent.before(agent.edit_call("new.py", "print(1)"))) == "no-print"
    assert broken_rule(agent.before(agent.command_call("rm ../vendor/lib.py"))) == "no-vendor"


def test_a_file_in_another_project_is_under_that_projects_rules(project, tmp_path):
    agent = Claude(Repo.create(tmp_path / "other", {CONTINUITY: continuity()}))
    assert broken_rule(agent.before(agent.edit_call(str(project.path / "vendor/new/a.py"), "2"))) == "no-vendor"


@pytest.mark.parametrize("kind", [Cursor, Copilot])
def test_both_sets_of_settings_deny_in_the_callers_shape(project, kind):
    agent = kind(project)
    payload = agent.payload("before-tool", agent.command_call("git push --force")).encode()
    for name in ("claude", kind.name):
        assert "no-force" in agent.denial(project.ok("hook", "before-tool", "--harness", name, stdin=payload).json)


def test_rules_bind_where_no_state_can_be_kept(project, tmp_path):
    (project.path / ".memtend").symlink_to(tmp_path)
    agent = Claude(project)
    assert broken_rule(agent.before(agent.command_call("git push --force"))) == "no-force"


def test_a_superseded_rule_stops_binding_at_once(project):
    agent = Claude(project)
    assert agent.before(agent.command_call("git push --force"))
    project.ok("supersede", "no-force", "Each of us has a fork now.")
    assert agent.before(agent.command_call("git push --force")) == ""


def test_a_fault_blocks_nothing_and_doctor_tells_of_it_once(project, monkeypatch):
    def fail(root, request):
        raise KeyError(request.command)

    monkeypatch.setattr(agent_tools, "denial", fail)
    agent = Copilot(project)
    payload = agent.payload("before-tool", agent.command_call("git push --force")).encode()
    result = project.run("hook", "before-tool", "--harness", "copilot", stdin=payload)
    assert (result.code, result.out) == (0, "")
    ((name, problem),) = harness_wiring.probe(str(project.path))
    assert name == "hook before-tool" and "KeyError, so the tool ran unchecked" in problem
    assert "git push" not in problem + result.err
    assert harness_wiring.probe(str(project.path)) == []
