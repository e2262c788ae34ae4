"""Rule files: where they are found, what scope they keep, and how their text is stored."""

import pytest

from tests.support import CONTINUITY, continuity, fact

INSTRUCTIONS = "memory/instructions.md"
RULE = "- Keep handlers thin.\n"


def imported(repo, files, *arguments):
    result = repo.write(files).ok("import", "--json", *arguments).json
    assert repo.findings("--strict") == []
    return result


def front(*lines):
    return "---\n" + "\n".join(lines) + f"\n---\n\n{RULE}"


@pytest.mark.parametrize(
    ("path", "text", "scope"),
    [
        ("CLAUDE.md", RULE, ""),
        (".claude/CLAUDE.md", RULE, ""),
        ("GEMINI.md", RULE, ""),
        ("docs/CONVENTIONS.md", RULE, ""),
        (".cursorrules", f"    {RULE}", ""),
        (".windsurfrules", RULE, ""),
        (".clinerules", RULE, ""),
        (".clinerules/01-style.md", RULE, ""),
        (".roo/rules/style.txt", RULE, ""),
        (".github/copilot-instructions.md", RULE, ""),
        ("api/AGENTS.md", RULE, "to `api/**`"),
        (".roo/rules-code/a.md", RULE, "in Roo's code mode"),
        (".claude/rules/a.md", front("paths:", '  - "src/**/*.{ts,tsx}"'), "to `src/**/*.{ts,tsx}`"),
        (".claude/rules/a.md", front("paths:", "  - **/*.go", "  - go.mod"), "to `**/*.go`, `go.mod`"),
        (".cursor/rules/a.mdc", front("description:", "globs: *.ts,lib/*.{a,b}"), "to `*.ts`, `lib/*.{a,b}`"),
        (".cursor/rules/a.mdc", front("globs: [*.ts, *.js] # web", "alwaysApply: false"), "to `*.ts`, `*.js`"),
        (".cursor/rules/a.mdc", front("globs: *.ts", "alwaysApply: true"), ""),
        (".cursor/rules/a.mdc", front("description: API: new routes", "globs:"), "when relevant: API: new routes"),
        (".cursor/rules/a.mdc", front("description:", "globs:", "alwaysApply: false"), "only on request"),
        ("web/.cursor/rules/a.mdc", front("globs: *.css"), "to `*.css` under `web/`"),
        (".windsurf/rules/a.md", front("trigger: model_decision"), "when relevant"),
        (".windsurf/rules/a.md", front("trigger: glob", "globs: **/*.py"), "to `**/*.py`"),
        (".kiro/steering/a.md", front("inclusion: fileMatch", "fileMatchPattern: ['a/**']"), "to `a/**`"),
        (".kiro/steering/a.md", front("inclusion: manual"), "only on request"),
        (".github/instructions/a.instructions.md", front("applyTo: '*.cs, *.fs'"), "to `*.cs`, `*.fs`"),
        (".github/instructions/a.instructions.md", front('applyTo: "**"'), ""),
    ],
)
def test_a_rule_keeps_its_source_and_scope(repo, path, text, scope):
    imported(repo, {path: text})
    applies = scope and f"Applies {scope}.\n\n"
    assert repo.read(INSTRUCTIONS) == f"# Instructions\n\n## Imported from `{path}`\n\n{applies}{RULE}"
    assert repo.read(path) == text
    assert repo.memory.logs == []


def test_structure_survives(repo):
    body = "Run it so:\n\n```sh\n# all\nmake test\n```\n\nNever:\n\n- Mock the clock\n  - even in `unit/`\n"
    imported(repo, {"api/CLAUDE.md": f"# CLAUDE.md\n\n## Tests\n\n{body}\nSee [the guide](guide.md).\n\n@notes.md\n"})
    ending = "See [the guide](../api/guide.md).\n\nAlso read `api/notes.md`.\n"
    assert repo.read(INSTRUCTIONS).endswith(f"`api/**`.\n\n### Tests\n\n{body}\n{ending}")


