"""Codex."""

import re

from memtend.harnesses import tool_calls
from memtend.harnesses.events import (
    BEFORE_TOOL,
    COMPACT,
    EDIT,
    END,
    PROMPT,
    SHELL,
    START,
    STOP,
    SUBAGENT,
    TOOL,
    Call,
    Json,
    Recorder,
)
from memtend.harnesses.harness import (
    FOLDER,
    SAMPLE_COMMAND,
    SAMPLE_ERROR,
    SAMPLE_PAYLOAD,
    SERVER,
    Harness,
    Hosted,
    Plugin,
    Vocabulary,
)
from memtend.harnesses.tool_calls import first, object_at, text_at

_LINE_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")


def _read_transcript_line(line: Json, recorder: Recorder) -> bool:
    payload = line.get("payload")
    if line.get("type") not in _LINE_TYPES or not isinstance(payload, dict):
        return False
    step = text_at(payload, "type")
    if line["type"] == "session_meta":
        recorder.locate(text_at(payload, "id"), text_at(payload, "cwd"))
    elif line["type"] == "turn_context":
        recorder.locate("", text_at(payload, "cwd"))
    elif step in ("function_call", "custom_tool_call", "local_shell_call"):
        _read_call(payload, recorder)
    elif step in ("function_call_output", "custom_tool_call_output"):
        _read_output(payload, recorder)
    else:
        _read_item(object_at(payload, "item"), recorder)
    return True


def _read_call(payload: Json, recorder: Recorder) -> None:
    call_id, tool = text_at(payload, "call_id"), text_at(payload, "name") or "shell"
    arguments = first(payload, "arguments", "input", "action")
    # A slow command's result comes as the answer to a later call, which polls its process.
    if tool == "write_stdin" and (polled := re.search(r'"session_id":\s*(\d+)', str(arguments))):
        recorder.aliases[call_id] = recorder.aliases.get(f"process {polled[1]}", "")
    else:
        recorder.ask(call_id, tool, arguments)


def _read_output(payload: Json, recorder: Recorder) -> None:
    call_id, output = text_at(payload, "call_id"), payload.get("output")
    call_id = recorder.aliases.get(call_id, call_id)
    if running := re.search(r"Process running with session ID (\d+)", str(output)[:400]):
        recorder.aliases[f"process {running[1]}"] = call_id
    else:
        recorder.answer(call_id, output, False)


def _read_item(item: Json, recorder: Recorder) -> None:
    """An item is the only trace of what Codex did from a script of its own."""
    if item.get("type") == "CommandExecution":
        recorder.keep(text_at(item, "id"), tool_calls.read("shell", item, item))
    elif item.get("type") == "FileChange" and item.get("status", "completed") == "completed":
        recorder.keep(text_at(item, "id"), Call(paths=tuple(object_at(item, "changes"))))


CODEX = Harness(
    name="codex",
    agent="Codex",
    rank=20,
    events={
        START: "SessionStart",
        PROMPT: "UserPromptSubmit",
        SUBAGENT: "SubagentStart",
        BEFORE_TOOL: "PreToolUse",
        TOOL: "PostToolUse",
        COMPACT: "PreCompact",
        STOP: "Stop",
        END: "SessionEnd",
    },
    hears=(START, PROMPT, SUBAGENT, BEFORE_TOOL, TOOL),
    tools={
        "Bash": SHELL,
        "apply_patch": EDIT,
        # Only transcripts use these names.
        "shell": SHELL,
        "exec_command": SHELL,
        "shell_command": SHELL,
        "local_shell": SHELL,
    },
    vocabulary=Vocabulary(
        command=("cmd",),
        folder=("workdir",),
        output=("output", "aggregated_output"),
        status_lines=("exit code: ", "process exited with code "),
        cut_short_lines=("process running with session id", "aborted by user"),
        framing_lines=("chunk id: ", "wall time: ", "original token count: "),
    ),
    escapes=(STOP,),
    agent_variables=("CODEX_THREAD_ID", "CODEX_SANDBOX"),
    session_variable="CODEX_THREAD_ID",
    login_shell=True,
    marks=(("turn_id",),),
    signs=(".codex", "AGENTS.override.md"),
    settings=".codex/hooks.json",
    matchers=dict.fromkeys((BEFORE_TOOL, TOOL), "Bash|apply_patch"),
    handler_at={END: {"timeout": 3}},
    servers={".codex/config.toml": {"mcp_servers": SERVER}},
    trust="Codex runs the hooks once you trust the project and approve them with /hooks",
    plugin=Plugin(
        "plugins/codex",
        ".codex-plugin/plugin.json",
        "PLUGIN_ROOT",
        ".agents/plugins/marketplace.json",
        entry={
            "source": {"source": "local", "path": FOLDER},
            "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
            "category": "Productivity",
        },
        has_owner=False,
    ),
    instruction_files=("AGENTS.override.md",),
    instruction_bytes=30_000,  # it stops at 32 KiB
    rule_files=r"(?:\.codex/)?AGENTS(?:\.override)?\.md",
    hosted=Hosted(page="Codex cloud"),
    skills=".codex/skills",
    sample={**SAMPLE_PAYLOAD, "turn_id": "1"},
    sample_failure={"tool_name": "Bash", "tool_input": {"command": SAMPLE_COMMAND}, "tool_response": SAMPLE_ERROR},
    transcripts="~/.codex/sessions",
    read_transcript_line=_read_transcript_line,
)
HARNESSES = (CODEX,)
