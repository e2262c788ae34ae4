"""Where the agent is, what its shell can find, and the quirks of each harness."""

import json
import shutil
import time

import pytest

from memtend.setup import harness_wiring, shipped
from tests.hooks.agents import ALL, MISSING, Claude, Codex, Cursor, Gemini, spooled, teach, wire
from tests.support import CONTINUITY, Repo, continuity, fact

RULE = fact("money-in-cents", "Amounts are whole cents; `memtend lint` checks nothing of that.", tier="core")
PROJECT = {CONTINUITY: continuity(invariants=RULE), "app.py": "1\n"}


@pytest.fixture
def project(tmp_path):
    repo = Repo.create(tmp_path / "the shop", PROJECT)
    wire(repo, *harness_wiring.NAMES)
    repo.commit()
    time.sleep(0.02)  # past the file system's clock tick
    return repo


@pytest.fixture
def bare_path(tmp_path):
    """An environment whose PATH has git and a shell, and no memtend."""
    (folder := tmp_path / "system").mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder)}


def hook(where, agent, kind, env=None, **fields):
    """Run the agent's committed command in another folder."""
    (command,) = agent.commands(kind)
    result = Repo(where).shell("sh", "-c", command, stdin=agent.payload(kind, fields), env=env)
    assert (result.code, result.err) == (0, "")
    return result.out


def suggested(reminder, text):
    lines = reminder.splitlines()
    opening = next(line for line in lines if line.endswith("<<'EOF'"))
    assert lines[lines.index(opening) + 2] == "EOF"
    return f"{opening}\n{text}\nEOF\n"


def logs(repo):
    return "".join(path.read_text() for path in (repo.path / "memory/sessions").glob("*.md"))


@pytest.mark.parametrize("kind", ALL)
def test_a_missing_tool_makes_no_noise(project, bare_path, kind):
    project.git("config", "memtend.path", str(project.path / "removed/memtend"))
    assert hook(project.path, kind(project), "start", bare_path) == ""


@pytest.mark.parametrize("kind", ALL)
def test_hooks_and_what_they_suggest_run_without_memtend_on_path(project, tmp_path, bare_path, kind):
    (link := tmp_path / "my env [1]/memtend").parent.mkdir()
    link.symlink_to(shipped.location())
    project.git("config", "memtend.path", str(link))
    agent = kind(project, in_shell=True, env=bare_path)
    brief = agent.start()
    assert f"it is run here as `'{link}'`" in brief
    assert f"`'{link}' recall WORDS`" in brief
    assert "`memtend lint` checks nothing" in brief
    agent.edit("app.py", "2\n")
    text = "Run `make clean` first; it's $5 in $HOME."
    assert project.shell("sh", "-c", suggested(agent.stop(), text), env=bare_path).code == 0
    assert text in logs(project)


def test_codex_is_given_the_path_although_its_hooks_see_the_tool(project, bare_path):
    claude, codex = Claude(project, "one", in_shell=True), Codex(project, "two", in_shell=True)
    assert "is run here as" not in claude.start()
    assert "is run here as" in codex.start()
    teach(claude)
    project.ok("learn", "--accept", project.ok("learn", "--json").json["proposals"][0]["key"])
    hint = codex.ran("python app.py", 1, MISSING).splitlines()[-1]
    assert project.shell("sh", "-c", hint.split("`")[1], env=bare_path).code == 0


def test_a_harness_that_escapes_the_here_document_is_told_what_to_type(project):
    project.write({"app.py": "2\n"})
    assert ["two plain less-than signs" in kind(project, kind.name).stop() for kind in (Codex, Claude)] == [True, False]


def test_a_full_brief_with_long_commands_still_fits(project):
    project.write({CONTINUITY: continuity("".join(fact(f"rule-{n}", f"Rule {n} holds.") for n in range(900)))})
    assert 7500 < len(Codex(project).start().encode()) <= 8000


@pytest.mark.parametrize("kind", ALL)
def test_init_upgrades_the_commands_of_0_1_0_in_place(project, kind):
    agent, current = kind(project), project.read(kind.settings)
    old = json.loads(current)
    for event, name in agent.events.items():
        for entry in old["hooks"].get(name, []):
            entry.get("hooks", [entry])[0]["command"] = f"memtend hook {event} --harness {kind.name}; exit 0"
            if event == "compact":
                entry.pop("matcher", None)
    project.write({kind.settings: json.dumps(old, indent=2) + "\n"}).ok("init")
    assert project.read(kind.settings) == current


