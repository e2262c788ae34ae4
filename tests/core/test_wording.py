import pytest

from memtend.core import wording
from memtend.report import fact_changes


@pytest.mark.parametrize("text", ["Lint covers `src/**/*.py` only.", "Lint covers src/**/*.py only.", "It is 2**8."])
def test_a_headline_keeps_stars_that_are_not_bold(text):
    assert wording.headline(f"**Scope:** {text}") == f"Scope: {text}"


def test_a_space_in_code_is_a_change_and_wrapping_is_not():
    assert not wording.same("Split on `a  b`.", "Split on `a b`.")
    assert wording.same("Split on `a b`.", "Split on `a\nb`.")


def test_a_formatters_emphasis_is_no_rewording():
    assert not fact_changes.is_reworded("Retry *once* only.", "Retry _once_ only.")
