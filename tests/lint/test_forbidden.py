"""Rules that bind, at the commit and over a range."""

import pytest

from tests.support import CONTINUITY, Repo, continuity, fact

NO_PRINT = fact("no-print", "Use the logger, never print(x).", forbid_text="print(", scope="src/")
FROZEN = fact("frozen", "Vendored code is replaced whole.", forbid_edit="vendor/")
OLD = "a = 1\nprint(a)\nb = 2\n"


@pytest.fixture
def ruled(repo):
    repo.commit({"src/old.py": OLD, "tests/t.py": "print(t)\n", "vendor/lib.c": "int a;\n"})
    repo.commit({CONTINUITY: continuity(NO_PRINT + FROZEN)})
    return repo


def found(repo, *options):
    findings = repo.run("lint", "--json", "--select", "forbidden", *options).json["findings"]
    return [(each["level"], each["fact"], each["path"], each["line"]) for each in findings]


def judged(repo, files):
    """The findings of a change, which are the same staged and committed."""
    repo.write(files).git("add", "-A")
    staged = found(repo, "--staged")
    repo.commit()
    assert found(repo, "--range", "HEAD~1") == staged
    return staged


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"src/new.py": "x = 1\nprint(x)"}, ("src/new.py", 2)),
        ({"src/new.py": "\ufeffx = 1\r\nprint(x)\r\n"}, ("src/new.py", 2)),
        ({"src/new.py": b"# caf\xe9\nprint(x)\n"}, ("src/new.py", 2)),
        ({'src/é "a" [b].py': "print(x)\n"}, ('src/é "a" [b].py', 1)),
        ({"src/new.py": "print(x)\n", ".gitattributes": "*.py -diff\n"}, ("src/new.py", 1)),
        ({"src/old.py": f"print(a)\n{OLD}"}, ("src/old.py", 1)),
        ({"src/a.py": OLD}, ("src/a.py", 2)),
        ({"tests/t.py": None, "src/t.py": "print(t)\n"}, ("src/t.py", 1)),
        ({"src/new.py": "print(1)  # allow no-print\nprint(2)\n"}, ("src/new.py", 2)),
        ({"src/new.py": "print('no-print')\n"}, ("src/new.py", 1)),
        ({"src/new.py": "print(1)  # allow no-print-here, frozen\n"}, ("src/new.py", 1)),
    ],
)
def test_an_added_line_is_an_error(ruled, files, place):
    assert judged(ruled, files) == [("error", "no-print", *place)]


@pytest.mark.parametrize(
    "files",
    [
        {"src/old.py": f"{OLD}c = 3\n"},
        {"src/old.py": OLD.replace("\n", "\r\n")},
        {"src/old.py": None, "src/moved.py": "if a:\n    print(a)\n"},
        {"src/old.py": None},
        {"tests/new.py": "print(x)\n"},
        {"src/new.py": "blueprint(x)\nprint(x) /* no-print: this is the output */\n"},
        {"src/logo.png": b"\0print(x)"},
    ],
)
def test_old_moved_waived_and_unscoped_lines_pass(ruled, files):
    assert judged(ruled, files) == []


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"vendor/lib.c": "int b;\n"}, "vendor/lib.c"),
        ({"vendor/lib.c": None, "src/lib.c": "int a;\n"}, "vendor/lib.c"),
        ({"vendor/lib.so": b"\0"}, "vendor/lib.so"),
    ],
)
def test_a_touched_path_is_an_error(ruled, files, path):
    assert judged(ruled, files) == [("error", "frozen", path, 1)]


def test_the_memory_may_state_its_rules_and_a_script_may_hold_a_command(repo):
    repo.commit()
    wide = fact("wide", "Never print(x).", forbid_text="print(", forbid_edit="*.md", forbid_command="npm publish")
    assert judged(repo, {CONTINUITY: continuity(wide), "release.sh": "npm publish\n"}) == []


def test_a_rule_may_come_with_the_files_that_it_guards(repo):
    repo.commit()
    files = {CONTINUITY: continuity(FROZEN), "vendor/a.c": ""}
    assert judged(repo, files) == [("warning", "frozen", "vendor/a.c", 1)]


@pytest.mark.parametrize(
    "rest", ["", NO_PRINT.replace("src/", "lib/"), NO_PRINT.replace("print( ", "puts( "), fact("no-print")]
)
def test_a_rule_that_is_deleted_or_weakened_still_binds_that_change(ruled, rest):
    findings = judged(ruled, {CONTINUITY: continuity(rest + FROZEN), "src/new.py": "print(x)\n"})
    assert [each[:3] for each in findings] == [("error", "no-print", "src/new.py"), ("warning", "no-print", CONTINUITY)]


def test_rewording_or_widening_a_rule_is_not_reported(ruled):
    assert judged(ruled, {CONTINUITY: continuity(fact("no-print", forbid_text="print(, puts(") + FROZEN)}) == []


def test_supersession_is_told_and_does_not_block(ruled):
    ruled.ok("supersede", "no-print", "Printing is fine in this tool.")
    assert [each[:2] for each in judged(ruled, {"src/new.py": "print(x)\n"})] == [("note", "no-print")]
    assert judged(ruled, {"src/more.py": "print(y)\n"}) == []


def test_a_merge_answers_only_for_its_own_lines(ruled):
    ruled.git("checkout", "-qb", "side")
    ruled.commit({"src/side.py": "print(s)\n", CONTINUITY: continuity(NO_PRINT)})
    ruled.git("checkout", "-q", "main")
    ruled.commit({"other": ""})
    ruled.git("merge", "--no-commit", "side")
    ruled.write({"src/own.py": "print(o)\n"}).git("add", "-A")
    assert found(ruled, "--staged") == [("error", "no-print", "src/own.py", 1)]


def test_a_branch_answers_to_a_rule_that_its_target_gained_since(repo):
    repo.commit()
    repo.git("branch", "side")
    repo.commit({CONTINUITY: continuity(NO_PRINT)})
    repo.git("checkout", "-q", "side")
    repo.commit({"src/a.py": "print(a)\n"})
    assert found(repo, "--range", "main") == [("error", "no-print", "src/a.py", 1)]


def test_paths_count_from_a_memory_in_a_subfolder(tmp_path):
    repo = Repo.create(tmp_path / "top")
    repo.commit({f"app/{CONTINUITY}": continuity(FROZEN)})
    repo.commit({"vendor/a.c": "", "app/vendor/b.c": ""})
    assert found(repo, "--root", "app", "--range", "HEAD~1") == [("error", "frozen", "vendor/b.c", 1)]


def test_the_commit_hook_blocks_a_change_of_code_alone(ruled):
    ruled.write({"src/new.py": "print(x)\n"}).git("add", "-A")
    result = ruled.run("hook", "pre-commit")
    assert result.code == 1
    assert "no-print" in result.err
    assert "Use the logger" in result.err
