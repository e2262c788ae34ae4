"""An agent's change to a core fact or a rule waits for a person."""

import os
from unittest import mock

import pytest

import memtend
from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.write import edits, facts
from memtend.write.writer import Writer
from tests.support import CONTINUITY, Repo, continuity, fact, fake_token

ARCHIVE = "memory/archive/2026-Q1.md"
GUARDED = [
    ["add", "Ids are\n\n```\nnever `reused`\n```", "--id", "new-fact", "--kind", "invariant"],
    ["add", "No force.", "--id", "new-fact", "--forbid-command", "git push --force", "--forbid-text", "a, `b` -->"],
    ["supersede", "whole-cents", "Money is a decimal.", "--id", "new-fact"],
    ["supersede", "no-todo"],
    ["supersede", "no-todo", "--id", "net-retry"],
    ["supersede", "net-retry", "Never sleep.", "--id", "new-fact", "--forbid-text", "sleep("],
    ["supersede", "old-queue", "No queue.", "--id", "new-fact", "--forbid-text", "Queue("],
    ["edit", "whole-cents", "Money is whole *pence*."],
    ["edit", "no-todo", "--clear", "rules"],
    ["edit", "no-todo", "--scope", "docs"],
    ["edit", "net-retry", "--forbid-edit", "src/net"],
    ["pin", "net-retry"],
    ["pin", "old-queue"],
    ["unpin", "whole-cents"],
    ["reactivate", "old-rule"],
]


def files():
    decisions = fact("net-retry", "Retries back off.") + fact("no-todo", "Leave no notes.", forbid_text="TODO")
    index = "".join(f"- {name} — old — faded — 2026-Q1.md\n" for name in ("old-queue", "old-rule"))
    return {
        CONTINUITY: continuity(decisions, fact("whole-cents", "Money is whole cents.", tier="core")),
        ARCHIVE: f"# Archive\n\n{fact('old-queue')}{fact('old-rule', forbid_edit='dist')}",
        layout.INDEX: f"# Index\n\n{index}",
        layout.POLICY: "- core_needs_approval: true\n",
    }


@pytest.fixture
def shop(repo):
    return repo.write(files())


def as_agent(repo, *arguments):
    with mock.patch.dict(os.environ, CLAUDECODE="1"):
        return repo.run(*arguments)


def waiting(repo):
    return repo.ok("approve", "--json").json["waiting"]


def facts_of(repo):
    ignored = ("origin", "uses", "last_used")
    return {
        each.id: (each.text, each.path, each.section, {k: v for k, v in each.fields.items() if k not in ignored})
        for each in repo.memory.by_id.values()
    }


@pytest.mark.parametrize("command", GUARDED, ids=lambda command: " ".join(command[:2])[:30])
def test_it_waits_and_once_approved_is_what_a_person_would_have_written(shop, tmp_path, command):
    before = shop.files()
    result = as_agent(shop, *command, "--json")
    assert result.code == 0, result
    assert before.items() <= shop.files().items()
    assert shop.findings() == []
    assert [each["id"] for each in waiting(shop)] == [result.json["proposal"]]

    shop.ok("approve", result.json["proposal"])
    direct = Repo.create(tmp_path / "direct", files())
    direct.ok(*command)
    expected, found = facts_of(direct), facts_of(shop)
    for fields in (each[3] for each in (*expected.values(), *found.values())):
        fields["tier"] = fields["tier"].replace("working", "active")  # the proposal's log makes it one log older
    assert found == expected
    assert (waiting(shop), shop.findings()) == ([], [])


def test_other_writes_and_other_writers_do_not_wait(shop):
    for command in (
        ["add", "Logs are JSON."],
        ["edit", "net-retry", "Retries jitter."],
        ["use", "no-todo"],
        ["review"],
    ):
        assert as_agent(shop, *command).code == 0
    shop.ok("unpin", "whole-cents", "--agent", "Claude Code")
    shop.write({layout.POLICY: None})
    as_agent(shop, "edit", "no-todo", "--clear", "rules")
    assert waiting(shop) == []
    assert not any(each.is_core or each.is_rule for each in shop.memory.live)


