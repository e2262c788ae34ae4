import json
import shutil

import pytest
import yaml

from memtend.setup import ci_jobs
from tests.setup.scratch import clone, failures
from tests.support import Repo, fake_token, logs

ZERO = "0" * 40
JOBS = {name: forge.job for name, forge in ci_jobs.FORGES.items()}
SCHEMAS = {"github": "github-workflows", "gitlab": "gitlab-ci", "azure": "azure-pipelines"}


@pytest.mark.parametrize(
    ("forge", "url"),
    [
        ("github", "git@github.com:acme/gitlab-tools.git"),
        ("gitlab", "ssh://git@gitlab.example.com:2222/acme/shop.git"),
        ("azure", "https://acme@dev.azure.com/acme/shop/_git/shop"),
    ],
)
def test_the_remote_chooses_a_job_that_fits_its_schema(empty, forge, url):
    empty.git("remote", "add", "origin", url)
    empty.ok("init", "--from", "https://example.com/tools/memtend.git@v1")
    assert [name for name, job in JOBS.items() if job in empty.files()] == [forge]
    assert "origin='git+https://example.com/tools/memtend.git@v1'" in empty.read(JOBS[forge])
    assert "## What" in empty.read(ci_jobs.FORGES[forge].template)
    paths = [JOBS[forge], *([".gitlab-ci.yml"] if forge == "gitlab" else [])]
    variant = "nonunicode" if forge == "azure" else "default"  # its schema escapes what Unicode patterns may not
    result = empty.shell(
        "check-jsonschema", "--regex-variant", variant, "--builtin-schema", f"vendor.{SCHEMAS[forge]}", *paths
    )
    assert result.code == 0, result
    assert empty.ok("init", "--json").json["outcome"] == "unchanged"
    empty.write({JOBS[forge]: None})
    assert "CI job" in failures(empty)


def test_the_team_s_template_stays_and_none_removes_the_job(enabled):
    enabled.write({".github/PULL_REQUEST_TEMPLATE.md": "Ours.\n"}).ok("init", "--forge", "github")
    assert ci_jobs.FORGES["github"].template not in enabled.files()
    enabled.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    enabled.ok("init", "--forge", "none")
    enabled.ok("init")
    assert JOBS["github"] not in enabled.files()


@pytest.mark.parametrize(
    "source", ["memtend", "memory-lint==1", "-e ./x", "x/$(id)", "x/${{ a }}", "x/'", f"https://{fake_token()}@a.io/x"]
)
def test_a_bare_name_or_an_unsafe_source_is_refused(empty, source):
    result = empty.run("init", "--forge", "github", f"--from={source}")
    assert (result.code, empty.files()) == (2, {}) and fake_token() not in result.err


@pytest.mark.parametrize(
    ("text", "theirs"),
    [
        ("# Ours.\nbuild:\n  script: !reference [.a, b]", []),
        ("include:\n- a.yml  # first\n- b.yml\n", ["a.yml", "b.yml"]),
        ("include: 'a.yml'\r\nstages: [build]\r\n", ["a.yml"]),
        ("include: [a.yml, {local: b.yml}]\n", ["a.yml", {"local": "b.yml"}]),
        ("include:\n  project: a/b\n  file: c.yml\nstages: [build]\n", [{"project": "a/b", "file": "c.yml"}]),
    ],
)
def test_gitlab_s_root_file_includes_the_job(enabled, text, theirs):
    def loaded():
        return yaml.load(enabled.read(".gitlab-ci.yml"), yaml.BaseLoader)

    before = enabled.write({".gitlab-ci.yml": text}) and loaded()
    enabled.ok("init")
    assert loaded() == before | {"include": [{"local": "/.gitlab/agent-memory-ci.yml"}, *theirs]}
    assert yaml.safe_load(enabled.read(JOBS["gitlab"]))["agent-memory"]["stage"] == (
        ".pre" if "stages" in text else "test"
    )
    enabled.ok("uninstall")
    assert loaded() == before | ({"include": theirs} if theirs else {})


