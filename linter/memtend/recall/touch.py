"""The facts about a file that an agent touches, and the lessons about a command that it is about to run.

Tool hooks come here on every call, so it reads `touch_index` and imports little.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memtend.recall import touch_commands, touch_index
from memtend.recall.touch_commands import MOST_FILES, Invocation
from memtend.recall.touch_index import (
    CARD,
    CITED,
    DEFINED,
    DETAIL,
    HAS_NAMES,
    ID,
    LATENESS,
    NAME,
    NAMED,
    ORDER,
    OVERRIDDEN,
    PROGRAM,
    SCOPED,
    Card,
    Index,
)
from memtend.sources import places
from memtend.sources.other import PACKAGE, PARENT, mark
from memtend.store import nesting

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
    """`about` is the touched path or command, and `why` the tie to it. `root` and `name` are its index's."""

    card: Card
    about: str
    why: str
    root: str
    name: str
    drifted: bool = False


class Delivery(NamedTuple):
    """Fenced text within `BUDGET`, or "", and the ids in it."""

    text: str
    shown: list[str]


class _Tie(NamedTuple):
    """Ties sort into the order in which their facts are shown."""

    lateness: int
    closeness: tuple[int, int]
    order: int
    id: str
    about: str
    why: str


# The ties in an index, given the root that its paths start at.
_Ties = Callable[[Index, str], Iterable[_Tie]]


def for_paths(root: str, paths: Sequence[str], exclude: Collection[str] = ()) -> Delivery:
    """`paths` are absolute or start at the root. `exclude` are the ids that the agent has been shown."""
    return _delivery(root, about_paths(root, paths, exclude, MOST), "Recorded about the files that you are working on:")


def for_command(root: str, command: str, exclude: Collection[str] = (), cwd: str = "") -> Delivery:
    """The failure lessons and procedures for a line that is about to run in `cwd`, which is absolute."""
    found: list[Match] = []
    folders = {os.path.join(root, run.folder or "") for run in touch_commands.invocations(root, command, cwd)}
    for nearest in dict.fromkeys(places.owner(root, folder) for folder in sorted(folders)):

        def ties(index: Index, base: str) -> Iterator[_Tie]:
            return _lessons(index, touch_commands.invocations(base, command, cwd or root))

        found += _from_chain(root, nearest, ties, exclude, _MOST_LESSONS)
    return _delivery(root, _first(found, _MOST_LESSONS), "Recorded about this command:")


def about_paths(
    root: str, paths: Sequence[str], exclude: Collection[str] = (), limit: int | None = None
) -> list[Match]:
    """The facts about these files: those of the nearest memory first, and in each the most specific first."""
    top = nesting.repository_top(root) or root
    by_owner: dict[str, list[str]] = {}
    for path in touch_commands.from_root(top, [os.path.join(root, each) for each in paths[:MOST_FILES]]):
        location = os.path.normpath(os.path.join(top, path))
        by_owner.setdefault(places.owner(root, location), []).append(location)
    found: list[Match] = []
    for nearest, locations in by_owner.items():

        def ties(index: Index, base: str, locations: list[str] = locations) -> Iterator[_Tie]:
            return (tie for path in touch_commands.from_root(base, locations) for tie in _ties(index, base, path))

        found += _from_chain(root, nearest, ties, exclude, limit)
    return _first(found, limit)


def source_of(root: str, match: Match) -> tuple[str, str | None]:
    """The kind and the name of the memory that holds the fact, as seen from `root`; for its own, "" and None."""
    if match.card.kind or match.root == root:
        return match.card.kind, match.card.source
    return PARENT if _is_above(match.root, root) else PACKAGE, match.name


def _from_chain(root: str, nearest: str, ties: _Ties, exclude: Collection[str], limit: int | None) -> list[Match]:
    """What a memory and those above it have to say. Of two facts with one id, the nearer one speaks."""
    found: list[Match] = []
    hidden: set[str] = set()
    for base in places.chain(nearest):

        def question(index: Index, base: str = base) -> tuple[list[Match], list[str]]:
            new = (tie for tie in ties(index, base) if tie.id not in hidden and _key(root, base, tie.id) not in exclude)
            return _best(base, index, new, limit), index[OVERRIDDEN]

        matches, overridden = touch_index.consult(base, question)
        found += matches
        hidden.update(overridden)
    return found


def _key(root: str, base: str, fact_id: str) -> str:
    """What a session remembers a fact by. Two packages may use one id for different facts."""
    return fact_id if _is_above(base, root) else f"{base}:{fact_id}"


def _is_above(base: str, root: str) -> bool:
    """Or the same."""
    return os.path.join(root, "").startswith(os.path.join(base, ""))


def _best(root: str, index: Index, ties: Iterable[_Tie], limit: int | None) -> list[Match]:
    closest: dict[str, _Tie] = {}
    for tie in sorted(ties):
        closest.setdefault(tie.id, tie)
    candidates = list(closest.values())[: limit and limit + _SPARE]
    cards = [Card(*index[CARD + tie.id]) for tie in candidates]
    drifted = _drifted(root, cards, _DRIFT_SECONDS if limit else None)
    return [
        Match(card, tie.about, tie.why, root, index[NAME], card.id in drifted)
        for card, tie in zip(cards, candidates, strict=True)
    ]


def _first(found: list[Match], limit: int | None) -> list[Match]:
    """Facts that hold, then those that have drifted, then archived ones, then other work trees'. Each comes once."""
    once: dict[tuple[str, str], Match] = {}
    for match in sorted(found, key=lambda match: (match.card.lateness, match.drifted)):
        once.setdefault((match.card.id, match.card.text), match)
    return list(once.values())[:limit]


