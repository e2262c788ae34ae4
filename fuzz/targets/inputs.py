"""What the targets share: their shape, a small memory, and ways to take an input apart."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtend.core.text import Source

SEPARATOR = b"\n====\n"


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: Sequence[bytes]

    def inputs(self) -> list[bytes]:
        """Each seed at several lengths, since some targets choose a file or a command by the input's length."""
        return [seed + b"\n" * padding for seed in self.seeds for padding in range(9)]


def text_of(data: bytes) -> str:
    """As a file's text reaches a parser."""
    return Source.decode(data.decode("utf-8", "ignore").replace("\0", "").encode()).text


def pair_of(data: bytes) -> tuple[str, str]:
    first, _, second = data.partition(SEPARATOR)
    return text_of(first), text_of(second)


def pair(first: str, second: str) -> bytes:
    return first.encode() + SEPARATOR + second.encode()


def fact(fact_id: str, text: str, more: str = "") -> bytes:
    footer = f"<!-- id: {fact_id} | created: 2026-03-02 | last_used: 2026-03-02 | uses: 1 | tier: working{more} -->"
    return f"- {text}\n  {footer}\n".encode()


MEMORY = b"## Project State\n- **status:** a\n## Key Decisions\n" + fact("a-b", "[ ] Retry `a/b`.") + fact("c-d", "x")
