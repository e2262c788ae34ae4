"""OpenCode's plugin file: how it is wired, and what it does when Node calls it as OpenCode would."""

import json
import shutil

import pytest

from memtend.setup import harness_wiring
from tests.hooks.agents import spooled, wire
from tests.support import CONTINUITY, continuity, fact

PLUGIN = ".opencode/plugins/memtend.js"
MEMORY = continuity(
    fact("cents", "Amounts are whole cents.", scope="billing/**")
    + fact("no-print", "Use the logger.", **{"forbid-text": "print("})
)
# Makes each call in turn, and prints what became of its output, and the prompts that the plugin sent.
HOST = """
import { Memtend } from "./memtend.mjs";
const prompts = [], outputs = [];
const session = { get: async () => ({ data: {} }), promptAsync: async ({ body }) => prompts.push(body) };
const hooks = await Memtend({ client: { session }, directory: process.cwd() });
for (const [name, input, output] of JSON.parse(process.argv[2])) {
  outputs.push(await hooks[name](input, output).then(() => output, (error) => ({ thrown: error.message })));
}
console.log(JSON.stringify({ outputs, prompts }));
"""


@pytest.fixture
def project(repo):
    repo.commit({CONTINUITY: MEMORY, "billing/tax.py": "RATE = 5\nFLOOR = 5\n"})
    wire(repo, "opencode")
    return repo


@pytest.fixture
def host(project, tmp_path):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    (tmp_path / "memtend.mjs").write_text(project.read(PLUGIN))
    (tmp_path / "host.mjs").write_text(HOST)
    return lambda *calls: project.shell("node", str(tmp_path / "host.mjs"), json.dumps(calls)).json


def before(tool, **arguments):
    return "tool.execute.before", {"tool": tool, "sessionID": "s1", "callID": "c1"}, {"args": arguments}


def after(tool, output="", status=0, **arguments):
    call = {"tool": tool, "sessionID": "s1", "callID": repr(arguments), "args": arguments}
    return "tool.execute.after", call, {"output": output, "metadata": {"exit": status}}


def event(kind):
    return "event", {"event": {"type": kind, "properties": {"sessionID": "s1"}}}, {}


def test_each_edit_tool_is_under_the_rules(host):
    patch = "*** Begin Patch\n*** Add File: a.py\n+print(1)\n*** End Patch"
    outputs = host(
        before("edit", filePath="billing/tax.py", oldString="5", newString="print(5)", replaceAll=True),
        before("write", filePath="a.py", content="print(1)\n"),
        before("apply_patch", patchText=patch),
        before("write", filePath="a.py", content="log(1)\n"),
    )["outputs"]
    assert ["The rule no-print" in output.get("thrown", "") for output in outputs] == [True, True, True, False]


def test_an_edit_brings_its_fact_and_commands_are_captured_with_their_outcome(project, host):
    edit = after("edit", "Edited.", filePath="billing/tax.py", oldString="5", newString="6")
    commands = [after("bash", "", status, command=f"make t{status}") for status in (0, 2, None)]
    edited, *others = host(edit, *commands)["outputs"]
    assert edited["output"].startswith("Edited.\n\n") and "whole cents" in edited["output"]
    assert [output["output"] for output in others] == [""] * 3
    assert [row.get("outcome") for row in spooled(project)[1:]] == ["passed", "failed", "unfinished"]


def test_an_interrupted_turn_is_not_reminded_and_a_reminder_keeps_the_agent_and_model(project, host):
    message = {"id": "m1", "agent": "docs", "model": {"providerID": "p", "modelID": "m"}}
    said = "chat.message", {"sessionID": "s1"}, {"message": message, "parts": [{"type": "text", "text": "Go."}]}
    host(said)
    project.write({"billing/tax.py": "RATE = 6\n"})
    assert host(event("session.error"), event("session.idle"))["prompts"] == []
    (prompt,) = host(said, event("session.idle"), event("session.idle"))["prompts"]
    assert (prompt["agent"], prompt["model"]) == (message["agent"], message["model"])
    assert "no log covers" in prompt["parts"][0]["text"]


def test_a_file_of_the_users_own_is_left_alone(repo):
    repo.write({PLUGIN: "// My own way to call memtend.\n"})
    changes, (notice,) = harness_wiring.wire(str(repo.path), ["opencode"], False)
    assert changes == {} and "was not written by memtend" in notice
    assert harness_wiring.unwire(str(repo.path)) == ({}, [])


def test_a_restyled_plugin_stays_and_a_changed_one_is_told_of_and_replaced(project):
    root, ours = str(project.path), project.read(PLUGIN)
    project.write({PLUGIN: "\ufeff" + ours.replace('"', "'").replace("  ", "\t").replace(";\n", "\r\n")})
    assert harness_wiring.wire(root, ["opencode"], False) == ({}, [])
    project.write({PLUGIN: ours.replace("if (denial)", "if (!denial)")})
    ((_, problem),) = harness_wiring.probe(root)
    assert "run: memtend init --harness opencode" in problem
    project.ok("init")
    assert project.read(PLUGIN) == ours
