"""What we write passes prettier and mdformat, and what they rewrite reads the same."""

import os
import shutil
import subprocess

import pytest

from memtend.core import markdown, state, threads, wording
from tests.support import CONTINUITY, Repo, continuity, fact, log, logs

# As it was before a test replaced HOME, which may hold npm's registry settings.
MACHINE = dict(os.environ)
REWRITES = [
    *["prettier", "prettier --prose-wrap always", "prettier --prose-wrap never"],
    *["mdformat --wrap 80 --number", "mdformat --wrap no", "mdformat --no-extensions --wrap 40"],
]
LONG = (
    "The vendor's `sync_all` job skips *.csv and __init__.py files in C:\\data when size < 10, so **check** List<Row>."
)


@pytest.fixture(scope="session")
def prettier(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("prettier needs npm, which is not installed")
    folder = tmp_path_factory.mktemp("prettier")
    command = ["npm", "install", "--no-audit", "--prefix", folder, "--cache", folder / "cache", "prettier@3"]
    subprocess.run(command, env=MACHINE, check=True, capture_output=True)
    return str(folder / "node_modules/.bin/prettier")


@pytest.fixture
def formatter(request):
    def run(repo, command, *paths, check=False):
        program, *options = command.split()
        if program == "prettier":
            program, options = request.getfixturevalue("prettier"), options if check else [*options, "--write"]
        result = repo.shell(program, *options, *["--check"] * check, *paths)
        assert result.code == 0, result.out + result.err

    return run


def work(repo):
    for command in (
        ["add", LONG, "--id", "sync-skips"],
        ["add", "* is not allowed in imports,\nnor in exports.", "--id", "no-stars"],
        ["add", "Build with:\n\n```make\nall:\n\tcc x.c\n```", "--kind", "procedure"],
        ["add", "Use port 80.", "--id", "port-old"],
        ["supersede", "port-old", "Use port 8080.", "--id", "port-new"],
        ["thread", "open", f"Accept euros. {LONG}", "--id", "accept-euros", "--blueprint"],
        ["thread", "open", "Ask the bank", "--id", "ask-bank", "--serves", "accept-euros"],
        ["thread", "update", "ask-bank", LONG],
        ["thread", "update", "ask-bank", f"No answer.\n{LONG}", "--blocked"],
        ["thread", "open", "Try cheques.", "--id", "try-cheques"],
        ["thread", "close", "try-cheques", "Nobody has any.", "--dropped"],
        ["note", LONG, "--to", "The agent that looks after the nightly jobs and the staging cluster this week"],
        [
            "log",
            "Looked into `sync_all`.\n\n- It skips files.",
            "--used",
            "sync-skips",
            "--status",
            "beta, but for *.csv",
        ],
        ["add", "Use tabs.", "--id", "use-tabs"],
        ["supersede", "use-tabs"],
        ["thread", "open", "Try cash.", "--id", "try-cash"],
        ["supersede", "try-cash", "Try coins."],
        ["review"],
        ["use", "sync-skips", "no-stars", "port-new", "accept-euros", "ask-bank", "try-cheques"],
    ):
        repo.ok(*command)
    return repo


def reading(repo):
    """All that the memory says, but for how it is wrapped."""
    memory = repo.memory
    found = {
        "state": [(entry.key, entry.value) for entry in state.entries(memory.continuity)],
        "policy": memory.policy,
        "index": [(entry.id, entry.file) for entry in memory.index],
        "errors": repo.run("lint", "--json").json["summary"]["errors"],
    }
    for each in (*memory.live, *memory.archived):
        found[each.id, "words"] = each.text.split()
        found[each.id] = (
            each.fields,
            each.checkbox,
            each.has_bullet,
            markdown.plain_title(each.section),
            wording.serves(each.text),
        )
        if each.is_thread:
            found[each.id, "thread"] = threads.state(each), threads.addressee(each), threads.latest(each.text)
    for session in memory.logs:
        used = memory.by_id.keys() & session.names
        found[session.name] = session.agent, session.is_unfinished, session.is_review, used
    return found


@pytest.fixture
def worked(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.ok("init")
    return work(repo)


@pytest.mark.parametrize("command", ["prettier", "mdformat", "mdformat --no-extensions"])
def test_formatters_ask_for_no_change(worked, formatter, command):
    # Without its plugin mdformat knows no front matter, which every skill must have.
    formatter(worked, command, "memory", *["agent-skills"] * ("--no-extensions" not in command), check=True)


@pytest.mark.parametrize("command", REWRITES)
def test_a_rewritten_memory_reads_the_same_and_takes_more_writes(worked, formatter, command):
    before = reading(worked)
    formatter(worked, command, "memory")
    assert reading(worked) == before
    assert before["ask-bank", "thread"][0] == "blocked"
    worked.ok("thread", "update", "accept-euros", "No licence.", "--blocked")
    worked.ok("thread", "close", "ask-bank", "They answered.")
    worked.ok("supersede", "sync-skips", "Nothing is skipped.")
    assert worked.run("add", "* is not allowed in imports, nor in exports.").code == 1
    worked.ok("log", "Done.")
    assert "sync-skips" in worked.ok("review", "--json").json["archived"]
    assert (threads.state(worked.memory.by_id["accept-euros"]), worked.findings()) == ("blocked", [])


@pytest.mark.parametrize("commands", [*([each] for each in REWRITES), ["prettier", "mdformat"]], ids=" then ".join)
def test_threads_with_entries_on_adjoining_lines_keep_their_state(repo, formatter, commands):
    texts = {
        "is-blocked": "Ask the bank\n  Update 2026-03-02: Wrote to them, twice.\n  Blocked 2026-03-03: No answer.",
        "is-open": "Ask the vendor.\n  Blocked 2026-03-02: No answer.\n  Update 2026-03-03: They rang.",
        "is-new": "Ask the lawyer.",
    }
    repo.write({f"memory/open-threads/thread-{id}.md": fact(id, f"[ ] {text}") for id, text in texts.items()})
    before = reading(repo)
    for command in commands:
        formatter(repo, command, "memory")
    assert reading(repo) == before
    assert [before[id, "thread"][0] for id in texts] == ["blocked", "open", "open"]
    for id in texts:
        repo.ok("thread", "close", id, "Done.", "--dropped")
        assert threads.state(repo.memory.by_id[id]) == "dropped"


def test_an_escaped_checkbox_is_one_only_where_threads_are_kept(repo):
    thread = fact("a-b", r"\[ \] Ask about \[\[c-d\]\].")
    repo.write({"memory/open-threads/thread-a-b.md": thread, CONTINUITY: continuity(fact("c-d", r"\[ \] is a box."))})
    read = {each.id: (each.checkbox, each.text) for each in repo.memory.live}
    assert read == {"a-b": ("open", "Ask about [[c-d]]."), "c-d": ("", "[ ] is a box.")}
    repo.ok("thread", "close", "a-b", "Asked.")
    assert repo.memory.by_id["a-b"].is_closed


def test_a_wrapped_index_line_leaves_whole(repo, formatter):
    repo.write({CONTINUITY: continuity(fact("a-b", LONG)), **logs(1)}).ok("archive", "a-b")
    formatter(repo, "mdformat --wrap 40", "memory")
    repo.ok("reactivate", "a-b")
    assert "faded" not in repo.read("memory/archive/INDEX.md")


def test_a_mention_of_an_earlier_block_is_no_entry(repo):
    repo.ok("thread", "open", "Their ticket says Blocked 2020-01-01: no keys.", "--id", "a-b")
    assert threads.state(repo.memory.by_id["a-b"]) == "open"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("It is *not* optional:\n* one\n* two", "It is _not_\noptional:\n\n- one\n- two", True),
        ("Use a + b.", "Use a - b.", False),
        ("Skip `*a*`.", "Skip `_a_`.", False),
        ("Apply:\n```diff\n+ x\n```", "Apply:\n```diff\n- x\n```", False),
    ],
)
def test_a_formatter_s_spelling_is_no_rewording(first, second, expected):
    assert wording.same(first, second) == expected