def _drifted(root: str, cards: list[Card], seconds: float | None) -> set[str]:
    if not any(card.checks for card in cards):
        return set()
    from memtend.checks import code, drift, items  # most calls show nothing

    checks = [(card.id, items.Check(*row)) for card in cards for row in card.checks]
    failures = drift.failing({check for _, check in checks}, code.DiskCode(root), seconds=seconds)
    failed = {failure.check for failure in failures}
    return {fact_id for fact_id, check in checks if check in failed}


def _ties(index: Index, root: str, path: str) -> Iterator[_Tie]:
    for row in index.get(CITED + path, ()):
        yield _tie(row, path, _THE_FILE, "cites it")
    for row in index.get(DEFINED + path, ()):
        yield _tie(row, path, _A_NAME, f"names {row[DETAIL]}")
    for name, row in _by_name(index, root, path):
        yield _tie(row, path, _A_NAME, f"names {name}")
    yield from _by_part_of_path(index, root, path)
    if os.path.isdir(os.path.join(root, path)):
        yield from _inside_folder(index, path)
    full_depth = path.count("/") + 1
    for depth, row in _by_scope(index, path):
        kind = _THE_FILE if depth == full_depth else _AREA
        yield _tie(row, path, kind, f"has the scope {row[DETAIL]}", depth)


def _tie(row: list[Any], path: str, kind: int, why: str, depth: int = 0) -> _Tie:
    return _Tie(row[LATENESS], (kind, -depth), row[ORDER], row[ID], path, why)


def _by_part_of_path(index: Index, root: str, path: str) -> Iterator[_Tie]:
    """Facts that cite a folder above the file, or the end of its path."""
    names = path.split("/")
    for depth in range(1, len(names)):
        folder, end = "/".join(names[:depth]), "/".join(names[depth:])
        for row in index.get(CITED + folder, ()):
            yield _tie(row, path, _AREA, f"cites {folder}/", depth)
        rows = index.get(CITED + end)
        # `README.md` means the one in the root, if there is one.
        if rows and not os.path.lexists(os.path.join(root, end)):
            for row in rows:
                yield _tie(row, path, _END_OF_PATH, f"cites {end}", len(names) - depth)


def _inside_folder(index: Index, folder: str) -> Iterator[_Tie]:
    starts = (f"{CITED}{folder}/", f"{DEFINED}{folder}/", f"{SCOPED}{folder}/")
    for key in index:
        if key.startswith(starts):
            for row in index[key]:
                yield _tie(row, folder, _A_NAME, f"is about {key.partition(':')[2]}")


def _by_scope(index: Index, path: str) -> Iterator[tuple[int, list[Any]]]:
    """Each row whose glob matches, after the number of names that the glob fixes."""
    names = path.split("/")
    for depth in range(len(names) + 1):
        if rows := index.get(SCOPED + "/".join(names[:depth])):
            from memtend.core import globs  # many memories have no scope

            scopes = {row[DETAIL] for row in rows}
            matching = {glob for glob in scopes if globs.matches(glob, path)}
            for row in rows:
                if row[DETAIL] in matching:
                    is_file_name = row[DETAIL] == names[-1]
                    yield len(names) if is_file_name else depth, row


def _by_name(index: Index, root: str, path: str) -> Iterator[tuple[str, list[Any]]]:
    """For facts that have no checks, the file itself must say which names it defines."""
    if HAS_NAMES not in index or path.endswith((".md", ".rst", ".txt")):
        return
    text = _opening(os.path.join(root, path))
    defined = set(re.findall(rf"\n(?:{'|'.join(_BEFORE_DEFINITION)})(\w+)", f"\n{text}")) if text else set()
    places = os.path.splitext(path)[0].lower().split("/")
    owners = {"", *defined, *places}
    for name in sorted(defined):
        yield from ((name, row) for row in index.get(NAMED + name, ()) if row[DETAIL] in owners)


def _opening(location: str) -> str:
    if os.path.isfile(location):
        with suppress(OSError), open(location, "rb") as file:
            return file.read(_READ_BYTES).decode("utf-8-sig", "replace")
    return ""


def _lessons(index: Index, runs: list[Invocation]) -> Iterator[_Tie]:
    for run in runs:
        for order, fact_id, lateness, row in index.get(PROGRAM + run.program, ()):
            if touch_commands.is_same(lesson := Invocation(*row), run):
                closeness = (0, -len(lesson.operands) - len(lesson.options))
                yield _Tie(lateness, closeness, order, fact_id, run.program, "names the command")


def _delivery(root: str, matches: list[Match], opening: str) -> Delivery:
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
        if fits([*lines, line := _line(root, match, match.card.headline)]):
            lines.append(line)
            kept.append(match)
    for at, match in enumerate(kept):
        if fits(longer := [*lines[:at], _line(root, match, match.card.text), *lines[at + 1 :]]):
            lines = longer
    return Delivery(page(lines) if lines else "", [_key(root, match.root, match.card.id) for match in kept])


def _line(root: str, match: Match, text: str) -> str:
    kind, name = source_of(root, match)
    drifted = "drifted: the code has changed" if match.drifted else ""
    marks = ", ".join(filter(None, [*match.card.marks, name and mark(kind, name), drifted]))
    return f"- {match.card.id} ({marks}): {text}" if marks else f"- {match.card.id}: {text}"
