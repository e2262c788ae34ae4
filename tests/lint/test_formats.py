import json

import jsonschema
import pytest

from memtend.lint import forges
from memtend.lint.outcome import describe
from memtend.lint.rule import Finding
from tests.support import CONTINUITY, continuity, fact, logs

HOSTILE = Finding("a,b:c;d]%.md", 3, "100%\n::error::x ##vso[y]\x1b[2J", help="h", level="warning", rule="footer")


@pytest.fixture
def mixed(repo):
    text = continuity(fact("a-b") + fact("a-b") + fact("a-b", supersedes="x-y"))
    return repo.write({CONTINUITY: text, "memory/sessions/2026-03-02 é.md": "", **logs(5)})


def test_sarif(mixed, shared):
    report = mixed.run("lint", "--format", "sarif").json
    jsonschema.validate(report, json.loads((shared / "schemas/sarif-2.1.0.schema.json").read_text("utf-8")))
    results = report["runs"][0]["results"]
    assert {each["level"] for each in results} == {"error", "warning", "note"}
    assert "memory/sessions/2026-03-02%20%C3%A9.md" in json.dumps(results)


def test_gitlab(mixed, shared):
    issues = mixed.run("lint", "--format", "gitlab").json
    for issue in issues:
        jsonschema.validate(issue, json.loads((shared / "schemas/gitlab-codequality-item.schema.json").read_text()))
    fingerprints = [issue["fingerprint"] for issue in issues]
    assert len(set(fingerprints)) == len(issues) > 5
    mixed.write({CONTINUITY: "\n" + mixed.read()})
    assert [issue["fingerprint"] for issue in mixed.run("lint", "--format", "gitlab").json] == fingerprints


def test_github_keeps_text_as_text():
    assert forges.github([HOSTILE]) == (
        "::warning file=a%2Cb%3Ac;d]%25.md,line=3,col=1,title=footer::"
        "100%25%0A::error::x ##vso[y]\ufffd[2J [footer]%0Ahelp: h"
    )


def test_azure_keeps_text_as_text():
    assert forges.azure([HOSTILE]) == (
        "##vso[task.logissue type=warning;sourcepath=a,b:c%3Bd%5D%AZP25.md;linenumber=3;columnnumber=1;code=footer;]"
        "100%AZP25%0A::error::x ## vso[y]\ufffd[2J [footer]%0Ahelp: h"
    )


def test_plain_text_is_no_command_either():
    assert next(describe([HOSTILE])) == "a,b:c;d]%.md:3:1: warning: 100% ::error::x ## vso[y]\ufffd[2J [footer]"
