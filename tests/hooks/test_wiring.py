import json
import os
import shutil
import tomllib

import pytest

from memtend.setup import harness_wiring
from tests.hooks.agents import wire

CLAUDE, CODEX_CONFIG = ".claude/settings.json", ".codex/config.toml"
THEIRS = {"permissions": {"allow": ["Bash(ls é)"]}, "hooks": {"Stop": [{"hooks": [{"command": "notify"}]}]}}


def unwire(repo):
    changes, notices = harness_wiring.unwire(str(repo.path))
    repo.write(changes)
    return notices


def test_wiring_twice_changes_nothing_and_unwiring_leaves_nothing(repo):
    before = repo.files()
    wire(repo, *harness_wiring.NAMES, mcp=True)
    assert all(str(repo.path).encode() not in data for data in repo.files().values())
    assert harness_wiring.wire(str(repo.path), harness_wiring.NAMES, True) == ({}, [])
    assert unwire(repo) == []
    assert repo.files() == before


def test_the_command_is_stable(repo):
    wire(repo, "codex")
    command = (
        "git -c 'alias.memtend=!unset GIT_DIR GIT_CONFIG_PARAMETERS; IFS=; "
        "for memtend_at in $(git config memtend.path) $(command -v memtend); "
        "do test -x $memtend_at && exec $memtend_at $@; done; true' memtend hook end --harness codex; exit 0"
    )
    handler = {"type": "command", "timeout": 3, "command": command}
    assert json.loads(repo.read(".codex/hooks.json"))["hooks"]["SessionEnd"] == [{"hooks": [handler]}]


