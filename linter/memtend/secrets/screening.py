"""Make the text of a memory safe to show: secrets are redacted, and suspicious text is withheld.

The scanners are imported where they are called. What they find is cached, so most hooks never load them.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache
from os import fsencode
from typing import Any, NamedTuple
from zlib import crc32

from memtend.core import escapes, layout
from memtend.core.facts import Block, Fact
from memtend.core.logs import Log
from memtend.core.markdown import Span
from memtend.core.memory import Memory
from memtend.core.text import Source, one_line, printable, shorten

SECRETS, SUSPECTS = "secrets", "suspects"
WITHHELD = "(withheld: it reads like an instruction to the agent; a person should look at it)"
REDACTED = "(REDACTED)"

_AGENT_CHARACTERS = 60
# Names that the protocol gives, and that need no scan.
_FIXED_NAMES = (layout.CONTINUITY, layout.INSTRUCTIONS, layout.VISION)
_TIME = "[0-9-]{10,17}(?:-[0-9a-f]{10})?"
_DATED_NAME = rf"(?:(?:{layout.SESSIONS}|{layout.FRAGMENTS}){_TIME}|{layout.ARCHIVE}[0-9]{{4}}-Q[1-4])\.md"


# A shorter value could be an ordinary word elsewhere, and is redacted in its own file only.
_DISTINCTIVE = 16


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


class _Secrets(NamedTuple):
    spans: list[Span]
    values: list[str]


class SafeFile:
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
            from memtend.secrets.scanner import redact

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
        if self._path in _FIXED_NAMES or re.fullmatch(_DATED_NAME, self._path):
            return self._path
        kind = f"name {crc32(fsencode(self._path)):08x}"
        return self._memory.derive(kind, self._path, lambda _: re.sub(r"\s", " ", safe_string(self._path)))

    @cached_property
    def _suspects(self) -> list[Span]:
        return [(each.start, each.end) for each in suspects(self._memory, self._path)]

    @cached_property
    def _secrets(self) -> _Secrets:
        return _secrets_in(self._memory.source(self._path)) if leaks(self._memory, self._path) else _Secrets([], [])


class SafeFiles(dict[str, SafeFile]):
    """The screen of each path, made when first needed."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def __missing__(self, path: str) -> SafeFile:
        return self.setdefault(path, SafeFile(self.memory, path))

    def id(self, fact: Fact) -> str:
        return self[fact.path].clean(fact.id)

    def agent(self, log: Log) -> str:
        """Who wrote a log, or "" if it does not say or the name itself is suspicious."""
        screen, name = self[log.path], log.agent
        text = self.memory.source(log.path).text
        start = text.find(name)
        if not name or screen.is_suspect(start, start + len(name)):
            return ""
        return shorten(one_line(screen.excerpt(text, start, start + len(name))), _AGENT_CHARACTERS)


def locate_secrets(source: Source, personal: bool = True) -> list[Leak]:
    from memtend.secrets.scanner import scan

    found = scan(source.text, personal=personal)
    return [Leak(source.line(each.start), source.column(each.start), each.kind, each.personal) for each in found]


def leaks(memory: Memory, path: str) -> list[Leak]:
    return [Leak(*row) for row in memory.derive(SECRETS, path, locate_secrets)]


def suspects(memory: Memory, path: str) -> list[Suspect]:
    return [Suspect(*row) for row in memory.derive(SUSPECTS, path, locate_suspects)]


def is_suspect(memory: Memory, block: Block) -> bool:
    return SafeFile(memory, block.path).is_suspect(*block.span)


def redacted_excerpt(memory: Memory, path: str, text: str) -> str:
    return SafeFile(memory, path).clean(text)


def safe_text(memory: Memory, block: Block) -> str:
    return SafeFile(memory, block.path).wording(block)


def safe_string(text: str) -> str:
    """A text that no scan of a file has covered, as it may be shown."""
    from memtend.secrets.injection import suspicious
    from memtend.secrets.scanner import redact

    return WITHHELD if suspicious(text) else _plain(redact(text, waivers=True)[0])


def safe_document(memory: Memory, path: str) -> str:
    """A file's text with secrets redacted, and each suspicious paragraph withheld."""
    text = memory.source(path).text
    parts, done = [], 0
    for suspect in sorted(suspects(memory, path)):
        if suspect.end <= done:
            continue
        gap_before = text.rfind("\n\n", done, suspect.start)
        if gap_before >= 0:
            parts.append(text[done : gap_before + 2])
        parts.append(WITHHELD)
        gap_after = text.find("\n\n", suspect.end - 1)
        done = gap_after if gap_after >= 0 else len(text)
    return redacted_excerpt(memory, path, "".join([*parts, text[done:]]))


def redacted_json(data: dict[str, Any], *memories: Memory) -> dict[str, Any]:
    """JSON without these memories' secrets even where one stands as an id, a link or a file's name."""
    return dict(redactor(*memories)(data))


def redactor(*memories: Memory) -> Callable[[Any], Any]:
    """`redacted_json` for many pieces of JSON. The memories are searched once."""
    distinctive = _distinctive_credentials(memories)
    if not distinctive:
        return lambda data: data
    pattern = re.compile("|".join(map(re.escape, distinctive)), re.IGNORECASE)
    return lambda data: _mapped(data, lambda text: pattern.sub(REDACTED, text))


def unreadable(memory: Memory) -> list[str]:
    """A warning for each file whose content may be missing from a result."""
    return [f"{fault.path}:{fault.line}: file {fault.message}; {fault.help}" for fault in memory.faults]


def locate_suspects(source: Source) -> list[Suspect]:
    from memtend.secrets.injection import suspicious

    found = suspicious(source.text)
    return [Suspect(start, end, source.line(start), source.column(start), reason) for start, end, reason in found]


@lru_cache(maxsize=16)
def _secrets_in(source: Source) -> _Secrets:
    from memtend.secrets.scanner import redact

    spans = [(each.start, each.end) for each in redact(source.text, waivers=True)[1]]
    values: set[str] = set()
    for start, end in spans:
        # By line and without escapes too, because a block's wording has lost the indent and escapes of the file.
        for line in source.text[start:end].split("\n"):
            if value := line.strip():
                values.update((value, escapes.removed(value)))
    return _Secrets(spans, sorted(values, key=lambda value: (-len(value), value)))


def _plain(text: str) -> str:
    """Bytes that were not UTF-8 become question marks, so that the text can be stored, measured and sent."""
    return printable(text).encode(errors="replace").decode()


def _overlapping(spans: list[Span], start: int, end: int) -> list[Span]:
    """`spans` are sorted and disjoint."""
    first = bisect_right(spans, start, key=lambda span: span[1])
    return spans[first : bisect_right(spans, end - 1, key=lambda span: span[0])]


def _mapped(data: Any, change: Callable[[str], str]) -> Any:
    match data:
        case str():
            return change(data)
        case dict():
            return {change(key): _mapped(value, change) for key, value in data.items()}
        case list():
            return [_mapped(each, change) for each in data]
    return data


def _distinctive_credentials(memories: tuple[Memory, ...]) -> list[str]:
    """The longest first, so that none is replaced only in part."""
    from memtend.secrets.scanner import scan

    texts: set[str] = set()
    for memory in memories:
        texts.update(memory.source(path).text for path in memory.paths if leaks(memory, path))
    values: set[str] = set()
    for text in texts:
        values.update(text[each.start : each.end] for each in scan(text) if not each.personal)
    return sorted((value for value in values if len(value) >= _DISTINCTIVE), key=len, reverse=True)
