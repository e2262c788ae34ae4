"""In a monorepo each place has the facts and rules of the nearest memory and of those above it."""

import pytest

from tests.hooks.agents import DENIED, Claude
from tests.support import CONTINUITY, Repo, continuity, fact

ROOT = continuity(
    fact("test-command", "Tests run with make test.", scope="**/*.py")
    + fact("api-owner", "The payments team reviews `apps/api/pay.py`.")
    + fact("no-print", "Log through the logger.", forbid_text="print(")
    + fact("no-generated", "Clients are generated.", forbid_edit="apps/*/generated/**"),
    invariants=fact("utc-only", "All times are in UTC.", tier="core"),
)
API = continuity(
    fact("whole-cents", "Amounts in `pay.py` are whole cents.")
    + fact("test-command", "Tests run with pytest.", scope="*.py")
    + fact("no-pip", "Dependencies come from the lock file.", forbid_command="pip install")
)
CLI = continuity(
    fact("may-print", "The command line prints.", supersedes="no-print")
    + fact("whole-cents", "`pay.py` shows cents as a decimal.")
)


@pytest.fixture
def top(repo):
    memories = {CONTINUITY: ROOT, f"apps/api/{CONTINUITY}": API, f"apps/cli/{CONTINUITY}": CLI}
    repo.commit({**memories, "apps/api/pay.py": "", "apps/cli/pay.py": "", "tools/pay.py": ""})
    return repo


@pytest.fixture
def api(top):
    return Repo(top.path / "apps/api")


def found(repo, *words):
    return [
        (each["id"], each["source"]) for each in repo.ok("recall", "--json", "--in", "facts", *words).json["results"]
    ]


def is_denied(repo, call):
    return Claude(repo).before(call).startswith(DENIED)


def test_a_package_sees_above_and_never_beside_and_the_nearer_wins(top, api):
    assert found(api, "UTC") == [("utc-only", ".")]
    assert api.ok("show", "utc-only", "--json").json["path"] == f"../../{CONTINUITY}"
    assert found(api, "tests run") == [("test-command", None)]
    assert found(api, "decimal") == found(top, "cents") == []
    brief = api.ok("brief").out
    assert "utc-only (2026-03-02, from the repository's root)" in brief
    assert "payments team" in brief
    assert "make test" not in brief


def test_a_file_brings_the_facts_of_its_own_place_wherever_the_agent_is(top, api):
    assert found(top, "--for", "apps/api/pay.py") == [
        ("whole-cents", "apps/api"),
        ("test-command", "apps/api"),
        ("api-owner", None),
    ]
    assert found(api, "--for", "pay.py") == [("whole-cents", None), ("test-command", None), ("api-owner", ".")]
    assert found(api, "--for", "../../tools/pay.py") == [("test-command", ".")]
    assert found(top, "--for", "apps/api/pay.py", "cents") == [("whole-cents", "apps/api")]
    assert "whole-cents [from apps/api]" in top.ok("list", "--for", "apps/api/pay.py").out
    agent = Claude(top)
    told = agent.send("tool", **agent.read_call("apps/api/pay.py"))
    assert "whole-cents (2026-03-02, from apps/api): Amounts" in told
    assert "make test" not in told
    assert agent.send("tool", **agent.read_call("apps/api/pay.py")) == ""
    # The same ids, which mean something else there.
    told = agent.ran("cat apps/cli/pay.py")
    assert "as a decimal" in told
    assert "make test" in told


def test_what_an_agent_at_the_root_was_shown_can_be_looked_up_and_named(top):
    assert top.ok("show", "no-pip", "--json").json["path"] == f"apps/api/{CONTINUITY}"
    assert "--root apps/api" in top.ok("log", "Worked.", "--used", "no-pip").err
    assert top.run("show", "no-such-fact").code == 2


@pytest.mark.parametrize(
    ("folder", "command", "denied"),
    [
        ("", "pip install x", False),
        ("", "cd apps/api && pip install x", True),
        ("", "(cd apps/api && make); cd apps/cli && pip install x", False),
        ("apps/api", "pip install x", True),
        ("apps/api", "cd ../cli && pip install x", False),
        ("apps/api", "echo 'print(1)' >> pay.py", True),
        ("apps/api", "rm generated/client.py", True),
        ("", "echo 'print(1)' >> apps/cli/pay.py", False),
        ("apps/cli", "echo 'print(1)' >> pay.py", False),
        ("apps/cli", "echo 'print(1)' >> ../../tools/pay.py", True),
    ],
)
def test_the_place_decides_which_rules_bind_a_command(top, folder, command, denied):
    repo = Repo(top.path / folder)
    assert is_denied(repo, Claude(repo).command_call(command)) == denied