@pytest.mark.parametrize(
    ("bom", "indent", "newline", "end"), [("", 2, "\n", "\n"), ("\ufeff", 4, "\r\n", "\r\n"), ("", "\t", "\n", "")]
)
def test_their_settings_and_style_are_kept(repo, bom, indent, newline, end):
    text = bom + json.dumps(THEIRS, indent=indent, ensure_ascii=False).replace("\n", newline) + end
    repo.write({CLAUDE: text})
    assert wire(repo, "claude") == []
    settings = json.loads(repo.read(CLAUDE).removeprefix(bom))
    assert settings["permissions"] == THEIRS["permissions"]
    assert [group["hooks"][0]["command"][:6] for group in settings["hooks"]["Stop"]] == ["notify", "git -c"]
    unwire(repo)
    assert repo.read(CLAUDE) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n// mine\n"a": 1}', "not plain JSON at line 2"),
        ("[]", "not a JSON object"),
        ('{"hooks": []}', '"hooks" that is not an object'),
        ('{"hooks": {"Stop": {}}}', '"Stop" that is not a list'),
        ('{"a": 1, "a": 2}', "same key twice"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_settings_that_cannot_be_kept_whole_are_untouched(repo, content, cause):
    repo.write({CLAUDE: content})
    changes, (notice,) = harness_wiring.wire(str(repo.path), ["claude", "cursor"], False)
    assert list(changes) == [".cursor/hooks.json"]
    assert CLAUDE in notice
    assert cause in notice


def test_lists_on_one_line_stay_so_as_formatters_want(repo):
    text = '{\n  "permissions": {\n    "allow": ["Bash(ls)", "Read"]\n  }\n}\n'
    repo.write({CLAUDE: text})
    wire(repo, "claude", mcp=True)
    assert '"args": ["mcp"]' in repo.read(".mcp.json")
    unwire(repo)
    assert repo.read(CLAUDE) == text


def test_linked_settings_are_not_followed(repo, tmp_path):
    (repo.path / ".claude").symlink_to(tmp_path)
    changes, (notice,) = harness_wiring.wire(str(repo.path), ["claude"], False)
    assert changes == {}
    assert "is a link" in notice


def test_the_server_is_registered_beside_theirs(repo):
    toml = '# Mine.\r\nmodel = "m"\r\n\r\n[mcp_servers.other]\r\ncommand = "other"\r\n'
    repo.write({CODEX_CONFIG: toml, ".mcp.json": '{"mcpServers": {"memtend": {"command": "uvx"}}}'})
    wire(repo, *harness_wiring.NAMES, mcp=True)
    servers = tomllib.loads(repo.read(CODEX_CONFIG))["mcp_servers"]
    assert servers == {"other": {"command": "other"}, "memtend": {"command": "memtend", "args": ["mcp"]}}
    tables = {".gemini/settings.json": "mcpServers", ".cursor/mcp.json": "mcpServers", ".vscode/mcp.json": "servers"}
    assert [json.loads(repo.read(path))[table]["memtend"]["args"][0] for path, table in tables.items()] == ["mcp"] * 3
    unwire(repo)
    assert repo.read(CODEX_CONFIG) == toml
    assert "uvx" in repo.read(".mcp.json")


def test_an_inline_table_of_servers_is_left_alone(repo):
    repo.write({CODEX_CONFIG: 'mcp_servers = { other = { command = "other" } }\n'})
    changes, notices = harness_wiring.wire(str(repo.path), ["codex"], True)
    assert CODEX_CONFIG not in changes
    assert "cannot edit" in notices[0]


def test_detection_goes_by_the_teams_files_and_the_running_agent(repo, monkeypatch):
    root = str(repo.path)
    repo.ok("init")
    assert harness_wiring.detect(root) == []
    repo.write({".cursor/rules/team.mdc": "Be brief.", "GEMINI.md": "Be kind.", "CLAUDE.md": "@AGENTS.md\n"})
    assert harness_wiring.detect(root) == ["claude", "gemini", "cursor"]
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert "codex" in harness_wiring.detect(root)


def test_the_probe_passes_for_every_harness_and_leaves_no_trace(repo):
    wire(repo, *harness_wiring.NAMES)
    assert [problem for _, problem in harness_wiring.probe(str(repo.path))] == [""] * 6
    assert not (repo.path / ".memtend").exists()


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        (None, "not on PATH"),
        ("true", "did not give the answer"),
        ("echo sample-rule", "did not give"),
        ("nope", "failed"),
    ],
)
def test_the_probe_notices_a_tool_that_does_not_work(repo, tmp_path, monkeypatch, script, problem):
    wire(repo, "claude")
    (tmp_path / "git").symlink_to(shutil.which("git"))
    if script:
        (tmp_path / "memtend").write_text(f"#!/bin/sh\n{script}\n")
        os.chmod(tmp_path / "memtend", 0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    ((_, found),) = harness_wiring.probe(str(repo.path))
    assert problem in found


def test_the_probe_runs_no_command_that_a_clone_brought(repo, tmp_path):
    wire(repo, "claude")
    good = repo.read(CLAUDE)
    repo.write({CLAUDE: good.replace("start --harness claude;", f"start; touch {tmp_path}/ran;")})
    ((_, problem),) = harness_wiring.probe(str(repo.path))
    assert "memtend init --harness claude" in problem
    assert not (tmp_path / "ran").exists()
    wire(repo, "claude")
    assert repo.read(CLAUDE) == good


def test_init_gives_the_first_releases_settings_the_new_events(repo):
    def group(kind, *theirs, **matcher):
        return [
            {**matcher, "hooks": [{"type": "command", "command": f"memtend hook {kind} --harness claude"}, *theirs]}
        ]

    former, formatter = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit", {"command": "format"}
    hooks = {"SessionStart": group("start"), "PostToolUse": group("tool", formatter, matcher=former)}
    repo.ok("init")
    repo.write({CLAUDE: json.dumps({"hooks": hooks})})
    ((_, problem),) = harness_wiring.probe(str(repo.path))
    assert "SubagentStart, PreToolUse" in problem and "no rule stops a tool; run: memtend init" in problem
    repo.ok("init")
    hooks = json.loads(repo.read(CLAUDE))["hooks"]
    assert hooks.keys() >= {"PreToolUse", "SubagentStart"}
    theirs, ours = hooks["PostToolUse"]
    assert theirs == {"matcher": former, "hooks": [formatter]}
    assert ours["matcher"].endswith("|Read")
    assert harness_wiring.wire(str(repo.path), ["claude"], False) == ({}, [])


def test_a_matcher_of_the_users_own_stays(repo):
    wire(repo, "gemini")
    settings = repo.read(".gemini/settings.json").replace("write_file|replace|read_file", "replace")
    repo.write({".gemini/settings.json": settings})
    assert harness_wiring.wire(str(repo.path), ["gemini"], False) == ({}, [])
