"""Which proposals the memory holds already, found without loading it."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.learn.proposal import FIELD
from memtend.store import files


def mentioning(root: str, keys: Collection[str]) -> Iterator[bytes]:
    """The content of each file of facts in which one of these keys stands. There is seldom one."""
    if not keys:
        return
    paths = [layout.CONTINUITY]
    with suppress(OSError, Refusal):
        paths += [layout.ARCHIVE + name for name in os.listdir(files.locate(root, layout.ARCHIVE.rstrip("/")))]
    for path in paths:
        with suppress(Refusal):
            data = files.read_optional(root, path) or b""
            if any(key.encode() in data for key in keys):
                yield data


def held(root: str, keys: Collection[str]) -> set[str]:
    """The keys that a fact carries, unless it is superseded."""
    from memtend.core import footer  # not needed at start-up while nothing is proposed

    found = set()
    for data in mentioning(root, keys):
        for each in footer.find(data.decode(errors="replace")):
            is_superseded = each.fields.get("tier") == "superseded" or "superseded-by" in each.fields
            if each.fields.get(FIELD) in keys and not is_superseded:
                found.add(each.fields[FIELD])
    return found
