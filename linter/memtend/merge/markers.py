"""Writing conflict markers, and reading them back."""

import re

from memtend.merge.lines import Conflict, split

SIZE = 7

_MARKER = re.compile(r"([<|>])\1{6,}(?= |$)|={7,}$")
# The markers that may come next, after each one.
_NEXT = {"": "<", "<": "|=", "|": "=", "=": ">"}


def marked(conflict: Conflict, size: int = SIZE) -> str:
    return f"{'<' * size} ours\n{conflict.ours}{'=' * size}\n{conflict.theirs}{'>' * size} theirs\n"


def sides(text: str) -> Conflict | None:
    """A marked text as each side would have it, or None if a conflict lacks one of its markers."""
    ours, theirs = [], []
    inside, size = "", 0
    for line in split(text):
        marker = _MARKER.match(line)
        if marker and line[0] in _NEXT[inside] and (not inside or len(marker[0]) == size):
            inside, size = line[0].strip(">"), len(marker[0])
            continue
        if marker and line[0] != "=":  # a row of equals signs may be a heading's underline
            return None
        if inside in ("", "<"):
            ours.append(line)
        if inside in ("", "="):
            theirs.append(line)
    return None if inside else Conflict("".join(ours), "".join(theirs))


def count(text: str) -> int:
    """How many lines open or close a conflict."""
    return len(re.findall(r"(?m)^([<>])\1{6,}(?: |$)", text))
