"""GitHub Copilot: its command line and cloud agent, and the agent in VS Code."""

from memtend.harnesses.events import COMPACT, EDIT, END, FAILURE, PROMPT, SHELL, START, STOP, TOOL
from memtend.harnesses.harness import (
    EDITOR_SERVER,
    EVENT,
    FOLDER,
    SAMPLE_COMMAND,
    SAMPLE_ERROR,
    STDIO_SERVER,
    TEXT,
    Harness,
    Vocabulary,
)

COPILOT = Harness(
    name="copilot",
    agent="GitHub Copilot",
    rank=50,
    events={
        START: "sessionStart",
        PROMPT: "userPromptSubmitted",
        TOOL: "postToolUse",
        FAILURE: "postToolUseFailure",
        COMPACT: "preCompact",
        STOP: "agentStop",
        END: "sessionEnd",
    },
    hears=(START, TOOL),
    tools={"bash": SHELL, "powershell": SHELL, "edit": EDIT, "create": EDIT, "str_replace_editor": EDIT},
    vocabulary=Vocabulary(
        session=("sessionId",),
        tool=("toolName",),
        arguments=("toolArgs",),
        result=("toolResult", "tool_result"),
        output=("textResultForLlm", "text_result_for_llm"),
        background=(("detach", True), ("mode", "async"), ("mode", "background")),
        status_lines=("<exited with exit code ", "<shellid: "),
        cut_short_lines=("<shellid: ", "<command with ", "<command started in "),
    ),
    context={"additionalContext": TEXT},
    agent_variables=("COPILOT_CLI", "COPILOT_AGENT"),
    project_variable="COPILOT_PROJECT_DIR",
    borrows=("claude",),
    marks=(("timestamp",),),
    lacks=("permission_mode",),
    signs=(".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".github/copilot"),
    settings=".github/hooks/memtend.json",
    preamble={"version": 1},
    grouped=False,
    handler={"type": "command", "timeoutSec": 10},
    off_switch="disableAllHooks",
    servers={".mcp.json": {"mcpServers": STDIO_SERVER}, ".vscode/mcp.json": {"servers": EDITOR_SERVER}},
    instruction_files=(".github/copilot-instructions.md",),
    rule_files=r"\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md",
    skills=".github/skills",
    adapter=".github/skills/{}/SKILL.md",
    sample={"sessionId": "sample", "cwd": FOLDER},
    sample_failure={"toolName": "bash", "toolArgs": f'{{"command": "{SAMPLE_COMMAND}"}}', "error": SAMPLE_ERROR},
)

# VS Code has no settings here: it runs Copilot's, and sends payloads of its own.
VS_CODE = Harness(
    name="vscode",
    agent=COPILOT.agent,
    rank=COPILOT.rank - 1,  # its payloads have Copilot's mark too, so it is tried first
    events={
        START: "SessionStart",
        PROMPT: "UserPromptSubmit",
        TOOL: "PostToolUse",
        COMPACT: "PreCompact",
        STOP: "Stop",
    },
    hears=(START, TOOL),
    tools={
        "run_in_terminal": SHELL,
        "create_file": EDIT,
        "replace_string_in_file": EDIT,
        "multi_replace_string_in_file": EDIT,
        "insert_edit_into_file": EDIT,
        "editFiles": EDIT,
    },
    vocabulary=Vocabulary(
        path=("filePath",),
        paths=("replacements", "files"),
        background=(("isBackground", True),),
        status_lines=("command exited with code ",),
        cut_short_lines=("command is still running", "command started in background"),
    ),
    reminder={"hookSpecificOutput": {"hookEventName": EVENT, "decision": "block", "reason": TEXT}},
    borrows=("claude", "copilot"),
    marks=(("hookEventName",), ("timestamp", "transcript_path")),
    lacks=("permission_mode", "stop_reason", "custom_instructions", "tool_result"),
)
HARNESSES = (COPILOT, VS_CODE)
