"""What happens in an agent's session, in terms that belong to no harness."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

START = "start"
PROMPT = "prompt"
TOOL = "tool"
FAILURE = "tool-failure"
COMPACT = "compact"
STOP = "stop"
END = "end"
KINDS = (START, PROMPT, TOOL, FAILURE, COMPACT, STOP, END)

# What a tool does.
SHELL, EDIT = "shell", "edit"
# How a command ended. One that was interrupted, refused or left running is UNFINISHED.
PASSED, FAILED, UNFINISHED, UNKNOWN = "passed", "failed", "unfinished", "unknown"
REMINDER_OPENING = "Reminder from memtend: "

Json = Mapping[str, Any]


class Call(NamedTuple):
    """One use of a tool, unredacted: a shell command, or an edit of `paths`."""

    command: str = ""
    outcome: str = PASSED
    output: str = ""
    paths: tuple[str, ...] = ()
    cwd: str = ""


class Event(NamedTuple):
    kind: str
    session: str
    cwd: str  # where the agent is now
    mark: str = ""  # tells equal events apart, where the harness gives one
    cause: str = ""  # why a start or a compaction came
    prompt: str = ""
    call: Call | None = None
    may_continue: bool = False  # whether a reminder may put off this stop
    roots: tuple[str, ...] = ()  # the folders of an editor's workspace


class Recorder(Protocol):
    """What a vendor's module reports the lines of a transcript to."""

    aliases: dict[str, str]  # for the vendor's use: other ids under which a call's result may come

    def locate(self, session: str, cwd: str) -> None:
        """The session's id and working folder. Either may be ""."""

    def ask(self, call_id: str, tool: str, arguments: object) -> None:
        """The agent called a tool."""

    def answer(self, call_id: str, result: object, failed: bool | None) -> None:
        """The result of an earlier `ask`. `failed` is as for `tool_calls.read`."""

    def keep(self, call_id: str, call: Call | None) -> None:
        """A call that one line gives whole."""
