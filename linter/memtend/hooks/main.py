"""`memtend hook EVENT`, as an agent harness runs it. Any exit status but 0 can block the agent, so it is always 0."""

import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

from memtend.core.errors import MemtendError, UsageError
from memtend.harnesses import tool_calls
from memtend.harnesses.events import COMPACT, KINDS
from memtend.harnesses.harness import caller, with_settings

INPUT_BYTES = 32 * 2**20


def run(arguments: list[str]) -> int:
    try:
        _handle(arguments)
    except MemtendError as error:
        complain(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Exception, KeyboardInterrupt) as error:
        # The exception's own text could quote the payload.
        reason = error.strerror if isinstance(error, OSError) else type(error).__name__
        complain(MemtendError(f"the hook stopped: {reason}", "run: memtend doctor"))
    return 0


def complain(error: MemtendError) -> None:
    with suppress(OSError):
        print(f"memtend: {error.message}" + (f"; {error.help}" if error.help else ""), file=sys.stderr)


def _handle(arguments: list[str]) -> None:
    from memtend.hooks import agent_events, whereabouts
    from memtend.store.root import find_root

    kind, registered, given_root = _options(arguments)
    payload = _payload()
    harness = caller(payload, registered, kind)
    event = tool_calls.read_event(kind, payload)
    if kind == COMPACT and harness.compacts_on and event.cause not in harness.compacts_on:
        return
    root = whereabouts.project(harness, event) if given_root is None else find_root(given_root)
    if not root:
        return  # settings of the user's own fire in every project, with or without a memory
    if text := agent_events.respond(root, harness, registered, event, time.time(), complain):
        print(json.dumps(harness.answer(kind, text)), flush=True)


def _options(arguments: list[str]) -> tuple[str, str, str | None]:
    """The event, the harness and the root. Arguments are never repeated in a message: one may be a secret."""
    given: dict[str, str] = {}
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if name in ("--harness", "--root"):
            given[name] = value if equals else next(words, "")
        else:
            given.setdefault("event", word)
    harness = given.get("--harness", "").rstrip(";")  # cmd.exe passes on the "; exit 0" of the command
    if given.get("event") not in KINDS:
        raise UsageError("that is not a hook event", f"harness events: {', '.join(KINDS)}")
    if harness and harness not in with_settings():
        raise UsageError("that is not a harness that memtend knows", f"harnesses: {', '.join(with_settings())}")
    return given["event"], harness, given.get("--root")


def _payload() -> dict[str, Any]:
    """Input that cannot be read counts as none, so that a start still gets its brief."""
    data = b"" if not sys.stdin or sys.stdin.isatty() else sys.stdin.buffer.read(INPUT_BYTES + 1)
    if len(data) > INPUT_BYTES:
        raise UsageError(f"the hook's input is over the limit of {INPUT_BYTES >> 20} MiB, and was ignored")
    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(data.decode("utf-8-sig", "replace").strip() or "{}", strict=False), dict):
            return payload
    complain(UsageError("the hook's input is not a JSON object in UTF-8, and was ignored"))
    return {}
