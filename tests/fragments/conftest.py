import pytest

from tests.fragments.team import Team


@pytest.fixture
def team(tmp_path):
    return Team.create(tmp_path / "repo")
