"""The settings in decay-policy.md."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memtend.core import markdown
from memtend.core.errors import did_you_mean
from memtend.core.text import Source, Splice, shorten


class Policy(NamedTuple):
    working_window: int = 3
    active_window: int = 8
    archive_window: int = 20
    thread_stale_window: int = 40
    review_every: int = 10
    continuity_max_facts: int = 30
    continuity_max_lines: int = 600
    closed_narrative_max_lines: int = 150
    verify_invariants_every: int = 40
    archive_min_days: int = 0
    core_needs_approval: bool = False
    fragments: bool = False
    enabled: bool = False
    core_min_uses: int = 12
    core_min_reviews: int = 5


# What a new memory starts with. The defaults above keep an older one as it was.
SEEDED = Policy(archive_min_days=30, core_needs_approval=True, fragments=True)

MEANINGS = {
    "working_window": "a fact used at most once stays working for this many logs",
    "active_window": "a fact named within this many logs is active",
    "archive_window": "a review archives a fact that has been idle for longer",
    "thread_stale_window": "an open thread that has been idle for longer is put to a person",
    "review_every": "a review is due after this many logs",
    "continuity_max_facts": "decaying live facts before memory counts as bloated",
    "continuity_max_lines": "lines of continuity.md before it counts as bloated",
    "closed_narrative_max_lines": "lines that closed threads may take up together",
    "verify_invariants_every": "logs between a person's checks of the core facts and the vision",
    "enabled": "whether a review proposes much-used facts for core",
    "core_min_uses": "uses that such a fact needs",
    "core_min_reviews": "reviews that it must have lived through",
    "archive_min_days": "a fact is not archived within this many days of its last use",
    "core_needs_approval": "whether an agent's change to a core fact or a rule waits for a person",
    "fragments": "whether a write off the default branch only adds files",
}
# It holds paths, so it is read by `extensions` and is no field of `Policy`.
EXTENDS = "extends"
EXTENDS_MEANING = "folders in this repository, such as a submodule, whose memory is read too"
_NO_PATH = ("", "none", "(none)")
_LIST_BELOW = r"(?:\n[ \t]++[-*+] .*+)++"
_SWITCHES = [key for key, default in Policy._field_defaults.items() if isinstance(default, bool)]

# "- key: value", "| key | value |", "key = value" or "key 30"
_SETTING = (
    r"(?m)^[ \t]*+(?:(?:[-*+|]|\d+[.)])[ \t]++)?[*_`]*+([A-Za-z][\w -]{2,40}?)[*_`]*+"
    r"(?:[ \t]*+[:=|]|(?: [—–-])?(?= \d+\s*+(?:#|$)))[*_`]*+[ \t]*+(.*)"
)
# "20", "20 sessions", "20  # why"
_NUMBER = r"(?i)([0-9]{1,9})[*_`\"']*(?:\s+(?:sessions?|logs?|lines?|facts?))?\.?\s*(?:$|[#(|]|[—–-]\s)"
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class PolicyFault(NamedTuple):
    line: int
    is_error: bool
    message: str
    help: str


class Extension(NamedTuple):
    """A memory that the policy extends. `path` starts at the root."""

    path: str
    line: int


class PolicyRow(NamedTuple):
    values: dict[str, Any]
    faults: list[PolicyFault]


def parse(source: Source) -> PolicyRow:
    """The values that the file sets, and its faults. A bad value leaves the default in force."""
    values: dict[str, int] = {}
    faults = []
    for match in _settings(source):
        key = match[1].lower()
        written = match[2].strip().lstrip("*_`\"'")
        line = source.line(match.start())
        value = _value(key, written)
        if key not in Policy._fields:
            if value is not None and (hint := did_you_mean(key, list(Policy._fields))):
                faults.append(PolicyFault(line, False, f'"{match[1]}" is not a setting, and has no effect', hint))
        elif value is None:
            expected = "true or false" if key in _SWITCHES else f"a whole number, {_least(key)} or more"
            shown = shorten(written.partition("#")[0].strip(), 200)
            faults.append(PolicyFault(line, True, f'{key} is "{shown}"', f"write {expected}"))
        elif values.setdefault(key, value) != value:
            faults.append(PolicyFault(line, True, f"{key} is set twice, to different values", "keep one line"))
    return PolicyRow(values, faults)


def extensions(source: Source) -> list[Extension]:
    """What `extends` names: on its line with commas between, on several such lines, or in a list below it."""
    found = []
    for match in _settings(source):
        if match[1].lower() == EXTENDS:
            written = re.split(r"(?:^|\s)#|\|", match[2])[0].strip().removeprefix("[").removesuffix("]")
            below = re.compile(_LIST_BELOW).match(match.string, match.end())
            words = written.split(",") if written or not below else re.findall(r"[-*+] ([^#\n]*)", below[0])
            paths = (word.strip().strip("`\"'").replace("\\_", "_") for word in words)
            line = source.line(match.start())
            found += [Extension(path, line) for path in paths if path.lower() not in _NO_PATH]
    return found


def switching_on(source: Source, key: str) -> list[Splice]:
    """The edits that set a switch to true on each line that sets it; none if no line does."""
    splices = []
    for match in _settings(source):
        if match[1].lower() == key:
            word = re.match(r"([*_`\"']*)(\w*)", match[2])
            assert word
            splices.append(Splice(match.start(2) + word.start(2), match.start(2) + word.end(2), "true"))
    return splices


def _settings(source: Source) -> Iterator[re.Match[str]]:
    text = markdown.blanked(source.text, [*markdown.fences(source.text), *markdown.comments(source.text)])
    return re.finditer(_SETTING, text.replace("\xa0", " "))


def _value(key: str, written: str) -> int | None:
    if key in _SWITCHES:
        return _SWITCH.get(re.split(r"\W", written.lower(), maxsplit=1)[0])
    number = re.match(_NUMBER, written)
    return int(number[1]) if number and int(number[1]) >= _least(key) else None


def _least(key: str) -> int:
    return 1 if key.endswith("_every") else 0
