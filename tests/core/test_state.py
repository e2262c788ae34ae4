import pytest

from memtend.core.state import Stamp
from tests.support import CONTINUITY, memory_of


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