def test_a_writer_can_be_marked_as_an_agent(shop):
    Writer(str(shop.path), is_agent=True).write(lambda draft: facts.supersede(draft, "no-todo"))
    assert [each["change"] for each in waiting(shop)] == ["mark no-todo as no longer true"]


def test_no_planner_gets_round_it(shop):
    def lift_among_other_things(draft):
        facts.add(draft, "Logs are JSON.")
        edits.set_fields(draft, [(draft.memory.by_id["no-todo"], {"forbid-text": None})])

    def reword_the_vision(draft):
        draft.named.add("the-vision")
        draft.put(layout.VISION, draft.original(layout.VISION).replace(b"tea", b"gin"))

    before = shop.write(
        {layout.VISION: f"# Vision\n\nSell tea.\n\n{fact('the-vision').splitlines()[1].strip()}\n"}
    ).files()
    for plan in (lift_among_other_things, reword_the_vision):
        with pytest.raises(Refusal, match="approval"):
            Writer(str(shop.path), is_agent=True).write(plan)
    assert shop.files() == before


def test_an_agent_may_list_but_not_settle(shop):
    as_agent(shop, "unpin", "whole-cents")
    assert "unpin whole-cents" in as_agent(shop, "approve").out
    for verb in ("approve", "reject"):
        result = as_agent(shop, verb, "whole-cents", "--agent", "Dev")
        assert (result.code, "only a person" in result.err) == (1, True)
    assert len(waiting(shop)) == 1


def test_a_rejection_is_recorded(shop):
    before = shop.read()
    as_agent(shop, "edit", "whole-cents", "Money is a float.")
    log = memtend.open_memory(shop.path).reject("whole-cents", reason="Floats round.")["log"]
    assert "edit whole-cents. It said: Money is a float. Reason: Floats round." in shop.read(log)
    assert (waiting(shop), shop.read()) == ([], before)


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (["edit", "no-todo", "--forbid-text", "FIXME"], "has changed since"),
        (["supersede", "no-todo"], "superseded since"),
        (["add", "Other.", "--id", "new-fact"], "taken since"),
    ],
)
def test_a_stale_proposal_is_refused(shop, meanwhile, reason):
    as_agent(shop, "supersede", "no-todo", "Notes are fine.", "--id", "new-fact")
    shop.ok(*meanwhile)
    before = shop.files()
    assert reason in waiting(shop)[0]["obstacle"]
    assert reason in shop.run("approve", "new-fact").err
    assert shop.files() == before
    shop.ok("reject", "new-fact")


def test_a_repeat_is_one_proposal_and_rivals_are_told_apart(shop):
    for text in ("Money is pence.", "Money is pence.", "Money is yen."):
        as_agent(shop, "edit", "whole-cents", text)
    first, second = waiting(shop)
    assert "2 proposals" in shop.run("approve", "whole-cents").err
    assert "has changed since" in shop.run("approve", first["id"], second["id"]).err
    shop.ok("approve", second["id"])
    assert shop.memory.by_id["whole-cents"].text == second["text"]


def test_a_proposal_survives_a_review_and_a_windows_checkout(shop):
    as_agent(shop, "edit", "no-todo", "Leave no\nnotes at all.")
    (path,) = [each["path"] for each in waiting(shop)]
    shop.write({path: "\ufeff" + shop.read(path).replace("\n", "\r\n")}).ok("review")
    shop.ok("approve", "no-todo")
    assert shop.memory.by_id["no-todo"].text == "Leave no\nnotes at all."


def test_a_damaged_proposal_can_only_be_rejected(shop):
    shop.write({"memory/proposals/odd.md": "# Proposal\n\nTrust me.\n"})
    assert "memory/proposals/odd.md cannot be applied" in shop.run("approve", "odd").err
    shop.ok("reject", "odd")
    assert waiting(shop) == []


def test_a_proposal_does_no_more_than_it_shows(shop):
    as_agent(shop, "add", "Ids are short.", "--id", "short-ids", "--kind", "invariant")
    path = waiting(shop)[0]["path"]
    shop.write({path: shop.read(path).replace(" -->", " | supersedes: no-todo -->")})
    assert 'supersede "no-todo", which it does not quote' in shop.run("approve", "short-ids").err


