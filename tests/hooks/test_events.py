import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.harnesses import tool_calls
from memtend.harnesses.events import KINDS
from memtend.harnesses.harness import caller
from memtend.hooks import agent_events
from tests.hooks.agents import ALL, MISSING, Claude, Copilot, Cursor, Gemini, spooled, teach
from tests.support import CONTINUITY, Repo, continuity, fact, log, memtend

QUESTION = "How do webhook retries back off?"
RETRIES = "".join(fact(f"retry-{n}", f"Webhook retries back off by rule {n}. " + "More. " * 20) for n in range(8))


@pytest.fixture
def project(repo):
    repo.commit({"app.py": "1\n", "docs/guide.md": "1\n"})
    time.sleep(0.02)  # past the file system's clock tick
    return repo


def fire(repo, kind, name, payload):
    result = repo.run("hook", kind, "--harness", name, stdin=payload.encode())
    assert (result.code, result.err) == (0, "")
    return result.out and result.json


def test_prompts_get_a_few_facts_once_and_small_talk_none(project):
    agent = Claude(project)
    agent.start()
    project.write({CONTINUITY: continuity(RETRIES + "".join(fact(f"other-{n}") for n in range(30)))})
    assert agent.prompt("thanks, looks good!") == ""
    told = [agent.prompt(QUESTION) for _ in range(4)]
    assert 0 < told[0].count("by rule") <= 5
    assert max(len(each.encode()) for each in told) <= 2000
    assert all("".join(told).count(f"by rule {n}") <= 1 for n in range(8))
    assert Claude(project, "s2").prompt(QUESTION) == told[0]


def test_the_next_start_restores_a_checkpoint_once(project):
    agent = Claude(project)
    agent.start()
    teach(agent)
    agent.ran("make image", 2, "error: no space left on device")
    agent.edit("app.py", "2\n")
    agent.compact()
    restored = agent.start("compact")
    assert "Files touched: app.py\nUnresolved failures: make image (error: no space left on device)\n" in restored
    assert "Checkpoint" not in agent.start("resume")
    agent.compact()
    assert "Checkpoint" not in Claude(project, "cleared").start("clear")
    assert "an earlier session's" in Claude(project, "next").start()
    assert "Checkpoint" not in Claude(project, "third").start()


def test_a_start_with_a_checkpoint_fits_the_smallest_cap(project):
    project.write({CONTINUITY: continuity("".join(fact(f"long-{n}", f"Rule {n}. " + "é " * 99) for n in range(200)))})
    agent = Claude(project)
    agent.start()
    for n in range(12):
        agent.ran(f"make {'ü' * 90}{n}", 2, f"error: {'ü ' * 90}")
    agent.compact()
    assert 6000 < len(agent.start("compact").encode()) <= 8000


def test_geminis_routine_compact_event_does_not_repeat_the_brief(project):
    agent = Gemini(project)
    agent.start()
    agent.compact("auto")
    assert agent.ran("ls") == ""


@pytest.mark.parametrize("kind", ALL)
def test_ten_stops_remind_once_and_never_inside_a_loop(project, kind):
    agent = kind(project)
    agent.start()
    assert agent.stop() == ""
    project.write({"app.py": "2\n"})
    assert agent.stop(looping=True) == ""
    assert [bool(agent.stop()) for _ in range(10)] == [True] + [False] * 9


def test_an_aborted_turn_gets_no_reminder(project):
    project.write({"app.py": "2\n"})
    assert Cursor(project).send("stop", status="aborted", loop_count=0) == ""


@pytest.mark.parametrize(
    ("work", "reminds"),
    [
        (lambda repo: repo.write({"scratch.txt": "x"}), False),
        (lambda repo: repo.write({"docs/guide.md": None}), True),
        (lambda repo: repo.commit({"app.py": "3\n"}), True),
        (lambda repo: repo.write({"app.py": "3\n"}).ok("log", "Counted on."), False),
        (lambda repo: (repo.write({"app.py": "3\n"}).ok("log", "Counted on."), repo.commit()), False),
        (lambda repo: (repo.ok("add", "Counts go up."), repo.ok("log", "Decided.")), False),
        (lambda repo: repo.write({"app.py": "3\n"}).ok("add", "Counts go up."), True),
        (lambda repo: (repo.ok("log", "Early."), time.sleep(0.02), repo.write({"app.py": "3\n"})), True),
        (lambda repo: repo.commit({"app.py": "3\n", "memory/sessions/2020-03-02-100000.md": log()}), True),
    ],
)
def test_only_this_sessions_unlogged_work_gets_a_reminder(project, work, reminds):
    project.write({"app.py": "changed before the session\n"})
    time.sleep(0.02)
    agent = Claude(project)
    agent.start()
    time.sleep(0.02)
    work(project)
    assert bool(agent.stop()) == reminds


