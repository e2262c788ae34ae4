"""A ledger that 0.1.0 wrote."""

import pytest

from tests.support import CONTINUITY, continuity, fact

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


def test_dated_lines_that_it_kept_as_one_paragraph_are_known(repo):
    source, lines = "memory-bank/progress.md", "[2025-03-01] - Fixed login\n[2025-03-02] - Fixed search\n"
    page = f"# 2025-03-02, imported from `{source}`\n\n{lines}"
    files = {LEDGER: f"0123456789ab {source}\n", "memory/imported/2025-03-02-memory-bank-progress.md": page}
    repo.commit(files | {source: f"{lines}[2025-03-03] - Fixed refunds\n"})
    summary = repo.ok("import", "--json").json["summary"]
    assert (summary["history"], summary["known"]) == (1, 2)


def test_a_decision_that_it_took_for_a_record_is_known(repo):
    source = "memory-bank/decisionLog.md"
    old = fact("use-pnpm", f"**Packages.** Use pnpm 9 (ADR-1) See `{source}`.", source=f"{source}#adr-1")
    text = "# Log\n\n## Decisions\n\n### 1. Packages\n\n**Decision:** Use pnpm 9\n\n**Why:** disk\n"
    repo.commit({CONTINUITY: continuity(old), LEDGER: f"8520c9ab2309 {source}\n", source: text})
    result = repo.ok("import", "--json").json
    assert (result["summary"]["facts"], result["warnings"]) == (0, [])
