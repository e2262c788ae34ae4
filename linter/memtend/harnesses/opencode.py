"""OpenCode. It has no hook commands, so a plugin of ours calls them: `setup/templates/opencode.js.jinja`.

The payloads and the replies are that plugin's choice, and use the common words.
"""

from memtend.harnesses.events import (
    BEFORE_TOOL,
    COMPACT,
    EDIT,
    PROMPT,
    READ,
    SHELL,
    START,
    STOP,
    SUBAGENT,
    TOOL,
)
from memtend.harnesses.harness import SAMPLE_COMMAND, SAMPLE_ERROR, SERVER, TEXT, Harness, Vocabulary

OPENCODE = Harness(
    name="opencode",
    agent="OpenCode",
    rank=60,
    events={
        START: "chat.system",
        PROMPT: "chat.message",
        SUBAGENT: "chat.system",
        BEFORE_TOOL: "tool.execute.before",
        TOOL: "tool.execute.after",
        COMPACT: "session.compacting",
        STOP: "session.idle",
    },
    hears=(START, PROMPT, SUBAGENT, TOOL),
    tools={"bash": SHELL, "edit": EDIT, "multiedit": EDIT, "write": EDIT, "apply_patch": EDIT, "read": READ},
    vocabulary=Vocabulary(
        folder=("workdir",),
        path=("filePath",),
        old=("oldString",),
        new=("newString",),
        everywhere=("replaceAll",),
        patch=("patchText",),
        output=("output",),
        framing_lines=("(no output)",),
    ),
    context={"context": TEXT},
    reminder={"context": TEXT},
    denial={"denial": TEXT},
    agent_variables=("OPENCODE",),
    session_variable="MEMTEND_OPENCODE_SESSION",  # the plugin sets it
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    settings=".opencode/plugins/memtend.js",
    script="opencode.js",
    servers={"opencode.json": {"mcp": {"type": "local", "command": [SERVER["command"], *SERVER["args"]]}}},
    server_preamble={"$schema": "https://opencode.ai/config.json"},  # or it adds this itself, to a tracked file
    sample_failure={
        "tool_name": "bash",
        "tool_input": {"command": SAMPLE_COMMAND},
        "tool_response": {"output": SAMPLE_ERROR, "exit_code": 2},
    },
)
HARNESSES = (OPENCODE,)
