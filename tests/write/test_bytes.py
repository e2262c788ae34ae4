"""A write changes the bytes that it means to, and users' text stays text."""

import difflib
import itertools
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.core import logs
from memtend.write import facts, finish_log, threads
from memtend.write.draft import Draft
from memtend.write.verify import verify
from tests.support import CONTINUITY, SKELETON, continuity, fact, memory_of

INDEX = "memory/archive/INDEX.md"
NOW = datetime(2026, 3, 9, tzinfo=UTC)


def indent(block):
    return "".join(f"  {line}\n" for line in block.splitlines())


@pytest.mark.parametrize(
    "block",
    [
        fact("a-b", marker="*"),
        fact("a-b", marker="1."),
        indent(fact("a-b")),
        fact("a-b", "Wrapped\n  over lines.\n\n  And a paragraph.").replace(" | uses", "\n  | uses"),
        fact("a-b").replace("  <!--", "<!--") + "<!-- checked -->\n",
    ],
)
def test_archiving_moves_one_fact_once(repo, block):
    before, after = fact("first-one") + "- A plain bullet\n", fact("last-one")
    wording = repo.write({CONTINUITY: continuity(before + block + after)}).memory.by_id["a-b"].text
    repo.ok("archive", "a-b", "a-b")
    assert repo.read() == continuity(before + after)
    assert [(each.id, each.text) for each in repo.memory.archived] == [("a-b", wording)]
    assert repo.findings() == []


def test_archiving_a_parent_leaves_the_fact_nested_in_it(repo):
    repo.write({CONTINUITY: continuity(fact("a-b") + indent(fact("c-d")) + fact("e-f"))}).ok("archive", "a-b")
    assert repo.read() == continuity(fact("c-d") + fact("e-f"))


def test_archiving_a_parent_leaves_a_nested_bullet_whose_id_is_bad(repo):
    repo.write({CONTINUITY: continuity(fact("a-b") + indent(fact("not an id")))}).ok("archive", "a-b")
    assert repo.read() == continuity(fact("not an id"))


def test_archiving_the_first_of_a_numbered_list(repo):
    text = "Steps:\n" + fact("a-b", marker="1.") + fact("c-d", marker="2.")
    repo.write({CONTINUITY: continuity(text)}).ok("archive", "a-b")
    assert repo.findings() == []


@pytest.mark.parametrize(("bom", "newline"), [("\ufeff", "\n"), ("", "\r\n")])
def test_only_the_intended_bytes_change(repo, bom, newline):
    saved = bom + continuity(fact("a-b", owner="ops") + fact("c-d")).replace("\n", newline).rstrip()
    repo.write({CONTINUITY: saved}).ok("add", "New\nthing.", "--id", "e-f")
    assert repo.read().replace(repo.memory.by_id["e-f"].block.replace("\n", newline), "") == saved


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("# Index\n\n- x-y — A — b — faded — 2026-Q1.md", "# Index\n\n- x-y — A — b — faded — 2026-Q1.md\n{line}"),
        ("# Index\n\n_(nothing archived yet)_\n", "# Index\n\n{line}"),
        ("# Index\r\n\r\n- (none yet)", "# Index\r\n\r\n{crlf}"),
        ("| id | File | Summary |\n|---|---|---|\n\nEnd.\n", "| id | File | Summary |\n|---|---|---|\n{row}\nEnd.\n"),
    ],
)
def test_index_entries_stay_whole(repo, index, expected):
    repo.write({CONTINUITY: continuity(fact("a-b", "A | b.")), INDEX: index}).ok("archive", "a-b")
    name = repo.memory.archived[0].path.rpartition("/")[2]
    line = f"- a-b — A | b. — faded — {name}"
    assert repo.read(INDEX) == expected.format(
        line=f"{line}\n", crlf=f"{line}\r\n", row=f"| a-b | {name} | A \\| b. |\n"
    )


def test_a_sections_placeholder_gives_way(repo):
    repo.write({CONTINUITY: continuity("(none yet)\n")}).ok("add", "New thing.", "--id", "a-b")
    assert repo.read() == continuity(repo.memory.by_id["a-b"].block)


def test_a_bullet_that_only_starts_like_a_placeholder_stays(repo):
    repo.write({CONTINUITY: continuity("- None - ever - of the *vendors*\n")}).ok("add", "New thing.")
    assert "- None - ever - of the *vendors*\n" in repo.read()


FORGERIES = [
    *[
        fact("forged-id"),
        "## Architectural Invariants",
        "## Memory References\n- Referenced: a-b",
        "**Memory References**",
    ],
    *[
        "-->",
        "<!--",
        "```",
        "~~~",
        "`",
        "\n",
        "\n\n",
        "    ",
        "\t",
        "- ",
        "1. ",
        "> ",
        "[ ] ",
        "---",
        "===",
        "<<<<<<< x",
    ],
    *["\r", "\u2028", "\x1b[2J", "<div>", "word", "***", logs.UNFINISHED],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FORGERIES), min_size=1, max_size=7).map("".join).filter(str.strip))
def test_text_forges_no_fact_heading_or_reference(text):
    draft = Draft(memory_of({CONTINUITY: continuity(fact("a-b"))}), "Codex", NOW)
    threads.open_thread(draft, text, "e-f")
    threads.update(draft, "e-f", text)
    threads.close(draft, "e-f", text)
    facts.add(draft, text, "c-d")
    finish_log.plan(draft, lambda since: [], text, status=text)
    verify(draft)
    memory = draft.memory
    assert {each.id: each.checkbox for each in memory.live} == {"a-b": "", "c-d": "", "e-f": "closed"}
    assert len(memory.continuity.sections) == SKELETON.count("## ")
    assert [(log.names, log.is_unfinished) for log in memory.logs] == [(["c-d", "e-f"], False)]
    assert "<!-- id: forged" not in "".join(memory.source(path).text for path in memory.paths)


def test_code_in_a_fact_is_kept_as_written(repo):
    text = "Release with `<!-- x -->`:\n\n```sh\n# build\nmake\n```\n\n- then tag"
    repo.ok("add", text, "--id", "a-b")
    assert repo.memory.by_id["a-b"].text == text


def test_parallel_additions_mostly_land_apart():
    base = continuity("".join(fact(f"old-{number}") for number in range(10)))

    def place(fact_id):
        draft = Draft(memory_of({CONTINUITY: base}), "Codex", NOW)
        facts.add(draft, "New.", fact_id)
        lines = draft.changes[CONTINUITY].decode().splitlines()
        return difflib.SequenceMatcher(None, base.splitlines(), lines).get_matching_blocks()[0].size

    pairs = list(itertools.combinations([place(f"topic-{number}") for number in range(40)], 2))
    assert sum(first != second for first, second in pairs) / len(pairs) > 0.85


def test_the_index_is_untouched(repo):
    repo.commit()
    repo.write({CONTINUITY: continuity(fact("a-b"))}).git("add", "-A")
    repo.write({CONTINUITY: continuity(fact("a-b") + fact("c-d"))})
    index = (repo.path / ".git/index").read_bytes()
    for command in (["add", "New thing."], ["log", "Done."], ["review"]):
        repo.ok(*command)
    assert (repo.path / ".git/index").read_bytes() == index
    assert ".memtend" not in repo.git("status", "--short")
