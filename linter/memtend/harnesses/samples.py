"""A short session in each harness's own words, for proving that its hooks work."""

import json
from collections.abc import Callable
from typing import Any

from memtend.harnesses.events import FAILURE, TOOL
from memtend.harnesses.harness import Dialect

COMMAND = "make sample"
ERROR = "error: the sample widget is missing"
PROMPT = "Why does the zeppelin ballast calibration drift?"

Payload = dict[str, Any]
_RAN = {"tool_input": {"command": COMMAND}}

# How each harness names a session, and how it reports that COMMAND failed.
_ROWS: dict[str, tuple[Callable[[str, str], Payload], Payload]] = {
    "claude": (
        lambda event, cwd: {"session_id": "sample", "cwd": cwd, "hook_event_name": event},
        {**_RAN, "tool_name": "Bash", "error": f"Exit code 2\n{ERROR}"},
    ),
    "codex": (
        lambda event, cwd: {"session_id": "sample", "cwd": cwd, "hook_event_name": event, "turn_id": "1"},
        {**_RAN, "tool_name": "Bash", "tool_response": ERROR},
    ),
    "gemini": (
        lambda event, cwd: {"session_id": "sample", "cwd": cwd, "hook_event_name": event},
        {**_RAN, "tool_name": "run_shell_command", "tool_response": {"llmContent": f"Output: {ERROR}\nExit Code: 2"}},
    ),
    "cursor": (
        lambda event, cwd: {"conversation_id": "sample", "workspace_roots": [cwd], "hook_event_name": event},
        {**_RAN, "tool_name": "Shell", "error_message": ERROR, "failure_type": "error"},
    ),
    "copilot": (
        lambda _, cwd: {"sessionId": "sample", "cwd": cwd},
        {"toolName": "bash", "toolArgs": json.dumps({"command": COMMAND}), "error": ERROR},
    ),
}


def payload(dialect: Dialect, kind: str, cwd: str) -> bytes:
    common, failure = _ROWS[dialect.name]
    particular = failure if kind in (TOOL, FAILURE) else {"prompt": PROMPT, "source": "startup", "trigger": "manual"}
    return json.dumps({**common(dialect.events[kind], cwd), **particular}).encode()
