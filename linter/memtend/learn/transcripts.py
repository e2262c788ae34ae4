"""Tool calls from a harness's transcript. No format is stable, so what is not understood is skipped."""

import json
import os
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from memtend.core.errors import Refusal
from memtend.core.text import count
from memtend.harnesses import tool_calls
from memtend.harnesses.events import UNFINISHED, Call, Json
from memtend.harnesses.harness import known
from memtend.learn import capture
from memtend.learn.capture import Record

FILE_BYTES = 2**30


class Transcript(NamedTuple):
    session: str
    records: list[Record]  # the calls as a hook would have captured them
    warning: str  # "" unless lines were damaged


class _Request(NamedTuple):
    """A call that awaits its result."""

    tool: str
    arguments: object
    cwd: str


def read(path: str, root: str) -> Transcript:
    if os.path.getsize(path) > FILE_BYTES:
        raise Refusal(f"{path} is larger than the limit of 1 GiB", "split it by lines")
    recorder = _Recorder(root, os.path.getmtime(path))
    damaged = []
    with open(path, encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                fields = json.loads(line.strip() or "{}")
            except (ValueError, RecursionError):
                if line.endswith("\n"):  # a live session's last line may be half written
                    damaged.append(number)
                continue
            if isinstance(fields, dict):
                recorder.take(fields)
    if not recorder.recognised:
        raise _not_a_transcript(path)
    warning = f"{path}:{damaged[0]}: not JSON; skipped {count(len(damaged), 'such line')}" if damaged else ""
    return Transcript(recorder.session or os.path.basename(path), list(recorder.records.values()), warning)


def _not_a_transcript(path: str) -> Refusal:
    readable = [harness for harness in known() if harness.read_transcript_line]
    agents = " or ".join(harness.agent for harness in readable)
    folders = " or ".join(harness.transcripts for harness in readable)
    problem = f"{path} is not a {agents} transcript, which has one JSON object a line"
    return Refusal(problem, f"name a UTF-8 .jsonl file from {folders}")


class _Recorder:
    """An `events.Recorder`. It keeps calls in file order, abandoned branches included: their commands ran too."""

    def __init__(self, root: str, now: float) -> None:
        self.root, self.now = root, now
        self.session = self.cwd = ""
        self.recognised = False
        self.records: dict[str, Record] = {}
        self.aliases: dict[str, str] = {}
        self._requests: dict[str, _Request] = {}

    def take(self, line: Json) -> None:
        with suppress(ValueError, OverflowError, OSError):
            self.now = max(datetime.fromisoformat(tool_calls.text_at(line, "timestamp")).timestamp(), 0)
        for harness in known():
            if harness.read_transcript_line and harness.read_transcript_line(line, self):
                self.recognised = True
                return

    def locate(self, session: str, cwd: str) -> None:
        # A session that began outside this work tree was in another clone, whose root is taken to be there.
        if cwd and not self.cwd and not (cwd + os.sep).startswith(self.root + os.sep):
            self.root = os.path.normpath(cwd)
        self.session = self.session or session
        self.cwd = cwd or self.cwd

    def ask(self, call_id: str, tool: str, arguments: object) -> None:
        self._requests[call_id] = _Request(tool, arguments, self.cwd)

    def answer(self, call_id: str, result: object, failed: bool | None) -> None:
        request = self._requests.pop(call_id, None)
        is_settled = call_id in self.records and self.records[call_id].outcome != UNFINISHED
        if request and not is_settled:
            self._record(call_id, tool_calls.read(request.tool, request.arguments, result, failed), request.cwd)

    def keep(self, call_id: str, call: Call | None) -> None:
        self._record(call_id, call, self.cwd)

    def _record(self, call_id: str, call: Call | None, cwd: str) -> None:
        if call and (call.command or call.paths):
            call = call._replace(cwd=os.path.join(cwd, call.cwd.removeprefix("file://")))
            self.records[call_id or str(len(self.records))] = capture.record(call, self.root, self.now)
