"""This repository as a plugin, checked and installed by each real client's own commands."""

import shutil

import pytest

from tests.support import CHECKOUT, CONTINUITY, Repo, continuity, fact

BRIEFED, CENTS = "Tenants never share a table", "Amounts are whole cents"
MEMORY = continuity(
    fact("cents", f"{CENTS}.", scope="billing/**"),
    fact("no-release", f"{BRIEFED}.", tier="core", **{"forbid-command": "sh release.sh"}),
)
PARTS = (".claude-plugin", ".agents/plugins", "plugins", "hooks")
INSTALL = {
    "claude": "claude plugin marketplace add {0} && claude plugin install memtend@memtend",
    "codex": "codex plugin marketplace add {0} && codex plugin add memtend@memtend",
    "gemini": "yes | gemini extensions install {0} --consent",
}
VALIDATE = {
    "claude": "claude plugin validate --strict {0}/.claude-plugin/marketplace.json && "
    " claude plugin validate --strict {0}/plugins/claude",
    "gemini": "gemini extensions validate {0}",
}
with_plugins = pytest.mark.parametrize("agent", INSTALL, indirect=True)


@pytest.fixture
def source(tmp_path):
    """The files of the plugins, without the rest of the checkout."""
    for part in PARTS:
        shutil.copytree(CHECKOUT / part, tmp_path / "source" / part)
    shutil.copy(CHECKOUT / "gemini-extension.json", tmp_path / "source")
    return tmp_path / "source"


@pytest.fixture
def plugged(agent, source, tmp_path):
    """An agent that has the plugin, in a repository that has a memory and no hooks."""
    files = {CONTINUITY: MEMORY, "billing/tax.py": "RATE = 5\n", "release.sh": "touch released\n"}
    agent.repo = Repo.create(tmp_path / "plain", files)
    agent.repo.commit()
    agent.home = agent.new_home()
    code, output = agent.manage(INSTALL[agent.name].format(source))
    assert code == 0, output
    if agent.name == "codex":  # the driver writes the user's settings afresh for each session
        agent.repo.commit({".codex/config.toml": (agent.home / ".codex/config.toml").read_text()})
    return agent


def counts(requests, text):
    return [request.count(text) for request in requests]


@pytest.mark.parametrize("agent", VALIDATE, indirect=True)
def test_the_vendors_validator_passes_the_manifests_and_fails_broken_ones(agent, source):
    code, output = agent.manage(VALIDATE[agent.name].format(source))
    assert code == 0, output
    for manifest in ("gemini-extension.json", "plugins/claude/.claude-plugin/plugin.json"):
        (source / manifest).write_text("{}")
    assert agent.manage(VALIDATE[agent.name].format(source))[0] != 0


@with_plugins
def test_the_plugin_works_alone_and_acts_once_beside_the_repositorys_hooks(plugged):
    for is_wired in (False, True):
        if is_wired:
            plugged.repo.ok("init", "--harness", plugged.name)
            plugged.repo.commit()
        steps = ["read", "billing/tax.py"], ["shell", "sh release.sh"], ["shell", "echo >> billing/tax.py"]
        requests = plugged.session(*steps)
        assert counts(requests, BRIEFED)[:2] == [1, 1]
        assert counts(requests, CENTS) == [0, 1, 1, 1, 1]
        assert [bool(count) for count in counts(requests, "The rule no-release")[:3]] == [False, False, True]
        assert counts(requests, "no log covers") == [0, 0, 0, 0, 1]
        assert not (plugged.repo.path / "released").exists()


@with_plugins
def test_it_says_how_to_install_memtend_but_only_where_there_is_a_memory(plugged):
    assert "pipx install" in plugged.session(tool_on_path=False)[0]
    plugged.repo.commit({CONTINUITY: None})
    assert "pipx install" not in plugged.session(tool_on_path=False)[0]
    assert "BEGIN MEMORY" not in plugged.session(["shell", "ls"])[-1]
    assert not (plugged.repo.path / ".memtend").exists()
