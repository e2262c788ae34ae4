"""The programs that a command line starts, those behind `sudo`, `xargs`, `bash -c` and their like included."""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.core.shell_syntax import Command, commands

# How many programs may stand in front of one another. It keeps the work in step with the length of the line.
_DEEPEST = 12
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
# Wrappers that run a program in a project's own environment.
_PROJECT_RUNNERS = {
    "npx": "-p --package",
    "uvx": "-p --python --from --with",
    "uv run": "-p --python --with --project --directory --package --group --extra --env-file",
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n -p --name --prefix"),
    **dict.fromkeys(("hatch run", "rye run", "pixi run"), "-e --environment"),
    **dict.fromkeys(
        ("rbenv exec", "pyenv exec", "asdf exec", "composer exec", "bun x", "bun run", "fvm", "uv tool run"), ""
    ),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "pipx run", "bundle exec", "direnv exec"), ""),
    "npm exec": "-w --workspace --package",
    **dict.fromkeys(("bunx", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "pnpm", "yarn"), ""),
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
    **dict.fromkeys(("corepack", "chronic", "unbuffer", "xvfb-run", "winpty", "arch", "nvm exec"), ""),
    "strace": "-e -o -p -s",
    "parallel": "-j -n -I --jobs",
    "ssh-agent": "-a -t",
    "coverage run": "--source --rcfile",
    **_PROJECT_RUNNERS,
}
# These set up an environment, and run what follows the first of these words.
_AFTER_MARK = {
    **dict.fromkeys(("aws-vault", "op", "doppler", "infisical", "chamber", "dotenv", "dotenvx", "mise"), ("--",)),
    **dict.fromkeys(("fd", "fdfind"), ("-x", "-X", "--exec", "--exec-batch")),
    "nix": ("-c", "--command"),
}
# These run the word after one of these as shell text.
_SCRIPT_AFTER = {
    **dict.fromkeys(("su", "flock", "script"), ("-c", "--command")),
    **dict.fromkeys(("pwsh", "powershell"), ("-c", "-Command")),
    "nix-shell": ("--run", "--command"),
}
# Options that may stand between a runner and its `run` or `exec`, and take a value.
_RUNNER_OPTIONS = "-C -F --filter --dir --cwd --prefix --directory --project"
_MANAGERS = ("pnpm", "yarn")
# Their subcommands that share a name with a program.
_PACKAGE_VERBS = ("install", "rm", "ln", "unlink", "env", "npm")
# These have one word of their own before the program: a duration, a lock file, a folder, a version.
_WITH_OPERAND = ("timeout", "flock", "direnv exec", "nvm exec")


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
    return "python" if name == "py" else bare if bare in ("python", "pip") else name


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
    for at, words in enumerate(filter(None, started)):
        # Standard input can be read once, so only the first of them is given it.
        inner = run_of(words, Command(run.command.folder) if at else run.command)
        settings = run.settings[-_DEEPEST:] + inner.settings
        yield from _runs(inner._replace(settings=settings, is_behind_runner=is_behind_runner), depth + 1)


def _started_by(run: Run) -> tuple[str, list[list[str]]]:
    """The shell text that a run executes, and the words of the programs that it starts."""
    program, arguments = unversioned(run.program), run.arguments
    if program in _SHELLS:
        return _started_by_shell(run)
    if program in ("eval", "trap"):
        return " ".join(arguments if program == "eval" else arguments[:1]), []
    if program == "git":
        return _started_by_git(arguments)
    if program in ("source", "."):
        return "", [arguments]
    if program == "find":
        return "", _started_by_find(arguments)
    if program == "python":
        return "", [_started_by_python(arguments)]
    return _started_by_other(run)


def _started_by_other(run: Run) -> tuple[str, list[list[str]]]:
    program, arguments = unversioned(run.program), run.arguments
    if program == "concurrently":
        return "\n".join(_after_options(arguments, "-n -c -p --names")), []
    if script := _after(arguments, _SCRIPT_AFTER.get(program, ())):
        return script[0], []
    if program in _AFTER_MARK:
        return "", [_after(arguments, _AFTER_MARK[program])]
    return _started_by_wrapper(run)


def _wrapper(run: Run) -> str:
    """Its key in `_WRAPPERS`, or ""."""
    words = [run.program, *_after_options(run.arguments, _RUNNER_OPTIONS)[:2]]
    return next((name for length in (3, 2, 1) if (name := " ".join(words[:length])) in _WRAPPERS), "")


def _started_by_wrapper(run: Run) -> tuple[str, list[list[str]]]:
    name, first = _wrapper(run), "".join(run.arguments[:1])
    if not name or (name == "command" and first in ("-v", "-V")):
        return "", []
    arguments = _after_options(run.arguments, _RUNNER_OPTIONS) if " " in name or name in _MANAGERS else run.arguments
    if name in _MANAGERS and "".join(arguments[:1]) in _PACKAGE_VERBS:
        return "", []
    rest = _after_options(arguments[name.count(" ") :], _WRAPPERS[name])[name in _WITH_OPERAND :]
    is_text = name == "watch" or (name == "env" and first == "-S")
    return (" ".join(rest), []) if is_text else ("", [rest])


def _started_by_shell(run: Run) -> tuple[str, list[list[str]]]:
    arguments = run.arguments
    rest = _after_options(arguments, "-o +o -O --rcfile")
    letters = "".join(word for word in arguments[: len(arguments) - len(rest)] if word.rfind("-") == 0)
    if "n" in letters:  # only checks the syntax
        return "", []
    if "c" in letters:
        return "".join(rest[:1]), []
    return ("", [rest]) if rest and "s" not in letters else (given_text(run.command), [])


def _started_by_git(arguments: list[str]) -> tuple[str, list[list[str]]]:
    if arguments[:2] == ["submodule", "foreach"]:
        return " ".join(_after_options(arguments[2:], "")), []
    if arguments[:1] == ["rebase"]:
        return "".join(_after(arguments, ("-x", "--exec"))[:1]), []
    return "", [arguments[2:]] if arguments[:2] == ["bisect", "run"] else []


def _started_by_python(arguments: list[str]) -> list[str]:
    """Its script or module, with their words."""
    first = "".join(arguments[:1])
    if first.startswith("-m") and first != "-m":
        return [first[2:], *arguments[1:]]
    return [] if first in ("-c", "-") else _after_options(arguments, "-W -X")


def _after(words: list[str], marks: tuple[str, ...]) -> list[str]:
    return next((words[at + 1 :] for at, word in enumerate(words) if word in marks), [])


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
