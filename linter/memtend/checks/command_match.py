"""Whether a command line runs a forbidden command: the same program and subcommand, with at least the same words."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import permutations, takewhile
from typing import NamedTuple

from memtend.checks import command_habits as habits
from memtend.core.shell_runs import Run, run_of, unversioned
from memtend.core.shell_syntax import Command, commands

# Words of a rule that a matching line need not have as they are.
_OPTIONAL_WORDS = {*habits.INTERPRETERS, "python3", "workspace", *habits.SPELLINGS["chmod"], *habits.KUBERNETES_KINDS}


class Operand(NamedTuple):
    """`option` is the one just before it, whose value it may be."""

    word: str
    option: str = ""


class Call:
    """A run with its words sorted into options and operands.

    For a synonym of what was typed, `words` is given. Only a rule with `least_operands` is held to it: one against
    `docker buildx` does not mean `docker build`.
    """

    def __init__(self, run: Run, words: "_Words | None" = None, least_operands: int = 0) -> None:
        self.run = run
        self.words = words or _Words(run)
        self.names = {words.program} if words else {run.program, self.words.program}
        self.least_operands = least_operands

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
            elif (word.startswith("-") and word != "-") or (self.subject, word) == ("yarn", "workspace"):
                option = self._add_option(word, words)
            else:
                self._add_operand(word, option)
                option = ""

    def options_with_values(self) -> set[str]:
        """The options, and each operand as if it were the value of the option before it."""
        return self.options | {f"{each.option}={each.word}" for each in self.operands}

    def reopened(self, opening: list[str], other: list[str]) -> "_Words | None":
        """These words with another opening, if they have the first."""
        rest = _after_subcommands(self.operands, opening[1:])
        is_own_verb = self.program in ("pnpm", "yarn") and rest and rest[0].word in habits.PACKAGE_VERBS
        if rest is None or (is_own_verb and "run" in (*opening, *other)):
            return None
        words = _Words(Run(other[0], [], [], Command("")))
        words.options = self.options_with_values()
        words.operands = [*map(Operand, other[1:]), *rest]
        return words

    def _add_option(self, word: str, following: Iterator[str]) -> str:
        """Returns the option that the next word may be the value of, or ""."""
        takes_value = f"{habits.TAKES_VALUE['']} {habits.TAKES_VALUE.get(self.subject, '')}".split()
        takes_value += habits.TAKES_VALUE_ANYWHERE.get(self.program, "").split()
        name, equals, value = word.partition("=")
        if self._may_join_value(word[:2]):
            name, value = word[:2], word[2:]
        elif self._is_bundle(name, takes_value):
            name, value = self._unbundle(word, takes_value)
        if name in takes_value and not (value or equals):
            value = next(following, "")
        names = self._spelled(name)
        if value != "false":
            self.options.update(names)
        if value:
            self.options.add(f"{names[0]}={_plain(value)}")
        return "" if value or equals or self._is_switch(name, names[0]) else names[0]

    def _may_join_value(self, name: str) -> bool:
        options = habits.MAY_JOIN_VALUE.get(self.subject) or habits.MAY_JOIN_VALUE.get(self.program, "")
        return name in options.split()

    def _is_switch(self, typed: str, usual: str) -> bool:
        return self.subject == "git" or usual in habits.SWITCHES or typed.startswith("--no-")

    def _unbundle(self, word: str, takes_value: list[str]) -> tuple[str, str]:
        """Add the switches that a bundle such as `-xzfFILE` starts with. Returns its last option, and its value."""
        last = len(word.partition("=")[0]) - 1
        at = 1
        while at < last and f"-{word[at]}" not in takes_value:
            self.options.update(self._spelled(f"-{word[at]}"))
            at += 1
        return f"-{word[at]}", word[at + 1 :].removeprefix("=")

    def _is_bundle(self, name: str, takes_value: list[str]) -> bool:
        if name[0] != "-" or name.startswith("--") or self.program in habits.WITHOUT_BUNDLES or len(name) <= 2:
            return False
        if self._spelled(name) != [name] or name in takes_value:  # such as -KILL
            return False
        return (len(name) <= 7 and name[1:].isalpha()) or any(f"-{letter}" in takes_value for letter in name[1:4])

    def _spelled(self, name: str) -> list[str]:
        if self.program in habits.EITHER_DASHES and name.startswith("--"):
            return [name[1:]]
        spellings = habits.SPELLINGS.get(self.subject) or habits.SPELLINGS.get(self.program, {})
        return spellings[name].split() if name in spellings else [name]

    def _add_operand(self, word: str, option: str) -> None:
        if self.subject == "git push" and word.startswith("+"):
            self.options.add("--force")
        if self.subject == "git push" and word.startswith(":") and word != ":":
            self.options.add("--delete")
        for meant in self._meant(word):
            if not self.operands:
                self.subject = f"{self.program} {meant[:40]}"
            self.operands.append(Operand(_plain(meant), option))

    def _meant(self, word: str) -> list[str]:
        """The operands that a word stands for."""
        if self.program == "cargo" and word.startswith("+"):  # a toolchain
            return []
        if self.subject in ("git checkout", "git switch") and not self.options.isdisjoint(("-b", "-B", "--create")):
            return []  # only where the new branch starts
        if self.subject == "git push" and "@" not in word:  # the branch that is pushed to
            return [word.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")]
        if self.program in ("gradle", "gradlew"):  # a task, of whichever project
            return [word.rpartition(":")[2]]
        kind, _, name = word.partition("/")
        if self.program == "kubectl" and kind in habits.KUBERNETES_KINDS:
            return [habits.KUBERNETES_KINDS[kind], *filter(None, [name])]
        if self.operands:
            return [word]
        return [word.lower()] if self.program == "redis-cli" else self._spelled(word)[:1]


class Pattern:
    """One simple command of a rule. One that starts with an option, such as `--no-verify`, is for any program."""

    def __init__(self, run: Run) -> None:
        if run.program.startswith("-"):
            run = run._replace(program="", arguments=run.command.words[len(run.settings) :])
        elif unversioned(run.program) in habits.INTERPRETERS and "".join(run.arguments[:1]).endswith((".py", ".sh")):
            run = run_of([*run.settings, *run.arguments], run.command)  # the script, however it is started
        self.run = run
        self.words = _Words(run)
        operands = self.words.operands
        is_grouped = self.words.program in habits.GROUPS or self.words.subject in habits.GROUPS
        depth = 2 if is_grouped else 1
        if run.program in habits.WITHOUT_SUBCOMMANDS.split():
            depth = 0
        self.subcommands: list[str] = []
        for operand in operands[:depth]:
            is_name = operand.word.replace("-", "").isalnum()  # `db:drop` is one task of many, and can stand anywhere
            if operand.option or not (is_name or run.program in habits.SCRIPT_RUNNERS):
                break
            self.subcommands.append(operand.word)
        self.operands = operands[len(self.subcommands) :]

    def matches(self, call: Call) -> bool:
        if not (self._names_program_of(call) and self._has_settings(call.run)):
            return False
        given = call.words
        if len(self.words.operands) < call.least_operands or self._asks_for_help(call):
            return False
        rest = _after_subcommands(given.operands, self.subcommands)
        if rest is None:
            return False
        options = given.options_with_values()
        return self._has_operands(rest, options) and self.words.options <= options

    def _has_settings(self, given: Run) -> bool:
        exported = given.arguments if given.program == "export" else []
        return all(each in given.settings or each in exported for each in self.run.settings)

    def _has_operands(self, given: list[Operand], options: set[str]) -> bool:
        # Past the rule's own operands, a word after an option is its value; but not in `rm a -v b`.
        dashes = "-" if self.subcommands else "--"
        words = set()
        for at, operand in enumerate(given):
            if at < len(self.operands) or not operand.option.startswith(dashes):
                words.add(operand.word)
        return all(each.word in words or f"{each.option}={each.word}" in options for each in self.operands)

    def _asks_for_help(self, call: Call) -> bool:
        """`-h` is a host or a switch to many programs that have no subcommands."""
        given, arguments = call.words, call.run.arguments
        asked = {"--help", "-help"} & given.options
        if self.subcommands and arguments[-1:] == ["-h"]:
            asked.add("-h")
        has_topic = self.operands and Operand("help") in given.operands[: len(self.subcommands) + 1]
        if has_topic or (given.program == "aws" and arguments[-1:] == ["help"]):
            asked.add("help")
        return bool(asked.difference(self.run.arguments))

    def _names_program_of(self, call: Call) -> bool:
        program = self.run.program
        if not program:
            return not call.run.starts_another and call.run.program not in habits.PRINTERS
        if self.run.arguments:
            return program in call.names
        if self.run.command.piped and program in habits.SHELLS:
            return call.run.program in habits.SHELLS
        # Whoever forbids a bare `pytest` or `python` mostly wants `uv run pytest` or `python3` in its place.
        is_named = call.run.program == program or program in call.names - {"python"}
        return is_named and not call.run.is_behind_runner


def patterns(forbidden: str) -> list[Pattern]:
    """More than one for a rule such as `curl | sh`."""
    return [Pattern(run_of(each.words, each)) for each in commands(forbidden) if each.words]


def calls_of(runs: Iterable[Run]) -> Iterator[Call]:
    """Each as it was typed, and then in every other way of saying it."""
    for run in runs:
        yield (call := Call(run))
        if run.program == "yarn" and not call.words.operands and not call.words.options & {"-v", "--version"}:
            yield Call(run, _Words(run._replace(arguments=["install", *run.arguments])), 1)
        for opening, other in _synonyms().get(call.words.program, ()):
            if words := call.words.reopened(opening, other):
                only_adds = other[: len(opening)] == opening  # so that it is the next word that counts
                yield Call(run, words, max(1, len(other) - 1 + only_adds))


def vocabulary(calls: list[Call]) -> set[str]:
    """The programs and operands of a line, in lower case."""
    return {word.lower() for call in calls for word in (*call.names, *(each.word for each in call.words.operands))}


def first_match(forbidden: str, calls: list[Call], known: set[str]) -> Call | None:
    """The call that completes the forbidden command. `known` is the `vocabulary` of the calls."""
    if not _may_match(forbidden, known):  # most rules end here, unparsed
        return None
    matched: list[Call] = []
    for position, pattern in enumerate(patterns(forbidden)):
        earlier = {call.run.command for call in matched}
        matched = [call for call in calls if pattern.matches(call)]
        if position and pattern.run.command.piped:
            fed = _fed_by(earlier, calls)
            matched = [call for call in matched if call.run.command in fed]
        if not matched:
            return None
    return matched[0] if matched else None


def _may_match(forbidden: str, known: set[str]) -> bool:
    """Whether the line has the plain words that the rule opens with."""
    opening = takewhile(_is_plain_word, forbidden.split()[:2])
    return all(word.lower() in known or word in _OPTIONAL_WORDS for word in opening)


def _fed_by(sources: set[Command], calls: list[Call]) -> set[Command]:
    """The commands later in their pipelines, and those that are given their output, as in `sh <(curl ...)`."""
    fed: set[Command] = set()
    for call in calls:
        command = call.run.command
        if any(each in sources or each in fed for each in (command.piped, command.substituted)):
            fed.add(command)
    return fed


@cache
def _synonyms() -> dict[str, list[tuple[list[str], list[str]]]]:
    """Each opening with another of its meaning, by its program."""
    found: dict[str, list[tuple[list[str], list[str]]]] = {}
    for group in habits.SYNONYMS:
        for one, other in permutations(map(str.split, group), 2):
            found.setdefault(one[0], []).append((one, other))
    return found


def _after_subcommands(operands: list[Operand], subcommands: list[str]) -> list[Operand] | None:
    """None unless the subcommands come first. Only what may be an option's value can stand before one."""
    at = 0
    for subcommand in subcommands:
        stops = (subcommand, *habits.USUAL_SUBCOMMANDS)
        while at < len(operands) and operands[at].option and operands[at].word not in stops:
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
