"""Ids for new facts."""

import re
import unicodedata
from zlib import crc32

from memtend.core import layout, wording
from memtend.core.errors import Refusal, UsageError
from memtend.core.memory import Memory
from memtend.core.terms import STOP_WORDS
from memtend.core.text import shorten
from memtend.secrets.scanner import scan

_WORDS = 4
_LONGEST = 80
_KIND_WORDS = {"thread", "decision", "convention", "invariant", "fact", "note", "todo"}
# An id that dropped its "not" would say the opposite of its fact.
_SKIPPED = (STOP_WORDS | {"redacted"}) - {"no", "not"}


def choose(memory: Memory, text: str, given: str | None = None) -> str:
    """The given id if it is valid and free, else one made of the text's first telling words."""
    if given is None:
        return derive(memory, text)
    is_valid, is_secret = _is_valid(given), bool(scan(given))
    if is_valid and not is_secret and _is_free(memory, given):
        return given
    instead = f"--id {derive(memory, text) if is_secret else _nearest(memory, text, given)}"
    if not is_valid:
        shown = "that" if is_secret else f'"{shorten(given, _LONGEST)}"'
        shape = f"two or more lower-case words joined by hyphens, up to {_LONGEST} characters"
        raise UsageError(f"{shown} is not a valid id", f"an id is {shape}; use {instead}")
    if is_secret:
        raise Refusal("that id looks like a secret", f"use {instead}")
    raise Refusal(f'the id "{given}" is taken', f"use {instead}, or replace that fact: memtend supersede {given} TEXT")


def _is_valid(name: str) -> bool:
    return len(name) <= _LONGEST and "-" in name and re.fullmatch(r"[a-z0-9]+(?:[.-][a-z0-9]+)+", name) is not None


def _nearest(memory: Memory, text: str, refused: str) -> str:
    """An id that will be accepted, as close to the refused one as can be."""
    derived = derive(memory, text)
    words = _plain_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", refused[:_LONGEST]))[:_WORDS]
    if len(words) == 1:
        words += [word for word in derived.split("-") if word not in words][:2]
    for name in (refused, "-".join(words)):
        if _is_valid(name) and _is_valid(free := numbered(memory, name)) and not scan(free):
            return free
    return derived


def _plain_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode())


def derive(memory: Memory, text: str) -> str:
    plain = re.sub(r"n['’]t\b", " not", wording.headline(text, 200).lower()).replace("can not", "cannot")
    words = [word[:16] for word in dict.fromkeys(_plain_words(plain)) if word not in _SKIPPED]
    if words and words[0] in _KIND_WORDS:
        del words[0]
    checksum = f"{crc32(text.encode()):08x}"
    if len(words) < 2 or scan("-".join(words[: _WORDS + 2])):
        words = [words[0] if words and words[0].isalpha() else f"x{checksum[4:]}", checksum[:4]]
    # More words tell two facts apart better than a number does.
    names = ["-".join(words[:length]) for length in range(_WORDS, _WORDS + 3)]
    return next((name for name in names if len(name) <= _LONGEST and _is_free(memory, name)), "") or numbered(
        memory, names[0]
    )


def numbered(memory: Memory, name: str) -> str:
    """The name itself, or with the first number that makes it free."""
    candidate, number = name, 1
    while not _is_free(memory, candidate):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def _is_free(memory: Memory, name: str) -> bool:
    return name not in map(str.lower, memory.by_id) and not memory.has(layout.thread_path(name))
