"""Two different statements are never treated as one, and a true repeat still is."""

import pytest

from memtend.core import statements
from tests.support import CONTINUITY, continuity, fact

LONG = " ".join(f"step{n} follows" for n in range(400))
DIFFERENT = [
    ("Billing calls ledger", "Ledger calls billing"),
    ("Reject size > 10", "Reject size < 10"),
    ("Use `cp -r`", "Use `cp -R`"),
    ("Use cp -r here", "Use cp -R here"),
    ("Set DEBUG in tests", "Set debug in tests"),
    ("Config.load reads it", "config.load reads it"),
    ("`User` is exported", "`user` is exported"),
    ("Offset is -1", "Offset is 1"),
    ("Match `a\\.b` only", "Match `a.b` only"),
    ("Match \\d only", "Match d only"),
    ("Lint `src/**/*.py`", "Lint `src//*.py`"),
    ("Lint **/a and b/** too", "Lint /a and b/ too"),
    ("Pass **kwargs or **options", "Pass kwargs or options"),
    ("Limit 2**8 and 3**2", "Limit 28 and 32"),
    ("Indent with `a  b`", "Indent with `a b`"),
    ("Run git add .", "Run git add"),
    ("Run `cd ..`", "Run `cd .`"),
    ("Wait 1.5 s", "Wait 5.1 s"),
    ("Deploy before the tests", "Deploy after the tests"),
    ("Retry reads, not writes", "Retry writes, not reads"),
    ("Shape:\n```\nif a:\n    b\nc\n```", "Shape:\n```\nif a:\n    b\n    c\n```"),
    pytest.param(f"Order: {LONG} then a > b", f"Order: {LONG} then a < b", id="late"),
]
SAME = [
    ("Billing calls the ledger.", "billing calls\nthe ledger"),
    ("Billing calls the ledger", "**Billing** calls the **ledger**."),
    ("Use `cp -r` here.", "use **`cp\n-r`** here"),
    ("Run make first", "Run `make` first."),
    ("Don't retry. It loops.", "don’t retry. it loops"),
    ("# is a comment", "# is a comment."),
    ("Keep <!-- this --> out", "keep <!-- this --> out."),
    ("先校验用户身份。", "先校验**用户**身份"),
    ("Shape:\n```\nif a:\n    b\n```", "shape:\n\n```\nif a:\n    b\n```"),
]
WRITERS = [("add",), ("add", "--personal")]


def found(repo, *arguments):
    return repo.ok("recall", "--json", *arguments).json["results"]


def indented(text):
    return text.replace("\n", "\n  ")


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_both_are_added_and_found(repo, first, second):
    repo.commit({CONTINUITY: continuity()})
    for writer in WRITERS:
        repo.ok(*writer, first)
        repo.ok(*writer, second)
    query = first.split()[0]
    ids = [each["id"] for each in found(repo, "--in", "facts", query) if each["kind"] == "fact"]
    assert len(ids) == 2
    brief = repo.ok("brief", "--task", query).out
    assert all(each in brief for each in ids)


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_both_notes_are_found(repo, first, second):
    repo.write({CONTINUITY: continuity(f"- {indented(first)}\n- {indented(second)}\n")})
    assert len(found(repo, "--in", "notes", first.split()[0])) == 2


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_both_are_imported(repo, first, second):
    repo.commit({CONTINUITY: continuity(), "CLAUDE.md": f"- {indented(first)}\n- {indented(second)}\n"})
    assert [repo.ok("import", "--json").json["summary"]["rules"] for _ in range(2)] == [2, 0]


def test_both_threads_are_opened(repo):
    repo.commit({CONTINUITY: continuity()})
    repo.ok("thread", "open", "Try `cp -r`")
    repo.ok("thread", "open", "Try `cp -R`")
    assert "already says this" in repo.run("thread", "open", "try `cp -R`.").err


@pytest.mark.parametrize(("first", "second"), SAME)
def test_a_true_repeat_is_refused(repo, first, second):
    assert statements.same(first, second)
    repo.commit({CONTINUITY: continuity()})
    for writer in WRITERS:
        repo.ok(*writer, first)
        assert "already says this" in repo.run(*writer, second).err


def test_the_same_words_in_another_order_are_not_called_a_repeat(repo):
    repo.commit({CONTINUITY: continuity(fact("a-b", "Billing calls ledger"))})
    assert 'may conflict with "a-b"' in repo.ok("add", "Ledger calls billing").err


def test_built_in_skills_are_searched_only_on_request(repo):
    repo.ok("init")
    repo.ok("add", "Each change gets a second review.", "--id", "two-eyes")
    repo.write({"agent-skills/ship/SKILL.md": "---\nname: ship\ndescription: Ask for a review.\n---\nShip it.\n"})
    results = found(repo, "review")
    assert "two-eyes" in [each["id"] for each in results]
    assert [each["path"] for each in results if each["kind"] == "skill"] == ["agent-skills/ship/SKILL.md"]
    assert len(found(repo, "review", "--in", "skills")) > 1
