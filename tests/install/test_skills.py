import tomllib

import pytest
import yaml

from memtend.install import adapters
from tests.support import fake_token

PATH = "agent-skills/deploy/SKILL.md"
ADAPTERS = [target.path("deploy") for target in adapters.TARGETS]


def skill(description="Ship it.", more=""):
    return f"---\nname: deploy\ndescription: {description}\n{more}---\n\nRun make.\n"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("'Say \"go\": it''s \\ # {{ x }} 用户 🚀'", 'Say "go": it\'s \\ # {{ x }} 用户 🚀'),
        (">\n  Two\n  lines.", "Two lines."),
        ('"a\\n---\\nb\\e"', "a --- b\ufffd"),
    ],
)
def test_all_six_adapters_are_valid_and_ignored(empty, written, meant):
    empty.write({PATH: "\ufeff" + skill(written).replace("\n", "\r\n")}).ok("skills", "sync")
    for path in ADAPTERS:
        text = empty.read(path)
        fields = tomllib.loads(text) if path.endswith(".toml") else yaml.safe_load(text.split("\n---\n")[0])
        assert fields["description"] == meant and PATH in text and adapters.is_generated(text)
    assert len(ADAPTERS) == 6 and empty.git("status", "--porcelain", "-uall") == f"?? {PATH}"


def test_check_finds_missing_stale_and_left_over_adapters(empty):
    for files, state in (({PATH: skill()}, "missing"), ({PATH: skill("New.")}, "stale"), ({PATH: None}, "left over")):
        before = empty.write(files).files()
        result = empty.run("skills", "sync", "--check")
        assert result.code == 1 and f"{ADAPTERS[0]}: {state}" in result.out and empty.files() == before
        empty.ok("skills", "sync")
        empty.ok("skills", "sync", "--check")
    assert empty.files() == {}


def test_the_team_s_files_are_not_ignored_overwritten_or_pruned(empty):
    theirs = {
        ".claude/commands/deploy.md": "Deploy.\n",
        ".claude/skills/deploy/SKILL.md": skill("By hand."),
        ".cursor/rules/style.mdc": f"See {PATH} first.\n",
        ".cursor/rules/.gitignore": "draft.mdc\n",
    }
    assert "hand-written" in empty.write({PATH: skill(), **theirs}).ok("skills", "sync").out
    assert set(empty.git("ls-files", "-o", "--exclude-standard").split()) == {PATH, *theirs}
    empty.write({PATH: None}).ok("skills", "sync")
    assert empty.files() == {path: text.encode() for path, text in theirs.items()}


def test_a_broken_skill_keeps_its_adapters_and_stops_no_other(empty):
    empty.write({PATH: skill()}).ok("skills", "sync")
    result = empty.write({PATH: skill("Auth: tokens"), "agent-skills/other/SKILL.md": skill()}).run("skills", "sync")
    assert result.code == 1 and f"{PATH}:3: front matter is not valid YAML" in result.err
    assert "Ship it." in empty.read(ADAPTERS[0]) and "Ship it." in empty.read(".gemini/commands/other.toml")


def test_adopting_moves_a_skill_with_its_files(empty):
    empty.write({".claude/skills/deploy/SKILL.md": skill(), ".claude/skills/deploy/bin/go": "#!/bin/sh\n"})
    (empty.path / ".claude/skills/deploy/bin/go").chmod(0o755)
    empty.commit()
    assert "git rm -r --cached" in empty.ok("skills", "adopt", ".claude/skills/deploy/SKILL.md").err
    assert empty.read(PATH) == skill() and empty.shell("agent-skills/deploy/bin/go").code == 0
    assert all(adapters.is_generated(empty.read(path)) for path in ADAPTERS)


@pytest.mark.parametrize(
    ("path", "text", "stays"),
    [
        (".gemini/commands/deploy.toml", 'description = "Ship it."\nprompt = "Run make."\n', False),
        (".claude/commands/Deploy.md", "# Ship it.\n\nRun make.\n", True),
        (".claude/skills/deploy/SKILL.md", skill(more="disable-model-invocation: true\n"), True),
    ],
)
def test_a_vendor_s_form_becomes_a_valid_skill(empty, path, text, stays):
    empty.write({path: text}).ok("skills", "adopt", path)
    (adopted,) = empty.memory.skills
    assert (adopted.name, adopted.description, adopted.faults) == ("deploy", "Ship it.", [])
    assert empty.read(PATH).endswith("Run make.\n") and (empty.read(path) == text) == stays


@pytest.mark.parametrize(
    ("files", "path", "said"),
    [
        ({PATH: skill(), "x/deploy/SKILL.md": skill()}, "x/deploy", "already exists"),
        (
            {"x/deploy/SKILL.md": skill(), "x/deploy/key": fake_token()},
            "x/deploy",
            "x/deploy/key:1: possible credential",
        ),
        ({"x/a.md": "Maintained vendor-neutrally.\n"}, "x/a.md", "generated adapter"),
        ({}, "nothing", "is not a skill"),
        ({}, "../elsewhere", "not inside the repository"),
    ],
)
def test_adopting_refuses(empty, files, path, said):
    before = empty.write(files).files()
    result = empty.run("skills", "adopt", path)
    assert result.code and said in result.err and empty.files() == before
