"""The programs that a command line starts, those behind `sudo`, `xargs`, `bash -c` and their like included."""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.core.shell_syntax import Command, commands

# How many programs may stand in front of one another. It keeps the work in step with the length of the line.
_DEEPEST = 12
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su")
# Wrappers that run a program in a project's own environment.
_PROJECT_RUNNERS = {
    "npx": "-p --package",
    "uvx": "-p --python --from --with",
    "uv run": "-p --python --with --project --directory --package --group --extra --env-file",
    "conda run": "-n -p --name --prefix",
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "pipx run", "bundle exec", "direnv exec"), ""),
    **dict.fromkeys(("bunx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "pnpm", "yarn"), ""),
}
# Programs that run the rest of their words, each with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "flock": "-w -E --timeout",
    "xargs": "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
    "watch": "-n --interval",
    "exec": "-a",
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "busybox", "caffeinate", "cross-env"), ""),
    "ssh-agent": "-a -t",
    "coverage run": "--source --rcfile",
    **_PROJECT_RUNNERS,
}
# Subcommands of pnpm and yarn that share a name with a program.
_PACKAGE_VERBS = ("install", "rm", "ln", "unlink", "env", "npm")
# These have one word of their own before the program: a duration, a lock file, a folder.
_WITH_OPERAND = ("timeout", "flock", "direnv exec")


class Run(NamedTuple):
    """`program` has no folder. `settings` are the NAME=value words before it. `command` is where it was written."""

    program: str
    arguments: list[str]
    settings: list[str]
    command: Command
    starts_another: bool = False
    is_behind_runner: bool = False  # such as `uv run`


def runs(line: str, folder: str = "", depth: int = 0) -> Iterator[Run]:
    """`sudo rm x` is two runs: one of sudo and one of rm."""
    for command in commands(line, folder):
        yield from _runs(run_of(command.words, command), depth)


def run_of(words: list[str], command: Command) -> Run:
    """The first program alone. Its name is "" where there are only settings or redirections."""
    start = next((at for at, word in enumerate(words) if not _is_setting(word)), len(words))
    program = words[start].rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd") if words[start:] else ""
    return Run(program, words[start + 1 :], words[:start], command)


def unversioned(program: str) -> str:
    """`pip3`, `python3.12` and `prettier@3` without their versions."""
    name = program.partition("@")[0]
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip") else name


def given_text(command: Command) -> str:
    """What a command gets on its standard input, as far as the line itself spells it out."""
    return "\n".join(command.fed) or (printed_text(command.piped) if command.piped else "")


def printed_text(command: Command) -> str:
    """What `echo`, `printf` or the `cat` of a here-document prints."""
    run = run_of(command.words, command)
    if run.program in ("echo", "printf"):
        words = [word for word in run.arguments if word not in ("-e", "-n", "%s", "%s\\n")]
        return " ".join(words).replace("\\n", "\n")
    return "\n".join(command.fed) if run.program == "cat" else ""


def _runs(run: Run, depth: int) -> Iterator[Run]:
    script, started = _started_by(run)
    yield run._replace(starts_another=bool(script) or any(started))
    if depth >= _DEEPEST:
        return
    if script:
        yield from runs(script, run.command.folder, depth + 1)
    is_behind_runner = run.is_behind_runner or _wrapper(run) in _PROJECT_RUNNERS
    for words in filter(None, started):
        inner = run_of(words, run.command)
        settings = run.settings[-_DEEPEST:] + inner.settings
        yield from _runs(inner._replace(settings=settings, is_behind_runner=is_behind_runner), depth + 1)


def _started_by(run: Run) -> tuple[str, list[list[str]]]:
    """The shell text that a run executes, and the words of the programs that it starts."""
    program, arguments = unversioned(run.program), run.arguments
    if program in _SHELLS:
        return _started_by_shell(run)
    if program == "eval":
        return " ".join(arguments), []
    if program == "trap":
        return "".join(arguments[:1]), []
    if program == "git" and arguments[:2] == ["submodule", "foreach"]:
        return " ".join(_after_options(arguments[2:], "")), []
    if program in ("source", "."):
        return "", [arguments]
    if program == "find":
        return "", _started_by_find(arguments)
    if program == "python" and arguments[:1] not in (["-c"], ["-"]):
        return "", [_after_options(arguments, "-W -X")]
    return _started_by_wrapper(run)


def _wrapper(run: Run) -> str:
    """Its key in `_WRAPPERS`, or ""."""
    return next((name for name in (" ".join([run.program, *run.arguments[:1]]), run.program) if name in _WRAPPERS), "")


def _started_by_wrapper(run: Run) -> tuple[str, list[list[str]]]:
    name, first = _wrapper(run), "".join(run.arguments[:1])
    if not name or (name == "command" and first in ("-v", "-V")):
        return "", []
    if name in ("pnpm", "yarn") and (first in _PACKAGE_VERBS or first.startswith("-")):
        return "", []
    rest = _after_options(run.arguments[name.count(" ") :], _WRAPPERS[name])[name in _WITH_OPERAND :]
    is_text = name == "watch" or (name == "env" and first == "-S")
    return (" ".join(rest), []) if is_text else ("", [rest])


def _started_by_shell(run: Run) -> tuple[str, list[list[str]]]:
    arguments = run.arguments
    if run.program == "su":
        return "".join(arguments[arguments.index("-c") + 1 :][:1]) if "-c" in arguments else "", []
    rest = _after_options(arguments, "-o +o -O --rcfile")
    letters = "".join(word for word in arguments[: len(arguments) - len(rest)] if word.rfind("-") == 0)
    if "n" in letters:  # only checks the syntax
        return "", []
    if "c" in letters:
        return "".join(rest[:1]), []
    return ("", [rest]) if rest and "s" not in letters else (given_text(run.command), [])


def _started_by_find(arguments: list[str]) -> list[list[str]]:
    started: list[list[str]] = []
    is_inside = False
    for word in arguments:
        if is_inside and word not in (";", "+"):
            started[-1].append(word)
        elif is_inside := word in ("-exec", "-execdir", "-ok", "-okdir"):
            started.append([])
    return started


def _after_options(words: list[str], with_value: str) -> list[str]:
    takes_value = with_value.split()
    at = 0
    while at < len(words) and words[at].startswith(("-", "+")):
        word = words[at]
        # In `-iu bob` the last letter takes the value, but `-unobody` has its own.
        last = f"-{word[-1]}" if word[1:].isalpha() and word[:2] not in takes_value else word
        at += 2 if last in takes_value else 1
    return words[at:]


def _is_setting(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()
