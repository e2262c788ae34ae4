"""A tool's name, arguments and result, from a hook or a transcript, as a `Call`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from memtend.harnesses.events import FAILED, PASSED, UNFINISHED, UNKNOWN, Call

_SHELLS = "bash shell powershell run_shell_command exec_command shell_command local_shell run_in_terminal"
_EDITORS = (
    "edit multiedit write notebookedit apply_patch write_file replace create strreplace delete str_replace_editor "
    "create_file replace_string_in_file multi_replace_string_in_file insert_edit_into_file editfiles"
)
_PATHS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_FOLDERS = ("workdir", "working_directory", "dir_path", "directory", "cwd")
_BACKGROUND = ("run_in_background", "is_background", "isBackground", "detach")
# A result with one of these was handed to the background, by the agent, the person or a time limit.
_BACKGROUND_RESULT = ("backgroundTaskId", "backgroundedByUser", "backgrounded")
_OUTPUTS = (
    *("stdout", "stderr", "output", "aggregated_output", "llmContent"),
    *("textResultForLlm", "text_result_for_llm", "text", "message", "error"),
)
_EDGE = 32_000  # characters kept from each end of an output

# Lines that a harness puts round an output: those that give the exit status, and those that say there is none.
_STATUS_LINES = (
    *("exit code ", "exit code: ", "process exited with code ", "command exited with code "),
    *("command failed with exit code ", "<exited with exit code ", "<shellid: "),
)
_CUT_SHORT = (
    *("process running with session id", "command running in ", "command is running in ", "<shellid: "),
    *("<command with ", "<command started in "),
    *("command moved to background", "command was moved to the background", "command was manually backgrounded"),
    *("command did not complete within", "command is still running", "command started in background"),
    *("command timed out", "command was cancelled", "command was automatically cancelled", "aborted by user"),
    *("[request interrupted", "the user doesn't want", "permission to use", "<tool_use_error>"),
)
_FRAMING = (
    *("chunk id: ", "wall time: ", "original token count: ", "process group pgid: ", "background pids: "),
    *("<untrusted_context", "</untrusted_context>", "shell cwd was reset to "),
)
# 124 is timeout's; the others are SIGINT and SIGTERM.
_INTERRUPTED = (124, 130, 143, -2, -15)


def first(fields: Mapping[str, Any], *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def text_at(fields: Mapping[str, Any], *keys: str) -> str:
    return next((fields[key] for key in keys if fields.get(key) and isinstance(fields[key], str)), "")


def read(tool: str, arguments: object, result: object, failed: bool | None = False) -> Call | None:
    """None for a tool that neither runs nor edits. `failed` is the harness's own verdict; None says it passed."""
    arguments, result = _decoded(arguments), _decoded(result)
    fields = arguments if isinstance(arguments, dict) else {"input": arguments}
    if tool.lower() in _SHELLS.split() and (command := _command(first(fields, "command", "cmd"))):
        if not command.startswith("apply_patch"):
            outcome, output = _outcome(result, failed)
            in_background = _asks_for_background(fields) and outcome != FAILED
            return Call(command, UNFINISHED if in_background else outcome, output, cwd=text_at(fields, *_FOLDERS))
        tool, fields = "apply_patch", {"input": command}
    if tool.lower() in _EDITORS.split() and fields.get("command") != "view":
        refused = failed or (isinstance(result, dict) and result.get("error"))
        if not refused and (paths := _edited(fields)):
            return Call(paths=paths)
    return None


def is_cut_short(result: Mapping[str, Any]) -> bool:
    """Whether the fields of a result say that the command was interrupted, or is still running."""
    has_no_status_yet = any(result.get(key, 0) is None for key in ("exitCode", "exit_code"))
    return has_no_status_yet or any(map(result.get, ("interrupted", *_BACKGROUND_RESULT)))


def _asks_for_background(arguments: Mapping[str, Any]) -> bool:
    return (
        any(map(arguments.get, _BACKGROUND))
        or arguments.get("mode") in ("async", "background")
        or arguments.get("block_until_ms") == 0
    )


def _decoded(value: object) -> object:
    """Some harnesses send an object as a string of JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _command(given: object) -> str:
    match given:
        case str():
            return given.strip()
        case [str(), "-c" | "-lc" | "-Command", str(script)]:
            return script.strip()
        case list() if all(isinstance(word, str) for word in given):
            from shlex import join

            return join(given)
    return ""


def _edited(fields: Mapping[str, Any]) -> tuple[str, ...]:
    if path := text_at(fields, *_PATHS):
        return (path,)
    if isinstance(several := first(fields, "replacements", "files"), list):
        named = (text_at(each, *_PATHS) if isinstance(each, dict) else each for each in several)
        return tuple(dict.fromkeys(each for each in named if each and isinstance(each, str)))
    patch = text_at(fields, "command", "input", "patch")
    return tuple(re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", patch))


def _outcome(result: object, failed: bool | None) -> tuple[str, str]:
    fields = result if isinstance(result, dict) else {}
    output, status, cut_short = _unframed(_text(result))
    for holder in (fields, fields.get("metadata")):
        if isinstance(holder, dict) and isinstance(given := first(holder, "exitCode", "exit_code"), int):
            status = given
    if failed is None or "interrupted" in fields:
        status = status if "exit_code" in fields or "exitCode" in fields else 0  # its output may quote any status
    if is_cut_short(fields) or status in _INTERRUPTED or (cut_short and not status):
        return UNFINISHED, output
    if failed or status or fields.get("error"):
        return FAILED, output
    # Gemini CLI names a status only when it is not 0. Codex and VS Code may name none at all.
    return PASSED if status == 0 or "llmContent" in fields else UNKNOWN, output


def _text(result: object, depth: int = 0) -> str:
    if isinstance(result, str):
        return result if len(result) <= 2 * _EDGE else _ends(result)
    parts = [result.get(key) for key in _OUTPUTS] if isinstance(result, dict) else result
    if isinstance(parts, list) and depth < 3:
        return "\n".join(dict.fromkeys(filter(None, (_text(part, depth + 1) for part in parts[:20]))))
    return ""


def _ends(text: str) -> str:
    """Whole lines only, since half a secret is no longer recognised as one."""
    return text[:_EDGE].rpartition("\n")[0] + "\n" + text[-_EDGE:].partition("\n")[2]


def _unframed(text: str) -> tuple[str, int | None, bool]:
    """The command's own output, its exit status if that is given, and whether it was cut short."""
    lines = text.strip().splitlines()
    status, cut_short = None, False
    for number in sorted({*range(len(lines))[:6], *range(len(lines))[-5:]}):
        line = lines[number].strip().lower().removeprefix("error: ")
        last_word = line.rstrip(">.").rpartition(" ")[2]
        names_status = line.startswith(_STATUS_LINES) and "code" in line
        if names_status and last_word.removeprefix("-").isdecimal() and len(last_word) < 12:
            status = status or int(last_word)
        elif line.startswith(_CUT_SHORT) or (line.startswith("signal: ") and last_word.isdecimal()):
            cut_short = True
        elif not line.startswith(_FRAMING) and line not in ("(none)", "signal: (none)"):
            lines[number] = "" if line.startswith("command: ") else lines[number].removeprefix("Output:")
            continue
        lines[number] = ""
    return "\n".join(lines).strip(), status, cut_short
