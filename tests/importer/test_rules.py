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
    ("path", "text"),
    [
        ("CLAUDE.md", RULE),
        (".claude/CLAUDE.md", RULE),
        ("GEMINI.md", RULE),
        ("docs/CONVENTIONS.md", RULE),
        (".cursorrules", f"    {RULE}"),
        (".windsurfrules", RULE),
        (".clinerules", RULE),
        (".clinerules/01-style.md", RULE),
        (".roo/rules/style.txt", RULE),
        (".github/copilot-instructions.md", RULE),
        (".cursor/rules/a.mdc", front("globs: *.ts", "alwaysApply: true")),
        (".github/instructions/a.instructions.md", front('applyTo: "**"')),
    ],
)
def test_a_rule_for_every_file_goes_to_the_instructions(repo, path, text):
    imported(repo, {path: text})
    assert repo.read(INSTRUCTIONS) == f"# Instructions\n\n## Imported from `{path}`\n\n{RULE}"
    assert repo.read(path) == text
    assert repo.memory.logs == []


@pytest.mark.parametrize(
    ("path", "text", "globs"),
    [
        ("api/AGENTS.md", RULE, ["api/**"]),
        (".claude/rules/a.md", front("paths:", '  - "src/**/*.{ts,tsx}"'), ["src/**/*.{ts,tsx}"]),
        (".claude/rules/a.md", front("paths:", "  - **/*.go", "  - go.mod"), ["**/*.go", "go.mod"]),
        (".cursor/rules/a.mdc", front("description:", "globs: *.ts,lib/*.{a,b}"), ["*.ts", "lib/*.{a,b}"]),
        (".cursor/rules/a.mdc", front("globs: [*.ts, *.js] # web", "alwaysApply: false"), ["*.ts", "*.js"]),
        (".cursor/rules/a.mdc", "---\nglobs: \nalwaysApply: false\n---\n" + front("globs: *.go"), ["*.go"]),
        ("web/.cursor/rules/a.mdc", front("globs: *.css"), ["web/**/*.css"]),
        (".windsurf/rules/a.md", front("trigger: glob", "globs: **/*.py"), ["**/*.py"]),
        (".kiro/steering/a.md", front("inclusion: fileMatch", "fileMatchPattern: ['a/**']"), ["a/**"]),
        (".github/instructions/a.instructions.md", front("applyTo: '*.cs, *.fs'"), ["*.cs", "*.fs"]),
    ],
)
def test_a_rule_with_globs_is_a_scoped_fact(repo, path, text, globs):
    repo.write({path: text}).ok("import")
    assert [(each.text, list(each.scope)) for each in repo.memory.live] == [("Keep handlers thin.", globs)]
    assert INSTRUCTIONS not in repo.files()


@pytest.mark.parametrize(
    ("path", "text", "scope"),
    [
        (".roo/rules-code/a.md", RULE, "in Roo's code mode"),
        (".cursor/rules/a.mdc", front("description: API: new routes", "globs:"), "when relevant: API: new routes"),
        (".cursor/rules/a.mdc", front("description:", "globs:", "alwaysApply: false"), "only on request"),
        (".cursor/rules/thin/RULE.md", front("alwaysApply: false"), "only on request"),
        (".windsurf/rules/a.md", front("trigger: model_decision"), "when relevant"),
        (".kiro/steering/a.md", front("inclusion: manual"), "only on request"),
    ],
)
def test_a_rule_that_waits_to_be_asked_for_is_history(repo, path, text, scope):
    (page,) = imported(repo, {path: text})["sources"][0]["pages"]
    assert repo.read(page).endswith(f"## Applies {scope}.\n\n{RULE}")
    assert not repo.memory.by_id and INSTRUCTIONS not in repo.files()


def test_a_scoped_section_keeps_its_headings_introduction_and_list(repo):
    steps = "".join(f"- Check part {number} {'with care and ' * 8}patience\n" for number in range(9))
    text = f"# API\n\nFor public routes only.\n\n## Avoid\n\n- Mocks\n\n## Release\n\nBefore a tag:\n{steps}"
    imported(repo, {"api/AGENTS.md": f"{text}\n## Examples\n\nThe orders route is a good one.\n"})
    assert [each.text for each in repo.memory.live] == [
        "**API.** For public routes only.\n\n**Avoid.** Mocks",
        f"**API: Release.** Before a tag:\n{steps.strip()}",
    ]


