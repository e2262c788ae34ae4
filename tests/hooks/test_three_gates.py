"""One rule stops the same change at the tool, at a real `git commit`, and over a range."""

import pytest

from tests.hooks.agents import DENIED, Claude
from tests.support import Repo


@pytest.mark.parametrize(
    ("option", "value"), [("--forbid-text", "print("), ("--forbid-edit", "src/pay.py")], ids=["text", "path"]
)
def test_a_change_of_code_alone_is_stopped_three_times(tmp_path, option, value):
    repo = Repo.create(tmp_path / "shop")
    repo.ok("init")
    repo.ok("add", "Payments are logged by the audit module.", "--id", "audit-only", option, value)
    base = repo.commit()

    agent = Claude(repo)
    told = agent.before(agent.edit_call("src/pay.py", "print(total)\n"))
    assert told.startswith(DENIED) and "audit-only" in told

    repo.write({"src/pay.py": "print(total)\n"}).git("add", "src")
    refused = repo.shell("git", "commit", "-m", "Show the total")
    assert refused.code == 1 and "audit-only" in refused.err
    assert repo.git("rev-parse", "HEAD") == base

    repo.git("commit", "--no-verify", "-m", "Show the total")
    assert repo.run("lint", "--range", base).code == 1
    assert ("forbidden", "audit-only") in repo.findings("--range", base)
    job = repo.shell("memtend", "ci", env={"GITLAB_CI": "1", "CI_COMMIT_BEFORE_SHA": base})
    assert "audit-only" in job.out and job.code == 1
