"""Ids for new facts."""

import re
import unicodedata
from zlib import crc32

from memtend.errors import Refusal, UsageError
from memtend.model import layout, wording
from memtend.model.memory import Memory
from memtend.model.terms import STOP_WORDS
from memtend.redaction.scanner import scan

_WORDS = 4
_LONGEST = 80
_KIND_WORDS = {"thread", "decision", "convention", "invariant", "fact", "note", "todo"}
# An id that dropped its "not" would say the opposite of its fact.
_SKIPPED = (STOP_WORDS | {"redacted"}) - {"no", "not"}


def choose(memory: Memory, text: str, given: str | None = None) -> str:
    """The given id if it is valid and free, else one made of the text's first telling words."""
    if given is None:
        return derive(memory, text)
    if len(given) > _LONGEST or "-" not in given or not re.fullmatch(r"[a-z0-9]+(?:[.-][a-z0-9]+)+", given):
        raise UsageError(
            f'"{given}" is not a valid id', "use lower-case words joined by hyphens, such as retry-backoff"
        )
    if scan(given):
        raise Refusal("that id looks like a secret", "choose another")
    if not _is_free(memory, given):
        raise Refusal(
            f'the id "{given}" is taken', f"choose another, or replace that fact: memtend supersede {given} TEXT"
        )
    return given


def derive(memory: Memory, text: str) -> str:
    plain = re.sub(r"n['’]t\b", " not", wording.headline(text, 200).lower()).replace("can not", "cannot")
    letters = unicodedata.normalize("NFKD", plain).encode("ascii", "ignore").decode()
    words = [word[:16] for word in dict.fromkeys(re.findall(r"[a-z0-9]+", letters)) if word not in _SKIPPED]
    if words and words[0] in _KIND_WORDS:
        del words[0]
    checksum = f"{crc32(text.encode()):08x}"
    if len(words) < 2 or scan("-".join(words[: _WORDS + 2])):
        words = [words[0] if words and words[0].isalpha() else f"x{checksum[4:]}", checksum[:4]]
    # More words tell two facts apart better than a number does.
    names = ["-".join(words[:length]) for length in range(_WORDS, _WORDS + 3)]
    return next((name for name in names if _is_free(memory, name)), "") or numbered(memory, names[0])


def numbered(memory: Memory, name: str) -> str:
    """The name itself, or with the first number that makes it free."""
    candidate, number = name, 1
    while not _is_free(memory, candidate):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def _is_free(memory: Memory, name: str) -> bool:
    return name not in map(str.lower, memory.by_id) and not memory.has(layout.thread_path(name))
