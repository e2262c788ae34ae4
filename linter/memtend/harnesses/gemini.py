"""Gemini CLI."""

from memtend.harnesses.events import BEFORE_TOOL, COMPACT, EDIT, END, PROMPT, READ, SHELL, START, STOP, TOOL
from memtend.harnesses.harness import SAMPLE_COMMAND, SAMPLE_ERROR, SERVER, TEXT, Harness, Plugin, Vocabulary

_TOOLS = {"run_shell_command": SHELL, "write_file": EDIT, "replace": EDIT}
_RUNS_OR_EDITS = "|".join(_TOOLS)

GEMINI = Harness(
    name="gemini",
    agent="Gemini CLI",
    rank=30,
    events={
        START: "SessionStart",
        PROMPT: "BeforeAgent",
        BEFORE_TOOL: "BeforeTool",
        TOOL: "AfterTool",
        COMPACT: "PreCompress",
        STOP: "AfterAgent",
        END: "SessionEnd",
    },
    hears=(START, PROMPT, TOOL),
    tools={**_TOOLS, "read_file": READ},
    vocabulary=Vocabulary(
        folder=("dir_path", "directory"),
        everywhere=("allow_multiple",),
        output=("llmContent",),
        passed=("llmContent",),
        background=(("is_background", True),),
        still_running=(("backgrounded", True),),
        status_lines=("exit code: ",),
        cut_short_lines=(
            "command is running in ",
            "command moved to background",
            "command was cancelled",
            "command was automatically cancelled",
        ),
        framing_lines=("process group pgid: ", "background pids: ", "<untrusted_context", "</untrusted_context>"),
        prompt_tags=("hook_context",),
    ),
    denial={"decision": "deny", "reason": TEXT},
    # The automatic event comes before it knows whether it will compact.
    compacts_on=("manual",),
    drops_start_on=("clear",),
    escapes=(START, PROMPT, TOOL),
    agent_variables=("GEMINI_CLI",),
    project_variable="GEMINI_PROJECT_DIR",
    signs=(".gemini", "GEMINI.md"),
    settings=".gemini/settings.json",
    matchers={BEFORE_TOOL: _RUNS_OR_EDITS, TOOL: f"{_RUNS_OR_EDITS}|read_file", COMPACT: "manual"},
    former_matchers=("run_shell_command|write_file|replace",),
    handler={"name": "memtend", "type": "command", "timeout": 10000},
    servers={".gemini/settings.json": {"mcpServers": SERVER}},
    # An extension is a whole repository. So the others have folders: at the top they would load its hooks too.
    plugin=Plugin(".", "gemini-extension.json", "extensionPath", has_owner=False),
    instruction_files=("GEMINI.md",),
    hub_import="@./AGENTS.md",
    rule_files=r"(?:\.gemini/)?GEMINI\.md",
    private_files=r"GEMINI\.local\.md",
    skills=".gemini/skills",
    # It makes a command of each skill itself, so one of ours would collide with it.
    adapter=".gemini/commands/{}.toml",
    adapter_template="",
    sample_failure={
        "tool_name": "run_shell_command",
        "tool_input": {"command": SAMPLE_COMMAND},
        "tool_response": {"llmContent": f"Output: {SAMPLE_ERROR}\nExit Code: 2"},
    },
)
HARNESSES = (GEMINI,)
