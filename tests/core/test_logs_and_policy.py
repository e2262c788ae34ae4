import pytest

from memtend.core.state import Stamp
from tests.support import CONTINUITY, log, memory_of

LOG = "memory/sessions/2026-03-02-100000.md"
POLICY = "memory/decay-policy.md"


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


@pytest.mark.parametrize(
    "text",
    [
        "<!-- was archive_window: 5 -->\n- **archive_window:** 30\n",
        "# was archive_window: 5\n* `archive_window`: 30 sessions  # why\n",
        "- review_every: 10\n    # was archive_window: 5\n- archive_window:\t30 (was 5)\n",
        "```\n- archive_window: 5\n```\n| archive_window | 30 |\n",
    ],
)
def test_policy_values(text):
    memory = memory_of({POLICY: text})
    assert (memory.policy.archive_window, memory.policy_faults) == (30, [])


@pytest.mark.parametrize("value", ["many", "-3", "2.5", "1,000", "20 days", ""])
def test_a_bad_policy_value_is_an_error_and_the_default_holds(value):
    memory = memory_of({POLICY: f"# Policy\n- archive_window: {value}\n"})
    assert (memory.policy.archive_window, [fault[:2] for fault in memory.policy_faults]) == (20, [(2, True)])


def test_a_near_miss_key_is_a_warning():
    (fault,) = memory_of({POLICY: "- archive-window: 5\n- tier: core\n- colour: 3\n"}).policy_faults
    assert (fault.is_error, fault.help) == (False, 'did you mean "archive_window"?')


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-09 | through 2026-03-09-101500",
        "2026-03-09 | 2026-03-09-101500.md (all confirmed)",
        "2026-03-09 (through `2026-03-09-101500`)  # by hand",
    ],
)
def test_stamps(value):
    memory = memory_of({CONTINUITY: f"## Project State\n\n- **last_review**: {value}\n"})
    assert Stamp.parse(memory.state_value("last_review")) == ("2026-03-09", "2026-03-09-101500")


@pytest.mark.parametrize("text", ["- archive_window 30", "- archive_window - 30  # why"])
def test_a_setting_with_no_colon(text):
    assert memory_of({POLICY: text}).policy.archive_window == 30


def test_a_fenced_list_under_a_real_heading_counts():
    assert names(log("```\nReferenced: a-b\n```")) == {"a-b"}


def test_a_description_is_no_list():
    references = memory_of({LOG: log("- `a-b` (reactivated): cross-vendor + cross-machine.")}).logs[0].references
    assert [each.id for each in references] == ["a-b"]
