"""A memory reads those that its policy, or git's config, extends."""

import pytest

from memtend.sources.inherited import extensions
from tests.hooks.agents import DENIED, Claude
from tests.support import CONTINUITY, Repo, continuity, fact, log, memory_of

POLICY = "memory/decay-policy.md"
ORG = continuity(
    fact("pinned-images", "Base images in `Dockerfile` are pinned by digest.")
    + fact("no-eval", "Never evaluate input.", forbid_text="eval(")
    + fact("no-force", "History is never rewritten.", forbid_command="git push --force"),
    invariants=fact("tls-everywhere", "Every service speaks TLS.", tier="core") + "- Logs hold no card numbers.\n",
)


@pytest.fixture
def org(tmp_path):
    org = Repo.create(tmp_path / "org", {CONTINUITY: ORG})
    org.commit()
    return org


@pytest.fixture(params=["submodule", "vendored", "config"])
def shop(request, repo, org):
    if request.param == "submodule":
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(org.path), "org")
    elif request.param == "vendored":
        repo.write({f"org/{CONTINUITY}": ORG})
    else:
        repo.git("config", "memtend.extends", str(org.path))
    repo.commit({POLICY: "" if request.param == "config" else "- extends: org\n", "Dockerfile": ""})
    return repo


def found(repo, *words):
    return [
        (each["id"], each["source"]) for each in repo.ok("recall", "--json", "--in", "facts", *words).json["results"]
    ]


def denial(repo, command):
    told = Claude(repo).before(Claude(repo).command_call(command))
    return told if told.startswith(DENIED) else ""


def test_every_reader_marks_its_source(shop):
    brief = shop.ok("brief").out
    assert "- tls-everywhere (2026-03-02, from org): Every service speaks TLS." in brief
    assert "Logs hold no card numbers." in brief
    assert "pinned-images" not in brief
    assert "pinned-images (2026-03-02, from org)" in shop.ok("brief", "--task", "update the base images").out
    assert "tls-everywhere" in Claude(shop).send("subagent")
    assert found(shop, "base images") == found(shop, "--for", "Dockerfile") == [("pinned-images", "org")]
    assert "from org" in Claude(shop, "a").prompt("how are base images pinned?")
    assert "from org" in Claude(shop, "b").send("tool", **Claude(shop).read_call("Dockerfile"))
    assert shop.ok("show", "no-eval", "--json").json["source"] == "org"
    assert "no-force [from org]" in shop.ok("list", "--kind", "rule").out
    assert shop.ok("list", "--json").json["facts"] == []


def test_its_rules_bind_at_the_tool_the_commit_and_in_ci(shop):
    assert "no-force in the memory in org" in denial(shop, "git push --force")
    assert Claude(shop).before(Claude(shop).edit_call("app.py", "eval(x)\n")).startswith(DENIED)
    shop.write({"app.py": "eval(x)\n"}).git("add", "-A")
    assert shop.run("hook", "pre-commit").code == 1
    shop.commit()
    assert ("forbidden", "no-eval") in shop.findings("--range", "HEAD~1")


def test_a_local_fact_supersedes_an_inherited_one_here_only(shop, org):
    theirs = org.files(), {path: data for path, data in shop.files().items() if path.startswith("org/")}
    shop.ok("supersede", "no-force", "History may be rewritten on topic branches.", "--id", "force-on-topics")
    shop.ok("log", "Loosened it.", "--used", "pinned-images")
    assert denial(shop, "git push --force") == ""
    assert found(shop, "history rewritten") == [("force-on-topics", None)]
    assert shop.findings() == []
    shop.git("add", "-A")
    notes = [each["message"] for each in shop.run("lint", "--staged", "--json").json["findings"]]
    assert 'the rule "no-force" of the memory in org no longer binds here' in notes
    shop.ok("review")
    assert (org.files(), {path: data for path, data in shop.files().items() if path.startswith("org/")}) == theirs
    assert denial(org, "git push --force")
    shop.shell("git", "config", "--unset", "memtend.extends")  # as in a colleague's clone
    assert shop.findings() == []


def test_an_agent_cannot_override_a_rule_where_core_facts_need_approval(shop, monkeypatch):
    shop.write({POLICY: shop.read(POLICY) + "- core_needs_approval: true\n"})
    monkeypatch.setenv("CLAUDECODE", "1")
    before = shop.files()
    for command in (("supersede", "no-force", "Force is fine."), ("add", "--id", "no-force", "Force is fine.")):
        refused = shop.run(*command)
        assert (refused.code, "only a person" in refused.err) == (1, True)
    assert shop.files() == before
    shop.ok("supersede", "pinned-images", "Base images follow the latest tag.")


def test_nothing_inherited_is_changed_exported_or_reported(shop, tmp_path):
    for command in (("edit", "pinned-images", "Anything goes."), ("pin", "pinned-images")):
        assert "memtend supersede pinned-images" in shop.run(*command).err
    assert shop.run("supersede", "pinned-images").code == 2
    shop.ok("report", "--output", tmp_path / "report.html")
    assert "by digest" not in shop.ok("export").out + (tmp_path / "report.html").read_text()


def test_a_log_written_by_hand_may_name_an_inherited_id(shop):
    shop.write({"memory/sessions/2026-03-03-100000.md": log("- Referenced: no-eval, no-such-fact")})
    assert shop.findings() == [("unknown-reference", "no-such-fact")]


def test_a_change_to_the_source_shows_at_once(repo, org):
    repo.git("config", "memtend.extends", "../org")
    assert denial(repo, "git push --force")
    org.write({CONTINUITY: ORG.replace("git push --force", "git push --prune")})
    assert denial(repo, "git push --force") == ""
    assert denial(repo, "git push --prune")


