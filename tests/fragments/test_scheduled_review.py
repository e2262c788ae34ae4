"""The CI jobs' review script, run against a local forge, with stand-ins for the installer and the forges' clients."""

import os
import shutil

import pytest

from memtend.setup import shipped
from tests.fragments.team import POLICY, Team

# Makes the "virtual environment" that the script asks for, holding the memtend under test.
PYTHON = '#!/bin/sh\nmkdir -p "$4/bin"\nln -s "{memtend}" "$4/bin/memtend"\nln -s "{true}" "$4/bin/pip"\n'
CLIENT = '#!/bin/sh\necho "$@" >> "$CALLS"\n'
GITLAB_URL = "https://memtend:none@forge.invalid:443/shop.git"
VARIABLES = {
    "github": {"GITHUB_REF_NAME": "main"},
    "gitlab": {
        "CI_DEFAULT_BRANCH": "main",
        "CI_SERVER_PROTOCOL": "https",
        "CI_SERVER_HOST": "forge.invalid",
        "CI_SERVER_PORT": "443",
        "CI_PROJECT_PATH": "shop",
        "MEMTEND_TOKEN": "none",
    },
    "azure": {
        "BUILD_SOURCEBRANCH": "refs/heads/main",
        "BUILD_REPOSITORY_NAME": "shop",
        "SYSTEM_COLLECTIONURI": "organisation",
        "SYSTEM_TEAMPROJECT": "shop",
        "AZURE_DEVOPS_EXT_PAT": "none",
    },
}


@pytest.mark.parametrize(("forge", "mode"), [("github", ""), ("gitlab", ""), ("azure", ""), ("github", "push")])
def test_it_folds_from_a_shallow_detached_checkout(team, tmp_path, forge, mode):
    team.commit({POLICY: "- fragments: true\n- review_every: 1\n"})
    team.on("a", ["add", "Use UTC.", "--id", "use-utc"])
    team.land("a")
    team.git("config", "receive.advertisePushOptions", "true")
    team.git("clone", "-q", "--depth=1", team.path.as_uri(), "../job")
    team.git("switch", "-q", "--detach")
    job = Team(tmp_path / "job")
    job.git("switch", "-q", "--detach")
    job.git("config", f"url.{team.path.as_uri()}.insteadOf", GITLAB_URL)
    python = PYTHON.format(memtend=shutil.which("memtend"), true=shutil.which("true"))
    tools = Team(tmp_path / "tools").write({"python3": python, "gh": CLIENT, "az": CLIENT, "calls": ""})
    for tool in tools.path.iterdir():
        tool.chmod(0o755)
    path = f"{tools.path}{os.pathsep}{os.environ['PATH']}"
    variables = {"PATH": path, "TMPDIR": str(tmp_path), "CALLS": str(tools.path / "calls"), "MEMTEND_REVIEW": mode}

    script = shipped.render("review.sh", source="./memtend.whl", forge=forge)
    result = job.shell("sh", "-c", script, env=variables | VARIABLES[forge])

    assert result.code == 0, result
    assert ("pr create" in tools.read("calls")) == (forge != "gitlab" and not mode)
    team.git("switch", "-q", "main" if mode else "memtend-review")
    assert team.fragments() == [] and "Use UTC." in team.read()
    assert team.findings("--range", "HEAD~1") == []
