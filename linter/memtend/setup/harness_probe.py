"""Running the installed hook commands through a sample session, in a scratch repository, and checking each answer."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from memtend.core import footer, layout
from memtend.core.errors import Refusal
from memtend.harnesses import settings as harness_settings
from memtend.harnesses.events import BEFORE_TOOL, COMPACT, END, FAILURE, PROMPT, START, STOP, SUBAGENT, TOOL
from memtend.harnesses.harness import EVENT, FOLDER, SAMPLE_COMMAND, Harness, filled, with_settings
from memtend.setup import harness_script
from memtend.store import files, git, local_state
from memtend.store.local_state import TOOL_SETTING

_SECONDS = 30
_SIGNATURE = "f60fb1f3a4"  # of the sample's error
_FIELDS = {"created": "2026-01-01", "last_used": "2026-01-01", "uses": "1", "tier": "working"}
_FORBIDDEN = "make forbidden"
_RULE = (
    "- Samples are small.\n"
    f"  {footer.render({'id': 'sample-rule', **_FIELDS, 'tier': 'core', 'forbid-command': _FORBIDDEN})}\n"
)
# These come after the start, so that the brief has not shown them.
_LATER = (
    "\n## Key Decisions\n\n- The zeppelin ballast calibration drifts when it is cold.\n"
    f"  {footer.render({'id': 'sample-fact', **_FIELDS})}\n"
    f"- Build the widget first.\n  {footer.render({'id': 'sample-lesson', **_FIELDS, 'learned': _SIGNATURE})}\n"
)
_SAMPLE_FIELDS = {
    "prompt": "Why does the zeppelin ballast calibration drift?",
    "source": "startup",
    "trigger": "manual",
}
_EXPECTED = {
    START: "sample-rule",
    PROMPT: "sample-fact",
    SUBAGENT: "sample-rule",
    BEFORE_TOOL: "sample-rule",
    TOOL: "sample-lesson",
    FAILURE: "sample-lesson",
    STOP: " log - ",
}
# An answer that a harness does not pass on is owed to the next event that can carry it.
_ORDER = (START, SUBAGENT, BEFORE_TOOL, PROMPT, FAILURE, TOOL, COMPACT, STOP, END)
_REINSTALL = "install this version of memtend, and run: memtend init"
_SHELL = ("powershell", "-NoProfile", "-Command") if sys.platform == "win32" else ("/bin/sh", "-c")


def check(root: str, wired: Sequence[Harness]) -> list[tuple[str, str]]:
    """One result for each harness. The repository's own memory and capture are not touched."""
    with ThreadPoolExecutor() as pool:
        problems = list(pool.map(lambda row: (_script_problem if row.script else _problem)(root, row), wired))
    return [
        (f"{row.agent} hooks", problem) for row, problem in zip(wired, problems, strict=True) if problem is not None
    ]


def _script_problem(root: str, harness: Harness) -> str | None:
    """None if the file is not ours. Only its harness can run it, so the trial is of the hooks that it calls."""
    data = files.read_optional(root, harness.settings)
    if not harness_script.is_ours(data):
        return None
    if harness_script.put(harness, data) != data:
        return f"{harness.settings} is not the plugin that memtend writes; run: memtend init --harness {harness.name}"
    return _trial(root, harness)


def _problem(root: str, harness: Harness) -> str | None:
    """None if its settings have no hook of ours."""
    try:
        settings = harness_settings.parse(harness.settings, files.read_optional(root, harness.settings))
        found = {kind: list(harness_settings.handlers(settings, event)) for kind, event in harness.events.items()}
    except Refusal as error:
        return f"{harness.settings} {error.message}; {error.help}"
    if not any(found.values()):
        return None
    cure = f"run: memtend init --harness {harness.name}"
    if missing := [harness.events[kind] for kind, handlers in found.items() if not handlers]:
        effect = "" if found.get(BEFORE_TOOL, True) else ", so no rule stops a tool"
        return f"{harness.settings} has no hook for {', '.join(missing)}{effect}; {cure}"
    for kind, handlers in found.items():
        # Settings come with a clone, so no command is run but the one that memtend writes.
        if {handler["command"] for handler in handlers} != {harness_settings.command(harness, kind)}:
            hook = f"the {harness.events[kind]} hook in {harness.settings}"
            return f"{hook} is not the command that memtend writes; {cure}"
    if settings.get("disableAllHooks") is True:
        return f"{harness.settings} turns all hooks off; remove its disableAllHooks"
    return _trial(root, harness)


