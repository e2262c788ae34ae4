"""A harness's JSON as an `Event`. Harnesses spell one thing many ways, so each field has a list of spellings."""

import os
from collections.abc import Mapping
from typing import Any

from memtend.model import calls
from memtend.model.calls import first, text_at
from memtend.model.events import FAILURE, TOOL, UNFINISHED, Call, Event


def read(kind: str, payload: Mapping[str, Any]) -> Event:
    """A field that is missing, or of another type than expected, is read as empty."""
    roots = payload.get("workspace_roots")
    cwd = text_at(payload, "cwd") or (roots[0] if isinstance(roots, list) and roots else "")
    cwd = cwd if isinstance(cwd, str) else ""
    looping = payload.get("stop_hook_active") or payload.get("loop_count")
    return Event(
        kind,
        text_at(payload, "conversation_id", "session_id", "sessionId"),
        cwd,
        mark=str(first(payload, "tool_use_id", "timestamp") or ""),
        cause=text_at(payload, "source", "trigger"),
        prompt=text_at(payload, "prompt"),
        call=_call(kind, payload, cwd) if kind in (TOOL, FAILURE) else None,
        may_continue=bool(payload) and not looping and payload.get("status", "completed") == "completed",
    )


def _call(kind: str, payload: Mapping[str, Any], cwd: str) -> Call | None:
    call = calls.read(
        text_at(payload, "tool_name", "toolName"),
        first(payload, "tool_input", "toolArgs"),
        first(payload, "tool_response", "tool_output", "toolResult", "tool_result", "error", "error_message"),
        failed=kind == FAILURE,
    )
    if call and (payload.get("is_interrupt") or payload.get("failure_type") in ("timeout", "permission_denied")):
        call = call._replace(outcome=UNFINISHED)
    return call and call._replace(cwd=os.path.join(cwd, call.cwd))
