"""Facts and logs in files that are not read."""

import textwrap

import pytest

from memtend.lint import engine
from memtend.lint.rule import Subject
from tests.support import CONTINUITY, continuity, fact, log, memory_of


def unread(path, text):
    memory = memory_of({CONTINUITY: continuity(fact("known-one")), f"memory/{path}": text})
    return [found.fact for found in engine.check(Subject(memory), engine.choose(["unread-memory"]))]


@pytest.mark.parametrize(
    "path",
    [
        "facts/x.md",
        "Continuity.md",
        "continuity.md.orig",
        "instructions.md",
        "threads/thread-a-b.md",
        "open-threads/thread-a-b.txt",
        "open-threads/README.md",
        "sessions/notes.md",
        "archive/INDEX.md",
        "archive/2026-Q1.markdown",
    ],
)
def test_a_footer(path):
    assert unread(path, fact("a-b")) == ["a-b"]


@pytest.mark.parametrize("path", ["2026-03-02-100000.md", "session/2026-03-02-100000.md", "sessions/2026-03-02.txt"])
def test_a_misplaced_log(path):
    assert unread(path, log()) == [None]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("notes.md", f"```\n{fact('a-b')}{log()}```\n"),
        ("notes.md", f"Write `{fact('a-b').splitlines()[1].strip()}` below it.\n"),
        ("notes.md", "Like this:\n\n" + textwrap.indent(fact("a-b"), "    ")),
        ("template.md", fact("some-id", created="YYYY-MM-DD")),
        ("template.md", "# Session (TIME)\n\n## Memory References\n"),
        ("DECAY.md", fact("a-b")),
        ("imported/2026-03-02-old.md", log(summary=fact("a-b"))),
        ("sessions/2026-03-02-100000.md", log(summary=fact("a-b"))),
        ("continuity.md~", fact("known-one")),
        (".continuity.md.swp", f"\0\n{fact('a-b')}"),
    ],
)
def test_what_is_not_lost_memory(path, text):
    assert unread(path, text) == []
