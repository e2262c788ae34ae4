"""A proposed lesson, and whether the memory holds it already."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.store import files

FAILURE, PROCEDURE = "failure", "procedure"
# The footer field that holds an accepted proposal's key. A failure's key is its signature.
FIELD = "learned"


class Proposal(NamedTuple):
    """`title` is what its id is made from. `steps` are a procedure's fingerprints. `seen` is its last sighting."""

    key: str
    kind: str
    text: str
    title: str
    evidence: list[str]
    sessions: list[str]
    seen: int
    steps: list[str]

    def as_json(self) -> dict[str, Any]:
        shown = {"key": self.key, "kind": self.kind, "text": self.text, "evidence": self.evidence}
        return {**shown, "sessions": len(self.sessions)}


def code(text: str) -> str:
    """A markdown code span that its text cannot end."""
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def mentioning(root: str, keys: Collection[str]) -> Iterator[bytes]:
    """The content of each file of facts in which one of these keys stands. There is seldom one."""
    if not keys:
        return
    paths = [layout.CONTINUITY]
    for folder in (layout.ARCHIVE, layout.FRAGMENTS):
        with suppress(OSError, Refusal):
            paths += [folder + name for name in os.listdir(files.locate(root, folder.rstrip("/")))]
    for path in paths:
        with suppress(Refusal):
            data = files.read_optional(root, path) or b""
            if any(key.encode() in data for key in keys):
                yield data


def held(root: str, keys: Collection[str]) -> set[str]:
    """The keys that a fact carries, unless it is superseded."""
    from memtend.core import footer  # not needed at start-up while nothing is proposed

    found = set()
    for data in mentioning(root, keys):
        for each in footer.find(data.decode(errors="replace")):
            is_superseded = each.fields.get("tier") == "superseded" or "superseded-by" in each.fields
            if each.fields.get(FIELD) in keys and not is_superseded:
                found.add(each.fields[FIELD])
    return found
