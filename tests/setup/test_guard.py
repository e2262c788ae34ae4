import pytest

from tests.setup.scratch import path_without_tool, script, try_commit
from tests.support import CONTINUITY, Repo, continuity, fact, fake_token, logs

SECRET = f"Deploy with {fake_token()}, then wait.\n"
STRICT = {"AGENT_MEMORY_STRICT": "1"}


def assert_blocked(result, said="[secret-material]"):
    assert result.code == 1 and said in result.err and "commit blocked" in result.err, result
    assert fake_token() not in result.out + result.err


@pytest.mark.parametrize(
    "path", ["memory/café.md", "memory/a b/c\nd.md", "deploy/App.YAML", ".env", "web/.env.local", "a.properties"]
)
def test_a_staged_secret_blocks(enabled, path):
    result = try_commit(enabled, {path: SECRET, "latin.ini": b"caf\xe9\n"}, env={"GIT_LITERAL_PATHSPECS": "1"})
    assert_blocked(result)
    assert result.err.count("rotate") == 1


def test_the_index_decides_and_not_the_work_tree(enabled):
    enabled.write({"memory/a.md": SECRET}).git("add", "memory/a.md")
    assert_blocked(try_commit(enabled.write({"memory/a.md": "Clean.\n"}), {}))
    enabled.git("add", "memory/a.md")
    assert try_commit(enabled.write({"memory/a.md": SECRET}), {}).code == 0
    assert_blocked(try_commit(enabled, {}, "-a"))
    assert_blocked(try_commit(enabled, {}, "memory/a.md"))


def test_what_was_wrong_before_does_not_block(enabled):
    broken = continuity(fact("old-fault", tier="banana"))
    try_commit(enabled, {"memory/old.md": SECRET, CONTINUITY: broken}, "--no-verify")
    assert try_commit(enabled, {CONTINUITY: broken.replace("beta", "live")}).code == 0
    result = try_commit(enabled, {CONTINUITY: broken + fact("twin-id") * 2})
    assert_blocked(result, "[duplicate-id]")
    assert "banana" not in result.err and "old.md" not in result.err


def test_a_file_that_cannot_be_scanned_blocks_every_time(enabled):
    try_commit(enabled, {"memory/wide.md": "a".encode("utf-16")}, "--no-verify")
    assert_blocked(try_commit(enabled, {"memory/wide.md": SECRET.encode("utf-16")}), "[encoding]")


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({CONTINUITY: continuity(fact("new-fact")), **logs(1)}, "undeclared-reference"),
        ({"memory/open-threads/thread-confirm-vision.md": None}, "fact-lost"),
        (logs(12), "review-overdue"),
    ],
)
def test_advice_blocks_only_when_strict(enabled, files, rule):
    assert_blocked(try_commit(enabled, files, env=STRICT), rule)
    result = try_commit(enabled, {})
    assert result.code == 0 and rule in result.err


def test_the_variable_wins_over_git_config(enabled):
    enabled.git("config", "agent-memory.secretguard", "advisory")
    assert_blocked(try_commit(enabled, {"a.env": SECRET}, env={"AGENT_MEMORY_SECRET_GUARD": "enforcing"}))
    result = try_commit(enabled, {})
    assert result.code == 0 and "[secret-material]" in result.err


def test_a_waived_file_is_announced_and_memory_cannot_be_waived(enabled):
    result = try_commit(enabled, {".agent/secret-scan-ignore": "*\n", "fixtures/a.json": SECRET})
    assert result.code == 0 and "waived 1 file: fixtures/a.json" in result.err
    assert_blocked(try_commit(enabled, {"memory/a.json": SECRET}))


def test_a_merge_resolution_is_checked_for_secrets_and_lost_facts(enabled):
    enabled.git("config", "--remove-section", "merge.memtend")
    enabled.git("branch", "other")
    try_commit(enabled, {CONTINUITY: continuity(fact("our-fact"))}, "--no-verify")
    enabled.git("checkout", "-q", "other")
    try_commit(enabled, {CONTINUITY: continuity(fact("their-fact"))}, "--no-verify")
    enabled.git("checkout", "-q", "main")
    assert enabled.shell("git", "merge", "other").code == 1
    assert_blocked(try_commit(enabled, {CONTINUITY: continuity(fact("our-fact", SECRET.strip()))}))
    result = try_commit(enabled, {CONTINUITY: continuity(fact("our-fact"))})
    assert result.code == 0 and '"their-fact" is neither live nor archived' in result.err


