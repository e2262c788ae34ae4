"""Text arrives as it was given: through a shell, through standard input, and back out of the memory."""

import re
import shutil

import pytest

from docs import generate
from memtend.install import shipped
from tests.support import CHECKOUT

AWKWARD = """Run `touch ran` first; costs $5, $(touch ran), $HOME, "this", it's \\n and !!"""
TAUGHT = [
    *(CHECKOUT / name for name in ("PROTOCOL.md", "DECAY.md", "REVIEW.md", "README.md")),
    *sorted(CHECKOUT.glob("agent-skills/*/SKILL.md")),
]
DOUBLE_QUOTED = r'memtend [a-z][^`\n]* "'


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_first_form_in_the_protocol_keeps_the_text_from_the_shell(repo, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    protocol = shipped.read("PROTOCOL.md")
    command, sample, end = protocol[protocol.index("memtend ") :].split("\n")[:3]
    for text in (sample, AWKWARD):
        assert repo.shell(shell, "-c", f"{command}\n{text}\n{end}\n").code == 0
    assert {repo.ok("show", fact.id, "--json").json["text"] for fact in repo.memory.live} == {sample, AWKWARD}
    assert not (repo.path / "ran").exists()


@pytest.mark.parametrize("document", TAUGHT, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_no_document_teaches_double_quotes(document):
    text = document.read_text("utf-8")
    assert re.findall(DOUBLE_QUOTED, text) == []
    assert "<<'EOF'" in text or not re.search(r"memtend [a-z][^`\n]* -[ `]", text)


def test_the_help_and_the_brief_teach_the_safe_form(repo):
    for name, _ in generate.command_tree():
        assert re.findall(DOUBLE_QUOTED, repo.ok(*name.split(), "--help").out) == []
    assert "memtend add - <<'EOF'" in repo.ok("brief").out


@pytest.mark.parametrize(
    "command",
    [
        *["add -", "add - --dry-run", "supersede a-b -", "thread open -", "thread update c-d -", "thread close c-d -"],
        *["note -", "note Read --to -", "log -", "log Done --status -"],
    ],
)
def test_every_text_may_come_from_standard_input_as_powershell_sends_it(repo, command):
    repo.ok("add", "Old.", "--id", "a-b")
    repo.ok("thread", "open", "Drill.", "--id", "c-d")
    result = repo.ok(*command.split(), stdin="\ufeffCafé `x` $5\r\n".encode())
    written = result.out + b"".join(repo.files().values()).decode()
    assert "Café `x` $5" in written and "\ufeff" not in written and "\r" not in written


def test_two_dashes_are_refused(repo):
    before = repo.files()
    for command in ("log - --status -", "note - --to -"):
        result = repo.run(*command.split(), stdin=b"One text.")
        assert result.code == 2 and "are both -" in result.err
    assert repo.files() == before
