"""Three-way merging of single values and of lines, the sequence matching under it, and conflict markers."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")
# The positions of one item in the old and in the new sequence.
Match = tuple[int, int]

# Stretches in which nothing is unique are compared pair by pair, but only up to this many pairs.
_MOST_PAIRS = 40_000
# Anchors seldom nest more than a few deep; crafted input could make each round find just one.
_DEEPEST = 20


class Conflict(NamedTuple):
    ours: str
    theirs: str
    is_addition: bool = False  # both sides only added lines here


class Hunk(NamedTuple):
    """Positions in the old and in the new sequence that have no match."""

    old: range
    new: range


def pick(base: T, ours: T, theirs: T) -> T:
    """The side that changed; ours if both did."""
    return theirs if ours == base else ours


def diverge(base: object, ours: object, theirs: object) -> bool:
    """Whether both sides changed it, and differently."""
    return base != ours != theirs != base


def split(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also cut at form feeds and the like."""
    *whole, last = text.split("\n")
    lines = [f"{line}\n" for line in whole]
    return [*lines, last] if last else lines


def matching(old: Sequence[Hashable], new: Sequence[Hashable], depth: int = 0) -> list[Match]:
    """Positions of equal items, rising in both sequences: a patience diff."""
    shortest = min(len(old), len(new))
    head = tail = 0
    while head < shortest and old[head] == new[head]:
        head += 1
    while head + tail < shortest and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    inner = _inner_matching(old[head : len(old) - tail], new[head : len(new) - tail], depth)
    matches = [(at, at) for at in range(head)]
    matches += [(head + first, head + second) for first, second in inner]
    matches += [(len(old) - at, len(new) - at) for at in range(tail, 0, -1)]
    return matches


def hunks(matches: Sequence[Match], old_length: int, new_length: int) -> Iterator[Hunk]:
    old = new = 0
    for first, second in (*matches, (old_length, new_length)):
        if first > old or second > new:
            yield Hunk(range(old, first), range(new, second))
        old, new = first + 1, second + 1


def merge_lines(base: str, ours: str, theirs: str) -> list[str | Conflict]:
    """The ordinary text merge: changes that overlap or touch are a conflict."""
    old, mine, yours = split(base), split(ours), split(theirs)
    in_ours, in_theirs = dict(matching(old, mine)), dict(matching(old, yours))
    # The lines that both sides kept, and then the ends.
    stops = [(at, in_ours[at], in_theirs[at]) for at in in_ours if at in in_theirs]
    stops.append((len(old), len(mine), len(yours)))
    parts: list[str | Conflict] = []
    old_start = my_start = your_start = 0
    for old_stop, my_stop, your_stop in stops:
        parts.append(_merge_stretch(old[old_start:old_stop], mine[my_start:my_stop], yours[your_start:your_stop]))
        parts += old[old_stop : old_stop + 1]
        old_start, my_start, your_start = old_stop + 1, my_stop + 1, your_stop + 1
    return parts


def _merge_stretch(base: list[str], ours: list[str], theirs: list[str]) -> str | Conflict:
    if diverge(base, ours, theirs):
        return Conflict("".join(ours), "".join(theirs), is_addition=not base)
    return "".join(pick(base, ours, theirs))


def _inner_matching(old: Sequence[Hashable], new: Sequence[Hashable], depth: int) -> list[Match]:
    """Items that occur once in each sequence are anchors. The stretches between those are matched in turn."""
    if depth > _DEEPEST or set(old).isdisjoint(new):
        return []
    in_old, in_new = Counter(old), Counter(new)
    unique = {item: at for at, item in enumerate(new) if in_new[item] == in_old[item] == 1}
    anchors = _longest_rising([(at, unique[item]) for at, item in enumerate(old) if item in unique])
    if not anchors:
        return _pairwise_matching(old, new)
    found = list(anchors)
    for was, now in hunks(anchors, len(old), len(new)):
        between = matching(old[was.start : was.stop], new[now.start : now.stop], depth + 1)
        found += [(was.start + first, now.start + second) for first, second in between]
    return sorted(found)


def _pairwise_matching(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Match]:
    if len(old) * len(new) > _MOST_PAIRS:
        return []
    from difflib import SequenceMatcher  # not at the top: git starts the driver for each file, and few need it

    matches = []
    for first, second, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        matches += [(first + at, second + at) for at in range(size)]
    return matches


def _longest_rising(pairs: list[Match]) -> list[Match]:
    """The longest run of these whose new positions rise too, by patience sorting."""
    ends: list[Match] = []
    before: dict[Match, Match | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and (earlier := before[chain[-1]]):
        chain.append(earlier)
    return chain[::-1]


SIZE = 7

_MARKER = re.compile(r"([<|>])\1{6,}(?= |$)|={7,}$")
# The markers that may come next, after each one.
_NEXT = {"": "<", "<": "|=", "|": "=", "=": ">"}


def marked(conflict: Conflict, size: int = SIZE) -> str:
    return f"{'<' * size} ours\n{conflict.ours}{'=' * size}\n{conflict.theirs}{'>' * size} theirs\n"


def sides(text: str) -> Conflict | None:
    """A marked text as each side would have it, or None if a conflict lacks one of its markers."""
    ours, theirs = [], []
    inside, size = "", 0
    for line in split(text):
        marker = _MARKER.match(line)
        if marker and line[0] in _NEXT[inside] and (not inside or len(marker[0]) == size):
            inside, size = line[0].strip(">"), len(marker[0])
            continue
        if marker and line[0] != "=":  # a row of equals signs may be a heading's underline
            return None
        if inside in ("", "<"):
            ours.append(line)
        if inside in ("", "="):
            theirs.append(line)
    return None if inside else Conflict("".join(ours), "".join(theirs))


def count(text: str) -> int:
    """How many lines open or close a conflict."""
    return len(re.findall(r"(?m)^([<>])\1{6,}(?: |$)", text))
