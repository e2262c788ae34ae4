"""A command that is still running has no outcome, so it cannot make a lesson."""

import json

import pytest

from memtend.harnesses import tool_calls
from memtend.learn import transcripts
from tests.hooks.agents import ALL, MISSING, Claude

CLAUDE = {"stdout": "", "stderr": "", "interrupted": False, "backgroundTaskId": "b1"}


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ({}, CLAUDE),
        ({}, "Command was manually backgrounded by user with ID: b1"),
        ({}, "Command did not complete within its 120s timeout and was moved to the background (ID: b1)."),
        ({}, "Chunk ID: a\nProcess running with session ID 7\nOutput:\n"),
        ({}, {"llmContent": "Command moved to background (PID: 7). Output hidden. Press Ctrl+B to view."}),
        ({}, {"llmContent": "<untrusted_context>\nCommand is running in background. PID: 7.\n</untrusted_context>"}),
        ({}, {"textResultForLlm": "\n<command with shellId: 3 is still running after 30 seconds.>"}),
        ({}, {"textResultForLlm": "<command started in background with shellId: 3>"}),
        ({}, {"textResultForLlm": "<shellId: 0>"}),
        ({}, '{"exitCode": null, "stdout": ""}'),
        ({}, "Command is running in terminal with ID=7"),
        ({"mode": "async"}, ""),
        ({"block_until_ms": 0}, ""),
    ],
)
def test_each_harness_says_it_its_own_way(arguments, result):
    assert tool_calls.read("Bash", {"command": "make", **arguments}, result).outcome == "unfinished"


@pytest.mark.parametrize(
    ("rerun", "lessons"),
    [
        ("python app.py &", 0),
        ("(python app.py) &", 0),
        ("python app.py | tee out.log & sleep 2", 0),
        ("python app.py & make probe", 0),
        ("python app.py && make probe &", 0),
        ("python app.py & wait $!", 1),
        ("tail -f app.log & python app.py", 1),
    ],
)
def test_the_shell_sends_it_to_the_background(repo, rerun, lessons):
    for kind in ALL:
        agent = kind(repo, kind.name)
        agent.ran("python app.py", 1, MISSING)
        agent.ran("pip install yaml")
        agent.ran(rerun)
    assert bool(repo.ok("learn", "--json").json["proposals"]) == lessons


def test_a_failure_stays_unresolved_while_its_rerun_goes_on(repo):
    agent = Claude(repo)
    agent.ran("python app.py", 1, MISSING)
    agent.send("tool", **agent.call("Bash", {"command": "python app.py"}, tool_response=CLAUDE))
    agent.compact()
    assert "Unresolved failures: python app.py" in agent.start("compact")


def test_a_transcript_says_it_beside_the_result(tmp_path):
    use = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": "Building."}
    rows = [
        {"type": "assistant", "message": {"content": [use]}},
        {"type": "user", "message": {"content": [result]}, "toolUseResult": CLAUDE},
    ]
    (path := tmp_path / "session.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert [record.outcome for record in transcripts.read(str(path), str(tmp_path)).records] == ["unfinished"]
