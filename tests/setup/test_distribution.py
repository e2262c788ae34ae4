"""From a wheel and from a git URL, installed outside the checkout. These tests need a package index."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from filelock import FileLock

from memtend.setup import ci_jobs
from tests.setup.scratch import clone, guard_runs, script
from tests.support import CHECKOUT, Repo, fake_token

PARTS = ("linter", "agent-skills", ".githooks")
FILES = ("pyproject.toml", "README.md", "PROTOCOL.md", "DECAY.md", "REVIEW.md", ".pre-commit-hooks.yaml")


def run(*command, cwd=None):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A git repository of the source as it is on disk, and wheels of it and of everything that it needs."""
    base = tmp_path_factory.getbasetemp()
    # Parallel workers share one build.
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            build(folder)
    return folder / "source", next((folder / "wheels").glob("memtend-*.whl"))


def build(folder):
    source = folder / "source"
    for name in PARTS:
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(CHECKOUT / name, source)
    git = ("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", f"core.hooksPath={folder}")
    for step in (("init", "-q"), ("add", "-Af"), ("commit", "-qm", "Source", "--no-gpg-sign")):
        run(*git, *step, cwd=source)
    run(sys.executable, "-m", "pip", "wheel", "-q", "-w", folder / "wheels", source, "hatchling")


@pytest.fixture
def wheel(built, monkeypatch):
    """From here on pip uses only the local wheels."""
    for name, value in {"NO_INDEX": "1", "FIND_LINKS": built[1].parent.as_uri(), "NO_COMPILE": "0"}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    # Otherwise every process that a fresh install starts would compile it again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return built[1]


def test_the_wheel_holds_the_shipped_files(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    expected = [path for part in PARTS[1:] for path in (CHECKOUT / part).rglob("*") if path.is_file()]
    expected += [CHECKOUT / name for name in ("PROTOCOL.md", "DECAY.md", "REVIEW.md")]
    found = {name.removeprefix("memtend/shipped/") for name in names if name.startswith("memtend/shipped/")}
    assert found == {path.relative_to(CHECKOUT).as_posix() for path in expected}


def test_an_install_under_a_path_with_a_space_enables_a_repository(built, wheel, tmp_path, monkeypatch):
    venv, url = tmp_path / "my tools", f"git+{built[0].as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    elsewhere = [each for each in os.environ["PATH"].split(os.pathsep) if not (Path(each) / "memtend").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(elsewhere))
    tool = str(venv / "bin/memtend")
    pinned = f"origin='{url}@{run('git', 'rev-parse', 'HEAD', cwd=built[0])}'"

    # The second install keeps the first one's dependencies, and nothing else of it.
    for origin, in_job in (([wheel], "MEMTEND_SOURCE:-"), (["--force-reinstall", "--no-deps", url], pinned)):
        run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", *origin)
        repo = Repo.create(tmp_path / f"my café [{len(origin)}]")
        assert repo.shell(tool, "init", "--forge", "github").code == 0
        repo.commit()
        assert repo.shell(str(venv / "bin/memory-lint"), "--strict").code == 0
        assert (result := repo.shell(tool, "doctor")).code == 0, result
        assert guard_runs(repo) == 1
        assert repo.shell(tool, "init").out == "Nothing to change.\n"
        assert in_job in repo.read(ci_jobs.FORGES["github"].job)


def job_script(repo, forge):
    job = yaml.safe_load(repo.read(ci_jobs.FORGES[forge].job))
    if forge == "gitlab":
        return "\n".join(job["agent-memory"]["script"])
    return job["jobs"]["memory"]["steps"][-1]["run"] if forge == "github" else job["steps"][-1]["bash"]


def test_each_job_s_script_runs_in_a_shallow_clone_of_a_new_branch(wheel, enabled, tmp_path, monkeypatch):
    enabled.git("config", "core.hooksPath", str(tmp_path / "no hooks"))
    enabled.ok("init", *(f"--forge={name}" for name in ci_jobs.FORGES))
    fork = enabled.commit()
    enabled.git("checkout", "-qb", "topic")
    enabled.commit({"app.yml": f"token: {fake_token()}\n", "venv.py": "raise SystemExit(9)"})
    enabled.commit({"a.py": ""})
    remote = Repo(tmp_path / "remote.git")
    enabled.git("init", "-q", "--bare", str(remote.path))
    enabled.git("push", "-q", str(remote.path), "main", "topic")

    marks = {"github": "::warning file=app.yml", "gitlab": "app.yml:1:8: warning", "azure": "sourcepath=app.yml"}
    for forge, mark in marks.items():
        runner = clone(remote, tmp_path / forge, "--depth=1", "-b", "topic")
        lines = job_script(runner, forge)
        # Making an environment is slow and the same in every job, so later jobs are handed the first one's.
        assert lines.rstrip().split("\n")[:-1] == job_script(runner, "github").rstrip().split("\n")[:-1]
        if made := next(tmp_path.glob("tmp.*/pyvenv.cfg"), None):
            script(Repo(tmp_path), "bin/python3", f'#!/bin/sh\nln -s "{made.parent}/bin" "$4/bin"\n')
            monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
        unset = runner.shell("bash", "-c", lines, env={"MEMTEND_SOURCE": "memtend"})
        assert unset.code == 1 and "Set the CI variable MEMTEND_SOURCE" in unset.err
        strict = forge == "github"
        variables = {"MEMTEND_SOURCE": str(wheel), "AGENT_MEMORY_STRICT": str(int(strict)), "TMPDIR": str(tmp_path)}
        result = runner.shell("bash", "-c", lines, env=variables)
        assert result.code == strict and mark in result.out and f"Checked {fork[:10]}.." in result.out, result
    report = json.loads((tmp_path / "gitlab/memtend-code-quality.json").read_text())
    assert {each["check_name"] for each in report} == {"secret-material", "missing-log"}


def test_pre_commit_installs_the_hook_from_the_manifest(built, wheel, repo):
    repo.write({"memory/a.md": f"Use {fake_token()}.\n"}).git("add", "-A")
    result = repo.shell("pre-commit", "try-repo", str(built[0]), "memtend")
    assert result.code == 1 and "[secret-material]" in result.out, result
