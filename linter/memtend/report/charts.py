"""The geometry of the page's charts. Every coordinate is a percentage, with y growing downwards."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

USE_BINS, USE_HEIGHT = 30, 10
_MOST_DATES = 4


class Series(NamedTuple):
    """`key` is its colour's class. `latest` is its last value, as text."""

    key: str
    label: str
    points: str
    latest: str


class Column(NamedTuple):
    """The strip around one sample, and what pointing at it shows."""

    x: float
    width: float
    text: str


class Chart(NamedTuple):
    series: list[Series]
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]
    columns: list[Column]


class Share(NamedTuple):
    key: str
    number: int
    x: float
    width: float


def line_chart(
    labels: Sequence[str], lines: Mapping[tuple[str, str], Sequence[int]], unit: Callable[[int], str] = "{:,}".format
) -> Chart:
    """Two or more samples, evenly spaced. `lines` gives the values for each key and label."""
    step = _step(max(max(values) for values in lines.values()))
    top = max(step * -(-max(values) // step) for values in lines.values()) or step
    gap = 100 / (len(labels) - 1)
    series = [
        Series(
            key,
            label,
            " ".join(f"{at * gap:.2f},{100 - 100 * value / top:.2f}" for at, value in enumerate(values)),
            unit(values[-1]),
        )
        for (key, label), values in lines.items()
    ]
    columns = []
    for at, name in enumerate(labels):
        left, right = max(0, (at - 0.5) * gap), min(100, (at + 0.5) * gap)
        text = "\n".join([name, *(f"{label}: {unit(values[at])}" for (_, label), values in lines.items())])
        columns.append(Column(round(left, 2), round(right - left, 2), text))
    shown = min(_MOST_DATES, len(labels))
    marks = [n * (len(labels) - 1) // (shown - 1) for n in range(shown)]
    levels = [(100 - 100 * value / top, unit(value)) for value in range(0, top + 1, step)]
    return Chart(series, levels, [(round(at * gap, 2), labels[at]) for at in marks], columns)


def _step(highest: int) -> int:
    """The least round number of which four reach the highest value."""
    steps: Iterable[int] = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if 4 * step >= highest)


def shares(numbers: Mapping[str, int]) -> list[Share]:
    """The parts of a stacked bar."""
    total, done, parts = sum(numbers.values()), 0, []
    for key, number in numbers.items():
        parts.append(Share(key, number, round(100 * done / total, 2), round(100 * number / total, 2)))
        done += number
    return parts


def use_bars(positions: Iterable[int], sessions: int) -> str:
    """A path of upright strokes over all sessions, first to last, as high as the share that used a fact."""
    bins = Counter(position * USE_BINS // sessions for position in positions)
    per_bin = -(-sessions // USE_BINS)
    return "".join(f"M{at}.5 {USE_HEIGHT}v-{4 + (USE_HEIGHT - 4) * n // per_bin}" for at, n in sorted(bins.items()))
