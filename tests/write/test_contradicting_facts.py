"""A contradiction from `add` or a merge, and each way to settle it."""

import re

import pytest

import memtend
from tests.support import CONTINUITY, continuity, fact, fake_token

THREE = fact("retries-three", "`MAX_RETRIES` is 3.")
TEN = fact("retries-ten", "`MAX_RETRIES` is 10.")


def reported(repo):
    return repo.ok("lint", "--select", "contradiction", "--json").json["findings"]


@pytest.mark.parametrize("way", range(3))
def test_each_command_in_the_finding_settles_it(repo, way):
    (finding,) = reported(repo.write({CONTINUITY: continuity(THREE + TEN)}))
    assert finding["message"] == '"retries-ten" and "retries-three" give one subject different values'
    repo.ok(*re.findall(r"memtend ([^;]+)", finding["help"])[way].split())
    assert repo.findings() == []


def test_add_warns_of_what_lint_then_reports(repo):
    added = repo.write({CONTINUITY: continuity(THREE)}).ok("add", "`MAX_RETRIES` is 10.", "--id", "retries-ten")
    assert added.err.count('may conflict with "retries-three"') == 1
    assert "memtend distinct retries-three retries-ten" in added.err
    assert len(reported(repo)) == 1


def test_add_does_not_pair_facts_for_citing_one_file(repo):
    repo.write({CONTINUITY: continuity(fact("a-b", "`src/shop/net/client.py` retries."))})
    assert repo.ok("add", "`src/shop/net/client.py` logs headers.", "--json").json["similar"] == []


def test_distinct_marks_both_once_and_settles_only_that_pair(repo):
    repo.write({CONTINUITY: continuity(THREE + TEN + fact("retries-six", "`MAX_RETRIES` is 6."))})
    assert memtend.open_memory(repo.path).distinct("retries-three", "retries-ten")["changed"] == [CONTINUITY]
    assert [each.fields.get("distinct") for each in repo.memory.live] == ["retries-ten", "retries-three", None]
    assert repo.ok("distinct", "retries-ten", "retries-three", "--json").json["changed"] == []
    assert [each["fact"] for each in reported(repo)] == ["retries-six", "retries-six"]


@pytest.mark.parametrize(("second", "code"), [("retries-three", 2), ("retries-tan", 2), ("old-one", 1)])
def test_distinct_needs_two_current_facts(repo, second, code):
    before = repo.write({CONTINUITY: continuity(THREE + fact("old-one", tier="superseded"))}).files()
    assert repo.run("distinct", "retries-three", second).code == code
    assert repo.files() == before


def test_a_finding_quotes_no_secret(repo):
    repo.write({CONTINUITY: continuity("".join(fact(f"key-{n}", f"The key is `{fake_token(n)}`.") for n in (1, 2)))})
    (finding,) = reported(repo)
    assert fake_token(1)[4:] not in str(finding)
    assert fake_token(2)[4:] not in str(finding)
