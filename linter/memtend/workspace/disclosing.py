"""Making whole files, and whole results, safe to hand to someone outside the repository."""

import re
from collections.abc import Callable
from typing import Any

from memtend.model.memory import Memory
from memtend.redaction.scanner import scan
from memtend.redaction.screening import WITHHELD, leaks, scrubbed, suspects

# A shorter value could be an ordinary word elsewhere, and is redacted in its own file only.
_DISTINCTIVE = 16


def safe_document(memory: Memory, path: str) -> str:
    """A file's text with secrets redacted, and each suspicious paragraph withheld."""
    text = memory.source(path).text
    parts, done = [], 0
    for suspect in sorted(suspects(memory, path)):
        if suspect.end > done:
            start = max(
                done, text.rfind("\n\n", done, suspect.start) + 2 if "\n\n" in text[done : suspect.start] else 0
            )
            parts += [text[done:start], WITHHELD]
            done = end if (end := text.find("\n\n", suspect.end - 1)) >= 0 else len(text)
    return scrubbed(memory, path, "".join([*parts, text[done:]]))


def sealed(data: dict[str, Any], *memories: Memory) -> dict[str, Any]:
    """JSON without these memories' secrets even where one stands as an id, a link or a file's name."""
    texts = {memory.source(path).text for memory in memories for path in memory.paths if leaks(memory, path)}
    values = {text[each.start : each.end] for text in texts for each in scan(text) if not each.personal}
    distinctive = sorted((value for value in values if len(value) >= _DISTINCTIVE), key=len, reverse=True)
    if not distinctive:
        return data
    pattern = re.compile("|".join(map(re.escape, distinctive)), re.IGNORECASE)
    return dict(_mapped(data, lambda text: pattern.sub("(REDACTED)", text)))


def unreadable(memory: Memory) -> list[str]:
    """A warning for each file whose content may be missing from a result."""
    return [f"{fault.path}:{fault.line}: file {fault.message}; {fault.help}" for fault in memory.faults]


def _mapped(data: Any, change: Callable[[str], str]) -> Any:
    match data:
        case str():
            return change(data)
        case dict():
            return {change(key): _mapped(value, change) for key, value in data.items()}
        case list():
            return [_mapped(each, change) for each in data]
    return data
