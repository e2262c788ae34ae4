"""What init writes is as formatters want it, and what they restyle is no edit."""

import json
import os
import shutil
import sys

import pytest

from memtend.setup import formatting, managed, markers, shipped

TIGHT = f"{markers.MARKDOWN.begin}\n@AGENTS.md\n{markers.MARKDOWN.end}\n"
POINTERS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def test_blocks_and_the_record_have_the_formatters_layout(empty):
    empty.write({"CLAUDE.md": TIGHT, "AGENTS.md": "Be kind.\n\n" * 4000}).ok("init", "--forge", "github")
    assert empty.read("CLAUDE.md") == TIGHT.replace("\n@AGENTS.md\n", "\n\n@AGENTS.md\n\n")
    assert f"\n\n{markers.MARKDOWN.end}\n\nBe kind." in empty.read("AGENTS.md")
    assert '"forges": ["github"],' in empty.read(managed.RECORD)


@pytest.mark.parametrize(
    ("path", "ours", "restyled", "edited"),
    [
        ("a.md", "* One *b*\n* c_d\n", "- One\n  _b_\n\n- c\\_d\n", "- One _b_\n  - c_d\n"),
        ("a.md", "|a|b|\n|-|-|\n|c|d|\n", "| a   | b |\n| --- | - |\n| c   | d |\n", "|a|b|\n|-|-|\n|d|c|\n"),
        ("a.md", "---\nname: 'a b'\n---\nc\n", '---\nname:\n  "a b"\n---\n\nc\n', "---\nname: a\n---\nc\n"),
        ("a.yml", "on: [ 'a' ]\n", 'on: ["a"]\n', "on: ['a'] # ours\n"),
    ],
)
def test_style_is_not_wording(path, ours, restyled, edited):
    assert formatting.of(path, ours) == formatting.of(path, restyled) != formatting.of(path, edited)


def test_a_rewrapped_file_is_left_alone_until_an_upgrade(enabled, monkeypatch):
    enabled.write({path: enabled.read(path).replace(" the ", "\nthe ", 1) for path in ("AGENTS.md", "memory/DECAY.md")})
    before = enabled.files()
    assert enabled.ok("init", "--json").json["edited"] == {} and enabled.files() == before
    older = shipped.read
    monkeypatch.setattr(shipped, "read", lambda path: older(path) + "\n# newer\n")
    enabled.ok("init")
    assert enabled.read("memory/DECAY.md").endswith("# newer\n")


def test_a_pointer_of_0_1_0_is_known_after_a_formatter(enabled):
    record = json.loads(enabled.read(managed.RECORD))
    record["files"]["AGENTS.md"] = "24195eedc83f916d"
    body = (
        "## Project memory\n\nBefore you work on this repository, run `memtend brief`: it prints what the team knows,"
        ' from `memory/`. Search that with `memtend recall "WORDS"` before you decide something or say that there is'
        " no context. Follow `memory/PROTOCOL.md` to record what you learn. It also says what to do if `memtend` is"
        " not installed."
    )
    enabled.write({managed.RECORD: json.dumps(record), "AGENTS.md": markers.block(body, markers.MARKDOWN)})
    assert "was edited" not in enabled.ok("uninstall").out


@pytest.mark.parametrize(
    "command", [["mdformat"], ["prettier", "--write"], ["prettier", "--write", "--prose-wrap=always"]]
)
def test_with_the_real_formatter(empty, command):
    if not shutil.which(command[0], path=os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])):
        pytest.skip(f"{command[0]} is not installed")
    empty.ok("init", "--harness", "claude", "--harness", "gemini", "--forge", "github", "--forge", "gitlab")
    before = empty.files()
    kinds = (".md", ".yml", "memtend.json") if command[0] == "prettier" else (".md",)
    paths = [path for path in (*json.loads(before[managed.RECORD])["files"], managed.RECORD) if path.endswith(kinds)]
    # Without a plug-in, mdformat turns a skill's front matter into a heading.
    paths = [path for path in paths if command[0] == "prettier" or not path.endswith("SKILL.md")]
    assert empty.shell(*command, *POINTERS, *paths).code == 0
    formatted = empty.files()
    assert [path for path in (*POINTERS, managed.RECORD) if formatted[path] != before[path]] == []
    assert empty.ok("init", "--json").json["edited"] == {} and empty.files() == formatted
