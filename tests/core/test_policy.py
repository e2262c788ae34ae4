import pytest

from tests.support import memory_of

POLICY = "memory/decay-policy.md"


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


@pytest.mark.parametrize("text", ["- archive_window 30", "- archive_window - 30  # why"])
def test_a_setting_with_no_colon(text):
    assert memory_of({POLICY: text}).policy.archive_window == 30
