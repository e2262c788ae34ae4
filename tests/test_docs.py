"""The docs' examples work, their links lead somewhere, and the generated pages are current."""

import re
import shlex

import click
import pytest

from docs import generate
from tests.support import CHECKOUT, Repo

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
HERE_DOCUMENT = " <<'EOF'"
COMMANDS = dict(generate.command_tree())


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each_page([page for page in PAGES if blocks(page, "console") or blocks(page, "python")])
def test_examples_run_and_print_what_they_show(page, tmp_path):
    repo = Repo.create(tmp_path / "shop", {"src/net.py": "MAX_RETRIES = 5\n"})
    steps = re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]
    if not any(step.startswith("memtend init") for step in steps):
        repo.ok("init")
    for step in steps:
        command, *expected = step.strip().split("\n")
        text = []
        if command.endswith(HERE_DOCUMENT):
            text, expected = expected[: expected.index("EOF")], expected[expected.index("EOF") + 1 :]
        result = repo.shell(*shlex.split(command.removesuffix(HERE_DOCUMENT), comments=True), stdin="\n".join(text))
        assert result.code == int(command.endswith("# exits 1")), (command, result)
        for line in expected:
            assert line in result.out + result.err, (command, result)
    for code in blocks(page, "python"):
        result = repo.shell("python", "-c", code)
        assert result.code == 0, result.err


@each_page(PAGES)
def test_commands_and_options_exist(page):
    text = page.read_text("utf-8").replace("`memory-lint ", "`memtend lint ")
    for line in re.findall(r"(?m)(?:`|^\$ |^ {0,6}(?=memtend \S+(?: --|$| \")))memtend ([a-z][^`\n]*)", text):
        words = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", line).split()
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS[words[0]]
        options = {name for parameter in command.params for name in parameter.opts} | {"--help"}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= options, line


@each_page(PAGES)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_generated_pages_are_current():
    stale = [name for name, text in generate.pages().items() if (CHECKOUT / "docs" / name).read_text("utf-8") != text]
    assert stale == [], "run: make docs"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses(name, repo):
    shown = repo.ok(*name.split(), "--help").out
    examples = re.findall(r"(?m)^ +(?:.* \| )?memtend (.*)", shown.partition("Example:")[2])
    assert examples
    for example in examples:
        words = shlex.split(re.sub(r" (?:[<>|] |<<).*", "", example), comments=True)
        depth = 2 if " ".join(words[:2]) in COMMANDS else 1
        command = COMMANDS[" ".join(words[:depth])]
        command.make_parser(click.Context(command)).parse_args(words[depth:])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("memtend rev", "review"),
        ("memtend show a", "a-b"),
        ("memtend lint --str", "--strict"),
        ("memtend thread cl", "close"),
    ],
)
def test_shell_completion(repo, line, expected):
    repo.ok("add", "A fact.", "--id", "a-b")
    environment = {"_MEMTEND_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    assert repo.shell("memtend", env=environment).out == f"plain,{expected}\n"
