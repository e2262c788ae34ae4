"""Every harness that memtend speaks to, one row each. docs/harnesses.md has the recipe for adding one."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from memtend.harnesses.events import COMPACT, END, FAILURE, KINDS, PROMPT, START, STOP, TOOL

# Stand-ins, in the shape of an answer, for its text and for the harness's name of the event.
TEXT, EVENT = "<text>", "<event>"
_CONTEXT = {"hookSpecificOutput": {"hookEventName": EVENT, "additionalContext": TEXT}}


class Dialect(NamedTuple):
    name: str
    agent: str  # as logs name it
    events: Mapping[str, str]  # the harness's name for each event that it has
    # Answers. What the agent cannot be told at an event is kept for the next one at which it can.
    hears: tuple[str, ...]
    context: Mapping[str, Any] = _CONTEXT
    reminder: Mapping[str, Any] = {"decision": "block", "reason": TEXT}
    compacts_on: tuple[str, ...] = ()  # if not every compact event means a compaction, the causes that do
    drops_start_on: tuple[str, ...] = ()  # the causes of a start whose answer never reaches the agent
    may_skip_start: bool = False
    escapes: tuple[str, ...] = ()  # the events in whose answers the agent is shown < as &lt;
    # The agent's surroundings.
    project_variable: str = ""  # names the folder that the session was opened in
    login_shell: bool = False  # its commands do not inherit the PATH that the harness started with
    # Telling its payloads from those of a harness whose settings it also runs.
    borrows: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()  # has one of these keys,
    lacks: tuple[str, ...] = ()  # and none of these
    # Wiring.
    signs: tuple[str, ...] = ()  # files and folders that show a repository uses it
    settings: str = ""
    preamble: Mapping[str, Any] = {}
    grouped: bool = True  # handlers stand in groups, which hold the matcher
    matcher: str = ""
    handler: Mapping[str, Any] = {"type": "command", "timeout": 10}
    handler_at: Mapping[str, Mapping[str, Any]] = {}
    servers: tuple[tuple[str, str, Mapping[str, Any]], ...] = ()  # the MCP server's file, table and entry
    trust: str = ""  # what the user must do before hooks run


def _events(names: str) -> dict[str, str]:
    return {kind: name for kind, name in zip(KINDS, names.split(), strict=True) if name != "-"}


_SERVER = {"command": "memtend", "args": ["mcp"]}
_STDIO = {"type": "stdio", **_SERVER}
# An editor may start a server outside the project.
_IN_EDITOR = {**_STDIO, "args": ["mcp", "--root", "${workspaceFolder}"]}

_ROWS = (
    Dialect(
        "claude",
        "Claude Code",
        _events("SessionStart UserPromptSubmit PostToolUse PostToolUseFailure PreCompact Stop SessionEnd"),
        hears=(START, PROMPT, TOOL, FAILURE),
        # A "block" is shown to the person as "Stop hook error". This continues the turn too, as feedback.
        reminder=_CONTEXT,
        project_variable="CLAUDE_PROJECT_DIR",
        signs=(".claude", "CLAUDE.md", "CLAUDE.local.md"),
        settings=".claude/settings.json",
        matcher="Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
        servers=((".mcp.json", "mcpServers", _STDIO),),
    ),
    Dialect(
        "codex",
        "Codex",
        _events("SessionStart UserPromptSubmit PostToolUse - PreCompact Stop SessionEnd"),
        hears=(START, PROMPT, TOOL),
        escapes=(STOP,),
        login_shell=True,
        marks=("turn_id",),
        signs=(".codex", "AGENTS.override.md"),
        settings=".codex/hooks.json",
        matcher="Bash|apply_patch",
        handler_at={END: {"timeout": 3}},
        servers=((".codex/config.toml", "mcp_servers", _SERVER),),
        trust="Codex runs the hooks once you trust the project and approve them with /hooks",
    ),
    Dialect(
        "gemini",
        "Gemini CLI",
        _events("SessionStart BeforeAgent AfterTool - PreCompress AfterAgent SessionEnd"),
        hears=(START, PROMPT, TOOL),
        compacts_on=("manual",),
        drops_start_on=("clear",),
        escapes=(START, PROMPT, TOOL),
        project_variable="GEMINI_PROJECT_DIR",
        signs=(".gemini", "GEMINI.md"),
        settings=".gemini/settings.json",
        matcher="run_shell_command|write_file|replace",
        handler={"name": "memtend", "type": "command", "timeout": 10000},
        servers=((".gemini/settings.json", "mcpServers", _SERVER),),
    ),
    Dialect(
        "cursor",
        "Cursor",
        _events("sessionStart beforeSubmitPrompt postToolUse postToolUseFailure preCompact stop sessionEnd"),
        hears=(START, TOOL),
        context={"additional_context": TEXT},
        reminder={"followup_message": TEXT},
        may_skip_start=True,
        project_variable="CURSOR_PROJECT_DIR",
        borrows=("claude",),
        marks=("cursor_version", "workspace_roots"),
        signs=(".cursor", ".cursorrules"),
        settings=".cursor/hooks.json",
        preamble={"version": 1},
        grouped=False,
        handler={"timeout": 10},
        handler_at={STOP: {"loop_limit": 1}},
        servers=((".cursor/mcp.json", "mcpServers", _IN_EDITOR),),
    ),
    # VS Code's own agent has no settings here: it runs Copilot's, and sends payloads of its own.
    Dialect(
        "vscode",
        "GitHub Copilot",
        _events("SessionStart UserPromptSubmit PostToolUse - PreCompact Stop -"),
        hears=(START, TOOL),
        reminder={"hookSpecificOutput": {"hookEventName": EVENT, "decision": "block", "reason": TEXT}},
        borrows=("claude", "copilot"),
        marks=("hookEventName", "timestamp transcript_path"),
        lacks=("permission_mode", "stop_reason", "custom_instructions", "tool_result"),
    ),
    Dialect(
        "copilot",
        "GitHub Copilot",
        _events("sessionStart userPromptSubmitted postToolUse postToolUseFailure preCompact agentStop sessionEnd"),
        hears=(START, TOOL),
        context={"additionalContext": TEXT},
        project_variable="COPILOT_PROJECT_DIR",
        borrows=("claude",),
        marks=("timestamp",),
        lacks=("permission_mode",),
        signs=(".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".github/copilot"),
        settings=".github/hooks/memtend.json",
        preamble={"version": 1},
        grouped=False,
        handler={"type": "command", "timeoutSec": 10},
        servers=((".mcp.json", "mcpServers", _STDIO), (".vscode/mcp.json", "servers", _IN_EDITOR)),
    ),
)
DIALECTS = {row.name: row for row in _ROWS}
WIRED = {row.name: row for row in _ROWS if row.settings}


def caller(payload: Mapping[str, Any], registered: str, kind: str) -> Dialect:
    """Who sent a payload. `registered` names the settings that the hook stands in, which others may run too."""
    if not registered:
        named = [row for row in _ROWS if row.events.get(kind, "") == payload.get("hook_event_name")]
        if len(named) == 1:
            return named[0]
    for row in _ROWS:
        marked = any(all(key in payload for key in keys.split()) for keys in row.marks)
        if marked and (not registered or registered in row.borrows) and payload.keys().isdisjoint(row.lacks):
            return row
    return DIALECTS[registered or _ROWS[0].name]


def answer(dialect: Dialect, kind: str, text: str) -> dict[str, Any]:
    """What a hook prints so that the agent reads `text`."""
    values = {TEXT: text, EVENT: dialect.events.get(kind) or dialect.events[TOOL]}

    def filled(shape: Mapping[str, Any]) -> dict[str, Any]:
        return {key: filled(each) if isinstance(each, dict) else values.get(each, each) for key, each in shape.items()}

    return filled(dialect.reminder if kind == STOP else dialect.context)


def is_idle_compaction(dialect: Dialect, kind: str, cause: str) -> bool:
    """Whether this is a compact event that the harness sends before it knows if it will compact."""
    return kind == COMPACT and bool(dialect.compacts_on) and cause not in dialect.compacts_on


# A variable that a harness sets for the commands it runs, and that agent's name in logs.
_AGENTS = (
    ("CURSOR_AGENT", "Cursor"),
    ("CLAUDECODE", "Claude Code"),
    ("CODEX_THREAD_ID", "Codex"),
    ("CODEX_SANDBOX", "Codex"),
    ("GEMINI_CLI", "Gemini CLI"),
    ("COPILOT_CLI", "GitHub Copilot"),
    ("COPILOT_AGENT", "GitHub Copilot"),
    ("OPENCODE", "OpenCode"),
)


UNKNOWN_AGENT = "unknown"


def agent_name(given: str | None = None, environment: Mapping[str, str] = os.environ) -> str:
    shown = (name for variable, name in _AGENTS if environment.get(variable))
    names = (given, environment.get("MEMTEND_AGENT"), next(shown, None), environment.get("AI_AGENT"))
    return next((name.strip() for name in names if name and name.strip()), UNKNOWN_AGENT)
