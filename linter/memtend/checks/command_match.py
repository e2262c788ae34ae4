"""Whether a command line runs a forbidden command: the same program and subcommand, with at least the same words."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from memtend.core.shell_runs import Run, run_of, unversioned
from memtend.core.shell_syntax import commands

# Their first operand is one of many files or targets, and no subcommand.
_WITHOUT_SUBCOMMANDS = "rm rmdir mv cp cat chmod chown touch mkdir kill pkill killall make gradle gradlew mvn rake"
# A second subcommand follows these.
_GROUPS = (
    *("gh", "glab", "aws", "az", "gcloud", "docker", "podman", "npm run", "pnpm run", "yarn run", "uv pip"),
    *("git stash", "git remote", "git worktree", "git submodule", "terraform state", "terraform workspace"),
)
# Their long options have one dash, so `-delete` is no bundle of letters.
_WITHOUT_BUNDLES = ("find", "terraform", "tofu", "go", "java", "gcc", "clang", "ffmpeg", "openssl", "xcodebuild")
# Their words are text, whatever they look like.
_PRINTERS = ("echo", "printf", "grep", "egrep", "rg", "man")
# Options whose value is never a subcommand, an operand or another option.
_TAKES_VALUE = {
    "": "--message --grep --title --body --search",
    "git": "-C -c --git-dir --work-tree --namespace",
    "git commit": "-m -F -C -c --author",
    "git merge": "-m",
    "git tag": "-m",
    "git stash": "-m",
    "git log": "-S -G -n",
    "git push": "-o --push-option",
    "git clean": "-e",
    "python": "-c",
}
# Options that are known to take no value, so that the word after them is the subcommand.
_SWITCHES = ("-q", "-g", "-y", "--quiet", "--silent", "--verbose", "--debug", "--global", "--yes")
# These are taken for a subcommand even after an option that is not known.
_USUAL_SUBCOMMANDS = ("run", "exec", "help", "get", "show", "list", "view", "describe", "logs")
_INTERPRETERS = ("python", "sh", "bash", "zsh")
# Other spellings of an option or a subcommand.
_SPELLINGS = {
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "chmod": {"-R": "--recursive"},
    "chown": {"-R": "--recursive"},
    "curl": {"-k": "--insecure", "-X": "--request"},
    "npm": {"-g": "--global", "-f": "--force", "-D": "--save-dev", "i": "install", "add": "install"},
    "pnpm": {"-g": "--global", "i": "install"},
    "pip": {"-U": "--upgrade"},
    "kubectl": {"-n": "--namespace", "-A": "--all-namespaces"},
    "docker": {"-a": "--all"},
    "docker compose": {"-v": "--volumes"},
    "git add": {"-A": "--all", "-f": "--force"},
    "git branch": {"-d": "--delete", "-f": "--force", "-D": "--delete --force"},
    "git checkout": {"-f": "--force"},
    "git clean": {"-f": "--force"},
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "git push": {"-f": "--force", "-d": "--delete"},
    "git rebase": {"-i": "--interactive"},
    "git tag": {"-d": "--delete", "-f": "--force"},
}

# Words of a rule that a matching line need not have as they are.
_OPTIONAL_WORDS = {*_INTERPRETERS, "python3", *(word for table in _SPELLINGS.values() for word in table)}


class Operand(NamedTuple):
    """`option` is the one just before it, whose value it may be."""

    word: str
    option: str = ""


class Call:
    """A run with its words sorted into options and operands."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.names = {run.program, unversioned(run.program)}
        self.words = _Words(run)

    @cached_property
    def shown(self) -> str:
        return " ".join([*self.run.settings, self.run.program, *self.run.arguments]).strip()


class _Words:
    def __init__(self, run: Run) -> None:
        self.program = self.subject = unversioned(run.program)
        # Each option, and each `option=value` as well.
        self.options: set[str] = set()
        self.operands: list[Operand] = []
        words = iter(run.arguments)
        option = ""
        for word in words:
            if word == "--":
                self.options.add(word)
                self.operands += [Operand(_plain(rest)) for rest in words]
            elif word.startswith("-") and word != "-":
                option = self._add_option(word, words)
            else:
                self._add_operand(word, option)
                option = ""

    def _add_option(self, word: str, following: Iterator[str]) -> str:
        """Returns the option that the next word may be the value of, or ""."""
        takes_value = f"{_TAKES_VALUE['']} {_TAKES_VALUE.get(self.subject, '')}".split()
        name, equals, value = word.partition("=")
        if self._is_bundle(name, takes_value):
            length = len(name)
            for at, letter in enumerate(word[1:], 2):
                name = f"-{letter}"
                if name in takes_value or at == length:
                    value = word[at:].removeprefix("=")
                    break
                self.options.update(self._spelled(name))
        if name in takes_value and not (value or equals):
            value = next(following, "")
        names = self._spelled(name)
        if value != "false":
            self.options.update(names)
        if value:
            self.options.add(f"{names[0]}={_plain(value)}")
        is_switch = self.subject == "git" or names[0] == "--force" or name in _SWITCHES or name.startswith("--no-")
        return "" if value or equals or is_switch else names[0]

    def _is_bundle(self, name: str, takes_value: list[str]) -> bool:
        if name.startswith("--") or self.program in _WITHOUT_BUNDLES or len(name) <= 2:
            return False
        if self.subject == "git commit" and name[1] in "uS":  # these may have a value, joined to them
            return False
        return (len(name) <= 7 and name[1:].isalpha()) or any(f"-{letter}" in takes_value for letter in name[1:4])

    def _spelled(self, name: str) -> list[str]:
        spellings = _SPELLINGS.get(self.subject) or _SPELLINGS.get(self.program, {})
        return spellings[name].split() if name in spellings else [name]

    def _add_operand(self, word: str, option: str) -> None:
        if self.program == "cargo" and word.startswith("+"):  # a toolchain
            return
        if self.subject == "git push" and word.startswith("+"):
            self.options.add("--force")
            word = word[1:]
        if self.subject == "git push" and ":" in word:  # the branch that is pushed to
            word = word.rpartition(":")[2].removeprefix("refs/heads/")
        if not self.operands:
            word = self._spelled(word)[0]
            self.subject = f"{self.program} {word[:40]}"
        self.operands.append(Operand(_plain(word), option))