def _trial(root: str, harness: Harness) -> str:
    recorded = git.line(root, "config", TOOL_SETTING)
    if not shutil.which(recorded) and not shutil.which("memtend"):
        return f"memtend is not on PATH, nor where {TOOL_SETTING} says, so the hooks do nothing; run: memtend init"
    if local_state.is_tracked(root) or os.path.islink(os.path.join(root, local_state.FOLDER)):
        return f"{local_state.FOLDER}/ is tracked or is a link, so the hooks keep no state; remove it"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return _session(harness, Path(scratch), recorded)


def _lay_out(scratch: Path, recorded: str) -> dict[str, str]:
    """Make the scratch repository, and return the environment for its hooks."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # Under an agent, these would lead the hooks back to the real project.
    environment |= {row.project_variable: str(scratch) for row in with_settings().values() if row.project_variable}
    environment["MEMTEND_CACHE_DIR"] = str(scratch / "cache")
    continuity = scratch / layout.CONTINUITY
    continuity.parent.mkdir()
    continuity.write_text(f"# Continuity\n\n## Architectural Invariants\n\n{_RULE}", encoding="utf-8")
    setup = (("init", "-q", "--template="), ("add", "-f", layout.CONTINUITY), ("config", TOOL_SETTING, recorded))
    for arguments in setup:
        subprocess.run(["git", *arguments], cwd=scratch, env=environment, capture_output=True)
    return environment


def _session(harness: Harness, scratch: Path, recorded: str) -> str:
    environment = _lay_out(scratch, recorded)
    continuity = scratch / layout.CONTINUITY
    owed: list[str] = []
    for kind in filter(harness.events.__contains__, _ORDER):
        hook = f"the {harness.events[kind]} hook"
        payload = _payload(harness, kind, str(scratch))
        try:
            done = subprocess.run(
                [*_SHELL, harness_settings.command(harness, kind)],
                cwd=scratch,
                env=environment,
                input=payload,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"{hook} gave no answer in {_SECONDS} seconds; {_REINSTALL}"
        if done.returncode or done.stderr.strip():
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
            return f"{hook} failed ({said or f'exit status {done.returncode}'}); {_REINSTALL}"
        owed += [_EXPECTED[kind]] if kind in _EXPECTED else []
        if kind in (*harness.hears, BEFORE_TOOL, STOP):
            text = _text(harness, kind, done.stdout)
            if not all(each in text for each in owed):
                return f"{hook} did not give the answer that {harness.agent} needs; {_REINSTALL}"
            owed = []
        if kind == START:
            continuity.write_text(continuity.read_text(encoding="utf-8") + _LATER, encoding="utf-8")
    return ""


def _payload(harness: Harness, kind: str, folder: str) -> bytes:
    fields = harness.sample_failure if kind in (BEFORE_TOOL, TOOL, FAILURE) else _SAMPLE_FIELDS
    common = filled(harness.sample, {EVENT: harness.events[kind], FOLDER: folder})
    payload = json.dumps({**common, **fields})
    return (payload.replace(SAMPLE_COMMAND, _FORBIDDEN) if kind == BEFORE_TOOL else payload).encode()


def _text(harness: Harness, kind: str, output: bytes) -> str:
    """What an answer tells the agent; "" if it is not exactly in the harness's shape."""
    try:
        answer = json.loads(output)
    except ValueError:
        return ""
    shaped = harness.deny if kind == BEFORE_TOOL else partial(harness.answer, kind)
    return next((text for text in _strings(answer) if shaped(text) == answer), "")


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        return [text for each in value.values() for text in _strings(each)]
    return [value] if isinstance(value, str) else []
