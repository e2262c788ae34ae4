"""Several memories in one repository, with one set of hooks, settings and CI jobs."""

import json
import time

import pytest

from tests.hooks.agents import DENIED, Claude
from tests.support import Repo, continuity, fact, fake_token

PACKAGES = ("packages/api", "packages/web", "tools")


@pytest.fixture
def mono(enabled):
    enabled.write({f"{package}/main.py": "LIMIT = 5\n" for package in PACKAGES})
    for package in PACKAGES:
        enabled.ok("init", "--root", package)
    enabled.commit()
    return enabled


def within(repo, folder):
    return Repo(repo.path / folder)


def try_commit(repo, files, env=None):
    repo.write(files).git("add", "-A")
    return repo.shell("git", "commit", "-qm", "Work", env=env)


def logs(repo):
    return {path for path in repo.files() if "memory/sessions/" in path}


def test_a_package_gets_a_memory_and_the_top_gets_the_wiring(empty):
    empty.write({"app/go.mod": "module app\n\ngo 1.22\n"})
    setup = within(empty, "app").ok("init", "--harness", "claude", "--forge", "github", "--json").json
    files = empty.files()
    assert "app/memory/continuity.md" in files and "memory/continuity.md" not in files
    for shared in (".githooks/pre-commit", ".claude/settings.json", ".github/workflows/agent-memory.yml"):
        assert shared in files and f"app/{shared}" not in files and shared in setup["top"]["changed"]
    within(empty, "app").ok("doctor")
    empty.ok("doctor")
    assert within(empty, "app").ok("init", "--json").json["outcome"] == "unchanged"
    assert try_commit(empty, {"app/memory/notes.md": fake_token()}).code == 1


def test_below_another_memory_a_package_repeats_nothing(mono):
    own = {path.removeprefix("tools/") for path in mono.files() if path.startswith("tools/")}
    assert "memory/continuity.md" in own
    assert not own & {"AGENTS.md", "memory/PROTOCOL.md", "memory/vision.md"}
    within(mono, "tools").ok("doctor")


def test_a_folder_that_is_no_package_stands_for_the_top(enabled):
    enabled.write({"docs/a.md": ""})
    assert "memtend init --root ." in within(enabled, "docs").ok("init").out
    assert "docs/memory/continuity.md" not in enabled.files()


def test_a_fresh_clone_is_activated_and_gets_no_new_memory(empty, tmp_path):
    empty.write({"app/a": "", "web/package.json": "{}"}).ok("init", "--root", "app")
    empty.commit()
    empty.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    within(clone, "web").ok("init")
    assert clone.git("status", "--porcelain") == ""
    assert try_commit(clone, {"app/memory/notes.md": fake_token()}).code == 1


def test_a_dry_run_writes_nothing(empty):
    before = empty.write({"app/a": ""}).files()
    assert ".githooks/" in empty.ok("init", "--root", "app", "--dry-run").out
    assert empty.files() == before


def test_uninstalling_a_package_leaves_the_shared_wiring(mono):
    mono.ok("uninstall", "--root", "tools")
    mono.ok("doctor")
    assert "tools/memory/continuity.md" in mono.files()


def test_writes_go_to_the_nearest_memory(mono):
    mono.write({"packages/api/src/a.py": ""})
    within(mono, "packages/api/src").ok("add", "Handlers never open a transaction.", "--id", "no-transactions")
    assert [path for path, data in mono.files().items() if b"id: no-transactions" in data] == [
        "packages/api/memory/continuity.md"
    ]


@pytest.mark.parametrize("folder", ["", *(f"{package}/" for package in PACKAGES)])
def test_a_secret_in_any_memory_blocks_the_commit(mono, folder):
    result = try_commit(mono, {f"{folder}memory/notes.md": f"Use {fake_token()}\n"})
    assert result.code == 1 and result.err.startswith(f"{folder}memory/notes.md:1:")


def test_the_guard_works_in_a_linked_work_tree(mono, tmp_path):
    mono.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    side = Repo(tmp_path / "side")
    assert try_commit(side, {"tools/memory/notes.md": "Plain.\n"}).code == 0
    result = try_commit(side, {"tools/memory/notes.md": f"Use {fake_token()}\n"})
    assert result.code == 1 and "tools/memory/notes.md:1:" in result.err


def test_a_secret_in_a_config_file_is_told_once_and_waived_at_the_top(mono):
    config = {"tools/app.json": f'{{"token": "{fake_token()}"}}\n'}
    assert try_commit(mono, config).err.count("[secret-material]") == 1
    assert try_commit(mono, {".agent/secret-scan-ignore": "tools/app.json\n"}).code == 0


