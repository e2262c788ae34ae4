"""What laying fragments over a memory gave. It is plain data, so that it can be cached as JSON."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class FragmentFault(NamedTuple):
    path: str
    line: int
    message: str
    help: str


class Laid(NamedTuple):
    # The text of each file that differs from the stored one; None for one that is gone.
    files: Mapping[str, str | None] = {}
    # The fragment and line that last changed each id, or each state key with a colon after it.
    places: Mapping[str, tuple[str, int]] = {}
    # The ids that only fragments hold.
    added: Sequence[str] = ()
    # The fragments that `files` accounts for, and that a fold may delete.
    fragments: Sequence[str] = ()
    faults: Sequence[FragmentFault] = ()

    @property
    def changes(self) -> dict[str, bytes | None]:
        return {
            path: None if text is None else text.encode(errors="surrogateescape") for path, text in self.files.items()
        }
