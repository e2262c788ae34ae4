import json

import pytest

from tests.hooks.agents import MISSING, Claude, local_state, teach
from tests.support import fake_token

STEPS = (("python app.py", 1, MISSING), ("cat setup.cfg", 0, "private words"), ("pip install yaml", 0, ""))
STEPS += (("python app.py", 0, ""),)
LESSON = "When `python app.py` fails with `ModuleNotFoundError: No module named 'yaml'`: run `pip install yaml`."


def claude(steps=STEPS, **more):
    def row(role, content):
        about = {"sessionId": "s1", "cwd": "/elsewhere/shop", "timestamp": "2026-03-02T10:00:00.000Z"}
        return {"type": role, **about, **more, "message": {"role": role, "content": content}}

    yield row("user", "private words")
    for n, (command, code, output) in enumerate(steps):
        yield row("assistant", [{"type": "tool_use", "id": f"t{n}", "name": "Bash", "input": {"command": command}}])
        text = f"Exit code {code}\n{output}" if code else [{"type": "text", "text": output}]
        yield row("user", [{"type": "tool_result", "tool_use_id": f"t{n}", "content": text, "is_error": bool(code)}])


def item(kind, call_id, **fields):
    return {"type": "response_item", "payload": {"type": kind, "call_id": call_id, **fields}}


def codex(form):
    yield {"type": "session_meta", "payload": {"id": "s1", "cwd": "/elsewhere/shop"}}
    for n, (command, code, output) in enumerate(STEPS):
        call, words = f"c{n}", ["bash", "-lc", command]
        framed = f"Chunk ID: a\nWall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        if form == "shell":
            yield item("function_call", call, name="shell", arguments=json.dumps({"command": words}))
            result = json.dumps({"output": output, "metadata": {"exit_code": code}})
            yield item("function_call_output", call, output=result)
        elif form == "items":
            done = {"type": "CommandExecution", "id": call, "command": words, "exit_code": code}
            yield {"type": "event_msg", "payload": {"type": "item_completed", "item": {**done, "stdout": output}}}
        else:
            yield item("function_call", call, name="exec_command", arguments=json.dumps({"cmd": command}))
            if form == "polled":
                yield item("function_call_output", call, output=f"Process running with session ID {n}\nOutput:\n")
                call = f"poll{n}"
                yield item("function_call", call, name="write_stdin", arguments=json.dumps({"session_id": n}))
            yield item("function_call_output", call, output=framed)


def learn(repo, rows, *options, newline="\n", opening=""):
    path = repo.path.parent / "transcript.jsonl"
    noise = ['{"type": "novel", "payload": 1}', "[1]", '{"type": "user", "message": {"content": [3]}}', '{"type": "us']
    path.write_bytes((opening + newline.join([*map(json.dumps, rows), *noise])).encode())
    return repo.ok("learn", "--json", "--transcript", path, *options).json["proposals"]


@pytest.mark.parametrize("rows", [claude(), *map(codex, ("shell", "items", "exec", "polled"))])
def test_each_format_gives_the_lesson_and_nothing_else_is_kept(repo, rows):
    assert [each["text"] for each in learn(repo, rows, newline="\r\n", opening="\ufeff")] == [LESSON]
    assert [each["text"] for each in repo.ok("learn", "--json").json["proposals"]] == [LESSON]
    assert "private words" not in local_state(repo)


def test_a_session_counts_once_however_often_it_is_read(repo):
    teach(Claude(repo, "s1"))
    learn(repo, claude())
    assert [each["sessions"] for each in learn(repo, claude())] == [1]


def test_side_chains_are_skipped_and_a_dry_run_keeps_nothing(repo):
    assert learn(repo, claude(isSidechain=True), "--dry-run") == []
    assert len(learn(repo, claude(), "--dry-run")) == 1
    assert not (repo.path / ".memtend").exists()


def test_secrets_are_redacted(repo):
    steps = (("make", 2, "error: API_TOKEN is not set"), (f"export API_TOKEN={fake_token()}", 0, ""), ("make", 0, ""))
    (proposal,) = learn(repo, claude(steps))
    assert "export API_TOKEN=(REDACTED)" in proposal["text"]
    assert fake_token() not in local_state(repo)


def test_another_kind_of_file_is_refused(repo):
    result = repo.run("learn", "--transcript", "memory/continuity.md")
    assert result.code == 1
    assert "memory/continuity.md is not a Claude Code or Codex transcript" in result.err


def test_a_damaged_line_is_named(repo, tmp_path):
    (tmp_path / "t.jsonl").write_text(f"{json.dumps(next(claude()))}\n{{,\n{{")
    assert repo.ok("learn", "--transcript", tmp_path / "t.jsonl").err.endswith(":2: not JSON; skipped 1 such line\n")
