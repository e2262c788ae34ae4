"""What two sides did to one piece that only a person can settle, and how to tell them."""

from typing import NamedTuple

from memtend.merge.lines import Conflict
from memtend.merge.pieces import Piece

# The kinds of clash.
WORDING, REMOVAL, SUPERSESSION, FIELD, STATE, TEXT = "wording", "removal", "supersession", "field", "state", "text"


class Disagreement(Exception):
    """`what` completes a sentence whose subject is the piece."""

    def __init__(self, kind: str, what: str) -> None:
        self.kind = kind
        self.what = what


class Clash(NamedTuple):
    """`name` is a fact's id or a state key, or "". A side that lacks the piece is None. `line` is the marker's."""

    kind: str
    name: str
    what: str
    base: Piece | None
    ours: Piece | None
    theirs: Piece | None
    line: int = 0

    @property
    def conflict(self) -> Conflict:
        return Conflict(self.ours.text if self.ours else "", self.theirs.text if self.theirs else "")
