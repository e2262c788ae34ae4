"""The documents, skills and scripts that come with the package."""

import re
import shutil

import click
import pytest

from memtend.cli import root
from memtend.core import layout
from memtend.setup import shipped
from tests.support import CHECKOUT, Repo, fake_token

DOCUMENTS = [
    *(CHECKOUT / name for name in ("PROTOCOL.md", "DECAY.md", "REVIEW.md")),
    *(CHECKOUT / "docs" / name for name in ("setup.md", "ci.md", "skills.md")),
    *sorted(CHECKOUT.glob("agent-skills/*/SKILL.md")),
    *(CHECKOUT / "linter/memtend/setup/templates" / f"{name}.md.jinja" for name in ("pointer", "smoke-test")),
]


def test_the_protocol_is_short():
    assert len(shipped.read("PROTOCOL.md").encode()) < 5000


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_command_and_option_that_is_named_exists(document):
    calls = re.findall(r"`memtend ([a-z][^`]*)`", document.read_text(encoding="utf-8"))
    assert calls
    for words in map(str.split, calls):
        command = root.load(words[0])
        if isinstance(command, click.Group):
            command = command.commands[words[1]]
        known = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known, words


def test_the_protocol_s_samples_are_valid_memory(repo):
    sample, log = re.findall(r"```markdown\n(.*?)```", shipped.read("PROTOCOL.md"), re.DOTALL)
    repo.write({layout.CONTINUITY: repo.read() + sample, layout.log_path("2026-03-09-101500"): log})
    assert [fact.id for fact in repo.memory.live] == ["retry-backoff"]
    assert repo.findings("--ignore", "unknown-reference") == []


def test_skills_and_their_adapters_follow_the_specification(enabled):
    from skills_ref import validate

    folders = [*enabled.path.glob("agent-skills/*"), *enabled.path.glob(".agents/skills/*/")]
    assert len(folders) == 16 and [problem for folder in folders for problem in validate(folder)] == []
    assert enabled.shell("agentskills", "validate", "agent-skills/close-session").code == 0
    assert all(skill.is_built_in for skill in enabled.memory.skills)


def test_a_snapshot_for_a_reviewer_is_ignored_and_can_be_redacted(enabled):
    enabled.write({"review-scratch/snapshot.md": f"Use {fake_token()}.\n"}).ok("redact", "review-scratch/snapshot.md")
    assert enabled.read("review-scratch/snapshot.md") == "Use (REDACTED).\n"
    assert "review-scratch" not in enabled.git("status", "--porcelain")


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
def test_shell_passes_shellcheck(enabled):
    for number, source in enumerate(("", "git+https://example.com/memtend.git")):
        enabled.write({f"job{number}.sh": shipped.render("ci.sh", source=source, forge="gitlab")})
    hooks = [path for path in enabled.path.glob(".git*/**/*") if path.is_file() and b"memtend" in path.read_bytes()]
    scripts = [str(path) for path in hooks if "hooks" in path.parent.name or path.parent.suffix == ".d"]
    result = enabled.shell("shellcheck", "--shell=sh", "-x", "job0.sh", "job1.sh", *scripts)
    assert (result.code, len(scripts)) == (0, 17), result.out


def test_the_pre_commit_manifest_is_valid():
    assert Repo(CHECKOUT).shell("pre-commit", "validate-manifest", ".pre-commit-hooks.yaml").code == 0
