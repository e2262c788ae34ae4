import pytest

from tests.support import log, memory_of

LOG = "memory/sessions/2026-03-02-100000.md"


def names(text):
    return set(memory_of({LOG: text}).logs[0].names)


@pytest.mark.parametrize(
    "heading",
    [
        "## Memory references",
        "### Memory References:",
        "## Memory References (addendum)",
        "## 🧠 **Memory References**",
        "**Memory References:**",
        "Memory References\n-----------------",
    ],
)
def test_headings_that_count(heading):
    assert names(f"# Session\n\n{heading}\n\n- Referenced: a-b\n\n## Next\n\nc-d\n") == {"a-b"}


def test_two_sections_both_count():
    assert names(log("- a-b") + "\n## Notes\n\nx-y\n\n## Memory References (addendum)\n- c-d\n") == {"a-b", "c-d"}


@pytest.mark.parametrize(
    "summary",
    ["```\n## Memory References\n- a-b\n```", "Put it under ## Memory References as a-b.", "## Memory Review\n- a-b"],
)
def test_mentions_elsewhere_are_not_uses(summary):
    assert names(log(summary=summary)) == set()


def test_an_open_fence_does_not_hide_the_references():
    assert names(log("- Referenced: a-b", summary="```\nnever closed")) == {"a-b"}


def test_any_label_and_markup_counts():
    text = "- **Relied on:** `a-b`, [[c-d]] (and e-f too),\n  release-4.6.1-patch.\n- Superseded: g-h → i-j"
    assert names(log(text)) == {"a-b", "c-d", "e-f", "release-4.6.1-patch", "g-h", "i-j"}


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("- Referenced: a-b, redis", True),
        ("- redis (for the cache)", True),
        ("- We weighed `redis` again", True),
        ("- Referenced: a-b (we no longer run redis)", False),
        ("- Referenced: nothing but we talked of redis", False),
    ],
)
def test_a_one_word_id_counts_only_where_it_stands_as_one(text, counts):
    assert ("redis" in names(log(text))) == counts


def test_only_dated_files_are_logs():
    others = ["sessions/INDEX.md", "sessions/README.md", "open-threads/README.md", "imported/2026-01-01-000000.md"]
    memory = memory_of({LOG: log(), **{f"memory/{name}": "x" for name in others}})
    assert ([each.path for each in memory.logs], memory.thread_files) == ([LOG], [])


def test_a_fenced_list_under_a_real_heading_counts():
    assert names(log("```\nReferenced: a-b\n```")) == {"a-b"}


def test_a_description_is_no_list():
    references = memory_of({LOG: log("- `a-b` (reactivated): cross-vendor + cross-machine.")}).logs[0].references
    assert [each.id for each in references] == ["a-b"]
