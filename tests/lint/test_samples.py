"""The samples in the rule reference, run through the command line in real repositories."""

import pytest

from memtend.lint import manual
from memtend.lint.engine import RULES
from tests.support import CONTINUITY, Repo, fake_token, logs


def findings(folder, rule, sample):
    files = {path: text.replace(" TOKEN.", f" {fake_token()}.") for path, text in sample.files.items()}
    if "cp1252" in sample.setting:
        files = {path: text.encode("cp1252") for path, text in files.items()}
    repo = Repo.create(folder, {} if rule == "unreadable-file" else {CONTINUITY: "# Continuity\n"})
    repo.commit({"src/retry.py": "", "src/backoff.py": "", **(sample.before or {})})
    repo.commit({"src/retry.py": None} if "deleted" in sample.setting else {})
    repo.commit(files | logs(sample.logs))
    options = ["--range", "HEAD~1"] if sample.before else []
    return repo.run("lint", "--json", *options).json["findings"]


def test_every_rule_has_an_entry():
    assert manual.entries().keys() == RULES.keys()


@pytest.mark.parametrize("rule", RULES)
def test_the_failing_sample_is_reported_once(rule, tmp_path):
    found = findings(tmp_path, rule, manual.entries()[rule].fails)
    (own,) = [each for each in found if each["rule"] == rule]
    assert own["help"]
    assert own["line"] >= 1
    assert [each["rule"] for each in found if each["level"] == "error"] == [rule] * (RULES[rule].level == "error")


@pytest.mark.parametrize("rule", RULES)
def test_the_passing_sample_is_not(rule, tmp_path):
    found = findings(tmp_path, rule, manual.entries()[rule].passes)
    assert [each for each in found if each["rule"] == rule or each["level"] == "error"] == []


def test_explain(repo):
    assert "==> memory/continuity.md" in repo.ok("lint", "--explain", "[duplicate-id]").out