def test_cursor_running_both_configs_acts_once_and_is_answered_as_cursor(project):
    agent = Cursor(project)
    kind, failure = agent.shell_call("python app.py", 1, MISSING)
    answers = []
    for event, fields in (("start", {}), (kind, failure), ("stop", {"status": "completed", "loop_count": 0})):
        payload = agent.payload(event, fields)
        answers += [fire(project, event, name, payload) for name in ("claude", "cursor")]
        time.sleep(0.02)
        project.write({"app.py": "2\n"})
    assert [list(answer) for answer in answers if answer] == [["additional_context"], ["followup_message"]]
    assert len(spooled(project)) == 1


def test_copilot_spells_one_event_two_ways_and_a_real_repeat_still_counts(project):
    common = {"hook_event_name": "PostToolUse", "session_id": "s1", "cwd": str(project.path)}
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    result = {"tool_result": {"text_result_for_llm": "<exited with exit code 0>"}}
    for second in (1, 2):
        Copilot(project).ran("make")
        fire(project, "tool", "claude", json.dumps({**common, **call, **result, "timestamp": f"10:00:0{second}Z"}))
    assert len(spooled(project)) == 2


def test_vs_code_is_answered_in_its_own_shape(project):
    project.write({"app.py": "2\n"})
    payload = {"timestamp": "t", "sessionId": "s", "hookEventName": "Stop", "transcript_path": "t"}
    answer = fire(project, "stop", "copilot", json.dumps(payload))["hookSpecificOutput"]
    assert (answer["hookEventName"], answer["decision"]) == ("Stop", "block")


@pytest.mark.parametrize("kind", ALL)
def test_the_payload_names_the_harness_when_no_flag_does(repo, kind):
    payload = json.loads(kind(repo).payload("prompt", {}))
    assert caller(payload, "", "prompt").name == kind.name


@pytest.mark.parametrize("stdin", [b"", b"{", b"[]", b"\xff\xfe{\0}\0", b"[" * 100_000, b'{"cwd": "\\u0000"}'], ids=len)
def test_broken_input_blocks_nothing(project, stdin):
    project.write({"app.py": "2\n"})
    for kind in KINDS[:-2] if b"cwd" in stdin else KINDS:
        result = project.run("hook", kind, "--harness", "claude", stdin=stdin)
        assert result.code == 0
        assert "stopped" not in result.err
        assert list(result.json) == ["hookSpecificOutput"] if kind in ("start", "subagent") else result.out == ""


def test_a_byte_order_mark_before_the_payload_is_fine(project):
    agent = Cursor(project)
    fire(project, "tool", "cursor", "\ufeff" + agent.payload(*agent.shell_call("make", 0, "")) + "\r\n")
    assert [row["command"] for row in spooled(project)] == ["make"]


@pytest.mark.parametrize("arguments", [(), ("strat",), ("start", "--harness", "vim"), ("start", "--root", "nowhere")])
def test_bad_usage_is_explained_and_exits_0(repo, arguments):
    result = repo.run("hook", *arguments)
    assert (result.code, result.out) == (0, "")
    assert result.err.startswith("memtend: ")


def test_input_past_the_limit_is_refused(repo, monkeypatch):
    monkeypatch.setattr(agent_events, "INPUT_BYTES", 2**20)
    result = repo.run("hook", "tool", stdin=b" " * 2**21)
    assert (result.code, result.out) == (0, "")
    assert "over the limit of 1 MiB" in result.err


def test_a_project_with_no_memory_is_left_alone(tmp_path):
    repo = Repo.create(tmp_path / "bare")
    assert repo.run("hook", "start", stdin=b"{}") == (0, "", "")
    assert os.listdir(repo.path) == [".git"]


def test_hooks_from_a_subfolder_keep_the_tree_clean(project):
    for kind in KINDS:
        assert memtend("hook", kind, cwd=project.path / "docs", stdin=b'{"prompt": "retries"}').err == ""
    assert project.git("status", "--porcelain", "--ignored") == "!! .memtend/"


def test_help_names_every_event(repo):
    text = repo.ok("hook", "--help").out
    assert all(f"  {kind} " in text for kind in (*KINDS, "pre-commit", "post-commit", "post-merge", "post-rewrite"))


KEYS = st.sampled_from(["tool_input", "tool_response", "command", "file_path", "files", "cwd", "error", "exit_code"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(["Bash", "Edit"]), st.dictionaries(KEYS, VALUES, max_size=4))
def test_any_json_reads_as_an_event(tool, payload):
    call = tool_calls.read_event("tool", {**payload, "tool_name": tool}).call
    assert call is None or all(isinstance(each, str) for each in (call.command, call.output, call.cwd, *call.paths))


def test_two_harnesses_that_share_a_session_id_are_both_answered(project):
    assert all(kind(project, "same").start() for kind in ALL)


def test_a_start_says_when_the_clone_is_not_activated(project):
    assert "memtend init" not in Claude(project, "never enabled").start()
    project.write({".githooks/memtend.sh": ""})
    assert "`memtend init` has not been run" in Claude(project, "fresh clone").start()
    project.ok("init")
    assert "has not been run" not in Claude(project, "activated").start()
