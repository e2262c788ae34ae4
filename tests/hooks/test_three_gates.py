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


@pytest.mark.parametrize("is_broken_by_the_merge", [True, False])
def test_a_clean_merge_answers_only_for_what_neither_side_had(tmp_path, is_broken_by_the_merge):
    repo = Repo.create(tmp_path / "shop")
    repo.ok("init")
    repo.ok("add", "Use the logger.", "--id", "no-print", "--forbid-text", "print(", "--scope", "src/**")
    code = "".join(f"line_{number} = {number}\n" for number in range(20))
    old = "tools/pay.py" if is_broken_by_the_merge else "src/pay.py"
    repo.commit({old: code, "src/other.py": ""})

    repo.git("checkout", "-qb", "side")
    repo.write({old: code + "print(total)\n"}).git("commit", "--no-verify", "-am", "Show the total")
    repo.git("checkout", "-q", "main")
    repo.git("mv", old, "src/payments.py")
    repo.git("commit", "-m", "Move the payments")

    merged = repo.shell("git", "merge", "--no-edit", "side")
    assert (merged.code, "no-print" in merged.err) == ((1, True) if is_broken_by_the_merge else (0, False))
