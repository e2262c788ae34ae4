"""The driver as real git runs it, and the check that follows."""

import os
import shutil

import pytest

from memtend.setup import merge_driver
from tests.merge.branches import OPERATIONS, Branches, page
from tests.support import CONTINUITY, continuity, fact, fake_token, logs, memtend

A, B, X, Y = (fact(f"fact-{name}") for name in "abxy")
BASE = page(continuity(A + B))
# Both facts have faded, so a review archives them.
FADED = BASE | logs(22)
ADDITIONS = page(continuity(A + B + X)), page(continuity(A + B + Y))
each_operation = pytest.mark.parametrize("operation", OPERATIONS)


def add_and_review(name):
    return lambda api: (api.add(f"The {name} queue is drained daily.", id=f"fact-{name}"), api.review())


@each_operation
def test_both_add_a_fact_and_both_review(tmp_path, operation):
    repo = Branches.start(tmp_path / "a café", FADED)
    assert repo.combine(add_and_review("x"), add_and_review("y"), operation).code == 0
    assert (repo.ids(), repo.ids("archived")) == (["fact-x", "fact-y"], ["fact-a", "fact-b"])
    assert repo.findings() == []
    assert not list(repo.path.glob(".merge_file*"))


@each_operation
def test_one_branch_uses_what_the_other_archived(tmp_path, operation):
    repo = Branches.start(tmp_path, FADED)
    assert repo.combine(lambda api: api.review(), lambda api: api.use("fact-a"), operation).code == 0
    assert repo.findings() == [("over-archived", "fact-a")]
    repo.ok("lint", "--fix")
    assert (repo.ids(), repo.ids("archived"), repo.findings()) == (["fact-a"], ["fact-b"], [])


CLASHES = {
    "reword": [page(continuity(fact("fact-a", text) + B)) for text in ("Port 80.", "Port 443.")],
    "create": [lambda api, text=text: api.add(text, id="the-port") for text in ("Port 80.", "Port 443.")],
    "supersede": [lambda api, text=text: api.supersede("fact-a", text) for text in ("Port 80.", "Port 443.")],
}


@each_operation
@pytest.mark.parametrize("clash", CLASHES)
def test_a_true_clash_is_for_a_person(tmp_path, clash, operation):
    repo = Branches.start(tmp_path, BASE)
    result = repo.combine(*CLASHES[clash], operation)
    assert result.code == 1
    assert "conflict: " in result.err and "80" in result.err and "443" in result.err and "--keep-both" in result.err
    assert [repo.read().count(text) for text in ("Port 80.", "Port 443.", "<<<<<<<", "id: fact-b")] == [1, 1, 1, 1]

    (thread,) = repo.ok("resolve", "--keep-both", "--json").json["opened"]
    current = {each.id: each.text for each in repo.memory.current}
    assert {"Port 80.", "Port 443."} <= set(current.values())
    assert current[thread].startswith("Contradiction:")
    assert repo.errors() == []


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_taking_one_side_is_caught_at_the_commit(tmp_path, operation):
    repo = Branches.start(tmp_path, BASE)
    repo.combine(CLASHES["reword"][0], page(continuity(fact("fact-a", "Port 443.") + B + X + Y)), operation)
    repo.git("checkout", "--ours", CONTINUITY)
    repo.git("add", CONTINUITY)
    assert sorted(repo.findings("--staged")) == [("fact-lost", "fact-x"), ("fact-lost", "fact-y")]


def path_with(folder, script):
    """A PATH that has git, the shell's tools and, unless `script` is None, a broken memtend."""
    folder.mkdir()
    for name in ("git", "sh", "cp", "cat", "rm"):
        (folder / name).symlink_to(shutil.which(name))
    if script is not None:
        (folder / "memtend").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "memtend").chmod(0o755)
    return {"PATH": str(folder)}


@pytest.mark.skipif(os.name == "nt", reason="builds a PATH out of links")
@pytest.mark.parametrize(
    ("script", "operation"),
    [
        *((None, each) for each in OPERATIONS),
        *((each, "merge") for each in ("exit 1", 'echo x >"$3"; exit 3', "kill -9 $$")),
    ],
)
def test_a_missing_or_crashing_tool_gives_a_text_merge(tmp_path, script, operation):
    repo = Branches.start(tmp_path / "repo", BASE)
    result = repo.combine(*ADDITIONS, operation, path_with(tmp_path / "bin", script))
    assert result.code == 1 and "git merges it as text" in result.err
    assert repo.read() == continuity(f"{A}{B}<<<<<<< ours\n{X}=======\n{Y}>>>>>>> theirs\n")
    repo.ok("resolve")
    assert repo.read() == continuity(A + B + X + Y)


@pytest.mark.skipif(os.name == "nt", reason="builds a PATH out of links")
@pytest.mark.parametrize("recorded", [False, True])
def test_off_the_path_the_recorded_tool_runs_or_a_clean_text_merge_passes(tmp_path, recorded):
    repo = Branches.start(tmp_path / "repo", BASE)
    if recorded:
        repo.git("config", "memtend.path", shutil.which("memtend"))
    result = repo.combine(page(continuity(X + A + B)), ADDITIONS[1], env=path_with(tmp_path / "bin", None))
    assert (result.code, repo.read(), "as text" in result.err) == (0, continuity(X + A + B + Y), not recorded)