@pytest.mark.parametrize("saved", [lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n"), str.rstrip])
def test_how_a_file_was_saved_makes_no_difference(repo, saved):
    text = front("globs: *.ts")
    imported(repo, {".cursor/rules/a.mdc": text})
    before = repo.read(INSTRUCTIONS)
    assert imported(repo, {".cursor/rules/a.mdc": saved(text)})["changed"] == []
    repo.write({INSTRUCTIONS: None, "memory/imported/ledger.list": None}).ok("import")
    assert repo.read(INSTRUCTIONS) == before


def test_duplicates_merge_across_files_and_with_the_memory(repo):
    files = {
        INSTRUCTIONS: "# Ours\r\n\r\n- Sign commits.\r\n",
        CONTINUITY: continuity(fact("utc-times", "Store times in UTC.")),
        "AGENTS.md": "## Style\n\n- Use **pnpm**.\n- Sign commits\n- Store times in UTC.\n",
        ".cursorrules": "Use pnpm.\nPrefer named exports.\n",
        "web/CLAUDE.md": "* use `pnpm`\n",
    }
    summary = imported(repo, files)["summary"]
    assert (summary["rules"], summary["duplicates"]) == (2, 4)
    text = repo.read(INSTRUCTIONS)
    assert text.startswith(files[INSTRUCTIONS]) and text.count("\n") == text.count("\r\n")
    assert [text.count(word) for word in ("pnpm", "Sign", "UTC", "named exports")] == [1, 1, 0, 1]


def test_the_same_words_in_another_sense_are_kept(repo):
    files = {
        "AGENTS.md": "## Do\n\n- Use mocks\n- Run the tests\n",
        "CLAUDE.md": "## Avoid\n\n- Use mocks\n\n## Release\n\n1. Tag it\n2. Run the tests\n",
        "a/AGENTS.md": "- Use tabs\n",
        "b/AGENTS.md": "- Use tabs\n",
    }
    assert imported(repo, files)["summary"]["duplicates"] == 0


def test_a_rule_file_can_hold_decisions_tasks_and_checklists(repo):
    text = (
        "## Key decisions\n\n- Orders live in Postgres.\n\n## TODO\n\n- [ ] Add refunds\n  - [ ] by card\n"
        "- [x] Add invoices\n\n## Before you push\n\n- [ ] Lint is clean\n"
    )
    imported(repo, {"CLAUDE.md": text}, "--agent", "Codex")
    assert [(each.text, each.is_open, each.fields["source"]) for each in repo.memory.live] == [
        ("Orders live in Postgres.", False, "CLAUDE.md"),
        ("Add refunds: [ ] by card", True, "CLAUDE.md"),
    ]
    assert repo.read(INSTRUCTIONS).endswith("### Before you push\n\n- [ ] Lint is clean\n")
    (log,) = repo.memory.logs
    assert (log.agent, log.is_unfinished) == ("Codex", False)
    assert {each.origin for each in repo.memory.live} == {log.name}


def test_any_markdown_is_sorted_by_its_wording_unless_told(repo):
    notes = {"notes.md": "We met the vendor.\n\nNever retry a refund.\n\n## 2026-01-05\n\nUse of the cache doubled.\n"}
    told = imported(repo, notes, "notes.md", "--as", "decisions", "--dry-run")["summary"]
    assert (told["facts"], told["rules"]) == (3, 0)
    result = imported(repo, notes, "notes.md")
    assert (result["summary"]["rules"], result["summary"]["history"]) == (1, 2)
    assert "cache doubled" in repo.read("memory/imported/2026-01-05-notes.md")


def test_a_dry_run_shows_the_diff_and_writes_nothing(repo):
    before = repo.write({"CLAUDE.md": f"{RULE}- [ ] Add refunds\n"}).files()
    assert f"+{RULE}" in repo.ok("import", "--dry-run").out
    assert repo.files() == before


def test_a_tagged_sample_stays_whole_and_forges_no_heading_or_task(repo):
    sample = '<example type="bad">\n# TODO\n\n- [ ] Fix it\n\n```sh\nmake\n```\n</example>'
    rule = "<rule>\nname: thin\nfilters:\n  # Only sources\n  - type: extension\n\nactions:\n  - type: reject\n</rule>"
    result = imported(repo, {".cursorrules": f"# Plans\n\n{sample}\n\n{rule}\n\n{RULE}"})
    assert result["summary"]["threads"] == 0
    assert repo.read(INSTRUCTIONS).endswith(f"### Plans\n\n````\n{sample}\n````\n\n```\n{rule}\n```\n\n{RULE}")
    (repo.path / "memory/imported/ledger.list").unlink()
    assert imported(repo, {})["summary"]["rules"] == 0


@pytest.mark.parametrize("text", [f"<rule>\n\n{RULE}\n</rule>\n", f"<example>\n\n{RULE}"])
def test_other_tags_leave_their_content_as_markdown(repo, text):
    imported(repo, {".cursorrules": text})
    assert "```" not in repo.read(INSTRUCTIONS)
    assert RULE in repo.read(INSTRUCTIONS)


@pytest.mark.parametrize(("always", "scope"), [("false", "Applies to `*.go`.\n\n"), ("true", "")])
def test_front_matter_below_cursors_own_is_not_a_rule(repo, always, scope):
    text = f"---\ndescription: \nglobs: \nalwaysApply: {always}\n---\n" + front("globs: *.go") + "\n<!-- why -->\n"
    assert imported(repo, {".cursor/rules/a.mdc": text})["skipped"][0]["line"] == 12
    assert repo.read(INSTRUCTIONS).endswith(f"a.mdc`\n\n{scope}{RULE}")


def test_it_warns_when_the_instructions_grow_heavy(repo):
    assert "KiB" not in repo.write({"CLAUDE.md": RULE}).ok("import").err
    rules = "".join(f"- Module {number} {'keeps its own tables and ' * 10}tests.\n" for number in range(140))
    assert "memory/instructions.md is now 3" in repo.write({"db/CLAUDE.md": rules}).ok("import").err


def test_links_with_a_title_or_a_definition_still_work(repo):
    text = '- See [a](a.md "A") and [b].\n\n[b]: docs/b.md\n[c]: https://example.com/c\n\n[Note]: important\n'
    imported(repo, {"api/AGENTS.md": text})
    assert repo.read(INSTRUCTIONS).endswith(text.replace("a.md", "../api/a.md").replace("docs/", "../api/docs/"))
