"""Tool calls from a Claude Code or Codex transcript. Neither format is stable, so what is not understood is skipped."""

import json
import os
import re
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from memtend.core.errors import Refusal
from memtend.core.text import count
from memtend.harnesses import tool_calls
from memtend.harnesses.events import UNFINISHED, Call
from memtend.harnesses.tool_calls import first, text_at
from memtend.learn import capture
from memtend.learn.capture import Record

FILE_BYTES = 2**30
_CODEX = ("session_meta", "turn_context", "response_item", "event_msg")
Row = dict[str, Any]


class Transcript(NamedTuple):
    """`records` are the calls as a hook would have captured them. `warning` is "" unless lines were damaged."""

    session: str
    records: list[Record]
    warning: str


def read(path: str, root: str) -> Transcript:
    if os.path.getsize(path) > FILE_BYTES:
        raise Refusal(f"{path} is larger than the limit of 1 GiB", "split it by lines")
    reader = _Reader(root, os.path.getmtime(path))
    damaged = []
    with open(path, encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                row = json.loads(line.strip() or "{}")
            except (ValueError, RecursionError):
                damaged += [number] if line.endswith("\n") else []  # a live session's last line may be half written
            else:
                reader.take(_table(row))
    if not reader.recognised:
        cure = "name a UTF-8 .jsonl file from ~/.claude/projects or ~/.codex/sessions"
        raise Refusal(f"{path} is not a Claude Code or Codex transcript, which has one JSON object a line", cure)
    warning = f"{path}:{damaged[0]}: not JSON; skipped {count(len(damaged), 'such line')}" if damaged else ""
    return Transcript(reader.session or os.path.basename(path), list(reader.records.values()), warning)


def _table(value: object) -> Row:
    return value if isinstance(value, dict) else {}


class _Reader:
    """Reads in file order, abandoned branches included: their commands ran all the same."""

    def __init__(self, root: str, now: float) -> None:
        self.root, self.now = root, now
        self.session = self.cwd = ""
        self.recognised = False
        self.records: dict[str, Record] = {}
        self._asked: dict[str, tuple[str, object, str]] = {}
        self._running: dict[str, str] = {}

    def take(self, row: Row) -> None:
        with suppress(ValueError, OverflowError, OSError):
            self.now = max(datetime.fromisoformat(text_at(row, "timestamp")).timestamp(), 0)
        if row.get("type") in _CODEX and isinstance(row.get("payload"), dict):
            self._codex(row["type"], row["payload"])
        elif row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict):
            self._claude(row)

    def _claude(self, row: Row) -> None:
        self._place(text_at(row, "sessionId"), text_at(row, "cwd"))
        blocks = row["message"].get("content")
        if isinstance(blocks, list) and not any(map(row.get, ("isMeta", "isSidechain", "isCompactSummary"))):
            for block in map(_table, blocks):
                if block.get("type") == "tool_use":
                    self._asked[text_at(block, "id")] = text_at(block, "name"), block.get("input"), self.cwd
                elif block.get("type") == "tool_result":
                    cut_short = tool_calls.is_cut_short(_table(row.get("toolUseResult")))
                    result = {"interrupted": True} if cut_short else block.get("content")
                    self._answer(text_at(block, "tool_use_id"), result, True if block.get("is_error") else None)

    def _codex(self, kind: str, payload: Row) -> None:
        step, call_id = text_at(payload, "type"), text_at(payload, "call_id")
        item = _table(payload.get("item"))
        if kind in ("session_meta", "turn_context"):
            self._place(text_at(payload, "id") if kind == "session_meta" else "", text_at(payload, "cwd"))
        elif step in ("function_call", "custom_tool_call", "local_shell_call"):
            name = text_at(payload, "name") or "shell"
            self._asked[call_id] = name, first(payload, "arguments", "input", "action"), self.cwd
        elif step in ("function_call_output", "custom_tool_call_output"):
            self._codex_output(call_id, payload.get("output"))
        elif item.get("type") == "CommandExecution":
            # The only trace of a command that Codex ran from a script of its own.
            self._keep(text_at(item, "id"), tool_calls.read("shell", item, item), self.cwd)
        elif item.get("type") == "FileChange" and item.get("status", "completed") == "completed":
            self._keep(text_at(item, "id"), Call(paths=tuple(_table(item.get("changes")))), self.cwd)
        self.recognised = True

    def _codex_output(self, call_id: str, output: object) -> None:
        """A slow command's result comes as the answer to a later call, which polls it."""
        name, arguments, _ = self._asked.get(call_id, ("", "", ""))
        if name == "write_stdin" and (polled := re.search(r'"session_id":\s*(\d+)', str(arguments))):
            call_id = self._running.get(polled[1], "")
        if running := re.search(r"Process running with session ID (\d+)", str(output)[:400]):
            self._running[running[1]] = call_id
        else:
            self._answer(call_id, output, False)

    def _answer(self, call_id: str, result: object, failed: bool | None) -> None:
        name, arguments, cwd = self._asked.pop(call_id, ("", None, ""))
        if call_id not in self.records or self.records[call_id].outcome == UNFINISHED:
            self._keep(call_id, tool_calls.read(name, arguments, result, failed), cwd)

    def _keep(self, call_id: str, call: Call | None, cwd: str) -> None:
        if call and (call.command or call.paths):
            call = call._replace(cwd=os.path.join(cwd, call.cwd.removeprefix("file://")))
            self.records[call_id or str(len(self.records))] = capture.record(call, self.root, self.now)

    def _place(self, session: str, cwd: str) -> None:
        """A session that began outside this work tree was in another clone, whose root is taken to be there."""
        if cwd and not self.cwd and not (cwd + os.sep).startswith(self.root + os.sep):
            self.root = os.path.normpath(cwd)
        self.session, self.cwd, self.recognised = self.session or session, cwd or self.cwd, True
