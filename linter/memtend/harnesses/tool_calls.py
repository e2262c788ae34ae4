"""A harness's JSON in our terms: a hook's payload as an `Event`, and a use of a tool as a `Request` and a `Call`."""

import json
import os
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from memtend.harnesses import patches
from memtend.harnesses.events import (
    BEFORE_TOOL,
    EDIT,
    FAILED,
    FAILURE,
    PASSED,
    READ,
    REMINDER_OPENING,
    SHELL,
    TOOL,
    UNFINISHED,
    UNKNOWN,
    Call,
    Edit,
    Event,
    Json,
    Request,
)
from memtend.harnesses.harness import Vocabulary, known

# The words that most harnesses share. A vendor's module lists only the rest.
_COMMON = Vocabulary(
    session=("session_id",),
    looping=("stop_hook_active",),
    tool=("tool_name",),
    arguments=("tool_input",),
    result=("tool_response",),
    error=("error",),
    command=("command",),
    folder=("cwd",),
    path=("file_path", "path"),
    paths=("edits",),
    old=("old_string",),
    new=("new_string",),
    everywhere=("replace_all",),
    content=("content",),
    patch=("command", "input", "patch"),
    output=("text", "message", "error"),
    still_running=(("interrupted", True),),
)
_STATUS_KEYS = ("exitCode", "exit_code")
_INTERRUPTED_STATUSES = (124, 130, 143, -2, -15)  # 124 is timeout's; the others are SIGINT and SIGTERM
_EDGE = 32_000  # characters kept from each end of an output
_HEAD_LINES, _TAIL_LINES = 6, 5  # where a harness's framing can stand


def read_event(kind: str, payload: Json) -> Event:
    """A field that is missing, or of another type than expected, is read as empty."""
    words = _vocabulary()
    is_looping = any(map(payload.get, words.looping))
    return Event(
        kind,
        session=text_at(payload, *words.session),
        cwd=text_at(payload, "cwd"),
        mark=str(first(payload, "tool_use_id", "timestamp") or ""),
        cause=text_at(payload, "source", "trigger"),
        prompt=_persons_words(text_at(payload, "prompt")),
        subagent=text_at(payload, "agent_id"),
        request=_request_in(payload) if kind in (BEFORE_TOOL, TOOL, FAILURE) else None,
        call=_call_in(payload, failed=kind == FAILURE) if kind in (TOOL, FAILURE) else None,
        may_continue=bool(payload) and not is_looping and payload.get("status", "completed") == "completed",
        roots=_strings(first(payload, *words.workspace_roots)),
    )


def read(tool: str, arguments: object, result: object, failed: bool | None = False) -> Call | None:
    """None for a tool that neither runs nor edits. `failed` is the harness's own verdict; None says it passed."""
    fields, result = _fields(arguments), _decoded(result)
    request = _request(tool, fields)
    if request and request.command and not request.edits:
        return _shell_call(request.command, fields, result, failed)
    return _edit(request.edits, result, failed) if request else None


def is_cut_short(result: Json) -> bool:
    """Whether the fields of a result say that the command was interrupted, or is still running."""
    has_no_status_yet = any(result.get(key, 0) is None for key in _STATUS_KEYS)
    return has_no_status_yet or _has_any(result, _vocabulary().still_running)


