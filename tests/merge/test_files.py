"""One file, three versions."""

import pytest

from memtend.core.errors import Refusal
from memtend.merge.files import merge
from tests.support import CONTINUITY, SKELETON, continuity, fact

A, B, C, X, Y = (fact(f"fact-{name}") for name in "abcxy")
BASE = continuity(A + B)
ARCHIVE, INDEX, THREAD = "memory/archive/2026-Q1.md", "memory/archive/INDEX.md", "memory/open-threads/thread-a-b.md"


def merged(base, ours, theirs, path=CONTINUITY):
    result = merge(path, base.encode(), ours.encode(), theirs.encode())
    assert result.clashes == []
    return result.data.decode()


def both_ways(base, ours, theirs, path=CONTINUITY):
    text = merged(base, ours, theirs, path)
    assert text == merged(base, theirs, ours, path)
    return text


def clashes(base, ours, theirs, path=CONTINUITY):
    found = [
        [(each.kind, each.name) for each in merge(path, base.encode(), one.encode(), other.encode()).clashes]
        for one, other in ((ours, theirs), (theirs, ours))
    ]
    assert found[0] == found[1]
    return found[0]


def used(block, uses=2, day="2026-03-05", tier="active"):
    return block.replace("2026-03-02 | uses: 1 | tier: working", f"{day} | uses: {uses} | tier: {tier}")


def indented(block):
    return "".join(f"  {line}" for line in block.splitlines(keepends=True))


def test_additions_at_one_place_are_both_kept_ours_first():
    assert merged(BASE, continuity(A + X + B), continuity(A + Y + B)) == continuity(A + X + Y + B)
    assert merged(BASE, continuity(X + A + B), continuity(Y + A + B)) == continuity(X + Y + A + B)
    assert merged(SKELETON, continuity(X), continuity(Y)) == continuity(X + Y)


def test_a_spaced_list_stays_spaced():
    base, ours, theirs, both = (continuity("\n".join([A, B, *more])) for more in ([], [X], [Y], [X, Y]))
    assert merged(base, ours, theirs) == both


def test_bullets_without_footers():
    base = continuity("- Plain one.\n- Plain two.\n")
    ours, theirs = (
        continuity("- Plain one, edited.\n- Plain two.\n- Mine.\n"),
        continuity("- Plain one.\n- Yours.\n- Plain two.\n"),
    )
    assert both_ways(base, ours, theirs) == continuity("- Plain one, edited.\n- Yours.\n- Plain two.\n- Mine.\n")
    assert clashes(base, base.replace("Plain one", "Wholly new"), base.replace("Plain one", "Quite other")) == [
        ("text", "")
    ]
    assert clashes(base, base.replace("Plain one", "Plain uno"), continuity("- Plain two.\n")) == [("text", "")]


def test_a_placeholder_gives_way_to_both():
    assert merged(continuity("- (none yet)\n"), continuity("- Mine.\n"), continuity(Y)) == continuity("- Mine.\n" + Y)


def test_prose_merges_as_text():
    base = continuity("one\ntwo\nthree\n\n" + A)
    assert both_ways(base, base.replace("one\ntwo", "1\ntwo"), base.replace("three", "3")) == continuity(
        "1\ntwo\n3\n\n" + A
    )
    table = "| Name | Role |\n|---|---|\n"
    assert merged(table, table + "| a | x |\n", table + "| b | y |\n") == table + "| a | x |\n| b | y |\n"


def test_a_fence_with_an_example_footer_is_prose():
    fence = f"```\n{A}\n{X}```\n\n"
    assert merged(continuity(A), continuity(fence + A), continuity(used(A) + X)) == continuity(fence + used(A) + X)


def test_a_moved_fact_stays_one_fact_and_takes_the_edit():
    reworded = fact("fact-a", "Reworded.")
    assert both_ways(BASE, continuity(B, invariants=A), continuity(reworded + B)) == continuity(B, invariants=reworded)


def test_an_addition_does_not_follow_its_neighbour_into_another_section():
    assert both_ways(BASE, continuity(A, invariants=B), continuity(A + B + X)) == continuity(A + X, invariants=B)


def test_of_two_moves_the_one_into_the_invariants_holds():
    assert both_ways(BASE, continuity(A, invariants=B), continuity(A, threads=B)) == continuity(A, invariants=B)


def test_sections_renamed_reordered_added_and_removed():
    one, two, new = f"## One\n\n{A}", f"## Two\n\n{B}", "## New\n\n"
    base, added = f"{one}\n{two}", f"{one}{X}\n{two}"
    assert both_ways(base, base.replace("One", "First"), added) == added.replace("One", "First")
    assert both_ways(base, f"{two}\n{one}", added) == f"{two}\n{one}{X}"
    assert both_ways(base, f"{two}\n## First\n\n{A}", added) == f"{two}\n## First\n\n{A}{X}"
    assert both_ways(base, two, added) == f"## One\n\n{X}\n{two}"
    assert merged(base, f"{base}\n{new}{X}", f"{new}{Y}\n{base}") == f"{base}\n{new}{X}{Y}"
    assert clashes(base, base.replace("One", "First"), base.replace("One", "Uno")) == [("text", "")]


