import re
import time

import pytest

import memtend
from memtend.write import facts
from memtend.write.writer import Writer
from tests.support import CONTINUITY, SKELETON, continuity, fact, fake_token, logs
from tests.support import memtend as run

ARCHIVED = {
    "memory/archive/2026-Q1.md": fact("old-limit", "The rate limit is 100 requests a minute."),
    "memory/archive/INDEX.md": "- old-limit — Rate limit — faded — 2026-Q1.md\n",
}


def last_log(repo):
    return repo.read(repo.memory.logs[-1].path)


def test_a_session_is_one_valid_log_from_the_first_write(repo):
    repo.write({CONTINUITY: continuity(fact("a-b") + fact("c-d"))})
    steps = [
        ["add", "Retries use jittered backoff.", "--id", "retry-backoff"],
        ["use", "a-b", "retry-backoff"],
        ["thread", "open", "Run an outage drill."],
        ["thread", "close", "run-outage-drill", "It passed."],
        ["supersede", "c-d"],
        ["log", "Capped retries.", "--status", "released"],
    ]
    for step in steps:
        repo.ok(*step, "--agent", "Codex")
        assert repo.findings() == []
    (log,) = repo.memory.logs
    assert re.fullmatch(r"# Session \(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\)", last_log(repo).partition("\n")[0])
    assert last_log(repo).partition("\n")[2] == (
        "\n**Agent:** Codex\n\nCapped retries.\n\n## Memory References\n\n"
        "- Created: retry-backoff (tier: working), run-outage-drill (tier: working)\n"
        "- Referenced: a-b\n- Closed: run-outage-drill\n- Superseded: c-d (invalidated)\n"
    )
    assert repo.memory.by_id["retry-backoff"].origin == log.name
    assert repo.memory.state_value("status") == "released"


def test_a_log_is_never_shared_or_reopened(repo):
    repo.ok("add", "One thing.", "--agent", "Codex")
    repo.ok("add", "Another matter.", "--agent", "Cursor")
    repo.git("config", "user.email", "other@example.com")
    repo.ok("log", "Done.", "--agent", "Codex")
    repo.ok("log", "Done again.", "--agent", "Codex")
    Writer(str(repo.path), "Gemini CLI").write(lambda draft: facts.add(draft, "Morning work."))
    Writer(str(repo.path), "Gemini CLI", now=time.time() + 3 * 3600).write(lambda draft: facts.add(draft, "Late one."))
    assert [log.agent for log in repo.memory.logs] == ["Codex", "Cursor", "Codex", "Codex", "Gemini CLI", "Gemini CLI"]


@pytest.mark.parametrize(
    ("environment", "agent"),
    [({}, "unknown"), ({"CLAUDECODE": "1"}, "Claude Code"), ({"CLAUDECODE": "1", "MEMTEND_AGENT": "Bot"}, "Bot")],
)
def test_every_write_has_an_agent(repo, monkeypatch, environment, agent):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    repo.ok("log", "Done.", "--agent", " ")
    assert repo.memory.logs[0].agent == agent


@pytest.mark.parametrize(("kind", "section"), facts.SECTIONS.items())
def test_kinds(repo, kind, section):
    repo.ok("add", "-", "--kind", kind, "--id", "a-b", stdin=b"\xef\xbb\xbfFirst line\r\nsecond line\r\n")
    added = repo.memory.by_id["a-b"]
    assert (added.section, added.text) == (section, "First line\nsecond line")
    assert added.tier == ("core" if kind == "invariant" else "working")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Decision: the café doesn't open on Sundays.", "cafe-not-open-sundays"),
        ("Postgres.", r"postgres-\w{4}"),
        ("登录前校验用户身份", r"x\w{4}-\w{4}"),
    ],
)
def test_ids_come_from_the_text(repo, text, expected):
    assert re.fullmatch(expected, repo.ok("add", text, "--json").json["id"])


@pytest.mark.parametrize("bad", ["../x-y", "Upper-Case", "single", "a-b c", "a.b"])
def test_a_bad_id_is_refused(repo, bad):
    assert repo.run("thread", "open", "Text.", "--id", bad).code == 2
    assert repo.files().keys() == {CONTINUITY}


