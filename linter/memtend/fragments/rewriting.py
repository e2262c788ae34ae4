"""The text of the usual files once they hold what the fragments say. Each is parsed a few times, however many wait."""

from collections.abc import Iterable, Mapping

from memtend.core import archive_index, layout, placement, state, wording
from memtend.core.facts import Fact, FactFile
from memtend.core.memory import Memory
from memtend.core.text import Source, Splice
from memtend.fragments import pages
from memtend.fragments.format import THREADS, PageChange, Version
from memtend.secrets.screening import safe_string


class _Files:
    """Edited files, over a memory. They stay out of its cache, since most are only a step on the way."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.changed: dict[str, bytes | None] = {}

    def source(self, path: str) -> Source:
        return Source.decode(self.changed[path] or b"") if path in self.changed else self._memory.source(path)

    def file(self, path: str) -> FactFile:
        return FactFile.parse(path, self.source(path)) if path in self.changed else self._memory.file(path)

    def splice(self, path: str, splices: Iterable[Splice]) -> None:
        if edits := list(splices):
            self.changed[path] = self.source(path).splice(edits)

    def append(self, path: str, text: str) -> None:
        self.splice(path, [placement.at_end(self.source(path).text, text)])


def rewritten(
    memory: Memory,
    versions: Mapping[str, Version],
    values: Mapping[str, str],
    dates: Mapping[str, str],
    page_changes: Iterable[PageChange],
) -> dict[str, str | None]:
    """New text by path, or None for a file that goes. `versions` and `dates` are by id, and `values` by state key."""
    files = _Files(memory)
    staying = {key: each for key, each in versions.items() if _stays(memory.by_id.get(key), each)}
    moving = {key: each for key, each in versions.items() if key not in staying}
    _replace(files, memory, staying)
    _remove(files, [memory.by_id[key] for key in moving if key in memory.by_id])
    _place(files, [each for each in moving.values() if not each.is_archived])
    _archive(files, memory, moving, dates)
    for key, value in values.items():
        file = files.file(layout.CONTINUITY)
        files.splice(file.path, [placement.state_line(file, state.entries(file), key, value)])
    for change in page_changes:
        files.splice(change.path, pages.splices(files.source(change.path).text, change))
    return {
        path: None if data is None else data.decode(errors="surrogateescape") for path, data in files.changed.items()
    }


def _stays(stored: Fact | None, version: Version) -> bool:
    if stored is None or stored.is_archived != version.is_archived:
        return False
    return stored.is_archived or stored.is_thread or stored.section == version.section


def _replace(files: _Files, memory: Memory, versions: Mapping[str, Version]) -> None:
    splices: dict[str, list[Splice]] = {}
    for fact_id, version in versions.items():
        stored = memory.by_id[fact_id]
        splices.setdefault(stored.path, []).extend(placement.replacing(stored, version.block))
    for path, edits in splices.items():
        files.splice(path, edits)


def _remove(files: _Files, stored: Iterable[Fact]) -> None:
    by_path: dict[str, set[str]] = {}
    for fact in stored:
        by_path.setdefault(fact.path, set()).add(fact.id)
    for path, fact_ids in by_path.items():
        file = files.file(path)
        # The first of each id is the one that was changed.
        leaving = list({fact.id: fact for fact in reversed(file.facts) if fact.id in fact_ids}.values())
        if placement.fills_its_file(leaving[0]):
            files.changed[path] = None
        else:
            files.splice(path, placement.removals(file.source, leaving))


def _place(files: _Files, versions: Iterable[Version]) -> None:
    sections: dict[str, list[str]] = {}
    for version in versions:
        if version.fact.is_thread:
            # Appended, so that a file which has that name by mistake loses nothing.
            files.append(layout.thread_path(version.fact.id), version.block)
        else:
            sections.setdefault(version.section or placement.DEFAULT_SECTION, []).append(version.block)
    if not sections:
        return
    file = files.file(layout.CONTINUITY)
    present = [title for title in sections if file.section(title)]
    files.splice(file.path, [placement.into_section(file, title, sections.pop(title)) for title in present])
    for title, blocks in sections.items():
        files.splice(file.path, [placement.into_section(files.file(file.path), title, blocks)])


def _archive(files: _Files, memory: Memory, moving: Mapping[str, Version], dates: Mapping[str, str]) -> None:
    by_date: dict[str, dict[str, list[str]]] = {}
    rows = []
    for fact_id, version in moving.items():
        if version.is_archived:
            title = THREADS if version.fact.is_thread else version.section or placement.DEFAULT_SECTION
            by_date.setdefault(dates[fact_id], {}).setdefault(title, []).append(version.block)
            rows.append(_index_row(version.fact, dates[fact_id]))
    for date, groups in sorted(by_date.items()):
        path = layout.archive_path(date)
        files.changed[path] = placement.archived(files.file(path), f"{date} — archived on a branch", groups)
    listed = {entry.id for entry in memory.index}.intersection(moving)
    if rows or listed:
        files.changed[layout.INDEX] = archive_index.updated(memory.source(layout.INDEX), listed, rows)


def _index_row(fact: Fact, date: str) -> archive_index.Row:
    successors = fact.superseded_by if fact.superseded_by or fact.tier == "superseded" else None
    # From the stored text, whose escapes keep it from being read as markup.
    headline = wording.headline(safe_string(fact.markup)).replace("<!--", "&lt;!--")
    reason = archive_index.reason(successors, fact.is_closed)
    return archive_index.Row(fact.id, headline or fact.id, reason, layout.archive_path(date), date)
