"""What the model is sent, and what its commands do, in each real client."""

import html
import json
import re
import textwrap

import pytest

from tests.support import CHECKOUT

AWKWARD = """Run `make clean` first, since "$HOME/.cache" isn't shared; it costs $5 and $(whoami) pays."""
REMINDER = "no log covers"
# `opencode run` ends before a reminder can come, so test_opencode.py tries that on its server.
reminded_in_one_run = pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"], indirect=True)
BUILD = """\
if [ ! -e build/schema.json ]; then
  echo "Error: schema file build/schema.json not found" >&2
  exit 1
fi
echo built
"""


def as_the_protocol_says(text):
    """PROTOCOL.md's first example of `add`, with this text in it."""
    protocol = (CHECKOUT / "PROTOCOL.md").read_text("utf-8")
    example = re.search(r"(?ms)^ *memtend add [^\n]*<<'(\w+)'\n.*?^ *\1$", protocol)
    first, *_, last = textwrap.dedent(example[0]).split("\n")
    return "\n".join([first, text, last])


def strings(value):
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    return [text for each in value for text in strings(each)] if isinstance(value, list) else []


def texts(agent):
    return [fact["text"] for fact in agent.repo.ok("export").json["facts"]]


def test_the_brief_reaches_the_model_once(agent):
    agent.repo.ok("add", "Invoices are numbered per tenant.")
    agent.repo.commit()
    requests = agent.session(["read", "app.py"])
    assert [request.count("Invoices are numbered per tenant") for request in requests] == [1, 1]


def test_a_fact_is_recorded_as_it_was_given(agent):
    agent.repo.commit()
    # Where a login shell will not find memtend, the brief says what to run in its place.
    spelling = re.search(r"it is run here as `([^`]+)`", agent.session()[0])
    command = as_the_protocol_says(AWKWARD)
    agent.session(["shell", command.replace("memtend", spelling[1], 1) if spelling else command])
    assert AWKWARD in texts(agent)


def test_a_known_failure_brings_its_fix(agent):
    generate = "mkdir -p build && echo {} > build/schema.json\n"
    agent.repo.commit({"build.sh": BUILD, "generate-schema.sh": generate})
    agent.session(["shell", "sh build.sh"], ["shell", "sh generate-schema.sh"], ["shell", "sh build.sh"])
    (proposal,) = agent.repo.ok("learn", "--json").json["proposals"]
    agent.repo.ok("learn", "--accept", proposal["key"])
    agent.repo.commit({"build/schema.json": None})

    before, after = agent.session(["shell", "sh build.sh"])[:2]
    assert "seen in this project before" not in before
    assert "sh generate-schema.sh" in after.partition("seen in this project before")[2]


@reminded_in_one_run
def test_the_stop_reminder_comes_once(agent):
    agent.repo.commit()
    requests = agent.session(["shell", "echo 'print(2)' >> app.py"])
    # One request for the step, one with its result, and one for the reminder, which the model ignores.
    assert [REMINDER in request for request in requests] == [False, False, True]


@reminded_in_one_run
def test_a_session_that_only_reads_is_not_reminded(agent):
    agent.repo.commit()
    assert not any(REMINDER in request for request in agent.session(["read", "app.py"]))


@reminded_in_one_run
def test_the_reminders_command_runs_where_the_shell_does_not_see_memtend(agent):
    agent.repo.commit()
    reminded = agent.session(["shell", "echo 'print(2)' >> app.py"], tool_on_path=False)[-1]
    # Some clients escape < and quotes, which a model reads through.
    reminder = html.unescape("\n".join(strings(json.loads(reminded)))).partition(REMINDER)[2]
    command = re.search(r"[^\s`]*memtend log - [^\n]*<<'EOF'", reminder)
    agent.session(["shell", f"{command[0]}\nPrinted `2` for $5.\nEOF"], tool_on_path=False)
    assert "Printed `2` for $5." in [session["summary"] for session in agent.repo.ok("export").json["sessions"]]