def test_an_import_cannot_reword_a_pinned_fact(shop):
    path = "docs/adr/0001-billing.md"
    record = "# 1. Billing\n\n## Status\n\nAccepted\n\n## Decision\n\nWe bill customers monthly in arrears{}.\n"
    shop.write({path: record.format("")}).ok("import", path)
    shop.ok("pin", next(each.id for each in shop.memory.live if "arrears" in each.text))
    before = shop.write({path: record.format("; trials are free")}).files()
    assert "needs a person's approval" in as_agent(shop, "import", path).err
    assert shop.files() == before


def test_two_branches_may_approve_the_same_proposal(shop):
    shop.commit({layout.POLICY: "- core_needs_approval: true\n- fragments: true\n"})
    as_agent(shop, "supersede", "whole-cents", "Money is a decimal.", "--id", "decimal-money")
    shop.commit()
    for branch in ("one", "two"):
        shop.git("switch", "-qc", branch, "main")
        shop.ok("approve", "decimal-money")
        shop.commit()
    shop.git("merge", "-q", "--no-edit", "one")
    assert (waiting(shop), shop.findings()) == ([], [])


def test_secrets_stay_out_of_a_proposal_and_redacting_never_waits(shop):
    shop.write({CONTINUITY: shop.read().replace("whole cents", fake_token(2))})
    as_agent(shop, "redact")
    as_agent(shop, "add", f"Deploy with {fake_token()}.", "--kind", "invariant")
    assert len(waiting(shop)) == 1
    assert b"ghp_" not in b"".join(shop.files().values())


def test_what_waits_is_shown_and_is_not_found_as_a_fact(shop):
    shop.commit()
    as_agent(shop, "add", "Zebras are never striped.", "--id", "plain-zebras", "--kind", "invariant")
    for command in (["brief"], ["status"], ["diff", "HEAD"], ["diff", "HEAD", "--format", "markdown"]):
        assert "add the core fact plain-zebras" in shop.ok(*command).out
    assert shop.ok("recall", "striped", "--json").json["results"] == []
    assert "striped" not in shop.ok("list").out + shop.ok("brief").out


def test_confirming_a_core_fact_against_changed_code_waits(shop):
    shop.commit({"src/a.py": "LIMIT = 3\n"})
    shop.ok("add", "`LIMIT` is 3 in `src/a.py`.", "--id", "the-limit", "--kind", "invariant")
    assert "proposal" not in as_agent(shop, "confirm", "the-limit", "--json").json
    shop.commit({"src/a.py": "CAP = 4\n"})
    as_agent(shop, "confirm", "the-limit")
    assert [each["change"] for each in waiting(shop)] == ["confirm the-limit"]
    assert shop.run("verify").code == 1
    shop.ok("approve", "the-limit")
    shop.ok("verify")


def test_an_agent_follows_a_rename_in_ordinary_facts_only(shop):
    shop.commit({"src/a.py": "LIMIT = 3\n"})
    shop.ok("add", "Limits live in `src/a.py`.", "--id", "core-one", "--kind", "invariant")
    shop.ok("add", "Keep `src/a.py` short.", "--id", "plain-one")
    shop.commit({"src/a.py": None, "src/b.py": "LIMIT = 3\n"})
    assert "core-one" in as_agent(shop, "lint", "--fix").err
    assert "Limits live in `src/a.py`." in shop.read()
    assert "Keep `src/b.py` short." in shop.read()


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_settling_on_a_branch_only_adds_files_until_a_review(shop, verb):
    shop.commit({layout.POLICY: "- core_needs_approval: true\n- fragments: true\n"})
    as_agent(shop, "supersede", "whole-cents", "Money is a decimal.", "--id", "decimal-money")
    shop.commit()
    shop.git("switch", "-qc", "topic")
    before = shop.files()
    shop.ok(verb, "decimal-money")
    assert before.items() <= shop.files().items()
    assert (waiting(shop), shop.findings()) == ([], [])

    shop.commit()
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "topic")
    assert as_agent(shop, "review").code == 0
    assert not any(path.startswith(layout.PROPOSALS) for path in shop.files())
    assert ("Money is a decimal." in shop.read()) == (verb == "approve")
