"""Facts that the code makes false, through the commands, the git hook and the CI job."""

import codecs
import os
from pathlib import Path

import pytest

from memtend.checks import decision_log
from tests.support import CONTINUITY, Repo, continuity, fact, fake_token

NET = "src/net.py"
CODE = "MAX_RETRIES = 5\n\n\ndef fetch_all():\n    return []\n\n\ndef close_all():\n    pass\n"
RAISED = CODE.replace("5", "8")
WITHOUT_FETCH = CODE.replace("fetch_all", "other")
FACTS = {
    "retry-limit": "`MAX_RETRIES` in `src/net.py` is 5.",
    "page-source": "Pages come from `fetch_all` in `src/net.py`.",
    "last-step": "Finish with `close_all()`.",
}


@pytest.fixture(params=["main", "branch"])
def shop(request, repo):
    """On a branch the facts are in a fragment, and continuity.md has no check."""
    repo.commit({NET: CODE})
    repo.ok("migrate", "--fragments")
    repo.commit()
    if request.param == "branch":
        repo.git("switch", "-qc", "work")
    for name, text in FACTS.items():
        repo.ok("add", text, "--id", name)
    assert ("checks:" in repo.read()) == (request.param == "main")
    repo.commit()
    return repo


def drift(repo, *options):
    found = repo.run("lint", "--json", *options).json["findings"]
    return {each["fact"]: each for each in found if each["rule"] == "code-drift"}


def states(repo):
    return {row["id"]: row["state"] for row in repo.run("verify", "--json").json["facts"] if row["id"] in FACTS}


def test_a_finding_gives_the_claim_the_present_value_and_each_way_out(shop):
    assert shop.run("verify").code == 0
    shop.write({NET: RAISED})
    (found,) = drift(shop).values()
    assert found["level"] == "warning" and "MAX_RETRIES in src/net.py is now 8, not 5" in found["message"]
    assert "memtend supersede retry-limit" in found["help"] and "memtend confirm retry-limit" in found["help"]
    assert shop.run("verify").code == 1
    assert states(shop) == {"retry-limit": "drifted", "page-source": "holds", "last-step": "holds"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({NET: WITHOUT_FETCH, "src/pages.py": "def fetch_all(): ...\n"}, "it seems to have moved to src/pages.py"),
        ({NET: CODE.replace("fetch_all", "fetch_any")}, "it may now be called fetch_any"),
        ({NET: f"{WITHOUT_FETCH}# fetch_all was here\n"}, "only a comment names it"),
    ],
)
def test_a_finding_says_where_a_name_went(shop, files, said):
    shop.write(files)
    assert {name: said in each["message"] for name, each in drift(shop).items()} == {"page-source": True}


def test_reformatting_is_no_drift_nor_is_the_move_of_a_name_with_no_path(shop):
    moved = {NET: "def fetch_all(\n):\n    return []\nMAX_RETRIES: int = (\n  5\n)\n", "b.py": "def close_all(): ...\n"}
    assert drift(shop.write(moved)) == {}
    shop.commit()
    shop.write({"b.py": None}).git("add", "-A")
    assert list(drift(shop, "--staged")) == ["last-step"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"# café\n{text}".encode("cp1252"),
        lambda text: text.rstrip(),
    ],
    ids=["bom", "crlf", "cp1252", "no-last-newline"],
)
def test_how_the_code_is_saved_makes_no_difference(shop, save):
    assert drift(shop.write({NET: save(CODE)})) == {}
    assert list(drift(shop.write({NET: save(RAISED)}))) == ["retry-limit"]


def test_a_commit_of_code_alone_is_warned_once_by_the_hook_and_in_ci(shop):
    shop.ok("init")
    base = shop.commit()
    shop.write({NET: RAISED})
    assert drift(shop, "--staged") == {}
    shop.git("add", NET)
    shop.write({NET: CODE})
    assert list(drift(shop, "--staged")) == ["retry-limit"]
    committed = shop.shell("git", "commit", "-m", "Try harder")
    assert committed.code == 0 and "is now 8, not 5" in committed.err
    assert list(drift(shop, "--range", base)) == ["retry-limit"]

    shop.git("checkout", NET)
    gitlab = {"GITLAB_CI": "1", "CI_COMMIT_BEFORE_SHA": base}
    job = shop.shell("memtend", "ci", env=gitlab)
    assert job.out.count("is now 8, not 5") == 1 and job.code != 1
    assert shop.shell("memtend", "ci", env=gitlab | {"AGENT_MEMORY_STRICT": "1"}).code == 1
    job = shop.shell("memtend", "ci", "--forge", "github")
    assert job.code == 0 and any(line.startswith("::warning") and "is now 8" in line for line in job.out.split("\n"))

    shop.write({NET: f"{RAISED}# more\n"})
    later = shop.shell("git", "commit", "-am", "Add a note")
    assert later.code == 0 and "code-drift" not in later.err


