"""Writing imported history into dated pages, which are searched but never counted as logs."""

import re
from collections.abc import Sequence

from memtend.core import layout
from memtend.core.text import Splice
from memtend.importer.items import Item
from memtend.importer.rendering import rendered
from memtend.write.draft import Draft


def add(draft: Draft, batches: Sequence[tuple[str, str, Sequence[Item]]]) -> dict[str, list[str]]:
    """Each batch is a source, the date for items that have none, and the items. Returns the pages by source."""
    pages: dict[str, list[str]] = {}
    additions: dict[str, list[str]] = {}
    for source, changed, items in batches:
        slug = "-".join(re.findall(r"[a-z0-9]+", source.lower().removesuffix(".md")))[-60:].strip("-") or "notes"
        dated: dict[str, list[Item]] = {}
        for item in items:
            dated.setdefault(item.date or changed, []).append(item)
        for date, group in dated.items():
            path = f"{layout.IMPORTED}{date}-{slug}.md"
            title = f"# {date[:10]}{date[11:] and f' {date[11:13]}:{date[13:15]}'}, imported from `{source}`\n"
            is_titled = draft.before.source(path).text.startswith(title)
            additions.setdefault(path, []).append(("" if is_titled else f"\n{title}") + rendered(source, group, 2))
            pages.setdefault(source, []).append(path)
    for path, parts in additions.items():
        old = draft.before.source(path)
        text = "".join(parts)
        text = text.lstrip() if not old.text else text if old.text.endswith("\n") else f"\n{text}"
        draft.put(path, old.splice([Splice(len(old.text), len(old.text), text)]))
    return pages
