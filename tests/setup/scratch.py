"""Repositories and probes that the tests of the wiring share."""

import os
import shutil
from pathlib import Path

from tests.support import Repo, fake_token

NO_WINDOW = {"AGENT_MEMORY_SESSION_WINDOW_MINUTES": "0"}


def script(repo, name, text):
    repo.write({name: text})
    (repo.path / name).chmod(0o755)


def try_commit(repo, files, *options, env=None):
    repo.write(files)
    if files:
        repo.git("add", "--", *files)
    return repo.shell("git", "commit", "-m", "Work", *options, env=env)


def guard_runs(repo):
    """How many times the guard reported a staged secret. The commit must fail if it did, and is cleaned up."""
    result = try_commit(repo, {"memory/leak.md": f"Use {fake_token()} here.\n"})
    repo.git("rm", "-qf", "memory/leak.md")
    runs = (result.out + result.err).count("[secret-material]")
    assert bool(result.code) == bool(runs), result
    return runs


def merge_guard_runs(repo):
    """The same for a secret that a merge with no conflict brings in."""
    unhooked = ("-c", "core.hooksPath=none")
    repo.git("checkout", "-qB", "leaky")
    repo.write({"memory/leak.md": f"Use {fake_token()} here.\n"}).git("add", "memory/leak.md")
    repo.git(*unhooked, "commit", "-qm", "Leak")
    repo.git("checkout", "-q", "-")
    before = repo.git("rev-parse", "HEAD")
    result = repo.shell("git", "merge", "--no-ff", "--no-edit", "leaky")
    runs = (result.out + result.err).count("[secret-material]")
    assert bool(result.code) == bool(runs) == (repo.git("rev-parse", "HEAD") == before), result
    repo.git("reset", "-q", "--merge", before)
    return runs


def logs(repo):
    return sorted(path.name for path in (repo.path / "memory/sessions").iterdir())


def path_without_tool(folder):
    """A PATH that has what the hooks need, and no memtend."""
    Path(folder).mkdir(exist_ok=True)
    for name in ("git", "sh", "sed", "grep", "dirname"):
        os.symlink(shutil.which(name), Path(folder) / name)
    return {"PATH": str(folder)}


def failures(repo):
    result = repo.run("doctor", "--json")
    failed = {check["name"]: check["detail"] for check in result.json["checks"] if not check["ok"]}
    assert result.code == bool(failed)
    return failed


def clone(repo, destination, *options):
    repo.git("clone", "-q", *options, repo.path.as_uri(), str(destination))
    return Repo(destination)
