"""Taking from another memory the facts that stand, with their secrets redacted."""

import os
import re
from collections.abc import Collection

from memtend.core import footer, layout, places
from memtend.core.facts import Block, Fact
from memtend.core.memory import Memory
from memtend.core.text import one_line
from memtend.secrets.scanner import redact
from memtend.sources.other import Item
from memtend.store.watch import Watched, watch

# Links to facts that are not taken along.
_LINKS = ("supersedes", "distinct", "clashes-with")
_FOLDERS = (layout.MEMORY, layout.THREADS, layout.ARCHIVE, layout.FRAGMENTS)


def watch_outline(watched: Watched, root: str) -> None:
    """Enough to notice whatever memtend or git writes, since both replace a file and do not edit it in place."""
    watch(watched, *(os.path.join(root, path) for path in (*_FOLDERS, layout.CONTINUITY)))


def standing(memory: Memory) -> list[Fact]:
    """Live and archived facts and open threads that nothing has replaced."""
    facts = memory.by_id.values()
    return [each for each in facts if not (each.is_closed or each.id in memory.successors or each is memory.vision)]


def item(memory: Memory, block: Block, without: Collection[str] = ()) -> Item:
    """`without` names the footer fields to leave out."""
    titles = block.headings or ("Open Threads" if block.is_thread else "Facts",)
    headings = "".join(f"{'#' * min(6, level)} {one_line(title)}\n" for level, title in enumerate(titles, 2))
    path, line = places.on_disk(memory, block.path, block.line)
    if not isinstance(block, Fact):
        return Item("", clean(headings), clean(whole(block)), False, path, line)
    fields = {key: value for key, value in block.fields.items() if key not in (*_LINKS, *without)}
    text = clean(bullet(("[ ] " if block.is_thread else "") + block.markup, fields))
    return Item(clean(block.id), clean(headings), text, block.is_archived, path, line)


def whole(block: Block) -> str:
    return block.opening(block.end - block.start).removesuffix("\n") + "\n"


def bullet(markup: str, fields: dict[str, str]) -> str:
    indented = re.sub(r"\n(?=.)", "\n  ", markup)
    return f"- {indented}\n  {footer.render(fields)}\n"


def learned(facts: list[Fact]) -> list[str]:
    return [clean(fact.fields["learned"]) for fact in facts if "learned" in fact.fields]


def clean(text: str) -> str:
    return redact(text, waivers=True)[0].encode(errors="replace").decode()
