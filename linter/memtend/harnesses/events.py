"""What happens in an agent's session, in terms that belong to no harness."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

START = "start"
PROMPT = "prompt"
SUBAGENT = "subagent"
BEFORE_TOOL = "before-tool"
TOOL = "tool"
FAILURE = "tool-failure"
COMPACT = "compact"
STOP = "stop"
END = "end"
KINDS = (START, PROMPT, SUBAGENT, BEFORE_TOOL, TOOL, FAILURE, COMPACT, STOP, END)

# What a tool does.
SHELL, EDIT, READ = "shell", "edit", "read"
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


class Edit(NamedTuple):
    """`new` takes the place of `old` in a file, or of the whole file if `old` is None."""

    path: str
    old: str | None = ""
    new: str = ""
    everywhere: bool = False  # wherever `old` stands, and not in one place


class Request(NamedTuple):
    """What a tool is asked to do, unredacted: run a command, read files or edit them. Paths start from `cwd`."""

    command: str = ""
    reads: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    cwd: str = ""

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.reads, *(edit.path for edit in self.edits)]))


class Event(NamedTuple):
    kind: str
    session: str
    cwd: str  # where the agent is now
    mark: str = ""  # tells equal events apart, where the harness gives one
    cause: str = ""  # why a start or a compaction came
    prompt: str = ""
    subagent: str = ""  # the id of the subagent that this event is from or about
    request: Request | None = None  # before a tool runs, and after
    call: Call | None = None  # only after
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
