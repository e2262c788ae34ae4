"""What describes a harness, and the registry of the vendors' modules beside this one."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from memtend.harnesses.events import BEFORE_TOOL, COMPACT, STOP, TOOL, Event, Json, Recorder

UNKNOWN_AGENT = "unknown"
# Stand-ins in a reply or a sample: for the text, the harness's name of the event, and the project's folder.
TEXT, EVENT, FOLDER = "<text>", "<event>", "<folder>"
# What fails in the sample session that doctor runs.
SAMPLE_COMMAND, SAMPLE_ERROR = "make sample", "error: the sample widget is missing"

# Shapes that several vendors share.
ADDED_CONTEXT = {"hookSpecificOutput": {"hookEventName": EVENT, "additionalContext": TEXT}}
DENIED = {"permissionDecision": "deny", "permissionDecisionReason": TEXT}
SAMPLE_PAYLOAD = {"session_id": "sample", "cwd": FOLDER, "hook_event_name": EVENT}
SERVER = {"command": "memtend", "args": ["mcp"]}
STDIO_SERVER = {"type": "stdio", **SERVER}
# An editor may start a server outside the project.
EDITOR_SERVER = {**STDIO_SERVER, "args": ["mcp", "--root", "${workspaceFolder}"]}

_NOT_VENDORS = ("events.py", "harness.py", "patches.py", "settings.py", "tool_calls.py")


class Vocabulary(NamedTuple):
    """A harness's own words. Harnesses copy one another's, so a payload is read with the words of them all."""

    # Keys of a payload.
    session: tuple[str, ...] = ()
    workspace_roots: tuple[str, ...] = ()
    looping: tuple[str, ...] = ()  # set at a stop that a reminder has already put off
    tool: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    result: tuple[str, ...] = ()
    error: tuple[str, ...] = ()
    # Keys of a tool's arguments.
    command: tuple[str, ...] = ()
    folder: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # a list of paths, or of edits that each have one
    old: tuple[str, ...] = ()  # the text that an edit replaces,
    new: tuple[str, ...] = ()  # and what it puts there
    everywhere: tuple[str, ...] = ()  # set if it replaces every such text
    content: tuple[str, ...] = ()  # the whole of a file
    patch: tuple[str, ...] = ()
    # Keys of a tool's result.
    output: tuple[str, ...] = ()
    passed: tuple[str, ...] = ()  # a result with this key names an exit status only when it is not 0
    # Keys and their values. True stands for any value that is set.
    interrupted: tuple[tuple[str, object], ...] = ()  # in a payload
    background: tuple[tuple[str, object], ...] = ()  # in arguments
    still_running: tuple[tuple[str, object], ...] = ()  # in a result
    # How the lines that it puts round an output begin, in lower case.
    status_lines: tuple[str, ...] = ()
    cut_short_lines: tuple[str, ...] = ()
    framing_lines: tuple[str, ...] = ()
    # The tags in which it puts a hook's answer before the person's prompt.
    prompt_tags: tuple[str, ...] = ()


class Plugin(NamedTuple):
    """Where a harness finds memtend's own repository as a plugin. `plugins/generate.py` writes the files."""

    folder: str  # from the top of the repository
    manifest: str  # from that folder
    variable: str  # names that folder in a hook's command, once it is installed
    catalogue: str = ""  # the file that lists a repository's plugins, if the harness wants one
    entry: Mapping[str, Any] = {"source": FOLDER}  # how that file gives the folder
    has_owner: bool = True  # the manifest and the catalogue say whose they are
    warns_with: str = "systemMessage"  # the key of an answer that is shown to the person


class Hosted(NamedTuple):
    """Where the vendor's hosted agent takes its set-up commands from: a file, or else a settings page."""

    file: str = ""
    keys: tuple[str, ...] = ()  # the way to a workflow's steps, or to a command in JSON
    forge: str = ""  # the only one that it works on
    when_new: str = ""  # what the user must know when the file is created
    page: str = ""


