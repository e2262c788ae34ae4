"""Whole sessions, through the generated settings' own command strings."""

import json
import shutil

import jsonschema
import pytest

from tests.hooks.agents import ALL, Claude, Codex, Copilot, Cursor, Gemini, local_state, wire
from tests.support import CONTINUITY, Repo, continuity, fact

RULE = fact("money-in-cents", "Amounts of money are whole cents.", tier="core")
LATER = fact("retry-backoff", "Webhook retries use jittered backoff, capped at thirty seconds.")
APP = """\
import os, sys
if not os.path.exists("build/schema.json"):
    sys.exit(f"error: schema cache {os.getcwd()}/build/schema.json is missing (worker {os.getpid()})")
"""
PROJECT = {
    CONTINUITY: continuity(invariants=RULE),
    "app.py": APP,
    "generate.py": "import os\nos.makedirs('build')\nopen('build/schema.json', 'w').close()\n",
    "notes.txt": "",
    ".gitignore": "build/\n",
}


@pytest.mark.parametrize(
    ("first", "second"), [(Claude, Codex), (Codex, Gemini), (Gemini, Cursor), (Cursor, Copilot), (Copilot, Claude)]
)
def test_a_session_teaches_another_harness_in_another_clone(tmp_path, first, second):
    repo = Repo.create(tmp_path / "the shop", PROJECT)
    wire(repo, first.name, second.name)
    repo.commit()
    agent = first(repo, in_shell=True)

    assert "whole cents" in agent.start()
    repo.commit({CONTINUITY: continuity(LATER, RULE)})
    told = agent.prompt("Why do webhook retries use backoff?") + agent.run("ls") + agent.run("python app.py")
    assert told.count("jittered backoff") == 1
    assert agent.run("ls") + agent.run("python generate.py") + agent.run("python app.py") == ""
    assert agent.edit("notes.txt", "Private draft.") + agent.compact() == ""
    after = agent.start("compact") if first in (Claude, Codex) else agent.run("ls")
    assert "whole cents" in after
    assert "Files touched: notes.txt" in after
    reminder = agent.stop()
    assert "memtend log" in reminder
    assert "retry-backoff" in reminder
    assert agent.stop() + agent.end() == ""
    for private in ("Private draft", "Why do webhook", "someone@"):
        assert private not in local_state(repo)

    (proposal,) = repo.ok("learn", "--json").json["proposals"]
    assert proposal["text"].endswith(": run `python generate.py`.")
    repo.ok("learn", "--accept", proposal["key"], "--agent", "Reviewer")
    assert repo.findings() == []
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert "run `python generate.py`" in second(clone, "s2", in_shell=True).run("python app.py")
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize("kind", ALL)
def test_every_command_survives_a_missing_tool(repo, tmp_path, kind):
    wire(repo, kind.name)
    agent = kind(repo)
    for event in (event for event, name in agent.events.items() if name != "-"):
        (command,) = agent.commands(event)
        result = repo.shell(shutil.which("sh"), "-c", command, stdin="{}", env={"PATH": str(tmp_path)})
        assert (result.code, result.out) == (0, "")


def test_settings_and_answers_fit_the_vendors_schemas(repo, shared):
    def validate(data, name):
        jsonschema.validate(data, json.loads((shared / "schemas" / f"{name}.schema.json").read_text(encoding="utf-8")))

    wire(repo, *(kind.name for kind in ALL), mcp=True)
    for kind, name in ((Claude, "claude-code-settings"), (Codex, "codex-hooks"), (Gemini, "gemini-settings")):
        validate(json.loads(repo.read(kind.settings)), name)
    agent = Codex(repo)
    agent.start()
    repo.commit({CONTINUITY: continuity(LATER)})
    agent.prompt("Why do webhook retries use backoff?")
    agent.stop()
    validate(json.loads(agent.payload("stop", {"stop_hook_active": False})), "codex-stop.command.input")
    for (_, answer), name in zip(agent.answers, ("session-start", "user-prompt-submit", "stop"), strict=True):
        validate(answer, f"codex-{name}.command.output")


def test_a_narrow_encoding_and_planted_modules_change_nothing(repo):
    wire(repo, "claude")
    planted = {f"{name}.py": "raise SystemExit('planted')" for name in ("json", "memtend", "re")}
    repo.write({CONTINUITY: continuity(invariants=fact("check-users", "登录前校验用户身份 → café")), **planted})
    assert "用户身份 → café" in Claude(repo, in_shell=True, env={"PYTHONIOENCODING": "cp1252"}).start()
