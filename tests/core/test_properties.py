from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.core.decay import Decay
from memtend.core.text import Source, Splice
from memtend.lint import engine
from memtend.lint.rule import Change, Subject
from tests.support import CONTINUITY, fact, memory_of

PIECES = [
    *["- ", "* ", "1. ", "  ", "\t", "> ", "[ ] ", "[x] ", "\n", "\n\n", "\r\n", "\r", "```", "`", "~~~", "---\n"],
    *["<!--", "-->", "<!-- id: a-b", " | tier: core", "## ", "Memory References", "Project State", "**status:** "],
    *[
        "é",
        "名",
        "\ufeff",
        "\0",
        "\xa0",
        "\x0c",
        "(",
        ")",
        "|",
        "name: ",
        "<<<<<<< ",
        fact("a-b"),
        fact("c-d", "[ ] x"),
    ],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
contents = texts.map(str.encode) | st.binary(max_size=40)
PATHS = [
    CONTINUITY,
    *["memory/vision.md", "memory/decay-policy.md", "memory/archive/INDEX.md", "memory/archive/2026-Q1.md"],
    *["memory/sessions/2026-03-02-100000.md", "memory/open-threads/thread-a-b.md", "agent-skills/x/SKILL.md"],
]


@settings(max_examples=400)
@given(contents, contents)
def test_any_content_loads_and_lints(data, earlier):
    memory, before = (memory_of(dict.fromkeys(PATHS, each)) for each in (data, earlier))
    findings = engine.check(Subject(memory, Change(before)))
    assert all(found.line >= 1 and found.message and found.help for found in findings)
    for each in memory.live:
        assert each.footer in each.block
        assert len(each.headline()) <= 90
        assert Decay(memory).standing(each).reason


@settings(max_examples=300)
@given(contents)
def test_loading_then_writing_gives_the_same_bytes(data):
    assert Source.decode(data).splice([]) == data


@given(texts, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_writing_each_block_back_in_its_place_gives_the_same_bytes(text, newline, bom):
    data = (bom + text.replace("\r", "").replace("\n", newline)).encode()
    file = memory_of({CONTINUITY: data}).continuity
    for block in (*file.facts, *file.bullets):
        assert file.source.splice([Splice(*block.span, file.source.text[block.start : block.end])]) == data


def test_a_splice_leaves_mixed_line_endings_alone():
    source = Source.decode(b"\xef\xbb\xbfa\r\nb\nc\r\nd")
    assert source.splice([Splice(4, 5, "x\ny")]) == b"\xef\xbb\xbfa\r\nb\nx\r\ny\r\nd"
