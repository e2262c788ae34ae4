"""The scanners applied to a memory's files, and what may be passed on from them."""

from functools import lru_cache
from typing import NamedTuple

from memtend.model.facts import Block
from memtend.model.memory import Memory
from memtend.text import Source

SECRETS, SUSPECTS = "secrets", "suspects"
WITHHELD = "(withheld: it reads like an instruction to the agent; a person should look at it)"


class Leak(NamedTuple):
    """Where a secret stands. Never its value."""

    line: int
    column: int
    kind: str
    personal: bool


class Suspect(NamedTuple):
    start: int
    end: int
    line: int
    column: int
    reason: str


def locate_secrets(source: Source, personal: bool = True) -> list[Leak]:
    from memtend.redaction.scanner import scan

    found = scan(source.text, personal=personal)
    return [Leak(source.line(each.start), source.column(each.start), each.kind, each.personal) for each in found]


def leaks(memory: Memory, path: str) -> list[Leak]:
    return [Leak(*row) for row in memory.derive(SECRETS, path, locate_secrets)]


def suspects(memory: Memory, path: str) -> list[Suspect]:
    return [Suspect(*row) for row in memory.derive(SUSPECTS, path, locate_suspects)]


def is_suspect(memory: Memory, block: Block) -> bool:
    return any(each.start < block.end and block.start < each.end for each in suspects(memory, block.path))


def scrubbed(memory: Memory, path: str, text: str) -> str:
    """Text taken from this file, without the file's secrets, even where the cut lost what gave one away."""
    if not leaks(memory, path):
        return text
    from memtend.redaction.scanner import REDACTED, redact

    text = redact(text, waivers=True)[0]
    for value in _secret_values(memory.source(path)):
        text = text.replace(value, REDACTED).replace(value.lower(), REDACTED)
    return text


@lru_cache(maxsize=16)
def _secret_values(source: Source) -> list[str]:
    from memtend.redaction.scanner import scan

    return sorted({source.text[each.start : each.end] for each in scan(source.text)}, key=len, reverse=True)


def safe_text(memory: Memory, block: Block) -> str:
    """A fact's wording as it may be shown to an agent."""
    return WITHHELD if is_suspect(memory, block) else scrubbed(memory, block.path, block.text)


def locate_suspects(source: Source) -> list[Suspect]:
    from memtend.redaction.injection import suspicious

    found = suspicious(source.text)
    return [Suspect(start, end, source.line(start), source.column(start), reason) for start, end, reason in found]