def test_a_rebase_of_several_commits(tmp_path):
    repo = Branches.start(tmp_path, FADED)
    steps = [add_and_review("y"), lambda api: api.use("fact-a"), lambda api: api.supersede("fact-y", "Hourly now.")]
    assert repo.combine(add_and_review("x"), steps, "rebase").code == 0
    repo.ok("lint", "--fix")
    assert (repo.ids(), repo.ids("archived")) == (["fact-a", "fact-x", "fact-y", "hourly-now"], ["fact-b"])
    assert repo.findings() == []


def test_criss_cross_merges_do_not_pick_a_winner(tmp_path):
    repo = Branches.start(tmp_path, BASE)
    repo.combine(*CLASHES["reword"])
    first = repo.git("rev-parse", "main")
    repo.commit(CLASHES["reword"][0])
    repo.git("checkout", "-q", "topic")
    repo.shell("git", "merge", first)
    repo.commit(CLASHES["reword"][1])
    assert repo.shell("git", "merge", "main").code == 1
    assert "Port 80." in repo.read() and "Port 443." in repo.read()


def test_the_union_attribute_is_named_by_the_probe_and_its_copies_are_mended(tmp_path):
    repo = Branches.start(tmp_path, FADED, attributes=[*merge_driver.ATTRIBUTES, "memory/archive/*.md merge=union"])
    assert "merge=union" in merge_driver.probe(str(tmp_path))
    assert repo.combine(add_and_review("x"), add_and_review("y")).code == 0
    repo.ok("lint", "--fix")
    assert (repo.ids("archived"), repo.findings()) == (["fact-a", "fact-b"], [])


def test_activation_and_the_probe(tmp_path):
    root = str(Branches.start(tmp_path, BASE, driver=False, attributes=()).path)
    assert not merge_driver.is_active(root) and "no merge driver" in merge_driver.probe(root)
    merge_driver.activate(root)
    assert merge_driver.is_active(root) and ".gitattributes" in merge_driver.probe(root)
    (tmp_path / ".gitattributes").write_text("\n".join(["memory/archive/*.md merge=union", *merge_driver.ATTRIBUTES]))
    assert merge_driver.probe(root) == ""
    Branches(root).git("config", "merge.memtend.driver", "true")
    assert not merge_driver.is_active(root) and "could not run" in merge_driver.probe(root)
    merge_driver.deactivate(root)
    merge_driver.deactivate(root)
    assert "memtend" not in (tmp_path / ".git/config").read_text()


@pytest.mark.parametrize(
    ("operation", "hook"), [("merge", ["post-merge", "0"]), ("rebase", ["post-rewrite", "rebase"])]
)
def test_the_hook_reports_what_the_merge_left(tmp_path, operation, hook):
    repo = Branches.start(tmp_path, FADED)
    script = tmp_path / ".git/hooks" / hook[0]
    script.parent.mkdir(exist_ok=True)
    script.write_text(f'#!/bin/sh\nexec memtend hook {hook[0]} "$@"\n')
    script.chmod(0o755)
    result = repo.combine(lambda api: api.review(), lambda api: api.use("fact-a"), operation)
    assert result.code == 0 and "[over-archived]" in result.err and "lint --fix" in result.err
    assert repo.run("hook", "post-rewrite", "amend") == (0, "", "")
    repo.ok("lint", "--fix")
    assert repo.run("hook", *hook) == (0, "", "")


def test_the_hook_reports_two_successors_and_dropped_facts(tmp_path):
    repo = Branches.start(tmp_path, BASE)
    repo.combine(
        page(continuity(A + B + fact("new-x", supersedes="fact-a"))),
        page(continuity(fact("new-y", supersedes="fact-a") + A + B)),
    )
    assert "[split-supersession]" in repo.ok("hook", "post-merge", "0").err
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.git("merge", "-q", "--no-edit", "-s", "ours", "topic")
    assert '"new-y" is neither live nor archived' in repo.ok("hook", "post-merge", "0").err


def test_a_fact_both_live_and_archived_is_reported_and_mended(tmp_path):
    thread = fact("old-work", "[x] Shipped.")
    repo = Branches.start(tmp_path, page(continuity(threads=thread)) | logs(22))
    moved = page(continuity()) | {"memory/open-threads/thread-old-work.md": thread}
    assert repo.combine(lambda api: api.review(), moved).code == 0
    assert "[both]" in repo.ok("hook", "post-merge", "0").err
    repo.ok("lint", "--fix")
    assert (repo.ids() + repo.ids("archived"), repo.errors()) == (["old-work"], [])


def test_merge_file_needs_no_repository_and_shows_no_secret(tmp_path):
    texts = {
        "base": A,
        "ours": fact("fact-a", f"Use {fake_token(1)}."),
        "theirs": fact("fact-a", f"Use {fake_token(2)}."),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    for options in (["--dry-run"], ["--dry-run", "--json"], ["--path=memory/continuity.md", "--marker-size", "9"]):
        assert (tmp_path / "ours").read_text() == texts["ours"]
        result = memtend("merge-file", *texts, *options, cwd=tmp_path)
        assert result.code == 1 and "different wording" in result.out + result.err
        assert not any(fake_token(seed)[:12] in result.out + result.err for seed in (1, 2))
    assert (tmp_path / "ours").read_text().startswith("<<<<<<<<< ours\n")
    for arguments in (
        ["base", "ours"],
        ["base", "ours", "gone"],
        [*texts, "--pth", "x"],
        [*texts, "--marker-size", "x"],
    ):
        assert memtend("merge-file", *arguments, cwd=tmp_path).code == 2
    assert "BASE OURS THEIRS" in memtend("merge-file", "--help").out