def test_a_root_file_that_cannot_be_edited_is_left_with_advice(enabled):
    assert "local: /.gitlab/agent-memory-ci.yml" in enabled.write({".gitlab-ci.yml": "{a: b}\n"}).ok("init").out
    assert enabled.read(".gitlab-ci.yml") == "{a: b}\n" and "CI job" in failures(enabled)


def push_environment(forge, folder, before, head):
    if forge == "github":
        event = {"before": before, "after": head, "repository": {"default_branch": "main"}}
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_PATH": str(Repo(folder).write({"e": json.dumps(event)}).path / "e"),
        }
    if forge == "gitlab":
        return {"GITLAB_CI": "true", "CI_COMMIT_BEFORE_SHA": before, "CI_COMMIT_SHA": head, "CI_DEFAULT_BRANCH": "main"}
    return {"TF_BUILD": "True"}


@pytest.fixture
def history(enabled, tmp_path):
    """A runner's clone of a branch: its first commit leaks a secret, and main has moved on."""
    enabled.git("config", "core.hooksPath", "none")
    commits = {"fork": enabled.git("rev-parse", "HEAD"), "main": enabled.commit({"b.py": ""})}
    enabled.git("checkout", "-qb", "topic", commits["fork"])
    commits["leak"] = enabled.commit({"app.yml": f"token: {fake_token()}\n"})
    commits["head"] = enabled.commit({"a.py": "", **logs(1)})
    enabled.git("checkout", "-q", "main")
    return clone(enabled, tmp_path / "runner", "-b", "topic"), commits


def run_ci(repo, monkeypatch, environment, *options):
    with monkeypatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        return repo.run("ci", *options)


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_the_range_of_a_push(history, tmp_path, monkeypatch, forge):
    runner, commits = history
    # A plain push, a new branch, and force pushes whose old tip is gone or is still here.
    for before, base in ((commits["leak"], "leak"), (ZERO, "fork"), ("ab" * 20, "fork"), (commits["main"], "fork")):
        found = run_ci(runner, monkeypatch, push_environment(forge, tmp_path, before, commits["head"]), "--json").json
        assert found["base"] == commits[base]
        assert [each["rule"] for each in found["findings"]] == ["secret-material"] * (base == "fork")


def test_the_range_of_a_request(history, tmp_path, monkeypatch):
    runner, commits = history
    runner.git("merge", "--no-edit", "origin/main")
    request = {"base": {"sha": commits["main"]}, "head": {"sha": commits["head"]}}
    (tmp_path / "e").write_text(json.dumps({"pull_request": request, "before": commits["leak"]}))
    for environment in (
        {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(tmp_path / "e")},
        {"GITLAB_CI": "1", "CI_MERGE_REQUEST_DIFF_BASE_SHA": commits["fork"], "CI_COMMIT_SHA": commits["head"]},
        {
            "TF_BUILD": "1",
            "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main",
            "SYSTEM_PULLREQUEST_SOURCECOMMITID": commits["head"],
        },
    ):
        found = run_ci(runner, monkeypatch, environment, "--json").json
        assert (found["base"], found["head"]) == (commits["fork"], commits["head"])


def test_with_no_base_everything_is_scanned_and_it_says_so(history, tmp_path, monkeypatch):
    shallow = clone(history[0], tmp_path / "shallow", "--depth=1")
    advice = run_ci(shallow, monkeypatch, {"GITHUB_ACTIONS": "true"})
    assert advice.code == 0 and "::warning file=app.yml" in advice.out and "NOT looked for" in advice.out
    assert run_ci(shallow, monkeypatch, {"AGENT_MEMORY_STRICT": "1"}).code == 1


def test_a_push_to_the_default_branch_with_no_before_is_still_checked(history, monkeypatch):
    runner, _ = history
    runner.git("checkout", "-q", "main")
    assert "[missing-log]" in run_ci(runner, monkeypatch, {"TF_BUILD": "True"}).out


