"""Three-way merging of single values and of lines, and the sequence matching under it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")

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
    return base != ours != theirs != base


def split(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also cut at form feeds and the like."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def matching(old: Sequence[Hashable], new: Sequence[Hashable], depth: int = 0) -> list[tuple[int, int]]:
    """Positions of equal items, rising in both sequences: a patience diff."""
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] != new[-1 - at]), shortest - head)
    inner = _inner_matching(old[head : len(old) - tail], new[head : len(new) - tail], depth)
    return [
        *((at, at) for at in range(head)),
        *((head + first, head + second) for first, second in inner),
        *((len(old) - at, len(new) - at) for at in range(tail, 0, -1)),
    ]


def _inner_matching(old: Sequence[Hashable], new: Sequence[Hashable], depth: int) -> list[tuple[int, int]]:
    if depth > _DEEPEST or set(old).isdisjoint(new):
        return []
    in_old, in_new = Counter(old), Counter(new)
    unique = {item: at for at, item in enumerate(new) if in_new[item] == in_old[item] == 1}
    anchors = _longest_rising([(at, unique[item]) for at, item in enumerate(old) if item in unique])
    if not anchors:
        if len(old) * len(new) > _MOST_PAIRS:
            return []
        from difflib import SequenceMatcher

        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(first + at, second + at) for first, second, size in blocks for at in range(size)]
    found = list(anchors)
    for was, now in hunks(anchors, len(old), len(new)):
        between = matching(old[was.start : was.stop], new[now.start : now.stop], depth + 1)
        found += [(was.start + first, now.start + second) for first, second in between]
    return sorted(found)


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and (earlier := before[chain[-1]]):
        chain.append(earlier)
    return chain[::-1]


def hunks(matches: Sequence[tuple[int, int]], old_length: int, new_length: int) -> Iterator[Hunk]:
    old = new = 0
    for first, second in (*matches, (old_length, new_length)):
        if first > old or second > new:
            yield Hunk(range(old, first), range(new, second))
        old, new = first + 1, second + 1


def merge_lines(base: str, ours: str, theirs: str) -> list[str | Conflict]:
    """The ordinary text merge: changes that overlap or touch are a conflict."""
    versions = split(base), split(ours), split(theirs)
    in_ours, in_theirs = (dict(matching(versions[0], side)) for side in versions[1:])
    stable = [(at, in_ours[at], in_theirs[at]) for at in in_ours if at in in_theirs]
    parts: list[str | Conflict] = []
    starts = [0, 0, 0]
    for stops in (*stable, [len(version) for version in versions]):
        old, mine, yours = (
            "".join(each[start:stop]) for each, start, stop in zip(versions, starts, stops, strict=True)
        )
        parts.append(Conflict(mine, yours, not old) if diverge(old, mine, yours) else pick(old, mine, yours))
        parts += versions[0][stops[0] : stops[0] + 1]
        starts = [stop + 1 for stop in stops]
    return parts
