"""Which edits of a value are drift."""

import pytest

from memtend.checks import drift, items
from memtend.checks.code import DiskCode

# A file, what a check says of it, a text that bears that out and one that does not.
CASES = [
    ("a.py", 'DAYS = ("mon", "tue")', 'DAYS = frozenset({"mon", "tue"})', 'DAYS = frozenset({"mon"})'),
    ("a.py", "SIZE = 5", "SIZE = Field(default=5, ge=1)", "SIZE = Field(default=6, ge=5)"),
    ("a.py", "SIZE = 5", "SIZE = limits.DEFAULT_SIZE", "DEFAULT_SIZE = 6\nSIZE = DEFAULT_SIZE"),
    ("a.py", "SIZE = 5", "SIZE = int(5)", "SIZE = -5"),
    ("a.py", "--port = 80", 'add("--port", type=int, default=80)', 'add("--port", type=int, default=81)'),
    ("a.js", "PORT = 80", "const PORT = Number(env.P ?? 80);", "const PORT = Number(env.P ?? 81);"),
    ("a.java", "WAIT = Duration.ofSeconds(120)", "var WAIT = ofMinutes(2);", "var WAIT = Duration.ofMinutes(120);"),
    ("a.java", "FREE = (3)", "enum Plan { FREE(3), PRO(9) }", "enum Plan { FREE(9), PRO(3) }"),
    ("a.go", "high = 9", "const low, high = 1, 9", "const low, high = 9, 1"),
    ("a.rb", "KINDS = %w[a b]", 'KINDS = ["a", "b"].freeze', "KINDS = %w[a c]"),
    ("a.php", "DEBUG = true", "<?php const DEBUG = TRUE;", "<?php const DEBUG = FALSE;"),
    ("a.sh", "WAIT = 600", "WAIT=$((10 * 60))", "WAIT=$((20 * 60))"),
    ("a.yml", "port = 80", "port: ${PORT:80}", "port: ${PORT:81}"),
    ("a.yml", "QUEUE = mail", "environment:\n  - QUEUE=mail", "environment:\n  - QUEUE=jobs"),
    (".prettierrc", "semi = false", '{"semi": false}', '{"semi": true}'),
]


@pytest.mark.parametrize(("path", "claim", "same", "other"), CASES)
def test_another_spelling_holds_and_another_value_does_not(tmp_path, path, claim, same, other):
    def verdict(text):
        (tmp_path / path).write_text(f"{text}\n")
        return drift.verdict(items.parse(f"{path} sets {claim}"), DiskCode(str(tmp_path)))

    assert verdict(same) == drift.HOLDS
    assert verdict(other).startswith(drift.OTHER_VALUE)
