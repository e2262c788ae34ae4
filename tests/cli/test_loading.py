"""A command loads only its own feature."""

import sys

import pytest

from memtend.cli import root
from tests.support import CONTINUITY, continuity, fact, logs

NEVER = {"git", "jinja2", "mistune", "mcp", "memtend.setup", "memtend.importer", "memtend.merge", "memtend.report"}
PROGRAM = "import sys; from memtend.__main__ import run; code = run(sys.argv[1:]); print(*sys.modules); sys.exit(code)"


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [
        (["lint"], {"sqlite3", "memtend.write", "memtend.recall", "memtend.core.shell_syntax"}),
        (["brief"], {"sqlite3", "memtend.write", "memtend.lint"}),
        (["recall", "otter"], {"memtend.write", "memtend.lint"}),
        (
            ["add", "Otters swim."],
            {"sqlite3", "memtend.write.review", "memtend.fragments", "memtend.core.shell_syntax"},
        ),
    ],
)
def test_a_command_with_a_speed_limit_loads_only_what_it_needs(repo, command, unneeded):
    repo.commit({CONTINUITY: continuity(fact("a-fact")), **logs(2)})
    result = repo.shell(sys.executable, "-c", PROGRAM, *command)
    assert result.code == 0
    assert not (NEVER | unneeded) & set(result.out.splitlines()[-1].split())


def test_a_warm_lint_loads_neither_the_scanners_nor_the_reader_of_claims(repo):
    repo.commit({CONTINUITY: continuity(fact("a-fact", "The port is 80.")), **logs(2)})
    heavy = {"memtend.secrets.injection", "memtend.checks.assertions"}
    cold, warm = (set(repo.shell(sys.executable, "-c", PROGRAM, "lint").out.split()) for _ in range(2))
    assert heavy <= cold
    assert not heavy & warm


def test_help_lists_every_command(repo):
    listed = {line.split()[0] for line in repo.ok("--help").out.splitlines() if line.startswith("  ")}
    assert all(listed >= group.keys() for group in root.COMMANDS.values())
