import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memtend.harnesses import tool_calls
from memtend.learn import pending, spool
from memtend.store import git
from tests.hooks.agents import Claude, local_state, spooled, teach, wire
from tests.support import Repo, fake_token


def test_secrets_and_file_contents_never_reach_the_disk(repo):
    agent, token = Claude(repo), fake_token()
    agent.ran(f"deploy --token {token}", 1, f"error: bad credential {token} for /home/maria/app")
    agent.ran(f"deploy {'x' * 580} {token}", 1, f"error: {'x ' * 90}{token}")
    agent.ran("cat > notes.txt <<'EOF'\nmarmalade\nEOF\nmake", 0, "")
    agent.ran("echo marmalade >> notes.txt; printf marmalade | tee a.txt; sed -i 's/a/marmalade/' a.txt")
    agent.ran("python -c 'open(p).write(\"marmalade\")'", 1, "error: marmalade")
    agent.ran("cat notes.txt", 1, "error: marmalade")
    agent.ran("cat notes.txt && make", 2, "marmalade is missing\nmake: *** [all] Error 1")
    agent.ran("make", 0, "marmalade")
    agent.ran("cc a.c", 1, 'a.c:3:1: error: bad call\n    3 | fail("marmalade");')
    agent.ran("python a.py", 1, '  File "a.py", line 1\n    check(error, "marmalade")\nKeyError: 1')
    agent.compact()
    agent.stop()
    state = local_state(repo)
    assert len(spooled(repo)) == 10
    assert "bad credential (REDACTED) for ~/app" in state
    assert [each for each in (token[:9], "maria", "marmalade") if each in state] == []


def test_commands_and_paths_are_kept_as_from_the_root(repo):
    agent = Claude(repo)
    agent.edit("web/a.ts", "")
    agent.ran(f"cd {repo.path} && make")
    agent.cwd = str(repo.path / "web")
    agent.ran("npm test", 1, f"Error: {repo.path}/web/a.ts is missing")
    edit, make, test = spooled(repo)
    assert (edit["paths"], make["command"], test["command"]) == (["web/a.ts"], "make", "cd web && npm test")
    assert (test["outcome"], test["errors"]) == ("failed", ["Error: ./web/a.ts is missing"])


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        ("Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 7\nOutput:\nboom", "failed"),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nboom", "passed"),
        ('{"output": "boom", "metadata": {"exit_code": 1}}', "failed"),
        ({"stdout": "boom", "stderr": "", "exit_code": 1}, "failed"),
        ({"stdout": "boom", "interrupted": True}, "unfinished"),
        ({"llmContent": "Output: boom\nError: (none)\nExit Code: 2\nSignal: (none)"}, "failed"),
        ({"llmContent": "Output: boom\nSignal: 15"}, "unfinished"),
        ({"llmContent": "Command was cancelled by user before it could complete.\nboom"}, "unfinished"),
        ({"textResultForLlm": "boom\n<shellId: 2 completed with exit code 1>"}, "failed"),
        ("boom\nCommand exited with code 130", "unfinished"),
        ("boom", "unknown"),
    ],
)
def test_each_harness_states_an_outcome_its_own_way(result, outcome):
    call = tool_calls.read("Bash", {"command": "make"}, result)
    assert (call.outcome, call.output) == (outcome, "boom")


def test_a_users_interrupt_is_no_failure(repo):
    agent = Claude(repo)
    agent.send("tool-failure", **agent.call("Bash", {"command": "make"}, error="error: stopped", is_interrupt=True))
    assert spooled(repo)[0]["outcome"] == "unfinished"


@pytest.mark.parametrize("where", ["--local", "--global", "included", "linked work tree"])
def test_turning_capture_off_takes_effect_at_once(repo, home, tmp_path, where):
    repo.git("config", "include.path", str(home / "more"))
    if where == "linked work tree":
        repo.commit()
        repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
        repo = Repo(tmp_path / "linked")
    scope = {"included": ["--file", str(home / "more")], "linked work tree": []}.get(where, [where])
    agent = Claude(repo)
    for command, setting in (("make one", "false"), ("make two", "true"), ("make three", "0"), ("make four", "0")):
        agent.ran(command)
        repo.git("config", *scope, "memtend.capture", setting)
    assert [row["command"] for row in spooled(repo)] == ["make one", "make three"]
    assert "two" not in local_state(repo)


