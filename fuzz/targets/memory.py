"""Reading, writing, merging and importing the memory's files."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from memtend.core import layout
from memtend.core.errors import MemtendError
from memtend.core.facts import FactFile
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.core.text import Source
from memtend.importer import readers as reading
from memtend.importer import sources
from memtend.importer.items import Document
from memtend.lint import engine
from memtend.lint.rule import Change, Subject
from memtend.merge.files import merge
from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import redact, scan
from memtend.write import facts, finish_log, repairs, review, threads
from memtend.write.draft import Draft
from memtend.write.verify import require_readable, verify

from .inputs import MEMORY, SEPARATOR, Target, fact

NOW = datetime(2026, 3, 9, tzinfo=UTC)
PLACES = [layout.CONTINUITY, layout.POLICY, layout.INDEX, layout.VISION, layout.skill_path("a")]
PLACES += [layout.log_path("2026-03-02-100000"), layout.thread_path("a-b"), layout.archive_path("2026-01-01")]


def readers(data: bytes) -> None:
    """Any bytes, in any memory file, load, lint and come back unchanged."""
    memory = Memory(Overlay({layout.CONTINUITY: b"", PLACES[len(data) % len(PLACES)]: data}))
    engine.check(Subject(memory, Change(Memory(Overlay(dict.fromkeys(memory.paths, data[1:]))))))
    assert Source.decode(data).splice([]) == data
    for each in memory.by_id.values():
        assert each.footer in each.block
        each.headline()


def writers(data: bytes) -> None:
    """On any continuity, a write is verified or refused. It never crashes."""
    logs = {layout.log_path(f"2026-03-0{day}-100000"): b"# Log\n" for day in (3, 4)}
    memory = Memory(Overlay({layout.CONTINUITY: data, layout.POLICY: b"- archive_window: 1", **logs}))
    first = next(iter(memory.by_id), "a-b")
    plans: list[Callable[[Draft], object]] = [
        lambda draft: review.plan(draft, lambda since, paths: set()),
        lambda draft: repairs._fix(draft, set(repairs.FIXES) - set(repairs._REWORDING)),
        lambda draft: facts.supersede(draft, first, "Other words."),
        lambda draft: threads.close(draft, first, "Done."),
        threads.migrate,
    ]
    with suppress(MemtendError):
        require_readable(memory)
        plans[len(data) % len(plans)](draft := Draft(memory, "Codex", NOW))
        verify(draft)


def quoting(data: bytes) -> None:
    """Any text can be stored, and forges nothing."""
    text = data.decode("utf-8", "ignore").replace("\0", "")
    draft = Draft(Memory(Overlay({layout.CONTINUITY: b"## Key Decisions\n"})), "Codex", NOW)
    with suppress(MemtendError):
        threads.open_thread(draft, text, "a-b")
        threads.close(draft, "a-b", text)
        facts.add(draft, text, "c-d")
        finish_log.plan(draft, lambda since: [], text, status=text)
    if len(draft.memory.live) == 2:
        verify(draft)
        assert [log.names for log in draft.memory.logs] == [["a-b", "c-d"]]


def redactor(data: bytes) -> None:
    """Spans are in order, and nothing is left to find after redaction."""
    text = data.decode("utf-8", "surrogateescape")
    edges = [0, *(edge for secret in scan(text) for edge in secret[:2]), len(text)]
    assert edges == sorted(edges)
    assert not scan(redact(text)[0], waivers=False)
    suspicious(text)


def merging(data: bytes) -> None:
    """A clean merge keeps each fact that a side added."""
    base, ours, theirs, *_ = [*data.split(SEPARATOR), b"", b""]
    with suppress(MemtendError):
        merged = merge(layout.CONTINUITY, base, ours, theirs)
        added = (_ids(ours) | _ids(theirs)) - _ids(base)
        assert merged.clashes or all(name.encode() in merged.data for name in added)


def importing(data: bytes) -> None:
    names = [
        "CLAUDE.md",
        ".cursor/rules/a.mdc",
        "docs/adr/0001-a.md",
        ".aider.chat.history.md",
        "memory-bank/progress.md",
    ]
    name = names[len(data) % len(names)]
    with suppress(MemtendError):
        reading.read(Document(name, Source(data.decode("utf-8", "ignore")).text, sources.match(name).form))


def _ids(data: bytes) -> set[str]:
    return {each.id for each in FactFile.parse(layout.CONTINUITY, Source.decode(data)).facts}


_LOG = b"# Session\n**Agent:** a\n```\nx\n```\n## Memory References\n- Created: a-b (x), `c`\n"
_TEXTS = [
    MEMORY,
    _LOG,
    b"---\nname: a\nglobs: *.py\n---\n# 1. A\n## Status\nAccepted\n",
    b"| id | file |\n|--|--|\n| a | b |",
]
_SYNTAX = (
    b'curl -u a:b https://a:b@c.io/?key=1 password="x" --token y <secret>z</secret> /home/a +1 (212) Bearer ${A:-b}'
)

TARGETS = {
    "readers": Target(readers, _TEXTS),
    "writers": Target(writers, [MEMORY]),
    "quoting": Target(quoting, _TEXTS),
    "redactor": Target(redactor, [_SYNTAX]),
    "merge": Target(merging, [SEPARATOR.join([MEMORY, MEMORY + fact("e-f", "y"), fact("g-h", "z") + MEMORY])]),
    "import": Target(importing, _TEXTS),
}
