"""Branches that land in every way that a forge offers."""

import pytest

from memtend.write import facts, session_log
from memtend.write.writer import Writer
from tests.fragments.team import FILES, PAST_THE_WINDOW, POLICY, THREAD, Team
from tests.support import CONTINUITY, continuity, fact, fake_token, logs

MARCH_3 = 1772532000
KEPT = ("text", "checkbox", "superseded_by", "scope", "created")


def essence(team):
    return {key: [each[field] for field in KEPT] for key, each in team.facts().items()}


@pytest.mark.parametrize(
    ("command", "fact_id", "key", "value"),
    [
        (["add", "Use UTC.", "--id", "use-utc", "--kind", "failure"], "use-utc", "section", "Failure Lessons"),
        (
            ["supersede", "retry-limit", "Never retry.", "--id", "no-retry"],
            "retry-limit",
            "superseded_by",
            ["no-retry"],
        ),
        (["supersede", "retry-limit"], "retry-limit", "tier", "superseded"),
        (["edit", "retry-limit", "Retry three times."], "retry-limit", "text", "Retry three times."),
        (["edit", "retry-limit", "--scope", "src/**"], "retry-limit", "scope", ["src/**"]),
        (["pin", "retry-limit"], "retry-limit", "tier", "core"),
        (["thread", "open", "Open a kiosk.", "--id", "open-kiosk"], "open-kiosk", "checkbox", "open"),
        (["thread", "close", "ship-euros", "Shipped."], "ship-euros", "checkbox", "closed"),
    ],
)
def test_a_write_only_adds_files_and_reads_the_same_after_the_fold(team, command, fact_id, key, value):
    team.on("a", command)
    team.land("a")
    before = essence(team)
    assert team.show(fact_id)[key] == value and team.findings() == []
    assert team.fold()["folded"] == 1
    assert essence(team) == before and team.findings() == []
    assert team.show(fact_id)[key] == value


def test_archiving_and_bringing_back(team):
    team.commit(logs(PAST_THE_WINDOW))
    team.on("a", ["archive", "retry-limit"])
    team.land("a")
    assert team.show("retry-limit")["archived"] and "archive-index" not in dict(team.findings())
    team.fold()
    assert "- retry-limit — Retry twice. — faded" in team.read("memory/archive/INDEX.md")
    team.on("b", ["reactivate", "retry-limit"])
    team.land("b")
    assert not team.show("retry-limit")["archived"] and team.findings() == []
    team.fold()
    assert "Retry twice." in team.read() and "retry-limit" not in team.read("memory/archive/INDEX.md")


def test_two_branches_in_one_second_with_the_same_first_words(team):
    for name in "ab":
        with team.branch(name):
            text = f"Orders always go through the queue of team {name}{name}."
            Writer(str(team.path), "Codex", now=MARCH_3).write(lambda draft, text=text: facts.add(draft, text))
    team.land("a", "b")
    assert len([key for key in team.facts() if key.startswith("orders-")]) == 2
    assert len(team.memory.logs) == 3


def test_a_review_off_the_default_branch_writes_nothing_and_none_is_asked_for(team):
    team.commit(logs(PAST_THE_WINDOW))
    assert "memtend review" in team.ok("brief").out and "review-overdue" in dict(team.findings())
    team.git("switch", "-qc", "a")
    before = team.files()
    assert "only on the default branch" in team.ok("review").out
    team.ok("lint", "--fix")
    assert team.files() == before
    for command in (["brief"], ["lint"], ["status"], ["log", "Done."]):
        assert "memtend review" not in team.ok(*command).out


@pytest.mark.parametrize("folds_between", [False, True])
def test_a_squashed_branch_goes_on_and_revives_nothing(team, folds_between):
    with team.branch("a"):
        team.ok("add", "Use UTC.", "--id", "use-utc")
        team.ok("thread", "update", "ship-euros", "Rates are in.")  # and the log stays open
    team.squash("a")
    team.ok("edit", "use-utc", "Store times in UTC.")
    team.ok("supersede", "use-utc")
    team.ok("thread", "close", "ship-euros", "Shipped.")
    team.fold() if folds_between else team.commit()
    team.on("a", ["add", "Prices are in cents.", "--id", "in-cents"])
    team.squash("a")
    for _ in range(2):
        found = team.facts()
        assert sorted(found) == ["cache-size", "in-cents", "retry-limit", "ship-euros", "use-utc"]
        assert (found["use-utc"]["text"], found["use-utc"]["tier"]) == ("Store times in UTC.", "superseded")
        assert found["ship-euros"]["checkbox"] == "closed" and found["ship-euros"]["text"].count("Rates") == 1
        assert team.findings() == []
        team.fold()