def test_a_sample_memory_among_the_tests_is_left_alone(mono):
    broken = continuity(fact("twice-over") + fact("twice-over"))
    assert try_commit(mono, {"tests/sample/memory/continuity.md": broken}).code == 0
    assert try_commit(mono, {"tools/memory/continuity.md": broken}).code == 1


def test_a_code_commit_meets_the_facts_and_rules_of_its_package(mono):
    tools = within(mono, "tools")
    tools.ok("add", "`LIMIT` in `main.py` is 5.", "--id", "tool-limit")
    tools.ok("add", "Tools do not print.", "--id", "no-print", "--forbid-text", "print(")
    mono.commit()
    drifted = try_commit(mono, {"tools/main.py": "LIMIT = 6\n"})
    assert drifted.code == 0 and "tools/memory/continuity.md" in drifted.err and "in tools/, " in drifted.err
    assert try_commit(mono, {"packages/api/main.py": "print(1)\n"}).code == 0
    assert "tools/main.py:1:" in try_commit(mono, {"tools/main.py": "print(1)\n"}).err


def test_one_ci_run_checks_each_memory_that_the_range_touches(mono):
    mono.git("update-ref", "refs/remotes/origin/main", "HEAD")
    mono.write({"tools/memory/notes.md": f"Use {fake_token()}\n", "packages/web/main.py": "LIMIT = 6\n"})
    mono.git("add", "-A")
    mono.git("-c", "core.hooksPath=none", "commit", "-qm", "Work")
    for command in (["ci"], ["lint", "--range", "origin/main"]):
        result = mono.run(*command, "--strict", "--json")
        assert result.code == 1
        assert sorted(found["rule"] for found in result.json["findings"]) == ["missing-log", "secret-material"]
        assert "Also checked the memory of: packages/web/, tools/" in result.json["notices"]


def test_a_log_in_one_memory_covers_the_range(mono):
    base = mono.git("rev-parse", "HEAD")
    within(mono, "tools").ok("log", "Raised both limits.")
    mono.commit({"tools/main.py": "LIMIT = 6\n", "packages/web/main.py": "LIMIT = 6\n"})
    assert mono.findings("--range", base) == []
    assert mono.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("changed", "folder"), [(["tools/new.py"], "tools/memory/"), (["tools/new.py", "packages/api/new.py"], "memory/")]
)
def test_work_with_no_log_gets_one_in_the_nearest_memory_that_holds_it_all(mono, changed, folder):
    before = logs(mono)
    mono.commit(dict.fromkeys(changed, "x = 1\n"), env={"AGENT_MEMORY_SESSION_WINDOW_MINUTES": "0"})
    (opened,) = logs(mono) - before
    assert opened.startswith(folder)


def test_a_review_of_all_folds_each_package(mono):
    mono.git("checkout", "-qb", "side")
    within(mono, "tools").ok("add", "Tools exit 2 on bad usage.", "--id", "usage-status")
    mono.commit()
    mono.git("checkout", "-q", "-")
    mono.git("merge", "-q", "side")
    reviewed = mono.ok("review", "--all", "--json").json
    assert list(reviewed["memories"]) == [".", *PACKAGES]
    assert "usage-status" in mono.read("tools/memory/continuity.md")


def test_the_stop_reminder_knows_a_packages_facts_and_logs(mono):
    within(mono, "tools").ok("add", "`LIMIT` in `main.py` is 5.", "--id", "tool-limit")
    within(mono, "tools").ok("log", "Recorded the limit.")
    mono.commit()
    time.sleep(1.1)  # git dates a commit to the second
    agent = Claude(mono)
    agent.start()
    time.sleep(0.02)
    agent.edit("tools/main.py", "LIMIT = 6\n")
    time.sleep(0.02)
    within(mono, "tools").ok("log", "Raised the limit.")
    told = agent.stop()
    assert "tool-limit" in told and "is in tools/" in told and "no log covers" not in told


@pytest.fixture
def organisation(mono, tmp_path):
    """The monorepo, with an organisation's memory as a submodule and a fact in each of the five."""
    shared = Repo.create(tmp_path / "org")
    shared.ok("init")
    shared.ok("add", "Nobody forces a push.", "--id", "org-fact", "--forbid-command", "git push --force")
    shared.ok("add", "Nothing calls eval.", "--id", "org-no-eval", "--forbid-text", "eval(")
    shared.commit()
    mono.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(shared.path), "vendor/org")
    mono.write({"memory/decay-policy.md": mono.read("memory/decay-policy.md") + "- extends: vendor/org\n"})
    mono.ok("add", "Releases are cut on Tuesdays.", "--id", "top-fact")
    for package, word in zip(PACKAGES, ("quotas", "pixels", "flags"), strict=True):
        within(mono, package).ok("add", f"`main.py` counts {word}.", "--id", f"{package.rpartition('/')[2]}-fact")
    mono.commit()
    return mono