def test_structure_survives(repo):
    body = "Run it so:\n\n```sh\n# all\nmake test\n```\n\nNever:\n\n- Mock the clock\n  - even in `unit/`\n"
    imported(
        repo, {".claude/CLAUDE.md": f"# CLAUDE.md\n\n## Tests\n\n{body}\nSee [the guide](guide.md).\n\n@notes.md\n"}
    )
    ending = "See [the guide](../.claude/guide.md).\n\nAlso read `.claude/notes.md`.\n"
    assert repo.read(INSTRUCTIONS).endswith(f"CLAUDE.md`\n\n### Tests\n\n{body}\n{ending}")


@pytest.mark.parametrize("saved", [lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n"), str.rstrip])
def test_how_a_file_was_saved_makes_no_difference(repo, saved):
    text = front("globs: *.ts", "alwaysApply: true")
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


def test_any_markdown_is_history_unless_told(repo):
    notes = {"notes.md": "We met the vendor.\n\nNever retry a refund.\n\n## 2026-01-05\n\nUse of the cache doubled.\n"}
    told = imported(repo, notes, "notes.md", "--as", "decisions", "--dry-run")["summary"]
    assert (told["facts"], told["rules"]) == (3, 0)
    result = imported(repo, notes, "notes.md")
    assert (result["summary"]["rules"], result["summary"]["history"]) == (0, 3)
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


def test_it_warns_when_the_instructions_grow_heavy(repo):
    assert "KiB" not in repo.write({"CLAUDE.md": RULE}).ok("import").err
    rules = "".join(f"- Module {number} {'keeps its own tables and ' * 10}tests.\n" for number in range(140))
    assert "memory/instructions.md is now 3" in repo.write({"AGENTS.md": rules}).ok("import").err


def test_links_with_a_title_or_a_definition_still_work(repo):
    text = '- See [a](a.md "A") and [b].\n\n[b]: docs/b.md\n[c]: https://example.com/c\n\n[Note]: important\n'
    imported(repo, {".claude/CLAUDE.md": text})
    assert repo.read(INSTRUCTIONS).endswith(
        text.replace("a.md", "../.claude/a.md").replace("docs/", "../.claude/docs/")
    )


@pytest.mark.parametrize(
    ("path", "top", "facts"), [("api/AGENTS.md", "", 1), (".cursor/rules/a.mdc", "globs: api/**", 31)]
)
def test_a_subfolders_long_file_gives_only_what_it_heads_as_rules(repo, path, top, facts):
    manual = "".join(
        f"## Table{n}\n\nIt holds the quokka{n} rows, which the nightly job reads and then empties again.\n\n"
        for n in range(30)
    )
    text = f"---\n{top}\n---\n" * bool(top) + f"# API guidelines\n\n{manual}## Conventions\n\n{RULE}"
    assert imported(repo, {path: text})["summary"]["facts"] == facts
    assert any(each.text.endswith("Keep handlers thin.") for each in repo.memory.by_id.values())
    assert repo.ok("recall", "quokka7", "--json").json["results"]


def test_a_section_about_a_file_keeps_its_name_and_what_is_below_resources_is_history(repo):
    text = "# AGENTS.md\n\n## README.md\n\n- Keep it short.\n\n## Resources\n\n### Diagrams\n\n- Mermaid draws them\n"
    assert imported(repo, {"docs/AGENTS.md": text})["summary"]["history"] == 1
    assert [each.text for each in repo.memory.live] == ["**README.md.** Keep it short."]


def test_an_introduction_alone_is_no_scoped_fact(repo):
    sample = "```py\n" + "route()\n" * 150 + "```\n"
    text = f"# API\n\nThis file is about quokka routes.\n\n## Layout\n\n{sample}\n## Handlers\n\n{RULE}"
    imported(repo, {".cursor/rules/a.mdc": f"---\nglobs: api/**\n---\n{text}"})
    assert [each.text for each in repo.memory.live] == ["**API: Handlers.** Keep handlers thin."]
    assert repo.ok("recall", "quokka", "--json").json["results"]
