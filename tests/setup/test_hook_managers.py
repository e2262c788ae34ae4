"""The team's hook writes ran.txt, and fails while there is a file called veto."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from memtend.setup.git_hooks import EVENTS
from tests.setup.scratch import NO_WINDOW, clone, failures, guard_runs, logs, merge_guard_runs, script, try_commit
from tests.support import Repo

# As it was before a test replaced HOME, which may hold npm's registry settings.
MACHINE = dict(os.environ)
CHECK = "echo ran >> ran.txt && test ! -e veto"
SHELL = '#!/usr/bin/env bash\nset -e\n[[ $(basename "$0") == pre-commit ]]\n"$(dirname "$0")/helper"\n'
PYTHON = (
    f"#!{sys.executable}\nimport os, subprocess, sys\n"
    "sys.exit(subprocess.call([os.path.join(os.path.dirname(sys.argv[0]), 'helper')]))\n"
)
PRE_COMMIT = f"""\
# Ours.
fail_fast: true
repos:
-   repo: local
    hooks:
    -   {{id: team, name: team, entry: "sh -c '{CHECK}'", language: system, always_run: true}}
"""
LEFTHOOK = f"pre-commit:\n  jobs:\n    - run: {CHECK}\n"


def assert_both_run(repo):
    """Each exactly once, and each able to fail the commit."""
    assert guard_runs(repo) == merge_guard_runs(repo) == 1
    (repo.path / "ran.txt").unlink(missing_ok=True)
    repo.write({"veto": ""})
    assert try_commit(repo, {"work.txt": repo.git("rev-parse", "HEAD")}).code == 1
    repo.write({"veto": None})
    before = logs(repo)
    assert try_commit(repo, {}, env=NO_WINDOW).code == 0
    assert repo.read("ran.txt") == "ran\nran\n"
    (opened,) = set(logs(repo)) - set(before)
    repo.write({f"memory/sessions/{opened}": None})


def enable(repo):
    out = repo.ok("init").out
    repo.git("add", "-A")
    repo.git("-c", "core.hooksPath=none", "commit", "-qm", "Enable")
    assert repo.ok("init", "--json").json["outcome"] == "unchanged"
    return out


def assert_only_theirs_is_left(repo, files):
    repo.ok("uninstall")
    assert {name: repo.read(name) for name in files} == files
    assert not [
        path for path in repo.path.rglob("pre-merge-commit*") if path.is_file() and "memtend" in path.read_text()
    ]
    repo.git("add", "-u")
    assert guard_runs(repo) == 0
    assert try_commit(repo, {"veto": ""}).code == 1


@pytest.mark.parametrize("hook", [SHELL, PYTHON], ids=["bash", "python"])
@pytest.mark.parametrize("folder", [".git/hooks", "tools/hooks", ".githooks"])
def test_a_plain_hook_keeps_its_siblings(empty, folder, hook):
    script(empty, f"{folder}/pre-commit", hook)
    script(empty, f"{folder}/helper", f"#!/bin/sh\n{CHECK}\n")
    if folder != ".git/hooks":
        empty.git("config", "core.hooksPath", folder)
    enable(empty)
    assert empty.git("rev-parse", "--git-path", "hooks") == folder
    assert_both_run(empty)
    assert_only_theirs_is_left(empty, {f"{folder}/pre-commit": hook})


def test_a_linked_hook_is_moved_as_a_link_and_may_be_installed_again(empty):
    script(empty, "tools/check", f"#!/bin/sh\n{CHECK}\n")
    hook = empty.path / ".git/hooks/pre-commit"
    hook.symlink_to("../../tools/check")
    enable(empty)
    hook.unlink()
    hook.symlink_to("../../tools/check")
    assert "memtend init" in failures(empty)["secret guard"]
    empty.ok("init")
    assert_both_run(empty)
    assert_only_theirs_is_left(empty, {"tools/check": f"#!/bin/sh\n{CHECK}\n"})
    assert hook.is_symlink()


def test_a_hook_that_was_switched_off_stays_off(empty):
    enable(empty.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"}))
    assert try_commit(empty, {"a.txt": ""}).code == 0 and guard_runs(empty) == 1


def test_a_folder_outside_the_repository_is_never_edited(empty, home):
    outside = Repo(home / "my hooks")
    script(outside, "pre-commit", f"#!/bin/sh\n{CHECK}\n")
    empty.git("config", "--global", "core.hooksPath", str(outside.path))
    before = outside.files()
    advice = [line for line in enable(empty).split("\n") if str(outside.path) in line]
    assert outside.files() == before and len(advice) == len(EVENTS)
    assert str(outside.path) in failures(empty)["secret guard"]
    for line in advice:
        hook, _, call = line.partition(f"{outside.path}/")[2].partition(": ")
        script(outside, hook, f"#!/bin/sh\n{call}\n{CHECK if hook == 'pre-commit' else ''}\n")
    assert_both_run(empty)
    assert failures(empty) == {}
    stranger = Repo.create(home / "stranger")
    script(stranger, ".githooks/pre-commit", "#!/bin/sh\nexit 1\n")
    assert try_commit(stranger, {"a.txt": ""}).code == 0


@pytest.fixture(scope="session")
def husky(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("husky needs npm, which is not installed")
    folder = tmp_path_factory.mktemp("husky")
    command = ["npm", "install", "--no-audit", "--prefix", folder, "--cache", folder / "cache", "husky@9"]
    subprocess.run(command, env=MACHINE, check=True, capture_output=True)
    return str(folder / "node_modules/.bin/husky")


@pytest.mark.parametrize("installed_first", [True, False])
@pytest.mark.parametrize("manager", ["husky", "lefthook", "pre-commit"])
def test_a_manager_and_memtend_both_run_also_after_it_reinstalls(empty, request, manager, installed_first):
    files, install, again = {
        "husky": lambda: ({".husky/pre-commit": f"{CHECK}\n"}, [request.getfixturevalue("husky")], []),
        "lefthook": lambda: ({"lefthook.yml": LEFTHOOK}, ["lefthook", "install"], ["--force"]),
        "pre-commit": lambda: ({".pre-commit-config.yaml": PRE_COMMIT}, ["pre-commit", "install"], ["--overwrite"]),
    }[manager]()
    empty.write(files)
    if installed_first:
        assert empty.shell(*install).code == 0
    enable(empty)
    if not installed_first:
        assert empty.shell(*install).code == 0
    assert_both_run(empty)
    assert empty.shell(*install, *again).code == 0
    assert_both_run(empty)

    empty.write({"work.txt": "staged"}).git("add", "work.txt")
    empty.write({"work.txt": "unstaged"})
    index, touched = (empty.path / ".git/index").read_bytes(), (empty.path / "work.txt").stat().st_mtime_ns
    assert failures(empty) == {}
    assert ((empty.path / ".git/index").read_bytes(), (empty.path / "work.txt").stat().st_mtime_ns) == (index, touched)
    assert_only_theirs_is_left(empty, files)


@pytest.mark.parametrize(
    "text",
    [
        "# Nothing yet.\n",
        "pre-commit:\n    parallel: true\n    commands:\n        lint: {run: make}  # ours\npre-push: {}\n",
        "post-merge:\r\n  commands: &shared\r\n    deps:\r\n      run: make",
    ],
)
def test_lefthook_s_own_layout_is_kept(enabled, text):
    enabled.write({"lefthook.yml": text}).ok("init")
    config = yaml.safe_load(enabled.read("lefthook.yml"))
    assert [config[event]["commands"]["memtend"]["run"].split()[1] for event in EVENTS] == [
        f".githooks/{event}" for event in EVENTS
    ]
    enabled.ok("uninstall")
    assert enabled.read("lefthook.yml") == text


def test_a_linked_work_tree_and_a_submodule(enabled, tmp_path):
    enabled.git("worktree", "add", "-qb", "side", str(tmp_path / "linked tree"))
    outer = Repo.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(enabled.path), "inner")
    for repo in (Repo(tmp_path / "linked tree"), Repo(outer.path / "inner")):
        repo.ok("init")
        assert repo.git("status", "--porcelain") == ""
        assert guard_runs(repo) == 1 and failures(repo) == {}
        assert "was opened" in try_commit(repo, {"a.py": ""}, env=NO_WINDOW).err
    assert not (outer.path / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize("manager", ["none", "husky", "lefthook", "pre-commit"])
def test_hooks_run_in_a_clone_with_no_file_modes_no_links_and_crlf(empty, request, tmp_path, manager):
    files, install = {
        "none": lambda: ({}, ["true"]),
        "husky": lambda: ({".husky/pre-commit": "# Nothing yet.\n"}, [request.getfixturevalue("husky")]),
        "lefthook": lambda: ({"lefthook.yml": "# Nothing yet.\n"}, ["lefthook", "install"]),
        "pre-commit": lambda: (
            {".pre-commit-config.yaml": "repos: []\n"},
            ["pre-commit", "install", "--overwrite", "-t", "pre-commit", "-t", "pre-merge-commit"],
        ),
    }[manager]()
    empty.write(files).git("config", "core.fileMode", "false")
    assert "--chmod" not in enable(empty)
    assert "100755" not in empty.git("ls-files", "--stage")
    mate = clone(empty, tmp_path / "mate", "-c", "core.autocrlf=true", "-c", "core.symlinks=false")
    mate.ok("init")
    assert mate.shell(*install).code == 0
    assert mate.git("status", "--porcelain") == ""
    assert guard_runs(mate) == merge_guard_runs(mate) == 1 and failures(mate) == {}
    result = try_commit(mate, {"a.py": ""}, env=NO_WINDOW)
    assert "was opened" in result.out + result.err


@pytest.mark.parametrize("folder", [".githooks", "tools/my hooks"])
def test_where_git_runs_a_committed_hook_init_says_how_to_record_its_mode(empty, tmp_path, folder):
    empty.git("config", "core.fileMode", "false")
    empty.git("config", "core.hooksPath", folder)
    (note,) = [note for note in empty.ok("init", "--json").json["notes"] if "--chmod" in note]
    assert empty.shell("sh", "-c", note.partition("run: ")[2]).code == 0
    assert "--chmod" not in enable(empty)
    assert guard_runs(clone(empty, tmp_path / "mate", "-c", f"core.hooksPath={folder}")) == 1


def test_the_entries_of_0_1_0_are_brought_up_to_date(enabled):
    old_hook = "{id: memtend, name: memtend, entry: .githooks/pre-commit, language: script}"
    old_hook = old_hook.strip("{}").replace(", ", "\n      ")
    enabled.write(
        {
            ".pre-commit-config.yaml": f"repos:\n# memtend:begin\n- repo: local\n  hooks:\n    - {old_hook}\n"
            "# memtend:end\n- repo: meta\n  hooks: []\n",
            "lefthook.yml": "pre-commit:\n  commands:\n    # memtend:begin\n    memtend:\n"
            "      run: .githooks/pre-commit\n    # memtend:end\n",
            ".git/hooks/pre-merge-commit": None,
        }
    )
    assert merge_guard_runs(enabled) == 0 and "memtend init" in failures(enabled)["other hooks"]
    enable(enabled)
    ours, theirs = yaml.safe_load(enabled.read(".pre-commit-config.yaml"))["repos"]
    assert [hook["entry"] for hook in ours["hooks"]] == ["sh .githooks/pre-commit", "sh .githooks/pre-merge-commit"]
    assert theirs["repo"] == "meta"
    assert enabled.read("lefthook.yml").startswith(
        "pre-commit:\n  commands:\n    # memtend:begin\n    memtend:\n      run: sh .githooks/pre-commit\n"
    )
    assert merge_guard_runs(enabled) == 1 and failures(enabled) == {}


def test_a_linked_hook_that_is_checked_out_as_a_file_is_left_alone(empty, tmp_path):
    script(empty, "check.sh", "#!/bin/sh\n")
    for folder in (".husky", ".githooks"):
        (empty.path / folder).mkdir()
        (empty.path / folder / "pre-commit").symlink_to("../check.sh")
    empty.commit()
    mate = clone(empty, tmp_path / "mate", "-c", "core.symlinks=false")
    assert ".husky/pre-commit" in mate.ok("init").out
    assert mate.git("status", "--porcelain", "--untracked-files=no") == ""
    assert guard_runs(mate) == 1
