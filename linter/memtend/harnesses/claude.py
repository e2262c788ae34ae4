"""Claude Code."""

from memtend.harnesses.events import (
    BEFORE_TOOL,
    COMPACT,
    EDIT,
    END,
    FAILURE,
    PROMPT,
    READ,
    SHELL,
    START,
    STOP,
    SUBAGENT,
    TOOL,
    Json,
    Recorder,
)
from memtend.harnesses.harness import (
    ADDED_CONTEXT,
    SAMPLE_COMMAND,
    SAMPLE_ERROR,
    STDIO_SERVER,
    Harness,
    Hosted,
    Plugin,
    Vocabulary,
)
from memtend.harnesses.tool_calls import is_cut_short, object_at, text_at

_TOOLS = {"Bash": SHELL, "PowerShell": SHELL, "Edit": EDIT, "MultiEdit": EDIT, "Write": EDIT, "NotebookEdit": EDIT}
_RUNS_OR_EDITS = "|".join(_TOOLS)


def _read_transcript_line(line: Json, recorder: Recorder) -> bool:
    if line.get("type") not in ("user", "assistant") or not isinstance(line.get("message"), dict):
        return False
    recorder.locate(text_at(line, "sessionId"), text_at(line, "cwd"))
    blocks = line["message"].get("content")
    if isinstance(blocks, list) and not any(map(line.get, ("isMeta", "isSidechain", "isCompactSummary"))):
        for block in blocks:
            if isinstance(block, dict):
                _read_block(block, line, recorder)
    return True


def _read_block(block: Json, line: Json, recorder: Recorder) -> None:
    if block.get("type") == "tool_use":
        recorder.ask(text_at(block, "id"), text_at(block, "name"), block.get("input"))
    elif block.get("type") == "tool_result":
        result = {"interrupted": True} if is_cut_short(object_at(line, "toolUseResult")) else block.get("content")
        recorder.answer(text_at(block, "tool_use_id"), result, True if block.get("is_error") else None)


CLAUDE = Harness(
    name="claude",
    agent="Claude Code",
    rank=10,
    events={
        START: "SessionStart",
        PROMPT: "UserPromptSubmit",
        SUBAGENT: "SubagentStart",
        BEFORE_TOOL: "PreToolUse",
        TOOL: "PostToolUse",
        FAILURE: "PostToolUseFailure",
        COMPACT: "PreCompact",
        STOP: "Stop",
        END: "SessionEnd",
    },
    hears=(START, PROMPT, SUBAGENT, BEFORE_TOOL, TOOL, FAILURE),
    tools={**_TOOLS, "Read": READ},
    vocabulary=Vocabulary(
        path=("notebook_path",),
        new=("new_source",),
        output=("stdout", "stderr"),
        interrupted=(("is_interrupt", True),),
        background=(("run_in_background", True),),
        still_running=(("backgroundTaskId", True), ("backgroundedByUser", True)),
        status_lines=("exit code ",),
        cut_short_lines=(
            "command running in ",
            "command was moved to the background",
            "command was manually backgrounded",
            "command did not complete within",
            "command timed out",
            "[request interrupted",
            "the user doesn't want",
            "permission to use",
            "<tool_use_error>",
        ),
        framing_lines=("shell cwd was reset to ",),
    ),
    # A "block" is shown to the person as "Stop hook error". This continues the turn too, as feedback.
    reminder=ADDED_CONTEXT,
    agent_variables=("CLAUDECODE",),
    session_variable="CLAUDE_CODE_SESSION_ID",
    project_variable="CLAUDE_PROJECT_DIR",
    hooks_follow_agent=True,
    signs=(".claude", "CLAUDE.md", "CLAUDE.local.md"),
    settings=".claude/settings.json",
    # No rule forbids a read, so one hook is enough for it.
    matchers={BEFORE_TOOL: _RUNS_OR_EDITS, TOOL: f"{_RUNS_OR_EDITS}|Read", FAILURE: _RUNS_OR_EDITS},
    former_matchers=("Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",),
    off_switch="disableAllHooks",
    servers={".mcp.json": {"mcpServers": STDIO_SERVER}},
    plugin=Plugin(
        "plugins/claude", ".claude-plugin/plugin.json", "CLAUDE_PLUGIN_ROOT", ".claude-plugin/marketplace.json"
    ),
    instruction_files=("CLAUDE.md", ".claude/CLAUDE.md"),
    hub_import="@AGENTS.md",
    rule_files=r"(?:\.claude/)?CLAUDE\.md|\.claude/rules/.+\.md",
    private_files=r"CLAUDE\.local\.md",
    hosted=Hosted(page="Claude Code on the web"),
    skills=".claude/skills",
    adapter=".claude/skills/{}/SKILL.md",
    sample_failure={
        "tool_name": "Bash",
        "tool_input": {"command": SAMPLE_COMMAND},
        "error": f"Exit code 2\n{SAMPLE_ERROR}",
    },
    transcripts="~/.claude/projects",
    read_transcript_line=_read_transcript_line,
)
HARNESSES = (CLAUDE,)