class Harness(NamedTuple):
    name: str  # as --harness takes it
    agent: str  # as logs name it
    events: Mapping[str, str]  # its name for each of our events that it has
    hears: tuple[str, ...]  # the events whose answers reach the agent; other answers wait for one of these
    rank: int = 100  # its place in lists; the first is assumed when nothing says who called
    tools: Mapping[str, str] = {}  # what each tool does, by its name
    vocabulary: Vocabulary = Vocabulary()

    # Replies.
    context: Mapping[str, Any] = ADDED_CONTEXT
    reminder: Mapping[str, Any] = {"decision": "block", "reason": TEXT}
    # There is no reply that allows a tool: that would skip the person's own permission prompt.
    denial: Mapping[str, Any] = {"hookSpecificOutput": {"hookEventName": EVENT, **DENIED}}
    compacts_on: tuple[str, ...] = ()  # if not every compact event means a compaction, the causes that do
    drops_start_on: tuple[str, ...] = ()  # the causes of a start whose answer never reaches the agent
    may_skip_start: bool = False
    escapes: tuple[str, ...] = ()  # the events in whose answers the agent is shown < as &lt;

    # The environment of its hooks, and of the agent's commands.
    agent_variables: tuple[str, ...] = ()  # any of these shows that it is running
    outranks_variables: bool = False  # it is believed when another harness's variables are set too
    session_variable: str = ""
    project_variable: str = ""  # names the folder that the session was opened in
    hooks_follow_agent: bool = False  # a hook starts wherever the agent has gone, not in the project
    login_shell: bool = False  # commands do not inherit the PATH that the harness started with

    # Telling its payloads from those of the harnesses whose settings it also runs.
    borrows: tuple[str, ...] = ()
    marks: tuple[tuple[str, ...], ...] = ()  # a payload has all the keys of one of these,
    lacks: tuple[str, ...] = ()  # and none of these

    # Settings.
    signs: tuple[str, ...] = ()  # files and folders that show a repository uses it
    settings: str = ""  # the file that holds its hooks
    script: str = ""  # the template of that file, where it is a program of ours and no JSON
    preamble: Mapping[str, Any] = {}
    grouped: bool = True  # handlers stand in groups, which hold the matcher
    matchers: Mapping[str, str] = {}  # by event
    former_matchers: tuple[str, ...] = ()  # ones that earlier releases wrote, which `init` replaces
    handler: Mapping[str, Any] = {"type": "command", "timeout": 10}
    handler_at: Mapping[str, Mapping[str, Any]] = {}  # what differs, by event
    off_switch: str = ""  # the setting that turns all hooks off
    servers: Mapping[str, Mapping[str, Mapping[str, Any]]] = {}  # our MCP entry, by file and then by table
    server_preamble: Mapping[str, Any] = {}  # how such a file begins
    trust: str = ""  # what the user must do before hooks run
    plugin: Plugin | None = None
    hosted: Hosted | None = None

    # Instructions and skills.
    instruction_files: tuple[str, ...] = ()  # besides AGENTS.md; each gets a pointer to the memory
    instruction_bytes: int = 0  # how much of one it is sure to read, if it has a limit
    hub_import: str = ""  # the line that makes it read AGENTS.md, if it may not by itself
    rule_files: str = ""  # a pattern for the end of the path of each file of the team's rules
    private_files: str = ""  # the same, for one person's rules
    skills: str = ""  # the folder where users keep its skills
    adapter: str = ""  # the path of a skill's adapter, with {} for the skill's name
    adapter_template: str = "adapter.md"  # "" where adapters are only pruned

    # The sample session: what every payload holds, and how it reports that SAMPLE_COMMAND failed.
    sample: Mapping[str, Any] = SAMPLE_PAYLOAD
    sample_failure: Mapping[str, Any] = {}

    # Transcripts. The function reports one line to the recorder, and says whether the line is in this format.
    transcripts: str = ""
    read_transcript_line: Callable[[Json, Recorder], bool] | None = None

    def takes(self, event: Event) -> bool:
        """False for a compact event that means no compaction."""
        return event.kind != COMPACT or not self.compacts_on or event.cause in self.compacts_on

    def answer(self, kind: str, text: str) -> Any:
        """What a hook prints, as JSON, so that the agent reads `text`."""
        shape = self.reminder if kind == STOP else self.context
        return filled(shape, {TEXT: text, EVENT: self.events.get(kind) or self.events[TOOL]})

    def deny(self, reason: str) -> Any:
        """What a hook prints, as JSON, so that the tool does not run and the agent reads why."""
        return filled(self.denial, {TEXT: reason, EVENT: self.events.get(BEFORE_TOOL, "")})


@cache
def known() -> tuple[Harness, ...]:
    """Every harness, by rank. The folder is listed by hand, since pkgutil is too slow to import in a hook."""
    found: list[Harness] = []
    for file in sorted(os.listdir(os.path.dirname(__file__))):
        if file.endswith(".py") and file[0].isalpha() and file not in _NOT_VENDORS:
            found += import_module(f"{__package__}.{file.removesuffix('.py')}").HARNESSES
    return tuple(sorted(found, key=lambda harness: harness.rank))


def instruction_files() -> tuple[str, ...]:
    """Those of every harness, and Windsurf's, which has no module because nothing else of it is wired."""
    return (*(name for harness in known() for name in harness.instruction_files), ".windsurfrules")


def with_settings() -> dict[str, Harness]:
    """The harnesses that `init` can wire, by name."""
    return {harness.name: harness for harness in known() if harness.settings}


def caller(payload: Json, registered: str, kind: str) -> Harness:
    """Who sent a payload. `registered` names the settings that the hook stands in, which others may run too."""
    if registered:
        candidates = [harness for harness in known() if registered in harness.borrows]
        fallback = with_settings()[registered]
    else:
        named = [harness for harness in known() if harness.events.get(kind, "") == payload.get("hook_event_name")]
        if len(named) == 1:
            return named[0]
        candidates, fallback = list(known()), known()[0]
    return next((harness for harness in candidates if _has_marks(payload, harness)), fallback)


def agent_name(given: str | None = None, environment: Mapping[str, str] = os.environ) -> str:
    """The name that logs give to whoever is running this command."""
    for name in (given, environment.get("MEMTEND_AGENT"), running_agent(environment)):
        if name and name.strip():
            return name.strip()
    return UNKNOWN_AGENT


def running_agent(environment: Mapping[str, str] = os.environ) -> str:
    """The agent that the environment shows to be running this command, or "". A name that the user gives is none."""
    for harness in sorted(known(), key=lambda harness: not harness.outranks_variables):
        if any(map(environment.get, harness.agent_variables)):
            return harness.agent
    return environment.get("AI_AGENT", "").strip()


def session_id(environment: Mapping[str, str] = os.environ) -> str:
    """The id of the agent session that is running this command, or ""."""
    for variable in ("MEMTEND_SESSION", *(harness.session_variable for harness in known())):
        if environment.get(variable):
            return environment[variable]
    return ""


def filled(shape: Any, values: Mapping[str, str]) -> Any:
    """A copy of a reply or a sample, with a value in place of each stand-in."""
    if isinstance(shape, dict):
        return {key: filled(each, values) for key, each in shape.items()}
    if isinstance(shape, list):
        return [filled(each, values) for each in shape]
    return values.get(shape, shape)


def _has_marks(payload: Json, harness: Harness) -> bool:
    return any(payload.keys() >= set(keys) for keys in harness.marks) and payload.keys().isdisjoint(harness.lacks)