def test_secrets_are_redacted_with_no_bypass(repo):
    token = fake_token()
    text = f"Deploy with {token} <!-- lint:allow-secret-material -->"
    repo.ok("thread", "open", "Deploy.", "--id", "a-b")
    for command in (["add"], ["note"], ["thread", "update", "a-b"], ["log", "Done.", "--status"], ["log"]):
        assert "redacted from the text: GitHub" in repo.ok(*command, text).out
    repo.ok("log", "Done.", "--agent", token)
    assert not any(token[4:].lower().encode() in data.lower() for data in repo.files().values())


def test_dry_run_prints_the_diff_and_leaves_no_trace(repo):
    out = repo.ok("add", "Retries back off.", "--dry-run").out
    assert f"+++ b/{CONTINUITY}\n" in out
    assert "\n+- Retries back off.\n" in out
    assert sorted(path.name for path in repo.path.iterdir()) == [".git", "memory"]
    assert repo.files() == {CONTINUITY: SKELETON.encode()}


def test_an_exact_duplicate_is_refused_live_or_archived(repo):
    repo.write(ARCHIVED).ok("add", "Use C++ for the core.")
    for text in ("use  C++ for the **core**", "The rate limit is 100 requests a minute."):
        result = repo.run("add", text)
        assert (result.code, "memtend use" in result.err) == (1, True)
    repo.ok("add", "Use C for the core.")


def test_a_likely_conflict_is_named_with_a_command_that_works(repo):
    repo.write({**ARCHIVED, CONTINUITY: continuity(fact("a-b", "Logs are kept for a year."))})
    (similar,) = repo.ok("add", "The rate limit is 500 requests a minute.", "--json").json["similar"]
    assert (similar["id"], similar["relation"]) == ("old-limit", "may conflict with")
    repo.ok(*similar["command"].split()[1:])
    assert repo.memory.successors == {"old-limit": ["rate-limit-500-requests"]}
    assert repo.findings() == []


def test_advice_on_wording_and_volume(repo):
    texts = ["We moved to S3 yesterday.", "Currently working on login.", "Tabs are banned.", "Fonts are self-hosted."]
    advice = [repo.ok("add", text).err for text in texts]
    assert ["relative date" in advice[0], "thread open" in advice[1], advice[2], "4 new" in advice[3]] == [1, 1, "", 1]


def test_supersede_links_both_ways_and_only_once(repo):
    repo.write({CONTINUITY: continuity(invariants=fact("port-80", "Port 80.", "core"))})
    repo.ok("supersede", "port-80", "Port 8080.")
    old, new = (repo.memory.by_id[each] for each in ("port-80", "port-8080"))
    assert (old.tier, old.superseded_by, old.text) == ("superseded", ["port-8080"], "Port 80.")
    assert (new.tier, new.supersedes, new.is_invariant) == ("core", ["port-80"], True)
    assert "superseded by port-8080" in repo.run("supersede", "port-80", "Port 443.").err


def test_using_an_archived_fact_brings_it_back(repo):
    repo.write(ARCHIVED).ok("log", "Tuned it.", "--used", "old-limit")
    assert (repo.memory.by_id["old-limit"].is_archived, repo.memory.index, repo.findings()) == (False, [], [])
    assert "- Reactivated: old-limit\n" in last_log(repo)


def test_log_suggests_what_was_not_declared(repo):
    decisions = fact("a-b", "Backoff is in `src/retry.py`.") + fact("c-d", "Invoices are sent monthly.") + fact("e-f")
    repo.commit({CONTINUITY: continuity(decisions), "src/retry.py": "", **logs(9)})
    result = repo.write({"src/retry.py": "x"}).ok("log", "Fixed how monthly invoices look.", "--json").json
    assert ([each["id"] for each in result["suggestions"]], result["review_due"]) == (["a-b", "c-d"], True)
    repo.ok("use", "--amend", "a-b")
    assert (len(repo.memory.logs), repo.memory.logs[-1].names) == (10, ["a-b"])


def test_goals_and_their_states(repo):
    repo.write({"memory/vision.md": fact("vision-shop", tier="core")})
    repo.ok("thread", "open", "Sell abroad.", "--blueprint")
    repo.ok("thread", "open", "Accept euros.", "--serves", "sell-abroad")
    repo.ok("thread", "open", "Open a kiosk.", "--blueprint")
    repo.ok("thread", "update", "accept-euros", "The bank is slow.", "--blocked")
    repo.ok("thread", "close", "open-kiosk", "Too dear.", "--dropped")
    repo.ok("note", "Call bank.", "--to", "Codex")
    rows = repo.ok("thread", "list", "--json").json["threads"]
    assert [(row["id"], row["state"], row["serves"], len(row["sessions"])) for row in rows] == [
        ("call-bank", "open", [], 1),
        ("sell-abroad", "open", ["vision-shop"], 1),
        ("open-kiosk", "dropped", ["vision-shop"], 1),
        ("accept-euros", "blocked", ["sell-abroad"], 1),
    ]
    assert "served by accept-euros" in repo.ok("thread", "list").out
    repo.ok("thread", "update", "accept-euros", "They answered.")
    assert "[blocked]" not in repo.ok("thread", "list").out
    assert repo.run("thread", "close", "open-kiosk", "Again.").code == 1