def first(fields: Json, *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def text_at(fields: Json, *keys: str) -> str:
    return next((fields[key] for key in keys if fields.get(key) and isinstance(fields[key], str)), "")


def object_at(fields: Json, key: str) -> Json:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


@cache
def _vocabulary() -> Vocabulary:
    """The words of all harnesses together, the vendors' own before the common ones."""
    vocabularies = [*(harness.vocabulary for harness in known()), _COMMON]
    return Vocabulary._make(sum(words, ()) for words in zip(*vocabularies, strict=True))


@cache
def _actions() -> dict[str, str]:
    """What each tool of any harness does, by its name in lower case."""
    actions = {}
    for harness in known():
        for tool, action in harness.tools.items():
            actions[tool.lower()] = action
    return actions


def _has_any(fields: Json, pairs: Iterable[tuple[str, object]]) -> bool:
    return any(fields.get(key) if value is True else fields.get(key) == value for key, value in pairs)


def _strings(items: object) -> tuple[str, ...]:
    if not isinstance(items, list):
        return ()
    return tuple(item for item in items if item and isinstance(item, str))


def _persons_words(prompt: str) -> str:
    """A harness may put the brief before a prompt, or hand the stop reminder back as one."""
    for tag in _vocabulary().prompt_tags:
        if prompt.startswith(f"<{tag}>"):
            prompt = prompt.partition(f"</{tag}>")[2].lstrip()
    return "" if prompt.startswith(REMINDER_OPENING) else prompt


def _request_in(payload: Json) -> Request | None:
    words = _vocabulary()
    request = _request(text_at(payload, *words.tool), _fields(first(payload, *words.arguments)))
    return request._replace(cwd=os.path.join(text_at(payload, "cwd"), request.cwd)) if request else None


def _call_in(payload: Json, failed: bool) -> Call | None:
    words = _vocabulary()
    result = first(payload, *words.result, *words.error)
    call = read(text_at(payload, *words.tool), first(payload, *words.arguments), result, failed)
    if not call:
        return None
    outcome = UNFINISHED if _has_any(payload, words.interrupted) else call.outcome
    return call._replace(outcome=outcome, cwd=os.path.join(text_at(payload, "cwd"), call.cwd))


def _fields(arguments: object) -> Json:
    """A tool that takes free text, such as a patch, has no names for its arguments."""
    decoded = _decoded(arguments)
    return decoded if isinstance(decoded, dict) else {"input": decoded}


def _decoded(value: object) -> object:
    """Some harnesses send an object as a string of JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _edit(edits: tuple[Edit, ...], result: object, failed: bool | None) -> Call | None:
    was_refused = failed or (isinstance(result, dict) and result.get("error"))
    return Call(paths=Request(edits=edits).paths) if edits and not was_refused else None


def _request(tool: str, arguments: Json) -> Request | None:
    words = _vocabulary()
    action = _actions().get(tool.lower())
    if action == SHELL:
        command, folder = _command(first(arguments, *words.command)), text_at(arguments, *words.folder)
        return Request(command, edits=patches.in_command(command), cwd=folder) if command else None
    if action == READ or (action == EDIT and arguments.get("command") == "view"):
        path = text_at(arguments, *words.path)
        return Request(reads=(path,)) if path else None
    return Request(edits=_edits(arguments)) if action == EDIT else None


def _edits(arguments: Json) -> tuple[Edit, ...]:
    """The arguments are one edit, a list of edits or of paths, or a patch."""
    words = _vocabulary()
    shared_path = text_at(arguments, *words.path)
    listed = first(arguments, *words.paths)
    if not shared_path and not isinstance(listed, list):
        return patches.edits(text_at(arguments, *words.patch))
    edits = []
    for item in listed if listed and isinstance(listed, list) else [arguments]:
        fields = item if isinstance(item, dict) else {"path": item}
        path = text_at(fields, *words.path) or shared_path
        if isinstance(content := first(fields, *words.content), str):
            edits.append(Edit(path, None, content))
        else:
            new = first(fields, *words.new)  # a notebook's cell may come as a list of lines
            lines = _strings(new if isinstance(new, list) else [new])
            everywhere = any(map(fields.get, words.everywhere))
            edits.append(Edit(path, text_at(fields, *words.old), "\n".join(lines), everywhere))
    return tuple(edit for edit in edits if edit.path)


def _command(given: object) -> str:
    match given:
        case str():
            return given.strip()
        case [str(), "-c" | "-lc" | "-Command", str(script)]:
            return script.strip()
        case list() if all(isinstance(word, str) for word in given):
            from shlex import join  # only transcripts need it, so hooks do not load it

            return join(given)
    return ""


class _Output(NamedTuple):
    """A command's own output, and what the harness's framing said of it."""

    text: str
    status: int | None
    cut_short: bool


def _shell_call(command: str, arguments: Json, result: object, failed: bool | None) -> Call:
    words = _vocabulary()
    output = _unframed(_text(result))
    outcome = _outcome(result if isinstance(result, dict) else {}, output, failed)
    if outcome != FAILED and _has_any(arguments, words.background):
        outcome = UNFINISHED
    return Call(command, outcome, output.text, cwd=text_at(arguments, *words.folder))


def _outcome(result: Json, output: _Output, failed: bool | None) -> str:
    status = _exit_status(result, output, failed)
    if is_cut_short(result) or status in _INTERRUPTED_STATUSES or (output.cut_short and not status):
        return UNFINISHED
    if failed or status or result.get("error"):
        return FAILED
    if status == 0 or not result.keys().isdisjoint(_vocabulary().passed):
        return PASSED
    return UNKNOWN


def _exit_status(result: Json, output: _Output, failed: bool | None) -> int | None:
    # Where failures are reported apart, this is not one, whatever status its output quotes.
    is_known_to_pass = failed is None or "interrupted" in result
    if is_known_to_pass and result.keys().isdisjoint(_STATUS_KEYS):
        return 0
    for fields in (object_at(result, "metadata"), result):
        if isinstance(status := first(fields, *_STATUS_KEYS), int):
            return status
    return output.status


def _text(result: object, depth: int = 0) -> str:
    if isinstance(result, str):
        return result if len(result) <= 2 * _EDGE else _ends(result)
    parts = [result.get(key) for key in _vocabulary().output] if isinstance(result, dict) else result
    if not isinstance(parts, list) or depth >= 3:
        return ""
    texts = dict.fromkeys(_text(part, depth + 1) for part in parts[:20])
    return "\n".join(text for text in texts if text)


def _ends(text: str) -> str:
    """Whole lines only, since half a secret is no longer recognised as one."""
    return text[:_EDGE].rpartition("\n")[0] + "\n" + text[-_EDGE:].partition("\n")[2]


def _unframed(text: str) -> _Output:
    lines = text.strip().splitlines()
    numbers = range(len(lines))
    status, cut_short = None, False
    for number in sorted({*numbers[:_HEAD_LINES], *numbers[-_TAIL_LINES:]}):
        line = lines[number].strip().lower().removeprefix("error: ")
        if (named := _named_status(line)) is not None:
            status = status or named
        elif _says_cut_short(line):
            cut_short = True
        elif not _is_framing(line):
            lines[number] = lines[number].removeprefix("Output:")
            continue
        lines[number] = ""
    return _Output("\n".join(lines).strip(), status, cut_short)


def _named_status(line: str) -> int | None:
    number = _last_word(line)
    is_number = number.removeprefix("-").isdecimal() and len(number) < 12
    return int(number) if is_number and "code" in line and line.startswith(_vocabulary().status_lines) else None


def _says_cut_short(line: str) -> bool:
    was_killed = line.startswith("signal: ") and _last_word(line).isdecimal()
    return was_killed or line.startswith(_vocabulary().cut_short_lines)


def _is_framing(line: str) -> bool:
    return line.startswith(("command: ", *_vocabulary().framing_lines)) or line in ("(none)", "signal: (none)")


def _last_word(line: str) -> str:
    return line.rstrip(">.").rpartition(" ")[2]
