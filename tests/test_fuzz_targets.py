"""The fuzzer is not part of CI, so this keeps its targets in step with the code."""

import pytest

from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_keeps_its_promises_on_its_seeds(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target = TARGETS[name]
    assert target.seeds
    for data in target.inputs():
        target.check(data)