def test_a_version_is_as_exact_as_its_words(repo):
    repo.write({"package.json": '{"dependencies": {"react": "^18.2.0"}}'})
    repo.ok("add", "The shop is built with React 18.", "--id", "react-major")
    assert drift(repo.write({"package.json": '{"dependencies": {"react": "^18.3.1"}}'})) == {}
    assert drift(repo.write({"package.json": "{}", "web/package.json": '{"react": "18.3.1"}'})) == {}
    found = drift(repo.write({"package.json": '{"react": "19.0.1"}', "web/package.json": None}))
    assert "react in package.json is now 19.0.1, not 18" in found["react-major"]["message"]
    assert repo.ok("confirm", "react-major", "--json").json["checks"] == {
        "react-major": ["~package.json pins react = 19"]
    }


def test_a_config_file_that_does_not_parse_raises_no_alarm(repo):
    repo.write({CONTINUITY: continuity(fact("web-port", checks="app.json sets web.port = 80"))})
    assert drift(repo.write({"app.json": '{"web": {"port": 80 "host'})) == {}
    assert list(drift(repo.write({"app.json": '{"web": {"port": 81}}'}))) == ["web-port"]


def test_a_shallow_clone_is_enough(shop, tmp_path):
    shop.commit({NET: WITHOUT_FETCH})
    shop.git("clone", "-q", "--depth=1", shop.path.as_uri(), str(tmp_path / "shallow"))
    assert list(drift(Repo(tmp_path / "shallow"))) == ["page-source"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_fix_follows_a_rename_in_the_text_and_the_checks(shop, is_committed):
    shop.git("mv", NET, "src/http.py")
    if is_committed:
        shop.commit()
    found = drift(shop)["retry-limit"]
    assert "renamed to src/http.py" in found["message"] and "lint --fix" in found["help"]
    shop.run("lint", "--fix")
    assert drift(shop) == {} and set(states(shop).values()) == {"holds"}
    shown = shop.ok("show", "retry-limit").out
    assert "`MAX_RETRIES` in `src/http.py` is 5." in shown and "net.py" not in shown


def test_confirm_takes_the_checks_again_and_supersede_starts_afresh(shop):
    shop.write({NET: RAISED.replace("fetch_all", "other"), "src/pages.py": "def fetch_all(): ...\n"})
    confirmed = shop.ok("confirm", "page-source", "--json").json
    assert confirmed["checks"]["page-source"][0] == "src/pages.py defines fetch_all"
    assert "sets MAX_RETRIES = 8" in shop.ok("supersede", "retry-limit", "`MAX_RETRIES` in `src/net.py` is 8.").out
    assert shop.run("verify").code == 0


def test_review_lists_a_drifted_fact_and_keeps_it(shop):
    shop.git("switch", "-qC", "main")
    shop.commit({NET: RAISED})
    assert shop.ok("review", "--json").json["drifted"] == ["retry-limit"]
    assert states(shop)["retry-limit"] == "drifted"


def test_a_secret_in_the_code_is_never_stored_or_shown(shop):
    token = fake_token()
    shop.write({NET: CODE.replace("5", f'"{token}"')})
    said = [shop.run(*command) for command in (["lint"], ["verify"], ["brief"], ["confirm", "retry-limit"])]
    assert "a secret, not shown" in said[0].out and token not in repr(said)
    cached = [path.read_bytes() for path in Path(os.environ["MEMTEND_CACHE_DIR"]).rglob("*") if path.is_file()]
    kept = [data for path, data in shop.files().items() if path != NET]
    assert cached and not any(token.encode() in data for data in cached + kept)


def test_an_older_memory_is_not_checked_until_checks_are_recorded(repo):
    opted_out = fact("page-source", FACTS["page-source"], checks="none")
    repo.commit({NET: CODE, CONTINUITY: continuity(fact("retry-limit", FACTS["retry-limit"]) + opted_out)})
    before = repo.findings()
    assert repo.write({NET: RAISED}).findings() == before
    assert "verify --record" in repo.ok("verify").out
    repo.write({NET: CODE}).ok("verify", "--record")
    recorded = repo.read()
    repo.ok("verify", "--record")
    assert repo.read() == recorded
    assert list(drift(repo.write({NET: "MAX_RETRIES = 8\n"}))) == ["retry-limit"]


def test_a_check_can_be_typed_by_hand_and_a_mistyped_one_is_reported(repo):
    typed = fact("by-hand", checks="src/net.py sets MAX_RETRIES = 4") + fact("bad-shape", checks="src/net.py sets")
    found = drift(repo.write({NET: CODE, CONTINUITY: continuity(typed)}))
    assert "is now 5, not 4" in found["by-hand"]["message"] and "cannot be read" in found["bad-shape"]["message"]


def test_a_decision_record_is_checked_like_a_citation(shop):
    log = "# Decisions\n\n## ADR-0001 Retry\n\n**Status:** accepted\n\n**formalizes:** `{}`\n"
    shop.ok("add", "Retries back off (ADR-0001).", "--id", "back-off")
    assert shop.write({decision_log.PATH: log.format("back-off")}).findings() == []
    assert shop.write({decision_log.PATH: log.format("no-such")}).findings() == [("stale-citation", "no-such")]
    retired = log.format("no-such").replace("accepted", "superseded")
    assert shop.write({decision_log.PATH: retired}).findings() == [("stale-citation", "back-off")]
    shop.ok("supersede", "retry-limit", "Tries are unlimited.")
    assert shop.write({decision_log.PATH: log.format("retry-limit")}).findings() == [("stale-citation", "retry-limit")]
