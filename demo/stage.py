"""A scratch repository with a home of its own, in which commands are run, shown and checked."""

import io
import json
import os
import shlex
import subprocess
import sys
import sysconfig
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import click

from memtend.__main__ import run

_GIT_CONFIG = "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n"
# All that is taken from the caller's environment; the rest could name their agent, git settings or cache.
_INHERITED = ("PYTHON", "LANG", "LC_", "TMP", "TEMP", "SYSTEMROOT", "PATHEXT", "COMSPEC", "LD_LIBRARY_PATH")


class Stage:
    """While `clock` is set, commands and commits take that for the time. `secret` is shown as $TOKEN."""

    def __init__(self, folder: Path, secret: str) -> None:
        self.root = folder / "parcel-tracker"
        self.secret = secret
        self.clock: float | None = None
        self.quiet = False
        home = folder / "home"
        for each in (self.root, home):
            each.mkdir(parents=True)
        (home / ".gitconfig").write_text(_GIT_CONFIG)
        self.environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)} | {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
            "HOME": str(home),
            "USERPROFILE": str(home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "MEMTEND_CACHE_DIR": str(home / "cache"),
        }

    def tell(self, title: str, words: str) -> None:
        click.echo(f"\n{click.style(f'== {title}', bold=True, fg='cyan')}\n{words}")

    def act_as(self, agent: str) -> None:
        self.environment["MEMTEND_AGENT"] = agent
        self._show(f"export MEMTEND_AGENT={shlex.quote(agent)}")

    def append(self, path: str, line: str) -> None:
        with (self.root / path).open("a", encoding="utf-8") as file:
            file.write(f"{line}\n")
        self._show(f'echo "{line}" >> {path}')

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(exist_ok=True)
        (self.root / path).write_text(text, "utf-8")

    def use_tool(self, tool: str, given: dict[str, str], *says: str) -> None:
        """Send the hook what Claude Code sends before a tool runs, and show what the agent is told."""
        self._show(f"(the agent calls {tool}: {' '.join(given.values())})")
        call = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given}
        payload = json.dumps({"session_id": "demo", "cwd": str(self.root), **call})
        _, output = self._execute(["memtend", "hook", "before-tool", "--harness", "claude"], payload)
        answer = json.loads(output or "{}").get("hookSpecificOutput", {})
        denial = answer.get("permissionDecisionReason")
        told = f"DENIED: {denial}" if denial else answer.get("additionalContext", "(memtend says nothing)")
        click.echo(told)
        require(all(words in told for words in says), f"the hook did not say: {', '.join(says)}")

    def read(self, path: str) -> str:
        return (self.root / path).read_text("utf-8")

    def run(self, command: str, *says: str, never: str = "", code: int = 0) -> None:
        """The command must exit with `code`, print all that it `says`, and print neither `never` nor the secret."""
        self._show(command)
        status, output = self._execute(shlex.split(command))
        faults = [] if status == code else [f"it exited with {status}, not {code}"]
        faults += [f'it did not print "{words}"' for words in says if words not in output]
        faults += [f'it printed "{words}"' for words in (never, self.secret) if words and words in output]
        if output and (faults or not self.quiet):
            click.echo(output.rstrip("\n"))
        require(not faults, f"{command}: {'; '.join(faults)}")

    def commit(self, message: str, *says: str, code: int = 0) -> None:
        """Unseen commits skip the hooks, which would take most of the demo's time."""
        self.run("git add -A")
        git = "git -c core.hooksPath=none" if self.quiet else "git"
        self.run(f'{git} commit -q -m "{message}"', *says, code=code)

    def _show(self, command: str) -> None:
        if not self.quiet:
            click.secho(f"$ {command.replace(self.secret, '$TOKEN')}", bold=True)

    def _execute(self, arguments: list[str], stdin: str = "") -> tuple[int, str]:
        environment = dict(self.environment)
        if self.clock is not None:
            self.clock += 60
            environment |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.clock:.0f} +0000")
            if arguments[0] == "memtend":
                return self._backdated(arguments[1:], environment)
        done = subprocess.run(
            arguments,
            cwd=self.root,
            env=environment,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        return done.returncode, done.stdout

    def _backdated(self, arguments: list[str], environment: dict[str, str]) -> tuple[int, str]:
        """The same entry point, in this process, where the clock can be set back."""
        output = io.StringIO()
        with (
            chdir(self.root),
            mock.patch.dict(os.environ, environment, clear=True),
            mock.patch.object(time, "time", return_value=self.clock),
            redirect_stdout(output),
            redirect_stderr(output),
        ):
            return run(arguments), output.getvalue()


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(f"\nDEMO FAILED: {fault}")