class Pattern:
    """One simple command of a rule. One that starts with an option, such as `--no-verify`, is for any program."""

    def __init__(self, run: Run) -> None:
        if run.program.startswith("-"):
            run = run._replace(program="", arguments=run.command.words[len(run.settings) :])
        elif unversioned(run.program) in _INTERPRETERS and "".join(run.arguments[:1]).endswith((".py", ".sh")):
            run = run_of([*run.settings, *run.arguments], run.command)  # the script, however it is started
        self.run = run
        self.words = _Words(run)
        operands = self.words.operands
        is_grouped = self.words.program in _GROUPS or self.words.subject in _GROUPS
        depth = 0 if run.program in _WITHOUT_SUBCOMMANDS.split() else 1 + is_grouped
        self.subcommands: list[str] = []
        for operand in operands[:depth]:
            if operand.option or not operand.word.replace("-", "").replace(":", "").isalnum():
                break
            self.subcommands.append(operand.word)
        self.operands = operands[len(self.subcommands) :]

    def matches(self, call: Call) -> bool:
        run = self.run
        exported = call.run.arguments if call.run.program == "export" else []
        if not self._names(call) or not all(each in call.run.settings or each in exported for each in run.settings):
            return False
        given = call.words
        if {"--help", "-help"} & (given.options - self.words.options):
            return False
        rest = _after_subcommands(given.operands, self.subcommands)
        if rest is None:
            return False
        options = given.options | {f"{each.option}={each.word}" for each in given.operands}
        # Past the rule's own operands, a word after a long option is that option's value.
        words = {each.word for at, each in enumerate(rest) if at < len(self.operands) or each.option[:2] != "--"}
        has_operands = all(each.word in words or f"{each.option}={each.word}" in options for each in self.operands)
        return has_operands and self.words.options <= options

    def _names(self, call: Call) -> bool:
        program = self.run.program
        if not program:
            return not call.run.starts_another and call.run.program not in _PRINTERS
        if self.run.arguments:
            return program in call.names
        # Whoever forbids a bare `pytest` or `python` mostly wants `uv run pytest` or `python3` in its place.
        return not call.run.is_behind_runner and (call.run.program == program or program in call.names - {"python"})


def patterns(forbidden: str) -> list[Pattern]:
    """More than one for a rule such as `curl | sh`."""
    return [Pattern(run_of(each.words, each)) for each in commands(forbidden) if each.words]


def vocabulary(calls: list[Call]) -> set[str]:
    """The programs and operands of a line."""
    return {word for call in calls for word in (*call.names, *(each.word for each in call.words.operands))}


def first_match(forbidden: str, calls: list[Call], known: set[str]) -> Call | None:
    """The call that completes the forbidden command. `known` is the `vocabulary` of the calls."""
    opening = takewhile(_is_plain_word, forbidden.split()[:2])
    if any(word not in known and word not in _OPTIONAL_WORDS for word in opening):  # most rules end here, unparsed
        return None
    matched: list[Call] = []
    for position, pattern in enumerate(patterns(forbidden)):
        earlier = {call.run.command for call in matched}
        matched = [call for call in calls if pattern.matches(call)]
        if position and pattern.run.command.piped:
            matched = [call for call in matched if call.run.command.piped in earlier]
        if not matched:
            return None
    return matched[0] if matched else None


def _after_subcommands(operands: list[Operand], subcommands: list[str]) -> list[Operand] | None:
    """None unless the subcommands come first. Only what may be an option's value can stand before one."""
    at = 0
    for subcommand in subcommands:
        while at < len(operands) and operands[at].option and operands[at].word not in (subcommand, *_USUAL_SUBCOMMANDS):
            at += 1
        if at == len(operands) or operands[at].word != subcommand:
            return None
        at += 1
    return operands[at:]


def _is_plain_word(word: str) -> bool:
    return word[0] != "-" and word.replace("-", "").isalnum()


def _plain(word: str) -> str:
    """`./build/` and `build` are one path."""
    return posixpath.normpath(word) if "/" in word else word
