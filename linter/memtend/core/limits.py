"""Sizes past which input is refused. Each is far above real use."""

from memtend.core import layout
from memtend.core.errors import Refusal, Unreadable

FILE_BYTES = 16 * 2**20
FILES = 100_000
LIST_DEPTH = 50
TEXT_CHARACTERS = 100_000


def check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise Unreadable(f"is larger than the limit of {FILE_BYTES >> 20} MiB", "split it, or move it elsewhere")


def check_count(files: int) -> None:
    if files > FILES:
        raise Refusal(
            f"the memory has more than {FILES:,} files", f"move what is not memory out of {layout.MEMORY_FOLDER}"
        )