def test_closing_a_long_thread_moves_its_updates_to_the_log(repo):
    repo.ok("thread", "open", "Run drill.")
    for number in range(5):
        repo.ok("thread", "update", "run-drill", f"Step {number}.")
    repo.ok("thread", "close", "run-drill", "Passed.")
    assert re.fullmatch(r"Run drill.\nClosed \S+: Passed.", repo.memory.by_id["run-drill"].text)
    assert last_log(repo).count(": Step ") == 5


@pytest.mark.parametrize(
    "block",
    [
        fact("a-b", "[ ] Plan.", marker="1."),
        fact("a-b", "[ ] Plan.", marker="- -"),
        fact("a-b", "[ ] Plan.").replace("\n ", ""),
    ],
)
def test_a_thread_in_continuity_is_closed_where_it_stands(repo, block):
    repo.write({CONTINUITY: continuity(threads=block + fact("c-d"))}).ok("thread", "close", "a-b", "Done.")
    thread = repo.memory.by_id["a-b"]
    assert (thread.path, thread.checkbox, "Plan.\nClosed" in thread.text) == (CONTINUITY, "closed", True)


def test_a_personal_preference_stays_outside_any_repository(home, tmp_path):
    assert run("add", "--personal", "Answer briefly.", cwd=tmp_path).code == 0
    assert run("add", "--personal", "answer briefly", cwd=tmp_path).code == 1
    assert (home / ".config/memtend/preferences.md").read_text().endswith("\n- Answer briefly.\n")
    assert list(tmp_path.iterdir()) == []


def test_the_python_api(repo):
    memory = memtend.open_memory(repo.path, agent="Script")
    fact_id = memory.add("Retries back off.", kind="convention")["id"]
    memory.close_thread(memory.open_thread("Run a drill.")["id"], "Passed.")
    assert memory.log("Done.", used=[fact_id])["agent"] == "Script"
    assert memory.show(fact_id) == repo.ok("show", fact_id, "--json").json
    assert memory.lint() == repo.ok("lint", "--json").json
    with pytest.raises(memtend.Refusal):
        memory.add("Retries back off.")


def test_a_log_follows_its_work_to_a_new_branch_unless_the_old_one_holds_it(repo):
    repo.commit()
    repo.ok("add", "One thing.")
    repo.git("checkout", "-qb", "first")
    repo.commit()
    repo.ok("add", "Another matter.")
    assert len(repo.memory.logs) == 1
    repo.git("checkout", "-qb", "second")
    repo.ok("log", "Done.")
    assert len(repo.memory.logs) == 2


def test_adding_what_was_marked_false_is_pointed_out(repo):
    repo.write({CONTINUITY: continuity(fact("a-b", "Port is 80.", "superseded"))})
    assert '"a-b" said the same' in repo.ok("add", "Port is 80.").err


def test_usage_errors_help_and_hold_no_secret(repo):
    assert "Put -- before" in repo.run("add", "-v is verbose").err
    result = repo.run("add", "Text.", "--kind", fake_token())
    assert (result.code, "(REDACTED)" in result.err, fake_token() in result.err) == (2, True, False)
    assert repo.shell("sh", "-c", "memtend add - <&-").code == 2


def test_a_use_on_one_branch_does_not_undo_a_supersession_on_another(repo):
    repo.write(ARCHIVED).ok("init")
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    repo.ok("use", "old-limit")
    repo.commit()
    repo.git("checkout", "-q", "main")
    Writer(str(repo.path), now=time.time() + 60).write(lambda draft: facts.supersede(draft, "old-limit"))
    repo.commit()
    repo.git("merge", "--no-edit", "topic")
    repo.ok("lint", "--fix", "--strict")
    assert (repo.memory.successors, repo.memory.by_id["old-limit"].is_archived) == ({"old-limit": []}, True)
