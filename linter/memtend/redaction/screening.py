"""The one way out of a memory's files: secrets are redacted, and suspicious text is withheld."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from os import fsencode
from typing import NamedTuple
from zlib import crc32

from memtend.model import escapes
from memtend.model.facts import Block, Fact
from memtend.model.logs import Log
from memtend.model.markdown import Span
from memtend.model.memory import Memory
from memtend.text import Source, one_line, printable, shorten

SECRETS = "secrets"
WITHHELD = "(withheld: it reads like an instruction to the agent; a person should look at it)"
REDACTED = "(REDACTED)"

_AGENT = 60
_USUAL_NAME = r"memory/(?:continuity|instructions|vision|sessions/[0-9-]{10,17}|archive/[0-9]{4}-Q[1-4])\.md"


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
    return [Suspect(*row) for row in memory.derive("suspects", path, _locate_suspects)]


def _locate_suspects(source: Source) -> list[Suspect]:
    from memtend.redaction.injection import suspicious

    found = suspicious(source.text)
    return [Suspect(start, end, source.line(start), source.column(start), reason) for start, end, reason in found]


class _Secrets(NamedTuple):
    spans: list[Span]
    values: list[str]


class Screen:
    """One file. It is not scanned again for each piece taken from it, and not at all if known to be clean."""

    def __init__(self, memory: Memory, path: str) -> None:
        self._memory = memory
        self._path = path

    def is_suspect(self, start: int, end: int) -> bool:
        return bool(_overlapping(self._suspects, start, end))

    @property
    def is_garbled(self) -> bool:
        """UTF-16 read as UTF-8: no scanner could see what it holds."""
        return "\0" in self._memory.source(self._path).text

    def clean(self, text: str) -> str:
        """Text that was taken from this file, without the file's secrets or a terminal escape."""
        return _plain(self.redacted(text))

    def redacted(self, text: str) -> str:
        if values := self._secrets.values:
            from memtend.redaction.scanner import redact

            # By value, since a cut can lose what gave a secret away; and by scanning, since it can lose part of one.
            for value in values:
                text = text.replace(value, REDACTED).replace(value.lower(), REDACTED)
            text = redact(text, waivers=True)[0]
        return text

    def excerpt(self, text: str, start: int, end: int) -> str:
        """A cleaned span of the file's text, in which parts may be blanked. The span may cut through a secret."""
        parts = []
        for first, last in _overlapping(self._secrets.spans, start, end):
            parts += [text[start:first], REDACTED]
            start = last
        return self.clean("".join([*parts, text[start:end]]))

    def wording(self, block: Block) -> str:
        """A block's cleaned text, or the notice that it is withheld."""
        return WITHHELD if self.is_suspect(*block.span) else self.clean(block.text)

    @cached_property
    def name(self) -> str:
        """The path as it may be shown. Whoever wrote the file chose its name too."""
        if re.fullmatch(_USUAL_NAME, self._path):
            return self._path
        kind = f"name {crc32(fsencode(self._path)):08x}"
        return self._memory.derive(kind, self._path, lambda _: re.sub(r"\s", " ", screened(self._path)))

    @cached_property
    def _suspects(self) -> list[Span]:
        return [(each.start, each.end) for each in suspects(self._memory, self._path)]

    @cached_property
    def _secrets(self) -> _Secrets:
        return _secrets_in(self._memory.source(self._path)) if leaks(self._memory, self._path) else _Secrets([], [])


class Screens(dict[str, Screen]):
    """The screen of each path, made when first needed."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def __missing__(self, path: str) -> Screen:
        return self.setdefault(path, Screen(self.memory, path))

    def id(self, fact: Fact) -> str:
        return self[fact.path].clean(fact.id)

    def agent(self, log: Log) -> str:
        """Who wrote a log, or "" if it does not say or the name itself is suspicious."""
        screen, name = self[log.path], log.agent
        text = self.memory.source(log.path).text
        start = text.find(name)
        if not name or screen.is_suspect(start, start + len(name)):
            return ""
        return shorten(one_line(screen.excerpt(text, start, start + len(name))), _AGENT)


def is_suspect(memory: Memory, block: Block) -> bool:
    return Screen(memory, block.path).is_suspect(*block.span)


def scrubbed(memory: Memory, path: str, text: str) -> str:
    return Screen(memory, path).clean(text)


def safe_text(memory: Memory, block: Block) -> str:
    return Screen(memory, block.path).wording(block)


def screened(text: str) -> str:
    """A text that no scan of a file has covered, as it may be shown."""
    from memtend.redaction.injection import suspicious
    from memtend.redaction.scanner import redact

    return WITHHELD if suspicious(text) else _plain(redact(text, waivers=True)[0])


@lru_cache(maxsize=16)
def _secrets_in(source: Source) -> _Secrets:
    from memtend.redaction.scanner import redact

    spans = [(each.start, each.end) for each in redact(source.text, waivers=True)[1]]
    # By line, because a block's wording has lost the indent that a long value had in the file.
    values = {line.strip() for start, end in spans for line in source.text[start:end].split("\n")} - {""}
    values |= {escapes.removed(value) for value in values}  # and its escapes
    return _Secrets(spans, sorted(values, key=lambda value: (-len(value), value)))


def _plain(text: str) -> str:
    """Bytes that were not UTF-8 become question marks, so that the text can be stored, measured and sent."""
    return printable(text).encode(errors="replace").decode()


def _overlapping(spans: list[Span], start: int, end: int) -> list[Span]:
    """`spans` are sorted and disjoint."""
    first = bisect_right(spans, start, key=lambda span: span[1])
    return spans[first : bisect_right(spans, end - 1, key=lambda span: span[0])]
