import json
import os
import re

import pytest

from memtend.setup import managed, markers, pointers, shipped
from memtend.setup.changes import Changes
from tests.setup.scratch import clone, failures, guard_runs, script, try_commit
from tests.support import CONTINUITY, SKELETON, Repo, fake_token

BEGIN = markers.MARKDOWN.begin


def test_an_empty_repository_ends_up_clean_and_guarded(empty):
    assert empty.ok("init", "--json").json["outcome"] == "enabled"
    assert empty.git("ls-files") == ""
    assert failures(empty) == {}
    empty.commit()
    assert empty.shell("memory-lint", "--strict").code == 0
    assert empty.git("status", "--porcelain") == ""
    assert empty.shell("git", "config", "core.hooksPath").code == 1
    drafts = [path for path, data in empty.files().items() if re.search(rb"Not written|TODO|\{\{(?!args)|\{%", data)]
    assert drafts == ["memory/vision.md"]
    (log,) = empty.memory.logs
    assert [(fact.id, fact.is_thread) for fact in empty.memory.live] == [("confirm-vision", True)]
    assert f"origin: {log.name}" in empty.memory.live[0].footer


def test_a_second_init_changes_nothing(empty):
    empty.git("remote", "add", "origin", "https://gitlab.com/acme/shop.git")
    empty.write({"CLAUDE.md": "Be brief.\n"}).ok("init", "--harness", "gemini")
    before = empty.files(), empty.read(".git/config"), empty.read(".git/hooks/pre-commit")
    assert empty.ok("init").out.startswith("Nothing to change.")
    assert (empty.files(), empty.read(".git/config"), empty.read(".git/hooks/pre-commit")) == before


def test_a_dry_run_writes_nothing_and_names_what_a_real_one_does(empty):
    config = empty.read(".git/config")
    planned = empty.ok("init", "--dry-run", "--json").json
    assert (os.listdir(empty.path), empty.read(".git/config")) == ([".git"], config)
    assert not (empty.path / ".git/hooks/pre-commit").exists()
    assert "+++ b/memory/continuity.md" in planned["diff"] and "+++ b/AGENTS.md" in planned["diff"]
    empty.ok("init")
    assert len(planned["changed"]) == len(empty.files())


@pytest.mark.parametrize("how", [("memtend", "init"), ("sh", ".githooks/init.sh")])
def test_a_fresh_clone_is_activated_without_a_tracked_change(enabled, tmp_path, how):
    fresh = clone(enabled, tmp_path / "fresh", "-c", "core.autocrlf=true")
    assert {"secret guard", "merge driver", "other hooks", "skill adapters"} == set(failures(fresh))
    assert fresh.shell(*how).out.startswith("Activated this clone.")
    assert fresh.git("status", "--porcelain") == ""
    assert failures(fresh) == {}


def test_a_remote_gives_its_address_and_never_its_credential(empty):
    empty.git("remote", "add", "origin", f"https://me:{fake_token()}@github.com/acme/shop.git")
    empty.ok("init")
    assert [empty.memory.state_value(key) for key in ("project", "repo")] == ["shop", "github.com/acme/shop"]


@pytest.mark.parametrize(
    "text",
    ["# Rules\n\nBe kind.\n", "\ufeff# Rules\r\nBe kind.", "Open:\n```\ncode\n", "x\n" * 20_000],
    ids=["plain", "windows", "open fence", "long"],
)
def test_uninstall_gives_every_file_back(empty, text):
    names = ("AGENTS.md", "CLAUDE.md", ".cursorrules", ".gitignore", ".github/copilot-instructions.md")
    before = empty.write(dict.fromkeys(names, text)).files()
    config = empty.read(".git/config")
    empty.ok("init", "--forge", "gitlab", "--forge", "azure", "--harness", "gemini")
    assert [empty.read(name).count("memtend:begin") for name in names] == [1] * 5
    assert empty.read("AGENTS.md").index(BEGIN) < 30_000 and not pointers.missing(Changes(str(empty.path)))
    memory = {path: data for path, data in empty.files().items() if path.startswith("memory/")}
    empty.ok("uninstall")
    assert empty.files() == before | memory
    assert empty.read(".git/config") == config
    assert not any(path.suffix != ".sample" for path in (empty.path / ".git/hooks").iterdir())
    assert empty.ok("uninstall").out == "Nothing to change.\n"