def test_nested_facts_merge_apart_from_their_parent():
    base = continuity(A + indented(B))
    ours, theirs = continuity(used(A) + indented(B + X)), continuity(A + indented(used(B)) + Y)
    assert both_ways(base, ours, theirs) == continuity(used(A) + indented(used(B) + X) + Y)
    reworded = fact("fact-b", "Reworded.")
    assert both_ways(base, continuity(B), continuity(A + indented(reworded))) == continuity(reworded)


def test_a_parent_whose_footer_follows_its_children():
    text, footer = A.splitlines(keepends=True)
    base = continuity(text + indented(B) + footer)
    ours, theirs = continuity(text + indented(used(B)) + footer), continuity(text + indented(B) + used(footer))
    assert both_ways(base, ours, theirs) == continuity(text + indented(used(B)) + used(footer))


def test_counters_take_the_larger_and_marks_hold():
    assert both_ways(A, used(A, 10, "2026-03-04"), used(A, 9, "2026-03-07")) == used(A, 10, "2026-03-07")
    for tier in ("core", "superseded"):
        assert both_ways(A, fact("fact-a", tier=tier), used(A)) == used(A, tier=tier)
    assert both_ways(A, fact("fact-a", owner="ops"), used(A)) == used(fact("fact-a", owner="ops"))
    assert both_ways(A, fact("fact-a", "Reworded."), used(A)) == used(fact("fact-a", "Reworded."))


def test_a_wrapped_footer_and_a_comment_after_it_survive():
    base = A.replace(" | uses", "\n  | uses") + "  <!-- checked by ops -->\n"
    ours, theirs = base.replace("uses: 1", "uses: 4"), base.replace("working", "core")
    assert both_ways(base, ours, theirs) == ours.replace("working", "core")


def test_a_malformed_footer_blocks_only_its_own_fact():
    broken = A.replace(" -->", "")
    assert merged(broken + B, broken + B + X, broken + B + Y) == broken + B + X + Y
    assert clashes(broken, used(broken), used(broken, 3)) == [("field", "fact-a")]


def test_a_repeated_id_keeps_its_copies_apart():
    twin = fact("fact-a", "Another wording.")
    assert both_ways(A + twin + B, A + used(twin) + B, twin + B) == used(twin) + B
    assert clashes(A + twin, A, twin) == [("wording", "fact-a")]


def superseded(by):
    return fact("fact-a", tier="superseded", superseded_by=by)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "kind"),
    [
        (A, fact("fact-a", "Port 80."), fact("fact-a", "Port 8080."), "wording"),
        ("", fact("fact-a", "Port 80."), fact("fact-a", "Port 8080."), "wording"),
        (fact("fact-a", "1\n  2\n  3"), fact("fact-a", "one\n  2\n  3"), fact("fact-a", "1\n  2\n  three"), "wording"),
        (A, superseded("fact-x"), superseded("fact-y"), "supersession"),
        (A, superseded("fact-x"), fact("fact-a", tier="superseded"), "supersession"),
        (A, superseded("fact-x"), fact("fact-a", tier="core"), "field"),
        (A, fact("fact-a", owner="ops"), fact("fact-a", owner="web"), "field"),
        (A, fact("fact-a", "Reworded."), "", "removal"),
        (A, fact("fact-a", tier="core"), "", "removal"),
        (A, fact("fact-a", tier="superseded"), "", "removal"),
        (A, superseded("fact-elsewhere"), "", "removal"),
    ],
)
def test_a_clash_has_markers_around_that_fact_alone(base, ours, theirs, kind):
    versions = continuity(B + base + C), continuity(X + B + ours + C), continuity(B + theirs + C + Y)
    assert clashes(*versions) == [(kind, "fact-a")]
    result = merge(CONTINUITY, *(text.encode() for text in versions))
    assert result.data.decode() == continuity(f"{X}{B}<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n{C}{Y}")
    assert result.data.decode().split("\n")[result.clashes[0].line - 1] == "<<<<<<< ours"


def test_a_removal_beats_counters_and_a_supersession_that_the_successor_records():
    assert both_ways(A + B, B, used(A) + B) == B
    successor = fact("fact-x", supersedes="fact-a")
    assert both_ways(A + B, B, superseded("fact-x") + B + successor) == B + successor
    assert clashes(BASE, continuity(B), continuity(B, invariants=A)) == [("removal", "fact-a")]


def test_stamps_take_the_later_value_and_status_is_for_a_person():
    early, late = (
        SKELETON.replace("(none yet)", f"2026-03-09 | through 2026-03-09-{time}") for time in (101500, 111500)
    )
    assert both_ways(SKELETON, early.replace("beta", "live"), late) == late.replace("beta", "live")
    assert clashes(SKELETON, early.replace("beta", "live"), late.replace("beta", "paused")) == [("state", "status")]
    harvests = [SKELETON.replace("yet)\n", f"yet)\n- **last_harvest:** 2026-03-0{day}\n") for day in (1, 2)]
    assert both_ways(SKELETON, *harvests) == harvests[1]


