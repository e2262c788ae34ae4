"""A ledger that 0.1.0 wrote."""

import pytest

from tests.support import CONTINUITY, continuity

LEDGER = "memory/imported/ledger.list"
INSTRUCTIONS = "memory/instructions.md"
SOURCE = "- Use `cp -r` for Docs_v2.\n- **Never** push to Main.\n"
WRITTEN = {
    CONTINUITY: continuity(),
    "CLAUDE.md": SOURCE,
    INSTRUCTIONS: f"# Instructions\n\n## Imported from `CLAUDE.md`\n\n{SOURCE}",
    LEDGER: "0060315ff36f CLAUDE.md\n040fc4d94486 CLAUDE.md\n",
}


def rules_added(repo):
    return repo.ok("import", "--json").json["summary"]["rules"]


@pytest.mark.parametrize(
    "instructions", [WRITTEN[INSTRUCTIONS], WRITTEN[INSTRUCTIONS].replace("_", "\\_"), "# Instructions\n"]
)
def test_a_second_import_changes_nothing(repo, instructions):
    repo.commit(WRITTEN | {INSTRUCTIONS: instructions})
    assert (rules_added(repo), repo.git("status", "--porcelain")) == (0, "")


@pytest.mark.parametrize(
    "change",
    [
        {"CLAUDE.md": SOURCE + "- Use `cp -R` for Docs_v2.\n"},
        {"CLAUDE.md": SOURCE.replace("-r", "-R")},
        {"GEMINI.md": SOURCE.replace("-r", "-R")},
    ],
)
def test_a_statement_that_it_could_not_tell_apart_is_new(repo, change):
    repo.commit(WRITTEN | change)
    assert [rules_added(repo), rules_added(repo)] == [1, 0]
    assert "`cp -R`" in repo.read(INSTRUCTIONS)