@pytest.mark.parametrize(("real", "link"), [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")])
def test_linked_instruction_files_get_one_pointer(empty, real, link):
    empty.write({real: "Be kind.\n"})
    (empty.path / link).symlink_to(real)
    empty.ok("init", "--harness", "claude")
    text = empty.read(real)
    assert (empty.path / link).is_symlink() and text.startswith("Be kind.\n")
    assert (text.count(BEGIN), text.count("@AGENTS.md")) == (1, 0)
    assert "memtend brief" in text and "memtend recall" in text
    assert markers.without_pointers(text).strip() == "Be kind."


def test_a_file_that_imports_the_hub_needs_no_pointer(empty):
    empty.write({"CLAUDE.md": "@AGENTS.md\n"}).ok("init", "--harness", "gemini")
    assert empty.read("CLAUDE.md") == "@AGENTS.md\n"
    assert "@./AGENTS.md" in empty.read("GEMINI.md")


@pytest.mark.parametrize("name", ["AGENTS.md", ".gitignore", ".claude", "agent-skills", ".github"])
def test_a_link_out_of_the_repository_is_not_followed(empty, tmp_path, name):
    outside = Repo(tmp_path / "outside").write({"notes.md": "mine\n"})
    (empty.path / name).symlink_to(outside.path / ("notes.md" if name in ("AGENTS.md", ".gitignore") else ""))
    assert name in empty.ok("init", "--forge", "github").out
    empty.ok("uninstall")
    assert outside.files() == {"notes.md": b"mine\n"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"memory/cache.py": ""}, "already holds something else"),
        ({"memory/sessions/2026-03-02-100000.md": ""}, "continuity.md is missing"),
        ({managed.RECORD: "{\n<<<<<<<"}, "memtend.json:2: is not valid JSON"),
        ({managed.RECORD: '{"source": "x/\'; id; \'"}'}, "cannot be written into a CI job"),
    ],
)
def test_a_refusal_leaves_no_trace(empty, files, said):
    before = empty.write(files).files()
    result = empty.run("init")
    assert (result.code, empty.files()) == (1, before) and said in result.err


def test_outside_git_it_says_what_to_do(tmp_path):
    result = Repo(tmp_path).run("init")
    assert (result.code, os.listdir(tmp_path)) == (2, []) and "git init" in result.err


def test_the_record_cannot_have_other_files_deleted(enabled):
    record = json.loads(enabled.read(managed.RECORD))
    record["files"] |= dict.fromkeys(["README.md", CONTINUITY, ".githooks/../README.md"], managed.digest(SKELETON))
    enabled.write({managed.RECORD: json.dumps(record), "README.md": SKELETON, CONTINUITY: SKELETON}).ok("uninstall")
    assert enabled.read("README.md") == enabled.read() == SKELETON


def test_an_upgrade_replaces_what_nobody_edited_and_shows_the_rest(enabled, monkeypatch):
    mine = enabled.read("memory/PROTOCOL.md") + "Our own rule.\n"
    pointer = enabled.read("AGENTS.md").replace("Project memory", "Team memory")
    enabled.write({"memory/PROTOCOL.md": mine, "AGENTS.md": pointer})
    older = shipped.read
    monkeypatch.setattr(shipped, "read", lambda path: older(path) + "# newer\n")
    out = enabled.ok("init").out
    assert enabled.read("memory/DECAY.md").endswith("# newer\n")
    assert enabled.read(".githooks/pre-commit").endswith("# newer\n")
    assert (enabled.read("memory/PROTOCOL.md"), enabled.read("AGENTS.md")) == (mine, pointer)
    assert "Kept memory/PROTOCOL.md" in out and "+Our own rule." in out and "+## Team memory" in out
    enabled.ok("init", "--force")
    assert enabled.read("memory/PROTOCOL.md").endswith("# newer\n")
    assert enabled.read(".memtend/replaced/memory/PROTOCOL.md") == mine


def test_uninstall_loses_no_edit(enabled):
    paths = ("AGENTS.md", ".githooks/pre-commit.d/50-memtend", "agent-skills/memory-lint/SKILL.md")
    edited = {path: enabled.read(path).replace("memory", "Memory") for path in paths}
    enabled.write(edited).ok("uninstall")
    assert [enabled.read(f".memtend/replaced/{path}") for path in paths[:2]] == [edited[path] for path in paths[:2]]
    assert enabled.read(paths[2]) == edited[paths[2]]


def test_an_older_tool_does_not_take_files_back(enabled, monkeypatch):
    before = enabled.files()
    monkeypatch.setattr(managed, "__version__", "0.0.1")
    monkeypatch.setattr(shipped, "read", lambda path: "older\n")
    assert "upgrade memtend" in enabled.ok("init").out
    assert enabled.files() == before


