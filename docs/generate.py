"""Write the pages that come from the code: commands.md, rules.md and policy.md. Run it with `make docs`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from memtend.cli import root
from memtend.core.policy import EXTENDS, EXTENDS_MEANING, MEANINGS, Policy
from memtend.lint import manual
from memtend.lint.engine import RULES
from memtend.write.repairs import FIXES

NOTICE = "<!-- Written by docs/generate.py; do not edit. -->"

COMMANDS = """\
A TEXT of `-` is read from standard input. No command commits or uses the network.

| Exit code | Meaning |
|---|---|
| 0 | Fine. A harness hook always exits 0 |
| 1 | Findings, a conflict or a refusal |
| 2 | Bad usage, or no memory here |
| 3 | A bug in memtend |

| Variable | Effect |
|---|---|
| `MEMTEND_AGENT` | Who is writing, unless `--agent` says. Otherwise the harness is detected, or it is `unknown` |
| `MEMTEND_SESSION` | Keeps apart the logs of two runs of one agent in one work tree |
| `MEMTEND_CACHE_DIR` | Moves the cache from the user's cache folder |
| `NO_COLOR` | No colour on a terminal |

For completion of commands, options, ids and rules, add the line for your shell to its start-up file:

```text
eval "$(_MEMTEND_COMPLETE=bash_source memtend)"
eval "$(_MEMTEND_COMPLETE=zsh_source memtend)"
_MEMTEND_COMPLETE=fish_source memtend | source
```"""

RULES_OPENING = """\
Errors exit 1. Warnings exit 1 under `--strict`. Notes never fail. `memtend lint --explain RULE` prints one section of
this page, and each sample here is also a test. `memtend lint --fix` mends {fixes}, wherever that takes no choice
between two wordings."""


def command_tree() -> Iterator[tuple[str, click.Command]]:
    for name in chain.from_iterable(root.COMMANDS.values()):
        command = root.load(name)
        yield name, command
        if isinstance(command, click.Group):
            yield from ((f"{name} {child}", each) for child, each in command.commands.items())


def commands() -> Iterator[str]:
    yield COMMANDS
    for name, command in command_tree():
        if not isinstance(command, click.Group):
            context = click.Context(command, info_name=f"memtend {name}", terminal_width=110, help_option_names=[])
            yield f"## {name}\n\n```text\n{command.get_help(context)}\n```"


def rules() -> Iterator[str]:
    yield RULES_OPENING.format(fixes=", ".join(f"`{name}`" for name in FIXES))
    rows = (f"| [{rule.id}](#{rule.id}) | {rule.level} | {rule.summary} |" for rule in RULES.values())
    yield "\n".join(["| Rule | Level | Reported when |", "|---|---|---|", *rows])
    yield from map(manual.explain, RULES.values())


def policy() -> Iterator[str]:
    yield "`memory/decay-policy.md` sets these, one a line, as `- key: 20  # comment`. Windows count logs, not days."
    rows = (f"| `{key}` | {str(default).lower()} | {MEANINGS[key]} |" for key, default in Policy()._asdict().items())
    extends = f"| `{EXTENDS}` | none | {EXTENDS_MEANING}; see [Other memories](sources.md) |"
    yield "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows, extends])


def pages() -> dict[str, str]:
    sections = {"commands": commands(), "rules": rules(), "policy": policy()}
    return {
        f"{name}.md": "\n\n".join([f"# {name.capitalize()}", NOTICE, *parts]) + "\n" for name, parts in sections.items()
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, "utf-8")