def test_dropping_the_link_does_not_free_that_same_change(repo):
    repo.commit({f"org/{CONTINUITY}": ORG, POLICY: "- extends: org\n"})
    repo.write({POLICY: "", "app.py": "eval(x)\n"}).git("add", "-A")
    assert ("forbidden", "no-eval") in repo.findings("--staged")


def test_vendoring_a_memory_does_not_break_its_own_rule(repo):
    repo.write({f"org/{CONTINUITY}": ORG, POLICY: "- extends: org\n"}).git("add", "-A")
    assert ("forbidden", "no-eval") not in repo.findings("--staged")


def test_a_new_work_tree_has_the_rules_of_a_submodule_that_it_has_not_checked_out(repo, org):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(org.path), "org")
    repo.ok("init", "--harness", "claude")
    repo.commit({POLICY: "- extends: org\n"})
    repo.git("worktree", "add", "-q", "../new")
    new = Repo(repo.path.parent / "new")
    assert "the memory in org" in denial(new, "git push --force")
    assert "extends: org (" in new.ok("doctor").out


@pytest.mark.parametrize("path", ["../org", "{org}", "link", "up/org", "inner", "deep/../../org", ".git/org", "~"])
def test_a_committed_file_never_leads_outside(repo, org, path):
    (repo.path / "link").symlink_to(org.path)
    (repo.path / "up").symlink_to(org.path.parent)
    (repo.path / "inner").mkdir()
    (repo.path / "inner/memory").symlink_to(org.path / "memory")
    repo.write({POLICY: f"- extends: {path.format(org=org.path)}\n", f".git/org/{CONTINUITY}": ORG})
    result = repo.ok("recall", "TLS")
    assert result.out == ""
    assert "not read" in result.err
    assert "TLS" not in repo.ok("brief").out
    assert denial(repo, "git push --force") == ""
    assert repo.findings() == [("broken-source", None)]


def test_an_extended_memory_cannot_lead_outside_its_own_repository(repo, org, tmp_path):
    Repo.create(tmp_path / "private", {CONTINUITY: continuity(fact("walrus-plan"))})
    org.write({POLICY: "- extends: ../private\n"})
    repo.git("config", "memtend.extends", str(org.path))
    assert found(repo, "walrus") == []
    assert "not a path inside the repository" in repo.ok("lint").out + repo.ok("lint").err


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({}, 'extends "bad", which is not there'),
        ({"bad/README.md": ""}, "has no memory/continuity.md"),
        ({f"bad/{CONTINUITY}": "# C\n", f"bad/{POLICY}": "- extends: ..\n"}, "cycle"),
        ({f"bad/{CONTINUITY}": "# C\n", f"bad/{POLICY}": "- extends: .\n"}, "cycle"),
        ({f"bad/{CONTINUITY}": "- A.\n".encode("utf-16")}, "is not UTF-8"),
        ({f"bad/{CONTINUITY}": "- A.\n  <!-- id: a-b | tier: odd -->\n"}, "errors in footers"),
    ],
)
def test_a_bad_source_is_a_warning_and_the_rest_works(repo, files, warning):
    repo.write({f"org/{CONTINUITY}": ORG, POLICY: "# Policy\n\n- extends: bad, org\n", **files})
    result = repo.ok("recall", "TLS")
    assert "tls-everywhere" in result.out
    for said in (result.err, repo.ok("brief").out, repo.ok("lint").out, repo.run("doctor").out):
        assert warning in said
    assert f"{POLICY}:3" in repo.ok("lint").out


def test_links_are_followed_and_the_nearer_memory_wins(repo):
    team = continuity(fact("tls-optional", "TLS is optional inside the mesh.", supersedes="tls-everywhere"))
    repo.write({POLICY: "- extends: team\n", f"team/{CONTINUITY}": team, f"team/{POLICY}": "- extends: ../org\n"})
    repo.write({f"org/{CONTINUITY}": ORG})
    assert found(repo, "TLS") == [("tls-optional", "team")]
    assert found(repo, "digest") == [("pinned-images", "org")]


@pytest.mark.parametrize(
    "text",
    [
        "- extends: a, b c  # ours",
        "- **extends:** `a`\n- extends: 'b c'",
        '- extends: ["a", "b c"]',
        "- extends:\n  - a\n  - b c # ours\n- review_every: 5",
        "\ufeff| extends | a, b c | why |\r\n",
    ],
)
def test_the_ways_to_write_it(text):
    memory = memory_of({POLICY: text})
    assert [each.path for each in extensions(memory)] == ["a", "b c"]
    assert memory.policy_faults == []


def test_personal_facts_are_served_and_reach_no_file_export_or_report(repo, tmp_path):
    repo.commit({"Makefile": "", "src/app.py": ""})
    repo.ok("add", "--personal", "I indent `src/app.py` with walrus tabs.")
    ((fact_id, source),) = found(repo, "walrus tabs")
    assert source == "personal"
    assert found(repo, "--for", "src/app.py") == [(fact_id, source)]
    assert "(personal)" in Claude(repo, "a").send("tool", **Claude(repo).read_call("src/app.py"))
    assert "walrus" in Claude(repo, "b").prompt("should I indent with walrus tabs?")
    assert repo.ok("brief", "--task", "indent with tabs").out.count("walrus") == 1
    repo.ok("log", "Indented.", "--used", fact_id)
    repo.ok("report", "--output", tmp_path / "report.html")
    published = [*repo.files().values(), repo.ok("export").out.encode(), (tmp_path / "report.html").read_bytes()]
    assert not any(word.encode() in data for data in published for word in ("walrus", fact_id))
