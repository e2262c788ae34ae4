"""The text that a change adds, whole, for a reviewer. Secrets are redacted; suspicious text is named, not withheld."""

import re
import unicodedata
from collections import Counter
from typing import Any

from memtend.core import footer, layout, markdown
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.secrets.scanner import redact
from memtend.secrets.screening import SafeFile, suspects

_LINKS = ("supersedes", "superseded-by")
_BOOKKEEPING = r"(?:id|created|last_used|uses|tier|origin|source|learned): ?\S*"
_STAMP = r"[-*+] \W*last_\w+\W+[\w:.-]+(?: \| agent: [^|<]{1,80})?"
_TAG_CHARACTERS = "[\U000e0020-\U000e007e]+"


def of_fact(memory: Memory, fact: Fact) -> dict[str, Any]:
    """Its wording with comments and all, then its footer's remarks."""
    is_vision = fact.path == layout.VISION
    start, end = (0, len(memory.source(fact.path).text)) if is_vision else fact.span
    reasons = _reasons(memory, fact.path, start, end)
    comments = [f"<!-- {remark} -->" for remark in remarks(fact)]
    text = _readable(memory, fact.path, "\n".join([fact.text, *comments]), bool(reasons))
    return {"verbatim": text, "suspicious": reasons}


def of_file(before: Memory, after: Memory, path: str) -> dict[str, Any]:
    """The lines that are new in a file, apart from its facts."""
    old = Counter(lines(before, path))
    added = []
    for line in lines(after, path):
        old[line] -= 1
        if old[line] < 0:
            added.append(line)
    return {"added": added, "suspicious": _new_reasons(before, after, path)}


def lines(memory: Memory, path: str) -> list[str]:
    """The lines that no fact accounts for, without blank ones and those that memtend keeps up by itself."""
    if not memory.has(path) or SafeFile(memory, path).is_garbled:
        return []
    text = memory.source(path).text
    rest = markdown.blanked(text, _fact_spans(memory, path))
    readable = _readable(memory, path, rest, bool(suspects(memory, path)))
    found = [line.rstrip() for line in readable.split("\n") if line.strip()]
    return [line for line in found if path != layout.CONTINUITY or not re.fullmatch(_STAMP, line)]


def _fact_spans(memory: Memory, path: str) -> list[markdown.Span]:
    """A second fact with the same id gets no row of its own, so it counts as plain text."""
    if path == layout.VISION:
        return [(0, len(memory.source(path).text))] if memory.vision else []
    if path != layout.CONTINUITY and not (layout.is_page(path, layout.THREADS) or layout.is_page(path, layout.ARCHIVE)):
        return []
    facts = ((fact, memory.by_id.get(fact.id)) for fact in memory.file(path).facts)
    return [fact.span for fact, listed in facts if listed is fact or (listed and listed.text == fact.text)]


def remarks(fact: Fact) -> list[str]:
    """What a footer says besides bookkeeping."""
    parts = (" ".join(part.split()) for part in fact.footer.removeprefix("<!--").removesuffix("-->").split("|"))
    return [part for part in parts if part and not re.fullmatch(_BOOKKEEPING, part) and not _is_link(part)]


def _is_link(field: str) -> bool:
    key, _, value = field.partition(": ")
    return key in _LINKS and all(map(footer.is_id, value.split(", ")))


def _reasons(memory: Memory, path: str, start: int, end: int) -> list[str]:
    return list(dict.fromkeys(each.reason for each in suspects(memory, path) if each.start < end and start < each.end))


def _new_reasons(before: Memory, after: Memory, path: str) -> list[str]:
    """Why text outside the facts is suspicious, unless it stood there before."""
    if not after.has(path) or not suspects(after, path):
        return []
    earlier = suspects(before, path) if before.has(path) else []
    old = {before.source(path).text[each.start : each.end] for each in earlier}
    text = markdown.blanked(after.source(path).text, _fact_spans(after, path))
    found = [(text[each.start : each.end], each.reason) for each in suspects(after, path)]
    return list(dict.fromkeys(reason for words, reason in found if words.strip() and words not in old))


def _readable(memory: Memory, path: str, text: str, is_suspect: bool) -> str:
    """Redacted. In suspicious text, characters that have no shape are spelt out."""
    if not is_suspect or text.isascii():
        return SafeFile(memory, path).clean(text)
    # Before spelling out, which would change a secret's value; and after, since it can uncover one.
    text = SafeFile(memory, path).redacted(text)
    text = re.sub(_TAG_CHARACTERS, lambda run: f"⟦{''.join(chr(ord(tag) - 0xE0000) for tag in run[0])}⟧", text)
    text = re.sub(r"[^\x00-\x7f]", lambda found: _spelt(found[0]), text)
    return SafeFile(memory, path).clean(redact(text, waivers=True)[0])


def _spelt(character: str) -> str:
    is_shapeless = unicodedata.category(character) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, "")
    return f"⟦U+{ord(character):04X}⟧" if is_shapeless else character
