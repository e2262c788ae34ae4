import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support import CONTINUITY, SHARED, SKELETON, Repo

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

collect_ignore = ["clients"]  # slow, and fetched from npm: `make test-clients` names them

_FOREIGN = (
    "GIT_",
    "MEMTEND_",
    "AGENT_MEMORY_",
    "XDG_",
    "CLAUDE",
    "CODEX_",
    "CURSOR_",
    "GEMINI_",
    "COPILOT_",
    "OPENCODE",
)
_GIT_CONFIG = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a home of its own, and sees nothing of the machine's git, agent or cache settings."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_FOREIGN) or name in ("AI_AGENT", "NO_COLOR", "APPDATA", "LOCALAPPDATA"):
            monkeypatch.delenv(name)
    (folder / ".gitconfig").write_text(_GIT_CONFIG)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("MEMTEND_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    return folder


@pytest.fixture
def repo(tmp_path):
    """A repository with an empty memory and no commit."""
    return Repo.create(tmp_path / "repo", {CONTINUITY: SKELETON})


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real memories and schemas in ../shared are not here")
    return SHARED


@pytest.fixture
def corpus(shared, tmp_path):
    """Clones a real memory by name."""

    def clone(name):
        Repo(tmp_path).git("clone", "-q", str(shared / "corpus" / f"{name}.bundle"), name)
        return Repo(tmp_path / name)

    return clone
