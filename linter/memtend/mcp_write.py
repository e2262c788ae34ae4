"""The tools that `mcp --write` adds to the read-only server. Without that flag this module is never loaded."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import ToolAnnotations

from memtend import mcp as reading
from memtend.core.errors import Refusal, UsageError
from memtend.harnesses.harness import known, running_agent
from memtend.secrets.scanner import redact
from memtend.secrets.screening import safe_string
from memtend.store.root import find_root
from memtend.write import facts, threads
from memtend.write.finish_log import finish_log
from memtend.write.reach import KEYS, Reach
from memtend.write.writer import Plan, Receipt, Writer

_HOW_TO_RECORD = (
    "`add`, `supersede`, `thread`, `use` and `log` record, in place of the memtend commands of those names. "
    "End a session of work with `log`. A text that holds a secret is refused."
)
# Nothing is destroyed: a fact that is superseded stays in memory.
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)

_Ids = TypeVar("_Ids", str, list[str])
Kind = Literal["decision", "convention", "invariant", "stack", "preference", "failure", "procedure"]
Action = Literal["open", "update", "block", "close", "drop", "note"]


def serve(root: str | None, agent: str | None) -> None:
    create(root and find_root(root), agent or os.environ.get("MEMTEND_AGENT")).run()


def create(root: str | None, agent: str | None = None) -> MCPServer:
    """`agent` is the name for the logs. Without it, each client is named as it introduced itself."""
    server = reading.create(root, _HOW_TO_RECORD)
    tool = server.tool(annotations=_WRITES, structured_output=False)

    def record(context: Context, texts: Sequence[str | None], write: Callable[[Writer], Receipt]) -> str:
        with reading.tool_errors():
            _refuse_secrets(texts)
            return _told(write(Writer(reading.locate(root), agent or _client_name(context), is_agent=True)))

    @tool
    def add(
        context: Context,
        text: str,
        id: str = "",
        kind: Kind = "decision",
        scope: Sequence[str] = (),
        forbid_command: Sequence[str] = (),
        forbid_text: Sequence[str] = (),
        forbid_edit: Sequence[str] = (),
    ) -> str:
        """Record one lasting fact, with its reason; cite files in backticks. `id` is lower-case words joined by
        hyphens, by default made from the text. `scope` holds globs of the files that it is about. The `forbid_` lists
        make it a rule that denies a command with those words, adding that text, or editing those globs. A rule or an
        invariant may have to wait for a person's approval."""
        given = _reach(scope, forbid_command, forbid_text, forbid_edit)
        return record(context, [text], _planned(lambda draft: facts.add(draft, text, id or None, kind, given)))

    @tool
    def supersede(
        context: Context,
        old: str,
        text: str | None = None,
        id: str = "",
        scope: Sequence[str] = (),
        forbid_command: Sequence[str] = (),
        forbid_text: Sequence[str] = (),
        forbid_edit: Sequence[str] = (),
    ) -> str:
        """Replace the fact with the id `old` by `text`, or with no text by the existing fact `id`. With neither, mark
        it as no longer true. The old fact is kept as history. The lists are as for `add`."""
        given = _reach(scope, forbid_command, forbid_text, forbid_edit)
        return record(context, [text], _planned(lambda draft: facts.supersede(draft, old, text, id or None, given)))

    @tool
    def thread(
        context: Context,
        action: Action,
        text: str,
        id: str = "",
        blueprint: bool = False,
        serves: str = "",
        to: str = "",
    ) -> str:
        """Keep track of work in flight. "open" starts a thread: `blueprint` makes it a goal, and `serves` is the id of
        its goal. "update" and "block" add progress to the thread `id`; "close" and "drop" end it, with the outcome as
        `text`. "note" leaves a hand-off for the agent `to`, by default whoever comes next."""
        plans: dict[Action, Plan] = {
            "open": lambda draft: threads.open_thread(draft, text, id or None, blueprint, serves or None),
            "update": lambda draft: threads.update(draft, _needed(id), text),
            "block": lambda draft: threads.update(draft, _needed(id), text, blocked=True),
            "close": lambda draft: threads.close(draft, _needed(id), text),
            "drop": lambda draft: threads.close(draft, _needed(id), text, dropped=True),
            "note": lambda draft: threads.note(draft, text, to or None),
        }
        return record(context, [text, to], _planned(plans[action]))

    @tool
    def use(context: Context, ids: list[str], amend: bool = False) -> str:
        """Declare that these facts shaped the work, which keeps them from fading. With `amend`, they go in the log
        that was just finished."""
        return record(context, [], _planned(lambda draft: facts.declare_use(draft, _needed(ids), amend)))

    @tool
    def log(context: Context, summary: str, used: Sequence[str] = (), status: str = "") -> str:
        """Finish this session's log: what was done and why. `used` holds the ids of the facts that shaped the work.
        `status` is the project's new status in one line, if it has changed."""
        return record(context, [summary, status], lambda writer: finish_log(writer, summary, used, status or None))

    return server


def _planned(plan: Plan) -> Callable[[Writer], Receipt]:
    return lambda writer: writer.write(plan)


def _reach(*lists: Sequence[str]) -> Reach:
    return {key: values for key, values in zip(KEYS, lists, strict=True) if values}


def _needed(given: _Ids) -> _Ids:
    if not given:
        raise UsageError("an id is needed", "the tools threads and recall give ids")
    return given


def _refuse_secrets(texts: Sequence[str | None]) -> None:
    """The writer would redact them, but a client with no shell could not mend the gap that this leaves in a text."""
    for text in texts:
        if secrets := redact(text or "", personal=False)[1]:
            cure = "nothing was written; say where the secret is kept, and not its value"
            raise Refusal(f"the text holds a secret ({secrets[0].kind})", cure)


def _client_name(context: Context) -> str:
    """A harness gets the name that its hooks and commands use: "codex-mcp-client" is Codex."""
    client = context.session.client_params
    name = client.client_info.name.strip() if client else ""
    words = set(re.findall(r"\w+", name.lower()))
    harnesses = (harness.agent for harness in known() if words >= set(harness.agent.lower().split()))
    return next(harnesses, name or running_agent())


def _told(receipt: Receipt) -> str:
    """Messages may quote other facts."""
    lines = list(receipt.messages)
    if receipt.redacted:
        lines.append(f"redacted from the text: {', '.join(dict.fromkeys(receipt.redacted))}")
    lines += [f"Warning: {warning}" for warning in receipt.warnings]
    return "\n".join(map(safe_string, lines))
