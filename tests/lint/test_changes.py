import pytest

from tests.support import CONTINUITY, Repo, continuity, fact, fake_token, log, logs

FIRST, SECOND, THIRD = logs(3)
LEAK = [("secret-material", None)]


def staged(repo, files):
    repo.write(files).git("add", "-A")
    return repo.findings("--staged")


def test_staged_reads_the_index_not_the_work_tree(repo):
    assert staged(repo, {"memory/sub/café.md": f"Key {fake_token()}, ok"}) == LEAK
    assert repo.write({"memory/sub/café.md": "gone"}).findings("--staged") == LEAK
    assert staged(repo, {}) == []
    assert repo.write({"memory/sub/café.md": fake_token()}).findings("--staged") == []


def test_changed_config_is_scanned_and_memory_cannot_be_waived(repo):
    repo.commit({"old.env": f"A={fake_token(1)}", ".agent/secret-scan-ignore": "fixtures/*\nmemory/*\n"})
    files = {name: f"A={fake_token(2)}" for name in ("app/.env.local", "fixtures/x/a.json", "code.py", "memory/a.json")}
    staged(repo, files)
    result = repo.run("lint", "--staged", "--json").json
    assert [each["path"] for each in result["findings"]] == ["app/.env.local", "memory/a.json"]
    assert "fixtures/x/a.json" in result["notices"][0]


@pytest.mark.parametrize(
    ("before", "after", "reported"),
    [
        ("", fact("a-b"), True),
        (fact("a-b", "[ ] Do it."), fact("a-b", "[x] Do it."), True),
        (fact("a-b", "One two."), fact("a-b", "One\n  two.", tier="core"), False),
        (fact("a-b", "[x] A long story."), fact("a-b", "[x] Short."), False),
        (fact("a-b", "Key abc."), fact("a-b", "Key (REDACTED)."), False),
    ],
)
def test_what_must_be_declared(repo, before, after, reported):
    repo.commit({CONTINUITY: continuity(before)})
    assert staged(repo, {CONTINUITY: continuity(after)}) == []
    assert staged(repo, {FIRST: log()}) == [("undeclared-reference", "a-b")] * reported


def test_the_vision_must_be_declared_too(repo):
    footer = fact("vision-shop", tier="core").partition("\n")[2]
    repo.commit({"memory/vision.md": f"> {footer}\nSell books.\n"})
    found = staged(repo, {"memory/vision.md": f"> {footer}\nSell tea.\n", FIRST: log()})
    assert found == [("undeclared-reference", "vision-shop")]


@pytest.mark.parametrize(
    ("change", "reported"),
    [
        ({FIRST: None}, True),
        ({FIRST: log(summary="In /srv/x, with word (REDACTED). And more.")}, True),
        ({FIRST: log(summary="In ~/x, with word (REDACTED).")}, False),
        ({FIRST: log(summary="In /srv/x, with word abc. <!-- lint:allow-secret-material -->")}, False),
        ({FIRST: log(summary="In /srv/x, with word abc.").replace("\n", "\r\n")}, False),
        ({FIRST: None, THIRD: log(summary="In /srv/x, with word abc.")}, False),
    ],
)
def test_past_logs_change_only_by_redaction(repo, change, reported):
    repo.commit({FIRST: log(summary="In /srv/x, with word abc."), SECOND: log()})
    assert staged(repo, change) == [("log-rewritten", None)] * reported


def test_a_range_starts_where_the_branch_left_its_base(repo):
    repo.commit()
    repo.git("branch", "topic")
    repo.commit({CONTINUITY: continuity(fact("a-b"))})
    repo.git("checkout", "-q", "topic")
    repo.commit({"a.py": ""})
    assert repo.findings("--range", "main") == repo.findings("--range", "main..topic") == [("missing-log", None)]
    assert repo.findings("--range", "topic", "main") == []


def test_taking_one_side_of_a_conflict_loses_facts(repo):
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    repo.commit({CONTINUITY: continuity(fact("a-b") + fact("c-d"))})
    repo.git("checkout", "-q", "main")
    repo.commit({CONTINUITY: continuity(fact("e-f"))})
    assert repo.shell("git", "merge", "topic").code == 1
    repo.git("checkout", "--ours", CONTINUITY)
    assert staged(repo, {}) == [("fact-lost", "a-b"), ("fact-lost", "c-d")]


def test_a_memory_in_a_sub_folder(tmp_path):
    top = Repo.create(tmp_path, {f"app/{CONTINUITY}": continuity(fact("a-b"))})
    top.commit()
    top.commit({f"app/{CONTINUITY}": continuity()})
    assert top.findings("--root", "app", "--range", "HEAD~1") == [("fact-lost", "a-b")]
    assert f"file=app/{CONTINUITY}," in top.run("lint", "--root", "app", "--range", "HEAD~1", "--format", "github").out
