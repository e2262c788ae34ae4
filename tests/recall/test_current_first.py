"""Current facts against logs, archived facts and facts that the code has made false."""

import pytest

from memtend.recall import serve
from memtend.store.workspace import Workspace
from tests.support import CONTINUITY, continuity, fact, fake_token, log, logs

ARCHIVE = "memory/archive/2026-Q1.md"
QUESTION = "how many upload retries"


def results(repo, query, *options):
    return repo.ok("recall", "--json", query, *options).json["results"]


def prompted(repo, prompt):
    with Workspace(str(repo.path)) as workspace:
        return serve.relevant(workspace, prompt)


def test_logs_take_at_most_two_of_the_first_places_and_only_with_a_better_match(repo):
    facts = "".join(fact(f"fact-{n}", f"Otter number {n} swims.") for n in range(6))
    filler = {path: log(summary=f"Lorem {path}") for path in logs(60)}
    matching = {path: log(summary=f"Otter stoat weasel, run {n}.") for n, path in enumerate(logs(6, start=60))}
    repo.write({CONTINUITY: continuity(facts), **filler, **matching})
    found = results(repo, "otter stoat weasel")
    assert [each["kind"] for each in found[:7]] == ["log"] * 2 + ["fact"] * 5
    assert [each["score"] for each in found] == sorted((each["score"] for each in found), reverse=True)
    assert [each["kind"] for each in results(repo, "otter swims")[:5]] == ["fact"] * 5


def test_an_archived_fact_comes_with_a_prompt_unless_it_was_replaced_or_a_current_one_is_as_good(repo):
    archive = fact("old-otter", "Otters swim nightly.") + fact("old-stoat", "Stoats hunt rabbits.", "superseded")
    repo.write({ARCHIVE: archive})
    assert "- old-otter (2026-03-02, archived): Otters swim" in prompted(repo, "do otters swim").text
    assert prompted(repo, "do stoats hunt rabbits").shown == prompted(repo, "old-stoat").shown == []
    repo.write({CONTINUITY: continuity(fact("new-otter", "Otters swim daily."))})
    assert prompted(repo, "do otters swim").shown == ["new-otter"]


@pytest.fixture
def drifted(repo):
    false = fact("upload-retries", "Upload retries: `RETRIES` is 5.", checks="app.py sets RETRIES = 5")
    true = fact("holding", "Upload retries are logged to the audit trail.", checks="app.py defines audit")
    repo.commit({CONTINUITY: continuity(false + true), "app.py": "RETRIES = 5\ndef audit(): ...\n"})
    assert results(repo, QUESTION)[0]["id"] == "upload-retries"
    return repo.write({"app.py": "RETRIES = 10\ndef audit(): ...\n"})


def test_a_drifted_fact_is_marked_and_ranks_below_one_that_holds(drifted):
    mark = "drifted: RETRIES in app.py is now 10, not 5"
    found = results(drifted, QUESTION)
    assert [(each["id"], each["drifted"], each["source"]) for each in found] == [
        ("holding", False, None),
        ("upload-retries", True, None),
    ]
    assert results(drifted, QUESTION, "--limit", "1")[0]["id"] == "holding"
    texts = [drifted.ok("recall", QUESTION).out, prompted(drifted, QUESTION).text, drifted.ok("brief").out]
    for text in (*texts, drifted.ok("brief", "--task", QUESTION).out):
        assert text.count("drifted") == 1
        assert text.index("- holding") < text.index("- upload-retries") < text.index(mark)


def test_a_drifted_fact_that_is_asked_for_by_id_comes_first(drifted):
    assert results(drifted, "upload-retries")[0]["id"] == "upload-retries"
    shown = drifted.ok("show", "upload-retries").out
    assert "(DRIFTED fact)" in shown and "is now 10, not 5" in shown
    assert drifted.ok("show", "holding", "--json").json["drifted"] is False


def test_a_mark_does_not_repeat_a_secret_from_the_code(drifted):
    drifted.write({"app.py": f"RETRIES = '{fake_token()}'\n"})
    out = drifted.ok("recall", QUESTION).out + drifted.ok("show", "upload-retries", "--json").out
    assert "drifted: RETRIES" in out and fake_token() not in out
