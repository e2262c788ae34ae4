"""The file that calls our hooks in a harness that runs programs and no hook commands. All of it is ours."""

import json
import re

from memtend.core.errors import Refusal
from memtend.harnesses import settings
from memtend.harnesses.harness import Harness
from memtend.setup import shipped

_MARK = "Written by memtend init"


def is_ours(data: bytes | None) -> bool:
    return _MARK.encode() in (data or b"")


def put(harness: Harness, present: bytes | None) -> bytes | None:
    """The file as it should be. One that a formatter has only restyled stays as it is."""
    if present and not is_ours(present):
        raise Refusal("was not written by memtend", "rename it")
    script = shipped.render(
        harness.script,
        mark=_MARK,
        name=harness.name,
        alias=json.dumps(settings.ALIAS + settings.launcher(harness)),
        tools=json.dumps(list(harness.tools)),
        session_variable=harness.session_variable,
    ).encode()
    return present if _words(present or b"") == _words(script) else script


def remove(harness: Harness, present: bytes | None) -> bytes | None:
    return None if is_ours(present) else present


def _words(script: bytes) -> list[bytes]:
    """Without what formatters change: space, quotes, commas, semicolons, and brackets that may be left out."""
    return re.findall(rb"\w+|[!&|?=<>+]", script)