def test_an_open_log_goes_on_across_commits_until_it_is_pushed(team):
    team.git("switch", "-qc", "a")
    first = team.ok("add", "Use UTC.", "--json").json["log"]
    team.commit()
    assert team.ok("add", "Prices are in cents.", "--json").json["log"] == first
    team.git("update-ref", "refs/remotes/origin/a", team.commit())
    assert team.ok("log", "Done.", "--json").json["log"] != first


def test_rebase_and_revert(team):
    team.on("a", ["supersede", "retry-limit", "Never retry.", "--id", "no-retry"])
    plan = " ".join(f"Open kiosk {number}." for number in range(40))
    team.on("b", ["thread", "open", plan, "--id", "open-kiosk"])
    team.land("a")
    team.git("revert", "--no-edit", "a")
    assert "no-retry" not in team.facts() and team.show("retry-limit")["superseded_by"] == []
    team.git("rebase", "-q", "main", "b")
    team.git("switch", "-q", "main")
    team.land("b")
    team.fold()
    team.git("revert", "--no-edit", "HEAD")
    assert team.fragments() and "open-kiosk" in team.facts()
    team.fold()
    team.git("revert", "--no-edit", "b")  # git must not take the thread's file for the fragment, renamed
    assert team.findings() == [("reverted-fact", "open-kiosk")]
    team.ok("use", "open-kiosk")
    assert team.findings() == []


def test_a_cherry_picked_change_brings_its_fact_along(team):
    team.on("a", ["thread", "open", "Open a kiosk.", "--id", "open-kiosk"])
    team.on("a", ["thread", "update", "open-kiosk", "Found a site."])
    team.git("cherry-pick", "a")
    picked = team.show("open-kiosk")["text"]
    assert "Found a site." in picked
    team.fold()
    team.land("a")
    assert team.show("open-kiosk")["text"] == picked and team.findings() == []


def test_a_fold_in_the_merge_queue_and_a_branch_behind_it(team):
    team.on("a", ["thread", "update", "ship-euros", "Rates are in."])
    team.land("a")
    team.on("b", ["thread", "update", "ship-euros", "Waiting for the bank.", "--blocked"])
    team.fold()
    team.git("switch", "-q", "--detach")
    team.land("b")
    assert team.findings("--range", "main") == []
    assert all(words in team.show("ship-euros")["text"] for words in ("Rates are in.", "Waiting for the bank."))


def test_time_on_a_branch_does_not_count(team):
    def session(draft):
        facts.add(draft, "Use UTC.", "use-utc")
        facts.use(draft, ["retry-limit"])
        session_log.finish(draft, "Worked.")

    with team.branch("a"):
        Writer(str(team.path), now=MARCH_3).write(session)
    team.commit(logs(PAST_THE_WINDOW, start=1))
    assert set(team.fold()["archived"]) == {"retry-limit", "cache-size"}
    team.land("a")
    assert team.run("lint").code == 0 and team.finding("over-archived")["level"] == "note"
    assert team.show("use-utc")["age"] == 0
    result = team.fold()
    assert (result["archived"], result["reactivated"]) == ([], ["retry-limit"])
    assert [team.show("use-utc")[key] for key in ("age", "idle", "tier")] == [0, 0, "working"]
    assert team.fold()["changed"] == []


def test_a_folded_fact_then_ages_like_any_other(team):
    team.on("a", ["add", "Use UTC.", "--id", "use-utc"])
    team.land("a")
    team.write({POLICY: "- fragments: true\n- archive_window: 2\n"}).fold()
    for _ in range(3):
        team.ok("log", "Something else.")
    assert "use-utc" in team.fold()["archived"]


def test_two_successors_are_a_finding(team):
    team.on("a", ["supersede", "retry-limit", "Never retry.", "--id", "no-retry"])
    team.on("b", ["supersede", "retry-limit", "Back off for an hour.", "--id", "back-off"])
    team.land("a", "b")
    found = team.finding("split-supersession")
    assert "no-retry" in found["message"] and "back-off" in found["message"] and "supersede" in found["help"]


