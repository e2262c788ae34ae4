"""The facts about a file that an agent touches, and the lessons about a command that it is about to run.

Tool hooks come here on every call, so it reads `touch_index` and imports little.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memtend.recall import touch_commands, touch_index
from memtend.recall.touch_commands import Invocation
from memtend.recall.touch_index import CARD, CITED, DEFINED, HAS_NAMES, NAMED, PROGRAM, SCOPED, Card, Index

MOST = 3
BUDGET = 1200
_MOST_LESSONS = 2
# How many more facts than can be shown are checked for drift, to take the place of those that fail.
_SPARE = 5
_DRIFT_SECONDS = 0.2
_READ_BYTES = 512 * 2**10
# How a fact is tied to a file, the closest first. Among folders and globs, the deeper is the closer.
_THE_FILE, _A_NAME, _END_OF_PATH, _AREA = range(4)
# What stands before a name where it is defined. This is a guess from one line, which is cheap enough for a hook.
_BEFORE_DEFINITION = (
    r"[ \t]*+(?:[a-z()]++ ){0,4}?(?:def|class|function|func|fn|fun|interface|struct|enum|trait|type|record) ",
    r"func \([^)\n]*+\) ",  # a method in Go
    r"[ \t]*+(?:public|protected|private|static) [^(=;\n]{0,200} (?=\w++(?:\(| =))",  # a member in Java and its like
    r"(?:export |pub )?(?:const|let|var|#define) ",
    r"(?=[A-Z_]\w*+(?::[^=\n]*+)? ?=)",  # a constant or a variable of the environment
)


class Match(NamedTuple):
    """`about` is the touched path or command, and `why` the tie to it. `source` names another memory, or is None."""

    card: Card
    about: str
    why: str
    drifted: bool = False
    source: str | None = None


class Delivery(NamedTuple):
    """Fenced text within `BUDGET`, or "", and the ids in it."""

    text: str
    shown: list[str]


class _Tie(NamedTuple):
    """Ties sort into the order in which their facts are shown."""

    comes_last: bool
    closeness: tuple[int, int]
    order: int
    id: str
    about: str
    why: str


def for_paths(root: str, paths: Sequence[str], exclude: Collection[str] = ()) -> Delivery:
    """`paths` are absolute or start at the root. `exclude` are the ids that the agent has been shown."""
    return _delivery(about_paths(root, paths, exclude, MOST), "Recorded about the files that you are working on:")


def for_command(root: str, command: str, exclude: Collection[str] = (), cwd: str = "") -> Delivery:
    """The failure lessons and procedures for a line that is about to run in `cwd`, which is absolute."""
    runs = touch_commands.invocations(root, command, cwd)
    if not runs:
        return Delivery("", [])
    found = touch_index.consult(root, lambda index: _best(root, index, _lessons(index, runs), exclude, _MOST_LESSONS))
    return _delivery(found, "Recorded about this command:")


def about_paths(
    root: str, paths: Sequence[str], exclude: Collection[str] = (), limit: int | None = None
) -> list[Match]:
    """The facts about these files, the most specific first."""
    inside = touch_commands.from_root(root, paths[: touch_commands.MOST_FILES])

    def question(index: Index) -> list[Match]:
        return _best(root, index, (tie for path in inside for tie in _ties(index, root, path)), exclude, limit)

    return touch_index.consult(root, question) if inside else []


def _best(root: str, index: Index, ties: Iterable[_Tie], exclude: Collection[str], limit: int | None) -> list[Match]:
    """Facts that hold, then those that have drifted, then archived ones."""
    closest: dict[str, _Tie] = {}
    for tie in sorted(ties):
        if tie.id not in exclude:
            closest.setdefault(tie.id, tie)
    candidates = list(closest.values())[: limit and limit + _SPARE]
    cards = [Card(*index[CARD + tie.id]) for tie in candidates]
    drifted = _drifted(root, cards, _DRIFT_SECONDS if limit else None)
    found = [Match(card, tie.about, tie.why, card.id in drifted) for card, tie in zip(cards, candidates, strict=True)]
    return sorted(found, key=lambda match: (match.card.archived or match.card.withheld, match.drifted))[:limit]


def _drifted(root: str, cards: list[Card], seconds: float | None) -> set[str]:
    if not any(card.checks for card in cards):
        return set()
    from memtend.checks import code, drift, items  # most calls show nothing

    checks = [(card.id, items.Check(*row)) for card in cards for row in card.checks]
    failures = drift.failing({check for _, check in checks}, code.DiskCode(root), seconds=seconds)
    failed = {failure.check for failure in failures}
    return {fact_id for fact_id, check in checks if check in failed}


def _ties(index: Index, root: str, path: str) -> Iterator[_Tie]:
    def tie(row: list[Any], kind: int, why: str, depth: int = 0) -> _Tie:
        return _Tie(row[2], (kind, -depth), row[0], row[1], path, why)

    names = path.split("/")
    yield from (tie(row, _THE_FILE, "cites it") for row in index.get(CITED + path, ()))
    yield from (tie(row, _A_NAME, f"names {row[3]}") for row in index.get(DEFINED + path, ()))
    yield from (tie(row, _A_NAME, f"names {name}") for name, row in _by_name(index, root, path))
    for depth in range(1, len(names)):
        folder, end = "/".join(names[:depth]), "/".join(names[depth:])
        yield from (tie(row, _AREA, f"cites {folder}/", depth) for row in index.get(CITED + folder, ()))
        # `README.md` means the one in the root, if there is one.
        if (rows := index.get(CITED + end)) and not os.path.lexists(os.path.join(root, end)):
            yield from (tie(row, _END_OF_PATH, f"cites {end}", len(names) - depth) for row in rows)
    if os.path.isdir(os.path.join(root, path)):
        for key in filter(
            lambda key: key.startswith((f"{CITED}{path}/", f"{DEFINED}{path}/", f"{SCOPED}{path}/")), index
        ):
            yield from (tie(row, _A_NAME, f"is about {key.partition(':')[2]}") for row in index[key])
    for depth, row in _by_scope(index, path):
        yield tie(row, _THE_FILE if depth == len(names) else _AREA, f"has the scope {row[3]}", depth)


def _by_scope(index: Index, path: str) -> Iterator[tuple[int, list[Any]]]:
    """Each row whose glob matches, after the number of names that the glob fixes."""
    names = path.split("/")
    for depth in range(len(names) + 1):
        if rows := index.get(SCOPED + "/".join(names[:depth])):
            from memtend.core import globs  # many memories have no scope

            matching = {glob for glob in {row[3] for row in rows} if globs.matches(glob, path)}
            yield from ((len(names) if row[3] == names[-1] else depth, row) for row in rows if row[3] in matching)


def _by_name(index: Index, root: str, path: str) -> Iterator[tuple[str, list[Any]]]:
    """For facts that have no checks, the file itself must say which names it defines."""
    if HAS_NAMES not in index or path.endswith((".md", ".rst", ".txt")):
        return
    text = _opening(os.path.join(root, path))
    defined = set(re.findall(rf"\n(?:{'|'.join(_BEFORE_DEFINITION)})(\w+)", f"\n{text}")) if text else set()
    places = os.path.splitext(path)[0].lower().split("/")
    owners = {"", *defined, *places}
    for name in sorted(defined):
        yield from ((name, row) for row in index.get(NAMED + name, ()) if row[3] in owners)


def _opening(location: str) -> str:
    if os.path.isfile(location):
        with suppress(OSError), open(location, "rb") as file:
            return file.read(_READ_BYTES).decode("utf-8-sig", "replace")
    return ""


def _lessons(index: Index, runs: list[Invocation]) -> Iterator[_Tie]:
    for run in runs:
        for order, fact_id, comes_last, row in index.get(PROGRAM + run.program, ()):
            if touch_commands.is_same(lesson := Invocation(*row), run):
                closeness = (0, -len(lesson.operands) - len(lesson.options))
                yield _Tie(comes_last, closeness, order, fact_id, run.program, "names the command")


def _delivery(matches: list[Match], opening: str) -> Delivery:
    """Each fact gets a headline, and then, the closest first, as much of its text as there is room for."""
    if not matches:
        return Delivery("", [])
    from memtend.recall.fence import fenced  # most calls show nothing

    def page(lines: list[str]) -> str:
        body = fenced("\n".join(lines))
        return f"{opening}\n{body}" + ("\n`memtend show ID` gives a whole fact." if "…" in body else "")

    def fits(lines: list[str]) -> bool:
        return len(page(lines).encode()) <= BUDGET

    lines: list[str] = []
    kept = []
    for match in matches:
        if fits([*lines, line := _line(match, match.card.headline)]):
            lines.append(line)
            kept.append(match)
    for at, match in enumerate(kept):
        if fits(longer := [*lines[:at], _line(match, match.card.text), *lines[at + 1 :]]):
            lines = longer
    return Delivery(page(lines) if lines else "", [match.card.id for match in kept])


def _line(match: Match, text: str) -> str:
    marks = ", ".join([*match.card.marks, *(["drifted: the code has changed"] if match.drifted else [])])
    return f"- {match.card.id} ({marks}): {text}" if marks else f"- {match.card.id}: {text}"
