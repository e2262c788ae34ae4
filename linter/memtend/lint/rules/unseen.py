"""Memory that git or memtend does not see, which is lost without any other sign."""

from collections.abc import Iterable, Iterator
from functools import partial

from memtend.core import footer, layout, logs
from memtend.core.facts import Fact, FactFile
from memtend.core.memory import Memory
from memtend.core.text import Source
from memtend.lint.rule import ERROR, WARNING, Finding, Subject, rule
from memtend.store.ignored import Ignored

_UNIGNORE = "run: memtend init, which un-ignores what it can; or remove or narrow that pattern"
_MOVE_FACT = f"move a fact to {layout.CONTINUITY}, a thread to {layout.thread_path('ID')}; put an example in backticks"
_MOVE_LOG = f"move it to {layout.log_path('YYYY-MM-DD-HHMMSS')}"
_BACKUP_SUFFIXES = ("~", "#", ".bak", ".orig", ".rej", ".tmp")
_PLACES_SHOWN = 3


@rule("memory-ignored", ERROR, "Git ignores a path that memory is written to", _UNIGNORE)
def memory_ignored(subject: Subject) -> Iterator[Finding]:
    return _by_pattern(subject.ignored)


def ignored_warnings(ignored: Iterable[Ignored]) -> list[str]:
    """The findings as lines of advice, for a write or a commit, which they never block."""
    return [f"{found.message}; {_UNIGNORE} [{memory_ignored.id}]" for found in _by_pattern(ignored)]


def _by_pattern(ignored: Iterable[Ignored]) -> Iterator[Finding]:
    places: dict[tuple[str, int, str], set[str]] = {}
    for each in ignored:
        places.setdefault((each.source, each.line, each.pattern), set()).add(_file_or_folder(each.path))
    for (source, line, pattern), paths in places.items():
        shown = ", ".join(sorted(paths)[:_PLACES_SHOWN])
        if len(paths) > _PLACES_SHOWN:
            shown += " and more"
        yield Finding(source, line, f'"{pattern}" at {source}:{line} keeps memory out of git: {shown}')


def _file_or_folder(path: str) -> str:
    """The folder stands for a file that may not exist yet."""
    return path if path in layout.SINGLE_FILES else f"files in {path.rpartition('/')[0]}/"


@rule("unread-memory", WARNING, "A fact or a log is in a file that is not read", _MOVE_FACT)
def unread_memory(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for path in subject.memory_paths:
        if not (layout.is_log(path) or _has_its_footers_read(path) or _only_quotes(path)):
            yield from _unread(memory, path)


def _has_its_footers_read(path: str) -> bool:
    pages = layout.is_page(path, layout.THREADS) or layout.is_page(path, layout.ARCHIVE) or layout.is_fragment(path)
    return pages or path in (layout.CONTINUITY, layout.VISION)


def _only_quotes(path: str) -> bool:
    return path in layout.PROTOCOL_DOCUMENTS or path.startswith(layout.IMPORTED)


def _unread(memory: Memory, path: str) -> Iterator[Finding]:
    is_backup = path.endswith(_BACKUP_SUFFIXES)
    for fact_id, line, column in memory.derive("stray footers", path, partial(_stray_footers, path)):
        if not (is_backup and fact_id in memory.by_id):
            yield Finding(path, line, f'"{fact_id}" is not in memory: no facts are read from here', column, fact_id)
    # A misnamed page among the logs is for session-format to report.
    if not (is_backup or layout.is_page(path, layout.SESSIONS)) and memory.derive("stray log", path, _looks_like_log):
        yield Finding(path, 1, "this log is not counted, so the facts that it names will fade", help=_MOVE_LOG)


def _stray_footers(path: str, source: Source) -> list[tuple[str, int, int]]:
    """The id, line and column of each."""
    if "\0" in source.text or not any(footer.find(source.text)):
        return []
    facts = FactFile.parse(path, source).facts
    return [(fact.id, fact.footer_line, fact.footer_column) for fact in facts if not _is_example(fact)]


def _is_example(fact: Fact) -> bool:
    """A template to fill in, or indented code."""
    source = fact.file.source
    is_indented = source.text.startswith(("    ", "\t"), source.line_start(fact.footer_span[0]))
    return fact.created.upper().startswith(("YYYY", "<", "{")) or (is_indented and not fact.has_bullet)


def _looks_like_log(source: Source) -> bool:
    title = source.text[:200].lstrip().partition("\n")[0].lower()
    is_titled = title.startswith("# session") and any(map(str.isdigit, title)) and "\0" not in source.text
    return is_titled and bool(logs.sections(logs.visible(source.text), logs.REFERENCES))


@rule(
    "future-log",
    WARNING,
    "A log is dated more than a day ahead",
    "rename it to when it was written, in UTC; if its date is right, set this machine's clock",
)
def future_log(subject: Subject) -> Iterator[Finding]:
    for log in subject.memory.future_logs:
        yield Finding(log.path, 1, "log is dated in the future, so it is not counted and keeps no fact in use")
