"""What a harness sends: payloads, patches and prompts."""

import io
import json
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from unittest import mock

from memtend.core import layout
from memtend.harnesses import events, patches, tool_calls
from memtend.hooks import main
from memtend.recall import cues

from .inputs import MEMORY, Target, fact, text_of


def hooks(data: bytes) -> None:
    """Any payload gives no answer or valid JSON, grants no permission, and trips no unexpected exception."""
    out, err = io.StringIO(), io.StringIO()
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(data))), redirect_stdout(out), redirect_stderr(err):
        assert main.run([events.KINDS[len(data) % len(events.KINDS)], "--root", _scratch().name]) == 0
    assert "the hook stopped" not in err.getvalue(), err.getvalue()
    assert "allow" not in json.loads(out.getvalue() or "{}").values()


def payloads(data: bytes) -> None:
    """Whatever types a payload holds, an event holds only text where it promises text."""
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return
    if not isinstance(payload, dict):
        return
    for kind in (events.BEFORE_TOOL, events.TOOL, events.FAILURE):
        event = tool_calls.read_event(kind, payload)
        request, call = event.request or events.Request(), event.call or events.Call()
        texts = [event.session, event.cwd, event.prompt, request.command, *request.paths, call.output, *call.paths]
        assert all(isinstance(text, str) for text in [*texts, *(edit.new for edit in request.edits)])


def patch_texts(data: bytes) -> None:
    """Any patch is read. Any text that a patch adds comes back whole, and names no other file."""
    text = text_of(data)
    patches.in_command(text)
    added = "".join(f"+{line}\n" for line in text.split("\n"))
    assert patches.edits(f"*** Begin Patch\n*** Add File: a\n{added}*** End Patch") == (events.Edit("a", None, text),)


def prompts(data: bytes) -> None:
    """Any prompt gives a cue or none, and what is only quoted gives none."""
    text = text_of(data)
    assert cues.cue(text) in ("", cues.INSTRUCTION, cues.CORRECTION)
    assert not cues.cue(f"```\n{text.replace('`', '')}\n```")


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, layout.MEMORY).mkdir()
    rule = fact("no-force", "No.", " | forbid-command: git push -f | forbid-text: print( | forbid-edit: gen/**")
    Path(folder.name, layout.CONTINUITY).write_bytes(MEMORY + rule)
    return folder


_PATCH = "cd a && apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: b\n*** Move to: c\n@@\n-x\n+print(\nEOF"
_CALL = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "a && git push -f"}, "prompt": "retry a/b"}
_OBJECTS = [
    _CALL | {"error": "Exit code 1\nError: no module named x", "source": "compact", "stop_hook_active": False},
    _CALL | {"cursor_version": "1", "workspace_roots": ["."], "tool_output": '{"exitCode": 1}', "loop_count": 0},
    _CALL | {"tool_input": {"command": ["bash", "-lc", _PATCH]}, "tool_response": {"metadata": {"exit_code": 0}}},
    _CALL | {"tool_name": "MultiEdit", "tool_input": {"path": "a", "edits": [{"old_string": "", "new_string": "b"}]}},
    {"sessionId": "s", "timestamp": 1, "toolName": "edit", "toolArgs": '{"path": "gen/a"}', "toolResult": {"a": "b"}},
]
_PAYLOADS = [json.dumps(payload).encode() for payload in _OBJECTS]
_PROMPTS = [b'Please, from now on: always use `a`. No, we use b, not "c"! When d, never e for now?\n> I told you']
TARGETS = {
    "hooks": Target(hooks, _PAYLOADS),
    "payloads": Target(payloads, _PAYLOADS),
    "patches": Target(patch_texts, [_PATCH.encode()]),
    "cues": Target(prompts, _PROMPTS),
}
