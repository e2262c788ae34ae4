"""Rules about paths and text, as a tool call meets them."""

import json

import pytest

from memtend.checks.rules import Rule, check_command, check_edit, denial, rules_of
from memtend.core.shell_files import files
from tests.support import CONTINUITY, continuity, fact, memory_of

FROZEN = Rule("frozen", "Migrations are history.", edits=["db/migrations/**", "*.lock"])
NO_PRINT = Rule("no-print", "Use the logger.", texts=["print("], scope=["src/"])


def broken(line, folder=""):
    return [breach.rule.id for breach in check_command([FROZEN, NO_PRINT], line, folder, "/home/shop")][:1]


@pytest.mark.parametrize(
    "line",
    [
        "echo x >uv.lock",
        "make &>> 'db/migrations/a b.sql'",
        "date | sudo tee -a /home/shop/db/migrations/1.sql",
        "sed -i.bak -e s/a/b/ uv.lock",
        "sed -i '' s/a/b/ uv.lock",
        "perl -pi -e s/a/b/ uv.lock",
        "cd db && rm -f migrations/1.sql",
        "rm -r db",
        "git mv uv.lock old",
        "git -C db rm migrations/1.sql",
        "make 2> uv.lock",
        "yq -i .a=1 uv.lock",
        "cp /tmp/new.lock .",
        "cp -t db/migrations a.sql",
        "bash -c 'touch uv.lock'",
    ],
)
def test_a_command_that_writes_a_forbidden_path(line):
    assert broken(line) == ["frozen"]


@pytest.mark.parametrize(
    "line",
    [
        "cat uv.lock > copy 2>&1",
        "sed -n 1p uv.lock",
        "sed -i s/a/uv.lock/ notes",
        "cp db/migrations/1.sql /tmp/",
        "cp uv.lock /tmp/uv.lock",
        "echo 'x > uv.lock'",
        "(cd db) && rm migrations/1.sql",
        "cd /tmp && rm uv.lock",
        "rm ../other/uv.lock $DIR/uv.lock",
        "[[ a > uv.lock ]]",
        "git restore uv.lock",
        "uv lock",
        "echo 'print(1)' > tests/a.py",
        "grep 'print(' src/a.py > src/found",
    ],
)
def test_a_command_that_does_not(line):
    assert broken(line) == []


def test_text_that_a_command_writes():
    assert broken("echo 'print(1)' >> a.py", "src") == ["no-print"]
    assert broken("echo 'print(1)' 2>/dev/null >> a.py", "src") == ["no-print"]
    assert broken("cat > src/a.py <<EOF\nprint(1)\nEOF") == ["no-print"]
    assert broken("tee src/a.py <<EOF\nprint(1)  # allow no-print\nEOF") == []


def test_files_that_a_command_reads_and_writes():
    assert files("cd a; grep -A 2 x b | head -n 3 - c > d; wc < ../e") == (["a/b", "a/c", "e"], ["a/d"])


def test_only_new_lines_of_an_edit_count():
    assert check_edit([NO_PRINT], "src/a.py", "if a:\n    print(1)\n", "print(1)\n") == []
    assert [each.line for each in check_edit([NO_PRINT], "src/a.py", "print(1)\nprint(2)\n", "print(1)\n")] == [2]


def test_only_a_glob_that_names_the_memory_reaches_it():
    assert check_edit([Rule("a", "", edits=["*.md"])], "memory/vision.md") == []
    assert check_edit([Rule("a", "", edits=["memory/vision.md"])], "memory/vision.md")


def test_an_id_that_is_the_forbidden_word_does_not_waive_itself():
    rule = Rule("FIXME", "", texts=["FIXME"])
    assert check_edit([rule], "a.py", "# FIXME")
    assert not check_edit([rule], "a.py", "# FIXME (allow FIXME)")


def test_rules_in_force_survive_json_and_are_named_in_the_denial():
    facts = fact("old", forbid_command="npm") + fact("new", "Use pnpm.", forbid_command="yarn", supersedes="old")
    stored = json.dumps(rules_of(memory_of({CONTINUITY: continuity(facts + fact("plain"))})))
    message = denial(check_command([Rule(*row) for row in json.loads(stored)], "npm i; yarn; yarn add x"))
    assert message.splitlines()[:-1] == ["The rule new in this project's memory forbids the command `yarn`: Use pnpm."]
