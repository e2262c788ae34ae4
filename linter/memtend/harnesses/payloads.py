"""A harness's JSON as an `Event`. Harnesses spell one thing many ways, so each field has a list of spellings."""

import os
from collections.abc import Mapping
from typing import Any

from memtend.harnesses import tool_calls
from memtend.harnesses.events import FAILURE, REMINDER_OPENING, TOOL, UNFINISHED, Call, Event
from memtend.harnesses.tool_calls import first, text_at


def read(kind: str, payload: Mapping[str, Any]) -> Event:
    """A field that is missing, or of another type than expected, is read as empty."""
    roots = payload.get("workspace_roots")
    cwd = text_at(payload, "cwd")
    looping = payload.get("stop_hook_active") or payload.get("loop_count")
    return Event(
        kind,
        text_at(payload, "conversation_id", "session_id", "sessionId"),
        cwd,
        mark=str(first(payload, "tool_use_id", "timestamp") or ""),
        cause=text_at(payload, "source", "trigger"),
        prompt=_persons_words(text_at(payload, "prompt")),
        call=_call(kind, payload, cwd) if kind in (TOOL, FAILURE) else None,
        may_continue=bool(payload) and not looping and payload.get("status", "completed") == "completed",
        roots=tuple(root for root in roots if isinstance(root, str) and root) if isinstance(roots, list) else (),
    )


def _persons_words(prompt: str) -> str:
    """Gemini CLI puts the brief before a prompt, and some harnesses hand the stop reminder back as one."""
    if prompt.startswith("<hook_context>"):
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    return "" if prompt.startswith(REMINDER_OPENING) else prompt


def _call(kind: str, payload: Mapping[str, Any], cwd: str) -> Call | None:
    call = tool_calls.read(
        text_at(payload, "tool_name", "toolName"),
        first(payload, "tool_input", "toolArgs"),
        first(payload, "tool_response", "tool_output", "toolResult", "tool_result", "error", "error_message"),
        failed=kind == FAILURE,
    )
    if call and (payload.get("is_interrupt") or payload.get("failure_type") in ("timeout", "permission_denied")):
        call = call._replace(outcome=UNFINISHED)
    return call and call._replace(cwd=os.path.join(cwd, call.cwd))