@pytest.mark.parametrize("command", [["edit", "retry-limit"], ["add", "--id", "one-id"]])
@pytest.mark.parametrize("folds_between", [False, True])
def test_two_wordings_are_both_kept_until_a_person_chooses(team, command, folds_between):
    team.on("a", [*command, "Give up at once."])
    (fact_id, _) = team.on("b", [*command, "Wait for a minute."], ["edit", command[-1], "Wait for an hour."])
    team.land("a")
    if folds_between:
        team.fold()
    team.land("b")
    for _ in range(2):
        found = team.finding("branch-clash")
        assert "Give up at once." in found["detail"] and "Wait for an hour." in found["detail"]
        team.fold()
    team.on("c", ["supersede", found["fact"], "--id", fact_id])
    team.land("c")
    assert team.findings() == []


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_pin_against_a_supersession_is_a_finding(team, order):
    team.on("a", ["pin", "retry-limit"])
    team.on("b", ["supersede", "retry-limit", "Never retry.", "--id", "no-retry"])
    for name in order:
        team.land(name)
        team.fold()
    assert team.findings() == [("branch-clash", "no-retry")]
    team.ok("pin", "no-retry")
    assert team.findings() == []


def test_two_statuses_are_both_kept_until_the_next(team):
    for name in "ab":
        with team.branch(name):
            team.ok("log", "Worked.", "--status", f"Feature {name} is in")
    team.land("a", "b")
    assert team.finding("branch-clash")["detail"] == "Feature a is in | also: Feature b is in"
    team.ok("log", "Worked.", "--status", "Released")
    team.fold()
    assert "- **status:** Released\n" in team.read()


def test_the_default_branch_writes_in_place_unless_a_fragment_waits_on_that_file(team):
    team.on("a", ["add", "Use UTC."])
    team.land("a")
    assert THREAD in team.ok("thread", "update", "ship-euros", "Rates are in.", "--json").json["changed"]
    assert CONTINUITY not in team.ok("add", "Prices are in cents.", "--json").json["changed"]
    assert len(team.fragments()) == 2


def test_nested_facts_and_line_endings_survive(tmp_path):
    inner = "".join(f"  {line}\n" for line in fact("inner-fact").splitlines())
    text = continuity(fact("outer-fact") + inner + fact("other-fact")).replace("\n", "\r\n")
    team = Team.create(tmp_path, FILES | {CONTINUITY: f"\ufeff{text}"})
    team.on("a", ["edit", "outer-fact", "Outer.\n\n```\n## Was\n\tx\n```"], ["edit", "inner-fact", "Inner."])
    team.land("a")
    team.fold()
    assert team.show("outer-fact")["text"] == "Outer.\n\n```\n## Was\n\tx\n```"
    assert team.read().startswith("\ufeff") and "\r\n  - Inner.\r\n" in team.read()
    assert "\n" not in team.read().replace("\r\n", "")


def test_a_secret_is_redacted_in_place_and_never_copied(team):
    team.commit({CONTINUITY: continuity(fact("deploy-key", f"Deploy with {fake_token()}."))})
    team.git("switch", "-qc", "a")
    result = team.run("supersede", "deploy-key")
    assert result.code == 1 and "memtend redact" in result.err and team.fragments() == []
    team.ok("redact")
    assert fake_token() not in team.read()
    team.ok("supersede", "deploy-key")


@pytest.mark.parametrize("policy", [None, "- archive_window: 9", "- **fragments:** `false` # why\r\n"])
def test_an_old_memory_stays_as_it_is_until_it_migrates(tmp_path, policy):
    files = {path: text for path, text in (FILES | {POLICY: policy}).items() if text}
    team = Team.create(tmp_path, files)
    team.git("switch", "-qc", "a")
    assert CONTINUITY in team.ok("add", "Use UTC.", "--json").json["changed"]
    assert POLICY in team.ok("migrate", "--fragments", "--json").json["changed"]
    assert team.memory.policy.fragments and not team.memory.policy_faults
    assert team.ok("migrate", "--fragments", "--json").json["changed"] == []
    assert CONTINUITY not in team.ok("add", "Prices are in cents.", "--json").json["changed"]
