"""Keeping archive/INDEX.md in step with the archive, in the form that it already has."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from memtend.model import archive_index, escapes, layout, wording
from memtend.model.facts import Fact
from memtend.plan import edits, quoting
from memtend.plan.draft import Draft
from memtend.redaction.screening import safe_text
from memtend.text import Splice

_HEADER = "# Archive Index\n\n> One line for each archived fact: id, headline, reason and file.\n"
# What a table's column holds, by a word in its header; the first match wins.
_COLUMNS = (("reason|why|status", "reason"), ("file|quarter|where|location", "file"), (r"date|archived|\bon\b", "date"))


class Listing(NamedTuple):
    fact: Fact
    reason: str
    path: str


def add(draft: Draft, listings: Sequence[Listing]) -> None:
    if not listings:
        return
    drop(draft, {listing.fact.id for listing in listings})
    if not draft.memory.source(layout.INDEX).text.strip():
        edits.append(draft, layout.INDEX, _HEADER)
    text = draft.memory.source(layout.INDEX).text
    draft.splice(layout.INDEX, [Splice(*match.span()) for match in edits.PLACEHOLDER().finditer(text)])

    source = draft.memory.source(layout.INDEX)
    columns, at = archive_index.table_columns(source)
    if entries := draft.memory.index:
        at, columns = entries[-1].end, columns if entries[-1].is_row else []
    lines = "".join(_line(draft, listing, columns) for listing in listings)
    if at:
        draft.splice(layout.INDEX, [Splice(at, at, lines if source.text[at - 1] == "\n" else f"\n{lines}")])
    else:
        edits.append(draft, layout.INDEX, lines)


def drop(draft: Draft, fact_ids: Collection[str]) -> None:
    draft.splice(layout.INDEX, [Splice(entry.start, entry.end) for entry in draft.memory.index if entry.id in fact_ids])


def _line(draft: Draft, listing: Listing, columns: Sequence[str]) -> str:
    fact = listing.fact
    text = safe_text(draft.before, draft.before.by_id.get(fact.id, fact))
    cells = {
        "headline": quoting.item_text(escapes.unquoted_comments(wording.headline(text)) or fact.id),
        "reason": listing.reason,
        "file": listing.path.removeprefix(layout.ARCHIVE),
    }
    if not columns:
        return f"- {' — '.join([fact.id, *cells.values()])}\n"
    cells["date"] = draft.today
    kinds = [next((kind for words, kind in _COLUMNS if re.search(words, title)), "headline") for title in columns[1:]]
    row = [cells.pop(kind, "").replace("|", "\\|") for kind in kinds]
    return f"| {' | '.join([fact.id, *row])} |\n"