def thread(*entries, box=" ", text="Ship it.", id="a-b"):
    return fact(id, "\n  ".join([f"[{box}] {text}", *entries]))


U1, U2, U3 = (f"Update 2026-03-0{day}: step {day}" for day in (3, 4, 5))
CLOSED = "Closed 2026-03-04: done"


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (thread(U1, U3), thread(U1, U2), thread(U1, U2, U3)),
        (thread(U1, CLOSED, box="x"), thread(U1, U3), thread(U1, U3, CLOSED, box="x")),
        (thread(CLOSED, box="x"), thread(U1, U2), thread(U2, CLOSED, box="x")),
        (thread(U1, box="x"), thread(U1, text="Ship it soon."), thread(U1, box="x", text="Ship it soon.")),
        (thread(U1, U2), thread(U1, U2, U3), thread(U1, U2, U3)),
    ],
)
def test_a_thread_advanced_on_both_sides(ours, theirs, expected):
    assert both_ways(thread(U1), ours, theirs, THREAD) == expected


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (thread(), thread(text="One."), thread(text="Other.")),
        (thread(), thread(CLOSED, box="x"), thread("Dropped 2026-03-04: no need", box="x")),
        (thread(U1), thread(U1 + " of two"), thread(U1 + " of three")),
        (thread(box="x"), thread(), thread(box="x", text="Shipped.")),
    ],
)
def test_a_thread_that_a_person_must_settle(base, ours, theirs):
    assert clashes(base, ours, theirs, THREAD) == [("wording", "a-b")]


def test_updates_that_reached_a_closed_thread_by_different_merges():
    base, ours, theirs, both = (thread(*more, CLOSED, box="x") for more in ([], [U2], [U1], [U1, U2]))
    assert both_ways(base, ours, theirs, THREAD) == both


def test_two_reviews_open_one_thread_with_different_lists():
    def opened(listing, origin):
        return thread(listing, id="close-stalled-threads-20260309").replace(" -->", f" | origin: {origin} -->")

    ours, theirs = opened("`a-a`, `b-b`", "2026-03-09-110000"), opened("`b-b`, `c-c`", "2026-03-09-100000")
    assert both_ways("", ours, theirs, THREAD) == opened("`a-a`, `b-b`, `c-c`", "2026-03-09-100000")


def review(agent, *blocks):
    return f"\n## 2026-03-09 ({agent})\n\n### From Key Decisions\n\n" + "\n".join(blocks)


@pytest.mark.parametrize("base", ["", "# Archive\n" + review("earlier", C)])
def test_a_fact_archived_on_both_sides_appears_once(base):
    top = base or "# Archive\n"
    ours = top + review("one", A, B)
    assert merged(base, ours, top + review("two", used(B), X), ARCHIVE) == top + review("one", A, used(B)) + review(
        "two", X
    )
    assert merged(base, ours, top + review("two", B, A), ARCHIVE) == ours


def test_a_fact_archived_anew_outlives_the_removal_of_its_old_copy():
    base = review("one", A, B)
    assert both_ways(base, review("one", B), review("one", B) + review("two", A), ARCHIVE).count("id: fact-a") == 1


@pytest.mark.parametrize(
    ("top", "line"),
    [("# Index\n\n", "- fact-{} — about it — {} — 2026-Q1.md\n"), ("| id | why |\n|---|---|\n", "| fact-{} | {} |\n")],
)
def test_index_lines_merge_by_id(top, line):
    a, b, c, x = (line.format(name, "faded") for name in "abcx")
    replaced = line.format("b", "superseded by fact-y")
    assert merged(top + c, top + c + a + b, top + x + replaced + a, INDEX) == top + x + a + replaced


def test_both_sides_create_the_file():
    assert merged("", continuity(A + X), continuity(A + Y)) == continuity(A + X + Y)


@pytest.mark.parametrize(
    "save",
    [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, lambda text: text.removesuffix("\n")],
)
def test_the_way_a_file_is_saved_survives(save):
    assert merged(save(A), save(A + X), save(A + Y)) == save(A + X + Y)
    assert merged(A, A + X, save(A + Y)) == save(A + X + Y)
    assert both_ways(A, save(A), used(A)) == save(used(A))


def test_mixed_endings_and_foreign_bytes_stay_where_they_are():
    odd = A.replace("\n", "\r\n").encode().replace(b"All", b"Caf\xe9") + (B + C).encode()
    assert merge(CONTINUITY, odd, odd + X.encode(), odd + Y.encode()).data == odd + (X + Y).encode()


def test_utf_16_is_refused():
    with pytest.raises(Refusal, match="not UTF-8"):
        merge(CONTINUITY, A.encode(), (A + X).encode("utf-16"), (A + Y).encode())


def test_files_that_hold_no_facts_merge_as_text():
    assert clashes("", "- active_window: 5\n", "- active_window: 9\n", "app/memory/decay-policy.md") == [("text", "")]


def test_a_result_that_markdown_would_misread_falls_back_to_text():
    child = indented(indented(Y))
    base = "## One\n\n" + A + indented(B)
    assert clashes(base, "## One\n", base + child) == [("text", "")]