def merged(repo, ours, theirs):
    """Merge two edits of a thread with the driver, and read the result."""
    path = "memory/open-threads/thread-a-b.md"
    repo.ok("thread", "open", LONG, "--id", "a-b")
    base = repo.read(path)
    for name, edit in (("ours", ours), ("theirs", theirs)):
        edit()
        repo.write({name: repo.read(path), "base": base, path: base})
    repo.ok("merge-file", "base", "ours", "theirs", "--path", path)
    return repo.write({path: repo.read("ours")}).memory.by_id["a-b"]


def test_a_thread_that_both_sides_advanced_merges_into_the_same_shape(repo, formatter):
    thread = merged(
        repo, lambda: repo.ok("thread", "update", "a-b", "Wrote."), lambda: repo.ok("thread", "close", "a-b", "Done.")
    )
    assert thread.is_closed and [text for _, text in threads.ENTRY.findall(thread.text)] == ["Wrote.", "Done."]
    for command in ("prettier", "mdformat"):
        formatter(repo, command, thread.path, check=True)


def test_a_side_that_was_only_formatted_gives_way(repo, formatter):
    thread = merged(
        repo,
        lambda: formatter(repo, "mdformat --wrap 40", "memory/open-threads"),
        lambda: repo.ok("thread", "update", "a-b", "No answer.", "--blocked"),
    )
    assert threads.state(thread) == "blocked"


def test_the_threads_that_a_review_opens_pass(repo, formatter):
    stalled = {f"memory/open-threads/thread-{id}.md": fact(id, "[ ] Wait.") for id in ("a-b", "c-d")}
    repo.write({CONTINUITY: continuity(invariants=fact("e-f", tier="core")), **stalled, **logs(45)})
    opened = [repo.memory.by_id[id].path for id in repo.ok("review", "--json").json["opened"]]
    assert len(opened) == 2
    for command in ("prettier", "mdformat"):
        formatter(repo, command, *opened, check=True)


def test_a_log_that_was_rewrapped_names_the_same_agent_and_ids(repo, formatter):
    held = [f"a-fact-that-was-held-back-{number}" for number in range(4)]
    summary = f"Worked.\n\n## Memory Review\n\n- Held back: {', '.join(held)}"
    text = log("- See [[redis]] too", summary, "Codex\n**User:** Fix it.")
    repo.write({"memory/sessions/2026-03-03-100000.md": text})
    formatter(repo, "mdformat --wrap 60", "memory")
    assert [(each.agent, each.held_back, "redis" in each.names) for each in repo.memory.logs] == [("Codex", held, True)]