def test_options_that_cannot_be_followed_are_refused(enabled):
    assert enabled.run("init", "--forge", "gitlab", "--forge", "none").code == 2
    result = enabled.run("ci", "--report", "missing/report.json")
    assert result.code == 2 and "missing/report.json does not exist" in result.err


BUILD = "build:\n  script: make\n"
REQUEST = '$CI_PIPELINE_SOURCE == "merge_request_event"'


@pytest.mark.parametrize(
    ("files", "in_requests", "skips_their_branches"),
    [
        ({}, True, True),
        ({".gitlab-ci.yml": f"{BUILD}  rules:\n    - if: {REQUEST}\n"}, True, True),
        ({".gitlab-ci.yml": "include: /ci/a.yml\n", "ci/a.yml": f"{BUILD}  only: [merge_requests]\n"}, True, True),
        ({".gitlab-ci.yml": f"workflow:\n  rules:\n    - if: {REQUEST}\n{BUILD}"}, True, False),
        ({".gitlab-ci.yml": f"workflow:\n  rules:\n    - if: $CI_COMMIT_BRANCH\n{BUILD}"}, True, False),
        ({".gitlab-ci.yml": BUILD}, False, False),
        ({".gitlab-ci.yml": f"{BUILD}  rules:\n    - if: {REQUEST}\n      when: never\n"}, False, False),
        ({".gitlab-ci.yml": "include:\n  - template: Auto-DevOps.gitlab-ci.yml\n"}, False, False),
        ({".gitlab-ci.yml": "include: [https://example.com/a.yml, ../b.yml, 'ci/*.yml']\n"}, False, False),
    ],
)
def test_gitlab_s_job_joins_the_pipelines_that_the_project_has(enabled, files, in_requests, skips_their_branches):
    said = enabled.write(files).ok("init", "--forge", "gitlab").out
    assert ("turns Auto DevOps off" in said) == (not files)
    job = yaml.safe_load(enabled.read(JOBS["gitlab"]))
    assert list(job) == ["agent-memory", "agent-memory-review"]
    rules = job["agent-memory"].get("rules", [])
    assert ({"if": REQUEST} in rules) == in_requests
    assert any(rule.get("when") == "never" for rule in rules) == skips_their_branches
    assert not rules or rules[-1] == {"if": "$CI_COMMIT_BRANCH || $CI_COMMIT_TAG"}
    assert enabled.ok("init", "--json").json["outcome"] == "unchanged"


def test_github_s_job_uses_no_action_that_needs_node_20(enabled):
    first_on_node_24 = {"actions/checkout": 5, "actions/setup-python": 6}
    enabled.ok("init", "--forge", "github")
    steps = yaml.safe_load(enabled.read(JOBS["github"]))["jobs"]["memory"]["steps"]
    used = dict(step["uses"].split("@v") for step in steps if "uses" in step)
    assert used and all(int(version) >= first_on_node_24[name] for name, version in used.items())


@pytest.mark.parametrize("formatter", ["prettier", "mdformat"])
def test_formatters_leave_the_jobs_templates_and_entries_as_they_are(enabled, formatter):
    if not shutil.which(formatter):
        pytest.skip(f"{formatter} is not on PATH")
    theirs = {
        "lefthook.yml": "pre-commit:\n  commands:\n    lint:\n      run: make\n",
        ".pre-commit-config.yaml": "repos:\n  - repo: meta\n    hooks:\n      - id: identity\n",
    }
    enabled.write(theirs).ok("init", *(f"--forge={name}" for name in JOBS))
    paths = [forge.template for forge in ci_jobs.FORGES.values()]
    if formatter == "prettier":
        paths += [*JOBS.values(), *theirs, ".gitlab-ci.yml"]
    result = enabled.shell(formatter, "--check", *paths)
    assert result.code == 0, result