def test_a_team_s_own_review_page_is_not_the_protocol_s(repo):
    repo.write({"REVIEW.md": "Review every change.\n"}).ok("init")
    assert repo.read("REVIEW.md") == "Review every change.\n"
    assert repo.read("memory/REVIEW.md") == shipped.read("REVIEW.md")


def test_it_says_what_git_ignores_and_what_could_be_imported(empty):
    out = empty.write({".gitignore": ".agent/\n", ".cursorrules": "- Always use tabs in makefiles.\n"}).ok("init").out
    assert "git add -f .agent/memtend.json" in out
    assert re.search(r"\.cursorrules.*memtend import", out)


def enable_as_the_reference(repo):
    loop = '#!/bin/bash\n# agent-memory\nfor f in "$0".d/*; do [[ -x $f ]] && { "$f" || s=1; }; done\nexit ${s:-0}\n'
    for event in ("pre-commit", "post-commit"):
        script(repo, f".githooks/{event}", loop)
        script(repo, f".githooks/{event}.d/50-guard", "#!/bin/sh\necho old secret guard >&2\n")
    script(repo, ".githooks/pre-commit.d/20-team", "#!/bin/sh\necho team check >&2\n")
    script(repo, ".githooks/init.sh", "#!/bin/sh\ngit config core.hooksPath .githooks\n")
    skill = "---\nname: memory-lint\ndescription: Old.\nprovenance: agent-memory-builtin\n---\nRun the script.\n"
    files = {
        ".agent/version.md": "- **version:** 4.41.2\n",
        "AGENTS.md": "Read memory/PROTOCOL.md and follow it.\n",
        "memory/PROTOCOL.md": "List ids under Memory References.\n",
        "DECAY.md": "Facts fade after archive_window.\n",
        "REVIEW.md": "Stamp last_review.\n",
        "agent-skills/memory-lint/SKILL.md": skill,
        ".claude/skills/gone/SKILL.md": "Maintained vendor-neutrally.\n",
        ".github/workflows/agent-memory.yml": "name: theirs\n",
        ".gitattributes": "memory/archive/*.md merge=union\n",
    }
    repo.commit(files)
    repo.git("config", "core.hooksPath", ".githooks")


@pytest.mark.parametrize("name", ["agent-memory", "mercury-composable"])
def test_adopting_changes_no_fact_and_leaves_one_guard(corpus, name):
    repo = corpus(name)
    enable_as_the_reference(repo)
    assert repo.ok("init", "--json").json["outcome"] == "adopted"
    theirs = ("memory", ".agent/version.md", "DECAY.md", "REVIEW.md", ".github/workflows")
    assert repo.git("status", "--porcelain", "--", *theirs) == ""
    assert repo.git("config", "core.hooksPath") == ".githooks"
    assert "hooksPath" not in repo.read(".githooks/init.sh") and "memtend" in repo.read(
        "agent-skills/memory-lint/SKILL.md"
    )
    assert not (repo.path / ".claude/skills/gone").exists()
    assert "old secret guard" in repo.read(".memtend/replaced/.githooks/pre-commit.d/50-guard")
    repo.git("add", "-A")
    result = try_commit(repo, {})
    assert result.code == 0 and "team check" in result.err and "old secret guard" not in result.err
    assert guard_runs(repo) == 1
    assert failures(repo) == {}
    assert repo.ok("init", "--json").json["outcome"] == "unchanged"
    repo.ok("uninstall")
    assert "team check" in try_commit(repo, {"a.txt": "a"}).err and guard_runs(repo) == 0


@pytest.mark.parametrize("cone", [[], ["memory"], ["memory", ".agent", ".githooks", "agent-skills"]])
def test_what_a_sparse_checkout_leaves_out_is_not_written_over(enabled, cone):
    enabled.write({".claude/settings.json": '{"model": "theirs"}\n'}).git("add", ".claude/settings.json")
    enabled.git("commit", "-qm", "Settings", "--no-verify")
    enabled.git("sparse-checkout", "set", "--cone", *cone)
    before = enabled.files()
    result = enabled.run("init", "--harness", "claude")
    assert result.code == 1 and enabled.files() == before
    enabled.git(*result.err.partition("run: git ")[2].split())
    enabled.ok("init", "--harness", "claude")
    assert "theirs" in enabled.read(".claude/settings.json") and not enabled.git("diff", "--", "memory")


def test_a_tracked_memory_that_was_deleted_is_not_seeded_again_unasked(enabled):
    enabled.shell("rm", "-r", "memory")
    result = enabled.run("init")
    assert result.code == 1 and "git checkout -- memory" in result.err and not (enabled.path / "memory").exists()
    enabled.git("rm", "-rq", "memory")
    assert enabled.ok("init", "--json").json["outcome"] == "enabled"