def test_git_is_asked_only_when_its_files_have_changed(repo, monkeypatch):
    agent = Claude(repo)
    agent.ran("make")
    monkeypatch.setattr(git, "run", lambda *_, **__: pytest.fail("git was run"))
    agent.ran("make", 2, "error: it broke")
    assert len(spooled(repo)) == 2


def test_a_tracked_folder_is_never_trusted(repo, tmp_path):
    teach(Claude(repo))
    repo.ok("learn")
    repo.git("add", "-f", ".memtend")
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    for each in (repo, Repo(tmp_path / "clone")):
        agent = Claude(each)
        result = each.run("hook", "tool", stdin=agent.payload(*agent.shell_call("make", 0, "")).encode())
        assert (result.code, result.out) == (0, "")
        assert "git tracks files in .memtend/" in result.err
        assert "MEMORY" in each.run("hook", "start").out
        assert pending.waiting(str(each.path)) == 0
        assert each.run("learn").code == 1
        assert each.git("status", "--porcelain") == ""


@pytest.mark.parametrize("link", [".memtend", ".memtend/capture", ".memtend/visits"])
def test_a_link_is_never_followed(repo, tmp_path, link):
    (tmp_path / "outside").mkdir()
    (repo.path / link).parent.mkdir(exist_ok=True)
    (repo.path / link).symlink_to(tmp_path / "outside")
    agent = Claude(repo, "../../outside/x")
    result = repo.run("hook", "tool", stdin=agent.payload(*agent.shell_call("make", 0, "")).encode())
    assert (result.code, os.listdir(tmp_path / "outside")) == (0, [])
    assert "is a link" in result.err


def test_parallel_writers_lose_nothing_and_double_nothing(repo):
    wire(repo, "claude")
    agent = Claude(repo)
    (command,) = agent.commands("tool")
    payloads = [agent.payload(*agent.shell_call(f"make part{n}", 0, "")) for n in range(8)]
    with ThreadPoolExecutor(16) as pool:
        results = set(pool.map(lambda payload: repo.shell("sh", "-c", command, stdin=payload), payloads * 2))
    assert results == {(0, "", "")}
    assert sorted(row["command"] for row in spooled(repo)) == [f"make part{n}" for n in range(8)]


def test_the_spool_is_bounded_and_keeps_the_newest(repo):
    root = str(repo.path)
    for session in range(14):
        for number in range(900):
            spool.append(root, f"s{session}", {"n": number, "command": "x" * 600})
    sizes = [size for _, size in spool.sessions(root).values()]
    assert max(sizes) <= spool.SESSION_BYTES
    assert spool.TOTAL_BYTES / 2 < sum(sizes) <= spool.TOTAL_BYTES + 2**14
    assert spool.read(root, "s13")[-1]["n"] == 899


def test_raw_events_go_after_mining_and_the_grace_period(repo):
    root, agent = str(repo.path), Claude(repo)
    agent.ran("make singular")
    teach(agent)
    pending.update(root, time.time() + pending.GRACE_SECONDS - 60)
    assert len(spooled(repo)) == 4
    teach(Claude(repo, "not yet mined"), "toml")
    pending.update(root, time.time() + pending.GRACE_SECONDS + 60)
    assert spooled(repo) == []
    assert "singular" not in local_state(repo)
    assert pending.waiting(root) == 2


@pytest.mark.parametrize("damage", ["{", "[]", json.dumps({"proposals": 1, "recent": [1], "stamp": [], "owed": 3})])
def test_damaged_state_is_rebuilt(repo, damage):
    agent = Claude(repo)
    teach(agent)
    agent.compact()
    agent.end()
    for path in (repo.path / ".memtend").rglob("*.json*"):
        path.write_text((path.read_text() + "\n" if path.suffix == ".jsonl" else "") + damage)
    teach(agent, "toml")
    assert agent.start()
    assert repo.ok("learn", "--json").json["waiting"] == 2
