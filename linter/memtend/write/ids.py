"""Ids for new facts."""

import os
import re
import unicodedata
from zlib import crc32

from memtend.core import layout, wording
from memtend.core.errors import Refusal, UsageError
from memtend.core.memory import Memory
from memtend.core.statements import STOP_WORDS
from memtend.core.text import shorten
from memtend.secrets.scanner import scan

_ID_WORDS = 4
_LONGEST_ID = 80
_RANDOM_BYTES = 3
# Such as retry-backoff or python-3.11.
_ID_SHAPE = r"[a-z0-9]+(?:[.-][a-z0-9]+)+"
_KIND_WORDS = {"thread", "decision", "convention", "invariant", "fact", "note", "todo"}
# An id that dropped its "not" would say the opposite of its fact.
_SKIPPED_WORDS = (STOP_WORDS | {"redacted"}) - {"no", "not"}


def choose(memory: Memory, text: str, given: str | None = None) -> str:
    """The given id if it is valid and free; with none given, one derived from the text."""
    if given is None:
        return derive(memory, text)
    is_valid, is_secret = _is_valid_id(given), bool(scan(given))
    if is_valid and not is_secret and _is_free_id(memory, given):
        return given
    instead = f"--id {derive(memory, text) if is_secret else _nearest_id(memory, text, given)}"
    if not is_valid:
        shown = "that" if is_secret else f'"{shorten(given, _LONGEST_ID)}"'
        shape = f"two or more lower-case words joined by hyphens, up to {_LONGEST_ID} characters"
        raise UsageError(f"{shown} is not a valid id", f"an id is {shape}; use {instead}")
    if is_secret:
        raise Refusal("that id looks like a secret", f"use {instead}")
    raise Refusal(f'the id "{given}" is taken', f"use {instead}, or replace that fact: memtend supersede {given} TEXT")


def derive(memory: Memory, text: str, fingerprint: str = "") -> str:
    """A free id made of the text's first telling words. Branches that give one `fingerprint` get one id."""
    words = _telling_words(text)
    if memory.is_off_default:
        # Another branch may be adding a fact that opens with the same words.
        ending = fingerprint[: 2 * _RANDOM_BYTES] or os.urandom(_RANDOM_BYTES).hex()
        return numbered(memory, "-".join([*words[:_ID_WORDS], ending]))
    # More words tell two facts apart better than a number does.
    for length in range(_ID_WORDS, _ID_WORDS + 3):
        name = "-".join(words[:length])
        if len(name) <= _LONGEST_ID and _is_free_id(memory, name):
            return name
    return numbered(memory, "-".join(words[:_ID_WORDS]))


def numbered(memory: Memory, name: str) -> str:
    """The name itself, or with the first number that makes it a free id."""
    candidate, number = name, 1
    while not _is_free_id(memory, candidate):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def _is_valid_id(name: str) -> bool:
    return len(name) <= _LONGEST_ID and "-" in name and re.fullmatch(_ID_SHAPE, name) is not None


def _is_free_id(memory: Memory, name: str) -> bool:
    return name not in map(str.lower, memory.by_id) and not memory.has(layout.thread_path(name))


def _nearest_id(memory: Memory, text: str, refused: str) -> str:
    """An id that will be accepted, as close to the refused one as can be."""
    derived = derive(memory, text)
    camel_case_split = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", refused[:_LONGEST_ID])
    words = _plain_words(camel_case_split)[:_ID_WORDS]
    if len(words) == 1:
        words += [word for word in derived.split("-") if word not in words][:2]
    for name in (refused, "-".join(words)):
        if _is_valid_id(name):
            free = numbered(memory, name)
            if _is_valid_id(free) and not scan(free):
                return free
    return derived


def _telling_words(text: str) -> list[str]:
    """At least two words for an id. A checksum stands in where the text has too few, or they look like a secret."""
    plain = re.sub(r"n['’]t\b", " not", wording.headline(text, 200).lower()).replace("can not", "cannot")
    words = [word[:16] for word in dict.fromkeys(_plain_words(plain)) if word not in _SKIPPED_WORDS]
    if words and words[0] in _KIND_WORDS:
        del words[0]
    if len(words) >= 2 and not scan("-".join(words[: _ID_WORDS + 2])):
        return words
    checksum = f"{crc32(text.encode()):08x}"
    first = words[0] if words and words[0].isalpha() else f"x{checksum[4:]}"
    return [first, checksum[:4]]


def _plain_words(text: str) -> list[str]:
    ascii_text = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return re.findall(r"[a-z0-9]+", ascii_text)
