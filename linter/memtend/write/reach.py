"""How far a fact reaches: the files that it is about, and what it forbids. Checks what a user gives for these."""

import re
import shlex
from collections.abc import Mapping, Sequence

from memtend.checks import command_habits, rules
from memtend.core import footer, globs
from memtend.core.errors import Refusal, UsageError
from memtend.core.text import printable
from memtend.secrets.scanner import scan

SCOPE = "scope"
KEYS = (SCOPE, *footer.FORBIDDING)
_LONGEST_VALUE = 300
_MOST_VALUES = 50
# A glob that matches all of these matches any file.
_UNRELATED_PATHS = ("a", "Zz.9/y-y/x.q0")
# What someone writes who expects a wildcard or a regular expression: `git push *`, `git push:*`, `git.*--force`.
_PATTERN = r"(?:\s|:|\s-[\w-]+)\*(?:\s|$)|\w\.[*+]\S|^\^|\\[sb]"

# The values by footer key. A key that is absent was not given, and an empty list clears the field.
Reach = Mapping[str, Sequence[str]]
NOTHING: Reach = {}


def fields(reach: Reach) -> dict[str, str]:
    """The footer fields that hold these values, once each is found fit."""
    for key, values in reach.items():
        if len(values) > _MOST_VALUES:
            raise UsageError(f"--{key} is given over {_MOST_VALUES} times", "split the fact in two")
        for value in values:
            _require_fit(key, value)
    return {key: footer.listed(reach[key]) for key in KEYS if reach.get(key)}


def described(values: Mapping[str, str], keys: Sequence[str] = KEYS) -> str:
    """The options that would give a footer these fields, ready to be typed."""
    return " ".join(f"--{key} {shlex.quote(value)}" for key in keys for value in footer.items(values, key))


def _require_fit(key: str, value: str) -> None:
    if not value.strip():
        raise UsageError(f"--{key} is empty", f"give it a value, or to remove one: memtend edit ID --clear {key}")
    if len(value) > _LONGEST_VALUE:
        raise UsageError(f"--{key} is over {_LONGEST_VALUE} characters", "give only the part that matters")
    if len(f"{value}.".splitlines()) > 1:
        raise UsageError(f"--{key} has more than one line", f"give --{key} once for each")
    if printable(value) != value or any("\ud800" <= character <= "\udfff" for character in value):
        raise UsageError(f"--{key} is not printable UTF-8 text", "type it again, without control characters")
    if secrets := scan(value):
        raise Refusal(f"--{key} looks like a secret or personal data ({secrets[0].kind})", "give a harmless part of it")
    if key == "forbid-text":
        _require_telling_text(value)
    elif key == "forbid-command":
        _require_program(value)
    else:
        _require_glob(key, value)
    if key != SCOPE and (fault := rules.fault(key.removeprefix("forbid-"), value)):
        raise UsageError(f'--{key} "{value}" {fault}')


def _require_program(value: str) -> None:
    if not any(map(str.isalnum, value)):
        raise UsageError(f'"{value}" names no command', "give its words, such as --forbid-command 'git push --force'")
    if re.search(_PATTERN, value) and value.split()[0] not in command_habits.WITHOUT_SUBCOMMANDS.split():
        cure = "give only the words that matter, since any others may come with them; quote a * that is meant as typed"
        raise UsageError(f'"{value}" looks like a pattern, but a command rule is plain words', cure)


def _require_telling_text(value: str) -> None:
    if len(value) == 1 and value.isascii() and value.isalnum():
        raise UsageError(f'"{value}" is in nearly every line', "forbid a longer text")


def _require_glob(key: str, value: str) -> None:
    example = f"give it from the folder that holds memory/, such as --{key} 'src/api/**'"
    if "\\" in value:
        raise UsageError(f'"{value}" has a backslash', "write paths with forward slashes")
    if value.startswith("!"):
        raise UsageError(f'"{value}" is an exception, which a glob cannot make', "name the files that are meant")
    if value.startswith("~/") or value[1:3] == ":/" or ".." in value.split("/"):
        raise UsageError(f'"{value}" is outside the project', example)
    if key != SCOPE and all(globs.matches(value, path) for path in _UNRELATED_PATHS):
        raise UsageError(f'"{value}" would forbid editing every file', example)
