"""`edit`, `pin`, `unpin` and `list`."""

import pytest

import memtend
from memtend.core.decay import Decay
from tests.support import CONTINUITY, continuity, fact, fake_token, logs

ARCHIVE = "memory/archive/2026-Q1.md"


@pytest.fixture
def shop(repo):
    decisions = fact("net-retry", "Retries back off.", scope="src/net") + fact("no-todo", forbid_text="TODO, FIXME")
    return repo.write(
        {
            CONTINUITY: continuity(decisions, fact("whole-cents", "Money is whole cents.", tier="core")),
            ARCHIVE: f"# Archive\n\n{fact('old-queue')}",
            "memory/archive/INDEX.md": "# Index\n\n- old-queue — queue — faded — 2026-Q1.md\n",
            "memory/open-threads/thread-run-drill.md": fact("run-drill", "[ ] Run a drill."),
        }
    )


def listed(repo, *options):
    return [(each["id"], each["kind"], each["tier"]) for each in repo.ok("list", "--json", *options).json["facts"]]


@pytest.mark.parametrize(
    "text", ["Retries BACK off.", "Two\n\n- parts\n- <!-- id: x-y -->", "```\ncode\n```", "[ ] a *b*"]
)
def test_edit_changes_the_wording_alone(shop, text):
    before = shop.memory.by_id
    shop.ok("edit", "net-retry", "-", stdin=text.encode())
    assert shop.ok("show", "net-retry", "--json").json["text"] == text
    after = shop.memory.by_id
    assert {key: each.footer for key, each in after.items()} == {key: each.footer for key, each in before.items()}
    assert shop.findings() == []


def test_edit_keeps_nested_facts_numbering_and_line_endings(repo):
    nested = "".join(f"   {line}\n" for line in fact("inner-fact").splitlines())
    text = continuity(fact("outer-fact", "Old.", marker="1.") + nested).replace("\n", "\r\n")
    repo.write({CONTINUITY: text}).ok("edit", "outer-fact", "New.")
    repo.ok("edit", "inner-fact", "Inside.")
    assert repo.read() == text.replace("Old.", "New.").replace("All about inner-fact.", "Inside.")


def test_edit_replaces_and_clears_scope_and_rules(shop):
    said = shop.ok("edit", "no-todo", "--forbid-text", "TODO", "--forbid-edit", "dist").out
    assert "dropped --forbid-text FIXME" in said
    assert shop.memory.by_id["no-todo"].fields["forbid-edit"] == "dist"
    shop.ok("edit", "no-todo", "--clear", "rules")
    memtend.open_memory(shop.path).edit("net-retry", scope=[])
    assert "forbid" not in shop.read()
    assert "scope" not in shop.read()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["edit", "net-retry"], "nothing to change"),
        (["edit", "net-retry", "Money is whole cents."], "already says this"),
        (["edit", "run-drill", "Other."], "thread update"),
        (["pin", "net-retri"], "net-retry"),
        (["archive", "no-todo"], "is a rule"),
    ],
)
def test_refusals(shop, arguments, reason):
    before = shop.files()
    assert reason in shop.run(*arguments).err
    assert shop.files() == before


def test_a_change_that_changes_nothing_opens_no_log(shop):
    for arguments in (["edit", "net-retry", "Retries back off."], ["pin", "whole-cents"], ["unpin", "net-retry"]):
        assert shop.ok(*arguments, "--json").json["changed"] == []


def test_edit_redacts(shop):
    shop.ok("edit", "net-retry", f"Retry with {fake_token()}.")
    assert fake_token().encode() not in b"".join(shop.files().values())


def test_a_pinned_fact_outlasts_a_review_and_an_unpinned_invariant_decays(shop):
    memory = memtend.open_memory(shop.path)
    memory.pin("old-queue")
    memory.unpin("whole-cents")
    assert shop.memory.by_id["whole-cents"].section == "Key Decisions"
    assert shop.findings() == []
    (own,) = [name for name in shop.files() if name.startswith("memory/sessions/")]
    shop.write({own: None, **logs(30)}).ok("review")
    assert {each.id for each in shop.memory.archived} == {"whole-cents", "net-retry"}
    assert Decay(shop.memory).standing(shop.memory.by_id["old-queue"]).tier == "core"


def test_list_filters(shop):
    core, retry, rule = (
        ("whole-cents", "invariant", "core"),
        *((x, "decision", "working") for x in ("net-retry", "no-todo")),
    )
    assert listed(shop) == [retry, rule, core]
    assert listed(shop, "--tier", "core") == listed(shop, "--kind", "invariant") == [core]
    assert listed(shop, "--kind", "rule") == [rule]
    assert listed(shop, "--kind", "thread") == [("run-drill", "thread", "working")]
    assert listed(shop, "--archived") == [("old-queue", "decision", "archived")]
    assert listed(shop, "--for", "src/net/client.py") == [retry]
    assert "--forbid-text TODO --forbid-text FIXME" in shop.ok("list").out
    shop.ok("supersede", "net-retry")
    assert listed(shop, "--tier", "superseded") == [("net-retry", "decision", "superseded")]
    assert memtend.open_memory(shop.path).list() == shop.ok("list", "--json").json


def test_list_for_a_file_says_that_the_archive_has_more(repo):
    repo.write({CONTINUITY: continuity(fact("old-style", "Pages are reST.", scope="docs/**"))})
    assert "--archived" not in repo.ok("list", "--for", "docs/a.rst").out
    repo.ok("archive", "old-style")
    assert "--archived lists 1 more fact" in repo.ok("list", "--for", "docs/a.rst").out


def test_list_shows_no_secret(repo):
    repo.write({CONTINUITY: continuity(fact("a-b", f"Use {fake_token()}.", forbid_text=fake_token(2)))})
    assert "ghp_" not in repo.ok("list").out + repo.ok("list", "--json").out


def test_new_wording_gets_new_checks(repo):
    repo.commit({"src/a.py": "LIMIT = 3\n", "src/b.py": "CAP = 4\n"})
    repo.ok("add", "`LIMIT` is set in `src/a.py`.", "--id", "the-limit")
    repo.ok("edit", "the-limit", "`CAP` is set in `src/b.py`.")
    checks = repo.memory.by_id["the-limit"].fields["checks"]
    assert "CAP" in checks
    assert "LIMIT" not in checks