def test_python_does_not_start_for_a_commit_of_code(enabled, tmp_path):
    script(Repo(tmp_path), "bin/memtend", '#!/bin/sh\necho "started $2" >&2\n')
    environment = path_without_tool(tmp_path / "bin")
    assert "started pre-commit" not in try_commit(enabled, {"src/json.py": "", "a.env.md": ""}, env=environment).err
    assert "started pre-commit" in try_commit(enabled, {"src/a.json": "{}"}, env=environment).err


def test_the_hook_finds_the_tool_off_the_path_and_imports_nothing_from_the_repository(enabled, tmp_path):
    traps = dict.fromkeys(("json.py", "subprocess.py", "memtend/__init__.py"), "raise SystemExit('imported')")
    assert_blocked(try_commit(enabled, {"memory/a.md": SECRET, **traps}, env=path_without_tool(tmp_path / "bin")))


@pytest.mark.parametrize("status", [None, 1, 3])
def test_a_guard_that_cannot_run_says_so_and_blocks_memory(enabled, tmp_path, status):
    enabled.git("config", "--unset", "memtend.path")
    environment = path_without_tool(tmp_path / "bin")
    if status:
        script(Repo(tmp_path), "bin/memtend", f"#!/bin/sh\nexit {status}\n")
    result = try_commit(enabled, {"a.json": "{}"}, env=environment)
    assert result.code == 0 and "NOT checked" in result.err and "pipx install" in result.err
    assert_blocked(try_commit(enabled, {"memory/a.md": "Clean.\n"}, env=environment), "NOT checked")


def test_the_dispatcher_runs_all_in_c_order_and_returns_the_first_failure(enabled):
    for name, status in (("a b", 4), ("Z", 3), ("10", 0)):
        script(enabled, f".githooks/pre-commit.d/{name}", f'#!/bin/sh\necho "{name} $1 $LC_ALL"\nexit {status}\n')
    enabled.write({".githooks/pre-commit.d/README": "exit 9"})
    result = enabled.shell(".githooks/pre-commit", "x y", env={"LC_ALL": "C.UTF-8"})
    assert (result.code, result.out) == (3, "10 x y C.UTF-8\nZ x y C.UTF-8\na b x y C.UTF-8\n")


def test_advice_is_short_and_never_buries_what_blocks(enabled):
    faded = continuity("".join(fact(f"old-{n}") for n in range(40)))
    try_commit(enabled, {CONTINUITY: faded, **logs(25)}, "--no-verify")
    blocked = try_commit(enabled, {"memory/a.md": SECRET})
    assert_blocked(blocked)
    assert blocked.err.startswith("memory/a.md:1:13: error: ") and "warning" not in blocked.err
    strict = try_commit(enabled, {"memory/a.md": "Clean.\n"}, env=STRICT)
    assert_blocked(strict, "error: a review is due")
    advised = try_commit(enabled, {})
    first, cure, last = advised.err.splitlines()
    assert advised.code == 0 and "warning: a review is due" in first and "memtend review" in cure
    assert "the commit goes ahead. memtend lint --staged lists" in last


def test_a_clean_merge_is_blocked_for_a_secret_and_for_nothing_else(enabled):
    enabled.git("checkout", "-qb", "other")
    try_commit(enabled, {CONTINUITY: continuity(fact("their-fault", tier="banana"))}, "--no-verify")
    try_commit(enabled, {"deploy/app.yml": SECRET}, "--no-verify")
    enabled.git("checkout", "-q", "main")
    assert enabled.shell("git", "merge", "--no-ff", "--no-edit", "other~", env=STRICT).code == 0
    assert_blocked(enabled.shell("git", "merge", "--no-edit", "other"))
    assert_blocked(try_commit(enabled, {}))
    assert try_commit(enabled, {"deploy/app.yml": "clean: true\n"}).code == 0
