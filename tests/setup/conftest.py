import shutil

import pytest

from tests.support import Repo

_ENABLED = []


@pytest.fixture
def empty(tmp_path):
    """A repository with no memory and no commit, at an awkward path."""
    return Repo.create(tmp_path / "my café [1]")


@pytest.fixture
def enabled(tmp_path, tmp_path_factory):
    """After init and a first commit. That is done once, and copied."""
    if not _ENABLED:
        first = Repo.create(tmp_path_factory.mktemp("enabled"))
        first.ok("init")
        first.git("add", "-A")
        first.git("commit", "-qm", "Enable memory", "--no-verify")
        _ENABLED.append(first.path)
    return Repo(shutil.copytree(_ENABLED[0], tmp_path / "my repo", symlinks=True))
