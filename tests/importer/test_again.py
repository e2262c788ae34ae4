"""A second import adds only what is new."""

from datetime import UTC, datetime, timedelta

import pytest

from memtend.importer.run import importable
from tests.support import Repo, log

INSTRUCTIONS = "memory/instructions.md"
CLAUDE = """\
# Shop

## Style

Never:

- Log card numbers
- Swallow errors
  - in workers

Serve on port 80 behind the proxy.

## Decisions

- Orders live in Postgres.

## TODO

- [ ] Add refunds
"""


@pytest.fixture
def done(repo):
    repo.write({"CLAUDE.md": CLAUDE, "memory-bank/progress.md": "## What works\n\n- Checkout\n"})
    assert importable(str(repo.path)) == ["CLAUDE.md", "memory-bank/progress.md"]
    repo.ok("import")
    return repo


def assert_nothing_new(repo):
    before = repo.files()
    assert importable(str(repo.path)) == []
    assert "nothing new" in repo.ok("import").out
    assert repo.files() == before


def test_here_and_in_another_clone(done, tmp_path):
    assert_nothing_new(done)
    done.commit()
    done.git("clone", "-q", "-c", "core.autocrlf=true", ".", str(tmp_path / "other"))
    assert_nothing_new(Repo(tmp_path / "other"))


def test_after_the_memory_has_moved_on(done):
    done.ok("thread", "close", "add-refunds", "Shipped.")
    done.ok("log", "Closed it.")
    moments = (datetime.now(UTC) + timedelta(seconds=10 + n) for n in range(25))
    later = {f"memory/sessions/{moment:%Y-%m-%d-%H%M%S}.md": log() for moment in moments}
    done.write(later | {INSTRUCTIONS: "# Rewritten\n"})
    assert len(done.ok("review", "--json").json["archived"]) == 2
    assert_nothing_new(done)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Swallow", "- Sleep in tests\n- Swallow"),
        ("  - in workers\n", "  - in workers\n  - in cron jobs\n"),
        ("  - in workers\n", "  - in workers\n- Sleep in tests\n"),
        ("proxy.\n", "proxy.\n\n- Prefer small commits\n"),
    ],
)
def test_a_new_line_lands_where_it_stands_in_the_source(done, old, new):
    before = done.read(INSTRUCTIONS)
    result = done.write({"CLAUDE.md": CLAUDE.replace(old, new)}).ok("import", "--json").json
    assert result["changed"] == ["memory/imported/ledger.list", INSTRUCTIONS]
    assert done.read(INSTRUCTIONS) == before.replace(old, new)
    assert_nothing_new(done)


def test_a_new_heading_goes_to_the_end_of_its_section(done):
    done.write({INSTRUCTIONS: done.read(INSTRUCTIONS) + "\n## Ours\n\n- Mine\n"})
    done.write({"CLAUDE.md": CLAUDE + "\n## Docs\n\n- Use British spelling\n"}).ok("import")
    assert "proxy.\n\n#### Docs\n\n- Use British spelling\n\n## Ours\n" in done.read(INSTRUCTIONS)


def test_a_reworded_rule_is_added_and_the_old_one_pointed_out(done):
    result = done.write({"CLAUDE.md": CLAUDE.replace("port 80", "port 8080")}).ok("import")
    assert 'CLAUDE.md no longer says "Serve on port 80 behind the proxy."' in result.err
    assert done.read(INSTRUCTIONS).count("Serve on port") == 2


@pytest.mark.parametrize(
    ("old", "new", "cure"),
    [("[ ]", "[x]", "thread close add-refunds"), ("in Postgres", "in MySQL", "supersede orders-live-postgres")],
)
def test_what_a_source_no_longer_gives_is_pointed_out_once(done, old, new, cure):
    (warning,) = done.write({"CLAUDE.md": CLAUDE.replace(old, new)}).ok("import", "--json").json["warnings"]
    assert f"memtend {cure}" in warning
    assert done.ok("import").err == ""


def test_history_gains_only_the_new_line(done):
    done.write({"memory-bank/progress.md": "## What works\n\n- Checkout\n- Search\n"}).ok("import")
    pages = b"".join(data for name, data in done.files().items() if name.endswith("bank-progress.md"))
    assert (pages.count(b"Checkout"), pages.count(b"Search")) == (1, 1)


def test_a_project_with_no_memory_can_be_asked(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Use pnpm.\n")
    assert importable(str(tmp_path)) == ["AGENTS.md"]


def test_plain_lines_without_full_stops_gain_a_line_in_place(repo):
    repo.write({".cursorrules": "Validate input\nDon't nest deeply\n"}).ok("import")
    repo.write({".cursorrules": "Name things well\nValidate input\nDon't nest deeply\n"}).ok("import")
    assert repo.read(INSTRUCTIONS).endswith("`\n\nName things well\nValidate input\nDon't nest deeply\n")
