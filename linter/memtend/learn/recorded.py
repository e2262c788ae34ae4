"""Which proposals the memory holds already, found without loading it."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.store import files


def mentioning(root: str, keys: Collection[str]) -> Iterator[bytes]:
    """The content of each file of facts in which one of these keys stands. There is seldom one."""
    paths = [layout.CONTINUITY]
    with suppress(OSError, Refusal):
        paths += [layout.ARCHIVE + name for name in os.listdir(files.locate(root, layout.ARCHIVE.rstrip("/")))]
    for path in paths if keys else ():
        with suppress(Refusal):
            data = files.read_optional(root, path) or b""
            if any(key.encode() in data for key in keys):
                yield data


def held(root: str, keys: Collection[str]) -> set[str]:
    """The keys that a fact carries, unless it is superseded."""
    from memtend.core import footer
    from memtend.learn.proposal import FIELD

    footers = [each.fields for data in mentioning(root, keys) for each in footer.find(data.decode(errors="replace"))]
    standing = (each for each in footers if each.get("tier") != "superseded" and "superseded-by" not in each)
    return {each[FIELD] for each in standing if each.get(FIELD) in keys}
