"""The user's own preferences as a memory. Each gets an id that lasts as long as its wording."""

import os
from zlib import crc32

from memtend.core import wording
from memtend.core.errors import Unreadable
from memtend.sources.other import PERSONAL, Found, Item, Other
from memtend.store import personal
from memtend.store.watch import watch


def find(root: str) -> Found:
    found, location = Found([], [], {}), personal.location()
    watch(found.watched, location)
    if items := os.path.exists(location) and _items():
        found.others.append(Other(PERSONAL, PERSONAL, os.path.dirname(location), root, {}, items))
    return found


def _items() -> list[Item]:
    from memtend.sources import excerpts  # it loads the secret scanner, and most people have no preferences

    try:
        file = personal.read()
    except Unreadable:
        return []  # the brief says so
    items = []
    for each in file.bullets if "\0" not in file.source.text else ():
        markup = excerpts.clean(wording.markup(excerpts.whole(each), None))
        fact_id = f"personal-{crc32(markup.encode()):08x}"
        block = excerpts.bullet(markup, {"id": fact_id})
        items.append(Item(fact_id, "## User Preferences\n", block, False, os.path.basename(file.path), each.line))
    return items