def test_each_place_sees_its_own_facts_and_those_above(organisation):
    every = {"org-fact", "top-fact", "api-fact", "web-fact", "tools-fact"}
    for folder, own in {".": set(), "packages/api": {"api-fact"}, "tools": {"tools-fact"}}.items():
        results = within(organisation, folder).ok("recall", "push releases counts", "--json").json["results"]
        assert {each["id"] for each in results} & every == {"org-fact", "top-fact", *own}

    agent = Claude(organisation)
    agent.start()
    path = str(organisation.path / "packages/web/main.py")
    told = agent.before({"tool_name": "Read", "tool_input": {"file_path": path}})
    assert {each for each in every if each in told} == {"web-fact"}
    agent.cwd = str(organisation.path / "tools")
    assert agent.before({"tool_name": "Bash", "tool_input": {"command": "git push -f"}}).startswith(DENIED)


def test_an_organisations_rule_stops_a_commit_once_unless_the_package_overrules_it(organisation):
    result = try_commit(organisation, {"tools/main.py": "eval(text)\n"})
    assert result.code == 1 and result.err.count("[forbidden]") == 1
    within(organisation, "tools").ok("supersede", "org-no-eval", "Tools may evaluate their own config.")
    assert try_commit(organisation, {}).code == 0
    assert try_commit(organisation, {"packages/api/main.py": "eval(text)\n"}).code == 1


def test_a_secret_in_the_submodule_blocks_the_commit_that_takes_it_in(organisation):
    within(organisation, "vendor/org").commit({"memory/notes.md": f"Use {fake_token()}\n"})
    result = try_commit(organisation, {})
    assert result.code == 1 and "vendor/org/memory/notes.md:1:" in result.err


def test_a_vendored_memory_gets_no_review_and_no_log(mono):
    mono.write({"memory/decay-policy.md": mono.read("memory/decay-policy.md") + "- extends: tools\n"}).commit()
    before = {path: data for path, data in mono.files().items() if path.startswith("tools/memory/")}
    mono.commit({"tools/new.py": "x = 1\n"}, env={"AGENT_MEMORY_SESSION_WINDOW_MINUTES": "0"})
    assert "tools" not in mono.ok("review", "--all", "--json").json["memories"]
    assert {path: data for path, data in mono.files().items() if path.startswith("tools/memory/")} == before


def as_if_older(repo, folder=""):
    record = f"{folder}.agent/memtend.json"
    repo.write({record: json.dumps(json.loads(repo.read(record)) | {"version": "0.1.0"})})


def test_an_upgrade_renews_harness_settings_that_a_subfolder_has(mono):
    mono.ok("init", "--harness", "claude")
    settings = json.loads(mono.read(".claude/settings.json"))
    del settings["hooks"]["PreToolUse"]
    tools = within(mono, "tools").write({".claude/settings.json": json.dumps(settings)})
    assert tools.run("doctor").code == 1
    tools.ok("init")
    assert "hook before-tool" in tools.read(".claude/settings.json")
    tools.ok("doctor")


def test_an_upgrade_at_the_top_names_what_it_leaves_old(mono):
    mono.ok("init", "--forge", "github", "--from", "git+https://example.com/memtend.git@v0.1.0")
    assert "older memtend" not in mono.ok("init").out
    as_if_older(mono)
    as_if_older(mono, "tools/")
    said = mono.ok("init").out
    assert "an older memtend set up tools;" in said
    assert "CI still installs what --from named" in said


def test_init_says_which_folder_its_paths_are_in(enabled):
    assert "Those paths are in app/." in enabled.write({"app/a": ""}).ok("init", "--root", "app").out


def test_a_package_with_fragments_gets_the_scheduled_review_under_a_top_without(enabled):
    policy, job = "memory/decay-policy.md", ".github/workflows/agent-memory.yml"
    enabled.write({policy: enabled.read(policy).replace("fragments: true", "fragments: false"), "app/a": ""})
    enabled.ok("init", "--forge", "github")
    assert "review --all" not in enabled.read(job)
    enabled.ok("init", "--root", "app")
    assert "review --all" in enabled.read(job)