@pytest.mark.parametrize("folder", ["", "apps/api", "apps/cli"])
def test_the_place_decides_which_rules_bind_an_edit(top, folder):
    repo = Repo(top.path / folder)
    edits = {
        path: Claude(repo).edit_call(str(top.path / path / "pay.py"), "print(1)")
        for path in ("apps/api", "apps/cli", "tools")
    }
    assert [path for path, call in edits.items() if is_denied(repo, call)] == ["apps/api", "tools"]


def test_a_rule_from_above_binds_a_packages_change_by_its_own_paths(top, api):
    changes = {"apps/api/pay.py": "print(1)\n", "apps/api/generated/a.py": "", "apps/cli/pay.py": "print(1)\n"}
    top.write(changes).git("add", "-A")

    def broken(repo):
        findings = repo.run("lint", "--staged", "--json").json["findings"]
        return sorted((each["fact"], each["path"]) for each in findings if each["level"] == "error")

    assert broken(api) == [("no-generated", "generated/a.py"), ("no-print", "pay.py")]
    assert broken(Repo(top.path / "apps/cli")) == []
    assert broken(top) == [("no-generated", "apps/api/generated/a.py"), ("no-print", "apps/api/pay.py")]


def test_a_fact_from_above_is_marked_when_its_code_has_changed(top, api):
    top.commit({"limits.py": "MAX_ITEMS = 50\n"})
    top.ok("add", "--id", "cart-limit", "`MAX_ITEMS` in `limits.py` is 50.")
    top.write({"limits.py": "MAX_ITEMS = 60\n"})
    assert api.ok("recall", "cart-limit", "--json").json["results"][0]["drifted"]


def test_a_package_sees_what_another_work_tree_wrote_in_it_and_above_it(top, api):
    top.git("worktree", "add", "-q", "-b", "refunds", "../refunds")
    other = Repo(top.path.parent / "refunds")
    other.ok("add", "--id", "refund-window", "Refunds close after a month.")
    other.ok("add", "--root", "apps/api", "--id", "refund-fee", "Refunds keep the fee.")
    other.ok("add", "--root", "apps/cli", "--id", "refund-flag", "Refunds need a flag.")
    assert sorted(found(api, "refunds")) == [("refund-fee", "refunds"), ("refund-window", "refunds")]


def test_the_top_need_not_have_a_memory(top):
    top.commit({CONTINUITY: None})
    agent = Claude(top)
    assert "whole cents" in agent.send("tool", **agent.read_call("apps/api/pay.py"))
    assert "as a decimal" in agent.ran("cat apps/cli/pay.py")
    assert agent.ran("cat tools/pay.py") == ""
    assert is_denied(top, agent.command_call("cat apps/cli/pay.py; cd apps/api && pip install x"))
    assert not is_denied(top, agent.command_call("cat apps/api/pay.py && pip install x"))
    assert "whole-cents" in top.ok("recall", "--for", "apps/api/pay.py").out
    assert not (top.path / ".memtend").exists()


def test_a_sample_memory_among_the_tests_has_no_say(top):
    top.write({f"tests/fixtures/one/{CONTINUITY}": API})
    assert found(top, "--for", "tests/fixtures/one/pay.py") == [("test-command", None)]


@pytest.mark.parametrize("budget", [300, 500, 700, 1000, 1500, 2500, 4000, 8000])
def test_the_brief_keeps_its_budget_with_every_source_and_cuts_its_own_invariants_last(top, api, budget):
    def invariants(owner, number):
        return "".join(fact(f"{owner}-{n}", f"The {owner} law {n} holds. " * 9, tier="core") for n in range(number))

    top.write({f"org/{CONTINUITY}": continuity(invariants=invariants("org", 40))})
    top.write({"memory/decay-policy.md": "- extends: org, missing\n"})
    top.commit({f"apps/api/{CONTINUITY}": continuity(invariants=invariants("own", 6))})
    top.ok("add", "--personal", "I like short answers.")
    top.git("worktree", "add", "-q", "-b", "refunds", "../refunds")
    Repo(top.path.parent / "refunds").ok("thread", "open", "Ship refunds.")
    brief = api.ok("brief", "--budget", budget, "--json").json
    assert brief["bytes"] < budget
    if "(2026-03-02, from" in brief["text"] or "Not merged" in brief["text"]:
        assert {f"own-{n}" for n in range(6)} <= set(brief["shown"])
    if budget == 8000:
        assert all(each in brief["text"] for each in ("utc-only", "org-0", "Ship refunds", "short answers", "missing"))
        assert {f"own-{n}" for n in range(6)} <= set(brief["in_full"])
