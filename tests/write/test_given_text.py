"""Text arrives as it was given: through a shell, through standard input, and back out of the memory."""

import html
import json
import re
import shutil
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from docs import generate
from memtend.core import escapes
from memtend.setup import shipped
from memtend.write import facts, threads
from memtend.write.draft import Draft
from memtend.write.verify import verify
from tests.support import CHECKOUT, CONTINUITY, SKELETON, memory_of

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
    assert "`memtend add -`, with the text in a here-document" in repo.ok("brief").out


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


SAMPLES = [
    "Put <!-- prettier-ignore --> above a table.",
    *["* is not allowed in imports", "- is a flag", "+ adds", "1. comes first", "> redirects", "# starts a comment"],
    *["[ ] is an empty box", "[x] is ticked", "[a]: b", "---", "- one\n- two", "    indented\n      more\nless"],
    "[x]> opens a fence\n```",
    *["Build:\n\n```make\nall:\n\tcc -o x\n```", "```sh\nmake\n```", "```\nnever closed\n\ttab", "a\n    b\n    c"],
    *[r"Match \d+\.\d+ in C:\temp\* or \\host\share", "Skip *.py, *.md and __init__.py", "List<String> &amp; &#32;"],
]


@pytest.mark.parametrize("text", SAMPLES)
@pytest.mark.parametrize("command", ["add", "thread open"])
def test_show_recall_and_export_read_back_what_was_given(repo, command, text):
    repo.ok(*command.split(), "-", "--id", "a-b", stdin=text.encode())
    assert repo.ok("show", "a-b", "--json").json["text"] == text
    assert json.dumps(text) in repo.ok("export").out
    assert repo.ok("recall", "a-b", "--json").json["results"][0]["text"] == " ".join(text.split())
    assert repo.findings() == []


@pytest.mark.parametrize("text", [text for text in SAMPLES if "\n" not in text])
def test_a_line_renders_as_it_was_given(repo, text):
    repo.ok("add", "-", "--id", "a-b", stdin=text.encode())
    page = MarkdownIt().render(repo.memory.by_id["a-b"].block)
    assert html.unescape(re.fullmatch(r"<ul>\n<li>([^<]*)<!-- id.*\n</li>\n</ul>\n", page)[1]).strip() == text


def test_a_placeholder_is_not_escaped_into_a_secret(repo):
    for number, text in enumerate(["Set password=<your-password> there.", "Logs show API_KEY=******** only."]):
        repo.ok("add", text, "--id", f"a-{number}")
        assert repo.memory.by_id[f"a-{number}"].text == text


PIECES = [
    *[
        "word",
        "two words",
        " ",
        "  ",
        "    ",
        "\t",
        "\n",
        "\n",
        "\n\n",
        "\\",
        "\\\\",
        "`",
        "``",
        "```",
        "\n```\n",
        "~~~",
    ],
    *[
        "- ",
        "* ",
        "+ ",
        "1. ",
        "2) ",
        "> ",
        "# ",
        "[ ] ",
        "[x]",
        "[[a-b]]",
        "[a](b)",
        "*",
        "**",
        "_",
        "__",
        "---",
        "===",
    ],
    *[
        "<",
        "<b>",
        "<!--",
        "<\\!--",
        "-->",
        "<!-- id: x-y -->",
        "## Memory References",
        "<<<<<<< x",
        "&#32;",
        "&",
        "é",
        ":",
    ],
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip))
def test_any_text_reads_back_but_for_space_at_the_ends_of_lines(text):
    expected = "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
    expected = expected if "\n" in expected else expected.strip()
    for write in (facts.add, threads.open_thread):
        draft = Draft(memory_of({CONTINUITY: SKELETON}), "Codex", datetime(2026, 3, 9, tzinfo=UTC))
        write(draft, text, "c-d")
        verify(draft)
        assert [escapes.unquoted_comments(fact.text) for fact in draft.memory.live] == [expected]


@pytest.mark.parametrize("options", [[], ["--personal"]])
def test_a_text_that_is_stored_with_escapes_is_still_refused_the_second_time(repo, options):
    assert [repo.run("add", r"Skip *.py in C:\temp.", *options).code for _ in range(2)] == [0, 1]
