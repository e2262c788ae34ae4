import pytest

from memtend.core.markdown import is_placeholder


@pytest.mark.parametrize(
    "text",
    ["- (none yet)\n", "_None._", "N/A", "* TBD", "Nothing at the moment.", "No open threads yet", "(none; see below)"],
)
def test_placeholders(text):
    assert is_placeholder(text)


@pytest.mark.parametrize(
    "text", ["- No ORM.", "No tests yet.", "None of the jobs retry.", "Empty carts expire.", "- None.\n  But soon."]
)
def test_a_fact_is_no_placeholder(text):
    assert not is_placeholder(text)
