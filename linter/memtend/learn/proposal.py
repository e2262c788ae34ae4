"""A lesson that waits for someone to accept or dismiss it."""

import re
from typing import Any, NamedTuple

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