def test_a_linked_work_tree_has_working_hooks_and_its_own_state(project, tmp_path, bare_path, monkeypatch):
    project.git("config", "memtend.path", shipped.location())
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    Claude(project).start()
    agent = Claude(linked, in_shell=True, env={**bare_path, "CLAUDE_PROJECT_DIR": str(project.path)})
    agent.edit("app.py", "2\n")
    assert "1 tracked file" in agent.stop()
    assert (len(spooled(linked)), spooled(project)) == (1, [])
    monkeypatch.setenv("PATH", bare_path["PATH"])
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.path))
    assert [problem for _, problem in harness_wiring.probe(str(linked.path))] == [""] * 6


@pytest.mark.parametrize("has_memory", [False, True])
def test_claude_code_is_followed_out_of_the_repository(project, tmp_path, bare_path, has_memory):
    project.git("config", "memtend.path", shipped.location())
    away = Repo.create(tmp_path / "away", {CONTINUITY: continuity()} if has_memory else {})
    agent = Claude(project)
    agent.start()
    agent.edit("app.py", "2\n")
    agent.cwd = str(away.path)
    answer = hook(away.path, agent, "stop", {**bare_path, "CLAUDE_PROJECT_DIR": str(project.path)})
    command = suggested(agent.reason(json.loads(answer)), "Counted on.")
    assert away.shell("sh", "-c", command, env=bare_path).code == 0
    assert "Counted on." in logs(project)
    assert not (away.path / ".memtend").exists()


@pytest.mark.parametrize("kind", ALL)
def test_a_hook_that_starts_in_the_project_finds_it_wherever_the_agent_is(project, tmp_path, kind):
    agent = kind(project)
    agent.cwd = str(tmp_path)
    assert "whole cents" in agent.start()


def test_a_memory_below_the_top_is_found_from_the_hooks_own_folder(project):
    project.write({f"web/{CONTINUITY}": continuity(invariants=fact("web-rule", tier="core"))})
    agent = Codex(project)
    agent.cwd = ""
    assert "web-rule" in hook(project.path / "web", agent, "start")


def test_cursor_finds_the_memory_among_several_roots(project, tmp_path):
    plain = Repo.create(tmp_path / "plain")
    other = Repo.create(tmp_path / "other", {CONTINUITY: continuity(invariants=fact("other-rule", tier="core"))})
    roots = [str(each.path) for each in (plain, project, other)]
    assert "whole cents" in hook(plain.path, Cursor(project, "one"), "start", workspace_roots=roots)
    assert "other-rule" in hook(other.path, Cursor(project, "one"), "start", workspace_roots=roots)
    agent = Cursor(project, "one")
    hook(project.path, agent, "tool", workspace_roots=roots, **agent.edit_call(str(other.path / "a.py"), ""))
    assert ([row["paths"] for row in spooled(other)], spooled(project)) == ([["a.py"]], [])


@pytest.mark.parametrize("prompts", [False, True])
def test_cursor_with_no_start_gets_the_brief_once(project, prompts):
    agent = Cursor(project)
    assert not prompts or agent.prompt("hello") == ""
    assert ["whole cents" in agent.ran("ls") for _ in range(3)] == [True, False, False]


def test_gemini_gets_the_brief_with_the_prompt_after_a_clear(project):
    Gemini(project).start()
    agent = Gemini(project, "after the clear")
    agent.start("clear")
    assert ["BEGIN MEMORY" in agent.prompt("hello") for _ in range(2)] == [True, False]


def test_geminis_compact_event_before_each_request_does_no_work(project):
    assert json.loads(project.read(Gemini.settings))["hooks"]["PreCompress"][0]["matcher"] == "manual"
    agent = Gemini(project)
    agent.start()
    agent.edit("app.py", "2\n")
    agent.compact("auto")
    assert "Checkpoint" not in Gemini(project, "next").start()


def test_geminis_error_is_read_from_inside_its_wrapper(project):
    agent = Gemini(project)
    text = "<untrusted_context>\nOutput: no widget here\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"
    agent.send("tool", **agent.call("run_shell_command", {"command": "make"}, text))
    assert [(row["outcome"], row["errors"]) for row in spooled(project)] == [("failed", ["no widget here"])]


def test_our_own_words_are_not_searched_as_a_prompt(project):
    agent = Gemini(project)
    agent.start()
    question = "Why do webhook retries use backoff?"
    project.write({CONTINUITY: continuity(fact("retry-backoff", "Webhook retries use jittered backoff."))})
    assert agent.prompt(f"<hook_context>{question}</hook_context>\n\nhello") == ""
    assert "jittered" in agent.prompt(f"<hook_context>Hello.</hook_context>\n\n{question}")


def test_claude_codes_reminder_is_feedback_and_not_a_block(project):
    agent = Claude(project)
    agent.edit("app.py", "2\n")
    agent.stop()
    assert list(agent.answers[-1][1]) == ["hookSpecificOutput"]
