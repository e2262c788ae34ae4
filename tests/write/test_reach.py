"""Scopes and rules, as `add` and `supersede` take them."""

import pytest

import memtend
from memtend.core import footer
from tests.support import fake_token

AWKWARD = [
    "a, b",
    "x || y",
    'say "hi"',
    "it's",
    "<!-- x -->",
    "`tick`",
    "two  spaces",
    "var ",
    "\\d+",
    "a > b",
    "—",
    '"',
]


def stored(repo, fact_id, key):
    return footer.items(repo.memory.by_id[fact_id].fields, key)


def test_awkward_values_read_back_unchanged(repo):
    texts = [word for value in AWKWARD for word in ("--forbid-text", value)]
    command, glob = "git commit -m 'a, `b` | c -->'", "src/*.{ts,tsx}"
    options = ["--forbid-command", command, "--forbid-edit", glob, "--scope", glob, *texts]
    repo.ok("add", "Keep `these` out, even a lone ` tick.", "--id", "keep-out", *options)
    assert stored(repo, "keep-out", "forbid-text") == AWKWARD
    assert stored(repo, "keep-out", "forbid-command") == [command]
    assert stored(repo, "keep-out", "forbid-edit") == stored(repo, "keep-out", "scope") == [glob]
    assert repo.memory.by_id["keep-out"].text == "Keep `these` out, even a lone ` tick."
    assert repo.findings() == []


def test_a_star_that_is_meant_as_typed_can_be_forbidden(repo):
    repo.ok("add", "Name files.", "--id", "no-star", "--forbid-command", "rm -rf *", "--forbid-command", "git add '*'")
    assert stored(repo, "no-star", "forbid-command") == ["rm -rf *", "git add '*'"]


@pytest.mark.parametrize(
    ("option", "value", "reason"),
    [
        ("--forbid-command", "git push *", "looks like a pattern"),
        ("--forbid-command", "git push:*", "looks like a pattern"),
        ("--forbid-command", "git push.*--force", "looks like a pattern"),
        ("--forbid-text", " ", "is empty"),
        ("--forbid-text", "e", "nearly every line"),
        ("--forbid-text", "one\ntwo", "more than one line"),
        ("--forbid-text", "x" * 400, "over 300"),
        ("--forbid-text", "\x1b[0m", "printable"),
        ("--forbid-text", fake_token(), "secret"),
        ("--forbid-command", "*", "names no command"),
        ("--forbid-edit", "**", "every file"),
        ("--forbid-edit", ".", "every file"),
        ("--scope", "../other", "outside the project"),
        ("--scope", "src\\api", "forward slashes"),
        ("--scope", "!tests", "exception"),
    ],
)
def test_an_unfit_value_is_refused(repo, option, value, reason):
    before = repo.files()
    result = repo.run("add", "Never do that.", f"{option}={value}")
    assert result.code in (1, 2)
    assert reason in result.err
    assert fake_token() not in result.err
    assert repo.files() == before


def test_a_successor_keeps_the_scope_and_not_the_rule(repo):
    repo.ok("add", "No prints.", "--id", "no-prints", "--scope", "src/**", "--forbid-text", "print(")
    said = repo.ok("supersede", "no-prints", "Prints are fine.", "--id", "prints-fine").out
    assert repo.memory.by_id["prints-fine"].scope == ["src/**"]
    assert not repo.memory.by_id["prints-fine"].is_rule
    assert "kept the scope of no-prints" in said
    assert "memtend edit prints-fine --forbid-text 'print('" in said

    repo.ok("supersede", "prints-fine", "Log in lib.", "--id", "lib-logs", "--scope", "lib", "--forbid-text", "puts")
    assert (stored(repo, "lib-logs", "scope"), stored(repo, "lib-logs", "forbid-text")) == (["lib"], ["puts"])
    assert "needs the TEXT" in repo.run("supersede", "lib-logs", "--scope", "app").err


def test_the_api_takes_one_value_or_many(repo):
    memory = memtend.open_memory(repo.path)
    memory.add("No force.", id="no-force", forbid_command="git push --force", scope=["a", "b"])
    assert stored(repo, "no-force", "forbid-command") == ["git push --force"]
    memory.supersede("no-force", "Force is fine.", id="force-fine", scope=[])
    assert repo.memory.by_id["force-fine"].scope == []
    with pytest.raises(TypeError):
        memory.add("Misspelt.", forbid="x")


def test_a_rule_is_tried_on_the_project_when_it_is_written_or_narrowed(repo):
    repo.commit({"src/a.py": "print(1)\nprint(2)\n"})
    repo.commit({"tools/b.py": "print(3)\n"})
    assert "3 times in 2 files" in repo.ok("add", "No prints.", "--id", "no-prints", "--forbid-text", "print(").out
    trial = repo.ok("edit", "no-prints", "--scope", "tools", "--json", "--dry-run").json["trials"]["no-prints"]
    assert (trial["tree_hits"], trial["commits_tripped"], trial["commits_tried"]) == (1, 1, 2)
