"""What only OpenCode's plugin has to do for itself, in the real client."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from memtend.harnesses.opencode import OPENCODE

pytestmark = pytest.mark.parametrize("agent", ["opencode"], indirect=True)
INVARIANT, CENTS = "Tenants never share a table", "Amounts are whole cents"


@pytest.fixture
def shop(agent):
    agent.repo.write({"billing/tax.py": "RATE = 5\n"})
    agent.repo.ok("add", f"{INVARIANT}.", "--kind", "invariant")
    agent.repo.ok("add", f"{CENTS}, so invoices never round.", "--scope", "billing/**")
    agent.repo.ok("thread", "open", "Move to the new tax bands.")
    agent.repo.commit()
    return agent


def on_a_server(agent, actions, *steps):
    """The requests of a session that lasts. The first and the last of all are those of the one that starts it."""
    command = shlex.join([sys.executable, str(Path(__file__).with_name("opencode_server.py")), *actions])
    return agent.session(["shell", command], *steps)[1:-1]


def test_a_prompt_brings_its_fact_and_the_tools_are_as_the_module_says(shop):
    (request,) = shop.session(prompt="Why are invoice amounts whole cents?")
    assert request.count(CENTS) == 1
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in json.loads(request)["tools"]}
    words = OPENCODE.vocabulary
    assert tools["edit"]["properties"].keys() == {*words.path, *words.old, *words.new, *words.everywhere}
    assert tools["write"]["properties"].keys() == {*words.path, "content"}
    assert tools["bash"]["properties"].keys() >= {*words.folder, "command"}
    assert "memtend_recall" in tools
    assert shop.repo.git("status", "--porcelain") == ""


def test_the_stop_reminder_comes(shop):
    requests = on_a_server(shop, ["prompt", "await-reminder"], ["shell", "echo 'print(2)' >> app.py"])
    assert [request.count("no log covers") for request in requests] == [0, 0, 1]


def test_the_brief_outlasts_a_compaction_and_a_subagent_gets_a_smaller_one(shop):
    requests = on_a_server(shop, ["prompt", "compact", "prompt", "delegate"], ["read", "billing/tax.py"])
    assert [request.count(INVARIANT) for request in requests] == [1, 1, 1, 1]
    assert ["Checkpoint from before" in request for request in requests] == [False, False, True, False]
    assert ["new tax bands" in request for request in requests] == [True, True, True, False]
