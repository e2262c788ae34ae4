"""The `memtend` command. A sub-command's module is imported only when it is run."""

import io
from importlib import import_module
from itertools import chain

import click

from memtend import __version__
from memtend.core.errors import NoMemory, UsageError, did_you_mean
from memtend.core.text import printable

# Each command's module in this package, under the heading that `--help` lists it by.
COMMANDS = {
    "Set up": {
        "init": "setup",
        "doctor": "setup",
        "uninstall": "setup",
        "skills": "skills",
        "import": "importing",
        "embed": "embed",
    },
    "Read": {
        "brief": "recall",
        "recall": "recall",
        "show": "recall",
        "list": "listing",
        "status": "report",
        "diff": "report",
        "report": "report",
        "export": "report",
    },
    "Record": {
        "add": "write",
        "supersede": "write",
        "edit": "write",
        "distinct": "distinct",
        "thread": "threads",
        "note": "threads",
        "use": "write",
        "log": "write",
        "learn": "learn",
    },
    "Keep in order": {
        "lint": "lint",
        "verify": "checks",
        "confirm": "checks",
        "review": "upkeep",
        "approve": "approval",
        "reject": "approval",
        "pin": "upkeep",
        "unpin": "upkeep",
        "archive": "upkeep",
        "reactivate": "upkeep",
        "redact": "upkeep",
        "migrate": "upkeep",
        "resolve": "merge",
    },
    "Run by git and by agents": {"hook": "hook", "ci": "ci", "merge-file": "merge", "mcp": "recall"},
}
_MODULES = dict(chain.from_iterable(group.items() for group in COMMANDS.values()))
_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


def load(name: str) -> click.Command:
    module = import_module(f"memtend.cli.{_MODULES[name]}")
    return next(each for each in vars(module).values() if isinstance(each, click.Command) and each.name == name)


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            return load(cmd_name)
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        raise UsageError(f'no command is called "{cmd_name}"', did_you_mean(cmd_name, list(_MODULES)) or "see --help")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(10), load(name).get_short_help_str(80)) for name in names])


@click.group(cls=Root, epilog="Run memtend COMMAND --help for its options and an example.")
@click.version_option(__version__, prog_name="memtend", message="%(prog)s %(version)s")
def memtend() -> None:
    """Shared memory for coding agents, kept as markdown in your git repository."""


def invoke(arguments: list[str], program: str) -> int:
    """Run a typed command, and return its exit code."""
    command = load("lint") if program == "memory-lint" else memtend
    try:
        return int(command.main(arguments, program, standalone_mode=False, **_SETTINGS) or 0)  # type: ignore[call-overload]
    except click.ClickException as error:
        from memtend.secrets.scanner import redact  # slow to load, and only an error needs it

        shown = io.StringIO()
        error.show(shown)
        hint = "\nPut -- before a TEXT that starts with a hyphen." if _is_text(error, arguments) else ""
        click.echo(printable(redact(shown.getvalue().rstrip(), personal=False)[0]) + hint, err=True)
        return error.exit_code
    except NoMemory as error:
        from memtend.sources import below  # only an error needs it

        raise below.explained(error) from None
    except click.Abort:
        return 130


def _is_text(error: click.ClickException, arguments: list[str]) -> bool:
    return isinstance(error, click.NoSuchOption) and any(each.startswith("-") and " " in each for each in arguments)
