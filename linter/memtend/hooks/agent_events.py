"""An event of an agent's session, from the payload that comes in to the reply that goes out."""

import json
import os
import sys
from contextlib import suppress

from memtend.core.errors import UsageError
from memtend.harnesses import tool_calls
from memtend.harnesses.events import (
    BEFORE_TOOL,
    KINDS,
    START,
    Event,
    Json,
    Request,
)
from memtend.harnesses.harness import Harness, caller, with_settings
from memtend.hooks import surroundings
from memtend.hooks.agent_handler import Complain, Handler
from memtend.store import nesting, packages
from memtend.store.root import find_root

INPUT_BYTES = 32 * 2**20


def handle(kind: str, registered: str, given_root: str | None, complain: Complain, is_plugin: bool = False) -> None:
    """Read an event's payload, and print any answer. `registered` names the harness whose settings hold the hook."""
    _require_known(kind, registered)
    payload = _read_payload(complain)
    harness = caller(payload, registered, kind)
    event = tool_calls.read_event(kind, payload)
    if not harness.takes(event) or (kind == BEFORE_TOOL and not event.request):
        return
    root, home = _places(harness, event, given_root)
    if not root:
        # Settings of the user's own fire in every project, with or without a memory.
        if kind == START and (text := _packages_only(harness, event)):
            print(json.dumps(harness.answer(kind, text)), flush=True)
        return
    try:
        # A plugin is one more set of settings, which may fire beside the repository's own.
        settings = f"{registered} plugin" if is_plugin else registered
        answer = _denial(home, harness, event) or _answer(root, harness, event, settings, complain)
    except Exception as error:
        from memtend.store import hook_faults

        hook_faults.record(root, kind, error)
        raise
    if answer:
        print(json.dumps(answer), flush=True)


def _require_known(kind: str, registered: str) -> None:
    """Arguments are never repeated in a message: one may be a secret."""
    if kind not in KINDS:
        raise UsageError("that is not a hook event", f"harness events: {', '.join(KINDS)}")
    if registered and registered not in with_settings():
        raise UsageError("that is not a harness that memtend knows", f"harnesses: {', '.join(with_settings())}")


def _places(harness: Harness, event: Event, given_root: str | None) -> tuple[str, str]:
    """The root of the memory that answers, or "", and the folder that the search for rules starts in."""
    root = surroundings.project(harness, event) if given_root is None else find_root(given_root)
    if root or not event.request:
        return root, root
    package = _package_touched(event.request)
    return package, nesting.repository_top(package) if package else ""


def _package_touched(request: Request) -> str:
    from memtend.hooks import agent_tools  # only tool events need it

    return agent_tools.package_touched(request)


def _packages_only(harness: Harness, event: Event) -> str:
    """In place of the brief, at the top of a monorepo where only packages have a memory."""
    top = nesting.repository_top(event.cwd) if os.path.isdir(event.cwd) else ""
    if not (top and packages.is_set_up(top)):
        return ""
    from memtend.sources import below

    if not (found := below.find(event.cwd)):
        return ""
    return f"{below.advice(found, 'brief')} Read it before you work there.{surroundings.path_notice(harness)}"


def _denial(home: str, harness: Harness, event: Event) -> object:
    """A denial needs no state, and every set of settings that fires must give it."""
    if not (event.kind == BEFORE_TOOL and event.request):
        return None
    from memtend.hooks import agent_tools  # only tool events need it

    reason = agent_tools.denial(home, event.request)
    return harness.deny(reason) if reason else None


def _answer(root: str, harness: Harness, event: Event, registered: str, complain: Complain) -> object:
    handler = Handler(root, harness, event, complain)
    text = handler.before_tool() if event.kind == BEFORE_TOOL else handler.respond(registered)
    if text and handler.has_state:
        from memtend.store import usage

        usage.note(root, handler.now, event.kind, text, handler.shown)
    return harness.answer(event.kind, text) if text else None


def _read_payload(complain: Complain) -> Json:
    """Input that cannot be read counts as none, so that a start still gets its brief."""
    data = b"" if not sys.stdin or sys.stdin.isatty() else sys.stdin.buffer.read(INPUT_BYTES + 1)
    if len(data) > INPUT_BYTES:
        raise UsageError(f"the hook's input is over the limit of {INPUT_BYTES >> 20} MiB, and was ignored")
    with suppress(ValueError, RecursionError):
        payload = json.loads(data.decode("utf-8-sig", "replace").strip() or "{}", strict=False)
        if isinstance(payload, dict):
            return payload
    complain(UsageError("the hook's input is not a JSON object in UTF-8, and was ignored"))
    return {}
