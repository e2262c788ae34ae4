"""What happens in an agent's session, in terms that belong to no harness."""

from typing import NamedTuple

START, PROMPT, TOOL, FAILURE, COMPACT, STOP, END = KINDS = (
    "start",
    "prompt",
    "tool",
    "tool-failure",
    "compact",
    "stop",
    "end",
)
# How a command ended. One that was interrupted, refused or left running is UNFINISHED.
PASSED, FAILED, UNFINISHED, UNKNOWN = "passed", "failed", "unfinished", "unknown"
REMINDER_OPENING = "Reminder from memtend: "


class Call(NamedTuple):
    """One use of a tool, unredacted: a shell command, or an edit of `paths`."""

    command: str = ""
    outcome: str = PASSED
    output: str = ""
    paths: tuple[str, ...] = ()
    cwd: str = ""


class Event(NamedTuple):
    """`cause` is why a start or a compaction came. `mark` tells equal events apart, where the harness gives one.

    `cwd` is where the agent is now, and `roots` are the folders of an editor's workspace.
    """

    kind: str
    session: str
    cwd: str
    mark: str = ""
    cause: str = ""
    prompt: str = ""
    call: Call | None = None
    may_continue: bool = False
    roots: tuple[str, ...] = ()
